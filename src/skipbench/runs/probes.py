"""Probes measure trained weights. They are cached like runs, and changing one retrains nothing."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from skipbench.errors import UserError
from skipbench.files import write_json
from skipbench.hashing import hash_code, hash_value
from skipbench.runs.records import Run, plain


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

    def code(self) -> str:
        return hash_code(self.measure.__module__)

    def key(self) -> str:
        weights = [[trained.run.key, trained.run.weights_hash] for trained in self.runs]
        inputs = {name: folder.name for name, folder in self.inputs.items()}
        return hash_value([self.measure.__name__, self.code(), weights, list(self.options.values()), inputs])


def run_probe(probe: Probe, code: str, folder: Path, device: Any, on_progress: object) -> None:
    if probe.code() != code:
        raise UserError("The probe's code was edited after this job started. Run it again")
    (folder / "files").mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if stored_values(folder) is None:
            write_json(
                folder / "values.json", plain(probe.measure(probe, folder / "files", device)), indent=None
            )


def stored_values(folder: Path) -> dict[str, Any] | None:
    path = folder / "values.json"
    return json.loads(path.read_bytes()) if path.exists() else None
