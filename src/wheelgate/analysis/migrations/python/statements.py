"""Walks statements in the order they would run.

A branch that depends on the database is walked both ways, and a loop over unknown values once.
"""

import ast
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Literal, Protocol

from wheelgate.analysis.migrations.python import builtins
from wheelgate.analysis.migrations.python.builtins import TooMuchWorkError
from wheelgate.analysis.migrations.python.expressions import Evaluator
from wheelgate.analysis.migrations.python.values import (
    UNKNOWN,
    Class,
    Deferred,
    Function,
    Scope,
    Term,
    either,
    forced,
    is_plain,
    items_of,
    options_of,
)
from wheelgate.analysis.migrations.steps import HOLE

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


class Walker(Evaluator):
    _observer: Observer | None = None

    @abstractmethod
    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None: ...

    @contextmanager
    def observed_by(self, observer: Observer | None) -> Iterator[None]:
        previous, self._observer = self._observer, observer
        try:
            yield
        finally:
            self._observer = previous

    @contextmanager
    def _reserving_fuel(self) -> Iterator[None]:
        """One endless helper, loop or import must not hide the steps that come after it."""
        reserve = max(self.fuel, 0) // 8
        self.fuel -= reserve
        try:
            yield
        finally:
            self.fuel += reserve

    @contextmanager
    def _or_giving_up(self, what: str, scope: Scope) -> Iterator[None]:
        try:
            with self._reserving_fuel():
                yield
        except TooMuchWorkError:
            if self._observer is None:
                raise
            self._observer.gave_up(f"{what}, which is too long to follow")
            scope.results.append(UNKNOWN)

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
                with self._or_giving_up("the rest of a loop", scope):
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
