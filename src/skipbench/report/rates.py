"""Whether a rival got a fair chance: the best learning rate of its family, chosen on held-out data."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from typing import Any

from skipbench.report import sweeps
from skipbench.report.results import AllResults, Results, Sample
from skipbench.runs.records import Run

UNTUNED = "the learning rates were not chosen for each side on held-out data"


def _trained_alike(runs: list[Run]) -> bool:
    """Test images play no part in choosing a rate, so a grid may save the time that most of them take."""
    untested = [run.model_copy(update={"data": run.data.model_copy(update={"test": 0})}) for run in runs]
    return not Sample({}, untested).unlike


@dataclass(frozen=True)
class Families:
    """Networks of one `family` share a rate. All settings but their `architecture` are their budget."""

    architecture: Collection[str]
    family: Callable[[Any], Hashable]

    def fairness(self, everything: AllResults, *sides: tuple[Results, str]) -> dict[str, Any]:
        """The keywords of a check that compares these configurations."""
        tuned = all(self.has_own_rate(everything, *side) for side in sides)
        return {"tuned": tuned, "caveats": [] if tuned else [UNTUNED]}

    def has_own_rate(self, everything: AllResults, results: Results, config: str) -> bool:
        """Its rate won a sweep of its family under its budget, on other seeds, and not at the edge."""
        if not results.of(config):
            return False
        own = results.configs[config]
        fitting = [
            (each, line)
            for each in everything.values()
            if type(own) in map(type, each.configs.values())
            for line in sweeps.lines(each, "learning_rate")
            if len(line) > 2
            and self._speaks_for(each.configs[line[0]], own)
            and _trained_alike(each.of(line[0]) + results.of(config))
        ]
        # A sweep of this very network outranks its family's.
        exact = [pair for pair in fitting if self._shape(pair[0].configs[pair[1][0]]) == self._shape(own)]
        for each, line in (exact or fitting)[:1]:
            best = sweeps.best(each, line)
            return best in line[1:-1] and each.configs[best].learning_rate == own.learning_rate
        return False

    def _shape(self, settings: Any) -> list[Any]:
        return [getattr(settings, key) for key in sorted(self.architecture)]

    def _speaks_for(self, swept: Any, own: Any) -> bool:
        free = {*self.architecture, "learning_rate", "holdout", "test_images"}
        budgets = [{k: v for k, v in each.for_training().items() if k not in free} for each in (swept, own)]
        other_seeds = set(swept.seed_numbers).isdisjoint(own.seed_numbers)
        return (
            other_seeds
            and swept.holdout > 0
            and self.family(swept) == self.family(own)
            and budgets[0] == budgets[1]
        )
