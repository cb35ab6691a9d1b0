"""The params and the folders of the job at hand."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skipbench.hashing import hash_file
from skipbench.maths.code import PACKAGE
from skipbench.pipeline import params_file
from skipbench.pipeline.params import Params
from skipbench.runs.own_code import make_importable
from skipbench.studies.registry import STUDIES
from skipbench.workspace import Workspace


@dataclass(frozen=True)
class Project:
    """Without `reuse`, only runs whose weights are on this machine count as done."""

    params: Params
    workspace: Workspace
    overrides: tuple[str, ...] = ()
    reuse: bool = True
    source_hash: str = ""

    def listing(self, experiment: str, kind: str = "runs") -> Path:
        return self.workspace.results / kind / f"{experiment}.json"


def open_project(
    overrides: Sequence[str] = (), root: Path | None = None, home: Path | None = None
) -> Project:
    """Reads `params.yaml` in `root` (by default the current folder), or the packaged copy."""
    # DVC runs a queued experiment in a temporary copy, and names the real repository in DVC_ROOT.
    home = home or root or Path(os.environ.get("DVC_ROOT", "."))
    root = (root or Path()).resolve()
    path = root / "params.yaml" if (root / "params.yaml").exists() else PACKAGE / "params.yaml"
    make_importable(root)
    loaded = params_file.load(path, STUDIES, overrides)
    workspace = Workspace(root, home.resolve(), loaded.scale, _switch("SKIPBENCH_OFFLINE", False))
    return Project(loaded, workspace, tuple(overrides), _switch("SKIPBENCH_REUSE", True), hash_file(path))


def _switch(name: str, default: bool) -> bool:
    value = os.environ.get(name, "").strip().lower()
    return value not in ("0", "false", "no", "off") if value else default
