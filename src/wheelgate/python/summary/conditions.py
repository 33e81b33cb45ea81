"""When a statement runs: on which Pythons and systems, as far as the tests around it tell."""

import ast
import operator
import re
from collections.abc import Callable, Set
from typing import Any, Literal, NamedTuple, get_args

from wheelgate.python.nodes import dotted, last_part, unsubscripted
from wheelgate.python.versions.environments import (
    ENVIRONMENTS,
    EVERYWHERE,
    Environments,
    System,
    environments_where,
)
from wheelgate.wheel.tags import Python

# What happens to an ImportError: it propagates, it is reworded and raised again, or the code carries on.
Failure = Literal["raised", "explained", "handled"]
# Where a statement lies in its block, from the most to the least visible: at the top, in some branch, in one
# for old versions, in a loop, in a branch for type checkers, or in one for `__main__`.
Placement = Literal["top", "branch", "legacy", "loop", "checker", "main"]
_PLACEMENTS: tuple[Placement, ...] = get_args(Placement)

# An expression's value in each of ENVIRONMENTS.
_Values = list[Any]

CATCH_ALL = frozenset({"Exception", "BaseException"})
_VERSION_FIELDS = {"major": 0, "minor": 1, "micro": 2}
# Tests of a patch release are judged by a late one, which is what people run.
_LATE_PATCH = 99
_CHECKER_FLAGS = ("TYPE_CHECKING", "MYPY", "MYPY_CHECK_RUNNING")
_PYTHON_2_FLAGS, _PYTHON_3_FLAGS = ("PY2", "py2k"), ("PY3", "py3k")
_FACTS: dict[str, Callable[[Python, System], object]] = {
    "version_info": lambda python, _: (*python, _LATE_PATCH, "final", 0),
    "hexversion": lambda python, _: python[0] << 24 | python[1] << 16 | _LATE_PATCH << 8,
    "sys.platform": lambda _, system: system.sys_platform,
    "os.name": lambda _, system: system.os_name,
    "platform.system": lambda _, system: system.platform_system,
    **dict.fromkeys(_PYTHON_2_FLAGS, lambda python, _: python[0] == 2),
    **dict.fromkeys(_PYTHON_3_FLAGS, lambda python, _: python[0] == 3),
    "__name__": lambda *_: "an imported module",
    **dict.fromkeys(_CHECKER_FLAGS, lambda *_: False),
}
COMPARISONS: dict[type, Callable[[Any, Any], object]] = {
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


def catches(caught: Set[str], error: str) -> bool:
    """Whether handlers that name the `caught` exceptions take the error."""
    is_caught_by_base = error == "ModuleNotFoundError" and "ImportError" in caught
    return error in caught or is_caught_by_base or not CATCH_ALL.isdisjoint(caught)


class Condition(NamedTuple):
    """A statement runs for `sure` in some environments, and is `possible` in those and maybe more.

    `gated` means that it is kept from old Pythons in a way that could not be worked out.
    """

    sure: Environments = EVERYWHERE
    possible: Environments = EVERYWHERE
    failure: Failure = "raised"
    gated: bool = False
    placement: Placement = "top"
    # The exceptions that a `try` around it names.
    caught: frozenset[str] = frozenset()

    def catches(self, error: str) -> bool:
        return catches(self.caught, error)

    def narrowed(self, sure: Environments, impossible: Environments = 0) -> "Condition":
        return Condition(self.sure & sure, self.possible & ~impossible, *self[2:])

    def placed(self, placement: Placement) -> "Condition":
        return self._replace(placement=max(self.placement, placement, key=_PLACEMENTS.index))


ALWAYS = Condition()


class Outcome(NamedTuple):
    """Where a test is certainly true, and where certainly false. Elsewhere it can be either."""

    true: Environments = 0
    false: Environments = 0


class Guards:
    """The tests of one file, which may use the flags that it has set, such as `WINDOWS = os.name == "nt"`."""

    def __init__(self, qualified: Callable[[ast.AST], str | None] = dotted) -> None:
        self.qualified = qualified
        self._flags: dict[str, _Values | None] = {}
        self._assigned: dict[str, ast.expr | None] = {}

    def assign(self, name: str, value: ast.expr | None) -> None:
        """A name that is assigned twice, or under a condition (None), is unknown from then on."""
        is_small = isinstance(value, ast.Compare | ast.BoolOp | ast.UnaryOp | ast.Attribute | ast.Subscript)
        is_small |= isinstance(value, ast.Name | ast.Constant) or (
            isinstance(value, ast.Call) and not value.keywords and len(value.args) < 2
        )
        if isinstance(value, ast.Call) and getattr(value.func, "attr", "") not in _STRING_METHODS:
            value = ast.Call(value.func, [], [])  # Its argument is never evaluated, and may be huge.
        self._assigned[name] = value if is_small and name not in self._assigned else None
        self._flags.pop(name, None)

    def branches(self, test: ast.expr, around: Condition) -> tuple[Condition, Condition]:
        """The conditions of the code that runs if `test` holds, and of the code that runs if not."""
        true, false = self.outcome(test)
        # A test for a Python that does not exist yet holds nowhere, and is a guard all the same.
        is_unclear = true | false != EVERYWHERE or not true
        names = self._names_in(test)
        is_gate = is_unclear and re.search(_VERSION_WORDS, names) is not None
        inside = around._replace(gated=around.gated or is_gate)
        is_legacy = self._holds_for_old_versions(test)

        def placement(never: Environments, is_old: bool) -> Placement:
            if never == EVERYWHERE and "__name__" in names:
                return "main"
            if never == EVERYWHERE and (not names or any(flag in names for flag in _CHECKER_FLAGS)):
                return "checker"
            return "legacy" if is_old else "branch"

        return (
            inside.narrowed(true, false).placed(placement(false, is_legacy is True)),
            inside.narrowed(false, true).placed(placement(true, is_legacy is False)),
        )

    def asks_about_version(self, test: ast.expr) -> bool:
        """For a test that cannot be worked out, such as `compat.PY310`."""
        return bool(re.search(_VERSION_WORDS, self._names_in(test)))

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
        true = environments_where(values)
        return Outcome(true, EVERYWHERE & ~true)

    def _names_in(self, test: ast.expr) -> str:
        nodes = (each for each in ast.walk(test) if isinstance(each, ast.Name | ast.Attribute))
        return " ".join(f"{dotted(each)} {self.qualified(each)}" for each in nodes)

    def _holds_for_old_versions(self, test: ast.expr) -> bool | None:
        """Those of Python or of a library. None if the test is about something else."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                inner = self._holds_for_old_versions(operand)
                return None if inner is None else not inner
            case ast.Compare(left, [kind], [right]) if (
                "version" in (self.qualified(unsubscripted(left)) or "").lower()
            ):
                if isinstance(kind, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
                    return isinstance(kind, ast.Lt | ast.LtE)
                major = getattr(right, "value", 0)
                return {2: True, 3: False}.get(major) if isinstance(kind, ast.Eq) else None
        flag = last_part(self.qualified(test))
        return True if flag in _PYTHON_2_FLAGS else False if flag in _PYTHON_3_FLAGS else None

    def _values(self, node: ast.expr) -> _Values | None:
        try:
            return self._evaluate(node)
        except (TypeError, ValueError, LookupError):
            return None

    def _evaluate(self, node: ast.expr | None) -> _Values:
        """Raises one of the errors that `_values` catches if the expression cannot be known."""
        match node:
            case None:
                return [None] * len(ENVIRONMENTS)
            case ast.Constant(value):
                return [value] * len(ENVIRONMENTS)
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return [tuple(map(ast.literal_eval, items))] * len(ENVIRONMENTS)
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
                return [bool(outcome.true >> bit & 1) for bit in range(len(ENVIRONMENTS))]
        return self._named(self.qualified(node.func if isinstance(node, ast.Call) else node) or "")

    def _compare(self, node: ast.Compare) -> _Values:
        sides = [self._evaluate(side) for side in (node.left, *node.comparators)]
        links = [map(COMPARISONS[type(kind)], sides[n], sides[n + 1]) for n, kind in enumerate(node.ops)]
        return list(map(all, zip(*links, strict=True)))

    def _named(self, name: str) -> _Values:
        fact = _FACTS.get(name.lstrip("_")) or _FACTS.get(name) or _FACTS.get(last_part(name).lstrip("_"))
        if fact and (name not in self._assigned or name.lstrip("_") in _CHECKER_FLAGS):
            return [fact(*environment) for environment in ENVIRONMENTS]
        if name not in self._flags:
            self._flags[name] = None  # It may be defined by itself.
            value = self._assigned.get(name)
            self._flags[name] = self._values(value) if value else None
        if (values := self._flags[name]) is None:
            raise LookupError(name)
        return values
