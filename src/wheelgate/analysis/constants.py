"""The value of a constant, as text, followed through imports and other constants."""

import ast
from typing import NamedTuple

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.source import Source, UnreadableError, parse

_MAX_HOPS = 4
_MAX_SUBSTITUTIONS = 20


class Constant(NamedTuple):
    """`value` is None if the file that should define it cannot be read."""

    value: str | None
    path: str
    line: int | None


class _Bindings(NamedTuple):
    # Each value in source order, by name. A class's attributes are `Class.NAME`.
    assigned: dict[str, list[tuple[str, int]]]
    # The level and the dotted origin of each imported name. `*` has all the star imports.
    imported: dict[str, list[tuple[int, str]]]


def constant_of(contents: Contents, dotted_name: str, hops: int = _MAX_HOPS) -> Constant | None:
    """None if nothing in the wheel assigns it."""
    parts = dotted_name.split(".")
    modules = (contents.modules.get(".".join(parts[:length])) for length in range(len(parts) - 1, 0, -1))
    module = next(filter(None, modules), None)
    if module is None or module.source is None or hops < 0:
        return None
    if (bindings := contents.fact(module.source, _bindings)) is None:
        return Constant(None, module.source, None)
    name = dotted_name.removeprefix(f"{module.name}.")
    if values := bindings.assigned.get(name):
        resolved = [
            _resolved(contents, module.name, value, hops if len(values) == 1 else 0) for value, _ in values
        ]
        return Constant(", then ".join(resolved), module.source, values[-1][1])
    head, dot, rest = name.partition(".")
    origins = bindings.imported.get(head) or [
        (n, f"{star}.{head}") for n, star in bindings.imported.get("*", [])
    ]
    package = module.name.split(".") if module.is_package else module.name.split(".")[:-1]
    for level, origin in reversed(origins):
        anchor = package[: len(package) - level + 1] if level else []
        if found := constant_of(contents, ".".join([*anchor, origin.lstrip(".")]) + dot + rest, hops - 1):
            return found
    return None


def _resolved(contents: Contents, module: str, value: str, hops: int) -> str:
    """`(MAJOR, MINOR)` changes when MINOR does, so names give way to their values."""
    remaining = _MAX_SUBSTITUTIONS

    class Substitute(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name | ast.Attribute) -> ast.AST:
            nonlocal remaining
            remaining -= 1
            other = (
                constant_of(contents, f"{module}.{ast.unparse(node)}", hops - 2) if remaining >= 0 else None
            )
            return ast.Name(other.value) if other and other.value else self.generic_visit(node)

        visit_Attribute = visit_Name

    return value if hops < 2 else ast.unparse(Substitute().visit(parse(f"({value})").body[0]))


def _bindings(source: Source) -> _Bindings:
    bindings = _Bindings({}, {})
    try:
        _collect(source.outline, "", bindings)
    except ValueError as error:
        raise UnreadableError("it holds a number too long to compare") from error
    return bindings


def _collect(parent: ast.AST, prefix: str, bindings: _Bindings) -> None:
    for node in ast.iter_child_nodes(parent):
        match node:
            case ast.Assign():
                for target in node.targets:
                    _assign(target, node.value, prefix, bindings)
            case ast.AnnAssign(value=ast.expr() as value):
                _assign(node.target, value, prefix, bindings)
            case ast.AugAssign():
                _assign(node.target, ast.BinOp(node.target, node.op, node.value), prefix, bindings)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name) as changed)) as call) if (
                prefix + name in bindings.assigned
            ):
                _assign(changed, call, prefix, bindings)
            case ast.ImportFrom():
                for alias in node.names:
                    origin = (node.module or "") + ("" if alias.name == "*" else f".{alias.name}")
                    bindings.imported.setdefault(alias.asname or alias.name, []).append((node.level, origin))
            case ast.Import():
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    bindings.imported[alias.asname or top] = [(0, alias.name if alias.asname else top)]
            case ast.ClassDef():
                _collect(node, f"{prefix}{node.name}.", bindings)
            case ast.If() | ast.Try() | ast.ExceptHandler() | ast.With():
                _collect(node, prefix, bindings)


def _assign(target: ast.expr, value: ast.expr, prefix: str, bindings: _Bindings) -> None:
    if isinstance(target, ast.Name):
        if isinstance(value, ast.Set):
            value = ast.Set(sorted(value.elts, key=ast.unparse))
        bindings.assigned.setdefault(prefix + target.id, []).append((ast.unparse(value), target.lineno))
    elif isinstance(target, ast.Subscript):
        _assign(target.value, ast.Dict([target.slice], [value]), prefix, bindings)
    elif isinstance(target, ast.Tuple | ast.List):
        paired = isinstance(value, ast.Tuple | ast.List) and len(value.elts) == len(target.elts)
        for position, each in enumerate(target.elts):
            _assign(each, getattr(value, "elts", [])[position] if paired else value, prefix, bindings)
