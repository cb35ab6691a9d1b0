"""The training loop of every study."""

from collections.abc import Callable, Iterator

import torch

from skipbench.training.acceleration import captured
from skipbench.training.seeds import derive
from skipbench.training.task import Metrics, Task


def train(
    task: Task, first_epoch: int = 1, on_progress: Callable[[float], None] = lambda share: None
) -> Iterator[list[Metrics]]:
    """Yields each seed's metrics after each epoch. Epochs count from 1."""
    steps_done = (first_epoch - 1) * task.steps_per_epoch
    for epoch in range(first_epoch, task.epochs + 1):
        # Dropout draws from the global generator, so a task that uses it must not stack seeds.
        torch.manual_seed(derive(task.seeds[0], "dropout", epoch))
        total = torch.zeros(len(task.seeds), device=task.device)
        step = captured(task.step, task.device)  # Anew, since a task may change its optimiser between epochs.
        for batch in task.batches(epoch):
            total += step(*batch)
            steps_done += 1
            on_progress(steps_done / (task.epochs * task.steps_per_epoch))
        losses = (total / task.steps_per_epoch).tolist()
        yield [
            {"epoch": epoch, **metrics, "train_loss": loss}
            for metrics, loss in zip(task.finish_epoch(epoch), losses, strict=True)
        ]
