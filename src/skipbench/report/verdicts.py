"""Claims, the checks that test them, and the rules that turn intervals into verdicts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from skipbench.report.intervals import Interval, paired_gap, welch_gap
from skipbench.report.results import AllResults, Sample
from skipbench.runs.records import Run

LEAST_SEEDS = 3
HOLDS, SMALLER, FAILS = "holds", "holds, smaller than published", "fails"
NOT_SEEN, INCONCLUSIVE, NOT_TESTED = "not seen at this scale", "inconclusive", "not tested"
REDUCED = "reduced"


@dataclass(frozen=True)
class Check:
    """One comparison. One that is only `context` is shown with its claim, and does not count."""

    label: str
    kind: Literal["beats", "matches", "equals"]
    measured: Interval | None = None
    published: float | None = None
    seeds: int = 0
    runs: list[Run] = field(default_factory=list)
    obstacle: str = ""
    context: bool = False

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


@dataclass(frozen=True)
class Recipe:
    """A study's fidelity at its best, and the settings by which a run departs from the poster's."""

    fidelity: Literal["as published", "assumed recipe"]
    departures: Callable[[dict[str, Any]], dict[str, Any]]

    def fidelity_of(self, runs: list[Run]) -> str:
        if not runs:
            return ""
        reduced = any(self.departures(r.settings) or r.data.origin != "official" for r in runs)
        return REDUCED if reduced else self.fidelity


def beats(label: str, first: Sample, second: Sample, paired: bool, **more: Any) -> Check:
    """The gap, first minus second. Pair only where a seed gives both the same weights and batches."""
    a, b, runs = first.numbers, second.numbers, first.runs + second.runs
    if paired:
        a, b = ({seed: side[seed] for seed in sorted(a.keys() & b.keys())} for side in (a, b))
    if not a or not b or first.diverged or second.diverged:
        return Check(label, "beats", runs=runs if first.values and second.values else [], **more)
    gap = (paired_gap if paired else welch_gap)(list(a.values()), list(b.values()))
    return Check(label, "beats", gap, seeds=min(len(a), len(b)), runs=runs, **more)


def positive(label: str, sample: Sample, **more: Any) -> Check:
    """For a gap that each seed gives by itself."""
    return Check(label, "beats", sample.interval, seeds=len(sample.values), runs=sample.runs, **more)


def matches(label: str, sample: Sample, published: float) -> Check:
    return Check(label, "matches", sample.interval, published, len(sample.values), sample.runs)


def equals(label: str, measured: float, published: float) -> Check:
    return Check(label, "equals", Interval(measured), published)


def why_untested(check: Check) -> str:
    if check.obstacle:
        return check.obstacle
    if check.measured is None and not check.diverged:
        return "not run"
    if any(run.data.origin == "generated" for run in check.runs):
        return "generated data"
    return f"fewer than {LEAST_SEEDS} seeds" if check.seeds < LEAST_SEEDS and not check.diverged else ""


def judge(check: Check, margin: float, fidelity: str) -> tuple[str, str]:
    """One check's verdict, and the reason where there is none."""
    if check.kind == "equals":
        return HOLDS if check.measured and check.measured.mean == check.published else FAILS, ""
    if reason := why_untested(check):
        return NOT_TESTED, reason
    if check.kind == "matches" and fidelity == REDUCED:
        return NOT_TESTED, "needs the official data at full size"
    if check.measured is None or check.measured.low is None or check.measured.high is None:
        return INCONCLUSIVE, "a run diverged"
    low, high = check.measured.low, check.measured.high
    if check.kind == "matches":
        low, high = low - (check.published or 0), high - (check.published or 0)
        if -margin <= low and high <= margin:
            return HOLDS, ""
        return FAILS if low > margin or high < -margin else INCONCLUSIVE, ""
    if low > 0:
        return SMALLER if high < margin else HOLDS, ""
    if high < margin:
        return NOT_SEEN if fidelity == REDUCED else FAILS, ""
    return INCONCLUSIVE, ""


def overall(verdicts: list[str]) -> str:
    """A claim holds only if each of its checks does, and one check is enough to fail it."""
    for verdict in (FAILS, NOT_SEEN):
        if verdict in verdicts:
            return verdict
    if set(verdicts) <= {NOT_TESTED}:
        return NOT_TESTED
    if set(verdicts) <= {HOLDS, SMALLER}:
        return SMALLER if SMALLER in verdicts else HOLDS
    return INCONCLUSIVE


def direction(check: Check) -> tuple[str, str]:
    """What can be said of a gap that is no claim."""
    if reason := why_untested(check):
        return NOT_TESTED, reason
    if check.measured is None or check.measured.low is None or check.measured.high is None:
        return INCONCLUSIVE, "a run diverged"
    return (
        "above zero"
        if check.measured.low > 0
        else "below zero"
        if check.measured.high < 0
        else "may be zero",
        "",
    )
