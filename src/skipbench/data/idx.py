"""The IDX format that EMNIST comes in, gzipped or not."""

import gzip
import math
import zlib
from pathlib import Path

import numpy as np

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


def read_emnist(images_path: Path, labels_path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Upright images, which the files hold transposed, and labels."""
    images, labels = read_idx(images_path), read_idx(labels_path)
    if images.ndim != 3 or labels.shape != images.shape[:1]:
        raise UserError(f"{labels_path} does not hold one label for each image of {images_path}")
    return images.transpose(0, 2, 1), labels.astype(np.int64)
