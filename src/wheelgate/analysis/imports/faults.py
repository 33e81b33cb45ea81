"""Judges one import statement against the wheel that holds it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from wheelgate.analysis.api.resolver import resolver_of
from wheelgate.analysis.contents import Contents
from wheelgate.analysis.imports.distributions import NAMESPACES, well_known_imports
from wheelgate.analysis.imports.graph import graph_of, is_counted_on, may_run, must_succeed
from wheelgate.analysis.imports.index import lineage
from wheelgate.analysis.imports.own import Gap, OwnCode
from wheelgate.analysis.imports.providers import installed_on, providers_of
from wheelgate.analysis.imports.statements import Import, package_of
from wheelgate.analysis.imports.stdlib import standard_name, standard_worlds, system_worlds
from wheelgate.analysis.imports.worlds import (
    EVERYWHERE,
    Worlds,
    claimed_systems,
    on_pythons,
    pythons_in,
    supported_worlds,
)
from wheelgate.analysis.visibility import is_public
from wheelgate.globs import matches_any
from wheelgate.wheel.modules import module_name

# Whoever loads a plugin for one of these tools is running the tool.
_HOSTS = frozenset({"pytest", "_pytest", "PyInstaller", "mypy", "sphinx", "docutils", "IPython"})
_INTEGRATION_FOLDERS = r"adapt[eo]rs?|backends?|contrib|ext|extensions?|extras?|integrations?|plugins?"


class Fault(NamedTuple):
    """An import that fails in `worlds`. `at_root` means that importing the top-level package runs it."""

    kind: Literal["missing", "undeclared"]
    name: str
    path: str
    line: int
    worlds: Worlds
    at_root: bool
    certain: bool = True


class Judge:
    def __init__(self, contents: Contents, other: Contents) -> None:
        self._contents = contents
        self._own = OwnCode(contents, other)
        self._graph = graph_of(contents)

    def faults(self, path: str, statement: Import) -> Iterator[Fault]:
        if statement.reach.failure == "handled" or not statement.reach.possible:
            return
        source, target = statement.source(package_of(path)), statement.target(package_of(path))
        if source.startswith("."):
            yield from self._missing(Gap(source), path, statement)
        elif not self._own.owns(source):
            yield from self._undeclared(target, path, statement)
        elif gap := self._own.module_gap(source):
            yield from self._missing(gap, path, statement)
        elif statement.name not in ("", "*") and not self._own.owns(target):
            yield from self._undeclared(target, path, statement)
        else:
            for name in self._names_taken(source, statement):
                if gap := self._own.name_gap(source, name, path):
                    yield from self._missing(gap, path, statement)

    def is_felt(self, fault: Fault) -> bool:
        """False for an undeclared import in a module that is only ever loaded on a condition, or tried.

        Finding that out can mean parsing many files, so it is left until a fault is known to be new.
        """
        if fault.kind == "missing" or fault.at_root:
            return True
        return bool(fault.worlds & self._graph.audience(fault.path, is_counted_on))

    def _names_taken(self, source: str, statement: Import) -> tuple[str, ...]:
        """A star import fails if `__all__` lists something that is not there."""
        if statement.name != "*":
            return (statement.name,) if statement.name else ()
        module = self._contents.modules.get(source)
        if not (module and module.source):
            return ()
        listing = resolver_of(self._contents).namespace(source).scope.listing
        return tuple(sorted(listing.names)) if listing and listing.complete else ()

    def _missing(self, gap: Gap, path: str, statement: Import) -> Iterator[Fault]:
        contents, graph = self._contents, self._graph
        worlds = statement.reach.possible & supported_worlds(contents)
        if not worlds or self._is_ignored(gap.name) or not (worlds := worlds & graph.audience(path, may_run)):
            return
        sure = worlds & statement.reach.sure & graph.audience(path, must_succeed)
        is_optional = not worlds & graph.audience(path, must_succeed)
        if is_optional and not is_public(contents, module_name(path) or "", path):
            return
        # Among compiled wheels, a module that nothing imports may be there for another platform's sake.
        is_spare = not (graph.is_imported(path) or graph.is_root(path) or self._own.was_shipped(gap.name))
        doubtful = is_spare and any(module.compiled for module in contents.modules.values())
        at_root = bool(sure & graph.loaded_with_root(path))
        certain = gap.certain and bool(sure) and not doubtful
        yield Fault("missing", gap.name, path, statement.line, sure or worlds, at_root, certain)

    def _undeclared(self, target: str, path: str, statement: Import) -> Iterator[Fault]:
        contents, graph = self._contents, self._graph
        standard = standard_name(target)
        built_in = standard_worlds(standard) if standard else 0
        portable = system_worlds(standard) if standard and claimed_systems(contents) else EVERYWHERE
        worlds = statement.reach.sure & supported_worlds(contents) & ~(built_in & portable)
        if not worlds or self._is_ignored(target):
            return
        needs = providers_of(contents).of(target)
        for need in needs:
            worlds &= EVERYWHERE if need.extras else ~installed_on(need)
        if not worlds or self._own.is_bundled(target.partition(".")[0], path):
            return
        name = standard or self._import_name(target)
        if at_root := worlds & graph.loaded_with_root(path):
            yield Fault("undeclared", name, path, statement.line, at_root, at_root=True)
            return
        # A module that users must ask for may well be meant for one system, or for one extra.
        worlds &= ~built_in
        for need in needs:
            worlds &= 0 if need.extras else ~on_pythons(pythons_in(installed_on(need)))
        is_optional = statement.reach.failure == "explained" or _is_integration(path, name)
        if worlds and not is_optional:
            yield Fault("undeclared", name, path, statement.line, worlds, at_root=False)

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
