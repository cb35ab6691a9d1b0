"""Looks at the records through `params.yaml`: what each configuration shows, and what of that is done."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from skipbench.errors import UserError
from skipbench.execution.machine import Machine
from skipbench.pipeline.configs import Config, configs_of, locate
from skipbench.pipeline.known import Known, run_identity
from skipbench.pipeline.project import Project
from skipbench.runs.records import Data, Run
from skipbench.runs.store import RunFolder


@dataclass
class Standing:
    """`shown` has each seed's record. It is `done` unless this job is to replace it.

    A run that ended before `since` is to be replaced.
    """

    project: Project
    machine: Machine
    known: Known
    since: str
    configs: list[Config]
    shown: dict[Config, dict[int, Run]] = field(default_factory=dict)
    done: dict[Config, dict[int, Run]] = field(default_factory=dict)

    def of(self, experiment: str) -> list[Config]:
        return [config for config in self.configs if config.experiment.name == experiment]

    def folder(self, run: Run) -> RunFolder:
        return RunFolder(self.project.workspace.store / run.key)

    def has_weights(self, run: Run) -> bool:
        return self.folder(run).holds(run.weights_hash)


def survey(
    project: Project,
    machine: Machine,
    since: str = "",
    allow_altered: bool = False,
    records_alone: bool = False,
) -> Standing:
    """Downloads nothing, and writes nothing into the results. With `records_alone` it looks for no data."""
    experiments = project.params.select([])
    known = Known(project.workspace, project.params.studies, allow_altered)
    configs = configs_of(experiments, offline := replace(project.workspace, offline=True), machine)
    locate([] if records_alone else configs, offline)
    standing = Standing(project, machine, known, since, configs)
    for experiment in experiments:
        candidates = {config: _candidates(config, standing) for config in standing.of(experiment.name)}
        data = _one_copy(candidates)
        for config, runs in candidates.items():
            # The last one for a seed is kept: the newest, and before all one that counts.
            runs = [run for run in runs if run.data.hash in data]
            runs.sort(key=lambda run: (_counts(run, config, standing), run.ended, run.weights_hash))
            shown = standing.shown[config] = dict(sorted({run.seed: run for run in runs}.items()))
            standing.done[config] = {
                seed: run for seed, run in shown.items() if _counts(run, config, standing)
            }
    return standing


def _candidates(config: Config, standing: Standing) -> list[Run]:
    """The records of these settings and this maths, on whatever data."""
    study, settings, found = config.study, config.settings.for_training(), []
    for seed in config.settings.seed_numbers:
        same = standing.known.runs[run_identity(study, settings, seed, study.code.hash, config.own_code)]
        if config.sources:
            with suppress(UserError, OSError):  # Data that cannot be read is reported when a run needs it.
                folder = config.folder(seed)
                if folder.finished and not standing.known.has(folder):
                    standing.known.adopt(config.begun(seed).model_copy(update=folder.outcome()))
        found += [run for run in same if _suits(run, config, settings)]
    return found


def _suits(run: Run, config: Config, settings: dict[str, Any]) -> bool:
    """A record on a user's own data must have its content, or at least its name."""
    is_its_data = (
        config.data_hash == run.data.hash
        or not config.settings.own_data
        or run.settings["dataset"] == settings["dataset"]
    )
    has_precision = settings.get("precision") in ("auto", run.settings.get("precision"))
    return is_its_data and has_precision and (run.data.origin == "generated") == config.is_generated


def _one_copy(candidates: dict[Config, list[Run]]) -> set[str]:
    """The hashes of the data that an experiment shows: of each set the local copy, else the official one."""
    local = {config.data_hash for config in candidates}
    runs = sorted((run for each in candidates.values() for run in each), key=lambda run: run.ended)
    covered = Counter(
        data for each in candidates.values() for data, _ in {(run.data.hash, run.seed) for run in each}
    )
    # Among equals the newest, by a stable sort.
    ranked = sorted(
        (run.data for run in reversed(runs)),
        key=lambda data: (data.hash not in local, data.origin != "official", -covered[data.hash]),
    )
    kept: dict[str, Data] = {}
    for data in ranked:
        if data.hash in local or not any(data.rivals(other) for other in kept.values()):
            kept.setdefault(data.hash, data)
    return set(kept)


def _counts(run: Run, config: Config, standing: Standing) -> bool:
    return (
        config.data_hash in (None, run.data.hash)
        and run.ended >= standing.since
        and id(run) not in standing.known.only_shown
        and (standing.project.reuse or standing.has_weights(run))
    )
