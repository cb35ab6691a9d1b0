"""When a job under `--minutes` must stop."""

import math
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass


class OutOfTime(BaseException):
    """Not an Exception, so that no handler of failures takes it for one."""


@dataclass(frozen=True)
class Deadline:
    """By the wall clock: runs checkpoint at `pause_at`, and what still goes on at `kill_at` is killed."""

    pause_at: float = math.inf
    kill_at: float = math.inf

    @classmethod
    def after(cls, minutes: float, start: float) -> "Deadline":
        """The last third, or the last minute of a longer job, is kept for checkpoints and the report."""
        end, kept = start + 60 * minutes, min(60.0, 20 * minutes)
        return cls(end - kept, end - 0.75 * kept)

    @property
    def is_due(self) -> bool:
        return time.time() >= self.pause_at

    @contextmanager
    def interrupting(self) -> Iterator[None]:
        """Leaves the block when the time is up, for work in this process that can be taken up again."""
        if math.isinf(self.pause_at):
            yield
            return
        previous = signal.signal(signal.SIGALRM, _raise)
        with suppress(OutOfTime):
            signal.setitimer(signal.ITIMER_REAL, max(0.01, self.pause_at - time.time()))
            try:
                yield
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _raise(*_: object) -> None:
    raise OutOfTime


NEVER = Deadline()
