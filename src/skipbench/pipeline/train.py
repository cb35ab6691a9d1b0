"""Trains whatever the store lacks, and writes each experiment's records."""

import math
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from skipbench.data.splits import about
from skipbench.errors import UserError
from skipbench.hashing import hash_value
from skipbench.pipeline.project import Project
from skipbench.runs import records
from skipbench.runs.launch import Job, launch
from skipbench.runs.machine import Machine
from skipbench.runs.params import Experiment
from skipbench.runs.records import Data, Run
from skipbench.runs.settings import BaseSettings
from skipbench.runs.store import Slot
from skipbench.runs.worker import train_seeds
from skipbench.training.process import PRECISION
from skipbench.workspace import Workspace


@dataclass
class Planned:
    """A configuration with its data ready and a slot for each seed, or the reason why it has none."""

    experiment: Experiment
    config: str
    settings: BaseSettings
    code: str
    data: Data | None = None
    inputs: dict[str, Path] = field(default_factory=dict)
    slots: dict[int, Slot] = field(default_factory=dict)
    error: str | None = None


def train(project: Project, experiments: list[Experiment], machine: Machine, fresh: bool = False) -> bool:
    """Returns whether every run ended. One that did not is recorded as failed, and stops no other."""
    plans = [
        plan_config(experiment, config, project.workspace, machine)
        for experiment in experiments
        for config in experiment.configs
    ]
    slots = {slot for plan in plans for slot in plan.slots.values()}
    if fresh:
        for slot in slots:
            slot.forget()
    print(
        f"{len(slots)} runs, {sum(slot.finished for slot in slots)} of them already in the store", flush=True
    )
    jobs = _jobs(plans, machine)
    errors = launch("Training", list(jobs), machine)
    slot_errors = {slot: error for job, error in errors.items() for slot in jobs[job]}

    complete = True
    for experiment in experiments:
        runs = [
            _record(plan, seed, slot_errors, project.workspace)
            for plan in plans
            if plan.experiment is experiment
            for seed in range(plan.settings.seeds)
        ]
        records.write(project.records(experiment.name), runs)
        complete &= all(run.status != "failed" for run in runs)
    return complete


def plan_config(experiment: Experiment, config: str, workspace: Workspace, machine: Machine) -> Planned:
    settings, room = experiment.configs[config], experiment.study.room("inputs")
    plan = Planned(experiment, config, settings, experiment.study.training_code())
    try:
        sources = room.locate(settings, workspace)
        plan.inputs = room.prepare(settings, sources, workspace, machine.device_type)
    except UserError as error:
        plan.error = str(error)
        return plan
    facts = about(plan.inputs["data"])
    plan.data = Data(
        name=next(iter(sources.values())).name,
        origin="generated" if workspace.generated else "official" if facts["official"] else "unofficial",
        train=facts["train"],
        test=facts["test"],
        hash=hash_value([source.hash for source in sources.values()]),
    )
    # A prepared folder's name is a hash of its raw files and of the code that read them.
    inputs = {name: folder.name for name, folder in plan.inputs.items()}
    shared = [settings.for_training(), inputs, plan.code, machine.device_type, PRECISION]
    plan.slots = {seed: Slot(workspace.store / hash_value([seed, shared])) for seed in range(settings.seeds)}
    return plan


def _jobs(plans: list[Planned], machine: Machine) -> dict[Job, list[Slot]]:
    """Seeds are stacked as far as their study allows, but not so far that a worker would stand idle."""
    unclaimed = {slot for plan in plans for slot in plan.slots.values() if not slot.finished}
    fair_share = math.ceil(len(unclaimed) / len(machine.slots))
    jobs = {}
    for plan in plans:
        study, seeds = plan.experiment.study, [seed for seed, slot in plan.slots.items() if slot in unclaimed]
        unclaimed -= set(plan.slots.values())
        size = max(1, min(study.most_stacked_seeds, fair_share))
        for first in range(0, len(seeds), size):
            stack = {seed: plan.slots[seed] for seed in seeds[first : first + size]}
            label = f"{plan.experiment.name}/{plan.config} seed {', '.join(map(str, stack))}"
            work = partial(train_seeds, study, plan.settings, plan.inputs, plan.code, stack)
            jobs[Job(label, work)] = list(stack.values())
    return jobs


def _record(plan: Planned, seed: int, errors: dict[Slot, str], workspace: Workspace) -> Run:
    run = partial(Run, config=plan.config, seed=seed, settings=plan.settings.for_training(), data=plan.data)
    slot = plan.slots.get(seed)
    if slot is None or not slot.finished:
        error = errors.get(slot, "Another job removed it from the store") if slot else plan.error
        return run(status="failed", error=workspace.relative(str(error)))
    inputs = {name: folder.name for name, folder in plan.inputs.items()}
    return run(key=slot.folder.name, inputs=inputs, **slot.outcome())
