"""Says what a job would download and train, and how long that would take here."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from skipbench.data.download import Remote
from skipbench.data.raw import to_download
from skipbench.errors import UserError
from skipbench.execution.speed import Cost
from skipbench.pipeline.configs import Config
from skipbench.pipeline.standing import Standing
from skipbench.pipeline.timing import seconds_a_run
from skipbench.pipeline.work import Request, Work, find_work, identity
from skipbench.units import duration, size

# Less work than this takes under an hour on one core, so a job starts without timing it.
LEAST_WORK_TIMED = 10**13
MOST_CONFIGS_LISTED = 30
# Nearly six times the largest network of any poster, and 24 GB with its gradients and optimiser.
MOST_WEIGHTS = 2 * 10**9


@dataclass
class Forecast:
    """A run that two configurations share is `to_do` for the first of them alone."""

    work: Work
    downloads: set[Remote]
    to_do: Counter[Config]
    costs: dict[Config, Cost]
    notes: list[str]


def plan(standing: Standing, request: Request) -> None:
    forecast = _forecast(standing, find_work(standing, request), request)
    seconds = seconds_a_run(forecast.costs, standing.machine)
    for experiment in standing.project.params.select(request.names):
        print("\n" + "\n".join(_describe(experiment.name, forecast, seconds)))
    print()
    for remote in sorted(forecast.downloads, key=lambda remote: remote.url):
        print(f"To download: {remote.url}, about {size(remote.megabytes * 10**6)}")
    configs = forecast.work.configs
    for error in dict.fromkeys(config.error for config in configs if not _downloads(config)):
        if error:
            print(f"In the way: {standing.project.workspace.relative(error)}")
    steps = {step.folder: step for c in configs if not c.error for step in c.preparations.values()}
    if waiting := Counter(step.build.__name__ for folder, step in steps.items() if not folder.exists()):
        print(f"To prepare: {', '.join(f'{name} ({count})' for name, count in waiting.items())}")
    print(*forecast.notes, _summary(forecast, seconds, standing), sep="\n")


def announce(standing: Standing, work: Work, request: Request) -> None:
    """The plan's last lines, for a job that is about to start."""
    if standing.project.workspace.generated:
        print(f"Runs to train: {len({identity(*each) for each in work.runs})}", flush=True)
        return
    forecast = _forecast(standing, work, request)
    is_long = (
        sum(forecast.to_do[config] * cost.work for config, cost in forecast.costs.items()) > LEAST_WORK_TIMED
    )
    seconds = seconds_a_run(forecast.costs, standing.machine) if is_long else {}
    print(*forecast.notes, _summary(forecast, seconds, standing), sep="\n", flush=True)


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
    for config in to_do:
        try:
            if config.study.cost:
                costs[config] = config.study.cost(config.settings, _training_examples(config))
        except UserError as error:
            if config.settings.own_code():
                raise
            config.error = str(error)
    for config, cost in costs.items():
        if cost.parameters > MOST_WEIGHTS:
            raise UserError(f"{config} has {cost.parameters:,} weights; the limit is {MOST_WEIGHTS:,}")
    return Forecast(work, downloads, to_do, costs, notes)


def _training_examples(config: Config) -> int | None:
    is_cheap = config.sources and (config.is_generated or config.inputs["data"].exists())
    return config.data().train if is_cheap else None


def _describe(experiment: str, forecast: Forecast, seconds: dict[Config, float]) -> list[str]:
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
        if config in seconds:
            parts.append(f"{duration(seconds[config])} each")
        if to_do[config] and (different := _spell({key: own[key] for key in own if key not in shared})):
            parts.append(different)
        lines.append(f"  {config.name:{width}}  {'; '.join(parts)}")
    return lines + [f"  and {len(asked) - MOST_CONFIGS_LISTED} more"] * (len(asked) > MOST_CONFIGS_LISTED)


def _spell(settings: dict[str, Any]) -> str:
    return " ".join(
        f"{key}={json.dumps(value, separators=(',', ':'))}" for key, value in settings.items()
    ).replace('"', "")


def _summary(forecast: Forecast, seconds: dict[Config, float], standing: Standing) -> str:
    to_do, machine = forecast.to_do, standing.machine
    if not to_do:
        return "Nothing to train."
    downloads = sum(remote.megabytes for remote in forecast.downloads) * 10**6
    weights = sum(4 * to_do[config] * cost.parameters for config, cost in forecast.costs.items())
    text = f"Runs to train: {to_do.total()}, with {size(weights)} of weights to store"
    text += f" and about {size(downloads)} to download." if downloads else "."
    if seconds:
        total = max(
            *seconds.values(), sum(to_do[c] * each for c, each in seconds.items()) / machine.processors
        )
        untimed = sum(count for config, count in to_do.items() if config not in seconds)
        text += (
            f" Expect about {duration(total)} of training steps, {len(machine.slots)} runs at a time on "
            f"{machine.device_type}{f', and {untimed} runs that could not be timed' * bool(untimed)}."
            " Start-up, preparing data, testing and probes come on top."
        )
    return text
