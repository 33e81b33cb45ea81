"""Works out the tests with which code tells the releases of its upstream apart."""

import ast
import re
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from packaging.utils import canonicalize_name

from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.library import Library
from wheelgate.python.evaluator.operations import TooMuchWorkError, truth
from wheelgate.python.evaluator.scopes import BlockScope
from wheelgate.python.evaluator.statements import Exit
from wheelgate.python.evaluator.values import UNKNOWN, Closure, Link, Scope, Term, Value, is_certain
from wheelgate.python.summary.conditions import COMPARISONS, Condition, Guards, Outcome
from wheelgate.python.usage.frames import Frame
from wheelgate.python.usage.references import Reference, Release, Upstream, lies_in
from wheelgate.python.versions.environments import EVERYWHERE

_VERSION_NAME = re.compile(r"(?i)_*version(?:_info|_tuple)?_*")
# What code that tells releases apart is apt to say.
_TELLING = re.compile(
    r"(?i)version|legacy|(?<![a-z])(?:v|ver|[gl][te])_?\d|\d_?plus|signature|argspec|\bdir\b"
)
_PARSERS = ("parse", "parse_version", "Version", "LooseVersion", "StrictVersion")
_LONGEST_HELPER = 12


class _Version(NamedTuple):
    major: int
    minor: int
    micro: int


class _MissingError(Exception):
    """The code asked for what the upstream lacks."""


class ReleaseGuards(Guards):
    """A test that seems to be about a version, and cannot be worked out, leaves its branches `gated`."""

    def __init__(self, frame: Frame, upstream: Upstream | None) -> None:
        super().__init__(frame.summary.aliases.qualified)
        self.frame = frame
        self._upstream = upstream
        self._is_unsure = False

    def branches(self, test: ast.expr, around: Condition) -> tuple[Condition, Condition]:
        self._is_unsure = False
        if_true, if_false = super().branches(test, around)
        gated = around.gated or (self._is_unsure and bool(if_true.possible and if_false.possible))
        return if_true._replace(gated=gated), if_false._replace(gated=gated)

    def asks_about_version(self, test: ast.expr) -> bool:
        return bool(_TELLING.search(ast.unparse(test)))

    def outcome(self, test: ast.expr) -> Outcome:
        is_compound = isinstance(test, ast.BoolOp) or isinstance(getattr(test, "op", None), ast.Not)
        if is_compound or self._upstream is None:
            return super().outcome(test)
        if self.frame.path.endswith("__main__.py") and "__name__" in ast.unparse(test):
            return Outcome()
        runs = [_TestRun(self.frame, self._upstream, each) for each in self._upstream.releases]
        answers = {run.answer(test) for run in runs}
        if not runs[0].has_asked and any(known := super().outcome(test)):
            return known
        if runs[0].has_asked and answers in ({True}, {False}):
            return Outcome(EVERYWHERE, 0) if True in answers else Outcome(0, EVERYWHERE)
        self._is_unsure |= (
            runs[0].is_telling or self.asks_about_version(test) or self._uses_telling_field(test)
        )
        return Outcome()

    def _uses_telling_field(self, test: ast.expr) -> bool:
        """As `self.is_old` is, if some method sets it from a version."""
        names = (each.attr for each in ast.walk(test) if isinstance(each, ast.Attribute))
        text = self.frame.source.text.text
        return any(
            _TELLING.search(value) for name in names for value in re.findall(rf"\b{name} = (.*)", text)
        )


class _Helpers(Library):
    def follows(self, function: Closure, call: Link, depth: int) -> bool:
        return depth < 3 and len(function.body) <= _LONGEST_HELPER


class _TestRun(Interpreter):
    """Evaluates one test, with the upstream at `release`. It starts afresh, to see all that the test rests on."""

    def __init__(self, frame: Frame, upstream: Upstream, release: Release) -> None:
        super().__init__(frame.index.stars, _Helpers())
        self._place, self._upstream, self._release = frame, upstream, release
        self._questions = 0
        self.is_telling = False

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
        with suppress(TooMuchWorkError, RecursionError, _MissingError):
            return truth(self.evaluate(test, scope))
        return None

    def evaluate(self, node: ast.expr | None, scope: Scope) -> Value:
        self.is_telling |= bool(_TELLING.search(getattr(node, "id", "") or getattr(node, "attr", "")))
        if isinstance(node, ast.Compare) and len(node.ops) > 1:
            links = zip(node.ops, pairwise([node.left, *node.comparators]), strict=True)
            node = ast.BoolOp(
                ast.And(), [ast.Compare(left, [kind], [right]) for kind, (left, right) in links]
            )
        return super().evaluate(node, scope)

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, _Version) and name in ("release", "version", "base_version"):
            return ".".join(map(str, owner)) if name == "base_version" else tuple(owner)
        if not (home := self._in_upstream(owner, name)):
            return super().attribute(owner, name)
        self._questions += 1
        fault = self._upstream.fault(Reference(home))
        if fault and not fault.doubt:
            raise _MissingError
        self.is_telling |= bool(fault)
        if _VERSION_NAME.fullmatch(name) and (name not in ("version", "_version") or home.count(".") > 1):
            return self._release if self._upstream.is_tuple(home) else self._as_text()
        return super().attribute(owner, name)

    def call(self, callee: Value, args: tuple[Value, ...], kwargs: dict[str, Value]) -> Value:
        match callee.last.name if isinstance(callee, Term) else "", args:
            case (("hasattr" | "getattr") as name, [owner, str(member), *rest]) if self._in_upstream(
                owner, member
            ):
                try:
                    found = self.attribute(owner, member)
                except _MissingError:
                    return rest[0] if rest else False
                return found if name == "getattr" else UNKNOWN if self.is_telling else True
            case (("version" | "distribution" | "get_distribution") as name, [str(project)]) if (
                canonicalize_name(project) in self._upstream.projects
            ):
                self._questions += 1
                return self._as_text() if name == "version" else _Distribution(self._as_text())
            case name, [str(text)] if name in _PARSERS and (numbers := _numbers(text)):
                return _Version(*(*numbers, 0, 0)[:3])
            case "int", [str(text)] if text.isdecimal() and len(text) < 10:
                return int(text)
            case "sorted", _:  # The evaluator keeps the order.
                return UNKNOWN
            case "map", [function, list() | tuple() as items]:
                return [self.call(function, (each,), {}) for each in items]
        return super().call(callee, args, kwargs)

    def _compare(self, operator: ast.cmpop, value: Value, right: ast.expr, scope: Scope) -> Value:
        other = self.evaluate(right, scope)
        if isinstance(operator, ast.Is | ast.IsNot):
            if other is None and self._in_upstream(value, "") and not self.is_telling:
                return isinstance(operator, ast.IsNot)
        elif not isinstance(operator, ast.In | ast.NotIn):
            sides = _comparable(value, other), _comparable(other, value)
            with suppress(TypeError):
                return UNKNOWN if None in sides else bool(COMPARISONS[type(operator)](*sides))
        return super()._compare(operator, value, right, scope)

    def _control(self, node: ast.stmt, scope: Scope) -> Exit:
        """A `try` that asks for something of the upstream's takes one way."""
        if isinstance(node, ast.Try) and node.handlers:
            asked, names = self._questions, dict(scope.names)
            try:
                leaving = self._block(node.body, scope)
            except _MissingError:
                return self._block(node.handlers[0].body, scope)
            if self._questions > asked:
                return leaving or self._block(node.orelse, scope)
            scope.names = names
        return super()._control(node, scope)

    def _imported(self, name: str) -> Value:
        if name not in self._modules and lies_in(name, self._upstream.packages):
            self._questions += 1
            if (fault := self._upstream.fault(Reference(name, "module"))) and not fault.doubt:
                raise _MissingError
        return super()._imported(name)

    def _in_upstream(self, owner: Value, name: str) -> str:
        """The dotted name of the owner's attribute, if that is the upstream's."""
        if not isinstance(owner, Term) or owner.origin or any(link.is_call for link in owner.links):
            return ""
        home = ".".join(filter(None, [owner.root, *(link.name for link in owner.links), name]))
        return home if lies_in(home, self._upstream.packages) else ""

    def _as_text(self) -> str:
        return ".".join(map(str, self._release))


class _Distribution(NamedTuple):
    version: str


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
