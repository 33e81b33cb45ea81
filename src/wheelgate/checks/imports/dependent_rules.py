"""The rule about the projects that use this one."""

from collections.abc import Iterator

from wheelgate.checks.imports.caps import excluding_need
from wheelgate.checks.imports.dependents import DependentCode
from wheelgate.checks.imports.loading import loading_of
from wheelgate.checks.imports.siblings import is_import_on_load, is_shipped_elsewhere
from wheelgate.checks.imports.suspects import suspect_files
from wheelgate.checks.imports.upstream import UpstreamChange, upstream_change
from wheelgate.memo import once, once_each
from wheelgate.model import Finding
from wheelgate.plaintext import some_of
from wheelgate.python.calls.refusals import Callee
from wheelgate.python.index.index import index_of
from wheelgate.python.index.targets import Definition
from wheelgate.python.usage.handling import FailedUse
from wheelgate.python.usage.origins import origins_in
from wheelgate.python.versions.environments import described, supported_environments
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Note, Violation, note, rule
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import lineage

_MAX_NAMED = 30


@rule(
    "dependent-broken",
    "error",
    subject="`DEPENDENT: dotted name`",
    effect="The dependent's users get this release, and that code fails.",
    fix="Keep it working until the dependent has a release that does without it.",
    runs_last=True,
    despite_ignore=True,
)
def dependent_broken(comparison: Comparison) -> Iterator[Violation]:
    """A project under `dependents` uses what the candidate no longer has, or makes a call that it refuses.

    That is an import or a dotted use of a module, name or class member, private ones too, on load or in a
    function. Or it is a direct call, or a subclass's `super()` call, that the baseline's signature takes and the
    candidate's does not. The other wheels of a workspace count without being listed. A major release is no excuse.
    [Dependents](dependents.md) says which code counts, and which guards cover a failure.
    """
    if not comparison.has_other_code:
        return
    found: dict[tuple[str, str], list[tuple[Contents, FailedUse]]] = {}
    siblings = [each.new for each in comparison.siblings]
    for dependent in (*comparison.dependents, *siblings, *comparison.unpaired):
        for each in _breaks(comparison, dependent):
            if not (dependent in siblings and is_import_on_load(each)):
                found.setdefault((dependent.metadata.project, each.fault.name), []).append((dependent, each))
    for (project, name), uses in sorted(found.items(), key=lambda each: each[0]):
        uses.sort(key=lambda use: (bool(use[1].doubt), not use[1].on_load, use[1].path, use[1].line))
        yield _violation(comparison, f"{project}: {name}", uses)


@once_each
def _tried(change: UpstreamChange, dependent: Contents) -> tuple[list[FailedUse], list[str]]:
    """Its new failures, and the files that could not be followed to their end."""
    code = DependentCode(dependent, change.new)
    return [*code.failures(suspect_files(change, dependent), change.breaks)], code.cut_short


def _breaks(comparison: Comparison, dependent: Contents) -> Iterator[FailedUse]:
    change, supported = upstream_change(comparison), supported_environments(comparison.new)
    if dependent.metadata.project in change.new.projects or excluding_need(dependent, comparison):
        return
    failures, _ = _tried(change, dependent)
    for each in (failure for failure in failures if failure.condition.possible & supported):
        if not is_shipped_elsewhere(comparison, each.fault.name, dependent, comparison):
            doubt = "The baseline may not have had it either." if change.old.fault(each.reference) else ""
            yield each._replace(doubt=each.doubt or doubt)


def _violation(comparison: Comparison, subject: str, uses: list[tuple[Contents, FailedUse]]) -> Violation:
    (dependent, first), change = uses[0], upstream_change(comparison)
    name, refusal = first.fault.name, first.fault.refusal
    supported = supported_environments(dependent) & supported_environments(comparison.new)
    verb = "calls" if refusal else "uses" if first.reference.kind == "use" else "imports"
    where = described(first.condition.possible & supported, supported)
    use = f"{_title(dependent)} {verb} `{name}` {'on load' if first.on_load else 'in a function'}{where}"
    before, after = (side.callee(first.reference) if refusal else None for side in (change.old, change.new))
    sides = (comparison.old, comparison.new)
    home = next(side.modules[each].path for side in sides for each in lineage(name) if each in side.modules)
    lack = f"The candidate does not define it in `{home}`" if home in comparison.new else f"`{home}` is gone"
    outcome = f"That call now {refusal}" if refusal else lack
    others = dict.fromkeys(
        f"`{each.path}:{each.line}`"
        + f" in {_title(wheel)}" * (wheel is not dependent)
        + f" ({each.fault.refusal.removeprefix('fails: ')})" * (each.fault.refusal != refusal)
        for wheel, each in uses
    )
    return Violation(
        subject,
        f"{use}, at `{first.path}:{first.line}`. {outcome}. {first.doubt}".rstrip(),
        change="\n".join(sorted({each.fault.refusal for _, each in uses})),
        path=after.function.path if after else home,
        line=after.function.line if after else None,
        details=(f"Also at {some_of([*others][1:])}.",) if len(others) > 1 else (),
        uncertain=bool(first.doubt),
        effect=f"The dependent's users get this release, and that code raises {first.fault.error}.",
        cause=f"`{name}` refuses calls that it took." if refusal else f"`{name}` is gone.",
        caused_by=_finding_behind(comparison, name, before),
    )


def _finding_behind(comparison: Comparison, name: str, callee: Callee | None) -> Finding | None:
    """The removal of the name, of its module or of the same definition, or the change to the callee."""
    removals, changes = _api_findings(comparison)
    if callee:
        return changes.get(callee.function.dotted)
    names = (*lineage(name), _where_defined(comparison, name))
    return next((removals[each] for each in names if each in removals), None)


@once
def _api_findings(comparison: Comparison) -> tuple[dict[str, Finding], dict[str, Finding]]:
    """The removals and the changed signatures, by subject and by where that is defined."""

    def of(*rules: str) -> dict[str, Finding]:
        found = {each.subject: each for each in comparison.findings if each.rule in rules}
        return {_where_defined(comparison, subject): each for subject, each in found.items()} | found

    return of("module-removed", "export-removed", "name-removed"), of("signature-changed")


def _where_defined(comparison: Comparison, name: str) -> str:
    """In the baseline. A constructor that is made from fields goes by its class."""
    target, (owner, _, member) = upstream_change(comparison).old.find(name)[1], name.rpartition(".")
    if isinstance(target, Definition):
        return target.dotted
    return f"{_where_defined(comparison, owner)}.{member}" if member == "__init__" and owner else name


@note
def _dependents_read(comparison: Comparison) -> Iterator[Note]:
    if not comparison.has_other_code:
        return
    project, read = comparison.new.metadata.name, []
    for dependent in (*comparison.dependents, *(each.new for each in comparison.siblings)):
        title = _title(dependent)
        if need := excluding_need(dependent, comparison):
            yield Note(f"The dependent {title} was skipped: `{need.line}` leaves the candidate out.")
        elif dependent in comparison.dependents:
            index, change = index_of(dependent), upstream_change(comparison)
            unparsed = (path for path, summary in index.files.summaries.items() if summary.error)
            paths = (*loading_of(dependent).code_among(unparsed), *_tried(change, dependent)[1])
            unread = [f"`{path}`" for path in paths]
            if unread:
                yield Note(f"In the dependent {title}, {some_of(unread)} could not be read in full.")
            if origins_in(index, change.new.packages):
                read.append(title)
            elif not unread:
                yield Note(
                    f"No module of the dependent {title} imports what was checked.", needs_every_pair=True
                )
    if read:
        yield Note(f"Dependents read against `{project}`: {some_of(read, _MAX_NAMED)}.")


def _title(dependent: Contents) -> str:
    return f"`{dependent.metadata.name} {dependent.metadata.version}`"
