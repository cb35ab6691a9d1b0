"""Hashes a module with all the code and data files that can change its results."""

import re
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from hashlib import sha256
from importlib.metadata import PathDistribution
from importlib.util import find_spec
from pathlib import Path

from skipbench.errors import UserError
from skipbench.hashing import hash_value
from skipbench.maths.syntax import Essence, essence

PACKAGE = Path(__file__).resolve().parents[1]
# How things are computed, where they lie, and what is said about them.
OUTSIDE = [
    "skipbench.execution.*",
    "*.acceleration.*",
    *(f"skipbench.training.{name}.*" for name in ("kernels", "rows")),
    *(f"skipbench.{name}.*" for name in ("pipeline", "report", "runs", "maths", "study")),
    *(f"skipbench.{name}.*" for name in ("errors", "files", "progress", "units", "workspace")),
    *(
        f"skipbench.data.{name}.*"
        for name in ("archives", "catalog", "download", "kaggle", "places", "raw", "source")
    ),
]
LIBRARIES = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")]
TYPING_ONLY = "__future__.annotations"
FILE_NAME = re.compile(r"[\w./*-]{1,200}")
_parsed: dict[tuple[str, str], Essence] = {}


@dataclass(frozen=True)
class Code:
    """The hash of some modules, as a job found them. `parsed` spares its workers parsing them all again."""

    modules: tuple[str, ...]
    hash: str
    parsed: dict[tuple[str, str], Essence]

    @classmethod
    def of(cls, *modules: str) -> "Code":
        return cls(modules, hash_code(*modules), _parsed)

    def check(self) -> None:
        """In a worker, once it has imported the modules."""
        _parsed.update(self.parsed)
        if hash_code(*self.modules) != self.hash:
            raise UserError("The code was edited after this job started. Run it again")


def hash_code(*modules: str) -> str:
    """Follows imports into skipbench, the modules' own packages, and whatever else is not installed."""
    own = frozenset({"skipbench", *(module.partition(".")[0] for module in modules)})
    hashes: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module in hashes or module == "skipbench" or _is_outside(module):
            continue
        waiting += filter(None, [module.rpartition(".")[0]])
        if path := _source(module, own):
            hashes[module], imported = _read(module, path)
            waiting += imported
    return hash_value({module: value for module, value in hashes.items() if value})


def _is_outside(name: str) -> bool:
    return name.startswith("skipbench.") and any(fnmatch(f"{name}.", pattern) for pattern in OUTSIDE)


@cache
def _source(module: str, own: frozenset[str]) -> Path | None:
    top, *rest = module.split(".")
    if top in sys.stdlib_module_names or not (spec := find_spec(top)):
        return None
    folders = [PACKAGE] if top == "skipbench" else list(map(Path, spec.submodule_search_locations or ()))
    paths = [] if rest else [Path(spec.origin or "")]
    for place in (folder.joinpath(*rest) for folder in folders):
        paths += [place / "__init__.py", place.with_suffix(".py")]
    found = next((path.resolve() for path in paths if path.suffix == ".py" and path.is_file()), None)
    return found if found and (top in own or not _is_installed(found, top)) else None


def _is_installed(path: Path, top: str) -> bool:
    """In this environment, or wherever else pip has listed it: a user's folder, or an image's own Python."""
    return any(map(path.is_relative_to, LIBRARIES)) or any(
        path in _installed_in(each.parent) for each in (path, *path.parents) if each.stem == top
    )


@cache
def _installed_in(folder: Path) -> set[Path]:
    listed = (PathDistribution(each).files or () for each in folder.glob("*.dist-info"))
    return {folder / file for files in listed for file in files}


@cache
def _read(module: str, path: Path) -> tuple[str, list[str]]:
    """Once a process, which goes on running the code that it has imported whatever is edited later."""
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    source = path.read_bytes()
    if (key := (package, sha256(source).hexdigest())) not in _parsed:
        _parsed[key] = essence(source, package)
    found = _parsed[key]
    imports = sorted(each for each in found.imports if not _is_outside(each[1]) and each[1] != TYPING_ONLY)
    names = [dotted for _, dotted in imports]
    if found.imports_by_computed_name:
        names += [f"{package}.{each.stem}".lstrip(".") for each in path.parent.glob("*.py")]
    files = {
        str(file.relative_to(path.parent)): sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
        for file in _data_files(path.parent, found.texts)
    }
    is_empty = found.hash == essence(b"", "").hash and not imports
    return "" if is_empty else hash_value([found.hash, imports, files]), names


def _data_files(folder: Path, texts: frozenset[str]) -> Iterator[Path]:
    """The files that the code's strings name, beside it or in a folder that they name too."""
    names = [text for text in texts if FILE_NAME.fullmatch(text) and text[0] != "/" and "**" not in text]
    folders = [folder, *(folder / name for name in names if name.strip("./") and (folder / name).is_dir())]
    for name in names:
        if re.search(r"[^./]\.\w+$", name) or ("*" not in name and name.strip("./")):
            found = (file for each in folders for file in each.glob(name))
            yield from (file for file in found if file.is_file() and file.suffix not in (".py", ".pyc"))
