"""Large arrays, on the device as far as it has room. Editing it retrains nothing."""

from functools import cached_property
from itertools import pairwise
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
import torch
from torch import Tensor

SHARE_OF_A_CARD = 0.25
# A CPU's workers share larger arrays through the page cache.
MOST_BYTES_OFF_A_CARD = 2**28
# Runs and ensemble members in one process share what is held.
_held: WeakValueDictionary[tuple, Tensor] = WeakValueDictionary()


def room(device: torch.device) -> float:
    """The bytes that all the arrays of this process may take together."""
    if device.type == "cuda":
        return SHARE_OF_A_CARD * torch.cuda.get_device_properties(device).total_memory
    return MOST_BYTES_OFF_A_CARD


class Rows:
    """The rows of `.npy` files, end to end: held from their first use if they fit, else read as needed."""

    def __init__(self, paths: list[Path], device: torch.device) -> None:
        self.paths, self.device = paths, device
        arrays = [np.load(path, mmap_mode="r") for path in paths]
        self.starts, self.bytes = np.cumsum([0, *map(len, arrays)]), sum(array.nbytes for array in arrays)
        self.shape, self.dtype = (int(self.starts[-1]), *arrays[0].shape[1:]), arrays[0].dtype

    @cached_property
    def held(self) -> Tensor | None:
        key = self.device, *((path, path.stat().st_mtime_ns) for path in self.paths)
        if (held := _held.get(key)) is None and self._fits():
            arrays = [np.load(path, mmap_mode="r") for path in self.paths]
            held = _held[key] = torch.from_numpy(np.concatenate(arrays)).to(self.device)
        return held

    def _fits(self) -> bool:
        return self.bytes + sum(each.nbytes for each in _held.values()) <= room(self.device)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, indices: Tensor | tuple[Tensor, Tensor | int]) -> Tensor:
        """`rows[indices, views]` takes one entry along the second axis of each row, and reads no other."""
        if self.held is not None:
            return self.held[indices]
        given = indices if isinstance(indices, tuple) else (indices,)
        wanted, *views = np.broadcast_arrays(*(torch.as_tensor(each).cpu().numpy() for each in given))
        rows = np.empty((len(wanted), *self.shape[len(given) :]), self.dtype)
        for path, (start, end) in zip(self.paths, pairwise(self.starts), strict=True):
            here = (start <= wanted) & (wanted < end)
            # Mapped anew each time: a mapping that stayed open would grow to the size of the file.
            rows[here] = np.load(path, mmap_mode="r")[wanted[here] - start, *(view[here] for view in views)]
        return torch.from_numpy(rows).to(self.device)
