"""Runs each job in a process of its own, so that one that dies takes no other with it."""

import math
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from typing import Any

from skipbench.errors import UserError
from skipbench.execution.deadline import NEVER, Deadline, OutOfTime
from skipbench.progress import Progress

SECONDS_BETWEEN_UPDATES = 0.5
PAUSED = "paused"
# Imported once, and not once a job. Never this package's own code, which must be read as it is now.
PRELOADED = [
    "torch",
    "torch._dynamo",
    "pydantic.main",
    "safetensors.torch",
    "filelock",
    "rich.progress",
    "requests",
    "tensorboard.summary",
]


@dataclass(frozen=True, eq=False)
class Job:
    """`work(device, on_progress)` must pickle, and leaves its result in the store."""

    label: str
    work: Callable[..., None]


def run_jobs(
    jobs: list[Job], devices: Sequence[str], progress: Progress | None = None, deadline: Deadline = NEVER
) -> dict[Job, str]:
    """One job at a time on each entry of `devices`. Returns the error, or PAUSED, of each unfinished."""
    # A fork of this process would inherit CUDA and thread pools; a new interpreter would cost seconds a job.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    waiting, free = list(jobs), list(devices)
    running: dict[Any, tuple[Job, Any, str]] = {}
    errors: dict[Job, str] = {}
    try:
        while (running or (waiting and not deadline.is_due)) and time.time() < deadline.kill_at:
            while waiting and free and not deadline.is_due:
                job, device = waiting.pop(0), free.pop(0)
                receiver, sender = context.Pipe(duplex=False)
                process = context.Process(target=_work, args=(job, device, sender))
                with _interrupt_held_back():
                    process.start()
                    sender.close()
                    running[receiver] = job, process, device
                if progress:
                    progress.start(job.label)
            left = deadline.kill_at - time.time() if running else 0
            for pipe in wait(list(running), None if math.isinf(left) else left):
                job, process, device = running[pipe]
                message = _receive(pipe)
                if isinstance(message, str):
                    errors[job] = message
                elif message is None:
                    process.join()
                    if process.exitcode:
                        errors[job] = _why_it_died(process.exitcode)
                    del running[pipe]
                    free.append(device)
                    if progress:
                        progress.finish(job.label, outcome(errors.get(job)))
                elif progress:
                    progress.update(job.label, *message)
    finally:
        for _, process, _ in running.values():
            process.kill()
    return errors | dict.fromkeys([*waiting, *(job for job, _, _ in running.values())], PAUSED)


def run_apart(work: Callable[[Any], None], device: str) -> None:
    """Does `work(device)` in a process that then ends, and so keeps none of the card's memory."""
    for error in run_jobs([Job("", partial(_quietly, work))], [device]).values():
        raise UserError(error)


def _quietly(work: Callable[[Any], None], device: Any, on_progress: object) -> None:
    work(device)


@contextmanager
def _interrupt_held_back() -> Iterator[None]:
    """Ctrl-C reaches the whole process group. What starts in this block inherits a mask against it.

    This process acts on it afterwards, since a worker that got half of its job would print a traceback.
    """
    resource_tracker.ensure_running()  # Its start lifts the mask.
    caught: list[int] = []
    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            handler = signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
            undo.callback(signal.signal, signal.SIGINT, handler)
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield
    if caught:
        signal.raise_signal(signal.SIGINT)


def outcome(error: str | None) -> str:
    return "done" if error is None else PAUSED if error == PAUSED else "FAILED"


def _why_it_died(code: int) -> str:
    if code == -signal.SIGKILL:
        return "Its worker was killed, perhaps for lack of memory. Try fewer with SKIPBENCH_WORKERS"
    return f"Its worker died with exit code {code}"


def _receive(pipe: Any) -> tuple[float, str] | str | None:
    """The share done with a note, an error, or None once the worker has gone."""
    try:
        return pipe.recv()
    except EOFError:
        return None


def _work(job: Job, device_name: str, pipe: Connection) -> None:
    import torch

    from skipbench.execution.process import configure

    threading.Thread(target=_exit_with_parent, daemon=True).start()
    last_update = 0.0

    def on_progress(share: float, note: str) -> None:
        nonlocal last_update
        if time.monotonic() - last_update > SECONDS_BETWEEN_UPDATES:
            last_update = time.monotonic()
            pipe.send((float(share), note))

    try:
        device = torch.device(device_name)
        configure(device)
        job.work(device, on_progress)
    except OutOfTime:
        pipe.send(PAUSED)
    except BrokenPipeError:
        pass  # The job that started this worker has been killed.
    except (UserError, OSError) as error:
        pipe.send(str(error))
    except Exception as error:
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or "allocate memory" in str(error):
            pipe.send(f"Out of memory. Try a smaller network or batch, or fewer workers. {error}")
        else:
            traceback.print_exc()
            pipe.send(f"{type(error).__name__}: {error}")


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
