"""95% t intervals over seeds. Not bootstrapped: with three seeds that would cover far less than it says."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, variance

from scipy.special import nctdtr, stdtrit

POWER = 0.8
MOST_SEEDS_ADVISED = 1_000_000


@dataclass(frozen=True)
class Interval:
    """One value has a mean, and no `half` width. A gap says by which `method` it was taken."""

    mean: float
    half: float | None = None
    freedom: float = field(default=0, compare=False)
    method: str | None = field(default=None, compare=False)

    @property
    def low(self) -> float | None:
        return None if self.half is None else self.mean - self.half

    @property
    def high(self) -> float | None:
        return None if self.half is None else self.mean + self.half


def mean_interval(values: Sequence[float]) -> Interval:
    if len(values) < 2:
        return Interval(values[0])
    return _interval(fmean(values), variance(values) / len(values), len(values) - 1)


def paired_gap(first: Sequence[float], second: Sequence[float]) -> Interval:
    return replace(mean_interval([a - b for a, b in zip(first, second, strict=True)]), method="paired")


def welch_gap(first: Sequence[float], second: Sequence[float]) -> Interval:
    gap, sides = fmean(first) - fmean(second), (first, second)
    if min(map(len, sides)) < 2:
        return Interval(gap)
    errors = [variance(side) / len(side) for side in sides]
    spread = sum(error**2 / (len(side) - 1) for error, side in zip(errors, sides, strict=True))
    return replace(_interval(gap, sum(errors), sum(errors) ** 2 / spread if spread else 1), method="Welch's")


def _interval(mean: float, squared_error: float, freedom: float) -> Interval:
    return Interval(mean, float(stdtrit(freedom, 0.975)) * math.sqrt(squared_error), freedom)


def power(measured: Interval, seeds: int, gap: float, new_seeds: int) -> float:
    """The chance that so many new seeds would put a true `gap` above zero, at the spread of these."""
    error = (measured.half or 0) / stdtrit(measured.freedom, 0.975) * math.sqrt(seeds / new_seeds)
    freedom = measured.freedom * (new_seeds - 1) / (seeds - 1)
    missed = nctdtr(freedom, gap / error, stdtrit(freedom, 0.975)) if error else 0
    return 1 - float(missed) if math.isfinite(missed) else 1  # SciPy gives NaN far out in the tail.


def seeds_needed(measured: Interval, seeds: int, margin: float) -> int:
    """The fewest, beyond the present number, that find a gap of the margin four times in five."""
    counts = range(seeds + 1, MOST_SEEDS_ADVISED)
    return seeds + 1 + bisect_left(counts, POWER, key=lambda count: power(measured, seeds, margin, count))
