"""What every prepared data set shares: how it is capped, and its note on itself."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from skipbench.files import write_json


def cap(count: int, limit: int | None) -> np.ndarray:
    """The indices to keep, in order. The choice is random, as files are often sorted by class, and fixed."""
    return np.sort(np.random.RandomState(0).permutation(count)[:limit])


def save_about(folder: Path, *, official: bool, train: int, test: int, **more: object) -> None:
    write_json(folder / "about.json", {"official": official, "train": train, "test": test, **more})


def about(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "about.json").read_bytes())
