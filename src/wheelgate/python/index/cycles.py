"""Follows imports in the order in which Python runs them, to find a name that is used before it is bound."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wheelgate.graphs import reachable, strongly_connected
from wheelgate.memo import once_each
from wheelgate.python.index.called_imports import CalledImports
from wheelgate.python.index.index import Index
from wheelgate.python.index.namespaces import Namespace
from wheelgate.python.summary.conditions import Condition
from wheelgate.python.summary.lazy_modules import LAZY_SINCE
from wheelgate.python.summary.model import AttributeRead, Binding, Import
from wheelgate.python.versions.environments import EVERYWHERE, Environments, before
from wheelgate.wheel.modules import package_of, parents_of

# Each way into a cycle costs a walk of the whole cycle.
_MAX_ENTRIES = 100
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
    # What the name that it binds stands for.
    named: str = ""


class _StopError(Exception):
    """Without a `use`, what follows depends on the handler of a failure, or on a computed module name."""

    def __init__(self, use: EarlyUse | None = None) -> None:
        self.use = use


class LoadOrder:
    """For one environment. Imports that may or may not run there all do if `eager`, and else none does.

    Following `calls` is slow, and so only confirms a failure.
    """

    def __init__(
        self, index: Index, environment: Environments, *, eager: bool = False, calls: bool = False
    ) -> None:
        self._calls = calls
        self._index = index
        self._environment = environment
        self._eager = eager
        self._edges: dict[str, list[_Edge]] = {}
        self._importers: dict[str, set[str]] = {}
        # Whether some import or early use so far runs in some environments only.
        self.depends_on_environment = False

    @once_each
    def failing_entries(self, starts: frozenset[str]) -> list[str]:
        """The modules at which a cycle fails if it is entered there. Each cycle is tried by itself."""
        failing = []
        for group in self._cycles_from(sorted(starts)):
            if not (at_risk := self._at_risk(group)):
                continue
            # A package loads before its modules, so those that share one in the group start the same way.
            tops = [name for name in group if group.isdisjoint(parents_of(name))]
            packages = [name for name in tops if self._index.modules[name].is_package]
            inner = {
                name for top in packages for name in self._loaded_by(top, group) if top in parents_of(name)
            }
            tried = sorted(group - inner, key=lambda name: (name not in at_risk, name))[:_MAX_ENTRIES]
            failing += [name for name in sorted(tried) if self.first_import(name, group)]
        return failing

    def _cycles_from(self, starts: Iterable[str]) -> list[set[str]]:
        """The groups of modules that import each other, among all that `starts` load."""

        def loaded(module: str) -> list[str]:
            imported = (name for edge in self._edges_of(module) for name in edge.loads)
            return list(dict.fromkeys([*self._loads(module)[:-1], *imported]))

        edges: dict[str, list[str]] = {}
        for module in reachable(starts, edges.__getitem__):
            edges[module] = loaded(module)
        return [group for group in strongly_connected(edges) if len(group) > 1]

    def _at_risk(self, group: set[str]) -> set[str]:
        """The modules of a cycle from which another may take something too early. If none, any order works."""
        inner = {name: [e for e in self._edges_of(name) if not group.isdisjoint(e.loads)] for name in group}
        # Each module is most at risk while it waits at its first import into the cycle.
        waiting = {module: edges[0].statement if edges else None for module, edges in inner.items()}
        found = set()
        for module, edges in inner.items():
            for edge in edges:
                name = edge.statement.member
                if edge.named in self._index.modules:
                    found |= set(edge.loads) if self._reads(module, edge.statement.name) else set()
                elif name == "" or (edge.source in group and self._is_unbound(edge.source, name, waiting)):
                    found.add(edge.source)
        return found

    def _reads(self, module: str, local: str) -> list[AttributeRead]:
        """What loading takes with a dot from a name that only imports bind."""
        summary = self._index.namespace(module).summary
        reads = [read for read in summary.attribute_reads if read.chain[0] == local]
        return reads if reads and all(type(each) is Import for each in summary.rebindings(local)) else []

    def importers_of(self, module: str) -> set[str]:
        """Among the modules seen so far."""
        return self._importers.get(module, set())

    def _loaded_by(self, module: str, within: set[str]) -> set[str]:
        def loads(name: str) -> Iterator[str]:
            return (each for edge in self._edges_of(name) for each in edge.loads if each in within)

        return set(reachable([module], loads))

    def first_import(self, module: str, within: set[str] | None = None) -> EarlyUse | None:
        """What goes wrong if `module` is the first to be imported. Only modules `within` are followed."""
        try:
            self._run(module, within)
        except _StopError as stop:
            return stop.use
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
        for statement, source, loads, _ in self._edges_of(module):
            if not source:
                raise _StopError
            waiting[module] = statement
            yield from loads
            name = statement.member
            is_early = source != module and source in waiting and name not in ("", "*")
            is_early = is_early and f"{source}.{name}" not in self._index.modules
            if is_early and self._is_unbound(source, name, waiting):
                self._fail(source, name, statement.line, "ImportError", waiting)
        for edge in self._edges_of(module):
            named = self._index.modules.get(edge.named)
            if edge.statement.name and named and (named.name in waiting or named.is_package):
                self._check_attributes(module, edge.statement.name, named.name, waiting)

    def _check_attributes(self, module: str, local: str, named: str, waiting: _Waiting) -> None:
        for (_, *attributes), line, condition in self._reads(module, local):
            if early := self._early_attribute(module, named, attributes, waiting):
                self.depends_on_environment |= condition.sure != EVERYWHERE
                if condition.sure & self._environment:
                    self._fail(*early, line, "AttributeError", {**waiting, module: None})

    def _early_attribute(
        self, module: str, owner: str, attributes: list[str], waiting: _Waiting
    ) -> tuple[str, str] | None:
        """The first of them that is not there yet, with the module that lacks it."""
        for name in attributes:
            inner = f"{owner}.{name}"
            if inner not in self._index.modules:
                is_early = owner in waiting and owner != module and self._is_unbound(owner, name, waiting)
                return (owner, name) if is_early else None
            # A submodule becomes an attribute of its package only once it has loaded.
            if inner in waiting and self._never_binds(self._index.namespace(owner), name):
                return None if self._may_be_lazy(inner) else (owner, name)
            owner = inner
        return None

    @once_each
    def _may_be_lazy(self, module: str) -> bool:
        """Python finds a submodule as an attribute, even while it loads, once anything has imported it lazily."""
        lists = (each.lazy_modules for each in self._index.files.summaries.values() if each.lazy_modules)
        if not any(each.lists(module.rpartition(".")[0]) or each.lists(module) for each in lists):
            return False
        self.depends_on_environment = True
        return not self._environment & before(LAZY_SINCE)

    def _is_unbound(self, module: str, name: str, waiting: _Waiting) -> bool:
        """Whether the module binds the name, but only after the import at which it waits."""
        space, current = self._index.namespace(module), waiting[module]
        position = (current.line, current.statement.column) if current else (0, 0)

        def is_earlier(binding: Binding) -> bool:
            return binding.condition.possible != 0 and (binding.line, binding.statement.column) < position

        history = space.summary.history
        if any(map(is_earlier, [*history.get(name, ()), *history.get("__getattr__", ())])):
            return False
        stars = self._index.stars
        for each in filter(is_earlier, space.summary.stars):
            origin = space.module.absolute(each.module)
            if origin not in self._index.modules or stars.may_bring(origin, name):
                return False
        return name in space.summary.bound or bool(stars.origins(module, name))

    def _never_binds(self, space: Namespace, name: str) -> bool:
        if name in space.summary.history:
            return False
        is_starred = space.summary.stars and self._index.stars.may_bring(space.module.name, name)
        return not (is_starred or "__getattr__" in space.summary.history)

    def _fail(self, module: str, name: str, line: int, error: str, waiting: _Waiting) -> None:
        """Unless the module has some way to bind the name besides its statements."""
        space = self._index.namespace(module)
        if space.other_means or name in space.summary.declared_global:
            return
        if any(each and each.condition.catches(error) for each in waiting.values()):
            raise _StopError
        chain = [(importer, each.line if each else line) for importer, each in waiting.items()]
        raise _StopError(EarlyUse(module, name, tuple(chain), error))

    def _loads(self, name: str) -> list[str]:
        modules = self._index.modules
        return [each for each in (*parents_of(name), name) if each in modules and modules[each].source]

    def _edges_of(self, module: str) -> list[_Edge]:
        if module not in self._edges:
            space = self._index.namespace(module)
            package, edges = package_of(space.path), []
            for each in (site.statement for site in self._index.graph.imports_of(space.path)):
                source = each.source(package)
                if source.partition(".")[0] not in self._index.modules:
                    continue
                self.depends_on_environment |= each.condition.sure not in (0, EVERYWHERE)
                if self._runs(each.condition):
                    loads = self._loads(each.target(package))
                    edges.append(_Edge(each, source, loads, each.bound_to(package)))
                    self._importers.setdefault((loads or [""])[-1], set()).add(module)
            if self._calls:
                edges = sorted([*edges, *self._called_by(module)], key=lambda each: each.statement.line)
            self._edges[module] = edges
        return self._edges[module]

    def _called_by(self, module: str) -> Iterator[_Edge]:
        called = CalledImports(self._index)
        for statement in self._index.namespace(module).summary.statements:
            for target, condition in called.of(module, statement):
                if self._runs(condition) and (target or self._eager):
                    yield _Edge(Import("", statement, target or ""), target or "", self._loads(target or ""))

    def _runs(self, condition: Condition) -> bool:
        return bool((condition.possible if self._eager else condition.sure) & self._environment)


@once_each
def load_order(index: Index, environment: Environments) -> LoadOrder:
    return LoadOrder(index, environment)
