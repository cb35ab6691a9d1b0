"""Says what a job would download and train, and how long that would take here."""

import json
import platform
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from skipbench.data.download import Remote
from skipbench.data.raw import to_download
from skipbench.errors import UserError
from skipbench.hashing import hash_value
from skipbench.pipeline.configs import Config, resolve
from skipbench.pipeline.project import Project
from skipbench.runs.launch import launch
from skipbench.runs.machine import Machine
from skipbench.runs.params import Experiment
from skipbench.runs.processes import Job
from skipbench.runs.speed import Cost, time_steps
from skipbench.units import duration, size
from skipbench.workspace import Workspace

# Less work than this takes under an hour on one core, so a job starts without timing it.
LEAST_WORK_TIMED = 10**13


@dataclass
class Outlook:
    """A run that two configurations share is `to_do` for the first of them alone."""

    config: Config
    done: int
    to_do: int
    downloads: set[Remote]
    cost: Cost | None = None
    seconds_a_run: float | None = None

    @property
    def seconds(self) -> float:
        return self.to_do * (self.seconds_a_run or 0)


def plan(project: Project, experiments: list[Experiment], machine: Machine) -> None:
    outlooks = _outlooks(project.workspace, experiments, machine)
    _time(outlooks, project.workspace, machine)
    for experiment in experiments:
        own = [each for each in outlooks if each.config.experiment is experiment]
        print("\n" + "\n".join(_describe(experiment, own)))
    print()
    for remote in sorted({remote for each in outlooks for remote in each.downloads}, key=lambda r: r.url):
        print(f"To download: {remote.url}, about {size(remote.megabytes * 10**6)}")
    for error in dict.fromkeys(each.config.error for each in outlooks if not each.downloads):
        if error:
            print(f"In the way: {project.workspace.relative(error)}")
    steps = {step.folder: step for each in outlooks for step in each.config.preparations.values()}
    if waiting := Counter(step.build.__name__ for folder, step in steps.items() if not folder.exists()):
        print(f"To prepare: {', '.join(f'{name} ({count})' for name, count in waiting.items())}")
    print(_summary(outlooks, machine))


def announce(project: Project, experiments: list[Experiment], machine: Machine, fresh: bool = False) -> None:
    """The plan's last line, for a job on real data that is about to start."""
    if not project.workspace.generated:
        outlooks = _outlooks(project.workspace, experiments, machine, fresh)
        if sum(each.to_do * each.cost.work for each in outlooks if each.cost) > LEAST_WORK_TIMED:
            _time(outlooks, project.workspace, machine)
        print(_summary(outlooks, machine), flush=True)


def _outlooks(
    workspace: Workspace, experiments: list[Experiment], machine: Machine, fresh: bool = False
) -> list[Outlook]:
    outlooks, claimed = [], set[str]()
    for config in resolve(experiments, replace(workspace, offline=True), machine):
        study, settings = config.experiment.study, config.settings
        stored = {seed for seed, slot in config.slots.items() if slot.finished and not fresh}
        runs = {hash_value([seed, settings.for_training()]) for seed in set(range(settings.seeds)) - stored}
        downloads = to_download(workspace, study.room("inputs").wanted(settings)) if config.error else set()
        outlooks.append(outlook := Outlook(config, len(stored), len(runs - claimed), downloads))
        claimed |= runs
        if outlook.to_do:
            if workspace.generated:
                config.prepare()
            data = config.data(workspace.generated)
            try:
                outlook.cost = study.room("cost").cost(settings, data and data.train)
            except UserError as error:
                config.error = str(error)
    return outlooks


def _time(outlooks: list[Outlook], workspace: Workspace, machine: Machine) -> None:
    """Times each experiment's middle configuration on generated data, and scales by multiply-adds."""
    by_experiment: dict[str, list[tuple[Outlook, Cost]]] = {}
    for each in outlooks:
        if each.cost:
            by_experiment.setdefault(each.config.experiment.name, []).append((each, each.cost))
    jobs, timed = {}, []
    for name, group in by_experiment.items():
        middle = sorted(group, key=lambda pair: pair[1].multiply_adds)[(len(group) - 1) // 2][0].config
        study = middle.experiment.study
        settings = study.room("cost").stand_in(middle.settings)
        key = [settings.model_dump(), middle.code, machine.slots, machine.scheduler or platform.node()]
        path = workspace.store / "speeds" / f"{hash_value(key)}.json"
        if not path.exists():
            demo = replace(workspace, scale="demo")
            (stand_in,) = resolve([Experiment(name, study, {middle.name: settings})], demo, machine)
            stand_in.prepare()
            if not stand_in.error:
                jobs[path] = Job(name, partial(time_steps, study, settings, stand_in.inputs, path))
        timed.append((group, path, study.room("cost").cost(settings, None)))
    launch("Timing a few steps", list(jobs.values()), machine)
    for group, path, step in timed:
        for outlook, cost in group if path.exists() else ():
            outlook.seconds_a_run = json.loads(path.read_bytes()) * cost.work / replace(step, steps=1).work


def _describe(experiment: Experiment, outlooks: list[Outlook]) -> list[str]:
    lines = [
        f"{experiment.name}: {sum(o.done for o in outlooks)} done, {sum(o.to_do for o in outlooks)} to do"
    ]
    settings = [each.config.settings.for_training() for each in outlooks]
    shared = {k: v for each in settings[:1] for k, v in each.items() if all(s[k] == v for s in settings)}
    if any(each.to_do for each in outlooks):
        lines.append(f"  all: {_spell(shared)}")
    width = max((len(each.config.name) for each in outlooks), default=0)
    for each, own in zip(outlooks, settings, strict=True):
        elsewhere = each.config.settings.seeds - each.done - each.to_do
        counts = {"done": each.done, "to do": each.to_do, "shared with one above": elsewhere}
        parts = [", ".join(f"{count} {state}" for state, count in counts.items() if count)]
        if each.seconds_a_run is not None:
            parts.append(f"{duration(each.seconds_a_run)} each")
        if each.to_do and (different := _spell({key: own[key] for key in own if key not in shared})):
            parts.append(different)
        lines.append(f"  {each.config.name:{width}}  {'; '.join(parts)}")
    return lines


def _spell(settings: dict[str, Any]) -> str:
    return " ".join(
        f"{key}={json.dumps(value, separators=(',', ':'))}" for key, value in settings.items()
    ).replace('"', "")


def _summary(outlooks: list[Outlook], machine: Machine) -> str:
    to_do = [each for each in outlooks if each.to_do]
    if not to_do:
        return "Nothing to train."
    downloads = sum(remote.megabytes for remote in {r for each in to_do for r in each.downloads}) * 10**6
    weights = sum(4 * each.to_do * each.cost.parameters for each in to_do if each.cost)
    text = f"Runs to train: {sum(each.to_do for each in to_do)}, with {size(weights)} of weights to store"
    text += f" and about {size(downloads)} to download." if downloads else "."
    if longest := max(each.seconds_a_run or 0 for each in to_do):
        seconds = max(longest, sum(each.seconds for each in to_do) / machine.processors)
        untimed = sum(each.to_do for each in to_do if each.seconds_a_run is None)
        text += (
            f" Expect about {duration(seconds)} of training steps, {len(machine.slots)} runs at a time on "
            f"{machine.device_type}{f', and {untimed} runs that could not be timed' * bool(untimed)}."
            " Start-up, preparing data, testing and probes come on top."
        )
    return text
