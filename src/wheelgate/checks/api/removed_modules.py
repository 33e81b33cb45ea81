"""The public modules that a candidate lacks, and whether they may still be imported."""

from typing import NamedTuple

from wheelgate.memo import once
from wheelgate.python.index.index import index_of
from wheelgate.python.index.module_aliases import aliases_of, supplier_of
from wheelgate.roles.migrations import is_migration, migration_paths
from wheelgate.roles.visibility import is_public
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import Module, module_name, package_of, parents_of


class RemovedModule(NamedTuple):
    """`inner` are the modules that left with a package. `supplier` may still make it importable."""

    module: Module
    inner: list[Module]
    supplier: str | None = None
    is_alias: bool = False


@once
def removed_modules(comparison: Comparison) -> list[RemovedModule]:
    """The topmost ones only."""
    old, new = comparison.old, comparison.new
    if not any(map(module_name, (*comparison.removed, *comparison.changed))):
        return []
    found = []
    for removed in (*_removed_files(old, new), *_removed_aliases(comparison)):
        if not (supplier := supplier_of(index_of(new), removed.module.name, since=index_of(old))):
            found.append(removed._replace(supplier=_newly_compiled_parent(old, new, removed.module.name)))
        elif not supplier.is_certain:
            words = f"`{supplier.path}`, whose import hook or alias is new or changed,"
            found.append(removed._replace(supplier=words))
    return found


def _removed_aliases(comparison: Comparison) -> list[RemovedModule]:
    old, new = comparison.old, comparison.new
    return [
        RemovedModule(Module(name, source=path), [], is_alias=True)
        for name, path in aliases_of(index_of(old)).items()
        if name not in _importable(new)
        and name.rpartition(".")[0] in new.modules
        and is_public(old, name, path)
    ]


def _removed_files(old: Contents, new: Contents) -> list[RemovedModule]:
    gone = {name: old.modules[name] for name in _importable(old) if name not in _importable(new)}
    if not gone:
        return []
    missed = [each for each in gone.values() if is_missed(old, each)]
    chains = set(map(package_of, migration_paths(old)))
    exempt = {name for chain in chains for name in (*parents_of(chain), chain)}
    # A package that only leads to migrations goes with them, unless it is the whole project.
    counted = {each.name for each in missed if each.name not in exempt or "." not in each.name}
    folders = {parent for name in counted for parent in parents_of(name)}
    counted |= {name for name in folders if name in gone and is_public(old, name, gone[name].path)}
    groups: dict[str, list[Module]] = {}
    for name in sorted(gone):
        if top := next((each for each in (*parents_of(name), name) if each in counted), None):
            groups.setdefault(top, []).append(gone[name])
    return [RemovedModule(module, inner) for module, *inner in groups.values()]


@once
def _importable(contents: Contents) -> set[str]:
    """A stub alone cannot be imported."""
    real = [name for name, module in contents.modules.items() if module.has_code]
    return {*real, *(parent for name in real for parent in parents_of(name))}


def is_missed(old: Contents, module: Module) -> bool:
    return module.has_code and is_public(old, module.name, module.path) and not is_migration(old, module.path)


def _newly_compiled_parent(old: Contents, new: Contents, name: str) -> str | None:
    package = name.rpartition(".")[0]
    parents = (side.modules.get(package) for side in (old, new))
    was, now = (bool(each and each.compiled and not each.source) for each in parents)
    return f"the compiled `{package}`" if now and not was else None
