"""When each file is loaded, and by whom."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial

from packaging.utils import canonicalize_name

from wheelgate.memo import once
from wheelgate.python.index.imports import ImportSite
from wheelgate.python.index.index import index_of
from wheelgate.python.summary.conditions import Condition
from wheelgate.python.versions.environments import EVERYWHERE, Environments
from wheelgate.roles.auxiliary import implied_environments, is_auxiliary_file
from wheelgate.roles.migrations import is_migration
from wheelgate.roles.visibility import is_public
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.entry_points import entry_points_of
from wheelgate.wheel.modules import module_name, parents_of

# The interpreters on which an import statement counts as loading its module.
Measure = Callable[[Condition], Environments]
# The files that load a given one, each with where it does so. None stands for the wheel's users.
Steps = Iterator[tuple[str | None, Environments]]


def may_run(condition: Condition) -> Environments:
    return condition.possible


def runs_ungated(condition: Condition) -> Environments:
    return 0 if condition.gated else condition.possible


def must_succeed(condition: Condition) -> Environments:
    return 0 if condition.failure == "handled" else condition.possible


def is_counted_on(condition: Condition) -> Environments:
    return condition.sure if condition.failure == "raised" else 0


class Loading:
    """`condition_of` may know more of an import than its file's summary does."""

    def __init__(
        self,
        contents: Contents,
        condition_of: Callable[[ImportSite], Condition] = lambda site: site.statement.condition,
    ) -> None:
        self._contents = contents
        self._condition_of = condition_of
        self._index = index_of(contents)
        self._known: dict[Measure, dict[str, Environments]] = {}

    @cached_property
    def with_root(self) -> dict[str, Environments]:
        """Each file that importing the top-level package is sure to load and to fail with, and where.

        If one top-level package is named after the project, the others are tools beside it.
        """
        contents = self._contents
        tops = [path for path in contents.python_paths if path.endswith("/__init__.py") or "/" not in path]
        roots = [path for path in tops if self.is_root(path)]
        project = contents.metadata.project
        named = [path for path in roots if canonicalize_name(module_name(path) or "") == project]
        return self._index.graph.surely_loaded(tuple(named or roots))

    def is_root(self, path: str) -> bool:
        """Whether it is a top-level package or module, or the first real one inside a namespace."""
        in_package = not all(map(self.is_namespace, reversed(parents_of(module_name(path) or ""))))
        in_folder = "/" in path and not path.endswith("/__init__.py")
        return not (in_package or in_folder or is_auxiliary_file(self._contents, path))

    def is_reached(self, path: str) -> bool:
        """Whether it is a root, or something in the wheel imports it."""
        return self.is_root(path) or bool(self._index.graph.importers(module_name(path) or ""))

    def is_namespace(self, package: str) -> bool:
        module = self._contents.modules[package]
        if not module.source:
            return not module.compiled
        return self._index.summary(module.source).extends_path

    def environments_loading(self, path: str, measure: Measure) -> Environments:
        """Where the file can be loaded at all: everywhere, unless each import of it is guarded."""
        steps = partial(self._possible_steps, measure=measure)
        known = self._known.setdefault(measure, {})
        return _search(path, steps, known, 0 if is_auxiliary_file(self._contents, path) else EVERYWHERE)

    def is_code(self, path: str) -> bool:
        """Whether anything is meant to load the file."""
        return not is_auxiliary_file(self._contents, path) or bool(self.environments_loading(path, may_run))

    @cached_property
    def code(self) -> list[str]:
        return self.code_among(self._contents.python_paths)

    def code_among(self, paths: Iterable[str]) -> list[str]:
        """The Python files that something is meant to load, and that the policy does not ignore."""
        contents = self._contents
        sources = (path for path in paths if path.endswith(".py") and not path.startswith("."))
        loadable = (path for path in sources if module_name(path) or is_migration(contents, path))
        return [path for path in loadable if not contents.is_ignored(path) and self.is_code(path)]

    def _possible_steps(self, path: str, measure: Measure) -> Steps:
        contents, name = self._contents, module_name(path) or ""
        if self.is_root(path) or name in entry_modules(contents):
            yield None, EVERYWHERE
            return
        is_auxiliary, has_importer = is_auxiliary_file(contents, path), False
        for site in self._index.graph.importers(name):
            importer = site.path
            if importer == path or (not is_auxiliary and is_auxiliary_file(contents, importer)):
                continue
            condition = self._condition_of(site)
            # Running a file as a program is one more way in which an import may come about.
            if condition.placement == "main":
                condition = condition._replace(sure=EVERYWHERE, possible=EVERYWHERE)
            # Users load a public module even if the wheel only names it for type checkers.
            if condition.possible or condition.gated or not is_public(contents, name, path):
                has_importer = True
                yield importer, measure(condition)
        if not has_importer and not is_auxiliary:
            parent = contents.modules.get(name.rpartition(".")[0])
            above = parent.source if parent else None
            yield above, implied_environments(name) & ~self._index.summary(above).refused


def _search(
    start: str, steps: Callable[[str], Steps], known: dict[str, Environments], unguarded_cycle: Environments
) -> Environments:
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
        importer, environments = step[0], step[1] & trail[-1][2] & known.get(step[0] or "", EVERYWHERE)
        guarded |= environments != EVERYWHERE
        if importer is None or importer in known:
            total |= environments
            known.update({path: EVERYWHERE for path, _, _ in trail if environments == EVERYWHERE})
        elif environments & ~seen.get(importer, 0):
            seen[importer] = seen.get(importer, 0) | environments
            trail.append((importer, steps(importer), environments))
    if not total:
        total = 0 if guarded else unguarded_cycle
        known.update({path: total for path, environments in seen.items() if environments == EVERYWHERE})
    known[start] = total
    return total


@once
def entry_modules(contents: Contents) -> frozenset[str]:
    return frozenset(each.module for each in entry_points_of(contents))


@once
def loading_of(contents: Contents) -> Loading:
    return Loading(contents)
