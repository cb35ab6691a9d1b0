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

# In multiply-adds of a batch's forward pass.
LEAST_STEP_SHARED = 5 * 10**8


def train(work: Work, standing: Standing, deadline: Deadline) -> list[Failure]:
    """A run that fails stops no other."""
    with deadline.interrupting():
        for config in dict.fromkeys(config for config, _ in work.runs):
            config.prepare()
            if config.study.check and not config.error:
                config.study.check(config.settings, config.inputs)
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
    board: Path | None = None,
) -> Job:
    study = config.study
    maths = study.task, study.accelerate, config.code, config.settings, config.inputs
    label = f"{config} seed {', '.join(map(str, runs))}"
    return Job(label, Training(*maths, runs, ledger, since, threads, deadline, board))


def _is_large(config: Config) -> bool:
    """Whether more threads make its steps faster. A stack's are too small to share out."""
    study, on_cpu = config.study, config.machine.device_type == "cpu"
    if not study.cost or study.most_stacked_seeds > 1 or not on_cpu or config.is_generated:
        return False
    cost = study.cost(config.settings, None)
    return cost.batch_size * cost.multiply_adds >= LEAST_STEP_SHARED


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
    large = {config: _is_large(config) for config in seeds}
    jobs, spare_cores = {}, 1 if machine.scheduler else max(1, machine.processors // max(1, len(stacks)))
    for config, stack in sorted(stacks, key=lambda each: each[1][0]):
        runs = {seed: (config.begun(seed), config.folder(seed)) for seed in stack}
        replaced = [standing.done[config][seed].ended for seed in stack if (config, seed) in work.for_weights]
        folders = [folder for _, folder in runs.values()]
        for folder in folders:
            config.keep_preprocessing(folder)
        threads = machine.threads or (folders[0].pin_threads(spare_cores) if large[config] else 1)
        board = workspace.store / "tensorboard" / workspace.scale / str(config)
        job = training(
            config, runs, config.ledger, max([standing.since, *replaced]), threads, deadline, board
        )
        jobs[job] = folders
    return jobs
