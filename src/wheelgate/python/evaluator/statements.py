"""Walks statements in the order they would run.

A branch that cannot be decided is walked both ways, and a loop over unknown values once.
"""

import ast
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from wheelgate.python.evaluator import operations
from wheelgate.python.evaluator.expressions import Evaluator
from wheelgate.python.evaluator.library import Observer
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.values import (
    HOLE,
    RAISES,
    UNKNOWN,
    ClassValue,
    Closure,
    Link,
    Native,
    Scope,
    Term,
    Value,
    either,
    is_plain,
    options_of,
)
from wheelgate.python.nodes import dotted

Exit = Literal["return", "break", "continue"] | None
_MUTATORS = ("append", "extend", "insert", "update", "add", "remove")


class Walker(Evaluator):
    _observer: Observer | None = None
    # How many branches that may not run hold the statement that is being walked.
    open_branches = 0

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

    def bind(self, target: ast.expr, value: Value, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                scope.names[name] = value
            case ast.Tuple(targets) | ast.List(targets) if value is RAISES:
                for each in targets:
                    self.bind(each, value, scope)
            case ast.Tuple(targets) | ast.List(targets):
                options = [option for option in options_of(value) if _may_unpack(option, len(targets))]
                for position, each in enumerate(targets):
                    self.bind(each, either(operations.item(o, position) for o in options or [UNKNOWN]), scope)
            case ast.Starred(inner):
                self.bind(inner, UNKNOWN, scope)
            case ast.Subscript(owner, key):
                entries, index = self.evaluate(owner, scope), self.evaluate(key, scope)
                if isinstance(entries, dict):
                    entries[index if is_plain(index) else HOLE] = value
                elif isinstance(entries, Term) and self._observer:
                    self._observer.stored(entries, index, value)
            case ast.Attribute(owner, name) if not scope.is_lazy:
                self.set_attribute(self.evaluate(owner, scope), name, value)

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        if isinstance(owner, Native):
            owner.set_attribute(name, value)
        elif isinstance(owner, Closure):
            owner.attributes[name] = value
            owner.name = value if name == "__name__" and isinstance(value, str) else owner.name
        elif isinstance(owner, Term) and owner.state:
            owner.state.attributes[name] = value
            if owner.state.base:
                owner.state.base.set_attribute(name, value)
        elif isinstance(owner, Term) and self._observer:
            self._observer.assigned(owner)

    def _block(self, body: list[ast.stmt], scope: Scope) -> Exit:
        for position, statement in enumerate(body):
            self.spend()
            is_simple = self._simple(statement, scope)
            if is_simple and self.library.trusts_tables and _has_raised(statement, scope):
                return "return"
            if not is_simple and (leaving := self._control(statement, scope)):
                return leaving
            if scope.results and not self.open_branches:  # The function may have returned by now.
                with self._in_branch():
                    return self._block(body[position + 1 :], scope)
        return None

    @contextmanager
    def _in_branch(self) -> Iterator[None]:
        self.open_branches += 1
        try:
            yield
        finally:
            self.open_branches -= 1

    def _simple(self, node: ast.stmt, scope: Scope) -> bool:
        match node:
            case ast.Expr(value):
                self._for_effect(value, scope)
            case ast.Assign(targets, value):
                result = self.evaluate(value, scope)
                for target in targets:
                    self.bind(target, result, scope)
            case ast.AnnAssign(target, annotation, optional):
                scope.annotations[getattr(target, "id", "")] = annotation
                if optional:
                    self.bind(target, self.evaluate(optional, scope), scope)
            case ast.AugAssign(target, operator, value):
                self._augment(target, operator, value, scope)
            case ast.Import() | ast.ImportFrom():
                self._import(node, scope)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                scope.names[name] = self._decorated(Closure(node, scope), node.decorator_list, scope)
            case ast.ClassDef():
                body = scope.child()
                with self.observed_by(None):
                    self._block(node.body, body)
                self._define_class(node, body, scope)
            case _:
                return False
        return True

    def _augment(self, target: ast.expr, operator: ast.operator, value: ast.expr, scope: Scope) -> None:
        """A list grows in place, so that it ends with what any branch may add."""
        if isinstance(operator, ast.Add) and isinstance(items := self.evaluate(target, scope), list):
            operations.call_method(items, Link("extend", (self.evaluate(value, scope),), {}))
        else:
            self.bind(target, self.evaluate(ast.BinOp(target, operator, value), scope), scope)

    def _for_effect(self, node: ast.expr, scope: Scope) -> None:
        is_call = isinstance(node, ast.Call)
        if scope.is_lazy and is_call and getattr(getattr(node, "func", None), "attr", None) not in _MUTATORS:
            return
        for result in options_of(self.evaluate(node, scope)):
            if self._observer and isinstance(result, Term) and result.last.is_call:
                self._observer.discarded(result)

    def _define_class(self, node: ast.ClassDef, body: Scope, scope: Scope) -> None:
        with self.observed_by(None):
            bases = [each for base in node.bases for each in options_of(self.evaluate(base, scope))]
            keywords = {each.arg or HOLE: self.evaluate(each.value, scope) for each in node.keywords}
        made = ClassValue(node.name, body, bases, keywords)
        scope.names[node.name] = self._decorated(made, node.decorator_list, scope)

    def _decorated(self, value: Value, decorators: list[ast.expr], scope: Scope) -> Value:
        """A decorator that cannot be followed is taken to leave what it decorates as it is."""
        with self.observed_by(None):
            for decorator in reversed([self.evaluate(each, scope) for each in decorators]):
                result = self.call(options_of(decorator)[0], (value,), {})
                is_modelled = isinstance(result, Term) and result.state and result.state.base
                value = result if is_modelled or isinstance(result, Closure | ClassValue | Native) else value
        return value

    def _holds(self, test: ast.expr, scope: Scope) -> bool | None:
        known = operations.truth(self.evaluate(test, scope))
        if known is None and scope.is_lazy:
            return scope.source.summary.constant_tests.get(test.lineno)
        return known

    def _control(self, node: ast.stmt, scope: Scope) -> Exit:
        match node:
            case ast.If(test, body, orelse):
                known = self._holds(test, scope)
                if known is None:
                    return self._branches([body, orelse], scope)
                return self._block(body if known else orelse, scope)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for each in items:
                    entered = self.evaluate(each.context_expr, scope)
                    if each.optional_vars:
                        self.bind(each.optional_vars, entered, scope)
                return self._block(body, scope)
            case ast.For() | ast.AsyncFor():
                with self._or_giving_up("the rest of a loop", scope):
                    return self._loop(node, scope)
            case ast.While(test, body, orelse):
                self.evaluate(test, scope)
                self._branches([body, orelse], scope)
            case ast.Try(body, handlers, orelse, last) | ast.TryStar(body, handlers, orelse, last):
                bodies = [body + orelse, *(handler.body for handler in handlers)]
                leaving = self._branches(bodies, scope, chained=True)
                return self._block(last, scope) or leaving
            case ast.Match(subject, cases):
                return self._branches(self._cases(self.evaluate(subject, scope), cases, scope), scope)
            case ast.Return(value):
                scope.results.append(self.evaluate(value, scope))
                return "return"
            case ast.Raise():
                return "return"
            case ast.Break() | ast.Continue():
                return "break" if isinstance(node, ast.Break) else "continue"
        return None

    def _cases(self, subject: Value, cases: list[ast.match_case], scope: Scope) -> list[list[ast.stmt]]:
        """The bodies that may run. An empty one stands for no match."""
        bodies = []
        for case in cases:
            patterns = case.pattern.patterns if isinstance(case.pattern, ast.MatchOr) else [case.pattern]
            fits = {
                operations.compare(ast.Eq(), subject, self.evaluate(each.value, scope))
                if isinstance(each, ast.MatchValue)
                else (isinstance(each, ast.MatchAs) and each.pattern is None) or UNKNOWN
                for each in patterns
            }
            bodies += [case.body] if fits != {False} else []
            if True in fits and case.guard is None:
                return bodies
        return [*bodies, []]

    def _loop(self, node: ast.For | ast.AsyncFor, scope: Scope) -> Exit:
        for value in self._rounds(node, scope):
            self.bind(node.target, value, scope)
            if isinstance(value, Term) and value.last.name in ("[]", ""):  # There may be none at all.
                self._branches([node.body, []], scope)
            elif (leaving := self._block(node.body, scope)) in ("break", "return"):
                return "return" if leaving == "return" and self.library.trusts_tables else None
        self._branches([node.orelse, []], scope)
        return None

    def _rounds(self, node: ast.For | ast.AsyncFor, scope: Scope) -> Sequence[Value]:
        """`for module, names in table.items(): if name in names: …` is run only for the rows that match."""
        match node.target, node.body:
            case ast.Tuple([_, own]), [ast.If(ast.Compare(ast.Name(name), [ast.In()], [listed]), _, [])]:
                method, is_own = getattr(node.iter, "func", None), dotted(own) == (dotted(listed) or "?")
                if self.tables and is_own and isinstance(method, ast.Attribute) and method.attr == "items":
                    table, wanted = self.evaluate(method.value, scope), scope.get(name, UNKNOWN)
                    if (rows := self.tables.rows_holding(table, wanted)) is not None:
                        return rows
        return self.iterated(self.evaluate(node.iter, scope))

    def _branches(self, bodies: list[list[ast.stmt]], scope: Scope, chained: bool = False) -> Exit:
        """Walks each, and leaves every name with the values that any of them may give it."""
        before = scope.names
        outcomes: list[tuple[Exit, dict[str, Value]]] = []
        for body in bodies:
            scope.names = dict(outcomes[0][1] if chained and outcomes else before)
            self.spend(len(before) // 50)
            with self._in_branch():
                outcomes.append((self._block(body, scope), scope.names))
        going_on = [names for leaving, names in outcomes if leaving != "return"] or [before]
        scope.names = dict(going_on[0])
        for names in going_on[1:]:
            for name, value in names.items():
                if scope.names.setdefault(name, value) is not value:
                    scope.names[name] = either([scope.names[name], value])
        exits = {leaving for leaving, _ in outcomes}
        return None if None in exits else "continue" if "continue" in exits else min(filter(None, exits))


def _has_raised(node: ast.stmt, scope: Scope) -> bool:
    targets = (each for target in getattr(node, "targets", ()) for each in ast.walk(target))
    return any(isinstance(each, ast.Name) and scope.names.get(each.id) is RAISES for each in targets)


def _may_unpack(value: Value, count: int) -> bool:
    return not isinstance(value, list | tuple) or len(value) == count
