"""Judges a study's claims, and lays the outcome out as tables."""

from dataclasses import dataclass
from typing import Any

from skipbench.report import verdicts
from skipbench.report.checks import Check, Claim
from skipbench.report.intervals import seeds_needed
from skipbench.report.results import AllResults
from skipbench.report.tables import Table, show
from skipbench.report.verdicts import CONFOUNDED, FAILS, HOLDS, INCONCLUSIVE, NOT_TESTED, Recipe, spoken


@dataclass(frozen=True)
class Outcome:
    check: Check
    verdict: str
    reason: str
    fidelity: str
    seeds_needed: int | None = None

    @property
    def notes(self) -> list[str]:
        needed = self.seeds_needed and f"about {self.seeds_needed:,} seeds would settle it"
        caveats = self.check.caveats if self.verdict != NOT_TESTED else ()
        return [note for note in (self.reason, needed, *caveats) if note]


@dataclass(frozen=True)
class Judged:
    """`deciding` is the check that stands for the claim in a summary: the weakest with its verdict."""

    claim: Claim
    verdict: str
    reason: str
    fidelity: str
    deciding: Check | None
    table: Table
    checks: list[Check]
    seeds_needed: int | None = None

    @property
    def spoken(self) -> str:
        return spoken(self.verdict, self.fidelity)


def judge_claim(claim: Claim, recipe: Recipe, results: AllResults) -> Judged:
    checks = claim.checks(results)
    outcomes = [_outcome(check, claim.margin, recipe) for check in checks]
    table = Table("", "", [row for each in outcomes for row in _rows(each, claim.unit)])
    counted = [each for each in outcomes if claim.margin is not None and not each.check.context]
    verdict = verdicts.overall([each.verdict for each in counted])
    if not counted:
        return Judged(claim, verdict, "", "", None, table, checks)
    tested = [each for each in counted if each.verdict != NOT_TESTED]
    deciding = min([each for each in counted if each.verdict == verdict] or tested, key=_strength)
    needed = max(each.seeds_needed or 0 for each in counted) if verdict == INCONCLUSIVE else 0
    notes = [f"{len(tested)} of {len(counted)} comparisons tested"] if 0 < len(tested) < len(counted) else []
    notes += [each.reason for each in counted if each is deciding or each.verdict == CONFOUNDED]
    notes += Outcome(deciding.check, verdict, "", "", needed).notes
    notes += [caveat for each in tested for caveat in each.check.caveats]
    # A claim that holds rests on all its comparisons, and so on the least faithful.
    rests_on = tested if verdict.startswith(HOLDS) else [deciding]
    fidelity = next(
        (each.fidelity for each in rests_on if each.fidelity == verdicts.REDUCED), deciding.fidelity
    )
    reason = "; ".join(filter(None, dict.fromkeys(notes)))
    return Judged(claim, verdict, reason, fidelity, deciding.check, table, checks, needed or None)


def _outcome(check: Check, margin: float | None, recipe: Recipe) -> Outcome:
    allowed = ["learning_rate"] if check.tuned else []
    fidelity = recipe.fidelity if check.kind == "equals" else recipe.fidelity_of(check.runs, allowed)
    if check.context or margin is None:
        return Outcome(check, *verdicts.direction(check), fidelity)
    verdict, reason = verdicts.judge(check, margin, fidelity)
    is_noisy = verdict == INCONCLUSIVE and not reason and margin
    needed = seeds_needed(check.measured, check.seeds, margin) if is_noisy and check.measured else None
    return Outcome(check, verdict, reason, fidelity, needed)


def _rows(outcome: Outcome, unit: str) -> list[dict[str, Any]]:
    def row(label: str, check: Check, verdict: str, notes: list[str]) -> dict[str, Any]:
        return {
            "Comparison": label,
            f"Ours ({unit})": check.measured,
            f"Published ({unit})": check.published,
            "Seeds": check.seeds or None,
            "Interval": check.measured and check.measured.method,
            "Outcome": f"{verdict} ({'; '.join(notes)})" if notes else verdict,
        }

    check = outcome.check
    label = check.label + " (context only)" * check.context
    rows = [row(label, check, spoken(outcome.verdict, outcome.fidelity), outcome.notes)]
    for condition in check.conditions if outcome.verdict != NOT_TESTED else ():
        verdict, reason = verdicts.condition_outcome(condition, check)
        word = {HOLDS: "established", FAILS: "not established"}.get(verdict, verdict)
        rows.append(row(f"provided that {condition.label}", condition, word, [reason] * bool(reason)))
    return rows


def _strength(outcome: Outcome) -> float:
    check = outcome.check
    if check.measured is None:
        return float("inf")
    if check.kind == "beats":
        return check.measured.mean - (check.measured.half or 0)
    return -abs(check.measured.mean - (check.published or 0))


def summary_row(judged: Judged) -> dict[str, Any]:
    """Without the number of a claim that was not tested, which would invite a comparison."""
    check, unit = judged.deciding or Check("", "beats"), judged.claim.unit
    is_shown = judged.verdict != NOT_TESTED or judged.reason.startswith(("generated", "fewer"))
    return {
        "Claim": judged.claim.statement,
        "Verdict": judged.spoken,
        "Note": judged.reason or None,
        "Ours": f"{show(check.measured)} {unit}" if check.measured and is_shown else None,
        "Published": f"{show(check.published)} {unit}" if check.published is not None and is_shown else None,
        "Comparison": check.label if check.measured and is_shown else None,
    }


def csv_row(study: str, judged: Judged) -> dict[str, Any]:
    check = judged.deciding or Check("", "beats")
    return {
        "study": study,
        "claim": judged.claim.statement,
        "published": check.published,
        "measured": check.measured and check.measured.mean,
        "low": check.measured and check.measured.low,
        "high": check.measured and check.measured.high,
        "seeds": check.seeds,
        "fidelity": judged.fidelity,
        "verdict": judged.verdict,
        "comparison": check.label,
        "note": judged.reason,
        "unit": judged.claim.unit,
        "margin": judged.claim.margin,
        "seeds_needed": judged.seeds_needed,
    }
