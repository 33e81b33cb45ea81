"""Follows calls and imports, into code anywhere in the wheel."""

import ast
import builtins
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Protocol

from wheelgate.python.evaluator import operations
from wheelgate.python.evaluator.library import Library
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.scopes import BlockScope
from wheelgate.python.evaluator.statements import Walker
from wheelgate.python.evaluator.tables import Tables
from wheelgate.python.evaluator.values import (
    HOLE,
    RAISES,
    UNKNOWN,
    ClassValue,
    Closure,
    InstanceState,
    Link,
    ModuleValue,
    Native,
    Scope,
    Term,
    Value,
    as_text,
    either,
    options_of,
)
from wheelgate.python.parsing import parse_expression
from wheelgate.python.source import Source
from wheelgate.python.summary.conditions import ALWAYS
from wheelgate.python.summary.flow import imports_in
from wheelgate.python.summary.model import Class, Function, Import, Statement
from wheelgate.wheel.modules import Module, absolute, module_name, package_of, parents_of

MAX_DEPTH = 12
# A file may take this many steps of evaluation, and one more for each of its characters.
BASE_FUEL = 50_000
_BUILT_IN = frozenset({*vars(builtins), "__file__"})
# The root of a name whose binding is not in sight.
_UNTRACED = "?"


class SourceFiles(Protocol):
    modules: dict[str, Module]

    def source(self, path: str, /) -> Source: ...


class StarOrigin(Protocol):
    @property
    def module(self) -> str: ...


class WheelNames(Protocol):
    """What the evaluator asks of the index. An `__all__` may need evaluating, so the index imports this file."""

    @property
    def files(self) -> SourceFiles: ...

    def origins(self, module: str, name: str) -> Sequence[StarOrigin]: ...


class Interpreter(Walker):
    """Without a `wheel`, every import is from outside."""

    def __init__(self, wheel: WheelNames | None = None, library: Library | None = None) -> None:
        self.library = library or Library()
        self._wheel = wheel
        self._modules = wheel.files.modules if wheel else {}
        self._scopes: dict[str, BlockScope] = {}
        # By name, or by path for a script.
        self.modules_run: dict[str, BlockScope] = {}
        self.running_module = ""
        self._registries: set[tuple[Scope, str]] = set()
        self.tables = Tables() if self.library.trusts_tables else None
        self._stack: list[ast.AST] = []
        # The path and name of each function whose body was walked.
        self.followed: set[tuple[str, str]] = set()

    def annotation(self, text: str, scope: Scope) -> Value:
        """What a type in quotes stands for."""
        return self.evaluate(node, scope) if (node := parse_expression(text)) else UNKNOWN

    def load(self, source: Source, path: str = "") -> BlockScope:
        """A file's names, with a fresh allowance of fuel for working them out."""
        self.fuel = BASE_FUEL + source.summary.size
        return self._scope_for(source, path)

    def _scope_for(self, source: Source, path: str) -> BlockScope:
        if path not in self._scopes or self._scopes[path].source is not source:
            scope = self._scopes[path] = BlockScope(source, source.summary, path, None, self._run)
            scope.names |= {"__name__": module_name(path) or HOLE, "__package__": package_of(path) or HOLE}
        return self._scopes[path]

    def _run(self, scope: BlockScope, step: Statement | Import, frame: Scope) -> None:
        source = scope.source
        with self.observed_by(None if frame.is_lazy else self._observer):
            if isinstance(step, Import):
                self._bind_import(step, frame)
                return
            nested = scope.block.nested.get(step)
            match nested, nested and source.header(nested):
                case Class() as code, ast.ClassDef() as node:
                    body = BlockScope(source, code.block, scope.path, frame, self._run)
                    self._define_class(node, body, frame)
                case Function() as code, ast.FunctionDef() | ast.AsyncFunctionDef() as node:
                    function = Closure(node, frame, code)
                    frame.names[code.name] = self._decorated(function, node.decorator_list, frame)
                case _:
                    self._block([source.parse(step)], frame)

    def run_script(self, source: Source, path: str) -> None:
        """Runs a file as the main program."""
        scope = self.modules_run[path] = self._scope_for(source, path)
        scope.names["__name__"] = "__main__"
        scope.run_all(partial(self._run_import, scope))

    def run_module(self, module: str) -> None:
        """Imports one of the wheel's modules, running those on the way that the library asks for."""
        for name in (*parents_of(module), module):
            is_new = name not in self.modules_run and name in self._modules
            if is_new and self.library.runs_on_import(name) and (scope := self._scope_of(name)):
                self.modules_run[name] = scope
                self.fuel += scope.source.summary.size
                importer, self.running_module = self.running_module, name
                with self._or_giving_up(f"the module {name}", scope):
                    scope.run_all(partial(self._run_import, scope))
                self.running_module = importer

    def _run_import(self, scope: Scope, binding: Import) -> None:
        self.run_module(binding.target(package_of(scope.path)))

    def look_up(self, name: str, scope: Scope) -> Value:
        frame = scope
        while not scope.has(name) and scope.parent:
            scope = scope.parent
        if name == "super" and not scope.has(name):
            return _SuperCall(self, frame)
        summary = scope.source.summary
        if scope.has(name):
            if name in summary.changed_later and isinstance(scope, BlockScope) and scope.block is summary:
                return self._changed_later(name, scope)
            return scope.get(name)
        stars = summary.stars if isinstance(scope, BlockScope) else ()
        if stars and self._wheel and (module := module_name(scope.path)):
            for origin in self._wheel.origins(module, name):
                if isinstance(imported := self._imported(origin.module), ModuleValue):
                    return self.member_of_module(imported, name)
        if name in _BUILT_IN:
            return Term("builtins", (Link(name),))
        for each in stars:
            if self.library.exports(each.module, name):
                return self.attribute(self._imported(each.module), name)
        # A star import may have brought a standard module.
        return Term(name) if name in ("sys", "importlib") else Term(_UNTRACED, (Link(name),))

    def _changed_later(self, name: str, scope: BlockScope) -> Value:
        """Code that we never run may have added to a registry."""
        if self.library.trusts_tables and name in scope.block.bound:
            return UNKNOWN
        value = scope.get(name)
        is_registry = self.library.doubts_registries and isinstance(value, list | dict)
        if is_registry and (scope, name) not in self._registries:
            operations.call_method(value, Link("update", (UNKNOWN,), {}))
            self._registries.add((scope, name))
        return value

    def member_of_module(self, module: ModuleValue, name: str) -> Value:
        is_submodule = f"{module.name}.{name}" in self._modules
        # A module such as the application's settings may do far more on load than is worth following.
        with suppress(TooMuchWorkError), self._reserving_fuel():
            if (scope := self._scope_of(module.name)) and (scope.has(name) or not is_submodule):
                value = self.look_up(name, scope)
                if not (isinstance(value, Term) and value.root in ("builtins", _UNTRACED)):
                    # Whoever extends another module's `__all__` means to make a list of its own.
                    return value.copy() if name == "__all__" and isinstance(value, list) else value
        return ModuleValue(f"{module.name}.{name}") if is_submodule else Term(module.name, (Link(name),))

    def _scope_of(self, name: str) -> BlockScope | None:
        """None for a module that cannot be read. Calls into it are then calls of a term."""
        path = self._modules[name].source
        source = self._wheel.files.source(path) if self._wheel and path else None
        return self._scope_for(source, path) if path and source and not source.summary.error else None

    def _imported(self, name: str) -> Value:
        root, *rest = name.lstrip(".").split(".")
        is_foreign = root in self.library.packages or root in sys.stdlib_module_names
        if name in self._modules and not is_foreign:
            return ModuleValue(name)
        return Term(root, tuple(map(Link, rest)))

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        for each in imports_in(node, Statement(ALWAYS, "simple", node.lineno)):
            self._bind_import(each, scope)

    def _bind_import(self, binding: Import, scope: Scope) -> None:
        self._run_import(scope, binding)
        if binding.name != "*":
            origin = self._imported(absolute(binding.origin, package_of(scope.path)))
            scope.names[binding.name] = self.attribute(origin, binding.member) if binding.member else origin

    def call(self, callee: Value, args: tuple[Value, ...], kwargs: dict[str, Value]) -> Value:
        if isinstance(callee, Closure):
            return self._follow(callee, (*callee.args, *args), {**callee.kwargs, **kwargs})
        if isinstance(callee, ClassValue):
            return self._instance(callee, args, kwargs)
        if isinstance(callee, Term) and callee.state:
            if isinstance(method := self.attribute(callee, "__call__"), Closure):
                return self.call(method, args, kwargs)
            callee = callee.state.base or callee
        if isinstance(callee, Native):
            return callee.call(Link("()", args, kwargs))
        term = (callee if isinstance(callee, Term) else UNKNOWN).called(args, kwargs)
        if (result := self.library.call(term)) is not term:
            return result
        match term.root, term.last.name, args:
            case "builtins", "getattr", [owner, str(name), *_]:
                return either(self.attribute(each, name) for each in options_of(owner))
            case "builtins", "setattr", [owner, str(name), value]:
                self.set_attribute(owner, name, value)
                return None
            case "importlib", "import_module", [str(name), *_] if HOLE not in name:
                return self._import_module(absolute(name, as_text(term.last.get("package", 1, ""))), term)
        result = operations.call_function(term)
        if result is term and self._observer:
            self._observer.called(term)
        return result

    def _import_module(self, name: str, call: Term) -> Value:
        if name in self._modules:
            self.run_module(name)
            return self._imported(name)
        parent = self._modules.get(name.rpartition(".")[0])
        return RAISES if self.library.trusts_tables and parent and parent.source else call

    def _instance(self, made: ClassValue, args: tuple[Value, ...], kwargs: dict[str, Value]) -> Term:
        instance = Term("", (Link(made.name, args, kwargs),), made)
        if self.library.runs_constructors:
            instance.state = InstanceState({}, self.library.base_of(instance))
            if made.defines("__init__") or instance.state.base:
                self.call(self.attribute(instance, "__init__"), args, kwargs)
            else:  # As a dataclass or a named tuple does.
                fields = {name: None for it in reversed(made.lineage) for name in it.scope.annotated()}
                instance.state.attributes.update([*zip(fields, args, strict=False), *kwargs.items()])
        return instance

    def _follow(self, function: Closure, args: tuple[Value, ...], kwargs: dict[str, Value]) -> Value:
        if not self.library.follows(function, Link("()", args, kwargs), len(self._stack)):
            return UNKNOWN
        self.followed.add((function.scope.path, getattr(function.node, "name", "")))
        if len(self._stack) >= MAX_DEPTH or self._stack.count(function.node) > 1:
            if self._observer and function.node not in self._stack:
                self._observer.gave_up(f"{function.name}()")
            return UNKNOWN
        scope = self._frame(function, args, kwargs)
        self._stack.append(function.node)
        try:
            with self._or_giving_up(f"the rest of {function.name}()", scope):
                if self._block(function.body, scope) is None:
                    scope.results.append(None)
        finally:
            self._stack.pop()
        if scope.yielded:
            return either(scope.yielded) if function.is_decorated("contextmanager") else scope.yielded
        return either(scope.results) if scope.results or not self.library.trusts_tables else RAISES

    def _frame(self, function: Closure, args: tuple[Value, ...], kwargs: dict[str, Value]) -> Scope:
        signature = function.node.args
        positional = [each.arg for each in (*signature.posonlyargs, *signature.args)]
        keywords = [each.arg for each in signature.kwonlyargs]
        scope = function.scope.child()
        scope.receiver = args[0] if args else None
        scope.names = dict.fromkeys([*positional, *keywords], UNKNOWN)
        defaults = [
            *zip(reversed(positional), reversed(signature.defaults), strict=False),
            *zip(keywords, signature.kw_defaults, strict=True),
        ]
        # An unknown `**options` could override any default.
        for name, default in defaults if HOLE not in kwargs else []:
            if name not in kwargs and name not in positional[: len(args)]:
                with self.observed_by(None):
                    scope.names[name] = self.evaluate(default, function.scope)
        extra: dict[Value, Value] = {name: value for name, value in kwargs.items() if name not in scope.names}
        scope.names.update(zip(positional, args, strict=False))
        scope.names.update({name: value for name, value in kwargs.items() if name not in extra})
        if signature.vararg:
            scope.names[signature.vararg.arg] = args[len(positional) :]
        if signature.kwarg:
            scope.names[signature.kwarg.arg] = extra
        return scope


class _SuperCall(Native):
    """`super` in a method, and what calling it gives."""

    def __init__(self, interpreter: Interpreter, frame: Scope) -> None:
        self._interpreter = interpreter
        self._frame = frame

    def call(self, call: Link) -> Value:
        return self

    def attribute(self, name: str) -> Value:
        scopes = [self._frame]
        while parent := scopes[-1].parent:
            scopes.append(parent)
        receiver = next((each.receiver for each in scopes if getattr(each.receiver, "state", None)), None)
        if not (isinstance(receiver, Term) and receiver.state and receiver.origin):
            return Term("builtins", (Link("super", (), {}), Link(name)))
        lineage = receiver.origin.lineage
        position = next((n for n, each in enumerate(lineage) if each.scope in scopes), len(lineage))
        return self._interpreter.inherited(receiver, lineage[position + 1 :], name)
