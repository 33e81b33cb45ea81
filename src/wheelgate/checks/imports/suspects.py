"""Finds the imports that a change can have broken, so that no other is looked at."""

from collections.abc import Iterator

from wheelgate.checks.imports.loading import loading_of
from wheelgate.checks.imports.providers import files_naming_keys, keys_of, providers_of
from wheelgate.memo import once
from wheelgate.python.environments import supported_environments
from wheelgate.python.exports import listed_in
from wheelgate.python.imports import imports_of, possible_importers
from wheelgate.python.model import Import
from wheelgate.python.module_attributes import attributes_naming, attributes_taken
from wheelgate.python.namespaces import namespace_of
from wheelgate.python.nodes import last_part
from wheelgate.python.on_load import new_parts
from wheelgate.python.reader import model_of
from wheelgate.python.stars import stars_of
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import lineage, module_name, package_of, parents_of
from wheelgate.wheel.pythons import claim_of
from wheelgate.wheel.requirements import needs_of

Site = tuple[str, Import]


@once
def changed_code(comparison: Comparison) -> list[str]:
    """The added and changed files that something is meant to load."""
    return loading_of(comparison.new).code_among([*comparison.added, *comparison.changed])


@once
def new_imports(comparison: Comparison) -> list[Site]:
    """The statements of added and changed files that are new, or run under another condition."""
    old, new, sites = comparison.old, comparison.new, []
    for path in changed_code(comparison):
        if now := imports_of(new, path):
            before = set(map(_identity, imports_of(old, path, needed=False))) if path in old else set()
            sites += [(path, each) for each in now if _identity(each) not in before]
    return sites


def new_attributes(comparison: Comparison) -> Iterator[Site]:
    """What the new statements of added and changed files take from the wheel's modules."""
    old, new, whole = comparison.old, comparison.new, newly_loaded(comparison)
    for path in loading_of(new).code_among(sorted({*comparison.added, *comparison.changed, *whole})):
        before = model_of(old, path, needed=False) if path in old and path not in whole else None
        if model := model_of(new, path, needed=False):
            yield from ((path, each) for each in attributes_taken(new, path, new_parts(model, before)))


def _identity(statement: Import) -> object:
    return (
        statement.module,
        statement.member,
        statement.condition._replace(placement="top", caught=frozenset()),
    )


@once
def newly_loaded(comparison: Comparison) -> list[str]:
    """The shipped files that the top-level package now loads, or loads in more environments."""
    old, new = comparison.old, comparison.new
    named = (each.source(package_of(path)).partition(".")[0] for path, each in new_imports(comparison))
    if new.modules.keys().isdisjoint(named):
        return []
    before, supported = loading_of(old).with_root, supported_environments(new)
    return sorted(
        path for path, where in loading_of(new).with_root.items() if where & supported & ~before.get(path, 0)
    )


@once
def files_to_read_whole(comparison: Comparison) -> set[str]:
    """Those whose old code now runs where it did not. A baseline with no claim installed on every Python."""
    now, before = (min(claim_of(side).pythons, default=None) for side in (comparison.new, comparison.old))
    return set(comparison.new.python_paths if now and before and now < before else newly_loaded(comparison))


def shipped_as(comparison: Comparison, path: str) -> str | None:
    """The baseline's copy of a file, which may have had another path."""
    return path if path in comparison.old else _removed_sources(comparison).get(comparison.new.digest(path))


@once
def _removed_sources(comparison: Comparison) -> dict[bytes, str]:
    return {comparison.old.digest(path): path for path in comparison.removed if path.endswith(".py")}


def imports_of_withdrawn(old: Contents, new: Contents, altered: list[str]) -> Iterator[Site]:
    """The statements, anywhere in the wheel, that ask for a module, name or requirement that has gone."""
    yield from sites_naming(new, set(withdrawn_names(old, new, altered)))
    keys = _withdrawn_keys(old, new)
    for path in loading_of(new).code_among(files_naming_keys(new, keys)):
        for each in imports_of(new, path, needed=False):
            if any(keys_of(name)[-1] in keys for name in lineage(each.target(package_of(path)))):
                yield path, each


def sites_naming(contents: Contents, names: set[str]) -> Iterator[Site]:
    """The statements that import one of `names` or something below it, or take it from its module."""
    paths = {path for word in set(map(last_part, names)) for path in possible_importers(contents, word)}
    owners = {parent for name in names for parent in parents_of(name)}
    for path in sorted(paths):
        package, imports = package_of(path), imports_of(contents, path, needed=False)
        found = [each for each in imports if not names.isdisjoint(lineage(each.target(package)))]
        found += attributes_naming(contents, path, names, owners)
        if found and loading_of(contents).code_among([path]):
            yield from ((path, each) for each in found)


def withdrawn_names(old: Contents, new: Contents, altered: list[str]) -> Iterator[str]:
    """`altered` holds the changed and removed paths. The result may hold more than has really gone."""
    pending: list[tuple[str, set[str]]] = []
    for name in sorted(filter(None, {module_name(path) for path in altered if not path.endswith(".pyi")})):
        module = new.modules.get(name)
        if not (module and module.has_code):
            while (parent := name.rpartition(".")[0]) and parent not in new.modules:
                name = parent
            yield name
        elif loading_of(new).is_code(module.path) and not new.is_ignored(module.path):
            pending.append((name, _lost_names(old, new, name)))
    seen: dict[str, set[str]] = {}
    while pending:
        name, lost = pending.pop()
        if lost := lost - seen.setdefault(name, set()):
            seen[name] |= lost
            yield from (f"{name}.{each}" for each in (*lost, "*"))
            pending += [(importer, lost) for importer in _star_importers(new).get(name, ())]


@once
def _star_importers(contents: Contents) -> dict[str, list[str]]:
    importers: dict[str, list[str]] = {}
    for path in possible_importers(contents, "*"):
        for each in imports_of(contents, path, needed=False):
            if each.member == "*" and (importer := module_name(path)):
                importers.setdefault(each.source(package_of(path)), []).append(importer)
    return importers


def _lost_names(old: Contents, new: Contents, module: str) -> set[str]:
    """Those that it no longer binds, and those that joined or left what a star import of it brings."""
    before, after = namespace_of(old, module), namespace_of(new, module)
    bound = {*before.block.bound, *before.declared}
    if before.star_imports() != after.star_imports():
        bound |= set(stars_of(old).names(module))
    listed, now_listed = listed_in(old, module), listed_in(new, module)
    # A first `__all__` hides every other name from star imports.
    hidden = {*bound, *stars_of(old).names(module)} - now_listed if now_listed and not listed else set()
    return (
        (bound - after.block.bound.keys() - (after.declared.keys() & before.declared.keys()))
        | (listed ^ now_listed)
        | hidden
    )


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
