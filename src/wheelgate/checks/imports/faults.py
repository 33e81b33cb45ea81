"""Judges each import against the wheel that holds it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from wheelgate.checks.imports.distributions import NAMESPACES, well_known_imports
from wheelgate.checks.imports.loading import is_counted_on, loading_of, may_run, must_succeed
from wheelgate.checks.imports.own_code import Gap, OwnCode
from wheelgate.checks.imports.providers import installed_on, providers_of
from wheelgate.globs import matches_any
from wheelgate.python.index.index import index_of
from wheelgate.python.index.module_attributes import Attribute, attributes_taken
from wheelgate.python.summary.model import Import
from wheelgate.python.versions.environments import (
    EVERYWHERE,
    Environments,
    claimed_systems,
    on_pythons,
    pythons_in,
    supported_environments,
)
from wheelgate.python.versions.stdlib import standard_environments, standard_name, system_environments
from wheelgate.roles.visibility import is_public
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import lineage, module_name, parents_of

# Whoever loads a plugin for one of these tools is running the tool.
_HOSTS = frozenset({"pytest", "_pytest", "PyInstaller", "mypy", "sphinx", "docutils", "IPython"})
_INTEGRATION_FOLDERS = r"adapt[eo]rs?|backends?|contrib|ext|extensions?|extras?|integrations?|plugins?"


class ImportFault(NamedTuple):
    """An import that fails in `environments`. `at_root` means that importing the top-level package runs it."""

    kind: Literal["missing", "undeclared"]
    name: str
    path: str
    line: int
    environments: Environments
    at_root: bool
    certain: bool = True
    is_attribute: bool = False


class ImportJudge:
    def __init__(self, contents: Contents, other: Contents) -> None:
        self._contents = contents
        self._own = OwnCode(contents, other)
        self._loading = loading_of(contents)
        self._index = index_of(contents)

    def faults(self, names: set[str] | None = None) -> Iterator[ImportFault]:
        """Those of every import on load, and of every name that loading takes from an imported module.

        With `names`, only the imports that can have a fault of one of those names are judged.
        """
        for path in self._loading.code:
            for site in (*self._index.graph.imports_of(path), *attributes_taken(self._index, path)):
                statement, target = site.statement, site.target
                is_wanted = names is None or target in names or not names.isdisjoint(parents_of(target))
                is_wanted = is_wanted or statement.member == "*" or target.startswith(".")
                if is_wanted and statement.condition.failure != "handled" and statement.condition.possible:
                    yield from self._faults_of(path, statement, target)

    def _faults_of(self, path: str, statement: Import, target: str) -> Iterator[ImportFault]:
        source = target.removesuffix(f".{statement.member}") if statement.member else target
        if source.startswith("."):
            yield from self._missing(Gap(source), path, statement)
        elif not self._own.owns(source):
            yield from self._undeclared(target, path, statement)
        elif gap := self._own.module_gap(source):
            yield from self._missing(gap, path, statement)
        elif statement.member not in ("", "*") and not self._own.owns(target):
            yield from self._undeclared(target, path, statement)
        else:
            for name in self._names_taken(source, statement):
                if gap := self._own.name_gap(source, name, path):
                    yield from self._missing(gap, path, statement)

    def affects_users(self, fault: ImportFault) -> bool:
        """False for an undeclared import in a module that is only ever loaded on a condition, or tried."""
        if fault.kind == "missing" or fault.at_root:
            return True
        return bool(fault.environments & self._loading.environments_loading(fault.path, is_counted_on))

    def _names_taken(self, source: str, statement: Import) -> tuple[str, ...]:
        """A star import fails if `__all__` lists something that is not there."""
        if statement.member != "*":
            return (statement.member,) if statement.member else ()
        module = self._contents.modules.get(source)
        if not (module and module.source):
            return ()
        listing = self._index.stars.listing(source)
        return tuple(sorted(listing.names)) if listing and listing.complete else ()

    def _missing(self, gap: Gap, path: str, statement: Import) -> Iterator[ImportFault]:
        contents, loading = self._contents, self._loading
        environments = statement.condition.possible & supported_environments(contents)
        environments &= loading.environments_loading(path, may_run)
        if not environments or self._is_ignored(gap.name):
            return
        required = environments & loading.environments_loading(path, must_succeed)
        if not required and not is_public(contents, module_name(path) or "", path):
            return
        sure = required & statement.condition.sure
        # Among compiled wheels, a module that nothing imports may be there for another platform's sake.
        doubtful = any(module.compiled for module in contents.modules.values()) and not (
            self._own.was_shipped(gap.name) or loading.is_reached(path)
        )
        at_root = bool(sure & loading.with_root.get(path, 0))
        where, is_attribute = sure or environments, isinstance(statement, Attribute)
        # Modules that are filled at run time are mostly used with a dot.
        doubtful |= is_attribute and not self._own.was_bound(gap.name)
        certain = gap.certain and bool(sure) and not doubtful
        yield ImportFault("missing", gap.name, path, statement.line, where, at_root, certain, is_attribute)

    def _undeclared(self, target: str, path: str, statement: Import) -> Iterator[ImportFault]:
        contents, loading = self._contents, self._loading
        standard = standard_name(target)
        built_in = standard_environments(standard) if standard else 0
        portable = system_environments(standard) if standard and claimed_systems(contents) else EVERYWHERE
        environments = statement.condition.sure & supported_environments(contents) & ~(built_in & portable)
        if not environments or self._is_ignored(target):
            return
        needs = providers_of(contents).of(target)
        for need in needs:
            environments &= EVERYWHERE if need.extras else ~installed_on(need)
        if not environments or self._own.is_bundled(target.partition(".")[0], path):
            return
        name = standard or self._import_name(target)
        if at_root := environments & loading.with_root.get(path, 0):
            yield ImportFault("undeclared", name, path, statement.line, at_root, at_root=True)
            return
        # A module that users must ask for may well be meant for one system, or for one extra.
        environments &= ~built_in
        for need in needs:
            environments &= 0 if need.extras else ~on_pythons(pythons_in(installed_on(need)))
        is_optional = statement.condition.failure == "explained" or _is_integration(path, name)
        if environments and not is_optional:
            yield ImportFault("undeclared", name, path, statement.line, environments, at_root=False)

    def _import_name(self, target: str) -> str:
        """The top-level name, or the first one below a namespace."""
        name, *rest = target.removesuffix(".*").split(".")
        while rest and (
            name in NAMESPACES or (name in self._contents.modules and name not in well_known_imports())
        ):
            name += f".{rest.pop(0)}"
        return name

    def _is_ignored(self, name: str) -> bool:
        return any(matches_any(each, self._contents.settings.imports.ignore) for each in lineage(name))


def _is_integration(path: str, name: str) -> bool:
    """Whether the file is there for those who already use `name`, as `pkg/contrib/django.py` is."""
    parts = path.lower().removesuffix(".py").split("/")[1:]
    word = name.lower().rpartition(".")[2]
    if name in _HOSTS or (word in (part.strip("_") for part in parts) and not standard_name(name)):
        return True
    is_plugged_in = any(re.fullmatch(_INTEGRATION_FOLDERS, part.strip("_")) for part in parts[:-1])
    return is_plugged_in and any(each in word for each in re.findall("[a-z0-9]{3,}", " ".join(parts)))
