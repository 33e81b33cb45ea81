"""Release notes on the exported API that is new, or newly deprecated."""

from collections.abc import Iterator

from wheelgate.checks.api.deprecation import Deprecation, of_definition, of_name, said_by_module
from wheelgate.checks.api.exporters import exported_above, exported_path
from wheelgate.checks.api.exposure import exposure_of, is_exported_module
from wheelgate.model import ReleaseNote
from wheelgate.plaintext import some_of
from wheelgate.python.index.classes import ancestors_of, members_in
from wheelgate.python.index.deprecations import may_newly_deprecate
from wheelgate.python.index.index import Index, index_of
from wheelgate.python.index.namespaces import Namespace
from wheelgate.python.index.targets import Definition, OwnModule, Target, Unknown
from wheelgate.python.summary.model import Class, Import
from wheelgate.roles.examples import is_side_material
from wheelgate.roles.generated import is_generated
from wheelgate.roles.migrations import is_migration
from wheelgate.roles.tests import is_test_code
from wheelgate.roles.visibility import is_private, is_public
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import release_note
from wheelgate.wheel.modules import module_name, parents_of

_MAX_LISTED = 12


@release_note
def _api_news(comparison: Comparison) -> Iterator[ReleaseNote]:
    old, new = index_of(comparison.old), index_of(comparison.new)
    # New names by the module or class that offers them.
    added: dict[str, dict[str, None]] = {}
    deprecated: dict[str, Deprecation] = {}
    for module in _changed_modules(comparison):
        space = new.namespace(module)
        if module not in old.modules:
            is_topmost = all(each in old.modules for each in parents_of(module))
            is_offered = is_topmost and is_public(new.contents, module, space.module.path)
            if is_offered and is_exported_module(new, module):
                yield _added(f"The {'package' if space.module.is_package else 'module'} `{module}`.")
            continue
        for path in _new_paths(old, new, space):
            owner, _, name = path.rpartition(".")
            added.setdefault(owner, {})[f"`{name}`"] = None
        deprecated.update(_newly_deprecated(old, new, space))
    for owner, names in sorted(added.items()):
        yield _added(f"In `{owner}`: {some_of([*names], _MAX_LISTED)}.")
    for path, deprecation in sorted(deprecated.items()):
        until = f", to be removed in {deprecation.promised}" if deprecation.promised else ""
        yield ReleaseNote(section="deprecated", area="API", text=f"`{path}`{until}.")


def _added(text: str) -> ReleaseNote:
    return ReleaseNote(section="added", area="API", text=text)


def _changed_modules(comparison: Comparison) -> list[str]:
    new = comparison.new
    named = {name for name in map(module_name, comparison.arrived) if name and name in new.modules}
    paths = {name: new.modules[name].path for name in sorted(named)}
    return [
        name
        for name, path in paths.items()
        if not (is_side_material(new, path) or is_test_code(new, path) or is_migration(new, path))
        and (new.modules[name].is_package or not is_generated(new, path))
    ]


def _new_paths(old: Index, new: Index, space: Namespace) -> Iterator[str]:
    """Any other module that exports a new name has changed too, so only the packages above are asked."""
    module, before = space.module.name, old.namespace(space.module.name)
    names = space.names.keys() - before.names.keys()
    if "." in module and not space.module.is_package:  # It exports an import only by listing it.
        imported = {binding.name for binding in space.summary.bindings if isinstance(binding, Import)}
        names -= imported - new.stars.listed(module)
    for name in sorted(names):
        if not name.startswith("_") and exposure_of(new, module, name):
            target = new.lookup(module, name)
            path = None if isinstance(target, OwnModule) else exported_above(new, module, name, target)
            if path and not _is_known(_at(old, path)):  # Else it only moved.
                yield path
    for name, was, now in _changed_classes(before, space):
        gained = [it for it in now.block.bound if it not in was.block.history and not it.startswith("_")]
        owner = new.lookup(module, name) if gained else None
        path = exported_above(new, module, name, owner) if gained else None
        if path and isinstance(owner, Definition) and isinstance(earlier := _at(old, path), Definition):
            inherited = {each for base in ancestors_of(new, owner)[1:] for each in members_in(base)}
            inherited |= {each for base in ancestors_of(old, earlier) for each in members_in(base)}
            fresh = (each for each in gained if each not in inherited and each not in was.attributes)
            yield from (f"{path}.{each}" for each in fresh)


def _at(index: Index, path: str) -> Target:
    module, _, name = path.rpartition(".")
    return index.lookup(module, name) if module in index.modules else None


def _is_known(target: Target) -> bool:
    return target is not None and not isinstance(target, Unknown)


def _changed_classes(before: Namespace, after: Namespace) -> Iterator[tuple[str, Class, Class]]:
    for name, bindings in after.summary.bound.items():
        match before.summary.bound.get(name), bindings:
            case [Class() as was], [Class() as now]:
                yield name, was, now


def _newly_deprecated(old: Index, new: Index, space: Namespace) -> Iterator[tuple[str, Deprecation]]:
    module, before = space.module.name, old.namespace(space.module.name)
    if (now := said_by_module(new, module)).deprecated and not said_by_module(old, module).deprecated:
        yield from [(module, now)] if is_public(new.contents, module, space.path) else []
        return
    for name in sorted(each for each in before.names.keys() & space.names.keys() if not is_private(each)):
        was, bindings = before.summary.bound.get(name, ()), space.summary.bound.get(name, ())
        if not (may_newly_deprecate(was, bindings) or (space.lazy and not bindings)):
            continue
        earlier, target = old.lookup(module, name), new.lookup(module, name)
        if (now := of_name(new, module, name)).deprecated:
            found = {} if of_name(old, module, name).deprecated else {"": now}
        else:
            found = _deprecated_members(old, new, earlier, target)
        if found and (path := exported_path(old, module, name, earlier)):
            yield from ((path + member, each) for member, each in found.items())


def _deprecated_members(old: Index, new: Index, before: Target, after: Target) -> dict[str, Deprecation]:
    if not (isinstance(before, Definition) and isinstance(after, Definition)):
        return {}
    names = (each for each in after.members if each in before.members and not each.startswith("_"))
    hinted = (each for each in names if may_newly_deprecate(before.members[each], after.members[each]))
    found = {name: now for name in hinted if (now := of_definition(new, after.member(name))).deprecated}
    return {f".{it}": found[it] for it in found if not of_definition(old, before.member(it)).deprecated}
