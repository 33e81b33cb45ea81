"""Picks the files of a dependent that are worth a trial, from their summaries: a trial costs ten times as much."""

from collections import defaultdict
from collections.abc import Iterable

from wheelgate.checks.imports.upstream import upstream_sides
from wheelgate.graphs import reachable
from wheelgate.memo import once, once_each
from wheelgate.python.calls.binding import TrialCall, breaking_call
from wheelgate.python.calls.refusals import WrittenCall
from wheelgate.python.index.classes import ancestors_of, members_in
from wheelgate.python.index.index import Index, index_of
from wheelgate.python.index.targets import Definition, OwnModule
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.model import Summary
from wheelgate.python.usage.origins import origins_in
from wheelgate.python.usage.references import Reference
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.contents import Contents


def suspect_files(comparison: Comparison, dependent: Contents) -> list[str]:
    """Those that name something of the upstream's that is gone or takes other calls, and a way to it."""
    (old, new), index = upstream_sides(comparison), index_of(dependent)
    origins = origins_in(index, new.packages)
    spellings: dict[object, set[str]] = defaultdict(set)
    opened: set[object] = set()

    def members(reference: Reference) -> Iterable[Reference]:
        spellings[target := old.find(reference.dotted)[1]].add(last_part(reference.dotted))
        names = () if target in opened else _members_named(index_of(comparison.old), target, _words_in(index))
        opened.add(target)
        return (Reference(f"{reference.dotted}.{name}") for name in names)

    reached = reachable((each for some in origins.values() for each in some), members)
    changed = {each for each in reached if _is_changed(comparison, each)}
    for name, references in origins.items():
        for each in references:
            spellings[old.find(each.dotted)[1]].add(name)
    direct, owners = {name for name in origins if origins[name] & changed}, defaultdict[str, set[str]](set)
    for owner, _, name in (each.dotted.rpartition(".") for each in changed if "." in each.dotted):
        owners[name] |= spellings[old.find(owner)[1]]

    def is_suspect(summary: Summary) -> bool:
        names = {
            *summary.uses.names,
            *(each.name for each in summary.deferred_imports),
        }  # "" is `import_module`.
        return bool(names & direct) or any(names & owners[name] for name in names & owners.keys())

    return [path for path, summary in index.files.summaries.items() if changed and is_suspect(summary)]


def _members_named(index: Index, owner: object, words: set[str]) -> Iterable[str]:
    if isinstance(owner, OwnModule):
        space = index.namespace(owner.dotted)
        if not space.summary.stars:
            # A `__getattr__` is slow to ask, and its table is in its own file or in one that it imports.
            targets = (site.target for site in index.graph.imports_of(space.path) if space.lazy)
            paths = {space.path, *(path for target in targets for path in index.graph.files_loaded(target))}
            spelled = (word for it in map(index.summary, paths) for word in (*it.uses.names, *it.quoted))
            inner = (last_part(name) for name in index.modules if space.module.is_package)
            words = words.intersection([*space.names, *spelled, *inner])
        return [word for word in words if index.lookup(owner.dotted, word)]
    ancestors = ancestors_of(index, owner) if isinstance(owner, Definition) and owner.as_class else ()
    return words & {name for each in ancestors for name in members_in(each)}


def is_newly_faulty(comparison: Comparison, reference: Reference) -> bool:
    """It fails with the candidate, and is not known to have failed with the baseline."""
    old, new = upstream_sides(comparison)
    if (after := new.fault(reference)) is None:
        return False
    return (before := old.fault(reference)) is None or (before.is_dynamic and not after.doubt)


@once_each
def _is_changed(comparison: Comparison, reference: Reference) -> bool:
    call = Reference(reference.dotted, call=WrittenCall(TrialCall(0, ())))
    before, after = (side.callee(call) for side in upstream_sides(comparison))
    refuses = before and after and breaking_call(before.signatures, after.signatures)
    return bool(refuses) or is_newly_faulty(comparison, reference)


@once
def _words_in(index: Index) -> set[str]:
    return {word for summary in index.files.summaries.values() for word in summary.uses.names}
