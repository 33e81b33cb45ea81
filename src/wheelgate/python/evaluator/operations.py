"""The operators, built-in functions and methods with which code puts names, lists and text together."""

import ast
import re
from collections.abc import Callable
from itertools import count
from typing import cast

from wheelgate.python.evaluator.values import (
    HOLE,
    UNKNOWN,
    Choice,
    ClassValue,
    Closure,
    Link,
    Native,
    Term,
    Value,
    as_text,
    either,
    is_certain,
    is_plain,
    is_text,
    items_of,
)

MAX_TEXT = 1_000_000
MAX_ITEMS = 50_000
# A longer range counts batches or retries, and one round of those says it all.
_MAX_RANGE = 100

_TEXT_METHODS = frozenset(
    {"lower", "upper", "strip", "lstrip", "rstrip", "split", "rsplit", "startswith", "endswith"}
    | {"partition", "rpartition", "removeprefix", "removesuffix"}
)


class TooMuchWorkError(Exception):
    """Following the code any further would take too long, or too much memory."""


def joined(pieces: list[str], separator: str = "") -> str:
    if sum(map(len, pieces)) + len(separator) * len(pieces) > MAX_TEXT:
        raise TooMuchWorkError
    return separator.join(pieces)


def bounded(items: list[Value]) -> list[Value]:
    if len(items) > MAX_ITEMS:
        raise TooMuchWorkError
    return items


def truth(value: Value) -> bool | None:
    """None if it depends on the run. A list may have been filled under a condition, so it always does."""
    if isinstance(value, str) and HOLE in value:
        return True if value.strip(HOLE) else None
    is_known = is_plain(value) or isinstance(value, tuple | Closure | ClassValue | Native)
    return bool(value) if is_known else None


def operate(operator: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(operator, ast.Add):
        if isinstance(left, str) or isinstance(right, str):
            return joined([as_text(left), as_text(right)])
        if isinstance(left, list | tuple) or isinstance(right, list | tuple):
            return bounded(items_of(left) + items_of(right))
    if isinstance(operator, ast.BitOr) and isinstance(left, list):
        return bounded(left + items_of(right))
    if isinstance(operator, ast.BitOr) and isinstance(left, dict):
        return left | entries_of(right)
    are_types = all(isinstance(side, Term | ClassValue | None) for side in (left, right))
    if isinstance(operator, ast.BitOr) and are_types:
        return Term("typing", (Link("Union"), Link("[]", ((left, right),), {})))
    if isinstance(operator, ast.Mod) and isinstance(left, str):
        values = iter(right if isinstance(right, tuple) else [right])
        named = right if isinstance(right, dict) else {}

        def field(found: re.Match[str]) -> Value:
            if found[2] == "%":
                return "%"
            return named.get(found[1], UNKNOWN) if found[1] else next(values, UNKNOWN)

        return _substituted(r"%(?:\((\w+)\))?[-\d.]*([a-z%])", left, field)
    return UNKNOWN


def compare(operator: ast.cmpop, left: Value, right: Value) -> Value:
    negated = isinstance(operator, ast.IsNot | ast.NotEq | ast.NotIn)
    if isinstance(operator, ast.In | ast.NotIn):
        if isinstance(right, tuple) and all(map(is_certain, (left, *right))):
            return (left in right) != negated
    elif isinstance(operator, ast.Is | ast.IsNot | ast.Eq | ast.NotEq):
        if is_certain(left) and is_certain(right):
            return (left == right) != negated
        if right is None and isinstance(operator, ast.Eq) and isinstance(left, Term):
            return left.then(Link("__eq__", (None,), {}))  # An ORM makes a condition of it.
        is_object = isinstance(left, str | list | tuple | dict | Closure | ClassValue | Native)
        if right is None and (is_object or _is_constructed(left)):
            return negated
    return UNKNOWN


def _is_constructed(value: Value) -> bool:
    return isinstance(value, Term) and value.last.is_call and value.last.name[:1].isupper()


def item(owner: Value, key: Value) -> Value:
    if isinstance(owner, dict) and is_certain(key):
        return owner.get(key, UNKNOWN)
    if isinstance(owner, list | tuple) and isinstance(key, int) and -len(owner) <= key < len(owner):
        return owner[key]
    if isinstance(owner, ClassValue):  # A generic class.
        return owner
    return owner.then(Link("[]", (key,), {})) if isinstance(owner, Term) else UNKNOWN


def part(owner: Value, lower: Value, upper: Value) -> Value:
    if not (isinstance(lower, int | None) and isinstance(upper, int | None)):
        return item(owner, UNKNOWN)
    if isinstance(owner, list | tuple) or is_text(owner):
        return owner[lower:upper]
    return item(owner, UNKNOWN)


def call_method(owner: Value, call: Link) -> Value:
    if isinstance(owner, str):
        return _text_method(owner, call)
    first = call.get("", 0)
    match owner, call.name:
        case list() as items, "append" | "add" | "insert" if call.args:
            is_placed = call.name == "insert" and isinstance(first, int)
            items.insert(cast("int", first) if is_placed else len(items), call.args[-1])
        case list() as items, "extend" | "update":
            items += items_of(first)
            bounded(items)
        case list() as items, "remove" | "discard" if is_certain(first) and first in items:
            items.remove(first)
        case dict() as entries, "update":
            entries.update(entries_of(first) if call.args else {})
            entries.update((call.kwargs or {}).items())
        case dict() as entries, "setdefault" if is_certain(first):
            return entries.setdefault(first, call.get("", 1))
        case dict() as entries, "items":
            return list(entries.items())
        case dict() as entries, "keys" | "values":
            return list(entries if call.name == "keys" else entries.values())
        case dict() as entries, "get" | "pop" if is_certain(first) and HOLE not in entries:
            return entries.get(first, call.get("", 1))
        case list() | dict() as original, "copy":
            return original.copy()
    return UNKNOWN


def entries_of(value: Value) -> dict[Value, Value]:
    """What `**value` spreads. One unknown key stands for all those of an unknown mapping."""
    if isinstance(value, Choice):
        options = list(map(entries_of, value.options))
        keys = dict.fromkeys(key for each in options for key in each)
        return {key: either(each.get(key, UNKNOWN) for each in options) for key in keys}
    return value if isinstance(value, dict) else {HOLE: UNKNOWN}


def _text_method(text: str, call: Link) -> Value:
    if call.name == "format":
        positions = count()

        def field(found: re.Match[str]) -> Value:
            if found[1] is None:
                return found[0][0]
            key = found[1] or str(next(positions))
            return call.get(key, int(key[:9]) if key.isdecimal() else None, UNKNOWN)

        return _substituted(r"\{\{|\}\}|\{([^{}!:]*)[^{}]*\}", text, field)
    if call.name == "join":
        return joined([as_text(each) for each in items_of(call.get("", 0))], text)
    texts = [each for each in call.args if all(map(is_certain, each if isinstance(each, tuple) else [each]))]
    if call.name == "replace" and len(call.args) == 2 and isinstance(old := call.args[0], str) and old:
        return joined(text.split(old), as_text(call.args[1]))
    decidable = HOLE not in text or not call.name.endswith("with")
    if call.name in _TEXT_METHODS and decidable and len(texts) == len(call.args):
        try:
            return cast("Value", getattr(text, call.name)(*texts))
        except (TypeError, ValueError):
            return UNKNOWN
    return UNKNOWN


def _substituted(pattern: str, template: str, value_of: Callable[[re.Match[str]], Value]) -> str:
    pieces, position = [], 0
    for found in re.finditer(pattern, template):
        pieces += [template[position : found.start()], as_text(value_of(found))]
        position = found.end()
    return joined([*pieces, template[position:]])


class _Wraps(Native):
    def __init__(self, wrapped: Closure) -> None:
        self._wrapped = wrapped

    def call(self, call: Link) -> Value:
        if isinstance(wrapper := call.get("", 0), Closure):
            wrapper.name = self._wrapped.name
            wrapper.attributes |= {**self._wrapped.attributes, "__wrapped__": self._wrapped}
        return wrapper


def call_function(term: Term) -> Value:
    """The result of a well-known function, or else the call itself."""
    call = term.last
    if term.root not in ("builtins", "textwrap", "functools", "inspect", "typing") or len(term.links) != 1:
        return term
    match call.name, call.args:
        case ("dedent" | "cleandoc" | "str", [value]) | ("cast", [_, value]):
            return value
        case "list" | "tuple" | "set" | "frozenset" | "sorted" | "reversed", [] | [_]:
            return items_of(call.get("", 0))[:: -1 if call.name == "reversed" else 1]
        case "dict", [] | [dict()]:
            entries = dict(entries_of(call.args[0])) if call.args else {}
            entries.update((call.kwargs or {}).items())
            return entries
        case "enumerate", [values, *_]:
            return [(UNKNOWN, each) for each in items_of(values)]
        case "zip", collections if all(isinstance(each, list | tuple) for each in collections):
            return list(zip(*map(items_of, collections), strict=False))
        case "range", [int(stop)] if stop <= _MAX_RANGE:
            return list(range(stop))
        case "wraps", [Closure() as wrapped, *_]:
            return _Wraps(wrapped)
        case "callable", [Closure() | ClassValue() | str() | None as value]:
            return isinstance(value, Closure | ClassValue)
        case "isinstance", [str() | Closure() | None as value, Term(root="builtins", last=Link("str"))]:
            return isinstance(value, str)
        case "partial", [Closure() as function, *args]:
            return function.bound(tuple(args), call.kwargs)
    return term
