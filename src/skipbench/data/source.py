"""The raw files that a run reads, and the arrays prepared from them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from skipbench.errors import UserError
from skipbench.files import write_text
from skipbench.hashing import hash_file, hash_value
from skipbench.maths.code import hash_code
from skipbench.maths.versions import version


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
    stamps = ((folder / file).stat() for file in files)
    try:
        state = [hash((stamp.st_size, stamp.st_mtime_ns, stamp.st_ctime_ns)) for stamp in stamps]
    except FileNotFoundError as error:
        raise UserError(f"{error.filename} is a link that leads nowhere. Mend it or delete it") from error
    recalled = data / "prepared" / "hashes" / hash_value([str(folder), files, state])
    if not recalled.exists():
        content = [hash_file(folder / file)[:32] for file in files]
        write_text(recalled, hash_value([content, labelled and files]))
    return Source(name, folder, files, recalled.read_text())


class Preparation:
    """The folder that `build(folder, *arguments)` fills, built once for this maths and these arguments."""

    def __init__(self, data: Path, build: Callable[..., None], *arguments: Any) -> None:
        self.build, self.arguments = build, arguments
        plain = [argument.hash if isinstance(argument, Source) else argument for argument in arguments]
        maths = version(hash_code(build.__module__))
        self.folder = data / "prepared" / f"{build.__name__}-{hash_value([maths, plain])}"

    def run(self) -> Path:
        """An interrupted build finds its files again, so a long one can resume."""
        if not self.folder.exists():
            partial = self.folder.with_suffix(".partial")
            partial.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder.with_suffix(".lock")):
                if not self.folder.exists():
                    partial.mkdir(exist_ok=True)
                    self.build(partial, *self.arguments)
                    partial.replace(self.folder)
        return self.folder
