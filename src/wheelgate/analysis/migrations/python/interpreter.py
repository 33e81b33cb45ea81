"""Walks statements in the order they would run, into helpers anywhere in the wheel.

A branch that depends on the database is walked both ways, and a loop over unknown values once.
"""

import ast
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Literal, Protocol

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.migrations.python import builtins
from wheelgate.analysis.migrations.python.builtins import TooMuchWorkError
from wheelgate.analysis.migrations.python.expressions import Evaluator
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
    forced,
    is_plain,
    items_of,
    options_of,
)
from wheelgate.analysis.migrations.steps import HOLE
from wheelgate.analysis.source import Source, UnreadableError

MAX_DEPTH = 12
# A migration may take this many steps of evaluation, and one more for each of its bytes.
BASE_FUEL = 50_000
# Known by name, even when the wheel under test is one of them.
FRAMEWORKS = frozenset({"alembic", "sqlalchemy", "sqlmodel", "django", "yoyo"})

Exit = Literal["return", "break", "continue"] | None
_MUTATORS = ("append", "extend", "insert", "update")


class Observer(Protocol):
    def called(self, term: Term) -> None:
        """Something that cannot be followed is called."""

    def discarded(self, term: Term) -> None:
        """It was called only for its effect."""

    def assigned(self, term: Term) -> None:
        """One of its attributes is set."""

    def gave_up(self, what: str) -> None: ...


class Interpreter(Evaluator):
    """Without `contents`, every import is foreign."""

    def __init__(self, contents: Contents | None = None) -> None:
        self._contents = contents
        self._observer: Observer | None = None
        self._modules: dict[str, Scope | None] = {}
        self._bodies: dict[ast.AST, list[ast.stmt]] = {}
        self._stack: list[ast.AST] = []

    def load(self, source: Source, path: str = "") -> Scope:
        """A migration's module, with a fresh allowance of fuel."""
        self.fuel = BASE_FUEL + len(source.content)
        return self._module_scope(source, path)

    @contextmanager
    def observed_by(self, observer: Observer | None) -> Iterator[None]:
        previous, self._observer = self._observer, observer
        try:
            yield
        finally:
            self._observer = previous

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
            if imported.partition(".")[0] in FRAMEWORKS and name[0].isupper():
                return self.attribute(self._imported(imported), name)
        return Term("builtins", (Link(name),))

    def member_of_module(self, module: Module, name: str) -> object:
        if self._contents and f"{module.name}.{name}" in self._contents.modules:
            return Module(f"{module.name}.{name}")
        scope = self._scope_of(module.name)
        value = self.look_up(name, scope) if scope else None
        if scope is None or (isinstance(value, Term) and value.root == "builtins"):
            return Term(module.name, (Link(name),))
        return value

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
            with self._keeping_reserve(f"the rest of {function.name}()", scope):
                if self._block(self.body_of(function), scope) is None:
                    scope.results.append(None)
        finally:
            self._stack.pop()
        if scope.yielded:
            return either(scope.yielded) if function.is_decorated("contextmanager") else scope.yielded
        return either(scope.results)

    @contextmanager
    def _keeping_reserve(self, what: str, scope: Scope) -> Iterator[None]:
        """One endless helper or loop must not hide the steps that come after it."""
        reserve = max(self.fuel, 0) // 8
        self.fuel -= reserve
        try:
            yield
        except TooMuchWorkError:
            if self._observer is None:
                raise
            self._observer.gave_up(f"{what}, which is too long to follow")
            scope.results.append(UNKNOWN)
        finally:
            self.fuel += reserve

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

    def bind(self, target: ast.expr, value: object, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                scope.names[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                for position, each in enumerate(targets):
                    fitting = [
                        option
                        for option in options_of(value)
                        if not isinstance(option, list | tuple) or len(option) == len(targets)
                    ]
                    self.bind(each, either(builtins.item(o, position) for o in fitting or [UNKNOWN]), scope)
            case ast.Starred(inner):
                self.bind(inner, UNKNOWN, scope)
            case ast.Subscript(owner, key) if not scope.lazy:
                entries, index = self.evaluate(owner, scope), self.evaluate(key, scope)
                if isinstance(entries, dict):
                    entries[index if is_plain(index) else HOLE] = value
            case ast.Attribute(owner) if self._observer:
                if isinstance(term := self.evaluate(owner, scope), Term):
                    self._observer.assigned(term)

    def _block(self, body: list[ast.stmt], scope: Scope) -> Exit:
        for statement in body:
            self.spend()
            if not self._simple(statement, scope) and (leaving := self._control(statement, scope)):
                return leaving
        return None

    def _simple(self, node: ast.stmt, scope: Scope) -> bool:
        match node:
            case ast.Expr(value):
                self._for_effect(value, scope)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), _, ast.expr() as value
            ) if scope.lazy and name not in scope.names:
                scope.names[name] = Deferred(partial(self._quietly, partial(self.evaluate, value, scope)))
            case ast.Assign(targets, value):
                result = self.evaluate(value, scope)
                for target in targets:
                    self.bind(target, result, scope)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self.bind(target, self.evaluate(value, scope), scope)
            case ast.AugAssign(target, operator, value):
                self.bind(target, self.evaluate(ast.BinOp(target, operator, value), scope), scope)
            case ast.Import() | ast.ImportFrom():
                self._import(node, scope)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                scope.names[name] = Function(node, scope)
            case ast.ClassDef(name):
                scope.names[name] = Deferred(partial(self._quietly, partial(self._class, node, scope)))
            case _:
                return False
        return True

    def _for_effect(self, node: ast.expr, scope: Scope) -> None:
        if scope.lazy and getattr(getattr(node, "func", None), "attr", None) not in _MUTATORS:
            return
        for result in options_of(self.evaluate(node, scope)):
            if self._observer and isinstance(result, Term) and result.last.is_call:
                self._observer.discarded(result)

    def _quietly(self, compute: Callable[[], object]) -> object:
        with self.observed_by(None):
            return compute()

    def _class(self, node: ast.ClassDef, scope: Scope) -> Class:
        inner = scope.child(lazy=True)
        self._block(node.body, inner)
        return Class(
            node.name, inner, [each for base in node.bases for each in options_of(self.evaluate(base, scope))]
        )

    def _control(self, node: ast.stmt, scope: Scope) -> Exit:
        match node:
            case ast.If(test, body, orelse):
                known = builtins.truth(self.evaluate(test, scope))
                return (
                    self._branches([body, orelse], scope)
                    if known is None
                    else self._block(body if known else orelse, scope)
                )
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for each in items:
                    entered = self.evaluate(each.context_expr, scope)
                    if each.optional_vars:
                        self.bind(each.optional_vars, entered, scope)
                return self._block(body, scope)
            case ast.For() | ast.AsyncFor():
                with self._keeping_reserve("the rest of a loop", scope):
                    self._loop(node, scope)
            case ast.While(test, body, orelse):
                self.evaluate(test, scope)
                self._branches([body, orelse], scope)
            case ast.Try(body, handlers, orelse, last) | ast.TryStar(body, handlers, orelse, last):
                leaving = self._branches(
                    [body + orelse, *(handler.body for handler in handlers)], scope, chained=True
                )
                return self._block(last, scope) or leaving
            case ast.Match(subject, cases):
                self.evaluate(subject, scope)
                self._branches([*(case.body for case in cases), []], scope)
            case ast.Return(value):
                scope.results.append(self.evaluate(value, scope))
                return "return"
            case ast.Raise():
                return "return"
            case ast.Break() | ast.Continue():
                return "break" if isinstance(node, ast.Break) else "continue"
        return None

    def _loop(self, node: ast.For | ast.AsyncFor, scope: Scope) -> None:
        for value in items_of(self.evaluate(node.iter, scope)):
            self.bind(node.target, value, scope)
            if isinstance(value, Term) and value.last.name in ("[]", ""):  # There may be none at all.
                self._branches([node.body, []], scope)
            elif self._block(node.body, scope) in ("break", "return"):
                return
        self._branches([node.orelse, []], scope)

    def _branches(self, bodies: list[list[ast.stmt]], scope: Scope, chained: bool = False) -> Exit:
        """Walks each, and leaves every name with the values that any of them may give it."""
        before = scope.names
        outcomes: list[tuple[Exit, dict[str, object]]] = []
        for body in bodies:
            scope.names = dict(outcomes[0][1] if chained and outcomes else before)
            self.spend(len(before) // 50)
            outcomes.append((self._block(body, scope), scope.names))
        going_on = [names for leaving, names in outcomes if leaving != "return"] or [before]
        scope.names = dict(going_on[0])
        for names in going_on[1:]:
            for name, value in names.items():
                if scope.names.setdefault(name, value) is not value:
                    scope.names[name] = Deferred(partial(_merged, scope.names[name], value))
        exits = {leaving for leaving, _ in outcomes}
        return None if None in exits else "continue" if "continue" in exits else min(filter(None, exits))


def _merged(one: object, other: object) -> object:
    return either([forced(one), forced(other)])
