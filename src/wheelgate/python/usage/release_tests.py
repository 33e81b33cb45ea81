"""Works out the tests with which code tells the releases of its upstream apart."""

import ast
import re
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from packaging.utils import canonicalize_name

from wheelgate.python.calls.binding import TrialCall
from wheelgate.python.calls.refusals import WrittenCall
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.library import Library
from wheelgate.python.evaluator.operations import TooMuchWorkError, truth
from wheelgate.python.evaluator.scopes import BlockScope
from wheelgate.python.evaluator.statements import Exit
from wheelgate.python.evaluator.values import UNKNOWN, Closure, Link, Native, Scope, Term, Value, is_certain
from wheelgate.python.nodes import FunctionNode, dotted, last_part
from wheelgate.python.summary.conditions import COMPARISONS, Condition, Guards, Outcome
from wheelgate.python.usage.frames import Frame
from wheelgate.python.usage.references import Reference, Release, Upstream, lies_in
from wheelgate.python.versions.environments import EVERYWHERE

_VERSION_NAME = re.compile(r"(?i)_*version(?:_info|_tuple)?_*")
# What code that tells releases apart is apt to say.
_TELLING = re.compile(r"(?i)(?<!con)version|legacy|hasattr|(?<![a-z])(?:v|ver|[gl][te])_?\d|\d_?plus")
# With these it looks into what the upstream has.
_REFLECTIVE = re.compile(r"getattr|vars|dir|signature|\w*argspec|__\w+__|\w*_fields")
_PARSERS = ("parse", "parse_version", "Version", "LooseVersion", "StrictVersion")
_LONGEST_HELPER = 12
_FUEL = 2000


class _Version(NamedTuple):
    major: int
    minor: int
    micro: int


class _Distribution(NamedTuple):
    version: str


class _Definition(Native):
    """A module, class or function that the upstream has."""

    def __init__(self, dotted: str) -> None:
        self.dotted = dotted


class _MissingError(Exception):
    """The code asked for what the upstream lacks."""


class ReleaseGuards(Guards):
    """A test that seems to be about a version, and cannot be worked out, leaves its branches `gated`."""

    def __init__(self, frame: Frame, tree: ast.Module, upstream: Upstream | None) -> None:
        super().__init__(frame.summary.aliases.qualified)
        self.frame = frame
        self._tree = tree
        self._upstream = upstream
        self._is_unsure = False

    def branches(self, test: ast.expr, around: Condition) -> tuple[Condition, Condition]:
        self._is_unsure = False
        if_true, if_false = super().branches(test, around)
        gated = around.gated or (self._is_unsure and bool(if_true.possible and if_false.possible))
        return if_true._replace(gated=gated), if_false._replace(gated=gated)

    def asks_about_version(self, test: ast.expr) -> bool:
        return bool(_TELLING.search(self.frame.source.text.of(test)))

    def outcome(self, test: ast.expr) -> Outcome:
        is_compound = isinstance(test, ast.BoolOp) or isinstance(getattr(test, "op", None), ast.Not)
        if is_compound or self._upstream is None:
            return super().outcome(test)
        if self.frame.path.endswith("__main__.py") and "__name__" in self.frame.source.text.of(test):
            return Outcome()
        runs = [_TestRun(self.frame, self._upstream, each) for each in self._upstream.releases]
        answers = {run.answer(test) for run in runs}
        if not runs[0].has_asked and any(known := super().outcome(test)):
            return known
        if runs[0].has_asked and answers in ({True}, {False}):
            return Outcome(EVERYWHERE, 0) if True in answers else Outcome(0, EVERYWHERE)
        names = {dotted(each) for each in ast.walk(test)}
        is_telling = self.asks_about_version(test) or not self._telling_state.isdisjoint(names)
        self._is_unsure |= is_telling or runs[0].is_telling or (runs[0].has_asked and runs[0].is_reflective)
        return Outcome()

    @cached_property
    def _telling_state(self) -> set[str]:
        """The members and `global` names that rest on a version, which the evaluator does not follow."""
        found = set()
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Assign | ast.AnnAssign | FunctionNode):
                targets = getattr(node, "targets", [getattr(node, "target", None)])
                names = {last_part(dotted(each)) or getattr(node, "name", "") for each in targets}
                found |= names if _TELLING.search(self.frame.source.text.of(node)) else set()
        members = {f"{owner}.{name}" for owner in ("self", "cls") for name in found}
        return members | (found & self.frame.summary.declared_global)


class _Helpers(Library):
    def follows(self, function: Closure, call: Link, depth: int) -> bool:
        return depth < 3 and len(function.body) <= _LONGEST_HELPER


class _TestRun(Interpreter):
    """Evaluates one test, with the upstream at `release`. It starts afresh, to see all that the test rests on."""

    def __init__(self, frame: Frame, upstream: Upstream, release: Release) -> None:
        super().__init__(frame.index.stars, _Helpers())
        self._place, self._upstream, self._release = frame, upstream, release
        self._questions = 0
        self._is_trying = self.is_telling = self.is_reflective = False

    @property
    def has_asked(self) -> bool:
        """Whether the upstream had a say. Any other answer may rest on a setting that users change."""
        return self._questions > 0

    def answer(self, test: ast.expr) -> bool | None:
        _, *frames = reversed(self._place.visible())
        scope: Scope = self.load(self._place.source, self._place.path)
        for frame in frames:
            given = scope.child()
            given.names = dict.fromkeys(frame.parameters, UNKNOWN)
            scope = BlockScope(frame.source, frame.block, frame.path, given, self._run)
            scope.names |= given.names
        self.fuel = _FUEL
        with suppress(TooMuchWorkError, RecursionError, _MissingError):
            return truth(self.evaluate(test, scope))
        return None

    def evaluate(self, node: ast.expr | None, scope: Scope) -> Value:
        if isinstance(node, ast.Compare) and len(node.ops) > 1:
            links = zip(node.ops, pairwise([node.left, *node.comparators]), strict=True)
            node = ast.BoolOp(ast.And(), [ast.Compare(a, [kind], [b]) for kind, (a, b) in links])
        return super().evaluate(node, scope)

    def look_up(self, name: str, scope: Scope) -> Value:
        self._hear(name)
        return super().look_up(name, scope)

    def attribute(self, owner: Value, name: str) -> Value:
        self._hear(name)
        if isinstance(owner, _Version) and name in ("release", "version", "base_version"):
            return ".".join(map(str, owner)) if name == "base_version" else tuple(owner)
        if not (home := self._in_upstream(owner, name)):
            return super().attribute(owner, name)
        if not self._ask(Reference(home)):
            return UNKNOWN
        if (form := self._upstream.form_of(home)) == "definition":
            return _Definition(home)
        if _VERSION_NAME.fullmatch(name):
            return self._release if form == "tuple" else self._as_text()
        self.is_telling |= self._is_trying
        return UNKNOWN

    def call(self, callee: Value, args: tuple[Value, ...], kwargs: dict[str, Value]) -> Value:
        name = callee.last.name if isinstance(callee, Term) else ""
        if isinstance(callee, _Definition):
            name = last_part(callee.dotted)
            self._ask(Reference(callee.dotted, call=WrittenCall(TrialCall(0, (*kwargs,)), is_spread=True)))
        match name, args:
            case "hasattr" | "getattr", [owner, str(member), *rest] if home := self._in_upstream(
                owner, member
            ):
                try:
                    return (
                        self.attribute(owner, member)
                        if name == "getattr"
                        else self._ask(Reference(home)) or UNKNOWN
                    )
                except _MissingError:
                    return rest[0] if rest else False
            case "import_module" | "__import__", [str(module)] if self._is_upstream(module):
                return self._imported(module)
            case "find_spec", [str(module)] if self._is_upstream(module):
                with suppress(_MissingError):
                    return self._imported(module)
                return None
            case "version" | "distribution" | "get_distribution", [str(project)] if self._is_named(project):
                self._questions += 1
                return self._as_text() if name == "version" else _Distribution(self._as_text())
            case _, [str(text)] if name in _PARSERS and (numbers := _numbers(text)):
                return _Version(*(*numbers, 0, 0)[:3])
            case "int", [str(text)] if text.isdecimal() and len(text) < 10:
                return int(text)
            case "sorted", _:  # The evaluator keeps the order.
                return UNKNOWN
            case "map", [function, list() | tuple() as items]:
                return [self.call(function, (each,), {}) for each in items]
        return super().call(callee, args, kwargs)

    def _compare(self, operator: ast.cmpop, value: Value, right: ast.expr, scope: Scope) -> Value:
        if isinstance(operator, ast.Is | ast.IsNot | ast.In | ast.NotIn):
            return super()._compare(operator, value, right, scope)
        other = self.evaluate(right, scope)
        sides = _comparable(value, other), _comparable(other, value)
        with suppress(TypeError):
            return UNKNOWN if None in sides else bool(COMPARISONS[type(operator)](*sides))
        return UNKNOWN

    def _control(self, node: ast.stmt, scope: Scope) -> Exit:
        """A `try` that asks for something of the upstream's takes one way."""
        if isinstance(node, ast.Try) and node.handlers:
            asked, names, was_lazy = self._questions, dict(scope.names), scope.is_lazy
            self._is_trying, scope.is_lazy = True, False
            try:
                leaving = self._block(node.body, scope)
            except _MissingError:
                return self._block(node.handlers[0].body, scope)
            finally:
                self._is_trying, scope.is_lazy = False, was_lazy
            if self._questions > asked:
                return leaving or self._block(node.orelse, scope)
            scope.names = names
        return super()._control(node, scope)

    def _imported(self, name: str) -> Value:
        if not self._is_upstream(name):
            return super()._imported(name)
        return _Definition(name) if self._ask(Reference(name, "module")) else UNKNOWN

    def _ask(self, reference: Reference) -> bool:
        """Whether it is sure to succeed. Raises _MissingError if it is sure to fail."""
        self._questions += 1
        if (fault := self._upstream.fault(reference)) and not fault.doubt:
            raise _MissingError
        self.is_telling |= bool(fault)
        return not fault

    def _hear(self, name: str) -> None:
        self.is_telling |= bool(_TELLING.search(name))
        self.is_reflective |= bool(_REFLECTIVE.fullmatch(name))

    def _in_upstream(self, owner: Value, name: str) -> str:
        """The dotted name of the owner's attribute, if that is the upstream's. A namespace may lead there."""
        if isinstance(owner, Term) and not owner.origin:
            home = ".".join([owner.root, *(link.name for link in owner.links), name])
            return home if self._is_upstream(home) else ""
        return f"{owner.dotted}.{name}" if isinstance(owner, _Definition) else ""

    def _is_upstream(self, name: str) -> bool:
        return name not in self._modules and lies_in(name, self._upstream.packages)

    def _is_named(self, project: str) -> bool:
        return canonicalize_name(project) in self._upstream.projects

    def _as_text(self) -> str:
        return ".".join(map(str, self._release))


def _numbers(text: str) -> Release:
    found = re.match(r"v?(\d{1,9}(?:\.\d{1,9})*)(?:\.?(?:a|b|rc|dev|post)\d*)*$", text)
    return tuple(map(int, found[1].split("."))) if found else ()


def _comparable(value: Value, other: Value) -> object:
    """None if it is unknown. Text that meets a parsed version is parsed too."""
    if isinstance(value, str) and isinstance(other, _Version):
        return (*numbers, 0, 0)[:3] if (numbers := _numbers(value)) else None
    if isinstance(value, list | tuple):
        return tuple(value) if all(map(is_certain, value)) else None
    return value if is_certain(value) else None
