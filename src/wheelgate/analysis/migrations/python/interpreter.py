"""Follows calls and imports, into helpers anywhere in the wheel."""

import ast
import builtins as python_builtins
import sys
from contextlib import suppress
from functools import partial

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.migrations.python import builtins
from wheelgate.analysis.migrations.python.statements import Walker
from wheelgate.analysis.migrations.python.values import (
    UNKNOWN,
    Class,
    Deferred,
    Function,
    Link,
    Module,
    Scope,
    Term,
    either,
)
from wheelgate.analysis.migrations.steps import HOLE
from wheelgate.analysis.source import Source, UnreadableError

MAX_DEPTH = 12
# A migration may take this many steps of evaluation, and one more for each of its bytes.
BASE_FUEL = 50_000
# Known by name, even when the wheel under test is one of them.
FRAMEWORKS = frozenset({"alembic", "sqlalchemy", "sqlmodel", "django", "yoyo"})
_BUILT_IN = frozenset({*vars(python_builtins), "__file__"})
# The root of a name whose binding is not in sight. Like any stranger, it may touch the database.
_UNTRACED = "?"


class Interpreter(Walker):
    """Without `contents`, every import is foreign."""

    def __init__(self, contents: Contents | None = None) -> None:
        self._contents = contents
        self._modules: dict[str, Scope | None] = {}
        self._bodies: dict[ast.AST, list[ast.stmt]] = {}
        self._stack: list[ast.AST] = []

    def load(self, source: Source, path: str = "") -> Scope:
        """A migration's module, with a fresh allowance of fuel."""
        self.fuel = BASE_FUEL + len(source.content)
        return self._module_scope(source, path)

    def _module_scope(self, source: Source, path: str) -> Scope:
        scope = Scope(source, path, lazy=True)
        scope.names["__name__"] = path.removesuffix(".py").replace("/", ".")
        with self.observed_by(None):
            self._block(source.outline.body, scope)
        return scope

    def look_up(self, name: str, scope: Scope) -> object:
        while name not in scope.names and scope.parent:
            scope = scope.parent
        if name in scope.names:
            return scope.get(name)
        for imported in scope.star_imports:
            if (other := self._scope_of(imported)) and name in other.names:
                return other.get(name)
        if name in _BUILT_IN:
            return Term("builtins", (Link(name),))
        for imported in scope.star_imports:
            if imported.partition(".")[0] in FRAMEWORKS and (name[0].isupper() or imported == "alembic.op"):
                return self.attribute(self._imported(imported), name)
        return Term(_UNTRACED, (Link(name),))

    def member_of_module(self, module: Module, name: str) -> object:
        if self._contents and f"{module.name}.{name}" in self._contents.modules:
            return Module(f"{module.name}.{name}")
        # A module such as the application's settings may do far more on load than the migration does.
        with suppress(builtins.TooMuchWorkError), self._reserving_fuel():
            if scope := self._scope_of(module.name):
                value = self.look_up(name, scope)
                if not (isinstance(value, Term) and value.root in ("builtins", _UNTRACED)):
                    return value
        return Term(module.name, (Link(name),))

    def _scope_of(self, name: str) -> Scope | None:
        if name not in self._modules and self._contents:
            self._modules[name] = None
            module = self._contents.modules.get(name)
            if module and module.source:
                with suppress(UnreadableError):  # Calls into it then count as unread.
                    self._modules[name] = self._module_scope(
                        self._contents.source(module.source), module.source
                    )
        return self._modules.get(name)

    def _imported(self, name: str) -> object:
        root, *rest = name.split(".")
        foreign = root in FRAMEWORKS or root in sys.stdlib_module_names
        if self._contents and name in self._contents.modules and not foreign:
            return Module(name)
        return Term(root, tuple(map(Link, rest)))

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                scope.names[alias.asname or top] = self._imported(alias.name if alias.asname else top)
            return
        package = scope.path.split("/")[: -node.level] if node.level else []
        origin = ".".join(filter(None, [*package, node.module]))
        for alias in node.names:
            if alias.name == "*":
                scope.star_imports.append(origin)
            else:
                member = partial(self.attribute, self._imported(origin), alias.name)
                scope.names[alias.asname or alias.name] = Deferred(member)

    def call(self, callee: object, args: tuple[object, ...], kwargs: dict[str, object]) -> object:
        if isinstance(callee, Function):
            return self._follow(callee, (*callee.args, *args), {**callee.kwargs, **kwargs})
        if isinstance(callee, Class):
            return Term("", (Link(callee.name, args, kwargs),), callee)
        term = (callee if isinstance(callee, Term) else UNKNOWN).called(args, kwargs)
        if (
            term.root == "builtins"
            and term.last.name == "getattr"
            and isinstance(name := term.last.get("", 1), str)
        ):
            # A setting with a fallback is read as it is for those who leave it alone.
            is_setting = len(args) == 3 and isinstance(args[0], Term) and args[0].last.name == "settings"
            return args[2] if is_setting else self.attribute(args[0], name)
        result = builtins.call_function(term)
        if result is term and self._observer:
            self._observer.called(term)
            for callback in _callbacks(term):
                self.call(callback, (), {HOLE: UNKNOWN})
        return result

    def body_of(self, function: Function) -> list[ast.stmt]:
        node = function.node
        if isinstance(node, ast.Lambda):
            return [ast.Return(node.body)]
        if node not in self._bodies:
            self._bodies[node] = function.scope.source.body_of(node)
        return self._bodies[node]

    def _follow(self, function: Function, args: tuple[object, ...], kwargs: dict[str, object]) -> object:
        if len(self._stack) >= MAX_DEPTH or self._stack.count(function.node) > 1:
            if self._observer and function.node not in self._stack:
                self._observer.gave_up(f"{function.name}()")
            return UNKNOWN
        scope = self._frame(function, args, kwargs)
        self._stack.append(function.node)
        try:
            with self._or_giving_up(f"the rest of {function.name}()", scope):
                if self._block(self.body_of(function), scope) is None:
                    scope.results.append(None)
        finally:
            self._stack.pop()
        if scope.yielded:
            return either(scope.yielded) if function.is_decorated("contextmanager") else scope.yielded
        return either(scope.results)

    def _frame(self, function: Function, args: tuple[object, ...], kwargs: dict[str, object]) -> Scope:
        signature = function.node.args
        positional = [each.arg for each in (*signature.posonlyargs, *signature.args)]
        keywords = [each.arg for each in signature.kwonlyargs]
        scope = function.scope.child()
        scope.names = dict.fromkeys([*positional, *keywords], UNKNOWN)
        defaults = [
            *zip(reversed(positional), reversed(signature.defaults), strict=False),
            *zip(keywords, signature.kw_defaults, strict=True),
        ]
        # An unknown `**options` could override any default.
        for name, default in defaults if HOLE not in kwargs else []:
            scope.names[name] = Deferred(partial(self.evaluate, default, function.scope))
        extra = {name: value for name, value in kwargs.items() if name not in scope.names}
        scope.names.update(zip(positional, args, strict=False))
        scope.names.update({name: value for name, value in kwargs.items() if name not in extra})
        if signature.vararg:
            scope.names[signature.vararg.arg] = args[len(positional) :]
        if signature.kwarg:
            scope.names[signature.kwarg.arg] = extra
        return scope


def _callbacks(term: Term) -> list[Function]:
    """Functions handed to something that most likely calls them, such as `retry` or `run_sync`."""
    is_standard = term.root in sys.stdlib_module_names and term.last.name != "map"
    if is_standard or term.last.name[:1].isupper():
        return []
    return [each for each in term.last.args if isinstance(each, Function)]
