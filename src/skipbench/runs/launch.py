"""Spreads jobs over the machine. Each has a process of its own, so one that dies takes no other with it."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from skipbench.errors import UserError
from skipbench.runs.machine import Machine
from skipbench.runs.progress import Progress

SECONDS_BETWEEN_UPDATES = 0.5


@dataclass(frozen=True, eq=False)
class Job:
    """`work(device, on_progress)` must pickle, and leaves its result in the store."""

    label: str
    work: Callable[..., None]


def launch(title: str, jobs: list[Job], machine: Machine) -> dict[Job, str]:
    """Runs every job, and returns the errors of those that failed."""
    if not jobs:
        return {}
    # A fork of this process would inherit CUDA and thread pools; a new interpreter would cost seconds a job.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch", "torch._dynamo", "pydantic.main"])
    waiting, free = list(jobs), list(machine.slots)
    running: dict[Any, tuple[Job, Any, str]] = {}
    errors: dict[Job, str] = {}
    with Progress(title, len(jobs)) as progress:
        try:
            while waiting or running:
                while waiting and free:
                    job, device = waiting.pop(0), free.pop(0)
                    receiver, sender = context.Pipe(duplex=False)
                    process = context.Process(target=_work, args=(job, device, sender))
                    process.start()
                    sender.close()
                    running[receiver] = job, process, device
                    progress.start(job.label)
                for pipe in wait(list(running)):
                    job, process, device = running[pipe]
                    message = _receive(pipe)
                    if isinstance(message, float):
                        progress.update(job.label, message)
                    elif isinstance(message, str):
                        errors[job] = message
                    else:
                        process.join()
                        if process.exitcode:
                            errors[job] = f"Its worker died with code {process.exitcode} (-9: out of memory?)"
                        progress.finish(job.label, failed=job in errors)
                        del running[pipe]
                        free.append(device)
        finally:
            for _, process, _ in running.values():
                process.kill()
    return errors


def _receive(pipe: Any) -> float | str | None:
    """The share done, an error, or None once the worker has gone."""
    try:
        return pipe.recv()
    except EOFError:
        return None


def _work(job: Job, device_name: str, pipe: Connection) -> None:
    import torch

    from skipbench.training.process import configure

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    last_update = 0.0

    def on_progress(share: float) -> None:
        nonlocal last_update
        if time.monotonic() - last_update > SECONDS_BETWEEN_UPDATES:
            last_update = time.monotonic()
            pipe.send(float(share))

    try:
        device = torch.device(device_name)
        configure(device)
        job.work(device, on_progress)
    except (UserError, OSError, MemoryError, torch.OutOfMemoryError) as error:
        pipe.send(str(error) or type(error).__name__)
    except Exception as error:
        traceback.print_exc()
        pipe.send(f"{type(error).__name__}: {error}")


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
