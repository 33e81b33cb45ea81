"""The paths by which a wheel exports one of its definitions."""

from wheelgate.checks.api.exposure import export_reason, exposure_of
from wheelgate.memo import once
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition, Target
from wheelgate.roles.visibility import is_private, is_public
from wheelgate.wheel.modules import parents_of


def widest_path(index: Index, module: str, name: str, target: Target) -> str:
    """The name as the outermost package that re-exports it offers it."""
    for package in parents_of(module):
        space = index.namespace(package)
        may_have_it = name in space.summary.history or space.summary.stars or space.declared
        if may_have_it and index.lookup(package, name) == target and _is_public(index, package, name):
            return f"{package}.{name}"
    return f"{module}.{name}"


def exported_above(index: Index, module: str, name: str, target: Target) -> str | None:
    """Where a package above it, or else its own module, exports it."""
    for place in (widest_path(index, module, name, target).rpartition(".")[0], module):
        if _is_public(index, place, name) and export_reason(index, place, name):
            return f"{place}.{name}"
    return None


def exported_path(index: Index, module: str, name: str, target: Target) -> str | None:
    """None if no module exports it. Only a package, a top-level module or one with `__all__` can."""
    if above := exported_above(index, module, name, target):
        return above
    for other, alias in _possible_exports(index).get(name, ()):
        is_exported = _is_public(index, other, alias) and export_reason(index, other, alias)
        if is_exported and index.lookup(other, alias) == target:
            return f"{other}.{alias}"
    return None


@once
def _possible_exports(index: Index) -> dict[str, list[tuple[str, str]]]:
    """For each name, the modules that may export it, and what they call it."""
    places: dict[str, list[tuple[str, str]]] = {}
    for module, files in sorted(index.modules.items(), key=lambda item: not item[1].is_package):
        is_able = files.is_package or "." not in module or index.stars.listing(module)
        if is_able and is_public(index.contents, module, files.path):
            space = index.namespace(module)
            for name in space.names:
                places.setdefault(name, []).append((module, name))
            for binding in space.summary.bindings:
                original = getattr(binding, "member", "") or getattr(binding, "alias", "")
                if original and original != binding.name:
                    places.setdefault(original, []).append((module, binding.name))
    return places


def is_reachable(index: Index, definition: Definition) -> bool:
    """Whether users have a public name for it."""
    if is_public(index.contents, definition.dotted, definition.path):
        return True
    outer, *members = definition.name.split(".")
    target = index.lookup(definition.module, outer)
    return not any(map(is_private, members)) and bool(exported_path(index, definition.module, outer, target))


def _is_public(index: Index, module: str, name: str) -> bool:
    path = index.modules[module].path
    return is_public(index.contents, f"{module}.{name}", path) and bool(exposure_of(index, module, name))
