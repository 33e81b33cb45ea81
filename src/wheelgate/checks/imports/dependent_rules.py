"""The rule about the projects that use this one."""

from collections.abc import Iterator

from wheelgate.checks.imports.dependents import Pairing, excluding_need
from wheelgate.checks.imports.siblings import is_import_on_load, is_shipped_elsewhere
from wheelgate.checks.imports.upstream import upstream_sides
from wheelgate.memo import once
from wheelgate.model import Finding
from wheelgate.plaintext import count, some_of
from wheelgate.python.index.index import index_of
from wheelgate.python.index.targets import Definition
from wheelgate.python.usage.files import names_leading_into
from wheelgate.python.usage.references import Reference
from wheelgate.python.usage.trial import Failure
from wheelgate.python.versions.environments import described, supported_environments
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Note, Violation, note, rule
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import lineage

_REMOVALS = ("module-removed", "export-removed", "name-removed")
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
    found: dict[tuple[str, str], list[tuple[Contents, Failure]]] = {}
    siblings = [each.new for each in comparison.siblings]
    for dependent in (*comparison.dependents, *siblings, *comparison.unpaired):
        for each in _breaks(comparison, dependent):
            if not (dependent in siblings and is_import_on_load(each)):
                found.setdefault((dependent.metadata.project, each.fault.name), []).append((dependent, each))
    for (project, name), uses in sorted(found.items(), key=lambda each: each[0]):
        uses.sort(key=lambda use: (bool(use[1].doubt), not use[1].on_load, use[1].path, use[1].line))
        yield _violation(comparison, f"{project}: {name}", uses)


def _breaks(comparison: Comparison, dependent: Contents) -> Iterator[Failure]:
    old, new = upstream_sides(comparison)

    def is_new(reference: Reference) -> bool:
        before, after = old.fault(reference), new.fault(reference)
        return before is None or (before.is_dynamic and after is not None and not after.doubt)

    if dependent.metadata.project in new.projects or excluding_need(dependent, comparison):
        return
    for each in Pairing(dependent, new).failures(is_new):
        if not is_shipped_elsewhere(comparison, each.fault.name, dependent, comparison):
            doubt = "The baseline may not have had it either." if old.fault(each.reference) else ""
            yield each._replace(doubt=each.doubt or doubt)


def _violation(comparison: Comparison, subject: str, uses: list[tuple[Contents, Failure]]) -> Violation:
    (dependent, first), (old, new) = uses[0], upstream_sides(comparison)
    name, refusal = first.fault.name, first.fault.refusal
    supported = supported_environments(dependent) & supported_environments(comparison.new)
    verb = "calls" if refusal else "uses" if first.reference.kind == "use" else "imports"
    when = ("on load" if first.on_load else "in a function") + described(first.condition.possible, supported)
    outcome = f"That call now {refusal}" if refusal else "The candidate lacks it"
    message = f"{_title(dependent)} {verb} `{name}` {when}, at `{first.path}:{first.line}`. {outcome}."
    others = dict.fromkeys(
        f"`{each.path}:{each.line}`"
        + f" in {_title(wheel)}" * (wheel is not dependent)
        + f" ({each.fault.refusal})" * (each.fault.refusal != refusal)
        for wheel, each in uses
    )
    callees = [side.callee(first.reference) if refusal else None for side in (old, new)]
    was = callees[0].function if callees[0] else old.find(name)[1]
    path, line = (
        (callees[1].function.path, callees[1].function.line)
        if callees[1]
        else (_home(comparison, name), None)
    )
    return Violation(
        subject,
        f"{message} {first.doubt}".rstrip(),
        change="\n".join(sorted({each.fault.refusal for _, each in uses})),
        path=path,
        line=line,
        details=(f"Also at {some_of([*others][1:])}.",) if len(others) > 1 else (),
        uncertain=bool(first.doubt),
        effect=f"The dependent's users get this release, and that code raises {first.fault.error}.",
        cause=f"`{name}` refuses calls that it took." if refusal else f"`{name}` is gone.",
        caused_by=_finding_behind(comparison, name, was, is_call=bool(refusal)),
    )


def _home(comparison: Comparison, name: str) -> str | None:
    modules = comparison.old.modules
    return next((modules[each].path for each in lineage(name) if each in modules), None)


def _finding_behind(comparison: Comparison, name: str, was: object, *, is_call: bool) -> Finding | None:
    """That about the name or its module, else one about the same definition under another name."""
    findings = _api_findings(comparison)
    keys = [] if is_call else [*lineage(name)]
    keys += [f"{was.dotted}()" if is_call else was.dotted] if isinstance(was, Definition) else []
    return next((findings[key] for key in keys if key in findings), None)


@once
def _api_findings(comparison: Comparison) -> dict[str, Finding]:
    """By subject, and by where that is defined. A changed signature's key ends in `()`."""
    old, found = upstream_sides(comparison)[0], dict[str, Finding]()
    for each in comparison.findings:
        if each.rule in (*_REMOVALS, "signature-changed"):
            ending, target = "()" * (each.rule not in _REMOVALS), old.find(each.subject)[1]
            owner, _, member = each.subject.rpartition(".")
            # A constructor that is made from fields is no member of its class.
            if not isinstance(target, Definition) and isinstance(
                made := old.find(owner or member)[1], Definition
            ):
                found.setdefault(f"{made.dotted}.{member}{ending}", each)
            found.setdefault(
                (target.dotted if isinstance(target, Definition) else each.subject) + ending, each
            )
            found[each.subject + ending] = each
    return found


@note
def _dependents_read(comparison: Comparison) -> Iterator[Note]:
    project, read = comparison.new.metadata.name, []
    for dependent in comparison.dependents if comparison.has_other_code else ():
        index, title = index_of(dependent), _title(dependent)
        if need := excluding_need(dependent, comparison):
            yield Note(f"The dependent {title} was skipped: `{need.line}` leaves the candidate out.")
            continue
        if unread := [f"`{path}`" for path, summary in index.files.summaries.items() if summary.error]:
            yield Note(
                f"In the dependent {title}, {count(len(unread), 'file')} could not be read: {some_of(unread)}."
            )
        if names_leading_into(index, upstream_sides(comparison)[1].packages):
            read.append(title)
        else:
            yield Note(f"The dependent {title} imports nothing of what was checked.", needs_every_pair=True)
    if read:
        yield Note(f"Dependents read against `{project}`: {some_of(read, _MAX_NAMED)}.")


def _title(dependent: Contents) -> str:
    return f"`{dependent.metadata.name} {dependent.metadata.version}`"
