"""Trains stored runs to their end, from wherever each of them stopped."""

import math
import platform
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from skipbench.errors import UserError
from skipbench.runs.records import plain
from skipbench.runs.settings import BaseSettings
from skipbench.runs.store import Slot
from skipbench.runs.study import Study
from skipbench.training.acceleration import can_compile
from skipbench.training.loop import train
from skipbench.training.process import THREADS
from skipbench.training.task import Task


def train_seeds(
    study: Study,
    settings: BaseSettings,
    inputs: dict[str, Path],
    code: str,
    slots: dict[int, Slot],
    device: torch.device,
    on_progress: Callable[[float], None],
) -> None:
    make_task = study.room("task").StudyTask
    if study.training_code() != code:
        raise UserError("The training code was edited after this job started. Run it again")
    with ExitStack() as locks:
        for seed in sorted(slots):
            locks.enter_context(slots[seed].lock())
        # A kill can leave one stack's seeds at different epochs, and only equal ones can go on together.
        stacks: dict[int, dict[int, dict[str, Any]]] = defaultdict(dict)
        for seed, slot in slots.items():
            if not slot.finished:
                saved = slot.load_checkpoint() or {"history": [], "seconds": 0.0}
                stacks[len(saved["history"])][seed] = saved
        label = " ".join([study.name, *(f"{key}={value}" for key, value in settings.unusual().items())])
        for epochs_done, stack in stacks.items():
            task = make_task(settings, list(stack), inputs, device)
            _continue(task, epochs_done, list(stack.values()), [slots[s] for s in stack], label, on_progress)


def _continue(
    task: Task,
    epochs_done: int,
    saved: list[dict[str, Any]],
    slots: list[Slot],
    label: str,
    on_progress: Callable[[float], None],
) -> None:
    for index, run in enumerate(saved):
        if epochs_done:
            task.restore(index, run.pop("state"))
    if compiled := task.is_long() and can_compile(task.device):
        task.compile()
    running, clock = dict(enumerate(saved)), time.perf_counter()
    for metrics in train(task, epochs_done + 1, on_progress):
        seconds, clock = time.perf_counter() - clock, time.perf_counter()
        for index, run in list(running.items()):
            latest = metrics[index]
            run["history"].append(plain(latest))
            run["seconds"] += seconds / len(saved)
            diverged = not math.isfinite(latest["train_loss"] + (latest["loss"] or 0))
            if diverged or latest["epoch"] == task.epochs:
                outcome = {
                    "status": "diverged" if diverged else "finished",
                    "facts": plain(task.facts()),
                    "history": run["history"],
                    "seconds": round(run["seconds"], 2),
                    "provenance": provenance(task.device)
                    | {"precision": task.precision, "compiled": compiled},
                }
                slots[index].finish(label, outcome, task.weights(index))
                del running[index]
            else:
                slots[index].save_checkpoint({**run, "state": task.state(index)})
        if not running:
            return


def provenance(device: torch.device) -> dict[str, Any]:
    cpu = f"{platform.machine()} CPU ({torch.backends.cpu.get_cpu_capability()})"
    return {
        "device": device.type,
        "hardware": torch.cuda.get_device_name(device) if device.type == "cuda" else cpu,
        "threads": THREADS,
        "tf32": device.type == "cuda" and torch.backends.cudnn.allow_tf32,
        "deterministic": device.type == "cpu" or torch.are_deterministic_algorithms_enabled(),
        "python": platform.python_version(),
        **{package: version(package) for package in ("skipbench", "torch", "numpy")},
    }
