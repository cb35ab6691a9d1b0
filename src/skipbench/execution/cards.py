"""The machine's NVIDIA cards: those that this torch can use, and why it cannot use the others."""

import os
import re
import subprocess
import warnings
from contextlib import suppress
from pathlib import Path

import torch

CURE = "docs/machines.md says which torch to install. To train on the CPU, set SKIPBENCH_DEVICE=cpu"


def usable() -> list[str]:
    with warnings.catch_warnings(action="ignore"):  # Of an old driver or card, which `why_unusable` explains.
        count = torch.cuda.device_count() if torch.cuda.is_available() else 0
        return [f"cuda:{index}" for index in range(count) if _has_kernels(index)]


def _has_kernels(index: int) -> bool:
    """A card runs the code that was built for it or for an older one. AMD's builds name no such numbers."""
    major, minor = torch.cuda.get_device_capability(index)
    built = [
        int(number) for number in re.findall(r"(?:sm|compute)_(\d+)", " ".join(torch.cuda.get_arch_list()))
    ]
    return 10 * major + minor >= min(built, default=0)


def memory(card: str) -> int:
    return torch.cuda.get_device_properties(card).total_memory


def why_unusable() -> str | None:
    """For a machine with no usable card. None if it has no card at all, or the user has hidden them."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not (card := _present()):
        return None
    if not torch.version.cuda:
        cause = "it is built without CUDA"
    elif torch.cuda.is_available():
        cause = "it has no code for so old a card"
    else:
        cause = (
            f"it is built for CUDA {torch.version.cuda}, and the driver is too old for that or not running"
        )
    return f"This machine has {card}, but torch {torch.__version__} cannot use it: {cause}. {CURE}"


def _present() -> str | None:
    """Only those that this process may use: a container or a Slurm job also sees others on the bus."""
    with suppress(OSError, subprocess.SubprocessError):
        query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
        said = subprocess.run(query, capture_output=True, text=True, timeout=20)
        if said.returncode == 0 and said.stdout.strip():
            name, _, driver = said.stdout.splitlines()[0].rpartition(", ")
            return f"the card {name} with driver {driver}"
        if "No devices" in said.stdout:
            return None
    return "an NVIDIA card" if any(Path("/dev").glob("nvidia[0-9]*")) else None
