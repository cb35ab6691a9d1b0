"""An experiment's records, as claims, tables and figures look at them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from statistics import fmean, mode
from typing import Any

import pandas as pd

from skipbench.errors import UserError, nearest
from skipbench.maths.versions import version
from skipbench.report.frames import curves_frame, runs_frame
from skipbench.report.intervals import Interval, mean_interval
from skipbench.runs.records import Failure, Probed, Run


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

    @cached_property
    def unlike(self) -> str:
        """Why these runs may not be compared or pooled, if they may not."""
        if len({version(run.code) for run in self.runs}) > 1:
            return "the runs are of different versions of the maths"
        data = {str(run.data) + run.data.hash: run.data for run in self.runs}.values()
        return "" if all(a.matches(b) for a, b in combinations(data, 2)) else "the runs are on different data"

    @property
    def interval(self) -> Interval | None:
        """None if any seed diverged: the mean of the survivors would flatter."""
        is_whole = self.values and not self.diverged and not self.unlike
        return mean_interval(list(self.numbers.values())) if is_whole else None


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
    """One experiment's settings by configuration, and the records that they ask for.

    `expected` are names that may be asked about although the params lack them. `grid` has the settings of
    its grid, and `bases` the line from which each cell comes.
    """

    def __init__(
        self,
        name: str,
        configs: dict[str, Any],
        runs: Sequence[Run] = (),
        probes: Sequence[Probed] = (),
        failures: Sequence[Failure] = (),
        expected: Collection[str] = (),
        grid: Sequence[str] = (),
        bases: Mapping[str, str] = {},
    ) -> None:
        self.name, self.configs, self.grid, self.bases = name, configs, grid, bases
        self.runs, self.probes, self.failures = list(runs), list(probes), list(failures)
        self.frame, self.curves = runs_frame(runs), curves_frame(runs)
        self._runs: dict[str, list[Run]] = {config: [] for config in (*configs, *expected)}
        for run in runs:
            self._runs[run.config].append(run)
        self._finals = dict(iter(self.frame.set_index("seed").groupby("config")))
        self._curves = dict(iter(self.curves.set_index(["epoch", "seed"]).groupby("config")))

    @property
    def trained(self) -> dict[str, Any]:
        """The settings of each configuration that has a run, in the order of the params."""
        return {config: settings for config, settings in self.configs.items() if self.of(config)}

    @property
    def rates(self) -> dict[str, str]:
        """Each trained configuration's learning rate; or nothing, if they all share one."""
        rates = {config: str(getattr(each, "learning_rate", "")) for config, each in self.trained.items()}
        return rates if len(set(rates.values())) > 1 else {}

    def rate_mark(self, config: str) -> str:
        """To add to the label of a configuration whose rate is not the commonest."""
        rates = self.rates
        is_unusual = config in rates and rates[config] != mode(rates.values())
        return f", learning_rate={rates[config]}" if is_unusual else ""

    def of(self, config: str) -> list[Run]:
        if config not in self._runs:
            raise UserError(f"{self.name} has no configuration '{config}'; {nearest(config, self._runs)}")
        return self._runs[config]

    def fact(self, config: str, name: str) -> Any:
        return next((run.facts[name] for run in self.of(config)), None)

    def sample(self, config: str, by_seed: Mapping[int, float | None] | pd.Series) -> Sample:
        """A finished run that has no value is left out."""
        values: dict[int, float | None] = {}
        for run in self.of(config):
            if run.status == "diverged":
                values[run.seed] = None
            elif (value := by_seed.get(run.seed)) is not None and pd.notna(value):
                values[run.seed] = float(value)
        return Sample(values, self.of(config))

    def final(self, config: str, metric: str = "accuracy") -> Sample:
        """At the last epoch, never the best one."""
        known = config in self._finals and metric in self.frame
        return self.sample(config, self._finals[config][metric] if known else {})

    def by_epoch(self, config: str, metric: str = "accuracy") -> pd.DataFrame:
        """A row an epoch, from 1, and a column a seed."""
        known = self.of(config) and metric in self.curves and not Sample({}, self.of(config)).unlike
        return self._curves[config][metric].astype(float).unstack() if known else pd.DataFrame()

    def probed(self, config: str, probe: str, seed: int = 0) -> dict[str, Any]:
        found = (
            each.values
            for each in self.probes
            if (each.config, each.probe, each.seed) == (config, probe, seed)
        )
        return next(found, {})

    def probe_sample(self, config: str, probe: str, pick: Callable[[dict[str, Any]], float | None]) -> Sample:
        probed = {run.seed: self.probed(config, probe, run.seed) for run in self.of(config)}
        return self.sample(config, {seed: pick(values) for seed, values in probed.items() if values})


class AllResults(dict[str, Results]):
    """By experiment."""

    def __missing__(self, name: str) -> Results:
        raise UserError(f"There is no experiment '{name}'; {nearest(name, self)}")


@dataclass(frozen=True)
class Metric:
    """`measure` gives one number a seed, for a configuration of an experiment."""

    measure: Callable[[Results, str, AllResults], Sample]
    unit: str = "points"
    lower_is_better: bool = False

    @classmethod
    def final(cls, name: str, unit: str = "points", lower_is_better: bool = False) -> "Metric":
        return cls(lambda results, config, _: results.final(config, name), unit, lower_is_better)
