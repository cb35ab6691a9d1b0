"""Sets up a process to compute fast and repeatably."""

import ctypes
import platform

import torch
from threadpoolctl import threadpool_limits


def use_threads(count: int) -> None:
    """A run's rounding depends on its thread count, so that stays as it was at its start."""
    torch.set_num_threads(count)
    threadpool_limits(count, "blas")


def configure(device: torch.device) -> None:
    use_threads(1)
    torch.set_flush_denormal(True)
    _keep_freed_memory()
    if device.type == "cuda":
        torch.cuda.set_device(device)
        # float32 is to mean float32. Equal bits are not promised on a GPU, so cuDNN may take its fastest way.
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True


def _keep_freed_memory() -> None:
    """glibc returns each large tensor's pages to the kernel, and the next step then faults them back in."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max, arena_max = -1, -4, -8
        for option, value in [(trim_threshold, 2**31 - 1), (mmap_max, 0), (arena_max, 1)]:
            ctypes.CDLL(None).mallopt(option, value)
