"""Trains whatever the store lacks, and writes each experiment's records."""

import math
from functools import partial

from skipbench.pipeline.configs import Config, resolve
from skipbench.pipeline.project import Project
from skipbench.runs import records
from skipbench.runs.launch import launch
from skipbench.runs.machine import Machine
from skipbench.runs.params import Experiment
from skipbench.runs.processes import Job
from skipbench.runs.records import Run
from skipbench.runs.store import Slot
from skipbench.runs.worker import train_seeds
from skipbench.workspace import Workspace


def train(project: Project, experiments: list[Experiment], machine: Machine, fresh: bool = False) -> bool:
    """Returns whether every run ended. One that did not is recorded as failed, and stops no other."""
    configs = resolve(experiments, project.workspace, machine)
    for config in configs:
        config.prepare()
    slots = {slot for config in configs for slot in config.slots.values()}
    for slot in slots if fresh else ():
        slot.forget()
    print(f"Runs: {len(slots)}, of which stored: {sum(slot.finished for slot in slots)}", flush=True)
    jobs = _jobs(configs, machine)
    errors = launch("Training", list(jobs), machine)
    slot_errors = {slot: error for job, error in errors.items() for slot in jobs[job]}

    complete = True
    for experiment in experiments:
        runs = [
            _record(config, seed, slot_errors, project.workspace)
            for config in configs
            if config.experiment is experiment
            for seed in range(config.settings.seeds)
        ]
        records.write(project.records(experiment.name), runs)
        complete &= all(run.status != "failed" for run in runs)
    return complete


def _jobs(configs: list[Config], machine: Machine) -> dict[Job, list[Slot]]:
    """Seeds are stacked as far as their study allows, but not so far that a worker would stand idle."""
    unclaimed = {slot for config in configs for slot in config.slots.values() if not slot.finished}
    fair_share = math.ceil(len(unclaimed) / len(machine.slots))
    jobs = {}
    for config in configs:
        study = config.experiment.study
        seeds = [seed for seed, slot in config.slots.items() if slot in unclaimed]
        unclaimed -= set(config.slots.values())
        size = max(1, min(study.most_stacked_seeds, fair_share))
        for first in range(0, len(seeds), size):
            stack = {seed: config.slots[seed] for seed in seeds[first : first + size]}
            label = f"{config.experiment.name}/{config.name} seed {', '.join(map(str, stack))}"
            work = partial(train_seeds, study, config.settings, config.inputs, config.code, stack)
            jobs[Job(label, work)] = list(stack.values())
    return jobs


def _record(config: Config, seed: int, errors: dict[Slot, str], workspace: Workspace) -> Run:
    settings, data = config.settings.for_training(), config.data(workspace.generated)
    run = partial(Run, config=config.name, seed=seed, settings=settings, data=data, code=config.code)
    slot = config.slots.get(seed)
    if slot is None or not slot.finished:
        error = errors.get(slot, "It did not reach the store") if slot else config.error
        return run(status="failed", error=workspace.relative(str(error)))
    slot.folder.touch()  # Its time says when it was last used, and pruning goes by that.
    return run(key=slot.folder.name, inputs=config.input_names, **slot.outcome())
