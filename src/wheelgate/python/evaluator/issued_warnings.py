"""The deprecation warnings that a piece of code issues, learnt by evaluating it."""

import ast
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.library import Observer
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.statements import Exit
from wheelgate.python.evaluator.value_tests import tested_for_a_value
from wheelgate.python.evaluator.values import (
    HOLE,
    UNKNOWN,
    Choice,
    ClassValue,
    Closure,
    Scope,
    Term,
    Value,
    options_of,
)
from wheelgate.python.nodes import string_of
from wheelgate.python.source import Source
from wheelgate.python.summary.model import Function

# Only code with one of these words is evaluated, and only helpers that are named with one are followed.
_HINT = re.compile(r"(?i)warn|deprecat|removed|legacy|obsolete")
_SAYS_DEPRECATED = re.compile(r"(?i)deprecat|obsolete|(?:will|to) be removed|removal|RemovedIn")
# It concerns a part of a call, or handles deprecations without announcing one.
_PARTIAL = re.compile(
    r"(?i)arg|param|keyword|positional|option|default|(?:\b|_)(?:kw|if)(?:\b|_)"
    r"|check|maybe|handle|ignore|suppress|silence|filter|catch"
)
# One that takes longer does other work, such as writing a docstring.
_DECORATOR_FUEL = 3000
_PARAMETER = "<parameter>"


class IssuedWarning(NamedTuple):
    """`text` holds its message, its category and `keyword=value` for the other arguments.

    `parameters` are those on which it depends, and `for_values` those of them that must have certain values.
    """

    text: str
    is_conditional: bool = False
    parameters: frozenset[str] = frozenset()
    for_values: frozenset[str] = frozenset()


class _Branch(NamedTuple):
    """An undecided branch. `for_values` is for where its test holds, and `otherwise` for where it does not."""

    parameters: frozenset[str]
    for_values: frozenset[str] = frozenset()
    otherwise: frozenset[str] = frozenset()
    orelse: list[ast.stmt] | None = None

    @property
    def negated(self) -> "_Branch":
        return _Branch(self.parameters, self.otherwise)


Heard = list[IssuedWarning]


def announces_deprecation(name: str) -> bool:
    """Whether a helper or decorator of this name deprecates the whole of its caller or function."""
    return bool(re.search("(?i)deprecat|obsolete", name)) and not _PARTIAL.search(name)


class WarningListener(Interpreter):
    def _listen(self, source: Source, path: str, run: Callable[[Scope], object]) -> Heard:
        self._heard: Heard = []
        # The undecided branches around the current statement.
        self._tests: list[_Branch] = []
        self._flags: dict[str, bool] = {}
        # While it is set, only helpers and the calls that are handed this value are followed.
        self._tracked: Value = None
        with suppress(TooMuchWorkError, RecursionError), self.observed_by(Observer()):
            run(self.load(source, path).child())
        return self._heard

    def on_call(self, source: Source, path: str, function: Function, tracked: str) -> Heard:
        """Calls that are handed the `tracked` parameter are followed too."""

        def run(scope: Scope) -> None:
            names = [each.name for each in function.header.signature]
            scope.names = {name: Term(f"{_PARAMETER}{name}") for name in names}
            defaults = zip(names, function.header.defaults, strict=True)
            self._flags = {name: value == "True" for name, value in defaults if value in ("True", "False")}
            self._tracked = scope.names.get(tracked, UNKNOWN)
            self._block(source.body(function), scope)

        return (
            self._listen(source, path, run) if tracked or _HINT.search(function.statement.uses.text) else []
        )

    def on_import(self, source: Source, path: str) -> Heard:
        hinted = (each for each in source.summary.statements if each.callee and _HINT.search(each.uses.text))
        outermost = dict.fromkeys(each.outer or each for each in hinted)

        def run(scope: Scope) -> None:
            self._tracked = UNKNOWN
            self._block([source.parse(each) for each in outermost], scope)

        return self._listen(source, path, run)

    def on_access(self, source: Source, path: str, name: str) -> Heard:
        """Those of the module's `__getattr__`."""

        def run(scope: Scope) -> None:
            for hook in options_of(self.look_up("__getattr__", scope)):
                self.call(hook, (name,), {})

        return self._listen(source, path, run)

    def through(self, source: Source, path: str, wrapper: ast.expr, *, decorates: bool) -> Heard:
        """Those that a decorator adds to each call, or that the function which `wrapper` makes issues."""

        def run(scope: Scope) -> None:
            self.fuel = _DECORATOR_FUEL
            with self.observed_by(None):
                made = options_of(self.evaluate(wrapper, scope.child()))[0]
                made = self.call(made, (UNKNOWN,), {}) if decorates else made
            for each in options_of(made):
                if isinstance(each, Closure):
                    self.call(each, (UNKNOWN,), {HOLE: UNKNOWN})

        return self._listen(source, path, run)

    def arguments_text(self, source: Source, path: str, node: ast.expr) -> str:
        """What the calls in an expression are given."""
        calls = [each for each in ast.walk(node) if isinstance(each, ast.Call)]
        texts: list[str] = []
        self._listen(source, path, lambda scope: texts.extend(self._text_of(each, scope) for each in calls))
        return "\n".join(texts)

    def _text_of(self, call: ast.Call, scope: Scope) -> str:
        given = [*((None, each) for each in call.args), *((each.arg, each.value) for each in call.keywords)]
        texts = ((keyword, " ".join(_words(self.evaluate(node, scope)))) for keyword, node in given)
        return "\n".join(f"{keyword}={text}" if keyword else text for keyword, text in texts)

    def call(self, callee: Value, args: tuple[Value, ...], kwargs: dict[str, Value]) -> Value:
        if self._observer and self._tracked and isinstance(callee, Closure | ClassValue):
            is_handed = self._tracked is not UNKNOWN and self._tracked in (*args, *kwargs.values())
            if is_handed and isinstance(callee, ClassValue):
                super().call(callee.get("__init__", UNKNOWN), (UNKNOWN, *args), kwargs)
            elif isinstance(callee, Closure) and not (is_handed or _HINT.search(callee.name)):
                return UNKNOWN
        return super().call(callee, args, kwargs)

    def _for_effect(self, node: ast.expr, scope: Scope) -> None:
        if self._observer is None or not isinstance(node, ast.Call):
            return super()._for_effect(node, scope)
        name = scope.source.summary.aliases.original(node.func) or getattr(node.func, "attr", "")
        if isinstance(local := scope.names.get(name), Term):  # It is imported in the function.
            name = local.last.name
        first = len(self._heard)
        super()._for_effect(node, scope)
        if name not in ("warn", "warning", "warn_explicit") and not announces_deprecation(name):
            return None
        inner, self._heard = self._heard[first:], self._heard[:first]
        text = "\n".join([self._text_of(node, scope), *(each.text for each in inner)])
        # A function that is handed its message is the helper of others.
        message = self.evaluate(node.args[0], scope) if node.args else None
        is_relayed = name == "warn" and isinstance(message, Term) and message.root.startswith(_PARAMETER)
        if _SAYS_DEPRECATED.search(f"{name} {text}") and not is_relayed:
            tests = [*self._tests, *(inner if all(each.parameters for each in inner) else ())]
            parameters = frozenset(name for each in tests for name in each.parameters)
            for_values = frozenset(name for each in tests for name in each.for_values)
            self._heard.append(IssuedWarning(text, bool(tests), parameters, for_values))
        return None

    def _control(self, node: ast.stmt, scope: Scope) -> Exit:
        test = getattr(node, "test", None) or getattr(node, "iter", None) or getattr(node, "subject", None)
        if self._observer is None or test is None or isinstance(node, ast.Assert):
            return self._outside_handlers(node, scope)
        if isinstance(node, ast.If) and self._holds(test, scope) is not None:
            return super()._control(node, scope)
        outer, branch = self._tests, self._branch(node, test, scope)
        self._tests = [*outer, branch]
        leaving = super()._control(node, scope)
        # What follows an early return depends on its test too.
        returns_early = isinstance(node, ast.If) and isinstance(node.body[-1], ast.Return)
        self._tests = [*outer, branch.negated] if returns_early else outer
        return leaving

    def _branch(self, node: ast.stmt, test: ast.expr, scope: Scope) -> _Branch:
        parameters = self._parameters_in(test, scope)
        if not isinstance(node, ast.If):
            return _Branch(parameters, parameters if isinstance(node, ast.Match) else frozenset())
        holding, failing = (
            self._parameters_in(ast.Tuple(tested_for_a_value(test, holds, self._flags)), scope)
            for holds in (True, False)
        )
        return _Branch(parameters, holding, failing, node.orelse)

    def _block(self, body: list[ast.stmt], scope: Scope) -> Exit:
        if self._observer:
            self._tests = [each.negated if each.orelse is body else each for each in self._tests]
        return super()._block(body, scope)

    def _outside_handlers(self, node: ast.stmt, scope: Scope) -> Exit:
        """A warning in an `except` clause is about a fallback."""
        first = len(self._heard)
        leaving = super()._control(node, scope)
        if isinstance(node, ast.Try) and any(_HINT.search(ast.unparse(each)) for each in node.handlers):
            self._heard[first:] = [each._replace(is_conditional=True) for each in self._heard[first:]]
        return leaving

    def _follow(self, function: Closure, args: tuple[Value, ...], kwargs: dict[str, Value]) -> Value:
        outer = self._tests
        try:
            return super()._follow(function, args, kwargs)
        finally:
            self._tests = outer

    def _parameters_in(self, test: ast.expr, scope: Scope) -> frozenset[str]:
        """A keyword that is looked for in `**kwargs` counts as a parameter."""
        nodes = list(ast.walk(test))
        values = (scope.names.get(each.id) for each in nodes if isinstance(each, ast.Name))
        roots = {each.root for value in values for each in options_of(value) if isinstance(each, Term)}
        names = {root.removeprefix(_PARAMETER) for root in roots if root.startswith(_PARAMETER)}
        quoted = {text for node in nodes if (text := string_of(node)) is not None}
        return frozenset(names | quoted if names - {"self", "cls"} else ())


def _words(value: Value, depth: int = 0) -> list[str]:
    """Texts, numbers, and the names of classes. A subclass of a warning brings the names of its bases."""
    parts: list[Value] = []
    match value:
        case str() | int() | float():
            return [str(value)]
        case tuple() if all(isinstance(each, int) for each in value):
            return [".".join(map(str, value))]
        case ClassValue():
            return [*(each.name for each in value.lineage), *map(str, value.foreign)]
        case Choice():
            parts = value.options
        case tuple() | list():
            parts = list(value)
        case Term(links=[*_, last]):
            parts = [value.origin or last.name, *last.given]
    return [word for each in parts[:20] for word in _words(each, depth + 1)] if depth < 3 else []
