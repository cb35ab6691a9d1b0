"""What `params.yaml` asks for at the selected scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import Field

from skipbench.errors import UserError, nearest
from skipbench.report.results import AllResults, Results
from skipbench.runs.settings import BaseSettings, Strict
from skipbench.study import Study

USUAL_MARGIN_IN_POINTS = 0.3


@dataclass(frozen=True)
class Experiment:
    """Every configuration is shown if it has records. `only` names those that may train; None is all.

    `grid` has the settings of its grid, and `bases` the line of `configs` from which each cell comes.
    """

    name: str
    study: Study
    configs: dict[str, BaseSettings]
    only: frozenset[str] | None = None
    grid: tuple[str, ...] = ()
    bases: dict[str, str] = field(default_factory=dict)

    def may_train(self, config: str) -> bool:
        return self.only is None or config in self.only


class OwnClaim(Strict):
    """That `first` beats `second`, each an EXPERIMENT/CONFIG. `margin` is the least gap that matters."""

    first: str
    second: str
    statement: str = Field(default="", max_length=300)
    metric: str = "accuracy"
    margin: float | None = Field(None, gt=0)


@dataclass(frozen=True)
class Params:
    """`experiments` are those of the selected scale, and `written` has the lines of `configs` of all."""

    scale: str
    experiments: dict[str, Experiment]
    scales: tuple[str, ...]
    studies: dict[str, Study]
    written: dict[str, list[str]]
    claims: dict[str, OwnClaim] = field(default_factory=dict)

    def find(self, name: str) -> tuple[Experiment, str]:
        """From EXPERIMENT/CONFIG."""
        valid = [f"{each.name}/{config}" for each in self.experiments.values() for config in each.configs]
        if name not in valid:
            raise UserError(f"The scale {self.scale} has no configuration '{name}'; {nearest(name, valid)}")
        return self.experiments[name.partition("/")[0]], name.partition("/")[2]

    def study_of(self, name: str) -> Study:
        return study_of(name.partition("/")[0], self.studies)

    def checked(self, claim: OwnClaim) -> OwnClaim:
        """With its margin. An experiment that this scale leaves out is no fault: the claim is not tested."""
        for name in (claim.first, claim.second):
            experiment, _, config = name.partition("/")
            is_elsewhere = experiment in self.written.keys() - self.experiments.keys()
            if not is_elsewhere or not config.startswith(tuple(self.written[experiment]) or ""):
                self.find(name)
        if claim.first == claim.second or self.study_of(claim.first) is not self.study_of(claim.second):
            raise UserError(f"{claim.first} and {claim.second} must be two configurations of one study")
        unit = self.study_of(claim.first).metric(claim.metric).unit
        if claim.margin is None and unit != "points":
            raise UserError(f"{claim.metric} needs a margin: the least gap that matters, in its own unit")
        return claim.model_copy(update={"margin": claim.margin or USUAL_MARGIN_IN_POINTS})

    def no_results(self) -> AllResults:
        """Every experiment that a study's claims speak of, with no run yet."""
        compared = (each for study in self.studies.values() for each in study.compared.items())
        return AllResults({name: Results(name, {}, expected=configs) for name, configs in compared})

    def select(self, names: Sequence[str]) -> list[Experiment]:
        """The named experiments, where a study's name stands for all of its own; no names stand for all."""
        everything = list(self.experiments.values())
        valid = [*self.experiments, *(experiment.study.name for experiment in everything)]
        for name in names:
            if name not in valid:
                raise UserError(f"The scale {self.scale} has no experiment '{name}'; {nearest(name, valid)}")
        return [each for each in everything if not names or each.name in names or each.study.name in names]


def study_of(experiment: str, studies: Mapping[str, Study]) -> Study:
    if not (fitting := [name for name in studies if f"{experiment}_".startswith(f"{name}_")]):
        hint = nearest(experiment.partition("_")[0], studies)
        raise UserError(f"experiments.{experiment}: its name must start with its study's; {hint}")
    return studies[max(fitting, key=len)]
