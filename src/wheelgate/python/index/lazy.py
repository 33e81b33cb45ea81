"""What a module's `__getattr__` serves, learnt by evaluating it."""

import ast
from collections import ChainMap
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from wheelgate.memo import once
from wheelgate.python.evaluator.bodies import nodes_in
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.library import ExactTables
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.values import (
    HOLE,
    RAISES,
    UNKNOWN,
    ClassValue,
    Closure,
    Link,
    ModuleValue,
    Scope,
    Term,
    Value,
    either,
    is_certain,
    is_text,
    items_of,
    options_of,
)
from wheelgate.python.index.stars import Stars
from wheelgate.python.index.targets import LIKELY, OwnModule, Resolver, Target, strength
from wheelgate.python.summary.model import Alternatives, Assignment, Binding, Import
from wheelgate.wheel.modules import Module, module_name

# A function that serves this name serves any.
_UNHEARD_OF = "Unheard_of_name"


@once
def _interpreter(stars: Stars) -> Interpreter:
    return Interpreter(stars, ExactTables())


class LazyNames:
    """For a module whose source binds `__getattr__`."""

    def __init__(self, index: Resolver, stars: Stars, module: Module) -> None:
        self._index = index
        self._module = module
        self._source = index.files.source(module.path)
        self._interpreter = _interpreter(stars)
        self._known: dict[str, list[Value]] = {}
        self._hooks = self._source.summary.bound["__getattr__"]

    @cached_property
    def spelled_out(self) -> dict[str, Alternatives]:
        """The names in its comparisons and tables."""
        found: dict[str, Alternatives] = {}
        with suppress(TooMuchWorkError, RecursionError):
            for hook in self._hooks:
                found |= {each.name: (each,) for each in self._names_of(hook)}
        return found

    @cached_property
    def is_open(self) -> bool:
        """Whether it may serve names that it does not spell out."""
        vars(self)["is_open"] = True  # It may be asked on the way.
        if (call := self._attach_call) is None:
            return self.serve(_UNHEARD_OF) is not None
        if call.name == "attach_stub":
            return not self._module.stub
        tables = [call.get("submodules", 1), *items_of(call.get("submod_attrs", 2))]
        return not all(is_certain(name) for table in tables for name in _items_in(table))

    def serve(self, name: str) -> Target:
        """None if every way through the function raises."""
        if (call := self._attach_call) is not None:
            is_attached = name in self.spelled_out or call.name == "attach_stub"
            if not is_attached and self.is_open:
                return LIKELY
            stub = self._index.files.summary(self._module.stub)
            promised = ChainMap(self._source.summary.declared, self.spelled_out, stub.bound).get(name, ())
            imports = [binding for binding in promised if isinstance(binding, Import)]
            return self._index.imported(self._module.name, imports[0]) if imports and is_attached else None
        return max(map(self._target_of, self._results(name)), key=strength)

    def refuses(self, name: str) -> bool:
        return self._attach_call is None and self.serve(name) is None

    def singles_out(self, name: str) -> bool:
        """Whether it takes a way for this name that it does not take for any other."""

        def calls(asked: str) -> set[str]:
            terms = (result for result in self._results(asked) if isinstance(result, Term))
            return {str(term) for term in terms if term.last.is_call}

        own = {way.replace(name, _UNHEARD_OF) for way in calls(name)}
        return self._attach_call is None and not own <= calls(_UNHEARD_OF)

    def _results(self, name: str) -> list[Value]:
        if name not in self._known:
            self._known[name] = [UNKNOWN]
            with suppress(TooMuchWorkError, RecursionError):
                hooks = options_of(self._scope().get("__getattr__"))
                self._known[name] = options_of(
                    either([self._interpreter.call(hook, (name,), {}) for hook in hooks])
                )
        return self._known[name]

    def _scope(self) -> Scope:
        return self._interpreter.load(self._source, self._module.path)

    @cached_property
    def _attach_call(self) -> Link | None:
        """That of lazy_loader, which takes its names from its arguments or from the stub."""
        hook = self._hooks[-1]
        if isinstance(hook, Assignment) and isinstance(
            node := self._source.parse(hook.statement), ast.Assign
        ):
            with suppress(TooMuchWorkError, RecursionError):
                made = self._interpreter.evaluate(node.value, self._scope())
                if isinstance(made, Term) and made.last.name in ("attach", "attach_stub"):
                    return made.last
        return None

    def _names_of(self, hook: Binding) -> Iterator[Binding]:
        if call := self._attach_call:
            for name in _names_in(call.get("submodules", 1)):
                yield Import(name, hook.statement, ".", name, is_renamed=True, explicit=True)
            table = call.get("submod_attrs", 2)
            for module, names in table.items() if isinstance(table, dict) else ():
                for name in _names_in(names):
                    yield Import(name, hook.statement, f".{module}", name, is_renamed=True, explicit=True)
            return
        hooks = options_of(self._scope().get("__getattr__"))
        for function in (hook for hook in hooks if isinstance(hook, Closure)):
            for node in _tables_in(function):
                for name in _names_in(self._interpreter.evaluate(node, function.scope)):
                    yield Assignment(name, hook.statement, "value")

    def _target_of(self, value: Value) -> Target:
        modules = self._index.files.modules
        if isinstance(value, ModuleValue):
            return OwnModule(value.name)
        if isinstance(value, Closure | ClassValue):
            module = module_name(value.scope.path) or ""
            is_global = module in modules and value.name in value.scope.source.summary.bound
            return (self._index.lookup(module, value.name) if is_global else None) or LIKELY
        if isinstance(value, Term) and value.root in modules and value.links == (Link(value.last.name),):
            return self._index.lookup(value.root, value.last.name) if HOLE not in value.last.name else LIKELY
        return None if value is RAISES else LIKELY


def _tables_in(hook: Closure) -> Iterator[ast.expr]:
    """What it compares its argument with, or looks it up in."""
    arguments = hook.node.args
    asked = next((each.arg for each in [*arguments.posonlyargs, *arguments.args][len(hook.args) :]), None)
    for node in nodes_in(hook.body):
        match node:
            case (
                ast.Compare(ast.Name(name), [ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn()], [table])
                | ast.Subscript(table, ast.Name(name), ast.Load())
                | ast.Call(ast.Attribute(table, "get"), [ast.Name(name), *_])
            ) if name == asked:
                yield table
            case ast.For(_, table, [ast.If(ast.Compare(_, [ast.Eq()])), *_]):
                yield table
            case ast.Match(ast.Name(name), cases) if name == asked:
                patterns = (each for case in cases for each in ast.walk(case.pattern))
                yield from (each.value for each in patterns if isinstance(each, ast.MatchValue))


def _items_in(value: Value) -> list[Value]:
    return [value] if isinstance(value, str) else items_of(value)


def _names_in(value: Value) -> list[str]:
    return [item for item in _items_in(value) if is_text(item)]
