"""A study is a folder of modules with fixed names, imported only when they are needed."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from skipbench.hashing import hash_code


@dataclass(frozen=True)
class Study:
    """Its rooms are settings, inputs, task, cost, claims, tables, figures and, if it is `probed`, probes."""

    name: str
    title: str
    most_stacked_seeds: int = 1
    probed: bool = False

    def module(self, room: str) -> str:
        return f"skipbench.studies.{self.name}.{room}"

    def room(self, room: str) -> Any:
        return import_module(self.module(room))

    def training_code(self) -> str:
        return hash_code(self.module("task"), "skipbench.training.loop", "skipbench.training.process")
