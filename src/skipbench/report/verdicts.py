"""The rules that turn intervals into verdicts."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal

from skipbench.report.checks import Check
from skipbench.report.results import Sample
from skipbench.runs.records import Run

LEAST_SEEDS = 3
HOLDS, SMALLER, FAILS = "holds", "holds, smaller than published", "fails"
CONFOUNDED, INCONCLUSIVE, NOT_TESTED = "confounded", "inconclusive", "not tested"
REDUCED = "reduced"


@dataclass(frozen=True)
class Recipe:
    """A study's fidelity at its best, and the settings by which a run departs from the poster's."""

    fidelity: Literal["as published", "assumed recipe"]
    departures: Callable[[dict[str, Any]], dict[str, Any]]

    def fidelity_of(self, runs: list[Run], allowed: Collection[str] = ()) -> str:
        if not runs:
            return ""
        departs = any(self.departures(run.settings).keys() - set(allowed) for run in runs)
        return REDUCED if departs or any(run.data.origin != "official" for run in runs) else self.fidelity


def why_untested(check: Check) -> str:
    if reason := check.untestable or Sample({}, check.runs).unlike:
        return reason
    if check.measured is None and not check.diverged:
        return "not run"
    if any(run.data.origin == "generated" for run in check.runs):
        return "generated data"
    return f"fewer than {LEAST_SEEDS} seeds" if check.seeds < LEAST_SEEDS and not check.diverged else ""


def judge(check: Check, margin: float, fidelity: str) -> tuple[str, str]:
    """One check's verdict, with its conditions, and the reason for any but a plain one."""
    verdict, reason = _judge_gap(check, margin, fidelity)
    if verdict not in (HOLDS, SMALLER):
        return verdict, reason
    outcomes = [(each.label, *condition_outcome(each, check)) for each in check.conditions]
    if broken := [label for label, outcome, _ in outcomes if outcome == FAILS]:
        return CONFOUNDED, "; ".join(f"not established: {label}" for label in broken)
    if unknown := [f"{label}: {why}" for label, outcome, why in outcomes if outcome == NOT_TESTED]:
        return INCONCLUSIVE, "; ".join(unknown)
    return verdict, ""


def condition_outcome(condition: Check, of: Check) -> tuple[str, str]:
    """It holds or it does not: a control that leaves the matter open has removed no rival explanation."""
    if reason := why_untested(condition) or Sample({}, of.runs + condition.runs).unlike:
        return NOT_TESTED, reason
    if (gap := condition.measured) is None or gap.low is None:
        return FAILS, "a run diverged"
    return HOLDS if (gap.mean >= 0 if condition.kind == "no_worse" else gap.low > 0) else FAILS, ""


def _judge_gap(check: Check, margin: float, fidelity: str) -> tuple[str, str]:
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
    return FAILS if high < margin else INCONCLUSIVE, ""


def overall(verdicts: list[str]) -> str:
    """A claim holds only if each of its checks does, and one check is enough to fail it."""
    tested = set(verdicts) - {NOT_TESTED}
    if not tested or FAILS in tested:
        return FAILS if tested else NOT_TESTED
    if CONFOUNDED in tested and INCONCLUSIVE not in tested:
        return CONFOUNDED
    if set(verdicts) <= {HOLDS, SMALLER}:
        return SMALLER if SMALLER in verdicts else HOLDS
    return INCONCLUSIVE


def spoken(verdict: str, fidelity: str) -> str:
    """As a person reads it. Reduced runs neither confirm nor refute a poster, so both directions say so."""
    first, comma, rest = verdict.partition(",")
    return (
        f"{first} at this scale{comma}{rest}" if first in (HOLDS, FAILS) and fidelity == REDUCED else verdict
    )


def direction(check: Check) -> tuple[str, str]:
    """What can be said of a gap that is no claim."""
    if reason := why_untested(check):
        return NOT_TESTED, reason
    if check.measured is None or check.measured.low is None or check.measured.high is None:
        return INCONCLUSIVE, "a run diverged"
    if check.measured.low > 0:
        return "above zero", ""
    return "below zero" if check.measured.high < 0 else "may be zero", ""
