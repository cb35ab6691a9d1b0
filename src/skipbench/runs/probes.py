"""Probes measure trained weights. They are recorded like runs, and changing one retrains nothing."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from skipbench.data.source import Source
from skipbench.runs.records import Run
from skipbench.workspace import Workspace


@dataclass(frozen=True)
class Trained:
    """A finished run, with its typed settings, prepared inputs and weights."""

    run: Run
    settings: Any
    inputs: dict[str, Path]
    weights: Path


@dataclass(frozen=True)
class Probe:
    """`measure(probe, out, device)` returns numbers; files that it writes below `out` go into the results.

    `inputs` are prepared folders beyond the runs' own.
    """

    measure: Callable[..., dict[str, Any]]
    config: str
    runs: list[Trained]
    inputs: dict[str, Path] = field(default_factory=dict)

    @property
    def seed(self) -> int:
        return self.runs[0].run.seed

    @property
    def options(self) -> dict[str, Any]:
        return {trained.run.config: trained.settings.for_probes() for trained in self.runs}


class Probes[Settings](Protocol):
    """A study's module of probes."""

    __name__: str

    def plan(self, configs: dict[str, Settings], trained: list[Trained]) -> Iterator[Probe]:
        """The probes of one experiment's finished runs."""

    def locate(self, probe: Probe, workspace: Workspace) -> dict[str, Source]:
        """The files that a probe reads beyond its runs' own."""

    def prepare(self, probe: Probe, workspace: Workspace, device: str) -> dict[str, Path]: ...


def stored_values(folder: Path) -> dict[str, Any] | None:
    """None if they are absent or damaged, and so to be measured again."""
    try:
        return dict(json.loads((folder / "values.json").read_bytes()))
    except (OSError, ValueError):
        return None
