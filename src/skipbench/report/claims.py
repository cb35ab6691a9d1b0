"""Judges a study's claims, and lays the outcome out as tables."""

from dataclasses import dataclass
from typing import Any

from skipbench.report.results import AllResults
from skipbench.report.tables import Table
from skipbench.report.verdicts import NOT_TESTED, Check, Claim, Recipe, direction, judge, overall


@dataclass(frozen=True)
class Judged:
    """`deciding` is the check that stands for the claim in a summary: the weakest with its verdict."""

    claim: Claim
    verdict: str
    reason: str
    fidelity: str
    deciding: Check | None
    table: Table


def judge_claim(claim: Claim, recipe: Recipe, results: AllResults) -> Judged:
    rows, counted = [], []
    for check in claim.checks(results):
        fidelity = recipe.fidelity if check.kind == "equals" else recipe.fidelity_of(check.runs)
        if check.context or claim.margin is None:
            verdict, reason = direction(check)
        else:
            verdict, reason = judge(check, claim.margin, fidelity)
            counted.append((check, verdict, reason, fidelity))
        rows.append(
            {
                "Comparison": check.label + " (context only)" * check.context,
                "Ours": check.measured,
                "Published": check.published,
                "Seeds": check.seeds or None,
                "Outcome": f"{verdict} ({reason})" if reason else verdict,
            }
        )
    table = Table("", "", rows)
    verdict = overall([each[1] for each in counted])
    if not counted:
        return Judged(claim, verdict, "", "", None, table)
    tested = [each for each in counted if each[1] != NOT_TESTED]
    candidates = [each for each in counted if each[1] == verdict] or tested
    deciding, _, reason, fidelity = min(candidates, key=lambda each: _strength(each[0]))
    if tested and len(tested) < len(counted):
        reason = f"{len(tested)} of {len(counted)} comparisons tested"
    return Judged(claim, verdict, reason, fidelity, deciding, table)


def _strength(check: Check) -> float:
    if check.measured is None:
        return float("inf")
    if check.kind == "beats":
        return check.measured.mean - (check.measured.half or 0)
    return -abs(check.measured.mean - (check.published or 0))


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
    }
