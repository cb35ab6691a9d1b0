"""Trains the runs that a job has to do."""

import math
from collections import defaultdict
from pathlib import Path

from skipbench.execution.deadline import NEVER, Deadline
from skipbench.execution.launch import launch
from skipbench.execution.processes import Job
from skipbench.execution.worker import Training
from skipbench.pipeline.configs import Config
from skipbench.pipeline.standing import Standing
from skipbench.pipeline.work import Work
from skipbench.runs.records import Failure, Run
from skipbench.runs.store import RunFolder


def train(work: Work, standing: Standing, deadline: Deadline) -> list[Failure]:
    """A run that fails stops no other."""
    with deadline.interrupting():
        for config in dict.fromkeys(config for config, _ in work.runs):
            config.prepare()
    if deadline.is_due:
        return []
    jobs = _jobs(work, standing, deadline)
    errors = launch("Training", list(jobs), standing.machine, deadline)
    by_folder = {folder: error for job, error in errors.items() for folder in jobs[job]}
    return [
        Failure(experiment=config.experiment.name, config=config.name, seed=seed, error=error)
        for config, seed in work.runs
        if (error := config.error or by_folder.get(config.folder(seed)))
    ]


def training(
    config: Config,
    runs: dict[int, tuple[Run, RunFolder]],
    ledger: Path | None = None,
    since: str = "",
    threads: int = 1,
    deadline: Deadline = NEVER,
) -> Job:
    study = config.study
    maths = study.task, study.accelerate, study.code, config.settings, config.inputs
    label = f"{config} seed {', '.join(map(str, runs))}"
    return Job(label, Training(*maths, runs, ledger, since, threads, deadline))


def _jobs(work: Work, standing: Standing, deadline: Deadline) -> dict[Job, list[RunFolder]]:
    """In order of seed, so that a job cut short leaves whole comparisons.

    Seeds are stacked as far as their study allows, but not so far that a worker would stand idle.
    """
    workspace, machine = standing.project.workspace, standing.machine
    claimed: dict[RunFolder, tuple[Config, int]] = {}
    for config, seed in work.runs:
        if not config.error:
            claimed.setdefault(config.folder(seed), (config, seed))
    seeds = defaultdict(list)
    for config, seed in claimed.values():
        seeds[config].append(seed)
    stacks = []
    for config, own in seeds.items():
        size = min(config.study.most_stacked_seeds, math.ceil(len(claimed) / len(machine.slots)))
        stacks += [(config, own[first : first + size]) for first in range(0, len(own), size)]
    jobs = {}
    for config, stack in sorted(stacks, key=lambda each: each[1][0]):
        runs = {seed: (config.begun(seed), config.folder(seed)) for seed in stack}
        replaced = [standing.done[config][seed].ended for seed in stack if (config, seed) in work.for_weights]
        ledger = None if workspace.generated else workspace.ledgers[0]
        job = training(config, runs, ledger, max([standing.since, *replaced]), machine.threads or 1, deadline)
        jobs[job] = [folder for _, folder in runs.values()]
    return jobs
