"""Takes a few steps by one method, to learn whether they are right and how long they take."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from skipbench.execution.acceleration import Accelerate, Method, speed_up
from skipbench.execution.process import use_threads
from skipbench.execution.sharing import HandOver, take_turns
from skipbench.files import write_text
from skipbench.training.task import ModuleTask, Task

SECONDS_TIMED = 2.0
# On a card: past those that come before a capture, and enough to keep its queue full.
STEPS_AT_ONCE = {"cuda": 10, "cpu": 1}
# Another order of sums in bfloat16 stays well inside these. A stale batch or a lost update does not.
LOSS_TOLERANCE, MOVEMENT_TOLERANCE = 0.01, 0.1


@dataclass(frozen=True)
class Tried:
    """The seconds before training is under way, and of one seed's training step and test batch.

    For each run that shared the device: its first `losses`, and how far those steps `moved` its weights.
    """

    start: float
    step: float
    test: float
    losses: list[list[float]]
    moved: list[float]

    def agrees_with(self, eager: "Tried") -> bool:
        losses = (pair for own in self.losses for pair in zip(own, eager.losses[0], strict=True))
        return all(math.isclose(*pair, rel_tol=LOSS_TOLERANCE) for pair in losses) and all(
            math.isclose(each, eager.moved[0], rel_tol=MOVEMENT_TOLERANCE) for each in self.moved
        )


@dataclass(frozen=True)
class Trial:
    """A job that writes what it has `Tried`. In a process of its own, a method that crashes harms no run."""

    make_task: Callable[[torch.device], Task]
    accelerate: Accelerate
    precision: str
    method: Method
    threads: int
    out: Path

    def __call__(self, device: torch.device, on_progress: object) -> None:
        use_threads(self.threads)
        runs = take_turns([partial(self._run, device)] * self.method.sharing, device)
        together = replace(
            runs[0],
            start=runs[0].start / len(runs),
            step=fmean(each.step for each in runs) / len(runs),
            losses=[each.losses[0] for each in runs],
            moved=[each.moved[0] for each in runs],
        )
        write_text(self.out, json.dumps(asdict(together)))  # A wrong method may give NaN.

    def _run(self, device: torch.device, hand_over: HandOver) -> Tried:
        begun, task = time.perf_counter(), self.make_task(device)
        step, _ = speed_up(task, self.accelerate, self.precision, self.method)
        batches, before = cycle(islice(task.batches(1), 4)), _some_weights(task)

        def some_steps() -> list[float]:
            losses = []
            for batch in islice(batches, STEPS_AT_ONCE[device.type]):
                hand_over()
                losses.append(step(*batch).mean())
            return torch.stack(losses).tolist()

        losses = some_steps()
        moved, start = float((_some_weights(task) - before).norm()), time.perf_counter() - begun
        seconds = _seconds(some_steps, SECONDS_TIMED) / len(losses) / len(task.seeds)
        hand_over()
        # A test is one pass of a step's three, and is neither compiled nor in bfloat16.
        test = _test_seconds(task, next(batches)) if isinstance(task, ModuleTask) else seconds / 3
        return Tried(start, seconds, test, [losses], [moved])


def _some_weights(task: Task) -> Tensor:
    """Without batch norm's running statistics, which move whether or not the optimiser does."""
    weights = task.model.parameters() if isinstance(task, ModuleTask) else task.weights(0).values()
    return torch.cat([each.detach().flatten()[:4096].double() for each in weights])


@torch.no_grad()
def _test_seconds(task: ModuleTask, batch: tuple[Tensor, ...]) -> float:
    task.model.eval()

    def test() -> float:
        return type(task).loss(task, *batch[1:]).item()

    test()
    return _seconds(test, SECONDS_TIMED / 4)


def _seconds(work: Callable[[], object], least: float) -> float:
    start, count = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start) < least:
        work()
        count += 1
    return seconds / count
