"""Works out on which interpreters the test of an `if` holds, as far as that can be known from its text."""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from wheelgate.analysis.api.expressions import dotted, last_part
from wheelgate.analysis.imports.worlds import EVERYWHERE, WORLDS, System, Worlds, worlds_where
from wheelgate.analysis.tags import Python

# An expression's value in each of WORLDS.
Values = list[Any]

_VERSION_FIELDS = {"major": 0, "minor": 1, "micro": 2}
# Tests of a patch release are judged by a late one, which is what people run.
_LATE_PATCH = 99
_FACTS: dict[str, Callable[[Python, System], object]] = {
    "version_info": lambda python, _: (*python, _LATE_PATCH, "final", 0),
    "hexversion": lambda python, _: python[0] << 24 | python[1] << 16 | _LATE_PATCH << 8,
    "sys.platform": lambda _, system: system.sys_platform,
    "os.name": lambda _, system: system.os_name,
    "platform.system": lambda _, system: system.platform_system,
    "PY2": lambda python, _: python[0] == 2,
    "PY3": lambda python, _: python[0] == 3,
    "__name__": lambda *_: "an imported module",
    **dict.fromkeys(("TYPE_CHECKING", "MYPY", "MYPY_CHECK_RUNNING"), lambda *_: False),
}
_COMPARISONS: dict[type, Callable[[Any, Any], object]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, among: item in among,
    ast.NotIn: lambda item, among: item not in among,
}
_STRING_METHODS = ("startswith", "endswith", "lower")
_VERSION_WORDS = r"(?i)py(?:thon)?_?(?:[23]|ver|major|minor|ge|gt|lt|le|at)|version_info|sys\.version"


class Outcome(NamedTuple):
    """Where a test is certainly true, and where certainly false. Elsewhere it can be either."""

    true: Worlds = 0
    false: Worlds = 0


class Conditions:
    """The tests of one file, which may use the flags that it has set, such as `WINDOWS = os.name == "nt"`."""

    def __init__(self) -> None:
        self._flags: dict[str, Values | None] = {}
        self._assigned: dict[str, ast.expr | None] = {}

    def assign(self, name: str, value: ast.expr | None) -> None:
        """A name that is assigned twice, or under a condition (None), is unknown from then on."""
        self._assigned[name] = None if name in self._assigned else value
        self._flags.pop(name, None)

    def outcome(self, test: ast.expr) -> Outcome:
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                true, false = self.outcome(operand)
                return Outcome(false, true)
            case ast.BoolOp(kind, operands):
                is_and = isinstance(kind, ast.And)
                true, false = (EVERYWHERE, 0) if is_and else (0, EVERYWHERE)
                for each in map(self.outcome, operands):
                    true = true & each.true if is_and else true | each.true
                    false = false | each.false if is_and else false & each.false
                return Outcome(true, false)
        if (values := self._values(test)) is None:
            return Outcome()
        true = worlds_where(values)
        return Outcome(true, EVERYWHERE & ~true)

    def _values(self, node: ast.expr) -> Values | None:
        try:
            return self._evaluate(node)
        except (TypeError, ValueError, LookupError):
            return None

    def _evaluate(self, node: ast.expr | None) -> Values:
        """Raises one of the errors that `_values` catches if the expression cannot be known."""
        match node:
            case None:
                return [None] * len(WORLDS)
            case ast.Constant(value):
                return [value] * len(WORLDS)
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return [tuple(map(ast.literal_eval, items))] * len(WORLDS)
            case ast.Attribute(owner, field) if field in _VERSION_FIELDS:
                return [version[_VERSION_FIELDS[field]] for version in self._evaluate(owner)]
            case ast.Slice(lower, upper, None):
                return list(map(slice, self._evaluate(lower), self._evaluate(upper)))
            case ast.Subscript(owner, index):
                return list(map(operator.getitem, self._evaluate(owner), self._evaluate(index)))
            case ast.Compare():
                return self._compare(node)
            case ast.Call(ast.Attribute(owner, method), arguments) if method in _STRING_METHODS:
                return list(map(getattr(str, method), *map(self._evaluate, [owner, *arguments])))
            case ast.BoolOp() | ast.UnaryOp(ast.Not()) if sum(outcome := self.outcome(node)) == EVERYWHERE:
                return [bool(outcome.true >> bit & 1) for bit in range(len(WORLDS))]
        return self._named(dotted(node.func if isinstance(node, ast.Call) else node) or "")

    def _compare(self, node: ast.Compare) -> Values:
        sides = [self._evaluate(side) for side in (node.left, *node.comparators)]
        links = [map(_COMPARISONS[type(kind)], sides[n], sides[n + 1]) for n, kind in enumerate(node.ops)]
        return list(map(all, zip(*links, strict=True)))

    def _named(self, name: str) -> Values:
        fact = _FACTS.get(name.lstrip("_")) or _FACTS.get(name) or _FACTS.get(last_part(name).lstrip("_"))
        if fact and (name not in self._assigned or name.endswith("CHECKING")):
            return [fact(*world) for world in WORLDS]
        if name not in self._flags:
            self._flags[name] = None  # It may be defined by itself.
            value = self._assigned.get(name)
            self._flags[name] = self._values(value) if value else None
        if (values := self._flags[name]) is None:
            raise LookupError(name)
        return values


def asks_about_version(test: ast.expr) -> bool:
    """For a test that cannot be worked out, such as `compat.PY310`."""
    return bool(re.search(_VERSION_WORDS, ast.unparse(test)))
