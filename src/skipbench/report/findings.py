"""Each claim across the scales: which of them speaks for it, and what a poster's verdicts come to."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from skipbench.report.claims import Judged, summary_row
from skipbench.report.tables import Table
from skipbench.report.verdicts import CONFOUNDED, FAILS, HOLDS, INCONCLUSIVE, NOT_TESTED, why_untested


@dataclass(frozen=True)
class AtScale:
    """`budget` is the number of training examples that a run was shown, counting repeats."""

    scale: str
    judged: Judged
    budget: int

    @property
    def coverage(self) -> int:
        """How many of its comparisons, controls and preconditions were tested. No outcome enters it."""
        checks = [
            each for check in self.judged.checks if not check.context for each in (check, *check.conditions)
        ]
        return sum(not why_untested(check) for check in checks)


@dataclass(frozen=True)
class Finding:
    scales: list[AtScale]

    @property
    def chosen(self) -> AtScale:
        """The largest budget among the scales that test the most of the claim."""
        return max(self.scales, key=lambda each: (each.coverage, each.budget))


@dataclass(frozen=True)
class Poster:
    """`exhibits` has, for each of the poster's tables and figures, the path of ours below `results/`."""

    name: str
    title: str
    summary: str
    terms: str
    findings: list[Finding]
    exhibits: Mapping[str, str | None] = field(default_factory=dict)

    @property
    def sentences(self) -> list[str]:
        """What holds, what fails, and what is left open."""
        groups = defaultdict(list)
        for judged in (finding.chosen.judged for finding in self.findings):
            groups[judged.spoken].append(f"“{judged.claim.statement}”")
        decided = [
            "; ".join(_said(groups[verdict], verdict) for verdict in groups if verdict.startswith(kind))
            for kind in (HOLDS, FAILS)
        ]
        left = [_said(groups[CONFOUNDED], f"is {CONFOUNDED}")] if CONFOUNDED in groups else []
        for verdict in (each for each in (INCONCLUSIVE, NOT_TESTED) if each in groups):
            count = len(groups[verdict])
            left.append(f"{count} claim{'s are' if count > 1 else ' is'} {verdict}")
        return [f"{each}." for each in (*decided, "; ".join(left)) if each]

    @property
    def verdicts(self) -> Table:
        return Table("", "", [_row(finding.chosen) for finding in self.findings])


def _said(claims: list[str], verb: str) -> str:
    if len(claims) == 1:
        return f"{claims[0]} {verb}"
    first, space, rest = verb.partition(" ")
    plural = "are" if first == "is" else first.replace("holds", "hold").replace("fails", "fail")
    return f"{', '.join(claims[:-1])} and {claims[-1]} {plural}{space}{rest}"


def _row(chosen: AtScale) -> dict[str, Any]:
    return summary_row(chosen.judged) | {"Scale": chosen.scale if chosen.budget else None}
