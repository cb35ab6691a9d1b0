"""A user's own code, named in `params.yaml` as `module:name`."""

import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from skipbench.errors import UserError, nearest

REFERENCE = r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*:[A-Za-z_]\w*"


def make_importable(folder: Path) -> None:
    """Last on the path, so that a file called `random.py` there breaks nothing. Workers inherit it."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    invalidate_caches()


def load(reference: str, *parameters: str) -> Any:
    """The named object. Given `parameters`, it must be callable with that many arguments."""
    module, _, name = reference.partition(":")
    with showing_faults(reference):
        exists = all(find_spec(".".join(module.split(".")[: n + 1])) for n in range(module.count(".") + 1))
        found = import_module(module) if exists else None
    if found is None:
        raise UserError(f"{reference}: there is no {module.replace('.', '/')}.py beside params.yaml")
    if not hasattr(found, name):
        public = [each for each in vars(found) if not each.startswith("_")]
        raise UserError(f"{reference}: {found.__file__} has no '{name}'; {nearest(name, public)}")
    try:
        if parameters:
            inspect.signature(getattr(found, name)).bind(*parameters)
    except TypeError as error:
        raise UserError(f"{reference} must take ({', '.join(parameters)}): {error}") from error
    return getattr(found, name)


@contextmanager
def showing_faults(reference: str) -> Iterator[None]:
    """A fault in the user's code is theirs to find, so they get its traceback."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        traceback.print_exc()
        raise UserError(f"{reference} raised {type(error).__name__}, as shown above") from error
