"""95% t intervals over seeds. Not bootstrapped: with three seeds that would cover far less than it says."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, variance

from scipy.special import stdtrit


@dataclass(frozen=True)
class Interval:
    """One value has a mean, and no `half` width."""

    mean: float
    half: float | None = None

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
    return mean_interval([a - b for a, b in zip(first, second, strict=True)])


def welch_gap(first: Sequence[float], second: Sequence[float]) -> Interval:
    gap, sides = fmean(first) - fmean(second), (first, second)
    if min(map(len, sides)) < 2:
        return Interval(gap)
    errors = [variance(side) / len(side) for side in sides]
    spread = sum(error**2 / (len(side) - 1) for error, side in zip(errors, sides, strict=True))
    return _interval(gap, sum(errors), sum(errors) ** 2 / spread if spread else 1)


def _interval(mean: float, squared_error: float, freedom: float) -> Interval:
    return Interval(mean, float(stdtrit(freedom, 0.975)) * math.sqrt(squared_error))
