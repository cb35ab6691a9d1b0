"""A user's own data, named by its path: a folder of IDX files, or of images with one folder a class."""

import re
from pathlib import Path

from skipbench.data.images import list_images
from skipbench.data.source import Source, describe
from skipbench.errors import UserError
from skipbench.workspace import Workspace

SIDES = {"train": "train", "test": "t10k|test|val"}
KINDS = {"images": "idx3", "labels": "idx1"}


def locate(workspace: Workspace, dataset: str) -> Source:
    """It goes by its folder's name."""
    folder = workspace.home / Path(dataset).expanduser()
    if not folder.is_dir():
        raise UserError(f"dataset: there is no folder {folder}")
    is_labelled = (folder / "train").is_dir()
    files = list_images(folder, None) if is_labelled else _idx_files(folder)
    return describe(folder.name, folder, files, workspace.data, is_labelled)


def is_idx(source: Source) -> bool:
    return "/" not in source.files[0]


def is_transposed(file: str) -> bool:
    """EMNIST's files are, unlike those of MNIST and its other kin."""
    return Path(file).name.startswith("emnist")


def _idx_files(folder: Path) -> list[str]:
    """Training images and labels, then test images and labels. Of a file and its .gz, the first will do."""
    names = {
        p.name.removesuffix(".gz"): p.name for p in sorted(folder.glob("[!.]*"), reverse=True) if p.is_file()
    }
    files = []
    for side, words in SIDES.items():
        for kind, mark in KINDS.items():
            found = [name for name in names.values() if re.search(words, name) and mark in name]
            if len(found) != 1:
                raise UserError(
                    f"{folder} must hold train/ and val/ or test/, with a folder of images a class; "
                    f"or one IDX file of {side} {kind}, such as {side}-{kind}-{mark}-ubyte. "
                    f"It has {', '.join(found) or 'none'}"
                )
            files += found
    return files
