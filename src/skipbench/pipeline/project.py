"""The params and the folders of the job at hand."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skipbench.hashing import PACKAGE
from skipbench.runs import params
from skipbench.studies import STUDIES
from skipbench.workspace import Workspace


@dataclass(frozen=True)
class Project:
    params: params.Params
    workspace: Workspace

    def records(self, experiment: str, kind: str = "runs") -> Path:
        return self.workspace.results / kind / f"{experiment}.json"


def open_project(overrides: Sequence[str] = (), root: Path | None = None) -> Project:
    """Reads `params.yaml` in `root` (by default the current folder), or the packaged copy."""
    # DVC runs a queued experiment in a temporary copy, and names the real repository in DVC_ROOT.
    home = root or Path(os.environ.get("DVC_ROOT", "."))
    root = (root or Path()).resolve()
    path = root / "params.yaml"
    loaded = params.load(path if path.exists() else PACKAGE / "params.yaml", STUDIES, overrides)
    offline = os.environ.get("SKIPBENCH_OFFLINE", "0") not in ("", "0")
    return Project(loaded, Workspace(root, home.resolve(), loaded.scale, offline))
