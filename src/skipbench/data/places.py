"""Where a data set's files may lie, as users have them."""

import os
from pathlib import Path

from skipbench.data import catalog
from skipbench.data.demo.writers import generate
from skipbench.data.download import Remote
from skipbench.data.source import Preparation
from skipbench.workspace import Workspace


def folder_of(workspace: Workspace, dataset: str) -> Path:
    if workspace.generated:
        return Preparation(workspace.data, generate, dataset).run()
    return workspace.data / "raw" / dataset


def _spare_folder(workspace: Workspace, dataset: str) -> Path:
    return workspace.data / "unpacked" / dataset


def writable_folder(workspace: Workspace, dataset: str) -> Path:
    """Where downloads and unpacked files go. `data/raw` may be a shared copy that can only be read."""
    folder = folder_of(workspace, dataset)
    is_writable = os.access(nearest_existing(folder), os.W_OK)
    return folder if is_writable else _spare_folder(workspace, dataset)


def nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if each.exists())


def folders(workspace: Workspace, dataset: str) -> list[Path]:
    if workspace.generated:
        return [folder_of(workspace, dataset)]
    names = dict.fromkeys([dataset, catalog.TORCHVISION_FOLDERS.get(dataset, dataset)])
    return [*(folder_of(workspace, name) for name in names), _spare_folder(workspace, dataset)]


def find_below(folder: Path, names: list[str]) -> Path | None:
    """A file of one of the names, up to two folders down, as archives and torchvision leave them."""
    for pattern in (depth + name for depth in ("", "*/", "*/*/") for name in names):
        for path in sorted(folder.glob(pattern)):
            if not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts):
                return path
    return None


def find(workspace: Workspace, dataset: str, names: list[str]) -> Path | None:
    return next(filter(None, (find_below(each, names) for each in folders(workspace, dataset))), None)


def find_download(workspace: Workspace, dataset: str, remote: Remote) -> Path | None:
    """Some browsers save a .tar.gz as a plain .tar, and torchvision keeps its archives in its root."""
    names = [remote.name, remote.name.replace(".tar.gz", ".tar").replace(".tgz", ".tar")]
    in_root = (workspace.data / "raw" / name for name in names if not workspace.generated)
    return next(
        (path for path in (find(workspace, dataset, names), *in_root) if path and path.is_file()), None
    )
