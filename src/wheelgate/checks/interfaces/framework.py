"""What the readers of commands and routes both teach the evaluator, and how they run it."""

import re
import sys
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar, cast

from wheelgate.checks.interfaces.differences import TOO_LONG, Doubt, add_doubt
from wheelgate.checks.interfaces.natives import Method, modelled
from wheelgate.checks.interfaces.sources import Markers, applied_at_top, is_building, may_be_loaded
from wheelgate.checks.interfaces.standard import result_of
from wheelgate.memo import once_each
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.library import Library, Observer
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.values import (
    UNKNOWN,
    ClassValue,
    Closure,
    Link,
    Native,
    Term,
    Value,
    class_of,
    is_certain,
    is_text,
    items_of,
    options_of,
)
from wheelgate.python.index.index import Index, index_of
from wheelgate.python.summary.model import Function, Import
from wheelgate.roles.auxiliary import is_auxiliary_file
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name

Reader = TypeVar("Reader", bound="Framework")

_FUEL = 150_000
# Code that has nothing to do with the framework is followed this deep, for the values that it returns.
_IDLE_DEPTH = 3
_REGISTERING = re.compile(r"command|group|route|api_route|add_command|add_\w*route|add_url_rule")
# They serve, watch or complete what they are given, and add nothing that the wheel could have had itself.
_HARMLESS = frozenset(
    {"uvicorn", "hypercorn", "waitress", "flask_cors", "opentelemetry", "logfire", "argcomplete"}
)
# Where a decorator's doubts wait on a function until it is registered.
DOUBTS = "wheelgate:doubts"


class Builder(Native):
    """A framework's object that parts are added to. Its method `x` is modelled by `on_x`."""

    def __init__(self, framework: "Framework") -> None:
        self.framework = framework
        self.place = framework.interpreter.site
        self.doubts: set[Doubt] = set()
        self.attributes: dict[str, Value] = {}
        # It differs if the class is one of the wheel's.
        self.instance: Value = self

    def attribute(self, name: str) -> Value:
        method = getattr(self, f"on_{name.strip('_')}", None)
        return Method(method) if method else self.attributes.get(name, UNKNOWN)

    def set_attribute(self, name: str, value: Value) -> None:
        self.attributes[name] = value

    def doubt(self, text: str) -> None:
        add_doubt(self.doubts, text)


class Framework(Library, Observer):
    """Reads one wheel. `doubts` may hide anything in it."""

    runs_constructors = True
    lists_enums = True
    doubts_registries = True
    skipped_keywords = frozenset(
        {"help", "short_help", "description", "summary", "epilog", "metavar", "usage", "examples"}
    )
    markers: Markers

    def __init__(self, index: Index) -> None:
        self.index = index
        self.contents = index.contents
        self.interpreter = Interpreter(index.stars, self)
        self.doubts: set[Doubt] = set()
        self.started: set[str] = set()
        # How often we have set some code running. The program may take those steps in another order.
        self.runs = 0
        self.instantiated: set[ClassValue | None] = set()
        # The programs that were run, and the parsers that only picked out the options they know.
        self.invoked: list[Builder] = []
        self.previewed: list[Builder] = []

    def read(self) -> None:
        raise NotImplementedError

    def construct(self, term: Term) -> Value:
        """The result of a call into one of `packages`."""
        raise NotImplementedError

    @contextmanager
    def running(self) -> Iterator[None]:
        self.interpreter.fuel = _FUEL
        self.runs += 1
        try:
            with self.interpreter.observed_by(self):
                yield
        except (TooMuchWorkError, RecursionError):
            self.gave_up("")

    def gave_up(self, what: str) -> None:
        if not self.invoked:
            self.doubts.add(TOO_LONG)

    def builds(self, path: str) -> bool:
        return is_building(self.index.summary(path), self.markers)

    def runs_on_import(self, module: str) -> bool:
        return module in self.started or self.builds(self.contents.modules[module].source or "")

    def run_unreached(self, *, only_on_imported: bool = False) -> None:
        """Runs the files that register things, and are imported in a way that was not followed."""
        # A decorator of the wheel's own may do the registering.
        scopes = self.interpreter.modules_run.values()
        functions = (nested for scope in scopes for nested in scope.block.nested.values())
        helpers = sorted({each.name for each in functions if isinstance(each, Function) and _registers(each)})
        patterns = [re.compile(rf"@(?:\w+\.)*(?:{'|'.join(helpers)})")] if helpers else []
        for pattern in (self.markers.registers, *patterns):
            for path, summary in self.index.files.summaries.items():
                applied = filter(pattern.fullmatch, applied_at_top(summary))
                owners, name = {each.lstrip("@").partition(".")[0] for each in applied}, module_name(path)
                is_new = owners and name not in self.interpreter.modules_run
                if not (is_new and name) or is_auxiliary_file(self.contents, path):
                    continue
                # A file that only fills groups of its own matters if something asks for those.
                histories = (summary.history.get(owner) for owner in owners)
                uses_import = any(not history or isinstance(history[0], Import) for history in histories)
                if (uses_import or not only_on_imported) and may_be_loaded(self.index, name):
                    with self.running():
                        self.started.add(name)
                        self.interpreter.run_module(name)

    def follows(self, function: Closure, call: Link, depth: int) -> bool:
        if self.handles_parts(call) or self.builds(function.scope.path):
            return True
        return depth < _IDLE_DEPTH and not (function.name == "__init__" and is_model(call.get("", 0)))

    def handles_parts(self, call: Link) -> bool:
        return any(modelled(each, Native) or modelled(each, Closure) for each in call.given)

    def exports(self, module: str, name: str) -> bool:
        return name in typing.__all__ if module == "typing" else module.partition(".")[0] in self.packages

    def base_of(self, instance: Term) -> Native | None:
        self.instantiated.add(instance.origin)
        for base in instance.origin.foreign if instance.origin else ():
            made = self.construct(base.called((), {})) if base.root in self.packages else None
            if isinstance(made, Builder):
                made.instance = instance
                return made
        return None

    def is_external(self, value: Value) -> bool:
        """Whether it comes from a third party's package."""
        root = value.root if isinstance(value, Term) else ""
        is_known = root in sys.stdlib_module_names or root in self.contents.modules
        return root.isidentifier() and not is_known

    def call(self, term: Term) -> Value:
        call = term.last
        if call.name == "__init__" and call.args and (bases := modelled(call.args[0], Builder)):
            return self.interpreter.call(bases[0].attribute("__init__"), call.args[1:], call.kwargs or {})
        is_direct = not any(link.is_call for link in term.links[:-1])
        if is_direct and term.root in self.packages:
            return self.construct(term)
        is_dynamic = call.name == "getattr" and not any(map(is_text, options_of(call.get("", 1))))
        if is_direct and term.root in sys.stdlib_module_names and not is_dynamic:
            return result_of(term, self.interpreter, self.contents)
        return self._unknown(term)

    def _unknown(self, term: Term) -> Value:
        """Whatever is handed to code that we cannot follow may have been added to."""
        call, is_external = term.last, self.is_external(term)
        if term.root in _HARMLESS:
            return term
        plain = [repr(each) for link in term.links for each in link.args if is_certain(each)]
        unknown = f"a `{call.name}()`" if call.name.isidentifier() else "code"
        shown = f"`{term}({', '.join(plain)})`" if is_external else f"{unknown} that is chosen at run time"
        doubt = Doubt(f"it is handed to {shown}", is_external)
        for each in call.given:
            for builder in modelled(each, Builder):
                builder.doubts.add(doubt)
        match call.args:
            case [Closure() as function] if not call.kwargs:  # A decorator.
                marks = items_of(function.attributes.get(DOUBTS))
                function.attributes[DOUBTS] = [*marks, (doubt.text, is_external)]
                return function
        return term


def doubts_on(function: Closure) -> set[Doubt]:
    marks = items_of(function.attributes.get(DOUBTS))
    return {Doubt(str(it[0]), bool(it[1])) for it in marks if isinstance(it, tuple) and len(it) == 2}


def is_model(value: Value) -> bool:
    """A pydantic model or an instance of one. Its constructor fills in values, and is no part of its schema."""
    kind = class_of(value)
    return kind is not None and any(each.last.name == "BaseModel" for each in kind.foreign)


def _registers(function: Function) -> bool:
    return not function.decorators and any(map(_REGISTERING.fullmatch, function.statement.uses.calls))


def reading_of(contents: Contents, kind: type[Reader]) -> Reader:
    return cast("Reader", _reading(index_of(contents), kind))


@once_each
def _reading(index: Index, kind: Callable[[Index], Framework]) -> Framework:
    (reader := kind(index)).read()
    return reader
