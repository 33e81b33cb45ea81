"""Follows calls and imports, into code anywhere in the wheel."""

import ast
import builtins
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from wheelgate.python.evaluator import operations
from wheelgate.python.evaluator.library import Library
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.scopes import BlockScope
from wheelgate.python.evaluator.statements import Walker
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
from wheelgate.python.model import Block, Class, Function, Import
from wheelgate.python.nodes import FunctionNode
from wheelgate.python.parsing import parse
from wheelgate.python.reader import imports_in, model_of
from wheelgate.python.side_effects import is_changed_by_functions
from wheelgate.python.source import Statement
from wheelgate.python.stars import stars_of
from wheelgate.wheel.contents import Contents, UnreadableError
from wheelgate.wheel.modules import absolute, module_name, package_of, parents_of

MAX_DEPTH = 12
# A file may take this many steps of evaluation, and one more for each of its characters.
BASE_FUEL = 50_000
_BUILT_IN = frozenset({*vars(builtins), "__file__"})
# The root of a name whose binding is not in sight.
_UNTRACED = "?"


class Interpreter(Walker):
    """Without `contents`, every import is from outside the wheel."""

    def __init__(self, contents: Contents | None = None, library: Library | None = None) -> None:
        self.library = library or Library()
        self._contents = contents
        self._scopes: dict[str, BlockScope] = {}
        self.modules_run: set[str] = set()
        self._tables: set[tuple[Scope, str]] = set()
        self._stack: list[ast.AST] = []
        # The path and name of each function whose body was walked.
        self.followed: set[tuple[str, str]] = set()

    @property
    def scopes(self) -> Iterable[BlockScope]:
        """Those of the files that were looked into."""
        return self._scopes.values()

    def annotation(self, text: str, scope: Scope) -> Value:
        """What a type in quotes stands for."""
        with suppress(UnreadableError):
            match parse(f"({text}\n)").body:
                case [ast.Expr(node)]:
                    return self.evaluate(node, scope)
        return UNKNOWN

    def load(self, model: Block, path: str = "") -> BlockScope:
        """A file's names, with a fresh allowance of fuel for working them out."""
        self.fuel = BASE_FUEL + len(model.source.text)
        return self._scope_for(model, path)

    def _scope_for(self, model: Block, path: str) -> BlockScope:
        if path not in self._scopes or self._scopes[path].block is not model:
            scope = self._scopes[path] = BlockScope(model, path, None, self._run)
            scope.names |= {"__name__": module_name(path) or HOLE, "__package__": package_of(path) or HOLE}
        return self._scopes[path]

    def _run(self, scope: BlockScope, step: Statement | Import, frame: Scope) -> None:
        with self.observed_by(None if frame.is_lazy else self._observer):
            if isinstance(step, Import):
                self._bind_import(step, frame)
            elif isinstance(nested := scope.block.nested.get(step), Class) and isinstance(
                nested.node, ast.ClassDef
            ):
                self._define_class(nested.node, BlockScope(nested.block, scope.path, frame, self._run), frame)
            elif isinstance(nested, Function) and isinstance(nested.node, FunctionNode):
                function = Closure(nested.node, frame, nested)
                frame.names[nested.name] = self._decorated(function, nested.node.decorator_list, frame)
            else:
                self._block([step.parse()], frame)

    def run_script(self, model: Block, path: str) -> None:
        """Runs a file as the main program."""
        scope = self._scope_for(model, path)
        scope.names["__name__"] = "__main__"
        scope.run_all(partial(self._run_import, scope))

    def run_module(self, module: str) -> None:
        """Imports one of the wheel's modules, running those on the way that the library asks for."""
        for name in (*parents_of(module), module):
            is_new = name not in self.modules_run and self._contents and name in self._contents.modules
            if is_new and self.library.runs_on_import(name) and (scope := self._scope_of(name)):
                self.modules_run.add(name)
                self.fuel += len(scope.source.text)
                with self._or_giving_up(f"the module {name}", scope):
                    scope.run_all(partial(self._run_import, scope))

    def _run_import(self, scope: Scope, binding: Import) -> None:
        self.run_module(binding.target(package_of(scope.path)))

    def look_up(self, name: str, scope: Scope) -> Value:
        frame = scope
        while not scope.has(name) and scope.parent:
            scope = scope.parent
        if name == "super" and not scope.has(name):
            return _SuperCall(self, frame)
        if scope.has(name):
            is_global = (
                self.library.trusts_tables and isinstance(scope, BlockScope) and name in scope.block.bound
            )
            is_unsettled = (
                is_global and isinstance(scope, BlockScope) and is_changed_by_functions(scope.block, name)
            )
            return UNKNOWN if is_unsettled else self._opened(scope.get(name), name, scope)
        stars = scope.block.star_imports() if isinstance(scope, BlockScope) else []
        if stars and self._contents and (module := module_name(scope.path)):
            for origin in stars_of(self._contents).origins(module, name):
                if isinstance(imported := self._imported(origin.module), ModuleValue):
                    return self.member_of_module(imported, name)
        if name in _BUILT_IN:
            return Term("builtins", (Link(name),))
        for each in stars:
            if self.library.exports(each.module, name):
                return self.attribute(self._imported(each.module), name)
        # A star import may have brought a standard module.
        return Term(name) if name in ("sys", "importlib") else Term(_UNTRACED, (Link(name),))

    def _opened(self, value: Value, name: str, scope: Scope) -> Value:
        """Code that we never run may have added to a registry."""
        if (
            self.library.doubts_registries
            and isinstance(value, list | dict)
            and isinstance(scope, BlockScope)
        ):
            if (scope, name) not in self._tables and is_changed_by_functions(scope.block, name):
                operations.call_method(value, Link("update", (UNKNOWN,), {}))
            self._tables.add((scope, name))
        return value

    def member_of_module(self, module: ModuleValue, name: str) -> Value:
        modules = self._contents.modules if self._contents else {}
        is_submodule = f"{module.name}.{name}" in modules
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
        path = self._contents.modules[name].source if self._contents else None
        model = model_of(self._contents, path, needed=False) if self._contents and path else None
        return self._scope_for(model, path) if model and path else None

    def _imported(self, name: str) -> Value:
        root, *rest = name.lstrip(".").split(".")
        is_foreign = root in self.library.packages or root in sys.stdlib_module_names
        if self._contents and name in self._contents.modules and not is_foreign:
            return ModuleValue(name)
        return Term(root, tuple(map(Link, rest)))

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        for each in imports_in(node, Statement.of(node, scope.source)):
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
        modules = self._contents.modules if self._contents else {}
        if name in modules:
            self.run_module(name)
            return self._imported(name)
        parent = modules.get(name.rpartition(".")[0])
        return RAISES if self.library.trusts_tables and parent and parent.source else call

    def _instance(self, made: ClassValue, args: tuple[Value, ...], kwargs: dict[str, Value]) -> Term:
        instance = Term("", (Link(made.name, args, kwargs),), made)
        if self.library.runs_constructors:
            instance.state = InstanceState({}, self.library.base_of(instance))
            if made.defines("__init__") or instance.state.base:
                self.call(self.attribute(instance, "__init__"), args, kwargs)
            else:  # As a dataclass or a named tuple does.
                fields = dict.fromkeys(
                    name for each in reversed(made.lineage) for name in each.scope.annotated()
                )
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
