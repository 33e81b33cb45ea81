"""The paths by which a wheel exports one of its definitions."""

from wheelgate.checks.api.exposure import exposure_of, offer_of
from wheelgate.python.mentions import files_mentioning
from wheelgate.python.resolver import Resolver
from wheelgate.python.targets import Definition, Target
from wheelgate.roles.visibility import is_private, is_public
from wheelgate.wheel.modules import module_name, parents_of


def widest_path(resolver: Resolver, module: str, name: str, target: Target) -> str:
    """The name as the outermost package that re-exports it offers it."""
    for package in parents_of(module):
        space = resolver.namespace(package)
        may_have_it = name in space.block.history or space.star_imports() or space.declared
        if may_have_it and resolver.lookup(package, name) == target and _is_public(resolver, package, name):
            return f"{package}.{name}"
    return f"{module}.{name}"


def exported_above(resolver: Resolver, module: str, name: str, target: Target) -> str | None:
    """Where a package above it, or else its own module, exports it."""
    for place in (widest_path(resolver, module, name, target).rpartition(".")[0], module):
        if _is_public(resolver, place, name) and offer_of(resolver, place, name) == "exported":
            return f"{place}.{name}"
    return None


def exported_path(resolver: Resolver, module: str, name: str, target: Target) -> str | None:
    """None if no module exports it. Only a package, a top-level module or one with `__all__` can."""
    if above := exported_above(resolver, module, name, target):
        return above
    contents = resolver.contents
    paths = files_mentioning(contents, name)
    able = [path for path in paths if "/__init__." in path or "/" not in path]
    for other in map(module_name, dict.fromkeys([*able, *contents.containing(b"__all__", paths)])):
        if not other or not is_public(contents, other, resolver.modules[other].path):
            continue
        bindings = resolver.namespace(other).block.bindings
        aliases = (
            each.name
            for each in bindings
            if name in (getattr(each, "member", ""), getattr(each, "alias", ""))
        )
        for alias in dict.fromkeys([name, *aliases]):
            is_exported = (
                _is_public(resolver, other, alias) and offer_of(resolver, other, alias) == "exported"
            )
            if is_exported and resolver.lookup(other, alias) == target:
                return f"{other}.{alias}"
    return None


def is_reachable(resolver: Resolver, definition: Definition) -> bool:
    """Whether users have a public name for it."""
    if is_public(resolver.contents, definition.dotted, definition.path):
        return True
    outer, *members = definition.name.split(".")
    target = resolver.lookup(definition.module, outer)
    return not any(map(is_private, members)) and bool(
        exported_path(resolver, definition.module, outer, target)
    )


def _is_public(resolver: Resolver, module: str, name: str) -> bool:
    path = resolver.modules[module].path
    return is_public(resolver.contents, f"{module}.{name}", path) and bool(
        exposure_of(resolver, module, name)
    )
