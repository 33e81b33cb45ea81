"""Which of its own names a change to a module may have affected."""

from wheelgate.analysis.api.facts import Binding
from wheelgate.analysis.api.namespaces import Namespace
from wheelgate.analysis.api.resolver import Resolver
from wheelgate.analysis.source import Source


def touched_in(old: Resolver, new: Resolver, module: str) -> set[str]:
    """The baseline's names in a changed or removed module that may no longer mean what they did."""
    if module in new.modules and _has_same_outline(old, new, module):
        return set()
    before = old.namespace(module)
    if module not in new.modules:
        return _every_name(old, before)
    after = new.namespace(module)
    # Its relative imports start elsewhere, or it has other ways to supply a name.
    if before.module.is_package != after.module.is_package or _laziness(before) != _laziness(after):
        return _every_name(old, before)
    names = _rebound(before.scope.bindings, after.scope.bindings) | _rebound(
        before.scope.declared, after.scope.declared
    )
    names |= _rebound(before.companion.bindings, after.companion.bindings)
    if before.scope.listing != after.scope.listing or before.companion.listing != after.companion.listing:
        names |= (old.listed(module) or _every_name(old, before)) - new.listed(module)
    if _star_imports(before) != _star_imports(after):
        names |= _every_name(old, before) - before.scope.bindings.keys()
    elif before.scope.stars:
        names |= after.scope.bindings.keys() - before.scope.bindings.keys()
    return names


def _rebound(before: dict[str, tuple[Binding, ...]], after: dict[str, tuple[Binding, ...]]) -> set[str]:
    return {name for name, bindings in before.items() if after.get(name) != bindings}


def _every_name(resolver: Resolver, space: Namespace) -> set[str]:
    module, scope = space.module.name, space.scope
    starred = [*resolver.stars(module).names, *resolver.promised_stars(module).names]
    return {*scope.bindings, *scope.declared, *space.companion.bindings, *resolver.listed(module), *starred}


def _star_imports(space: Namespace) -> tuple[tuple[str, ...], ...]:
    return space.scope.stars, space.scope.declared_stars, space.companion.stars


def _laziness(space: Namespace) -> bool:
    """Searching the whole text for tricks only pays for a package."""
    return bool(space.dynamic_means) if space.module.is_package else "__getattr__" in space.scope.bindings


def _has_same_outline(old: Resolver, new: Resolver, module: str) -> bool:
    before, after = old.modules[module], new.modules[module]
    if (before.source, before.stub) != (after.source, after.stub):
        return False
    for path in filter(None, (before.source, before.stub)):
        if path not in old.contents.shared:
            outline = old.contents.fact(path, _outline_key)
            if outline is None or outline != new.contents.fact(path, _outline_key):
                return False
    return True


def _outline_key(source: Source) -> int:
    """Equal for files that differ only in function bodies, other than that of a module `__getattr__`."""
    outline, functions = source.split
    hooks = [each.text for each in functions if each.name == "__getattr__"]
    return hash((*filter(None, outline.split("\n")), *hooks))
