"""EMNIST as the poster feeds it: pixels of low entropy dropped, the rest on their principal axes."""

from pathlib import Path

import numpy as np

from skipbench.data.idx import read_labelled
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


def fit_projection(
    pixels: np.ndarray, components: int, entropy_dropped: float
) -> tuple[np.ndarray, float, np.ndarray]:
    """From the training images: the pixels kept, the one mean, and the axes."""
    kept = informative_pixels(pixels, entropy_dropped)
    if components > len(kept):
        raise UserError(f"components is {components}, but only {len(kept)} pixels pass the entropy filter")
    return kept, pixels.mean() / 255, principal_axes(pixels[:, kept] / 255, components)


def project(pixels: np.ndarray, kept: np.ndarray, mean: float, axes: np.ndarray) -> np.ndarray:
    return ((pixels[:, kept] / 255 - mean) @ axes).astype(np.float32)


def emnist_components(
    out: Path, source: Source, components: int, entropy_dropped: float, transposed: bool = True
) -> None:
    splits, classes = read_labelled(source.paths, transposed)
    pixels = {split: images.reshape(len(images), -1) for split, (images, _) in splits.items()}
    fitted = fit_projection(pixels["train"], components, entropy_dropped)
    for split, (_, labels) in splits.items():
        np.save(out / f"{split}_inputs.npy", project(pixels[split], *fitted))
        np.save(out / f"{split}_labels.npy", labels)
    train, test = map(len, pixels.values())
    official = (train, test, len(classes)) == (*OFFICIAL_COUNTS, CLASSES)
    save_about(out, official=official, train=train, test=test, classes=len(classes), pixels=len(fitted[0]))
