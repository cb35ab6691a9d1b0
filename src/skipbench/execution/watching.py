"""Writes a run's curve as it grows: as CSV in its folder, and for TensorBoard if that is installed."""

import csv
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any


class Watcher:
    """It starts from the checkpoint's history, so that epochs lost to a kill do not show twice."""

    def __init__(self, curve: Path, board: Path | None, history: list[dict[str, Any]]) -> None:
        self.curve, self.columns, self.board = curve, list[str](), None
        curve.unlink(missing_ok=True)
        if board and find_spec("tensorboard"):
            from tensorboard.summary import Writer

            shutil.rmtree(board, ignore_errors=True)
            self.board = Writer(str(board))
        for epoch in history:
            self.add(epoch)

    def add(self, epoch: dict[str, Any]) -> None:
        numbers = {name: value for name, value in epoch.items() if not isinstance(value, list | dict)}
        with self.curve.open("a", newline="") as file:
            writer = csv.DictWriter(
                file, self.columns or list(numbers), extrasaction="ignore", lineterminator="\n"
            )
            if not self.columns:
                self.columns = list(numbers)
                writer.writeheader()
            writer.writerow(numbers)
        if self.board:
            for name, value in numbers.items():
                if name != "epoch" and isinstance(value, int | float):
                    self.board.add_scalar(name, value, epoch["epoch"])
            self.board.flush()


def latest_note(epochs: list[dict[str, Any]]) -> str:
    """The last test loss and accuracy, as the mean over a stack's seeds.

    A run with held-out data shows its accuracy there instead, so that no choice goes by the test set.
    """
    notes, shown = [], [("loss", "loss {:.3f}"), ("accuracy", "accuracy {:.1f}%")]
    if any("holdout_accuracy" in epoch for epoch in epochs):
        shown = [("holdout_accuracy", "held-out accuracy {:.1f}%")]
    for name, pattern in shown:
        if values := [epoch[name] for epoch in epochs if epoch.get(name) is not None]:
            notes.append(pattern.format(sum(values) / len(values)))
    return ", ".join(notes)
