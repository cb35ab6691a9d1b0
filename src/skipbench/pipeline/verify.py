"""Trains recorded runs again, and says whether each repeats. It changes nothing in `results/`."""

import math
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import variance

from scipy.special import stdtrit

from skipbench.errors import UserError, nearest
from skipbench.execution.deadline import NEVER
from skipbench.execution.machine import Machine
from skipbench.pipeline.configs import Config, locate
from skipbench.pipeline.project import Project
from skipbench.pipeline.standing import Standing, survey
from skipbench.pipeline.timing import methods
from skipbench.pipeline.train import train_all, training
from skipbench.runs.records import Run
from skipbench.runs.store import RunFolder

SAME, WITHIN, DIFFERENT, UNDECIDED = "same bits", "within the seeds' spread", "DIFFERENT", "undecided"
# In points of accuracy. Another kind of processor may tip a few test examples, even with equal weights.
ROUNDING = 0.1


@dataclass(frozen=True, eq=False)
class Recorded:
    config: Config
    run: Run
    is_altered: bool

    def __str__(self) -> str:
        return f"{self.config} seed {self.run.seed}"


def verify(project: Project, machine: Machine, name: str | None, count: int) -> bool:
    """Returns whether none was different."""
    standing = survey(project, machine, allow_altered=True)
    recorded = _recorded(standing, name)
    if not any(each.config.sources for each in recorded):
        # A download is the official set, so it serves no other record.
        official = [each.config for each in recorded if each.run.data.origin == "official"]
        locate(official[:count], project.workspace)
    chosen = [each for each in recorded if each.config.data_hash == each.run.data.hash][:count]
    for each in (each for each in recorded[:count] if each not in chosen):
        verdict = f"{DIFFERENT} (its record was edited)" if each.is_altered else "declined"
        print(f"{each}: {verdict}, as this machine lacks its data ({each.run.data})")
    if not chosen:
        raise UserError("No run could be verified. docs/data.md says where each data set goes")
    verdicts = _repeat(chosen, standing)
    for each in chosen:
        print(f"{each}: {verdicts[each]}")
    return not any(each.is_altered for each in recorded) and not any(
        v.startswith(DIFFERENT) for v in verdicts.values()
    )


def _recorded(standing: Standing, name: str | None) -> list[Recorded]:
    """Edited records first, then seed by seed; and each run once."""
    names = {config: (config.study.name, config.experiment.name, str(config)) for config in standing.configs}
    if name and name not in (valid := {each for own in names.values() for each in own}):
        raise UserError(f"The scale {standing.project.params.scale} has no '{name}'; {nearest(name, valid)}")
    ledger, found = standing.known.ledger, dict[int, Recorded]()
    altered = {id(ledger.runs.get(path)) for path in ledger.altered}
    for config in (config for config, own in names.items() if not name or name in own):
        for run in standing.shown[config].values():
            found.setdefault(id(run), Recorded(config, run, id(run) in altered))
    if not found:
        raise UserError(f"The scale {standing.project.params.scale} has no record of {name or 'any run'}")
    return sorted(found.values(), key=lambda each: (not each.is_altered, each.run.seed))


def _repeat(chosen: list[Recorded], standing: Standing) -> dict[Recorded, str]:
    """With the recorded precision and threads, in folders apart from the store's."""
    trainings, folders = {}, {}
    fastest = methods(Counter(each.config for each in chosen), standing.machine)
    for each in chosen:
        config, run = each.config, each.run
        config.prepare()
        if config.error:
            raise UserError(config.error)
        folders[each] = RunFolder(
            config.workspace.store / "verify" / f"{run.key}-{config.machine.device_type}"
        )
        begun = config.begun(run.seed).model_copy(update={"settings": run.settings})
        how = {"threads": run.provenance.get("threads", 1), "method": fastest[config]}
        trainings[str(each)] = training(config, {run.seed: (begun, folders[each])}, **how)
    for label, error in train_all("Verifying", trainings, standing, NEVER).items():
        raise UserError(f"{label}: {error}")
    verdicts = {}
    for each, folder in folders.items():
        others = [run for seed, run in standing.shown[each.config].items() if seed != each.run.seed]
        siblings = [
            list(standing.shown[config].values())
            for config in standing.of(each.config.experiment.name)
            if config is not each.config
        ]
        verdict, why = compare(each.run, each.run.model_copy(update=folder.outcome()), others, siblings)
        verdicts[each] = (
            f"{DIFFERENT} (its record was edited; {why})" if each.is_altered else f"{verdict} ({why})"
        )
        shutil.rmtree(folder.folder)
    return verdicts


def compare(
    recorded: Run, repeated: Run, other_seeds: Sequence[Run], siblings: Sequence[Sequence[Run]] = ()
) -> tuple[str, str]:
    """The spread leaves out the record in doubt, which could otherwise widen it to fit itself.

    A few seeds may lie close by chance, so the spread of the experiment's other configurations counts too.
    """
    old, new = _accuracy(recorded), _accuracy(repeated)
    why = "recorded {}, now {}".format(
        *("no accuracy" if each is None else f"{each:.2f}%" for each in (old, new))
    )
    same_weights = recorded.weights_hash == repeated.weights_hash
    if same_weights and recorded.history == repeated.history:
        return SAME, why
    if old is None or new is None:
        return UNDECIDED if old == new else DIFFERENT, why
    if same_weights:
        return WITHIN if abs(new - old) <= ROUNDING else DIFFERENT, f"{why}, from the same weights"
    own, *rest = (
        [x for x in map(_accuracy, runs) if x is not None] for runs in ([repeated, *other_seeds], *siblings)
    )
    if not (allowed := max(_chance_gap([own]), _chance_gap([own, *rest]))):
        return UNDECIDED, f"{why}; a spread needs 3 seeds"
    return WITHIN if abs(new - old) <= allowed else DIFFERENT, f"{why}; the seeds allow {allowed:.2f} points"


def _chance_gap(groups: list[list[float]]) -> float:
    """Within which two runs of one configuration lie 19 times in 20, by the groups' pooled variance."""
    groups = [group for group in groups if len(group) > 1]
    if (freedom := sum(len(group) - 1 for group in groups)) < 2:
        return 0
    pooled = sum((len(group) - 1) * variance(group) for group in groups) / freedom
    return max(ROUNDING, float(stdtrit(freedom, 0.975)) * math.sqrt(2 * pooled))


def _accuracy(run: Run) -> float | None:
    return run.history[-1]["accuracy"] if run.status == "finished" else None
