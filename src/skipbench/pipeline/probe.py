"""Finds the probes that an experiment's runs call for, and measures those that have no record."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from skipbench.data.source import is_whole
from skipbench.errors import UserError
from skipbench.execution.deadline import Deadline
from skipbench.execution.launch import launch_short
from skipbench.execution.processes import Job
from skipbench.execution.worker import Measuring, measured
from skipbench.hashing import hash_value
from skipbench.maths.versions import version
from skipbench.pipeline.configs import Config
from skipbench.pipeline.known import probe_identity
from skipbench.pipeline.standing import Standing
from skipbench.runs.probes import Probe, Trained, stored_values
from skipbench.runs.records import Failure, Probed, Run


@dataclass
class Planned:
    """A probe, with the configuration of each of its runs. It is `done` unless this job is to measure it."""

    probe: Probe
    configs: list[Config]
    begun: Probed
    folder: Path
    shown: Probed | None = None
    done: bool = False

    def __str__(self) -> str:
        return f"{self.experiment}/{self.probe.config} seed {self.probe.seed}: {self.begun.probe}"

    @property
    def experiment(self) -> str:
        return self.configs[0].experiment.name

    @property
    def seeds(self) -> list[tuple[Config, int]]:
        return [(config, each.run.seed) for config, each in zip(self.configs, self.probe.runs, strict=True)]


def plan_probes(
    standing: Standing, runs: dict[Config, dict[int, Run]], foreseen: bool = False
) -> list[Planned]:
    """Those of the given runs; and if `foreseen`, those that the missing seeds will call for as well."""
    plans = []
    for name, experiment in standing.project.params.experiments.items():
        configs, trained = {config.name: config for config in standing.of(name)}, []
        for config in configs.values() if experiment.study.probes else ():
            for seed in config.settings.seed_numbers:
                run = runs.get(config, {}).get(seed) or (_to_come(seed) if foreseen else None)
                if run and run.status == "finished":
                    inputs = {
                        role: config.workspace.data / "prepared" / each for role, each in run.inputs.items()
                    }
                    named = run.model_copy(update={"config": config.name})
                    trained.append(Trained(named, config.settings, inputs, standing.folder(run).weights))
        for probe in (
            experiment.study.probes.plan(experiment.configs, trained) if experiment.study.probes else ()
        ):
            data = [each.run.data for each in probe.runs if each.run.key]
            if not all(first.matches(second) for first, second in combinations(data, 2)):
                continue  # Runs on different data are never joined.
            plans.append(_look_up(probe, [configs[each.run.config] for each in probe.runs], standing))
    return plans


def _to_come(seed: int) -> Run:
    return Run.model_construct(seed=seed, status="finished", key="")


def _look_up(probe: Probe, configs: list[Config], standing: Standing) -> Planned:
    study, workspace, known = configs[0].study, configs[0].workspace, standing.known
    assert study.probes
    sources = {}
    with suppress(UserError, OSError):  # A record does without its files, as a run's does.
        sources = {role: source.hash for role, source in study.probes.locate(probe, workspace).items()}
    weights, name = [each.run.weights_id for each in probe.runs], probe.measure.__name__
    key = hash_value([name, version(study.probe_code.hash), weights, list(probe.options.values()), sources])
    begun = Probed(
        probe=name,
        config=probe.config,
        seed=probe.seed,
        key=key,
        weights_hashes=[weights_hash for _, weights_hash in weights],
        options=probe.options,
        runs=weights,
        code=study.probe_code.hash,
        sources=sources,
        study=study.name,
    )
    plan = Planned(probe, configs, begun, workspace.store / "probes" / key)
    if stored_values(plan.folder) is not None:
        known.adopt(measured(begun, plan.folder))

    def counts(record: Probed) -> bool:
        is_here = standing.project.reuse or stored_values(plan.folder.with_name(record.key)) is not None
        return is_here and id(record) not in known.only_shown

    same = [
        each
        for each in known.probes[probe_identity(begun)]
        if sources.items() >= each.sources.items() or not sources
    ]
    plan.shown = max(same, key=lambda record: (counts(record), record.ended), default=None)
    plan.done = plan.shown is not None and counts(plan.shown)
    return plan


def measure(plans: list[Planned], standing: Standing, deadline: Deadline) -> list[Failure]:
    jobs, errors = {}, {}
    with deadline.interrupting():
        for plan in {plan.folder: plan for plan in plans}.values():
            try:
                ready = _prepared(plan, standing)
            except (UserError, OSError) as error:
                errors[plan.folder] = str(error)
                continue
            code = plan.configs[0].study.probe_code
            work = Measuring(ready.probe, code, ready.begun, ready.folder, plan.configs[0].ledger)
            jobs[Job(str(plan), work)] = plan.folder
    failed = launch_short("Probing", list(jobs), standing.machine, deadline)
    errors |= {jobs[job]: error for job, error in failed.items()}
    return [
        Failure(
            experiment=plan.experiment,
            config=plan.probe.config,
            seed=plan.probe.seed,
            error=errors[plan.folder],
        )
        for plan in plans
        if plan.folder in errors
    ]


def _prepared(plan: Planned, standing: Standing) -> Planned:
    runs, probes = [], plan.configs[0].study.probes
    assert probes
    for config, trained in zip(plan.configs, plan.probe.runs, strict=True):
        if not all(map(is_whole, trained.inputs.values())):
            config.prepare()
            if config.error:
                raise UserError(config.error)
            trained = replace(trained, inputs=config.inputs)
        runs.append(trained)
    inputs = probes.prepare(
        replace(plan.probe, runs=runs), standing.project.workspace, standing.machine.preparing
    )
    # Anew, since its own files may have been downloaded just now.
    ready = _look_up(replace(plan.probe, runs=runs, inputs=inputs), plan.configs, standing)
    ready.begun.inputs = {role: folder.name for role, folder in inputs.items()}
    return ready
