"""All that the pipeline knows of a study."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol

import torch

from skipbench.data.catalog import Wanted
from skipbench.data.source import Preparation, Source
from skipbench.errors import UserError
from skipbench.execution.acceleration import EAGER, Accelerate, Method, autocast
from skipbench.execution.cost import Cost, Counts
from skipbench.maths.code import Code
from skipbench.report import defaults, sweeps
from skipbench.report.checks import Claim
from skipbench.report.rates import Families
from skipbench.report.results import AllResults, Metric, Results
from skipbench.report.style import Drawing
from skipbench.report.tables import Table
from skipbench.report.verdicts import Recipe
from skipbench.runs.prediction import Prediction
from skipbench.runs.probes import Probes
from skipbench.runs.records import Run
from skipbench.runs.settings import BaseSettings
from skipbench.training import loop
from skipbench.training.task import Task
from skipbench.workspace import Workspace


class Inputs[Settings: BaseSettings](Protocol):
    """A study's module that finds a run's raw files, and says which arrays are made from them."""

    __name__: str

    def wanted(self, settings: Settings) -> list[Wanted]: ...

    def locate(self, settings: Settings, workspace: Workspace) -> dict[str, Source]:
        """By role. The first has the training examples."""

    def preparations(
        self, settings: Settings, sources: dict[str, Source], workspace: Workspace, device: str
    ) -> dict[str, Preparation]:
        """By role, `data` among them. The task gets their folders."""


@dataclass(frozen=True, eq=False)
class Study[Settings: BaseSettings]:
    """The maths is `task`, `settings` and `inputs`, with all that they import.

    `compared` names, by experiment, the configurations that the claims speak of. A user may remove those,
    and their claims are then not tested. Asking for any other name that the params lack is an error.
    """

    name: str
    title: str
    settings: type[Settings]
    inputs: Inputs[Settings]
    task: Callable[[Settings, list[int], dict[str, Path], torch.device], Task]
    claims: Sequence[Claim]

    summary: str = ""
    # Explains the words that its claims use.
    terms: str = ""
    # Each table and figure of the poster, with a pattern for ours below `results/<scale>`.
    exhibits: Mapping[str, str] = field(default_factory=dict)
    questions: Sequence[Claim] = ()
    compared: Mapping[str, Collection[str]] = field(default_factory=dict)
    recipe: Recipe = defaults.RECIPE
    # What metrics.json gives beside the final accuracy. A user's claims may use them too.
    measures: Mapping[str, Metric] = field(default_factory=dict)
    tables: Callable[[Results, AllResults], Iterable[Table]] = defaults.tables
    figures: Callable[[Results], Iterable[Drawing]] = defaults.figures
    # The settings that its tables and figures tell apart. A difference in any other is drawn as a sweep.
    architecture: Collection[str] = ()
    # Whether a seed gives two configurations the same batches and nearly all first weights.
    is_paired: Callable[[Settings, Settings], bool] = lambda first, second: False
    families: Families | None = None
    probes: Probes[Settings] | None = None
    prediction: Prediction[Settings] | None = None
    # Given the prepared inputs, raises what would otherwise go wrong only once others have trained.
    check: Callable[[Settings, dict[str, Path]], None] | None = None

    examples_seen: Callable[[Run], int] = lambda run: run.data.train * run.settings["epochs"]
    # Given the numbers of examples, where those are known.
    cost: Callable[[Settings, Counts | None], Cost] | None = None
    # The same network and batch, in a run that the demo's data can feed. The plan times that.
    stand_in: Callable[[Settings], Settings] | None = None
    # Given a task and its precision, makes it fast.
    accelerate: Accelerate = autocast
    # The most that a job may try on a GPU. It keeps what proves right and faster.
    fastest: Callable[[Settings], Method] = lambda settings: EAGER
    most_stacked_seeds: int = 1

    @property
    def metrics(self) -> dict[str, Metric]:
        return defaults.METRICS | dict(self.measures)

    def metric(self, name: str) -> Metric:
        if name not in self.metrics:
            raise UserError(f"The study {self.name} has no metric '{name}'. It has {', '.join(self.metrics)}")
        return self.metrics[name]

    def swept(self, results: Results) -> list[str]:
        """A random search has no sweep: each of its trials differs from the others in everything."""
        is_search = any(config.startswith("trial_") for config in results.configs)
        return [] if is_search and not results.grid else sweeps.swept(results, self.architecture)

    @cached_property
    def code(self) -> Code:
        return Code.of(self.task.__module__, self.settings.__module__, self.inputs.__name__, loop.__name__)

    @cached_property
    def probe_code(self) -> Code:
        return Code.of(*([self.probes.__name__, self.settings.__module__] if self.probes else []))
