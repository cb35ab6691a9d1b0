"""The raw files that a run reads, and the arrays prepared from them."""

import json
import os
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from skipbench.errors import UserError
from skipbench.files import write_json, write_text, writing
from skipbench.hashing import hash_file, hash_value
from skipbench.maths.code import hash_code
from skipbench.maths.versions import version

SIZES = ".sizes.json"


@dataclass(frozen=True)
class Source:
    """Files below one folder, with a hash of their content."""

    name: str
    folder: Path
    files: tuple[str, ...]
    hash: str

    @property
    def paths(self) -> list[Path]:
        return [self.folder / file for file in self.files]


def describe(name: str, folder: Path, files: Iterable[str], data: Path, labelled: bool = False) -> Source:
    """Hashes the files, or recalls their hash if none has been touched: this runs at every `dvc repro`.

    Where the files are `labelled` by the folders they lie in, their paths count as content.
    """
    files = tuple(files)
    stamps = (os.stat(f"{folder}/{file}") for file in files)  # noqa: PTH116 (a million Paths are slow)
    try:
        state = [hash((stamp.st_size, stamp.st_mtime_ns, stamp.st_ctime_ns)) for stamp in stamps]
    except FileNotFoundError as error:
        raise UserError(f"{error.filename} is a link that leads nowhere. Mend it or delete it") from error
    recalled = data / "prepared" / "hashes" / hash_value([str(folder), files, state])
    if not recalled.exists():
        content = [hash_file(folder / file)[:32] for file in files]
        write_text(recalled, hash_value([content, labelled and files]))
    return Source(name, folder, files, recalled.read_text())


def is_whole(prepared: Path) -> bool:
    """Whether a prepared folder is there, and none of its files has been cut short or deleted."""
    try:
        sizes = json.loads((prepared / SIZES).read_bytes()) if (prepared / SIZES).exists() else {}
        return prepared.exists() and all((prepared / name).stat().st_size == n for name, n in sizes.items())
    except (OSError, ValueError):
        return False


class Preparation:
    """The folder that `build(folder, *arguments)` fills, built once for this maths and these arguments.

    A `device` is given to `build` last. Its kind changes the rounding, and its number changes nothing.
    """

    def __init__(self, data: Path, build: Callable[..., None], *arguments: Any, device: str = "") -> None:
        self.build, self.arguments = build, [*arguments, *filter(None, [device])]
        plain = [argument.hash if isinstance(argument, Source) else argument for argument in arguments]
        plain += filter(None, [device.partition(":")[0]])
        maths = version(hash_code(build.__module__))
        self.folder = data / "prepared" / f"{build.__name__}-{hash_value([maths, plain])}"

    def run(self) -> Path:
        """An interrupted build finds its files again, so a long one can resume."""
        if not is_whole(self.folder):
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder.with_suffix(".lock")):
                if not is_whole(self.folder):
                    self._fill(self.folder.with_suffix(".partial"))
        return self.folder

    def _fill(self, partial: Path) -> None:
        with writing(self.folder):
            shutil.rmtree(self.folder, ignore_errors=True)
            partial.mkdir(exist_ok=True)
            self.build(partial, *self.arguments)
            files = filter(Path.is_file, partial.glob("[!.]*"))
            write_json(partial / SIZES, {file.name: file.stat().st_size for file in files})
            partial.replace(self.folder)
