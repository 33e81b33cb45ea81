"""Works out what expressions stand for, as far as the text tells."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice, product

from wheelgate.analysis.migrations.python import builtins
from wheelgate.analysis.migrations.python.builtins import TooMuchWorkError, truth
from wheelgate.analysis.migrations.python.values import (
    MAX_OPTIONS,
    UNKNOWN,
    Choice,
    Class,
    Function,
    Link,
    Module,
    Scope,
    Term,
    as_text,
    either,
    is_plain,
    items_of,
    options_of,
)
from wheelgate.analysis.migrations.steps import HOLE

_LOGGING = frozenset({"debug", "info", "warning", "warn", "error", "exception", "critical"})


class Evaluator(ABC):
    """Each node spends one unit of `fuel`, which bounds loops and helpers together."""

    fuel = 0

    @abstractmethod
    def look_up(self, name: str, scope: Scope) -> object: ...

    @abstractmethod
    def member_of_module(self, module: Module, name: str) -> object: ...

    @abstractmethod
    def call(self, callee: object, args: tuple[object, ...], kwargs: dict[str, object]) -> object: ...

    @abstractmethod
    def bind(self, target: ast.expr, value: object, scope: Scope) -> None: ...

    def spend(self, amount: int = 1) -> None:
        self.fuel -= amount
        if self.fuel < 0:
            raise TooMuchWorkError

    def evaluate(self, node: ast.expr | None, scope: Scope) -> object:
        self.spend()
        match node:
            case None:
                return None
            case ast.Constant(value):
                return value.decode("latin-1") if isinstance(value, bytes) else value
            case ast.Name(name):
                return self.look_up(name, scope)
            case ast.Attribute(owner, name):
                return either(self.attribute(each, name) for each in _present(self.evaluate(owner, scope)))
            case ast.Call():
                return self._call(node, scope)
            case ast.Tuple(elements):
                return tuple(self._elements(elements, scope))
            case ast.List(elements) | ast.Set(elements):
                return self._elements(elements, scope)
            case ast.Dict(keys, values):
                return self._entries(keys, values, scope)
            case ast.JoinedStr(parts):
                combinations = _combinations([self.evaluate(part, scope) for part in parts])
                return self._built([builtins.joined(list(map(as_text, each))) for each in combinations])
            case ast.FormattedValue(value) | ast.Await(value):
                return self.evaluate(value, scope)
            case ast.Lambda():
                return Function(node, scope)
        return self._compound(node, scope)

    def _compound(self, node: ast.expr, scope: Scope) -> object:
        match node:
            case ast.BinOp(left, operator, right):
                pairs = _combinations([self.evaluate(left, scope), self.evaluate(right, scope)])
                return self._built([builtins.operate(operator, *pair) for pair in pairs])
            case ast.Compare(left, [operator], [right]):
                value, other = self.evaluate(left, scope), self.evaluate(right, scope)
                literal = isinstance(right, ast.List | ast.Set)
                return builtins.compare(operator, value, tuple(items_of(other)) if literal else other)
            case ast.UnaryOp(ast.Not(), operand):
                known = truth(self.evaluate(operand, scope))
                return UNKNOWN if known is None else not known
            case ast.BoolOp(operator, operands):
                return self._short_circuit(isinstance(operator, ast.Or), operands, scope)
            case ast.IfExp(test, body, orelse):
                known = truth(self.evaluate(test, scope))
                taken = [body, orelse] if known is None else [body if known else orelse]
                return either([self.evaluate(each, scope) for each in taken])
            case ast.Subscript(owner, key):
                return self._item(self.evaluate(owner, scope), key, scope)
            case (
                ast.ListComp(element, loops) | ast.SetComp(element, loops) | ast.GeneratorExp(element, loops)
            ):
                return [self.evaluate(element, inner) for inner in self._loops(loops, scope.child())]
            case ast.DictComp(key, element, loops):
                rounds = self._loops(loops, scope.child())
                return {_key(self.evaluate(key, inner)): self.evaluate(element, inner) for inner in rounds}
            case ast.NamedExpr(target, assigned):
                self.bind(target, value := self.evaluate(assigned, scope), scope)
                return value
            case ast.Yield(yielded):
                scope.yielded.append(self.evaluate(yielded, scope))
            case ast.YieldFrom(several):
                scope.yielded += items_of(self.evaluate(several, scope))
            case _:
                for child in ast.iter_child_nodes(node):
                    if isinstance(child, ast.expr):
                        self.evaluate(child, scope)
        return UNKNOWN

    def attribute(self, owner: object, name: str) -> object:
        if isinstance(owner, Module):
            return self.member_of_module(owner, name)
        if isinstance(owner, Class):
            owner = Term("", (Link(owner.name),), owner)
        if not isinstance(owner, Term):
            return owner if name == "value" else UNKNOWN  # The value of an enum's member.
        if not (owner.origin and len(owner.links) == 1 and owner.origin.defines(name)):
            return owner.then(Link(name))
        member = owner.origin.get(name)
        if not isinstance(member, Function) or member.is_decorated("staticmethod"):
            return member
        if member.is_decorated("classmethod"):
            return Function(member.node, member.scope, (owner.origin,))
        return Function(member.node, member.scope, (owner,)) if owner.last.is_call else member

    def _call(self, node: ast.Call, scope: Scope) -> object:
        method = node.func if isinstance(node.func, ast.Attribute) else None
        logs = method and method.attr in _LOGGING
        target = None if logs else self.evaluate(method.value if method else node.func, scope)
        args = tuple(self._elements(node.args, scope))
        kwargs: dict[str, object] = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value, scope)
            spread = (
                {keyword.arg: value} if keyword.arg else value if isinstance(value, dict) else {HOLE: value}
            )
            kwargs.update({as_text(key): each for key, each in spread.items()})
        if logs:
            return None
        results = []
        for each in _present(target):
            if method and isinstance(each, str | list | tuple | dict):
                results.append(builtins.call_method(each, Link(method.attr, args, kwargs)))
            else:
                callees = options_of(self.attribute(each, method.attr)) if method else [each]
                results += [self.call(callee, args, kwargs) for callee in callees]
        return self._built(results)

    def _built(self, results: list[object]) -> object:
        """Long strings and lists cost more, since building them did."""
        self.spend(sum(len(each) for each in results if isinstance(each, str | list | dict)) // 100)
        return either(results)

    def _item(self, owner: object, index: ast.expr, scope: Scope) -> object:
        if isinstance(index, ast.Slice) and index.step is None:
            return builtins.part(owner, self.evaluate(index.lower, scope), self.evaluate(index.upper, scope))
        key = self.evaluate(index, scope)
        if isinstance(owner, dict) and not is_plain(key):
            return either(owner.values()) if owner else UNKNOWN
        return either(builtins.item(each, key) for each in _present(owner))

    def _elements(self, nodes: list[ast.expr], scope: Scope) -> list[object]:
        found: list[object] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                found = builtins.bounded(found + items_of(self.evaluate(node.value, scope)))
                self.spend(len(found) // 100)
            else:
                found.append(self.evaluate(node, scope))
        return found

    def _entries(
        self, keys: list[ast.expr | None], values: list[ast.expr], scope: Scope
    ) -> dict[object, object]:
        entries: dict[object, object] = {}
        for key, node in zip(keys, values, strict=True):
            value = self.evaluate(node, scope)
            if key:
                entries[_key(self.evaluate(key, scope))] = value
            else:
                entries.update(value if isinstance(value, dict) else {HOLE: UNKNOWN})
        return entries

    def _short_circuit(self, stops_at: bool, operands: list[ast.expr], scope: Scope) -> object:
        possible = []
        for operand in operands:
            value = self.evaluate(operand, scope)
            if truth(value) is not (not stops_at) or operand is operands[-1]:
                possible.append(value)
            if truth(value) is stops_at:
                # Whatever came before, `x and False` is false.
                return either(possible) if stops_at else value
        return either(possible)

    def _loops(self, loops: list[ast.comprehension], scope: Scope) -> Iterator[Scope]:
        if not loops:
            yield scope
            return
        for value in items_of(self.evaluate(loops[0].iter, scope)):
            self.spend()
            self.bind(loops[0].target, value, scope)
            if all(truth(self.evaluate(test, scope)) is not False for test in loops[0].ifs):
                yield from self._loops(loops[1:], scope)


def _present(value: object) -> list[object]:
    """Code that uses a value has made sure that it is not None."""
    return [option for option in options_of(value) if option is not None] or [UNKNOWN]


def _key(value: object) -> object:
    return HOLE if isinstance(value, list | dict | tuple) else value


def _combinations(values: list[object]) -> list[tuple[object, ...]]:
    found = list(islice(product(*map(options_of, values)), MAX_OPTIONS + 1))
    if len(found) > MAX_OPTIONS:
        return [tuple(UNKNOWN if isinstance(value, Choice) else value for value in values)]
    return found
