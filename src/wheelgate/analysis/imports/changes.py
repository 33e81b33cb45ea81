"""Finds the imports that a change can have broken, so that no other is looked at."""

import re
from collections.abc import Iterator

from wheelgate.analysis.api.resolver import resolver_of
from wheelgate.analysis.blocks import blocks_of, is_definition, squeezed
from wheelgate.analysis.contents import Contents
from wheelgate.analysis.imports.graph import graph_of, imports_of
from wheelgate.analysis.imports.index import files_loaded, imported_names, importers_of, lineage
from wheelgate.analysis.imports.providers import keys_of, providers_of
from wheelgate.analysis.imports.statements import Import, import_text, package_of
from wheelgate.analysis.imports.worlds import supported_worlds
from wheelgate.analysis.migrations.discovery import migration_paths
from wheelgate.analysis.requirements import needs_of
from wheelgate.analysis.source import Source
from wheelgate.wheel.modules import Module, module_name

Site = tuple[str, Import]

_HEADER = r"(?m)^(?:async +)?(?:def|class) +\w+"


def code_among(contents: Contents, paths: list[str]) -> list[str]:
    """The Python files that something is meant to load, and that the policy does not ignore."""
    graph = graph_of(contents)
    sources = [path for path in paths if path.endswith(".py") and not path.startswith(".")]
    return [
        path
        for path in sources
        if (module_name(path) or path in migration_paths(contents))
        and not contents.is_ignored(path)
        and graph.is_code(path)
    ]


def new_imports(old: Contents, new: Contents, touched: list[str]) -> list[Site]:
    """The statements of added and changed files that are new, or run more widely than they did."""
    sites = []
    for path in code_among(new, touched):
        if path in old and old.fact(path, import_text) == new.fact(path, import_text):
            continue
        before = {each[:3] for each in imports_of(old, path).statements} if path in old else set()
        sites += [(path, each) for each in imports_of(new, path).statements if each[:3] not in before]
    return sites


def newly_loaded(old: Contents, new: Contents, sites: list[Site]) -> list[str]:
    """The files that `sites` make the top-level package load, or load on more interpreters."""
    before, now = graph_of(old), graph_of(new)
    found: dict[str, bool] = {}
    pending = list(sites)
    while pending:
        importer, statement = pending.pop()
        if not statement.reach.sure or statement.reach.failure == "handled":
            continue
        # A file's own packages were loaded before it.
        own = {importer, *files_loaded(new, package_of(importer))}
        for path in sorted(set(files_loaded(new, statement.target(package_of(importer)))) - own):
            if path not in found and now.loaded_with_root(importer):
                had = before.loaded_with_root(path) if path in old else 0
                found[path] = bool(supported_worlds(new) & ~had and now.loaded_with_root(path) & ~had)
                pending += [(path, each) for each in imports_of(new, path).statements if found[path]]
    return sorted(path for path, is_new in found.items() if is_new)


def imports_of_withdrawn(old: Contents, new: Contents, altered: list[str]) -> Iterator[Site]:
    """The statements, anywhere in the wheel, that ask for a module, name or requirement that has gone."""
    gone = set(_withdrawn_names(old, new, altered))
    if keys := _withdrawn_keys(old, new):
        gone |= {name for name in imported_names(new) if keys_of(name)[-1] in keys}
    yield from imports_naming(new, gone)


def imports_naming(contents: Contents, names: set[str]) -> Iterator[Site]:
    """The statements that import one of `names`, or something below it."""
    paths = sorted({path for name in names for path in importers_of(contents, name)})
    for path in code_among(contents, paths):
        for statement in imports_of(contents, path).statements:
            if not names.isdisjoint(lineage(statement.target(package_of(path)))):
                yield path, statement


def _withdrawn_names(old: Contents, new: Contents, altered: list[str]) -> Iterator[str]:
    """`altered` holds the changed and removed paths. The result may hold more than has really gone."""
    pending: list[tuple[str, frozenset[str]]] = []
    for name in sorted(filter(None, {module_name(path) for path in altered if not path.endswith(".pyi")})):
        module = new.modules.get(name)
        if not (module and (module.source or module.compiled)):
            while (parent := name.rpartition(".")[0]) and parent not in new.modules:
                name = parent
            yield name
        elif (
            _may_lose_names(old, new, module)
            and graph_of(new).is_code(module.path)
            and not new.is_ignored(module.path)
        ):
            (bound, listed), (now_bound, now_listed) = _offered(old, name), _offered(new, name)
            # A first `__all__` hides every other name from star imports.
            hidden = bound - now_listed if now_listed and not listed else frozenset()
            if lost := (bound - now_bound) | (listed ^ now_listed) | hidden:
                pending.append((name, lost))
    seen: dict[str, set[str]] = {}
    while pending:
        name, lost = pending.pop()
        if lost := lost - seen.setdefault(name, set()):
            seen[name] |= lost
            yield from (f"{name}.{each}" for each in (*lost, "*"))
            takers = map(module_name, importers_of(new, f"{name}.*"))
            pending += [(taker, lost) for taker in takers if taker]


def _may_lose_names(old: Contents, new: Contents, module: Module) -> bool:
    """False if the module only gained statements and changed its definitions' insides, as most do."""
    path = module.source
    if path is None or path not in old or old.modules[module.name].source != path:
        return True
    before, now = old.fact(path, _binders), new.fact(path, _binders)
    return not (before and now and before <= now)


def _binders(source: Source) -> frozenset[int]:
    """Hashes of the top-level statements and defined names. Empty if they are not all that binds a name."""
    if "def __getattr__" in (statements := [_binder(block) for block in blocks_of(source)]):
        return frozenset()
    # One more of these can mean a name less, so together they count as one.
    withdrawing = tuple(each for each in statements if "del " in each or "__all__" in each)
    return frozenset(map(hash, [*statements, withdrawing]))


def _binder(block: str) -> str:
    header = re.search(_HEADER, block) if is_definition(block) else None
    return header[0] if header else squeezed(block)


def _offered(contents: Contents, module: str) -> tuple[frozenset[str], frozenset[str]]:
    """The names that it binds, and those in its `__all__`."""
    resolver = resolver_of(contents)
    scope = resolver.namespace(module).scope
    starred = resolver.stars(module).names if scope.stars else ()
    names = frozenset([*scope.bindings, *scope.declared, *starred])
    return names, frozenset(scope.listing.names if scope.listing else ())


def _withdrawn_keys(old: Contents, new: Contents) -> set[str]:
    """For the requirements that may be installed in fewer cases than before."""
    keys = set()
    for project, needs in needs_of(old).items():
        kept = {_conditions(need.line) for need in needs_of(new).get(project, ())}
        lost = {_conditions(need.line) for need in needs} - kept
        if any(extras or ("", "") not in kept for extras, _ in lost):
            keys |= providers_of(old).keys_of_needs(needs)
    return keys


def _conditions(line: str) -> tuple[str, str]:
    requirement, _, marker = line.partition(";")
    return requirement.partition("[")[2].partition("]")[0], marker.strip()
