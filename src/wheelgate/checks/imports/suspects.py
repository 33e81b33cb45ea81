"""Picks the files of a dependent that are worth a dry run, from their summaries alone."""

from collections import defaultdict
from collections.abc import Iterable

from wheelgate.checks.imports.upstream import UpstreamChange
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
from wheelgate.wheel.contents import Contents


def suspect_files(change: UpstreamChange, dependent: Contents) -> list[str]:
    """Those that name something of the upstream's that is gone or takes other calls, and a way to it."""
    old, index = change.old, index_of(dependent)
    origins = origins_in(index, old.packages)
    spellings: dict[object, set[str]] = defaultdict(set)
    opened: set[object] = set()

    def members(reference: Reference) -> Iterable[Reference]:
        spellings[target := old.find(reference.dotted)[1]].add(last_part(reference.dotted))
        names = () if target in opened else sorted(_names_in(old.index, target) & _words_in(index))
        opened.add(target)
        return (Reference(f"{reference.dotted}.{name}") for name in names)

    reached = reachable(sorted((each for some in origins.values() for each in some), key=str), members)
    changed = {each for each in reached if _is_changed(change, each)}
    for name, references in origins.items():
        for each in references:
            spellings[old.find(each.dotted)[1]].add(name)
    direct, owners = {name for name in origins if origins[name] & changed}, defaultdict[str, set[str]](set)
    for owner, _, name in (each.dotted.rpartition(".") for each in changed if "." in each.dotted):
        owners[name] |= spellings[old.find(owner)[1]]

    def is_suspect(summary: Summary) -> bool:
        # A call of `import_module` has the empty name.
        names = {*summary.uses.names, *(each.name for each in summary.deferred_imports)}
        return bool(names & direct) or any(names & owners[name] for name in names & owners.keys())

    return [path for path, summary in index.files.summaries.items() if changed and is_suspect(summary)]


@once_each
def _names_in(index: Index, owner: object) -> set[str]:
    """All that a class or module may have. A `__getattr__` has its table in its file, or imports it."""
    if isinstance(owner, Definition):
        return {name for each in ancestors_of(index, owner) for name in members_in(each)}
    if not isinstance(owner, OwnModule):
        return set()
    inner = index.modules if index.modules[owner.dotted].is_package else ()
    names = {last_part(each) for each in inner if each.rpartition(".")[0] == owner.dotted}
    starred = reachable(
        [owner.dotted], lambda it: filter(index.modules.__contains__, index.stars.imported_by(it))
    )
    for space in map(index.namespace, starred):
        targets = [site.target for site in index.graph.imports_of(space.path) if space.lazy]
        paths = {space.path, *(path for target in targets for path in index.graph.files_loaded(target))}
        tables = map(index.summary, paths if space.lazy else ())
        names.update(space.names, *(words for each in tables for words in (each.uses.names, each.quoted)))
    return names


@once_each
def _is_changed(change: UpstreamChange, reference: Reference) -> bool:
    old, new = change.old, change.new
    if (fault := old.fault(reference)) and not fault.is_dynamic:
        return False
    call = Reference(reference.dotted, call=WrittenCall(TrialCall(0, ())))
    after = new.callee(call) if (before := old.callee(call)) else None
    refuses = before and after and breaking_call(before.signatures, after.signatures)
    return bool(refuses) or change.breaks(reference)


@once
def _words_in(index: Index) -> set[str]:
    return {word for summary in index.files.summaries.values() for word in summary.uses.names}
