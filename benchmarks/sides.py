"""Where and when the sides of a comparison run. Each has new processes, so no setting reaches another."""

import multiprocessing
import traceback
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

import torch

from skipbench.execution.machine import Machine
from skipbench.execution.process import configure

SPAWN = multiprocessing.get_context("spawn")


@dataclass(frozen=True)
class Side:
    """`work(barrier, device)` warms up, waits at the barrier, and then times itself."""

    work: Callable[..., Any]
    is_ours: bool = False
    fills_slots: bool = True

    def __call__(self, barrier: Any, device: torch.device) -> Any:
        if self.is_ours:
            configure(device)
        return self.work(barrier, device)


def results(sides: dict[Hashable, Side], machine: Machine) -> Iterator[tuple[Hashable, list[Any]]]:
    """What each of a side's processes gave."""
    if machine.device_type == "cuda":
        yield from in_turn(sides, torch.device(machine.slots[0]))
    else:
        for name, side in sides.items():
            yield name, together(side, len(machine.slots) if side.fills_slots else 1)


def together(side: Side, count: int) -> list[Any]:
    with SPAWN.Manager() as manager, ProcessPoolExecutor(count, SPAWN) as pool:
        return list(pool.map(partial(_or_abort, side, manager.Barrier(count)), [torch.device("cpu")] * count))


def _or_abort(side: Side, barrier: Any, device: torch.device) -> Any:
    try:
        return side(barrier, device)
    except BaseException:
        barrier.abort()
        raise


def in_turn(sides: dict[Hashable, Side], device: torch.device) -> Iterator[tuple[Hashable, list[Any]]]:
    """All warm up at once, since compiling takes far longer than what is timed. Then each has the card alone.

    A side that fails has no result, and stops no other.
    """
    started = {}
    for name, side in sides.items():
        pipe, theirs = SPAWN.Pipe()
        (process := SPAWN.Process(target=_take_turn, args=(side, theirs, device))).start()
        theirs.close()
        started[name] = pipe, process
    for pipe, _ in started.values():
        with suppress(EOFError):
            pipe.recv()
    for name, (pipe, process) in started.items():
        given = []
        with suppress(EOFError, OSError):
            pipe.send("go")
            given.append(pipe.recv())
        if not given:
            process.join()
        yield name, given
    for pipe, process in started.values():
        pipe.close()
        process.join()


class _Turn:
    def __init__(self, pipe: Connection) -> None:
        self.pipe, self.has_come = pipe, False

    def wait(self) -> None:
        if not self.has_come:
            self.pipe.send("ready")
            self.has_come = self.pipe.recv() == "go"


def _take_turn(side: Side, pipe: Connection, device: torch.device) -> None:
    try:
        pipe.send(side(_Turn(pipe), device))
    except Exception:
        traceback.print_exc()
        return
    with suppress(EOFError):
        pipe.recv()  # It ends last, since freeing its memory would hold up the side that is being timed.
