"""Several runs on one card at once.

Processes only take turns on a card. Runs in one process, each with a stream of its own, overlap there.
"""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import torch

from skipbench.execution.process import configure

HandOver = Callable[[], None]


def take_turns[Result](works: Sequence[Callable[[HandOver], Result]], device: torch.device) -> list[Result]:
    """One work has the host at a time, until it hands over, so nothing disturbs a capture or a seeded draw.

    An error is raised once all the others have ended.
    """
    if len(works) == 1:
        return [works[0](lambda: None)]
    turns = [threading.Semaphore(number == 0) for number in range(len(works))]
    waiting = deque(turns[1:])

    def run(work: Callable[[HandOver], Result], turn: threading.Semaphore) -> Result:
        def hand_over() -> None:
            waiting.append(turn)
            waiting.popleft().release()
            turn.acquire()

        turn.acquire()
        try:
            configure(device)
            with torch.cuda.stream(torch.cuda.Stream()) if device.type == "cuda" else nullcontext():
                return work(hand_over)
        finally:
            if waiting:
                waiting.popleft().release()

    with ThreadPoolExecutor(len(works)) as pool:
        futures = [pool.submit(run, work, turn) for work, turn in zip(works, turns, strict=True)]
    return [future.result() for future in futures]


@dataclass(frozen=True)
class Sharing:
    """Several jobs' work as one job's. Each hands over when it reports progress, which is at every step."""

    works: Sequence[Callable[..., None]]

    def __call__(self, device: torch.device, on_progress: Callable[[float, str], None]) -> None:
        shares = [0.0] * len(self.works)

        def one(number: int, hand_over: HandOver) -> None:
            def report(share: float, note: str) -> None:
                shares[number] = share
                on_progress(fmean(shares), "")
                hand_over()

            self.works[number](device, report)

        take_turns([partial(one, number) for number in range(len(self.works))], device)
