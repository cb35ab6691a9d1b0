"""The IDX format that MNIST and its kin come in, gzipped or not."""

import gzip
import math
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from skipbench.data.source import Source
from skipbench.data.splits import cap, save_about
from skipbench.errors import UserError

UNSIGNED_BYTES = b"\x00\x00\x08"


def read_idx(path: Path) -> np.ndarray:
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        if content[:3] != UNSIGNED_BYTES:
            raise ValueError("its header is wrong")
        shape = np.frombuffer(content, ">u4", count=content[3], offset=4).tolist()
        values = np.frombuffer(content, np.uint8, offset=4 + 4 * len(shape))
        if len(values) != math.prod(shape):
            raise ValueError(f"it holds {len(values):,} values where its header says {math.prod(shape):,}")
    except (OSError, EOFError, IndexError, ValueError, zlib.error) as error:
        raise UserError(f"{path} is not a whole IDX file ({error}). Delete it to get it again") from error
    return values.reshape(shape)


def read_pair(images_path: Path, labels_path: Path, transposed: bool) -> tuple[np.ndarray, np.ndarray]:
    """Upright images, and labels."""
    images, labels = read_idx(images_path), read_idx(labels_path)
    if images.ndim != 3 or labels.shape != images.shape[:1]:
        raise UserError(f"{labels_path} does not hold one label for each image of {images_path}")
    return images.transpose(0, 2, 1) if transposed else images, labels.astype(np.int64)


def read_labelled(
    paths: Sequence[Path], transposed: bool
) -> tuple[dict[str, tuple[np.ndarray, np.ndarray]], list[str]]:
    """Both sides, with the classes that training has numbered from 0; and what the files call those."""
    sides = {
        "train": read_pair(paths[0], paths[1], transposed),
        "test": read_pair(paths[2], paths[3], transposed),
    }
    classes = np.unique(sides["train"][1])
    if len(unseen := np.setdiff1d(sides["test"][1], classes)):
        raise UserError(f"{paths[3]} has the labels {unseen.tolist()}, which {paths[1].name} lacks")
    if sides["train"][0].shape[1:] != sides["test"][0].shape[1:]:
        raise UserError(f"The images of {paths[0]} and {paths[2].name} differ in size")
    numbered = {side: (images, np.searchsorted(classes, labels)) for side, (images, labels) in sides.items()}
    return numbered, [str(each) for each in classes]


def idx_arrays(
    out: Path, source: Source, transposed: bool, train_images: int | None, test_images: int | None
) -> None:
    """As colour images of their own size."""
    (sides, classes), counts = read_labelled(source.paths, transposed), {}
    for (side, (images, labels)), limit in zip(sides.items(), (train_images, test_images), strict=True):
        if images.shape[1] != images.shape[2]:
            raise UserError(
                f"The images in {source.folder} are {images.shape[1]} by {images.shape[2]}, and not square"
            )
        kept = cap(len(labels), limit)
        np.save(out / f"{side}_images.npy", images[kept][..., None].repeat(3, -1))
        np.save(out / f"{side}_labels.npy", labels[kept])
        counts[side] = len(kept)
    save_about(out, official=False, classes=classes, side=images.shape[1], **counts)
