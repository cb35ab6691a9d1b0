"""Reduces a module's source to what can change its results."""

import ast
from dataclasses import dataclass
from importlib.util import resolve_name

from skipbench.hashing import hash_value

IMPORTERS = {"import_module", "__import__"}


@dataclass(frozen=True)
class Essence:
    """`imports` are (local name, dotted name) pairs. `texts` may name data files, with * for what varies."""

    hash: str
    imports: frozenset[tuple[str, str]]
    texts: frozenset[str]
    imports_by_computed_name: bool


def essence(source: bytes, package: str) -> Essence:
    """Without comments, docstrings, messages, annotations, and the imports that only those use."""
    tree = ast.parse(source)
    used_at_all = _names(tree)
    stripper = _Stripper(package)
    tree = stripper.visit(tree)
    dropped = used_at_all - _names(tree)
    imports = {(local, dotted) for local, dotted in stripper.imports if local not in dropped}
    computed = False
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and _called(call) in IMPORTERS:
            match call.args:
                case [ast.Constant(str(name)), *_]:
                    imports.add(("", resolve_name(name, package)))
                case _:
                    computed = True
    return Essence(hash_value(_plain(tree)), frozenset(imports), frozenset(_texts(tree)), computed)


class _Stripper(ast.NodeTransformer):
    def __init__(self, package: str) -> None:
        self.package, self.in_record = package, False
        self.imports: list[tuple[str, str]] = []

    def visit_Import(self, node: ast.Import) -> None:
        self.imports += [(each.asname or each.name.partition(".")[0], each.name) for each in node.names]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        module = resolve_name("." * node.level + (node.module or ""), self.package)
        self.imports += [(each.asname or each.name, f"{module}.{each.name}") for each in node.names]

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        return node.orelse if ast.unparse(node.test).endswith("TYPE_CHECKING") and not node.body else node

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        is_print = isinstance(node.value, ast.Call) and _called(node.value) == "print"
        # What a print calls may draw random numbers, so only its words are left out.
        return None if isinstance(node.value, ast.Constant) else self._worded(node, is_print)

    def _worded(self, node: ast.Expr, is_message: bool) -> ast.AST | None:
        if not is_message:
            return self.generic_visit(node)
        calls = [each for each in ast.walk(node.value) if isinstance(each, ast.Call)][1:]
        return ast.Expr(ast.Tuple([*calls], ast.Load())) if calls else None

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return ast.Raise(node.exc.func if isinstance(node.exc, ast.Call) else node.exc, None)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        return ast.Assert(node.test, None)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self._inside(node, record=False)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        bases = {ast.unparse(base) for base in node.bases}
        if "BaseSettings" in bases:
            # A record holds each setting's value, so its type, limits and default decide nothing.
            node.body = [each for each in node.body if not isinstance(each, ast.AnnAssign)]
        return self._inside(node, record=bool(node.decorator_list) or "NamedTuple" in bases)

    def _inside(self, node: ast.AST, record: bool) -> ast.AST:
        outer, self.in_record = self.in_record, record
        self.generic_visit(node)
        self.in_record = outer
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        value = node.value and self.visit(node.value)
        if self.in_record:  # There, having an annotation makes a field.
            return ast.AnnAssign(node.target, ast.Constant(None), value, 1)
        return value and ast.Assign([node.target], value)


def _called(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _texts(tree: ast.AST) -> set[str]:
    texts = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            texts.add(node.value)
        elif isinstance(node, ast.JoinedStr):
            texts.add("".join(str(p.value) if isinstance(p, ast.Constant) else "*" for p in node.values))
    return texts


def _plain(node: object) -> object:
    """Empty fields are left out, since each Python version adds some."""
    if isinstance(node, list):
        return [_plain(item) for item in node]
    if not isinstance(node, ast.AST):
        return repr(node)
    return [type(node).__name__, {k: _plain(v) for k, v in ast.iter_fields(node) if v not in (None, [])}]
