"""Short hashes of values, files and code: what every cache here is keyed by."""

import ast
import hashlib
import json
from functools import lru_cache
from pathlib import Path

from skipbench.errors import UserError

PACKAGE = Path(__file__).resolve().parent
# A process goes on running the code that it has imported, so it must not hash a later edit.
_first_seen: dict[Path, str] = {}


def hash_value(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def hash_file(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def hash_code(*modules: str) -> str:
    """The modules and all that they import from this package, apart from comments and docstrings."""
    code: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        path = PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
        if module not in code and module.startswith("skipbench.") and path.is_file():
            code[module], imported = _parse(path.read_text(encoding="utf-8"))
            if _first_seen.setdefault(path, code[module]) != code[module]:
                raise UserError(f"The code of {module} was edited while this job ran. Run it again")
            waiting += imported
    return hash_value(code)


@lru_cache(maxsize=512)
def _parse(source: str) -> tuple[str, list[str]]:
    """A hash of the code without its prose, and every name it imports that may be a module."""
    imported: list[str] = []

    def plain(node: object) -> object:
        """Empty fields are left out, since each Python version adds some."""
        if isinstance(node, list):
            return [plain(item) for item in node if not _is_docstring(item)]
        if not isinstance(node, ast.AST):
            return repr(node)
        if isinstance(node, ast.Import):
            imported.extend(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            imported.extend([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
        return [type(node).__name__, {k: plain(v) for k, v in ast.iter_fields(node) if v not in (None, [])}]

    return hash_value(plain(ast.parse(source))), imported


def _is_docstring(statement: object) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
