"""Reads the names that a module and its classes bind, from the file's outline."""

import ast
from itertools import islice
from typing import Literal

from msgspec.structs import replace

from wheelgate.analysis.api.expressions import (
    decorator_of,
    dotted,
    field_of,
    filler_in,
    flags_of,
    function_of,
    is_callable_type,
    is_main_guard,
    last_part,
    picks_old_version,
    unsubscripted,
    value_of,
)
from wheelgate.analysis.api.facts import Binding, Class, Deferred, Field, Function, Import, Scope, Value
from wheelgate.analysis.api.listing import NameLists, attached_by
from wheelgate.analysis.api.skeleton import skeleton_of
from wheelgate.analysis.outline import without_tables
from wheelgate.analysis.source import Source, UnreadableError, parse

# Whether a statement runs on load: always, on some machines, or only for a type checker.
_Reach = Literal["always", "sometimes", "checker"]

_SCRATCH = Value(form="scratch")
_TYPE_CHECKING = frozenset({"TYPE_CHECKING", "MYPY", "MYPY_CHECK_RUNNING"})
# Decorators whose function adds to an earlier one of the same name.
_ADDITIONS = frozenset({"setter", "getter", "deleter", "register", "expression", "comparator"})


def scope_of(source: Source, is_stub: bool) -> Scope:
    """For `Contents.fact`. Top-level functions and classes stay deferred until `bindings_of` is asked."""
    block = _Block(is_stub, "", {})
    skeleton, deferred = skeleton_of(without_tables(source.split[0]))
    try:
        tree, block.deferred = parse(skeleton), deferred
    except UnreadableError:
        tree = source.outline
    block.read(tree.body, "always")
    for hook in block.hooks:
        for name in block.lists.served_by(hook, source.body_of(hook)):
            block.declared.setdefault(name, [Value()])
    return Scope(
        bindings=_frozen(block.bindings),
        declared=_frozen(block.declared),
        stars=tuple(block.stars),
        declared_stars=tuple(block.declared_stars),
        listing=block.lists.listing,
        filled_by=block.filled_by,
        reimported=frozenset(block.reimported),
        lines=block.lines,
    )


def bindings_of(scope: Scope, name: str, is_stub: bool) -> tuple[Binding, ...]:
    """A name's alternatives, none of them deferred. Raises UnreadableError."""
    alternatives = scope.bindings[name]
    if not any(isinstance(each, Deferred) for each in alternatives):
        return alternatives
    if name not in scope.parsed:
        block = _Block(is_stub, "", scope.lines)
        for each in alternatives:
            if isinstance(each, Deferred):
                block.offset = each.line - 1
                block.read(parse(each.text).body, "always")
            else:
                block.bindings.setdefault(name, []).append(each)
        scope.parsed[name] = tuple(block.bindings.get(name, [Value()]))
    return scope.parsed[name]


class _Block:
    """The body of a module, or of the class whose qualified name and a dot are `prefix`."""

    def __init__(
        self, is_stub: bool, prefix: str, lines: dict[str, tuple[int, int]], offset: int = 0
    ) -> None:
        self.is_stub = is_stub
        self.offset = offset
        self.deferred: dict[int, Deferred] = {}
        self.prefix = prefix
        self.lines = lines
        self.bindings: dict[str, list[Binding]] = {}
        self.declared: dict[str, list[Binding]] = {}
        self.stars: list[str] = []
        self.declared_stars: list[str] = []
        self.fields: dict[str, Field] = {}
        self.reimported: set[str] = set()
        self.hooks: list[ast.FunctionDef] = []
        self.lists = NameLists()
        self.filled_by: str | None = None

    def read(self, body: list[ast.stmt], reach: _Reach) -> None:
        for node in body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                self._function(node, reach)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node, reach)
            elif isinstance(node, ast.Assign):
                for target in node.targets:
                    self._assign(target, node.value, node, reach)
            elif isinstance(node, ast.AnnAssign):
                self._assign(node.target, node.value, node, reach)
            elif isinstance(node, ast.ClassDef):
                self._bind(node.name, self.deferred.get(node.lineno) or self._class(node), node, reach)
            elif isinstance(node, ast.If):
                self._if(node, reach)
            else:
                self._other(node, reach)

    def _bind(self, name: str, binding: Binding, node: ast.stmt, reach: _Reach) -> None:
        known = (self.declared if reach == "checker" else self.bindings).setdefault(name, [])
        if reach == "always" and not (known and _adds_to(known[-1], binding)):
            known.clear()
        known.append(binding)
        if len(known) == 1 or isinstance(binding, Function | Class):
            self.lines[self.prefix + name] = (self.offset + node.lineno, self.offset + (node.end_lineno or 0))

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef, reach: _Reach) -> None:
        function = function_of(node)
        if node.name == "__getattr__" and not self.prefix and isinstance(node, ast.FunctionDef):
            self.hooks.append(node)
        for decorator in function.decorators:
            owner = decorator.name.partition(".")[0]
            if decorator.last == "default" and (field := self.fields.get(owner)):
                self.fields[owner] = replace(field, optional=True)
            if decorator.last in _ADDITIONS and owner == node.name and owner in self.bindings:
                return
        self._bind(node.name, function, node, reach)

    def _class(self, node: ast.ClassDef) -> Class:
        body = _Block(self.is_stub, f"{self.prefix}{node.name}.", self.lines, self.offset)
        body.read(node.body, "always")
        metaclass = next((each.value for each in node.keywords if each.arg == "metaclass"), None)
        return Class(
            members=_frozen(body.declared | body.bindings),
            bases=tuple(dotted(unsubscripted(base)) or "?" for base in node.bases),
            metaclass=(dotted(metaclass) or "?") if metaclass else None,
            flags=flags_of(node.keywords),
            decorators=tuple(map(decorator_of, node.decorator_list)),
            fields=tuple(body.fields.values()),
            filled_by=body.filled_by,
        )

    def _import(self, node: ast.Import | ast.ImportFrom, reach: _Reach) -> None:
        for alias in node.names:
            explicit = alias.asname == alias.name
            if isinstance(node, ast.Import):
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                self._bind(alias.asname or module, Import(module, None, explicit), node, reach)
                continue
            module = "." * node.level + (node.module or "")
            if alias.name == "*":
                (self.declared_stars if reach == "checker" else self.stars).append(module)
                continue
            name = alias.asname or alias.name
            if name in self.bindings:
                self.reimported.add(name)
            self._bind(name, Import(module, alias.name, explicit), node, reach)
            if name == "__all__":
                self.lists.include("__all__")

    def _assign(self, target: ast.expr, value: ast.expr | None, node: ast.stmt, reach: _Reach) -> None:
        match target:
            case ast.Name(name):
                self._assign_name(name, value, node, reach)
            case ast.Tuple(items) | ast.List(items):
                for item in items:
                    self._assign(item, ast.Constant(None), node, reach)
                for name, lazy in attached_by(value) if isinstance(value, ast.Call) else ():
                    self._bind(name, lazy, node, "checker")
            case ast.Subscript(ast.Call() as call):
                self.filled_by = self.filled_by or filler_in(call)
            case ast.Starred(inner):
                self._assign(inner, value, node, reach)

    def _assign_name(self, name: str, value: ast.expr | None, node: ast.stmt, reach: _Reach) -> None:
        annotation = node.annotation if isinstance(node, ast.AnnAssign) else None
        if self.prefix and (field := field_of(name, annotation, value)):
            self.fields[name] = field
        if value is None:
            if name not in self.bindings:
                unbound = reach if self.prefix or self.is_stub else "checker"
                plain = self.is_stub or is_callable_type(annotation)
                self._bind(name, Value(form="other" if plain else "annotation"), node, unbound)
            return
        self.lists.assign(name, value, certain=reach == "always")
        if name == "__slots__":
            for slot in self.lists.evaluate(value).names:
                self.declared.setdefault(slot, [Value(form="annotation")])
        if dotted(value) != name or name not in self.bindings:
            self._bind(name, value_of(value), node, reach)

    def _if(self, node: ast.If, reach: _Reach) -> None:
        branch: _Reach = "checker" if reach == "checker" else "sometimes"
        test, taken, other = node.test, node.body, node.orelse
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            test, taken, other = test.operand, other, taken
        if last_part(dotted(test)) in _TYPE_CHECKING or getattr(test, "value", None) is False:
            self.read(taken, branch if self.is_stub else "checker")
            self.read(other, branch)
        elif is_main_guard(test):
            self.read(other, branch)
        elif (is_legacy := picks_old_version(test)) is not None:
            self.read(other if is_legacy else taken, branch)
            self._read_as_scratch(taken if is_legacy else other, branch)
        else:
            self._scratch([each.target for each in ast.walk(test) if isinstance(each, ast.NamedExpr)], node)
            self.read([*node.body, *node.orelse], branch)

    def _other(self, node: ast.stmt, reach: _Reach) -> None:
        branch: _Reach = "checker" if reach == "checker" else "sometimes"
        match node:
            case ast.Expr(ast.Call() as call):
                self.lists.call(call)
                self.filled_by = self.filled_by or filler_in(call)
            case ast.Expr(ast.NamedExpr(target, value)):
                self._assign(target, value, node, reach)
            case ast.AugAssign(ast.Name(name), operator, value):
                self.lists.extend(name, value if isinstance(operator, ast.Add) else None)
            case ast.Try() | ast.TryStar():
                handlers = [each for handler in node.handlers for each in handler.body]
                self.read([*node.body, *node.orelse, *handlers, *node.finalbody], branch)
            case ast.With(items, body):
                self._scratch([item.optional_vars for item in items if item.optional_vars], node)
                self.read(body, branch)
            case ast.For() | ast.While():
                self._scratch([node.target] if isinstance(node, ast.For) else [], node)
                self._read_as_scratch([*node.body, *node.orelse], branch)
            case ast.Match(_, cases):
                self.read([each for case in cases for each in case.body], branch)
            case ast.Delete(targets):
                self._delete(targets, node, reach)
            case _ if type(node).__name__ == "TypeAlias":  # New in Python 3.12.
                self._bind(vars(node)["name"].id, Value(), node, reach)

    def _read_as_scratch(self, body: list[ast.stmt], reach: _Reach) -> None:
        """Nobody relies on a name that only a loop binds, or only a branch for old versions."""
        before = len(self.bindings)
        self.read(body, reach)
        for name in list(islice(reversed(self.bindings), max(len(self.bindings) - before, 0))):
            self.bindings[name] = [_SCRATCH]

    def _scratch(self, targets: list[ast.expr], node: ast.stmt) -> None:
        for name in _names_in(targets):
            self._bind(name, _SCRATCH, node, "sometimes")

    def _delete(self, targets: list[ast.expr], node: ast.stmt, reach: _Reach) -> None:
        for name in _names_in(targets):
            if reach == "always":
                self.bindings.pop(name, None)
            elif reach == "sometimes":
                self._bind(name, _SCRATCH, node, "always")


def _names_in(targets: list[ast.expr]) -> list[str]:
    nodes = (each for target in targets for each in ast.walk(target))
    return [each.id for each in nodes if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load)]


def _adds_to(earlier: Binding, later: Binding) -> bool:
    """Whether `earlier` is an overload, or may prove to be one."""
    if isinstance(earlier, Deferred):
        return isinstance(later, Deferred)
    return isinstance(earlier, Function) and any(each.last == "overload" for each in earlier.decorators)


def _frozen(bindings: dict[str, list[Binding]]) -> dict[str, tuple[Binding, ...]]:
    return {name: tuple(alternatives) for name, alternatives in bindings.items()}
