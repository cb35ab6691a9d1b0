"""The images that a user gives a trained network."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from skipbench.data.cifar import FILES as CIFAR_FILES
from skipbench.data.cifar import read_batches
from skipbench.data.idx import read_idx
from skipbench.data.images import open_rgb
from skipbench.data.own import is_transposed
from skipbench.errors import UserError

Given = str | Path | Image.Image | np.ndarray


def named_images(given: Iterable[Given]) -> Iterator[tuple[str, Image.Image]]:
    """An IDX file or a CIFAR batch stands for all the images in it."""
    for number, each in enumerate(given):
        if isinstance(each, Image.Image):
            yield str(number), each.convert("RGB")
        elif isinstance(each, np.ndarray):
            yield str(number), _from_bytes(each)
        elif (many := _read_many(Path(each))) is None:
            yield str(each), open_rgb(Path(each), upright=True)
        else:
            yield from ((f"{each}[{index}]", _from_bytes(pixels)) for index, pixels in enumerate(many))


def _read_many(path: Path) -> np.ndarray | None:
    if "idx3" in path.name:
        return read_idx(path).transpose(0, 2, 1) if is_transposed(path.name) else read_idx(path)
    return read_batches([path])[0] if any(path.name in files for files in CIFAR_FILES.values()) else None


def _from_bytes(pixels: np.ndarray) -> Image.Image:
    if pixels.dtype != np.uint8 or not (pixels.ndim == 2 or pixels.shape[2:] == (3,)):
        raise UserError(
            "An array must be uint8, [row, column] or [row, column, 3]. "
            f"This is {pixels.dtype}, {list(pixels.shape)}"
        )
    return Image.fromarray(pixels).convert("RGB")
