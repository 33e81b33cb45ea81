"""Follows imports in the order in which Python runs them, to find a name that is used before it is bound."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wheelgate.python.called_imports import CalledImports
from wheelgate.python.conditions import Condition
from wheelgate.python.environments import EVERYWHERE, Environments
from wheelgate.python.imports import imports_on_load
from wheelgate.python.model import Binding, Import
from wheelgate.python.namespaces import Namespace, namespace_of
from wheelgate.python.on_load import attribute_uses, attributes_written
from wheelgate.python.reader import read_ahead
from wheelgate.python.resolver import resolver_of
from wheelgate.python.side_effects import declares_global
from wheelgate.python.stars import stars_of
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import package_of, parents_of

# The modules that are loading, each with the import at which it waits.
_Waiting = dict[str, Import | None]


class EarlyUse(NamedTuple):
    """`chain` leads from the first module to the one that asks for `name`, each with its line."""

    module: str
    name: str
    chain: tuple[tuple[str, int], ...]
    error: str


class _Edge(NamedTuple):
    statement: Import
    # Empty if it is computed.
    source: str
    # The modules of the wheel that it loads, the outermost package first.
    loads: list[str]

    @property
    def named(self) -> str:
        """What the name that it binds stands for."""
        return f"{self.source}.{self.statement.member}" if self.statement.member else self.statement.origin


class _UndecidedError(Exception):
    """What follows depends on the handler of a failure, or on a computed module name."""


class _FailedError(Exception):
    def __init__(self, use: EarlyUse) -> None:
        self.use = use


class LoadOrder:
    """For one environment. Imports that may or may not run there all do if `eager`, and else none does.

    Following `calls` is slow, and so only confirms a failure.
    """

    def __init__(
        self, contents: Contents, environment: Environments, *, eager: bool = False, calls: bool = False
    ) -> None:
        self._calls = calls
        self._contents = contents
        self._environment = environment
        self._eager = eager
        self._edges: dict[str, list[_Edge]] = {}
        self._importers: dict[str, set[str]] = {}
        # Whether some import or early use so far runs in some environments only.
        self.depends_on_environment = False

    def cycles_from(self, starts: Iterable[str]) -> list[set[str]]:
        """The groups of modules that import each other, among all that `starts` load."""
        onward: dict[str, list[str]] = {}
        pending = list(starts)
        for module in pending:  # It grows on the way.
            if module not in onward:
                loaded = (each for edge in self._edges_of(module) for each in edge.loads)
                onward[module] = list(dict.fromkeys([*self._loads(module)[:-1], *loaded]))
                for each in (each for each in onward[module] if each not in onward):
                    read_ahead(self._contents, self._contents.modules[each].source or "")
                    pending.append(each)
        return [group for group in _strongly_connected(onward) if len(group) > 1 and self._may_fail(group)]

    def _may_fail(self, group: set[str]) -> bool:
        """Modules that take nothing from each other but themselves can load in any order."""
        edges = [(module, each) for module in group for each in self._edges_of(module)]
        inner = [(module, each) for module, each in edges if not group.isdisjoint(each.loads)]
        return any(each.named not in self._contents.modules for _, each in inner) or any(
            self._takes_attribute(module, each.statement.name) for module, each in inner
        )

    def _takes_attribute(self, module: str, local: str) -> bool:
        model = namespace_of(self._contents, module).block
        return any(attribute_uses(model, (local, *each)) for each in attributes_written(model, local))

    def importers_of(self, module: str) -> set[str]:
        """Among the modules seen so far."""
        return self._importers.get(module, set())

    def loaded_by(self, module: str, within: set[str]) -> set[str]:
        found = [module]
        seen = {module}
        for each in found:  # It grows on the way.
            fresh = {name for edge in self._edges_of(each) for name in edge.loads if name in within} - seen
            seen |= fresh
            found += fresh
        return seen - {module}

    def first_import(self, module: str, within: set[str] | None = None) -> EarlyUse | None:
        """What goes wrong if `module` is the first to be imported. Only modules `within` are followed."""
        try:
            self._run(module, within)
        except _FailedError as failure:
            return failure.use
        except _UndecidedError:
            return None
        return None

    def _run(self, first: str, within: set[str] | None) -> None:
        done: set[str] = set()
        waiting: _Waiting = {}
        stack = [iter(self._loads(first))]
        while stack:
            module = next(stack[-1], None)
            if module is None:
                stack.pop()
                done.update(waiting.popitem()[:1] if waiting else ())
            elif module not in done and module not in waiting and (within is None or module in within):
                waiting[module] = None
                stack.append(self._steps(module, waiting))

    def _steps(self, module: str, waiting: _Waiting) -> Iterator[str]:
        """Yields each module to load, and checks what the import then takes."""
        for statement, source, loads in self._edges_of(module):
            if not source:
                raise _UndecidedError
            waiting[module] = statement
            yield from loads
            name = statement.member
            is_early = source != module and source in waiting and name not in ("", "*")
            if (
                is_early
                and f"{source}.{name}" not in self._contents.modules
                and self._is_unbound(source, name, waiting)
            ):
                self._fail(source, name, statement.line, "ImportError", waiting)
        for edge in self._edges_of(module):
            named = self._contents.modules.get(edge.named)
            if edge.statement.name and named and (named.name in waiting or named.is_package):
                self._check_attributes(module, edge.statement.name, named.name, waiting)

    def _check_attributes(self, module: str, local: str, named: str, waiting: _Waiting) -> None:
        model = namespace_of(self._contents, module).block
        for attributes in attributes_written(model, local):
            early = self._early_attribute(module, named, attributes, waiting)
            for line, where in attribute_uses(model, (local, *attributes)) if early else ():
                self.depends_on_environment |= where not in (0, EVERYWHERE)
                if early and where & self._environment:
                    self._fail(*early, line, "AttributeError", {**waiting, module: None})

    def _early_attribute(
        self, module: str, owner: str, attributes: tuple[str, ...], waiting: _Waiting
    ) -> tuple[str, str] | None:
        """The first of them that is not there yet, with the module that lacks it."""
        for name in attributes:
            inner = f"{owner}.{name}"
            if inner not in self._contents.modules:
                is_early = owner in waiting and owner != module and self._is_unbound(owner, name, waiting)
                return (owner, name) if is_early else None
            # A submodule becomes an attribute of its package only once it has loaded.
            if inner in waiting and self._never_binds(namespace_of(self._contents, owner), name):
                return owner, name
            owner = inner
        return None

    def _is_unbound(self, module: str, name: str, waiting: _Waiting) -> bool:
        """Whether the module binds the name, but only after the import at which it waits."""
        space, current = namespace_of(self._contents, module), waiting[module]
        position = (current.line, current.statement.column) if current else (0, 0)

        def is_earlier(binding: Binding) -> bool:
            return binding.condition.possible != 0 and (binding.line, binding.statement.column) < position

        history = space.block.history
        if any(map(is_earlier, [*history.get(name, ()), *history.get("__getattr__", ())])):
            return False
        stars = stars_of(self._contents)
        for each in filter(is_earlier, space.block.star_imports()):
            origin = space.module.absolute(each.module)
            if origin not in self._contents.modules or stars.may_bring(origin, name):
                return False
        return name in space.block.bound or bool(stars.origins(module, name))

    def _never_binds(self, space: Namespace, name: str) -> bool:
        if name in space.block.history:
            return False
        is_starred = space.star_imports() and stars_of(self._contents).may_bring(space.module.name, name)
        return not (is_starred or "__getattr__" in space.block.history)

    def _fail(self, module: str, name: str, line: int, error: str, waiting: _Waiting) -> None:
        """Unless the module has some way to bind the name besides its statements."""
        space = namespace_of(self._contents, module)
        if space.other_means or declares_global(space.block, name):
            return
        if any(each and each.condition.catches(error) for each in waiting.values()):
            raise _UndecidedError
        chain = [(importer, each.line if each else line) for importer, each in waiting.items()]
        raise _FailedError(EarlyUse(module, name, tuple(chain), error))

    def _loads(self, name: str) -> list[str]:
        modules = self._contents.modules
        return [each for each in (*parents_of(name), name) if each in modules and modules[each].source]

    def _edges_of(self, module: str) -> list[_Edge]:
        if module not in self._edges:
            space = namespace_of(self._contents, module)
            package, edges = package_of(space.path), []
            for each in imports_on_load(space.block):
                source = each.source(package)
                if source.partition(".")[0] not in self._contents.modules:
                    continue
                self.depends_on_environment |= each.condition.sure not in (0, EVERYWHERE)
                if self._runs(each.condition):
                    edges.append(_Edge(each, source, self._loads(each.target(package))))
                    self._importers.setdefault((edges[-1].loads or [""])[-1], set()).add(module)
            if self._calls:
                edges = sorted([*edges, *self._called_by(module)], key=lambda each: each.statement.line)
            self._edges[module] = edges
        return self._edges[module]

    def _called_by(self, module: str) -> Iterator[_Edge]:
        called = CalledImports(resolver_of(self._contents))
        for statement in namespace_of(self._contents, module).block.statements:
            for target, condition in called.of(module, statement):
                if self._runs(condition) and (target or self._eager):
                    yield _Edge(Import("", statement, target or ""), target or "", self._loads(target or ""))

    def _runs(self, condition: Condition) -> bool:
        return bool((condition.possible if self._eager else condition.sure) & self._environment)


def _strongly_connected(onward: dict[str, list[str]]) -> Iterator[set[str]]:
    """Kosaraju's algorithm, without recursion."""
    finished: list[str] = []
    seen: set[str] = set()
    stack = [("", iter(onward))]
    while stack:
        if (further := next((each for each in stack[-1][1] if each not in seen), None)) is None:
            finished.append(stack.pop()[0])
        else:
            seen.add(further)
            stack.append((further, iter(onward[further])))
    backward: dict[str, list[str]] = {}
    for module, targets in onward.items():
        for target in targets:
            backward.setdefault(target, []).append(module)
    for start in reversed(finished):
        group = [start] if start in seen else []
        seen.discard(start)
        for module in group:  # It grows on the way.
            group += [each for each in backward.get(module, ()) if each in seen]
            seen.difference_update(backward.get(module, ()))
        yield set(group)
