"""Says what a job would download and train, and how long that would take here."""

import heapq
import json
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from skipbench.data.download import Remote
from skipbench.data.raw import to_download
from skipbench.data.source import is_whole
from skipbench.errors import UserError
from skipbench.execution.acceleration import EAGER
from skipbench.execution.cost import Cost
from skipbench.pipeline.configs import Config
from skipbench.pipeline.room import MOST_WEIGHTS, Room, needed, shortfalls
from skipbench.pipeline.standing import Standing
from skipbench.pipeline.timing import Timed, time_runs
from skipbench.pipeline.work import Request, Work, find_work, identity
from skipbench.units import duration, size

# Less work than this takes under an hour on one core, so a job starts without timing it.
LEAST_WORK_TIMED = 10**13
MOST_CONFIGS_LISTED = 30
PAPER_AIM_SECONDS = 2 * 86_400


@dataclass
class Forecast:
    """A run that two configurations share is `to_do` for the first of them alone."""

    work: Work
    downloads: set[Remote]
    to_do: Counter[Config]
    costs: dict[Config, Cost]
    notes: list[str]
    room: Room

    @property
    def timeable(self) -> Counter[Config]:
        return Counter({config: count for config, count in self.to_do.items() if config in self.costs})


def plan(standing: Standing, request: Request) -> None:
    forecast = _forecast(standing, find_work(standing, request), request)
    timed = time_runs(forecast.timeable, standing.machine)
    for experiment in standing.project.params.select(request.names):
        print("\n" + "\n".join(_describe(experiment.name, forecast, timed)))
    print()
    for remote in sorted(forecast.downloads, key=lambda remote: remote.url):
        print(f"To download: {remote.url}, about {size(remote.megabytes * 10**6)}")
    configs = forecast.work.configs
    for error in dict.fromkeys(config.error for config in configs if not _downloads(config)):
        if error:
            print(f"In the way: {standing.project.workspace.relative(error)}")
    for shortfall in shortfalls(forecast.room, standing) if configs else ():
        print(f"In the way: {shortfall}")
    steps = {step.folder: step for c in configs if not c.error for step in c.preparations.values()}
    if waiting := Counter(step.build.__name__ for folder, step in steps.items() if not is_whole(folder)):
        print(f"To prepare: {', '.join(f'{name} ({count})' for name, count in waiting.items())}")
    print(*forecast.notes, _summary(forecast, timed, standing), sep="\n")


def announce(standing: Standing, work: Work, request: Request) -> None:
    """The plan's last lines, for a job that is about to start; or its refusal."""
    if standing.project.workspace.generated:
        print(f"Runs to train: {len({identity(*each) for each in work.runs})}", flush=True)
        return
    forecast = _forecast(standing, work, request)
    if work.configs and (refusals := shortfalls(forecast.room, standing)):
        raise UserError("\n".join(refusals))
    is_long = (
        sum(forecast.to_do[config] * cost.work for config, cost in forecast.costs.items()) > LEAST_WORK_TIMED
    )
    timed = time_runs(forecast.timeable, standing.machine) if is_long else {}
    print(*forecast.notes, _summary(forecast, timed, standing), sep="\n", flush=True)


def _downloads(config: Config) -> set[Remote]:
    return (
        set()
        if config.sources
        else to_download(config.workspace, config.study.inputs.wanted(config.settings))
    )


def _forecast(standing: Standing, work: Work, request: Request) -> Forecast:
    downloads = {remote for config in work.configs for remote in _downloads(config)}
    # A download is the official set, so records on another copy will then no longer count.
    outdone: dict[Config, dict] = {
        config: {}
        for config, runs in standing.done.items()
        if downloads
        and any(run.data.origin != "official" for run in runs.values())
        and _downloads(config) & downloads
    }
    if outdone:
        work = find_work(replace(standing, done=standing.done | outdone), request)
    notes = []
    other_data = [
        config.experiment.name
        for config, seed in work.runs
        if (run := standing.shown[config].get(seed))
        and (config in outdone or config.data_hash not in (None, run.data.hash))
    ]
    if other_data:
        notes.append(
            f"The records of {', '.join(dict.fromkeys(other_data))} are on other data than this "
            "machine has or would download. An experiment never mixes data, so their runs train again. "
            "The old records stay."
        )
    if work.for_weights:
        notes.append(
            f"Recorded runs that train again, as a probe needs their weights: {len(work.for_weights)}."
        )
    first = {identity(config, seed): config for config, seed in reversed(work.runs)}
    to_do, costs = Counter(first.values()), {}
    for config in dict.fromkeys([*to_do, *(config for each in work.probes for config in each.configs)]):
        try:
            if config.cost:
                costs[config] = config.cost
        except UserError as error:
            if config.settings.own_code():
                raise
            config.error = str(error)
    for config, cost in costs.items():
        if cost.parameters > MOST_WEIGHTS:
            raise UserError(f"{config} has {cost.parameters:,} weights; the limit is {MOST_WEIGHTS:,}")
    fetched = set() if standing.project.workspace.offline else downloads
    room = needed(to_do, costs, work.probes, fetched, len(standing.machine.slots))
    return Forecast(work, downloads, to_do, costs, notes, room)


def _describe(experiment: str, forecast: Forecast, timed: dict[Config, Timed]) -> list[str]:
    asked = Counter(config for config, _ in forecast.work.asked if config.experiment.name == experiment)
    missing = Counter(config for config, _ in forecast.work.runs)
    done, to_do = asked - missing, {config: forecast.to_do[config] for config in asked}
    lines = [f"{experiment}: {done.total()} done, {sum(to_do.values())} to do"]
    if done == asked:
        return lines
    settings = {config: config.settings.for_training() for config in asked}
    first = next(iter(settings.values()))
    shared = {
        key: value for key, value in first.items() if all(each[key] == value for each in settings.values())
    }
    lines.append(f"  all: {_spell(shared)}")
    width = max(len(config.name) for config in asked)
    for config, own in list(settings.items())[:MOST_CONFIGS_LISTED]:
        counts = {
            "done": done[config],
            "to do": to_do[config],
            "shared with one above": missing[config] - to_do[config],
        }
        parts = [", ".join(f"{count} {state}" for state, count in counts.items() if count)]
        if config in timed:
            method = timed[config].method
            parts.append(f"{duration(timed[config].seconds)} each" + f" ({method})" * (method != EAGER))
        if to_do[config] and (different := _spell({key: own[key] for key in own if key not in shared})):
            parts.append(different)
        lines.append(f"  {config.name:{width}}  {'; '.join(parts)}")
    return lines + [f"  and {len(asked) - MOST_CONFIGS_LISTED} more"] * (len(asked) > MOST_CONFIGS_LISTED)


def _spell(settings: dict[str, Any]) -> str:
    return " ".join(
        f"{key}={json.dumps(value, separators=(',', ':'))}" for key, value in settings.items()
    ).replace('"', "")


def _summary(forecast: Forecast, timed: dict[Config, Timed], standing: Standing) -> str:
    to_do, machine = forecast.to_do, standing.machine
    if not to_do:
        return "Nothing to train."
    downloads = sum(remote.megabytes for remote in forecast.downloads) * 10**6
    weights = sum(to_do[config] * cost.weight_bytes for config, cost in forecast.costs.items())
    text = f"Runs to train: {to_do.total()}, with {size(weights)} of weights to store"
    text += f" and about {size(downloads)} to download." if downloads else "."
    if timed:
        ends = [0.0] * machine.processors
        for config in (config for config in to_do.elements() if config in timed):
            heapq.heapreplace(ends, ends[0] + timed[config].seconds)
        untimed = sum(count for config, count in to_do.items() if config not in timed)
        text += (
            f" Expect about {duration(max(ends))} of training and tests, with {len(machine.slots)} workers "
            f"on {machine.device_type}{f', and {untimed} runs that could not be timed' * bool(untimed)}."
            " Preparing data and probes come on top."
        )
        if standing.project.workspace.scale == "paper":
            text += f" That is {max(ends) / PAPER_AIM_SECONDS:,.1f} times the aim of two days on one H100."
    return f"{text}\n{forecast.room}" if forecast.costs else text
