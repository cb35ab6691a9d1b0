"""The training loop of every study."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import torch
from torch import Tensor

from skipbench.training.seeds import derive
from skipbench.training.task import Metrics, Task

Step = Callable[..., Tensor]


@dataclass
class Position:
    """Where training stands: the epoch under way, its steps done, and each seed's sum of their losses."""

    epoch: int = 1
    steps: int = 0
    losses: Tensor | None = None


def train(
    task: Task,
    position: Position | None = None,
    before_step: Callable[[], None] = lambda: None,
    step: Step | None = None,
) -> Iterator[list[Metrics]]:
    """Yields each seed's metrics after each epoch, and keeps `position` up to date.

    A `step` stands in for the task's own. To go on from inside an epoch, first restore the global generator
    to what it was there.
    """
    at, step = position or Position(), step or task.step
    while at.epoch <= task.epochs:
        if at.losses is None:
            # Dropout draws from the global generator, so a task that uses it must not stack seeds.
            torch.manual_seed(derive(task.seeds[0], "dropout", at.epoch))
            at.losses = torch.zeros(len(task.seeds), device=task.device)
        for batch in islice(task.batches(at.epoch), at.steps, None):
            before_step()
            at.losses += step(*batch)
            at.steps += 1
        losses = (at.losses / task.steps_per_epoch).tolist()
        metrics = [
            {"epoch": at.epoch, **tested, "train_loss": loss}
            for tested, loss in zip(task.finish_epoch(at.epoch), losses, strict=True)
        ]
        at.epoch, at.steps, at.losses = at.epoch + 1, 0, None
        yield metrics
