"""What a job has to do: its share of the runs and probes that have no record."""

import re
from dataclasses import dataclass

from skipbench.errors import UserError
from skipbench.pipeline.configs import Config
from skipbench.pipeline.known import run_identity
from skipbench.pipeline.probe import Planned, plan_probes
from skipbench.pipeline.standing import Standing

Seed = tuple[Config, int]


@dataclass(frozen=True)
class Request:
    """The experiments or studies to train, all by default, and which of how many shards."""

    names: tuple[str, ...] = ()
    shard: tuple[int, int] = (1, 1)
    fresh: bool = False


def parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,4})\s*/\s*(\d{1,4})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise UserError(f"--shard must be like 2/4, for the second of four, not '{text}'")
    return int(found[1]), int(found[2])


@dataclass(frozen=True)
class Work:
    """The runs `for_weights` have a record, but train again as a probe needs their weights."""

    asked: list[Seed]
    runs: list[Seed]
    for_weights: set[Seed]
    probes: list[Planned]

    @property
    def configs(self) -> list[Config]:
        """Those whose data is needed."""
        probed = (config for plan in self.probes for config in plan.configs)
        return list(dict.fromkeys([*(config for config, _ in self.runs), *probed]))


def identity(config: Config, seed: int) -> tuple[str | None, ...]:
    """Equal for the seeds of two configurations that are one run."""
    settings = config.settings.for_training()
    run = run_identity(config.study, settings, seed, config.study.code.hash, config.own_code)
    return run, settings.get("precision"), config.settings.own_data


def find_work(standing: Standing, request: Request) -> Work:
    chosen = {experiment.name for experiment in standing.project.params.select(request.names)}
    asked = [
        (config, seed)
        for config in standing.configs
        if config.experiment.name in chosen and config.experiment.may_train(config.name)
        for seed in config.settings.seed_numbers
    ]
    if request.shard != (1, 1):
        asked = _shard(asked, standing, *request.shard)
    done, allowed, for_weights = {c: dict(runs) for c, runs in standing.done.items()}, set(asked), set[Seed]()
    while True:
        plans = plan_probes(standing, done, foreseen=True)
        probes = [plan for plan in plans if not plan.done and allowed.issuperset(plan.seeds)]
        elsewhere = {
            (config, seed)
            for plan in probes
            for config, seed in plan.seeds
            if seed in done[config] and not standing.has_weights(done[config][seed])
        }
        if not elsewhere:
            return Work(asked, [(c, seed) for c, seed in asked if seed not in done[c]], for_weights, probes)
        for_weights |= elsewhere
        for config, seed in elsewhere:
            del done[config][seed]


def _shard(asked: list[Seed], standing: Standing, number: int, count: int) -> list[Seed]:
    """It goes by the params alone, so that every machine cuts the same shares whatever it has done.

    Runs that one probe joins stay together. The dearest go first, each to the shard with the least work.
    """
    costs = {c: c.study.cost(c.settings, None).work if c.study.cost else 1 for c in {c for c, _ in asked}}
    work = {identity(config, seed): costs[config] for config, seed in asked}
    groups = {run: frozenset([run]) for run in work}
    for plan in plan_probes(standing, {}, foreseen=True):
        joined = frozenset().union(*(groups.get(identity(*each), ()) for each in plan.seeds))
        groups |= dict.fromkeys(joined, joined)
    loads, own = [0] * count, set[tuple]()
    totals = {group: sum(work[run] for run in group) for group in groups.values()}
    for group in sorted(totals, key=lambda group: -totals[group]):
        lightest = loads.index(min(loads))
        loads[lightest] += totals[group]
        if lightest == number - 1:
            own |= group
    return [each for each in asked if identity(*each) in own]
