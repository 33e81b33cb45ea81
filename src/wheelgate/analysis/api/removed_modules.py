"""The public modules that a candidate lacks, and whether they may still be imported."""

import re
from typing import NamedTuple

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.migrations.discovery import migration_paths
from wheelgate.analysis.source import Source
from wheelgate.analysis.visibility import is_public
from wheelgate.memo import once
from wheelgate.wheel.modules import Module, parents_of

_REGISTRATION = r"modules(?:\[[^\n=]+\] *=[^=]|\.(?:setdefault|update)\()|meta_path\.(?:append|insert)"
# Putting a module in its own place, or loading a file by its spec, makes no alias.
_NO_ALIAS = r"modules\[(?:__name__|\w*\.?spec\.name)\]"


class RemovedModule(NamedTuple):
    """`inner` are the modules that left with a package. `supplier` may still make it importable."""

    module: Module
    inner: list[Module]
    supplier: str | None


def removed_modules(old: Contents, new: Contents) -> list[RemovedModule]:
    """The topmost ones only."""
    gone = {name: old.modules[name] for name in _importable(old) if name not in _importable(new)}
    if not gone:
        return []
    missed = [each for each in gone.values() if is_missed(old, each)]
    chains = {path.rpartition("/")[0].replace("/", ".") for path in migration_paths(old)}
    exempt = {name for chain in chains for name in (*parents_of(chain), chain)}
    # A package that only leads to migrations goes with them, unless it is the whole project.
    counted = {each.name for each in missed if each.name not in exempt or "." not in each.name}
    folders = {parent for name in counted for parent in parents_of(name)}
    counted |= {name for name in folders if name in gone and is_public(old, name, gone[name].path)}
    groups: dict[str, list[Module]] = {}
    for name in sorted(gone):
        if top := next((each for each in (*parents_of(name), name) if each in counted), None):
            groups.setdefault(top, []).append(gone[name])
    return [
        RemovedModule(module, inner, _supplier(new, module.name))
        for module, *inner in groups.values()
        if not _is_aliased(new, module.name)
    ]


@once
def _importable(contents: Contents) -> set[str]:
    """A stub alone cannot be imported."""
    real = [name for name, module in contents.modules.items() if module.source or module.compiled]
    return {*real, *(parent for name in real for parent in parents_of(name))}


def is_missed(old: Contents, module: Module) -> bool:
    has_code = bool(module.source or module.compiled)
    return has_code and is_public(old, module.name, module.path) and module.path not in migration_paths(old)


@once
def _registries(contents: Contents) -> dict[str, frozenset[str]]:
    """The names quoted by each file that puts modules into `sys.modules`, or adds an import hook."""
    needles = (b"sys.modules", b"meta_path")
    paths = {path for needle in needles for path in contents.containing(needle, contents.python_paths)}
    return {path: names for path in sorted(paths) if (names := contents.fact(path, _registered)) is not None}


def _registered(source: Source) -> frozenset[str] | None:
    if not re.search(_REGISTRATION, re.sub(_NO_ALIAS, "", source.text)):
        return None
    return frozenset(re.findall(r"""["'}](?:%s)?\.?([\w.]+)(?=["'])""", source.text))


def _loaded_first(new: Contents, name: str) -> list[str]:
    """The files that run before Python looks for the module."""
    sources = (new.modules[parent].source for parent in parents_of(name) if parent in new.modules)
    return [path for path in sources if path]


def _is_aliased(new: Contents, name: str) -> bool:
    parts = name.split(".")
    spellings = {".".join(parts[start:]) for start in range(len(parts))}
    return any(spellings & _registries(new).get(path, frozenset()) for path in _loaded_first(new, name))


def _supplier(new: Contents, name: str) -> str | None:
    registries, first = _registries(new), _loaded_first(new, name)
    for path, quoted in registries.items() if first else ():
        # It names the module or a package above it, or it is the module's own parent.
        if name in quoted or path == first[-1] or (path in first and quoted & {*parents_of(name)[1:]}):
            return f"`{path}`, which registers modules itself,"
    parent = new.modules.get(name.rpartition(".")[0])
    if parent and parent.compiled and not parent.source:
        return f"the compiled `{parent.name}`"
    return None
