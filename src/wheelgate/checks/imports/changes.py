"""The import faults that the candidate has and the baseline did not."""

from wheelgate.checks.imports.faults import ImportFault, ImportJudge
from wheelgate.checks.imports.loading import loading_of
from wheelgate.checks.imports.providers import providers_of
from wheelgate.checks.imports.suspects import (
    Site,
    imports_of_withdrawn,
    new_attributes,
    new_imports,
    newly_loaded,
    sites_naming,
)
from wheelgate.memo import once
from wheelgate.python.environments import supported_environments
from wheelgate.python.imports import imports_of
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.modules import lineage
from wheelgate.wheel.requirements import needs_of


@once
def new_faults(comparison: Comparison) -> list[list[ImportFault]]:
    """The faults for each name, the most telling first, both within a name and among names."""
    judge = ImportJudge(comparison.new, comparison.old)
    by_name: dict[tuple[str, str], list[ImportFault]] = {}
    for path, statement in _suspects(comparison):
        for fault in judge.faults(path, statement):
            by_name.setdefault((fault.kind, fault.name), []).append(fault)
    groups = [sorted(faults, key=_rank) for faults in by_name.values()]
    before = _old_faults(comparison, [faults[0] for faults in groups])
    fresh = []
    for faults in groups:
        # A fault is new all the same if the top-level package now runs into it and did not before.
        if (key := (faults[0].kind, faults[0].name)) in before and before[key] >= faults[0].at_root:
            continue
        if not (faults := list(filter(judge.is_felt, faults))):
            continue
        if not _arrives_unseen(comparison, faults[0].name):
            fresh.append(faults)
        elif faults[0].kind == "missing":
            fresh.append([fault._replace(certain=False) for fault in faults])
    return sorted(fresh, key=lambda faults: (_rank(faults[0])[:2], faults[0].name))


def _rank(fault: ImportFault) -> tuple[bool, bool, bool, str, int]:
    return not fault.certain, not fault.at_root, fault.is_attribute, fault.path, fault.line


def _suspects(comparison: Comparison) -> set[Site]:
    old, new = comparison.old, comparison.new
    whole_files = newly_loaded(comparison)
    if supported_environments(new) & ~supported_environments(old):
        whole_files = loading_of(new).code_among(new.python_paths)
    return {
        *new_imports(comparison),
        *new_attributes(comparison),
        *imports_of_withdrawn(old, new, [*comparison.changed, *comparison.removed]),
        *((path, statement) for path in whole_files for statement in imports_of(new, path)),
    }


def _old_faults(comparison: Comparison, faults: list[ImportFault]) -> dict[tuple[str, str], bool]:
    """Those that the baseline had for the same names, and whether its top-level package ran into them."""
    old = comparison.old
    names = {name for fault in faults for name in (fault.name, f"{fault.name.rpartition('.')[0]}.*")}
    sites = list(sites_naming(old, names))
    for path in {fault.path for fault in faults if fault.name.startswith(".") and fault.path in old}:
        sites += [(path, statement) for statement in imports_of(old, path)]
    judge = ImportJudge(old, comparison.new)
    found = sorted((each for site in sites for each in judge.faults(*site)), key=lambda each: each.at_root)
    return {(each.kind, each.name): each.at_root for each in found}


def _arrives_unseen(comparison: Comparison, name: str) -> bool:
    """An unknown import that comes with an unknown, otherwise unused requirement is taken to be its."""
    providers = providers_of(comparison.new)
    if not comparison.new.modules.keys().isdisjoint(lineage(name)):
        return False
    if providers.of(name) or providers_of(comparison.old).of(name):
        return False
    added = needs_of(comparison.new).keys() - needs_of(comparison.old).keys()
    return any(providers.may_provide(project, name) for project in added)
