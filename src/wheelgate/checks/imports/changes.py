"""The import faults that the candidate has and the baseline did not."""

from wheelgate.checks.imports.faults import ImportFault, ImportJudge
from wheelgate.checks.imports.providers import providers_of
from wheelgate.memo import once
from wheelgate.python.versions.environments import supported_environments
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.modules import lineage
from wheelgate.wheel.requirements import needs_of


@once
def new_faults(comparison: Comparison) -> list[list[ImportFault]]:
    """The faults for each name, the most telling first, both within a name and among names."""
    old, new = comparison.old, comparison.new
    is_alike = needs_of(old) == needs_of(new) and supported_environments(old) == supported_environments(new)
    if is_alike and not (comparison.has_other_code or comparison.removed):
        return []
    judge = ImportJudge(new, old)
    by_name: dict[tuple[str, str], list[ImportFault]] = {}
    for fault in judge.faults():
        by_name.setdefault((fault.kind, fault.name), []).append(fault)
    groups = [sorted(faults, key=_rank) for faults in by_name.values()]
    # For each fault of the baseline, whether its top-level package ran into it.
    shipped = ImportJudge(old, new).faults({name for _, name in by_name}) if groups else ()
    before = {(it.kind, it.name): it.at_root for it in sorted(shipped, key=lambda fault: fault.at_root)}
    fresh = []
    for faults in groups:
        # A fault is new all the same if the top-level package now runs into it and did not before.
        if (key := (faults[0].kind, faults[0].name)) in before and before[key] >= faults[0].at_root:
            continue
        if not (faults := list(filter(judge.affects_users, faults))):
            continue
        if not _may_come_from_new_requirement(comparison, faults[0].name):
            fresh.append(faults)
        elif faults[0].kind == "missing":
            fresh.append([fault._replace(certain=False) for fault in faults])
    return sorted(fresh, key=lambda faults: (_rank(faults[0])[:2], faults[0].name))


def _rank(fault: ImportFault) -> tuple[bool, bool, bool, str, int]:
    return not fault.certain, not fault.at_root, fault.is_attribute, fault.path, fault.line


def _may_come_from_new_requirement(comparison: Comparison, name: str) -> bool:
    """An unknown import that comes with an unknown, otherwise unused requirement is taken to be its."""
    providers = providers_of(comparison.new)
    if not comparison.new.modules.keys().isdisjoint(lineage(name)):
        return False
    if providers.of(name) or providers_of(comparison.old).of(name):
        return False
    added = needs_of(comparison.new).keys() - needs_of(comparison.old).keys()
    return any(providers.may_provide(project, name) for project in added)
