"""Follows imports backwards from a file, to learn when it is loaded."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from packaging.utils import canonicalize_name

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.entry_points import entry_points_of
from wheelgate.analysis.imports.index import importers_of, lineage, plainly_imports
from wheelgate.analysis.imports.roles import implied_worlds, rides_along
from wheelgate.analysis.imports.statements import (
    Import,
    Imports,
    Reach,
    imports_anywhere,
    imports_on_load,
    package_of,
)
from wheelgate.analysis.imports.worlds import EVERYWHERE, Worlds
from wheelgate.analysis.source import Source
from wheelgate.analysis.visibility import is_public
from wheelgate.memo import once
from wheelgate.wheel.modules import module_name

# The interpreters on which an import statement counts as loading its module.
Measure = Callable[[Reach], Worlds]
Reading = Callable[[Source], Imports]
# The files that load a given one, each with where it does so. None stands for the wheel's users.
Steps = Iterator[tuple[str | None, Worlds]]


def may_run(reach: Reach) -> Worlds:
    return reach.possible


def runs_ungated(reach: Reach) -> Worlds:
    return 0 if reach.gated else reach.possible


def must_succeed(reach: Reach) -> Worlds:
    return 0 if reach.failure == "handled" else reach.possible


def is_counted_on(reach: Reach) -> Worlds:
    return reach.sure if reach.failure == "raised" else 0


def imports_of(contents: Contents, path: str) -> Imports:
    """A file's imports on load. An unreadable file has none, and is noted as needed."""
    return contents.fact(path, imports_on_load) or Imports()


class Graph:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._audiences: dict[Measure, dict[str, Worlds]] = {}
        self._loaded: dict[str, Worlds] = {}
        self._plainly_loaded: dict[str, Worlds] = {}
        self._by_target: dict[tuple[str, Reading], dict[str, list[Import]]] = {}
        self._unused: set[str] = set()

    @cached_property
    def _main_roots(self) -> frozenset[str]:
        """If one top-level package is named after the project, the others are tools beside it."""
        contents = self._contents
        tops = [path for path in contents.python_paths if path.endswith("/__init__.py") or "/" not in path]
        roots = [path for path in tops if self.is_root(path)]
        named = [
            path for path in roots if canonicalize_name(module_name(path) or "") == contents.metadata.project
        ]
        return frozenset(named or roots)

    def is_root(self, path: str) -> bool:
        """Whether it is a top-level package or module, or the first real one inside a namespace."""
        parent = (module_name(path) or "").rpartition(".")[0]
        while parent and self.is_namespace(parent):
            parent = parent.rpartition(".")[0]
        in_folder = "/" in path and not path.endswith("/__init__.py")
        return not (parent or in_folder or rides_along(self._contents, path))

    def is_namespace(self, package: str) -> bool:
        module = self._contents.modules[package]
        if not module.source:
            return not module.compiled
        return any(
            self._contents.containing(word, [module.source])
            for word in (b"extend_path", b"declare_namespace")
        )

    def loaded_with_root(self, path: str) -> Worlds:
        """Where importing the top-level package is sure to load the file, and to fail if that does."""
        return _search(path, self._sure_steps, self._loaded, unguarded_cycle=0)

    def audience(self, path: str, measure: Measure) -> Worlds:
        """Where the file can be loaded at all: everywhere, unless each import of it is guarded."""
        steps = partial(self._possible_steps, measure=measure)
        known = self._audiences.setdefault(measure, {})
        return _search(path, steps, known, 0 if rides_along(self._contents, path) else EVERYWHERE)

    def is_code(self, path: str) -> bool:
        """Whether anything is meant to load the file."""
        return not rides_along(self._contents, path) or bool(self.audience(path, may_run))

    def is_imported(self, path: str) -> bool:
        return bool(self._candidates(path))

    def _plain_steps(self, path: str) -> Steps:
        if path in self._main_roots:
            yield None, EVERYWHERE
        name = module_name(path) or ""
        for importer in self._candidates(path):
            if plainly_imports(self._contents, importer, name):
                yield importer, EVERYWHERE

    def _sure_steps(self, path: str) -> Steps:
        # Most answers need no parsing.
        if _search(path, self._plain_steps, self._plainly_loaded, unguarded_cycle=0):
            yield None, EVERYWHERE
            return
        for importer in self._candidates(path):
            for each in self._imports_from(importer, path, imports_on_load):
                if each.reach.failure != "handled":
                    yield importer, each.reach.sure

    def _possible_steps(self, path: str, measure: Measure) -> Steps:
        contents, name = self._contents, module_name(path) or ""
        if self.is_root(path) or name in _entry_modules(contents):
            yield None, EVERYWHERE
            return
        is_aside, imported = rides_along(contents, path), False
        importers = [
            each
            for each in self._candidates(path)
            if not rides_along(contents, each) or (is_aside and self._may_be_used(each))
        ]
        for read in (imports_on_load, imports_anywhere):
            for importer in importers:
                for each in self._imports_from(importer, path, read):
                    # Users load a public module even if the wheel only names it for type checkers.
                    if each.reach.possible or each.reach.gated or not is_public(contents, name, path):
                        imported = True
                        yield importer, measure(each.reach)
        if not imported and not is_aside:
            parent = contents.modules.get(name.rpartition(".")[0])
            above = parent.source if parent else None
            refused = self._read(above, imports_on_load).refused if above else 0
            yield above, implied_worlds(name) & ~refused

    def _may_be_used(self, path: str) -> bool:
        """Whether a chain of imports may lead here from real code. This spares parsing a test suite."""
        seen, pending = {path}, [path]
        while pending:
            current = pending.pop()
            if not rides_along(self._contents, current) or module_name(current) in _entry_modules(
                self._contents
            ):
                return True
            fresh = set(self._candidates(current)) - seen - self._unused
            seen |= fresh
            pending += fresh
        self._unused |= seen
        return False

    def _candidates(self, path: str) -> list[str]:
        """Nearest to the top first. A package's own modules cannot be the first to load it."""
        inside = path.removesuffix("__init__.py")
        found = importers_of(self._contents, module_name(path) or "")
        outside = [each for each in found if not each.startswith(inside)]
        return sorted(outside, key=lambda each: (each.count("/"), not each.endswith("/__init__.py")))

    def _imports_from(self, importer: str, path: str, read: Reading) -> list[Import]:
        if (importer, read) not in self._by_target:
            by_target = self._by_target[importer, read] = defaultdict(list)
            for each in self._read(importer, read).statements:
                for name in lineage(each.target(package_of(importer))):
                    by_target[name].append(each)
        return self._by_target[importer, read].get(module_name(path) or "", [])

    def _read(self, path: str, read: Reading) -> Imports:
        imports = self._contents.attempt(path, read)
        return imports if isinstance(imports, Imports) else Imports()


def _search(
    start: str, steps: Callable[[str], Steps], known: dict[str, Worlds], unguarded_cycle: Worlds
) -> Worlds:
    """Where some chain of steps leads from `start` out of the wheel. What it learns goes into `known`.

    It goes depth first, so that one plain way out ends it. `unguarded_cycle` is the answer for modules
    that only import each other.
    """
    if start in known:
        return known[start]
    total, guarded, seen = 0, False, {start: EVERYWHERE}
    trail = [(start, steps(start), EVERYWHERE)]
    while trail and total != EVERYWHERE:
        if (step := next(trail[-1][1], None)) is None:
            trail.pop()
            continue
        importer, worlds = step[0], step[1] & trail[-1][2] & known.get(step[0] or "", EVERYWHERE)
        guarded |= worlds != EVERYWHERE
        if importer is None or importer in known:
            total |= worlds
            known.update({path: EVERYWHERE for path, _, _ in trail if worlds == EVERYWHERE})
        elif worlds & ~seen.get(importer, 0):
            seen[importer] = seen.get(importer, 0) | worlds
            trail.append((importer, steps(importer), worlds))
    if not total:
        total = 0 if guarded else unguarded_cycle
        known.update({path: total for path, worlds in seen.items() if worlds == EVERYWHERE})
    known[start] = total
    return total


@once
def _entry_modules(contents: Contents) -> frozenset[str]:
    return frozenset(each.target.partition(":")[0] for each in entry_points_of(contents) or ())


@once
def graph_of(contents: Contents) -> Graph:
    return Graph(contents)
