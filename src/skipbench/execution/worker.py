"""What a worker process does: train runs from wherever each of them stopped, or measure a probe."""

import math
import platform
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock

from skipbench.execution.acceleration import EAGER, Accelerate, Method, speed_up
from skipbench.execution.checkpoints import Pace, restore, snapshot
from skipbench.execution.deadline import NEVER, Deadline, OutOfTime
from skipbench.execution.process import use_threads
from skipbench.execution.watching import Watcher, latest_note
from skipbench.files import write_json
from skipbench.maths.code import Code
from skipbench.runs import ledger
from skipbench.runs.probes import Probe, stored_values
from skipbench.runs.records import Probed, Run, plain, timestamp
from skipbench.runs.store import RunFolder
from skipbench.training.loop import train
from skipbench.training.task import Task

OnProgress = Callable[[float, str], None]


@dataclass(frozen=True)
class Training:
    """Seeds of one configuration. Each has the start of its record, and its folder.

    A run that ended before `since` is trained again. Without a `ledger`, runs go into the store alone.
    TensorBoard's events go below `board`.
    """

    make_task: Callable[[Any, list[int], dict[str, Path], torch.device], Task]
    accelerate: Accelerate
    code: list[Code]
    settings: Any
    inputs: dict[str, Path]
    runs: dict[int, tuple[Run, RunFolder]]
    ledger: Path | None = None
    since: str = ""
    threads: int = 1
    deadline: Deadline = NEVER
    board: Path | None = None
    method: Method = EAGER

    def __call__(self, device: torch.device, on_progress: OnProgress) -> None:
        for code in self.code:
            code.check()
        with ExitStack() as locks:
            # A kill can leave one stack's seeds at different steps, and only equal ones can go on together.
            stacks: dict[tuple, dict[int, dict[str, Any]]] = defaultdict(dict)
            for seed, (_, folder) in sorted(self.runs.items()):
                locks.enter_context(folder.lock(lambda: on_progress(0, "waiting for another job")))
                if folder.finished_since(self.since):
                    self._enter(seed)  # A kill may have come just before that.
                else:
                    saved = folder.load_checkpoint() or {
                        "history": [],
                        "seconds": 0.0,
                        "threads": self.threads,
                    }
                    stacks[len(saved["history"]), saved.get("steps"), saved.get("threads", 1)][seed] = saved
            for (*_, threads), stack in stacks.items():
                use_threads(threads)
                self._go_on(stack, device, on_progress)

    def _go_on(self, stack: dict[int, dict[str, Any]], device: torch.device, on_progress: OnProgress) -> None:
        task, seeds = self.make_task(self.settings, list(stack), self.inputs, device), list(stack)
        precision = self.runs[seeds[0]][0].settings.get("precision", "float32")
        step, how = speed_up(task, self.accelerate, precision, self.method)
        how = provenance(device) | how
        watchers = [
            Watcher(self.runs[seed][1].curve, self.board and self.board / f"seed{seed}", saved["history"])
            for seed, saved in stack.items()
        ]
        position, pace = restore(task, list(stack.values())), Pace(self.method.sharing)
        running = {
            index: {"history": saved["history"], "seconds": saved["seconds"], "threads": how["threads"]}
            for index, saved in enumerate(stack.values())
        }
        counted_to = epoch_start = time.perf_counter()
        note = ""

        def count_time() -> None:
            nonlocal counted_to
            before, counted_to = counted_to, time.perf_counter()
            for run in running.values():
                run["seconds"] += (counted_to - before) / len(seeds) / self.method.sharing

        def save() -> None:
            count_time()
            for index, run in running.items():
                self.runs[seeds[index]][1].save_checkpoint(run | snapshot(task, index, position))
            pace.saved(counted_to)

        def before_step() -> None:
            on_progress((position.epoch - 1 + position.steps / task.steps_per_epoch) / task.epochs, note)
            if (out_of_time := self.deadline.is_due) or pace.is_due():
                save()
            if out_of_time:
                raise OutOfTime

        for metrics in train(task, position, before_step, step):
            count_time()
            note = latest_note(metrics)
            for index, run in list(running.items()):
                latest = metrics[index]
                run["history"].append(plain(latest))
                watchers[index].add(run["history"][-1])
                diverged = not math.isfinite(latest["train_loss"] + (latest["loss"] or 0))
                if diverged or latest["epoch"] == task.epochs:
                    outcome = {
                        "status": "diverged" if diverged else "finished",
                        "facts": plain(task.facts()),
                        "history": run["history"],
                        "seconds": round(run["seconds"], 2),
                        "provenance": how,
                    }
                    self._finish(seeds[index], outcome, task.weights(index))
                    del running[index]
            if not running:
                return
            if pace.is_due(counted_to - epoch_start):
                save()
            epoch_start = time.perf_counter()

    def _finish(self, seed: int, outcome: dict[str, Any], weights: dict[str, torch.Tensor]) -> None:
        run, folder = self.runs[seed]
        label = " ".join([run.study, *(f"{key}={value}" for key, value in self.settings.unusual().items())])
        folder.finish(label, outcome, weights)
        self._enter(seed)

    def _enter(self, seed: int) -> None:
        run, folder = self.runs[seed]
        if self.ledger:
            ledger.enter(self.ledger, run.model_copy(update=folder.outcome()))


@dataclass(frozen=True)
class Measuring:
    """One probe, with the start of its record."""

    probe: Probe
    code: Code
    record: Probed
    folder: Path
    ledger: Path | None

    def __call__(self, device: torch.device, on_progress: OnProgress) -> None:
        self.code.check()
        (self.folder / "files").mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            if stored_values(self.folder) is None:
                for trained in self.probe.runs:
                    RunFolder(trained.weights.parent).check_weights()
                values = self.probe.measure(self.probe, self.folder / "files", device)
                write_json(self.folder / "values.json", plain(values), indent=None)
                if self.ledger:
                    ledger.enter(self.ledger, measured(self.record, self.folder))


def measured(record: Probed, folder: Path) -> Probed:
    """The record, completed from the probe's folder. Its files are named as they lie there."""
    files = [f"{path.parent.name}/{path.name}" for path in sorted((folder / "files").glob("*/*"))]
    ended = timestamp((folder / "values.json").stat().st_mtime)
    return record.model_copy(update={"values": stored_values(folder), "files": files, "ended": ended})


def provenance(device: torch.device) -> dict[str, Any]:
    cpu = f"{platform.machine()} CPU ({torch.backends.cpu.get_cpu_capability()})"
    return {
        "device": device.type,
        "hardware": torch.cuda.get_device_name(device) if device.type == "cuda" else cpu,
        "threads": torch.get_num_threads(),
        "tf32": device.type == "cuda" and torch.backends.cudnn.allow_tf32,
        "deterministic": device.type == "cpu" or torch.are_deterministic_algorithms_enabled(),
        "python": platform.python_version(),
        **{package: version(package) for package in ("skipbench", "torch", "numpy")},
    }
