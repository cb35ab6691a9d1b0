"""From a configuration's settings to its data, and to each seed's folder in the store."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from skipbench.data.source import Preparation, Source, is_whole
from skipbench.data.splits import about
from skipbench.errors import UserError
from skipbench.execution.cost import Cost
from skipbench.execution.machine import Machine
from skipbench.files import write_bytes
from skipbench.hashing import hash_value
from skipbench.maths.code import Code
from skipbench.maths.versions import version
from skipbench.pipeline.params import Experiment
from skipbench.runs.records import Data, Run
from skipbench.runs.settings import BaseSettings
from skipbench.runs.store import RunFolder
from skipbench.study import Study
from skipbench.workspace import Workspace


@dataclass(eq=False)
class Config:
    """If its data is not on this machine it has no `sources`, and `error` says why."""

    experiment: Experiment
    name: str
    settings: BaseSettings
    workspace: Workspace
    machine: Machine
    sources: dict[str, Source] = field(default_factory=dict)
    error: str | None = None

    def __str__(self) -> str:
        return f"{self.experiment.name}/{self.name}"

    @property
    def study(self) -> Study:
        return self.experiment.study

    @property
    def is_generated(self) -> bool:
        """A user's own data is read as it is at every scale."""
        return self.workspace.generated and not self.settings.own_data

    @property
    def ledger(self) -> Path | None:
        return None if self.is_generated else self.workspace.ledgers[0]

    @cached_property
    def code(self) -> list[Code]:
        """The study's, then that of any parts that the user brought."""
        modules = sorted({reference.partition(":")[0] for reference in self.settings.own_code()})
        return [self.study.code, *([Code.of(*modules)] if modules else [])]

    @property
    def own_code(self) -> str:
        return "".join(each.hash for each in self.code[1:])

    @property
    def data_hash(self) -> str | None:
        return hash_value([source.hash for source in self.sources.values()]) if self.sources else None

    @cached_property
    def preparations(self) -> dict[str, Preparation]:
        return self.study.inputs.preparations(
            self.settings, self.sources, self.workspace, self.machine.preparing
        )

    @property
    def inputs(self) -> dict[str, Path]:
        return {role: each.folder for role, each in self.preparations.items()}

    @property
    def input_names(self) -> dict[str, str]:
        """Each is a hash of the raw files and of the maths that reads them."""
        return {role: folder.name for role, folder in self.inputs.items()}

    @cached_property
    def cost(self) -> Cost | None:
        """With the real numbers of examples, where those are known without preparing much."""
        if not self.study.cost:
            return None
        is_cheap = self.sources and (self.is_generated or is_whole(self.inputs["data"]))
        data = self.data() if is_cheap else None
        return self.study.cost(self.settings, (data.train, data.test) if data else None)

    @property
    def precision(self) -> str:
        """That of a run which starts here now."""
        asked = self.settings.for_training().get("precision", "float32")
        return self.machine.fastest_precision if asked == "auto" else asked

    def stored_settings(self, seed: int) -> dict[str, Any]:
        """Under `auto`, a run that has already begun keeps its precision."""
        settings = self.settings.for_training()
        if settings.get("precision") != "auto":
            return settings
        choices = [settings | {"precision": each} for each in (self.precision, "float32", "bfloat16")]
        return next((each for each in choices if self._folder(seed, each).folder.exists()), choices[0])

    def folder(self, seed: int) -> RunFolder:
        return self._folder(seed, self.stored_settings(seed))

    def _folder(self, seed: int, stored: dict[str, Any]) -> RunFolder:
        """The device is in its name, since a checkpoint does not move from one kind to another."""
        settings = self.settings.as_first_stored(stored)
        shared = [settings, self.input_names, version(self.study.code.hash), self.machine.device_type]
        shared += [self.own_code] if self.own_code else []
        return RunFolder(self.workspace.store / hash_value([seed, shared]))

    def prepare(self) -> None:
        try:
            for each in self.preparations.values() if self.sources else ():
                each.run()
        except (UserError, OSError) as error:
            self.error = str(error)

    def keep_preprocessing(self, folder: RunFolder) -> None:
        """Beside the weights, so that the run predicts on a machine without its data."""
        if prediction := self.study.prediction:
            self.preparations["data"].run()
            described = prediction.describe(self.settings, self.sources, self.inputs, self.workspace).run()
            write_bytes(folder.preprocessing, (described / folder.preprocessing.name).read_bytes())

    def data(self) -> Data:
        facts, first = about(self.preparations["data"].run()), next(iter(self.sources.values()))
        is_official = facts["official"] and not self.settings.own_data
        return Data(
            name=first.name,
            origin="generated" if self.is_generated else "official" if is_official else "unofficial",
            train=facts["train"],
            test=facts["test"],
            hash=str(self.data_hash),
            selection=self.settings.selection(),
            examples=first.hash,
        )

    def begun(self, seed: int) -> Run:
        """A run's record, before it has an outcome."""
        return Run(
            config=self.name,
            seed=seed,
            settings=self.stored_settings(seed),
            status="finished",
            key=self.folder(seed).folder.name,
            code=self.study.code.hash,
            data=self.data(),
            inputs=self.input_names,
            study=self.study.name,
            own_code=self.own_code,
        )


def configs_of(experiments: list[Experiment], workspace: Workspace, machine: Machine) -> list[Config]:
    return [
        Config(experiment, name, settings, workspace, machine)
        for experiment in experiments
        for name, settings in experiment.configs.items()
    ]


def resolve(experiments: list[Experiment], workspace: Workspace, machine: Machine) -> list[Config]:
    locate(configs := configs_of(experiments, workspace, machine), workspace)
    return configs


def locate(configs: list[Config], workspace: Workspace) -> None:
    """Downloads what is missing, unless the workspace is offline.

    It looks once for each choice of files, since there may be a hundred thousand of them.
    """
    first_asked: dict[tuple[str | None, ...], Config] = {}
    for config in configs:
        inputs, settings = config.study.inputs, config.settings
        asked = inputs.__name__, repr(inputs.wanted(settings)), settings.selection(), settings.own_data
        if (first := first_asked.setdefault(asked, config)) is not config:
            config.sources, config.error = first.sources, first.error
            continue
        try:
            config.sources, config.error = inputs.locate(settings, workspace), None
        except (UserError, OSError) as error:
            config.error = str(error)
