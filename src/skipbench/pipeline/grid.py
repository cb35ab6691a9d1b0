"""A grid: every combination of some settings' values, each a configuration."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from skipbench.hashing import hash_value

LONGEST_NAME = 64


def cells(base: str, grid: dict[str, list[Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each one's name, such as `resnet20_learning_rate_0p05`, and its values."""
    for combination in product(*grid.values()):
        values = dict(zip(grid, combination, strict=True))
        spelled = "_".join([base, *(f"{key}_{value}" for key, value in values.items())]).lower()
        name = re.sub(r"[^a-z0-9]+", "_", re.sub(r"-(?=\d)", "m", re.sub(r"\.(?=\d)", "p", spelled))).strip(
            "_"
        )
        yield (
            name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 9]}_{hash_value(spelled)[:8]}",
            values,
        )
