"""The comparisons that test a claim."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from skipbench.report.intervals import Interval, paired_gap, welch_gap
from skipbench.report.results import AllResults, Sample
from skipbench.runs.records import Run


@dataclass(frozen=True)
class Check:
    """One comparison. `untestable` says why it can have no verdict; `caveats` stand beside its verdict.

    Its `conditions` must hold too, or its gap may have another cause. One that is only `context` is shown
    with its claim, and does not count. It is `tuned` if each side has its own best learning rate.
    """

    label: str
    kind: Literal["beats", "no_worse", "matches", "equals"]
    measured: Interval | None = None
    published: float | None = None
    seeds: int = 0
    runs: list[Run] = field(default_factory=list)
    untestable: str = ""
    caveats: Sequence[str] = ()
    conditions: Sequence["Check"] = ()
    context: bool = False
    tuned: bool = False

    @property
    def diverged(self) -> bool:
        return any(run.status == "diverged" for run in self.runs)


@dataclass(frozen=True)
class Claim:
    """`margin` is the least gap that matters. A question past the poster has none, and gets no verdict."""

    statement: str
    test: str
    margin: float | None
    checks: Callable[[AllResults], list[Check]]
    unit: str = "points"


def beats(label: str, first: Sample, second: Sample, paired: bool, **more: Any) -> Check:
    """The gap, first minus second. Pair where a seed gives both the same batches and nearly all weights."""
    a, b, runs = first.numbers, second.numbers, first.runs + second.runs
    if paired:
        a, b = ({seed: side[seed] for seed in sorted(a.keys() & b.keys())} for side in (a, b))
    whole = Sample({}, runs if first.values and second.values else [])
    if not a or not b or first.diverged or second.diverged or whole.unlike:
        return Check(label, "beats", runs=whole.runs, **more)
    gap = (paired_gap if paired else welch_gap)(list(a.values()), list(b.values()))
    return Check(label, "beats", gap, seeds=min(len(a), len(b)), runs=runs, **more)


def positive(label: str, sample: Sample, **more: Any) -> Check:
    """For a gap that each seed gives by itself."""
    return Check(label, "beats", sample.interval, seeds=len(sample.values), runs=sample.runs, **more)


def matches(label: str, sample: Sample, published: float) -> Check:
    return Check(label, "matches", sample.interval, published, len(sample.values), sample.runs)


def equals(label: str, measured: float, published: float) -> Check:
    return Check(label, "equals", Interval(measured), published)
