"""An experiment's records, as claims, tables and figures look at them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from skipbench.report.intervals import Interval, mean_interval
from skipbench.runs.records import Probed, Run


@dataclass(frozen=True)
class Sample:
    """One number for each seed, None where the run diverged; and the runs that gave them."""

    values: dict[int, float | None] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)

    @property
    def diverged(self) -> bool:
        return None in self.values.values()

    @property
    def numbers(self) -> dict[int, float]:
        return {seed: value for seed, value in self.values.items() if value is not None}

    @property
    def interval(self) -> Interval | None:
        """None if any seed diverged: the mean of the survivors would flatter."""
        return mean_interval(list(self.numbers.values())) if self.values and not self.diverged else None


def combine(samples: Iterable[Sample], how: Callable[[list[float]], float] = fmean) -> Sample:
    """One number from several samples, for each seed that all of them have."""
    samples = list(samples)
    seeds = sorted(set.intersection(*(set(sample.values) for sample in samples))) if samples else []
    whole = {seed for seed in seeds if all(seed in sample.numbers for sample in samples)}
    values = {
        seed: how([sample.numbers[seed] for sample in samples]) if seed in whole else None for seed in seeds
    }
    return Sample(values, [run for sample in samples for run in sample.runs])


class Results:
    """The records that answer to today's params. Others are left out, so a stale number is never shown."""

    def __init__(self, name: str, configs: dict[str, Any], runs: list[Run], probes: list[Probed]) -> None:
        self.name, self.configs = name, configs
        current = [run for run in runs if run.answers_to(configs)]
        self.runs = [run for run in current if run.status != "failed"]
        weights = {run.weights_hash for run in self.runs}
        probes = [
            each
            for each in probes
            if weights.issuperset(each.weights_hashes)
            and all(
                c in configs and configs[c].for_probes() == options for c, options in each.options.items()
            )
        ]
        self.probes = [each for each in probes if not each.error]
        self.failures: list[Run | Probed] = [
            *(r for r in current if r.error),
            *(p for p in probes if p.error),
        ]

    @property
    def trained(self) -> dict[str, Any]:
        """The settings of each configuration that has a run, in the order of the params."""
        return {config: settings for config, settings in self.configs.items() if self.of(config)}

    def of(self, config: str) -> list[Run]:
        return [run for run in self.runs if run.config == config]

    def fact(self, config: str, name: str) -> Any:
        return next((run.facts[name] for run in self.of(config)), None)

    def sample(self, config: str, measure: Callable[[Run], float | None] = Run.final) -> Sample:
        """A finished run of which `measure` has nothing to say is left out."""
        values: dict[int, float | None] = {}
        for run in self.of(config):
            if run.status == "diverged":
                values[run.seed] = None
            elif (value := measure(run)) is not None:
                values[run.seed] = value
        return Sample(values, self.of(config))

    def final(self, config: str, metric: str = "accuracy") -> Sample:
        return self.sample(config, lambda run: run.final(metric))

    def probed(self, config: str, probe: str, seed: int = 0) -> dict[str, Any]:
        found = (
            each.values
            for each in self.probes
            if (each.config, each.probe, each.seed) == (config, probe, seed)
        )
        return next(found, {})

    def probe_sample(self, config: str, probe: str, pick: Callable[[dict[str, Any]], float | None]) -> Sample:
        def measure(run: Run) -> float | None:
            return pick(values) if (values := self.probed(config, probe, run.seed)) else None

        return self.sample(config, measure)


class AllResults(dict[str, Results]):
    """By experiment. One that the params lack is simply empty, and its claims are not tested."""

    def __missing__(self, name: str) -> Results:
        return Results(name, {}, [], [])
