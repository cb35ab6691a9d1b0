"""Tries a few steps of the runs to be trained: which method they are to use here, and how long they take."""

import json
import platform
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import torch

from skipbench.execution.acceleration import EAGER, Method, eager_only
from skipbench.execution.cost import Cost
from skipbench.execution.launch import launch
from skipbench.execution.machine import Machine
from skipbench.execution.processes import Job
from skipbench.execution.trial import Trial, Tried
from skipbench.hashing import hash_value
from skipbench.pipeline.configs import Config, resolve
from skipbench.pipeline.params import Experiment
from skipbench.pipeline.room import runs_that_fit

# In multiply-adds of a batch's forward pass.
LEAST_STEP_SHARED = 5 * 10**8
# Compiling takes up to a minute of each process, so where its runs take less it is not even tried.
LEAST_SECONDS_COMPILED = 60
# A method must gain more than two timings of one method differ.
LEAST_GAIN = 1.05
MOST_CORES_FILLED = 8
# Not kept on disk, since the cause may pass.
_failed: set[Path] = set()


@dataclass(frozen=True)
class Timed:
    """`seconds` are what one run takes of its core or its card."""

    method: Method
    seconds: float


def threads_a_run(config: Config, jobs: int) -> int:
    """Large runs share out the spare cores. A stack's steps are too small for that."""
    machine, may_share = config.machine, config.study.most_stacked_seeds == 1 and not config.is_generated
    if machine.threads or machine.scheduler or machine.device_type != "cpu" or not may_share:
        return machine.threads or 1
    if machine.processors < 2 * jobs or not (cost := config.cost):
        return 1
    return machine.processors // jobs if cost.batch_size * cost.multiply_adds >= LEAST_STEP_SHARED else 1


def stack_size(config: Config) -> int:
    """A card takes far more seeds of a small network in the same time."""
    most = config.study.most_stacked_seeds
    return most if config.machine.device_type == "cpu" or most == 1 else 4 * most


def methods(to_do: Counter[Config], machine: Machine) -> dict[Config, Method]:
    """Only a GPU has a choice. A CPU's goes by the settings alone, so that its runs repeat bit for bit."""
    chosen = dict.fromkeys(to_do, EAGER)
    if machine.device_type != "cuda" or eager_only():
        return chosen
    real = Counter({config: count for config, count in to_do.items() if not config.is_generated})
    for config in to_do.keys() - real.keys():
        # The demo's runs are too short for a trial, and shorter than a process takes to get going on a card.
        chosen[config] = Method(sharing=config.study.fastest(config.settings).sharing)
    return chosen | {config: timed.method for config, timed in time_runs(real, machine).items()}


def time_runs(to_do: Counter[Config], machine: Machine) -> dict[Config, Timed]:
    """Leaves out the configurations that cannot be timed."""
    alike: dict[tuple, dict[Config, Cost]] = defaultdict(dict)
    for config in to_do:
        if config.study.stand_in and config.cost:
            alike[config.experiment.name, config.study.fastest(config.settings), config.precision][config] = (
                config.cost
            )
    groups = [_Group(costs, to_do) for costs in alike.values()]
    _try({group: EAGER for group in groups if not group.stand_in.error}, machine)
    groups = [group for group in groups if group.tried]
    for upgrade in ("captured", "sharing", "compiled") * (machine.device_type == "cuda" and not eager_only()):
        _try(
            {group: method for group in groups if (method := group.upgraded(upgrade)) != group.best}, machine
        )
    return {
        config: Timed(group.best, group.seconds(config, group.best))
        for group in groups
        for config in group.costs
    }


@dataclass(eq=False)
class _Group:
    """Configurations of one experiment. The middle one is tried on generated data, and stands for all."""

    costs: dict[Config, Cost]
    to_do: Counter[Config]
    tried: dict[Method, Tried] = field(default_factory=dict)
    best: Method = EAGER

    def __post_init__(self) -> None:
        self.middle = middle = sorted(self.costs, key=lambda c: self.costs[c].multiply_adds)[
            (len(self.costs) - 1) // 2
        ]
        assert middle.study.stand_in and middle.study.cost
        settings = middle.study.stand_in(middle.settings)
        experiment = Experiment(middle.experiment.name, middle.study, {middle.name: settings})
        (self.stand_in,) = resolve([experiment], replace(middle.workspace, scale="demo"), middle.machine)
        self.stand_in.prepare()
        self.step_cost = replace(middle.study.cost(settings, None), steps=1)
        self.stacked = min(self.to_do[middle], stack_size(middle))

    def seconds(self, config: Config, method: Method) -> float:
        """Scaled from the one that was tried by multiply-adds."""
        tried, cost = self.tried[method], self.costs[config]
        batches = tried.step * cost.steps * cost.batch_size + tried.test * cost.tested
        return tried.start / self.stacked + batches * cost.multiply_adds / self.step_cost.work

    def upgraded(self, upgrade: str) -> Method:
        most = self.middle.study.fastest(self.middle.settings)
        if upgrade == "captured":
            return replace(self.best, captured=most.captured)
        if upgrade == "compiled":
            is_long = self.best.sharing * self.seconds(self.middle, self.best) >= LEAST_SECONDS_COMPILED
            return replace(self.best, compiled=most.compiled and is_long)
        jobs = sum(-(-self.to_do[config] // self.stacked) for config in self.costs) // len(
            self.middle.machine.slots
        )
        fit = min(runs_that_fit(cost, self.middle.machine) for cost in self.costs.values()) // self.stacked
        return replace(self.best, sharing=max(1, min(most.sharing, jobs, fit)))

    def trial(self, method: Method) -> Trial:
        config, machine = self.stand_in, self.middle.machine
        threads = threads_a_run(self.middle, self.to_do.total())
        here = [machine.slots, machine.card_bytes, machine.scheduler or platform.node(), torch.__version__]
        key = [config.settings.model_dump(), config.study.code.hash, str(method), self.stacked, threads, here]
        make_task = partial(config.study.task, config.settings, list(range(self.stacked)), config.inputs)
        out = config.workspace.store / "trials" / f"{hash_value(key)}.json"
        return Trial(make_task, config.study.accelerate, config.precision, method, threads, out)

    def consider(self, method: Method, tried: Tried) -> None:
        self.tried[method] = tried
        if not tried.agrees_with(self.tried[EAGER]):
            if method != EAGER:
                print(
                    f"  {self.middle}, {method}: dropped, as its steps differ from the eager ones", flush=True
                )
        elif LEAST_GAIN * self.seconds(self.middle, method) < self.seconds(self.middle, self.best):
            self.best = method


def _try(candidates: dict[_Group, Method], machine: Machine) -> None:
    trials = {group: group.trial(method) for group, method in candidates.items()}
    new = {t.out: (group, t) for group, t in trials.items() if not t.out.exists() and t.out not in _failed}
    labelled = [(f"{group.middle}, {trial.method}", trial) for group, trial in new.values()]
    if machine.device_type == "cuda":
        machine = replace(machine, slots=tuple(dict.fromkeys(machine.slots)))
    elif labelled:
        # Cores slow each other, so as many are kept busy as the job will keep.
        busy = min(len(machine.slots), MOST_CORES_FILLED, next(iter(candidates)).to_do.total())
        labelled += [(f"{labelled[0][0]} ({n + 2})", labelled[0][1]) for n in range(busy - len(labelled))]
    jobs = {Job(label, trial): trial for label, trial in labelled}
    for job, error in launch("Timing a few steps", list(jobs), machine).items():
        print(f"  {job.label}: dropped. {error}", flush=True)
        _failed.add(jobs[job].out)
    for group, trial in trials.items():
        if trial.out.exists():
            group.consider(trial.method, Tried(**json.loads(trial.out.read_bytes())))
