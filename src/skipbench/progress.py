"""Shows how far the jobs are: bars on a terminal, plain lines anywhere else."""

import sys
import time
from typing import Self

from rich import progress as bars
from rich.console import Console

from skipbench.units import duration

SECONDS_BETWEEN_LINES = 30


class Progress:
    """The time left for all jobs takes them to be equally long, so it is rough."""

    def __init__(self, title: str, jobs: int) -> None:
        self.title, self.jobs, self.finished = title, jobs, 0
        self.bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TimeRemainingColumn(),
            bars.TextColumn("{task.fields[note]}", markup=False),
            console=Console(),
            speed_estimate_period=3600,
            transient=True,
            disable=not sys.stdout.isatty(),
        )
        self.overall = self.bars.add_task(title, total=jobs, note="")
        self.running: dict[str, bars.Task] = {}
        self.started: dict[str, float] = {}
        self.last_line = time.monotonic()

    def __enter__(self) -> Self:
        print(self.title, flush=True)
        self.bars.start()
        return self

    def __exit__(self, *error: object) -> None:
        if not self.bars.disable:
            self.bars.stop()

    def start(self, label: str) -> None:
        self.bars.add_task(f"  {label}", total=1, note="")
        self.running[label], self.started[label] = self.bars.tasks[-1], time.monotonic()

    def update(self, label: str, share: float, note: str = "") -> None:
        task = self.running[label]
        # The first report says where a resumed run starts, which is no measure of speed.
        if not task.completed:
            self.bars.reset(task.id, completed=share, note=note)  # type: ignore[arg-type]
        self.bars.update(task.id, completed=share, note=note)
        self.bars.update(
            self.overall, completed=self.finished + sum(t.completed for t in self.running.values())
        )
        if self.bars.disable and time.monotonic() - self.last_line > SECONDS_BETWEEN_LINES:
            self.last_line = time.monotonic()
            for name, task in self.running.items():
                left = duration(task.time_remaining) if task.time_remaining is not None else "unknown time"
                parts = f"  {name}: {task.percentage:.0f}%", f"{left} left", task.fields["note"]
                print(", ".join(filter(None, parts)), flush=True)

    def finish(self, label: str, outcome: str) -> None:
        """A cluster's jobs are seen only when they finish."""
        self.finished += 1
        self.bars.update(self.overall, completed=self.finished)
        if label in self.running:
            self.bars.remove_task(self.running.pop(label).id)
            outcome += f" in {duration(time.monotonic() - self.started[label])}"
        print(f"  [{self.finished}/{self.jobs}] {label}: {outcome}", flush=True)
