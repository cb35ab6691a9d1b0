"""When a run saves its state, and what that holds."""

import time
from dataclasses import dataclass, field
from typing import Any

import torch

from skipbench.training.loop import Position
from skipbench.training.task import Task

MOST_SECONDS_LOST = 600
# Half of the 2% that is promised, since one save may take longer than the last.
SHARE_SPENT_SAVING = 0.01
FIRST_GUESS_SECONDS = 0.02


@dataclass
class Pace:
    """Says when a checkpoint is worth its cost. One holds up all the runs that are `sharing` its process."""

    sharing: int = 1
    cost: float = FIRST_GUESS_SECONDS
    saved_at: float = field(default_factory=time.perf_counter)

    def is_due(self, epoch_seconds: float | None = None) -> bool:
        """At the end of an epoch, give its length: the next one must not pass the most that may be lost."""
        unsaved = time.perf_counter() - self.saved_at
        is_cheap = self.sharing * self.cost <= SHARE_SPENT_SAVING * unsaved
        if epoch_seconds is None:
            return is_cheap and unsaved >= MOST_SECONDS_LOST
        return is_cheap or unsaved + epoch_seconds >= MOST_SECONDS_LOST

    def saved(self, started: float) -> None:
        self.saved_at = time.perf_counter()
        self.cost = self.saved_at - started


def snapshot(task: Task, index: int, position: Position) -> dict[str, Any]:
    """One seed's state. Inside an epoch, that includes the generators from which dropout draws."""
    if position.losses is None:
        return {"state": task.state(index)}
    return {
        "state": task.state(index),
        "steps": position.steps,
        "loss": position.losses[index].clone(),
        "generator": torch.get_rng_state(),
        "card_generator": torch.cuda.get_rng_state(task.device) if task.device.type == "cuda" else None,
    }


def restore(task: Task, saved: list[dict[str, Any]]) -> Position:
    """From one checkpoint a seed, all taken at the same step."""
    first = saved[0]
    position = Position(len(first["history"]) + 1)
    for index, checkpoint in enumerate(saved):
        if "state" in checkpoint:
            task.restore(index, checkpoint.pop("state"))
    if "steps" in first:
        position.steps, position.losses = (
            first["steps"],
            torch.stack([c["loss"] for c in saved]).to(task.device),
        )
        torch.set_rng_state(first["generator"])
        if task.device.type == "cuda":
            torch.cuda.set_rng_state(first["card_generator"], task.device)
    return position
