"""Follows the statements that build `__all__`, and the tables behind a module's `__getattr__`."""

import ast
from collections.abc import Iterator

from wheelgate.analysis.api.expressions import dotted, last_part, string_of
from wheelgate.analysis.api.facts import Import, Listing

_COPIERS = frozenset({"list", "tuple", "sorted", "set", "frozenset"})
_UNKNOWN = Listing(complete=False)


class NameLists:
    """The module's variables that hold names: `__all__`, and whatever it may be built from."""

    def __init__(self) -> None:
        self._assigned: dict[str, ast.expr] = {}
        self._pieces: list[Listing] = []
        self._removed: set[str | None] = set()

    @property
    def listing(self) -> Listing | None:
        if not self._pieces:
            return None
        whole = _joined(self._pieces)
        return Listing(whole.names - self._removed, whole.includes, whole.complete)

    def assign(self, name: str, value: ast.expr, *, certain: bool) -> None:
        if name != "__all__":
            self._assigned[name] = value
        elif certain and not any(dotted(each) == name for each in ast.walk(value) if type(each) is ast.Name):
            self._pieces = [self.evaluate(value)]
        else:
            self.extend(name, value)

    def extend(self, name: str, value: ast.expr | None) -> None:
        """None stands for names that cannot be known."""
        if name == "__all__":
            self._pieces.append(self.evaluate(value))
        elif name in self._assigned:
            self._assigned[name] = ast.BinOp(self._assigned[name], ast.Add(), value or ast.Constant(None))

    def call(self, call: ast.Call) -> None:
        name, _, method = (dotted(call.func) or "").rpartition(".")
        argument = call.args[-1] if call.args else ast.Constant(None)
        if name == "__all__" and method == "remove":
            self._removed.add(string_of(argument))
        elif method in ("append", "insert", "add"):
            self.extend(name, ast.List([argument]))
        elif method in ("extend", "update"):
            self.extend(name, argument)

    def include(self, name: str) -> None:
        self._pieces.append(Listing(includes=(name,)))

    def evaluate(self, node: ast.expr | None) -> Listing:
        pieces, pending, seen = [], [node], {"__all__"}
        while pending:
            match pending.pop():
                case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Dict(items):
                    pending += [item.value for item in items if isinstance(item, ast.Starred)]
                    names = [_name_in(item) for item in items if not isinstance(item, ast.Starred)]
                    pieces.append(Listing(frozenset(filter(None, names)), complete=None not in names))
                case ast.BinOp(left, ast.Add() | ast.BitOr(), right):
                    pending += [right, left]
                case ast.Call(ast.Name(copier), [inner]) if copier in _COPIERS:
                    pending.append(inner)
                case ast.Call(ast.Attribute(inner, "copy" | "keys"), []):
                    pending.append(inner)
                case ast.Call(ast.Attribute(ast.Constant(str(text)), "split"), []):
                    pieces.append(Listing(frozenset(text.split())))
                case ast.Name(name) if name in seen or name in self._assigned:
                    pending += [] if name in seen else [self._assigned[name]]
                    seen.add(name)
                case other:
                    reference = dotted(other)
                    pieces.append(Listing(includes=(reference,)) if reference else _UNKNOWN)
        return _joined(pieces)

    def served_by(self, hook: ast.FunctionDef, body: list[ast.stmt]) -> Iterator[str]:
        """The names that a `__getattr__` compares its argument with, or looks it up among."""
        asked = next((each.arg for each in [*hook.args.posonlyargs, *hook.args.args]), None)
        for node in ast.walk(ast.Module(body, [])):
            match node:
                # A branch that only raises explains a removal.
                case ast.If(ast.Compare(ast.Name(name), [ast.Eq() | ast.In()], [other]), branch) if (
                    name == asked and not isinstance(branch[-1], ast.Raise)
                ):
                    yield from [text] if (text := string_of(other)) else self.evaluate(other).names
                case ast.Assign(value=found) | ast.Return(value=found) | ast.NamedExpr(value=found):
                    yield from self.evaluate(_table_in(found, asked)).names


def attached_by(call: ast.Call) -> Iterator[tuple[str, Import]]:
    """The names in `lazy_loader.attach(__name__, submod_attrs={"module": ["name"]})`."""
    if last_part(dotted(call.func)) != "attach":
        return
    for table in [*call.args, *(keyword.value for keyword in call.keywords)]:
        if isinstance(table, ast.Dict):
            for module, names in zip(table.keys, table.values, strict=True):
                for name in NameLists().evaluate(names).names if string_of(module) else ():
                    yield name, Import(f".{string_of(module)}", name, explicit=True)


def _table_in(node: ast.expr | None, key: str | None) -> ast.expr | None:
    match node:
        case ast.Subscript(table, ast.Name(name)) | ast.Call(
            ast.Attribute(table, "get"), [ast.Name(name), *_]
        ):
            return table if name == key else None
    return None


def _name_in(item: ast.expr | None) -> str | None:
    if isinstance(item, ast.Attribute) and item.attr == "__name__":
        return last_part(dotted(item.value)) or None
    return string_of(item)


def _joined(pieces: list[Listing]) -> Listing:
    return Listing(
        frozenset(name for piece in pieces for name in piece.names),
        tuple(name for piece in pieces for name in piece.includes),
        all(piece.complete for piece in pieces),
    )
