"""Batches cut from data that is already on the device."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

# Larger arrays stay on disk. A CPU's workers share them there, through the page cache.
MOST_BYTES_HELD = {"cuda": 8 * 2**30, "cpu": 2**28}


class Rows:
    """The rows of `.npy` files, end to end: on the device if they fit, else read from disk batch by batch."""

    def __init__(self, paths: list[Path], device: torch.device) -> None:
        self.paths, self.device = paths, device
        arrays = [np.load(path, mmap_mode="r") for path in paths]
        self.starts = np.cumsum([0, *map(len, arrays)])
        self.shape, self.dtype = (int(self.starts[-1]), *arrays[0].shape[1:]), arrays[0].dtype
        fits = sum(array.nbytes for array in arrays) <= MOST_BYTES_HELD.get(device.type, float("inf"))
        self.held = torch.from_numpy(np.concatenate(arrays)).to(device) if fits else None

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, indices: Tensor) -> Tensor:
        if self.held is not None:
            return self.held[indices]
        wanted = indices.cpu().numpy()
        rows = np.empty((len(wanted), *self.shape[1:]), self.dtype)
        for path, (start, end) in zip(self.paths, pairwise(self.starts), strict=True):
            here = (start <= wanted) & (wanted < end)
            # Mapped anew each time: a mapping that stayed open would grow to the size of the file.
            rows[here] = np.load(path, mmap_mode="r")[wanted[here] - start]
        return torch.from_numpy(rows).to(self.device)


def shuffled(count: int, batch_size: int, generator: torch.Generator) -> Tensor:
    """[step, batch] indices of one epoch. The remainder is left out, so that every batch has one shape."""
    steps = count // batch_size
    return torch.randperm(count, generator=generator)[: steps * batch_size].view(steps, batch_size)


def crop_and_flip(images: Tensor, size: int, corners: Tensor, flips: Tensor, padding: int = 0) -> Tensor:
    """Cuts a square from each [row, column, colour] image at its own corner, all in one gather."""
    if padding:
        images = pad(images, (0, 0, padding, padding, padding, padding))
    span = torch.arange(size, device=images.device)
    rows = corners[:, :1] + span
    columns = corners[:, 1:] + torch.where(flips[:, None], size - 1 - span, span)
    each = torch.arange(len(images), device=images.device)
    return images[each[:, None, None], rows[:, :, None], columns[:, None, :]]
