"""Release notes on API that is new or newly deprecated, and the note on deprecations that are overdue."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from wheelgate.checks.api.deprecated_names import Deprecated, deprecated_in, hints_of
from wheelgate.checks.api.deprecation import Deprecation
from wheelgate.checks.api.exporters import exported_above
from wheelgate.checks.api.exposure import exposure_of, is_exported_module
from wheelgate.memo import once
from wheelgate.model import ReleaseNote
from wheelgate.plaintext import some_of
from wheelgate.python.index.classes import ancestors_of, members_in
from wheelgate.python.index.index import Index, index_of
from wheelgate.python.index.namespaces import Namespace
from wheelgate.python.index.targets import Definition, OwnModule, Target, Unknown
from wheelgate.python.summary.model import Class, Import
from wheelgate.roles.examples import is_side_material
from wheelgate.roles.generated import is_generated
from wheelgate.roles.migrations import is_migration
from wheelgate.roles.tests import is_test_code
from wheelgate.roles.visibility import is_public
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Note, note, release_note
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name, parents_of

_MAX_LISTED = 12
_SHORT_LINES = 15
_VERSION = re.compile(r"v?\d+(?:\.\d+)+")
_PROMISING = re.compile(r"(?is)(?:remov|delet|drop|away|until|gone|eol).{0,80}?\d")


@release_note
def _api_news(comparison: Comparison) -> Iterator[ReleaseNote]:
    old, new = index_of(comparison.old), index_of(comparison.new)
    # New names by the module or class that offers them.
    added: dict[str, dict[str, None]] = {}
    for module in _modules_of(comparison.new, comparison.arrived):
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
    for owner, names in sorted(added.items()):
        yield _added(f"In `{owner}`: {some_of([*names], _MAX_LISTED)}.")


@release_note
def _new_deprecations(comparison: Comparison) -> Iterator[ReleaseNote]:
    found = _deprecated_only_in(comparison.new, comparison.old, comparison.arrived)
    # What was deprecated before may have moved from any file that changed.
    earlier = _deprecated_only_in(comparison.old, comparison.new, comparison.touched) if found else []
    known = {name for each in earlier for name in (each.path, each.home)}
    fresh = {each.path: each.deprecation for each in found if known.isdisjoint((each.path, each.home))}
    for path, deprecation in sorted(fresh.items()):
        until = f", to be removed in {deprecation.promised}" if deprecation.promised else ""
        yield ReleaseNote(section="deprecated", area="API", text=f"`{path}`{until}.")


def _deprecated_only_in(contents: Contents, other: Contents, files: list[str]) -> list[Deprecated]:
    """It leaves out the definitions that have the same hints and wrappers in the `other` wheel."""

    def differs(definition: Definition) -> bool:
        twin = index_of(other).resolve(definition.module, definition.name)
        is_rewrapped = isinstance(twin, Definition) and _wrappers(twin) != _wrappers(definition)
        return is_rewrapped or hints_of(definition) != hints_of(twin)

    modules = _modules_of(contents, files)
    return [each for module in modules for each in deprecated_in(index_of(contents), module, differs)]


def _wrappers(definition: Definition) -> list[object]:
    """A decorator or a metaclass of any name may warn."""
    return [getattr(definition.bindings[-1], fact, "") for fact in ("decorator_names", "metaclass")]


@note
def _overdue_deprecations(comparison: Comparison) -> Iterator[Note]:
    new = comparison.new
    # A nightly's number says nothing of the release that it leads to.
    if comparison.settings.profile == "nightly" and ".dev" in new.metadata.version:
        return
    if listed := _overdue(index_of(new)):
        yield Note(
            f"Still deprecated, though promised to be gone by this version: {some_of(listed, _MAX_LISTED)}."
        )


@once
def _overdue(index: Index) -> list[str]:
    """The platform wheels of a release share an index, and so this search."""
    modules, version = _modules_of(index.contents, index.files.summaries), index.contents.metadata.version
    selects = partial(_may_be_due, version=version)
    found = (each for module in modules for each in deprecated_in(index, module, selects))
    due = {each.path: each.deprecation for each in found if each.deprecation.is_due(version)}
    return [f"`{path}` ({due[path].promised})" for path in sorted(due)]


def _may_be_due(definition: Definition, version: str) -> bool:
    """A short one is quick to evaluate, and may take its message from elsewhere."""
    statement, hints = definition.bindings[-1].statement, hints_of(definition)
    decorators = getattr(definition.bindings[-1], "decorators", ())
    named = (word for decorator in decorators for word in decorator.words if _VERSION.fullmatch(word))
    if any(Deprecation(promised=each).is_due(version) for each in named):
        return True
    is_short = statement.end_line - statement.line < _SHORT_LINES
    return bool(hints) and (is_short or any(map(_PROMISING.search, [statement.uses.text, *hints])))


def _added(text: str) -> ReleaseNote:
    return ReleaseNote(section="added", area="API", text=text)


def _modules_of(contents: Contents, files: Iterable[str]) -> list[str]:
    """Those that may hold API, or define what another module exports."""
    named = {name for name in map(module_name, files) if name and name in contents.modules}
    paths = {name: contents.modules[name].path for name in sorted(named)}
    return [
        name
        for name, path in paths.items()
        if not (
            is_side_material(contents, path) or is_test_code(contents, path) or is_migration(contents, path)
        )
        and (contents.modules[name].is_package or not is_generated(contents, path))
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
