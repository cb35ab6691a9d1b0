"""EMNIST as the poster feeds it: pixels of low entropy dropped, the rest on their principal axes."""

from pathlib import Path

import numpy as np

from skipbench.data.idx import read_emnist
from skipbench.data.source import Source
from skipbench.data.splits import save_about
from skipbench.errors import UserError

CLASSES = 47
OFFICIAL_COUNTS = (112_800, 18_800)


def informative_pixels(pixels: np.ndarray, dropped_share: float) -> np.ndarray:
    """All but the lowest-entropy pixels that together hold under that share of the summed entropy."""
    shares = np.stack([np.bincount(pixel, minlength=256) for pixel in pixels.T]) / len(pixels)
    entropy = -(shares * np.log(shares, where=shares > 0, out=np.zeros_like(shares))).sum(1)
    order = np.argsort(entropy, kind="stable")
    return np.sort(order[np.cumsum(entropy[order]) >= dropped_share * entropy.sum()])


def principal_axes(samples: np.ndarray, count: int) -> np.ndarray:
    """[feature, axis], largest variance first. An eigenvector's sign is arbitrary, so it is fixed here."""
    axes = np.linalg.eigh(np.cov(samples, rowvar=False)).eigenvectors[:, ::-1][:, :count]
    return axes * np.sign(axes[np.abs(axes).argmax(0), np.arange(count)])


def emnist_components(out: Path, source: Source, components: int, entropy_dropped: float) -> None:
    splits = {"train": read_emnist(*source.paths[:2]), "test": read_emnist(*source.paths[2:])}
    pixels = {split: images.reshape(len(images), -1) for split, (images, _) in splits.items()}
    if any(labels.max() >= CLASSES for _, labels in splits.values()):
        raise UserError(f"The labels in {source.folder} go past {CLASSES - 1}: this is not EMNIST Balanced")
    kept = informative_pixels(pixels["train"], entropy_dropped)
    if components > len(kept):
        raise UserError(f"components is {components}, but only {len(kept)} pixels pass the entropy filter")
    mean = pixels["train"].mean() / 255
    axes = principal_axes(pixels["train"][:, kept] / 255, components)
    for split, (_, labels) in splits.items():
        np.save(
            out / f"{split}_inputs.npy", ((pixels[split][:, kept] / 255 - mean) @ axes).astype(np.float32)
        )
        np.save(out / f"{split}_labels.npy", labels)
    train, test = map(len, pixels.values())
    official = (train, test) == OFFICIAL_COUNTS
    save_about(out, official=official, train=train, test=test, classes=CLASSES, pixels=len(kept))
