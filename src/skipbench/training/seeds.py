"""Random numbers that depend on a seed and a purpose, and on nothing else.

Each purpose and epoch gets a generator of its own. So a change of model leaves the batches as they were, a
seed's draws do not depend on the seeds it is stacked with, and a checkpoint needs no generator state.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from skipbench.hashing import hash_value


def derive(seed: int, *purpose: object) -> int:
    return int(hash_value([seed, *purpose]), 16) >> 1


def generator(seed: int, *purpose: object) -> torch.Generator:
    """On the CPU, so that every device sees the same draws."""
    return torch.Generator().manual_seed(derive(seed, *purpose))


@contextmanager
def seeded(seed: int, *purpose: object) -> Iterator[None]:
    """For modules, which draw their first weights from the global generator."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(derive(seed, *purpose))
        yield
