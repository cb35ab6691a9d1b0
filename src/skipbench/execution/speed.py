"""How much work a run is, and how fast this machine does such work."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import torch

from skipbench.execution.acceleration import STEPS_BEFORE_CAPTURE, Applied
from skipbench.files import write_json
from skipbench.training.task import Task

SECONDS_TIMED = 1.0


@dataclass(frozen=True)
class Cost:
    """`multiply_adds` are those of one sample's forward pass."""

    steps: int
    batch_size: int
    multiply_adds: int
    parameters: int

    @property
    def work(self) -> int:
        return self.steps * self.batch_size * self.multiply_adds


def time_steps(
    make_task: Callable[[torch.device], Task],
    accelerate: Callable[[Task, str], Applied],
    precision: str,
    out: Path,
    device: torch.device,
    on_progress: object,
) -> None:
    """Writes the seconds that one seed's training step takes."""
    applied = accelerate(task := make_task(device), precision)
    step, batches = applied.step(task.step, device), cycle(islice(task.batches(1), 4))
    for batch in islice(batches, 1 + STEPS_BEFORE_CAPTURE * (device.type == "cuda")):
        step(*batch).tolist()
    start, steps = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start) < SECONDS_TIMED:
        step(*next(batches)).tolist()
        steps += 1
    write_json(out, seconds / steps / len(task.seeds))
