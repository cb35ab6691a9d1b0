"""Trains the runs that a job has to do."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from skipbench.execution.acceleration import EAGER, Method
from skipbench.execution.deadline import Deadline
from skipbench.execution.launch import launch
from skipbench.execution.processes import Job
from skipbench.execution.sharing import Sharing
from skipbench.execution.worker import Training
from skipbench.pipeline.configs import Config
from skipbench.pipeline.standing import Standing
from skipbench.pipeline.timing import methods, stack_size, threads_a_run
from skipbench.pipeline.work import Work
from skipbench.runs.records import Failure, Run
from skipbench.runs.store import RunFolder


def train(work: Work, standing: Standing, deadline: Deadline) -> list[Failure]:
    """A run that fails stops no other."""
    with deadline.interrupting():
        for config in dict.fromkeys(config for config, _ in work.runs):
            config.prepare()
            if config.study.check and not config.error:
                config.study.check(config.settings, config.inputs)
        trainings = _trainings(work, standing, deadline)
    if deadline.is_due:
        return []
    errors = train_all("Training", trainings, standing, deadline)
    by_folder = {
        folder: error for label, error in errors.items() for _, folder in trainings[label].runs.values()
    }
    return [
        Failure(experiment=config.experiment.name, config=config.name, seed=seed, error=error)
        for config, seed in work.runs
        if (error := config.error or by_folder.get(config.folder(seed)))
    ]


def training(config: Config, runs: dict[int, tuple[Run, RunFolder]], **how: Any) -> Training:
    study = config.study
    return Training(study.task, study.accelerate, config.code, config.settings, config.inputs, runs, **how)


def train_all(
    title: str, trainings: dict[str, Training], standing: Standing, deadline: Deadline
) -> dict[str, str]:
    """Returns the errors, by label. What fails by a faster method goes on eagerly, and alone."""
    jobs = _jobs(trainings)
    failed = launch(title, list(jobs), standing.machine, deadline)
    errors = {label: error for job, error in failed.items() for label in jobs[job]}
    if again := {
        label: replace(trainings[label], method=EAGER) for label in errors if trainings[label].method != EAGER
    }:
        errors = {label: error for label, error in errors.items() if label not in again}
        return errors | train_all(f"{title} again, eagerly", again, standing, deadline)
    return errors


def _jobs(trainings: dict[str, Training]) -> dict[Job, list[str]]:
    """Those of one method join up, as many as share a card by it."""
    groups: list[list[str]] = []
    filling: dict[Method, list[str]] = {}
    for label, each in trainings.items():
        if len(filling.get(each.method, ())) in (0, each.method.sharing):
            groups.append([])
            filling[each.method] = groups[-1]
        filling[each.method].append(label)
    jobs = {}
    for labels in groups:
        works = [
            replace(trainings[x], method=replace(trainings[x].method, sharing=len(labels))) for x in labels
        ]
        jobs[Job(" + ".join(labels), Sharing(works) if len(works) > 1 else works[0])] = labels
    return jobs


def _trainings(work: Work, standing: Standing, deadline: Deadline) -> dict[str, Training]:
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
        size = min(stack_size(config), math.ceil(len(claimed) / len(machine.slots)))
        stacks += [(config, own[first : first + size]) for first in range(0, len(own), size)]
    chosen, trainings = methods(Counter(config for config, _ in claimed.values()), machine), {}
    for config, stack in sorted(stacks, key=lambda each: each[1][0]):
        runs = {seed: (config.begun(seed), config.folder(seed)) for seed in stack}
        replaced = [standing.done[config][seed].ended for seed in stack if (config, seed) in work.for_weights]
        for _, folder in runs.values():
            config.keep_preprocessing(folder)
        trainings[f"{config} seed {', '.join(map(str, stack))}"] = training(
            config,
            runs,
            ledger=config.ledger,
            since=max([standing.since, *replaced]),
            threads=machine.threads or runs[stack[0]][1].pin_threads(threads_a_run(config, len(stacks))),
            deadline=deadline,
            board=workspace.store / "tensorboard" / workspace.scale / str(config),
            method=chosen[config],
        )
    return trainings
