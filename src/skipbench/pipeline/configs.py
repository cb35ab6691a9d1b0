"""From a configuration's settings to its data, and to each seed's slot in the store."""

from dataclasses import dataclass, field
from pathlib import Path

from skipbench.data.source import Preparation, Source
from skipbench.data.splits import about
from skipbench.errors import UserError
from skipbench.hashing import hash_value
from skipbench.runs.machine import Machine
from skipbench.runs.params import Experiment
from skipbench.runs.records import Data
from skipbench.runs.settings import BaseSettings
from skipbench.runs.store import Slot
from skipbench.workspace import Workspace


@dataclass
class Config:
    """One with an `error` has no slots."""

    experiment: Experiment
    name: str
    settings: BaseSettings
    code: str
    sources: dict[str, Source] = field(default_factory=dict)
    preparations: dict[str, Preparation] = field(default_factory=dict)
    slots: dict[int, Slot] = field(default_factory=dict)
    error: str | None = None

    @property
    def inputs(self) -> dict[str, Path]:
        return {role: each.folder for role, each in self.preparations.items()}

    @property
    def input_names(self) -> dict[str, str]:
        """Each is a hash of the raw files and of the code that reads them."""
        return {role: folder.name for role, folder in self.inputs.items()}

    def prepare(self) -> None:
        try:
            for each in self.preparations.values():
                each.run()
        except UserError as error:
            self.slots, self.error = {}, str(error)

    def data(self, generated: bool) -> Data | None:
        """Known once the data is prepared."""
        if self.error or not self.inputs["data"].exists():
            return None
        facts = about(self.inputs["data"])
        return Data(
            name=next(iter(self.sources.values())).name,
            origin="generated" if generated else "official" if facts["official"] else "unofficial",
            train=facts["train"],
            test=facts["test"],
            hash=hash_value([source.hash for source in self.sources.values()]),
        )


def resolve(experiments: list[Experiment], workspace: Workspace, machine: Machine) -> list[Config]:
    """Downloads what is missing unless the workspace is offline, and prepares only what that needs."""
    configs = []
    for experiment in experiments:
        room, code = experiment.study.room("inputs"), experiment.study.training_code()
        for name, settings in experiment.configs.items():
            configs.append(config := Config(experiment, name, settings, code))
            try:
                config.sources = room.locate(settings, workspace)
                config.preparations = room.preparations(
                    settings, config.sources, workspace, machine.preparing
                )
            except UserError as error:
                config.error = str(error)
                continue
            shared = [settings.for_training(), config.input_names, code, machine.device_type]
            config.slots = {n: Slot(workspace.store / hash_value([n, shared])) for n in range(settings.seeds)}
    return configs
