"""Runs the probes that the store lacks, and writes each experiment's probe records and files."""

import shutil
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from skipbench.errors import UserError
from skipbench.pipeline.project import Project
from skipbench.runs import records
from skipbench.runs.launch import launch
from skipbench.runs.machine import Machine
from skipbench.runs.params import Experiment
from skipbench.runs.probes import Probe, Trained, run_probe, stored_values
from skipbench.runs.processes import Job
from skipbench.runs.records import Probed, Run
from skipbench.runs.store import Slot
from skipbench.workspace import Workspace

# The folders of the results that probes fill. Git ignores them: they show data sets' images, or are large.
FILE_KINDS = ("examples", "predictions")


@dataclass
class Planned:
    experiment: str
    probe: Probe
    folder: Path
    error: str | None = None


def probe(project: Project, experiments: list[Experiment], machine: Machine) -> bool:
    """Returns whether every probe ended."""
    plans = [plan for each in experiments if each.study.probed for plan in _plan(project, each, machine)]
    jobs = {
        plan.folder: Job(
            f"{plan.experiment}/{plan.probe.config} seed {plan.probe.seed}: {plan.probe.measure.__name__}",
            partial(run_probe, plan.probe, plan.probe.code(), plan.folder),
        )
        for plan in plans
        if not plan.error and stored_values(plan.folder) is None
    }
    errors = launch("Probing", list(jobs.values()), machine)
    for plan in plans:
        if plan.folder in jobs:
            plan.error = plan.error or errors.get(jobs[plan.folder])
    for experiment in experiments:
        for kind in FILE_KINDS:
            shutil.rmtree(project.workspace.results / kind / experiment.name, ignore_errors=True)
        found = [_collect(plan, project.workspace) for plan in plans if plan.experiment == experiment.name]
        records.write(project.records(experiment.name, "probes"), found)
    return not any(plan.error for plan in plans)


def _plan(project: Project, experiment: Experiment, machine: Machine) -> list[Planned]:
    workspace, room = project.workspace, experiment.study.room("probes")
    trained = [
        Trained(
            run,
            experiment.configs[run.config],
            {name: workspace.data / "prepared" / folder for name, folder in run.inputs.items()},
            Slot(workspace.store / run.key).weights,
        )
        for run in records.read(project.records(experiment.name), Run)
        if run.status == "finished" and run.key and run.answers_to(experiment.configs)
    ]
    plans = []
    for each in room.plan(experiment.configs, trained):
        error = None
        try:
            each = replace(each, inputs=room.prepare(each, workspace, machine.preparing))
        except UserError as failure:
            error = str(failure)
        plans.append(Planned(experiment.name, each, workspace.store / "probes" / each.key(), error))
    return plans


def _collect(plan: Planned, workspace: Workspace) -> Probed:
    """Copies the probe's files into the results, and returns its record."""
    probe, files = plan.probe, []
    for path in [] if plan.error else sorted((plan.folder / "files").glob("*/*")):
        files.append(f"{path.parent.name}/{plan.experiment}/{probe.config}_seed{probe.seed}_{path.name}")
        (workspace.results / files[-1]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, workspace.results / files[-1])
    return Probed(
        probe=probe.measure.__name__,
        config=probe.config,
        seed=probe.seed,
        key=plan.folder.name,
        inputs={role: folder.name for role, folder in probe.inputs.items()},
        weights_hashes=[trained.run.weights_hash for trained in probe.runs],
        options=probe.options,
        values={} if plan.error else stored_values(plan.folder) or {},
        files=files,
        error=plan.error and workspace.relative(plan.error),
    )
