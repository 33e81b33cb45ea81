"""Works out what expressions stand for, as far as the text tells."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice, product

from wheelgate.python.evaluator import operations
from wheelgate.python.evaluator.library import Library
from wheelgate.python.evaluator.operations import TooMuchWorkError, truth
from wheelgate.python.evaluator.tables import Tables
from wheelgate.python.evaluator.values import (
    ELLIPSIS,
    HOLE,
    MAX_OPTIONS,
    RAISES,
    UNKNOWN,
    Choice,
    ClassValue,
    Closure,
    Link,
    ModuleValue,
    Native,
    Scope,
    Term,
    Value,
    as_text,
    either,
    is_plain,
    items_of,
    options_of,
)

_LOGGING = frozenset({"debug", "info", "warning", "warn", "error", "exception", "critical"})


class Evaluator(ABC):
    """Each node spends one unit of `fuel`, which bounds loops and helpers together."""

    fuel = 0
    library: Library
    # The path and line of the latest call.
    site = ("", 0)
    # None unless the library trusts them.
    tables: Tables | None

    @abstractmethod
    def look_up(self, name: str, scope: Scope) -> Value: ...

    @abstractmethod
    def member_of_module(self, module: ModuleValue, name: str) -> Value: ...

    @abstractmethod
    def call(self, callee: Value, args: tuple[Value, ...], kwargs: dict[str, Value]) -> Value: ...

    @abstractmethod
    def bind(self, target: ast.expr, value: Value, scope: Scope) -> None: ...

    def spend(self, amount: int = 1) -> None:
        self.fuel -= amount
        if self.fuel < 0:
            raise TooMuchWorkError

    def evaluate(self, node: ast.expr | None, scope: Scope) -> Value:
        self.spend()
        match node:
            case None:
                return None
            case ast.Constant(value):
                return _constant(value)
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
                return -number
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
            case ast.Dict():
                return self._entries(node, scope)
            case ast.JoinedStr(parts):
                combinations = _combinations([self.evaluate(part, scope) for part in parts])
                return self._built([operations.joined(list(map(as_text, each))) for each in combinations])
            case ast.FormattedValue(value) | ast.Await(value):
                return self.evaluate(value, scope)
            case ast.Lambda():
                return Closure(node, scope)
        return self._compound(node, scope)

    def _compound(self, node: ast.expr, scope: Scope) -> Value:
        match node:
            case ast.BinOp(left, operator, right):
                pairs = _combinations([self.evaluate(left, scope), self.evaluate(right, scope)])
                return self._built([operations.operate(operator, *pair) for pair in pairs])
            case ast.Compare(left, [operator], [right]):
                return self._compare(operator, self.evaluate(left, scope), right, scope)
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
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return [self._element(node.elt, it) for it in self._loops(node.generators, scope.child())]
            case ast.DictComp(key, element, loops):
                rounds = self._loops(loops, scope.child())
                return {_key(self._element(key, inner)): self._element(element, inner) for inner in rounds}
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

    def _compare(self, operator: ast.cmpop, value: Value, right: ast.expr, scope: Scope) -> Value:
        other = self.evaluate(right, scope)
        is_membership = isinstance(operator, ast.In | ast.NotIn)
        if is_membership and self.tables and (held := self.tables.holds(other, value)) is not None:
            return held == isinstance(operator, ast.In)
        is_display = isinstance(right, ast.List | ast.Set)
        return operations.compare(operator, value, tuple(items_of(other)) if is_display else other)

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, ModuleValue):
            return self.member_of_module(owner, name)
        if isinstance(owner, Native):
            return owner.attribute(name)
        if name == "__name__" and isinstance(owner, Closure | ClassValue):
            return owner.name
        if isinstance(owner, Closure):
            return owner.attributes.get(name, UNKNOWN)
        if isinstance(owner, ClassValue):
            owner = Term("", (Link(owner.name),), owner)
        if isinstance(owner, tuple) and name in (fields := getattr(owner, "_fields", ())):
            return owner[fields.index(name)]
        if not isinstance(owner, Term):
            return owner if name == "value" else UNKNOWN  # The value of an enum's member.
        if owner.state and name in owner.state.attributes:
            return owner.state.attributes[name]
        classes = owner.origin.lineage if owner.origin and len(owner.links) == 1 else []
        return self.inherited(owner, classes, name)

    def inherited(self, owner: Term, classes: list[ClassValue], name: str) -> Value:
        """The member of a class or an instance, as the first of `classes` to have it gives it."""
        if (definer := next((each for each in classes if each.scope.has(name)), None)) is None:
            base = owner.state.base if owner.state else None
            return base.attribute(name) if base else owner.then(Link(name))
        member = definer.scope.get(name)
        if not isinstance(member, Closure) or member.is_decorated("staticmethod"):
            return member
        if member.is_decorated("classmethod"):
            return member.bound((owner.origin,))
        if owner.state and (member.is_decorated("property") or member.is_decorated("cached_property")):
            return self.call(member, (owner,), {})
        return member.bound((owner,)) if owner.last.is_call else member

    def _call(self, node: ast.Call, scope: Scope) -> Value:
        method = node.func if isinstance(node.func, ast.Attribute) else None
        logs = method and method.attr in _LOGGING
        target = None if logs else self.evaluate(method.value if method else node.func, scope)
        args = tuple(self._elements(node.args, scope))
        kwargs: dict[str, Value] = {}
        for keyword in node.keywords:
            is_skipped = keyword.arg in self.library.skipped_keywords
            value = UNKNOWN if is_skipped else self.evaluate(keyword.value, scope)
            spread = {keyword.arg: value} if keyword.arg else operations.entries_of(value)
            kwargs.update({as_text(key): each for key, each in spread.items()})
        if logs:
            return None
        if self.library.trusts_tables and any(each is RAISES for each in (target, *args, *kwargs.values())):
            return RAISES
        results = []
        self.site = scope.path, node.lineno
        for each in _present(target):
            if method and isinstance(each, str | list | tuple | dict):
                results.append(operations.call_method(each, Link(method.attr, args, kwargs)))
            else:
                callees = options_of(self.attribute(each, method.attr)) if method else [each]
                results += [self.call(callee, args, kwargs) for callee in callees]
        return self._built(results)

    def _built(self, results: list[Value]) -> Value:
        """Long strings and lists cost more, since building them did."""
        self.spend(sum(len(each) for each in results if isinstance(each, str | list | dict)) // 100)
        return either(results)

    def _item(self, owner: Value, index: ast.expr, scope: Scope) -> Value:
        if isinstance(index, ast.Slice) and index.step is None:
            lower, upper = self.evaluate(index.lower, scope), self.evaluate(index.upper, scope)
            return operations.part(owner, lower, upper)
        key = self.evaluate(index, scope)
        if isinstance(owner, ClassValue) and self.library.keeps_type_arguments:
            return owner.given(key)
        if isinstance(owner, dict) and not is_plain(key):
            return either(owner.values()) if owner else UNKNOWN
        if isinstance(owner, dict) and self.tables and self.tables.holds(owner, key) is False:
            return RAISES
        return either(operations.item(each, key) for each in _present(owner))

    def _elements(self, nodes: list[ast.expr], scope: Scope) -> list[Value]:
        found: list[Value] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                found = operations.bounded(found + items_of(self.evaluate(node.value, scope)))
                self.spend(len(found) // 100)
            else:
                found.append(self.evaluate(node, scope))
        return found

    def _entries(self, display: ast.Dict, scope: Scope) -> dict[Value, Value]:
        entries: dict[Value, Value] = {}
        for key, node in zip(display.keys, display.values, strict=True):
            value = self.evaluate(node, scope)
            if key:
                entries[_key(self.evaluate(key, scope))] = value
            else:
                entries.update(operations.entries_of(value))
        return entries

    def _short_circuit(self, stops_at: bool, operands: list[ast.expr], scope: Scope) -> Value:
        possible = []
        for operand in operands:
            value = self.evaluate(operand, scope)
            if truth(value) is not (not stops_at) or operand is operands[-1]:
                possible.append(value)
            if truth(value) is stops_at:
                # Whatever came before, `x and False` is false.
                return either(possible) if stops_at else value
        return either(possible)

    def _loops(self, loops: list[ast.comprehension], scope: Scope) -> Iterator[Scope | None]:
        """The scope for each round. None is a round that a filter may skip, unless the library counts those."""
        if not loops:
            yield scope
            return
        for value in self.iterated(self.evaluate(loops[0].iter, scope)):
            self.spend()
            self.bind(loops[0].target, value, scope)
            passes = {truth(self.evaluate(test, scope)) for test in loops[0].ifs}
            if False not in passes:
                is_counted = None not in passes or self.library.counts_filtered_items
                yield from self._loops(loops[1:], scope) if is_counted else [None]

    def iterated(self, value: Value) -> list[Value]:
        members = value.members if self.library.lists_enums and isinstance(value, ClassValue) else None
        return items_of(value if members is None else list(members.values()))

    def _element(self, node: ast.expr, scope: Scope | None) -> Value:
        return self.evaluate(node, scope) if scope else UNKNOWN


def _constant(value: object) -> Value:
    if value is None or isinstance(value, str | int | float):
        return value
    return value.decode("latin-1") if isinstance(value, bytes) else ELLIPSIS if value is ... else UNKNOWN


def _present(value: Value) -> list[Value]:
    """Code that uses a value has made sure that it is not None."""
    return [option for option in options_of(value) if option is not None] or [UNKNOWN]


def _key(value: Value) -> Value:
    return HOLE if isinstance(value, list | dict | tuple) else value


def _combinations(values: list[Value]) -> list[tuple[Value, ...]]:
    found = list(islice(product(*map(options_of, values)), MAX_OPTIONS + 1))
    if len(found) > MAX_OPTIONS:
        return [tuple(UNKNOWN if isinstance(value, Choice) else value for value in values)]
    return found
