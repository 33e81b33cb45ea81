"""Rules about changes that leave every call valid."""

from collections.abc import Iterator

from wheelgate.checks.api.causes import cause_of
from wheelgate.checks.api.changes import ApiChange
from wheelgate.checks.api.drifts import Drift, Shift
from wheelgate.checks.api.search import api_changes
from wheelgate.plaintext import shorten, some_of
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, rule


@rule(
    "base-removed",
    "warning",
    subject="dotted name",
    effect="`except` clauses and `isinstance` checks for the old base no longer match it.",
    fix="Keep the old base class beside the new one.",
)
def base_removed(comparison: Comparison) -> Iterator[Violation]:
    """A public class no longer descends from a public or built-in one.

    It is reported on the class that lost the base, and not again on its subclasses. There is no finding for
    a base that is private, a protocol or itself removed, or that the class still reaches through another; nor
    where the class has a computed base, is registered with an abstract class, or swaps one base from outside
    the wheel for another that cannot be read.

    A library's patch release may not lose a built-in base, such as `tuple` or `ValueError`.
    """
    for change, drift in _drifts(comparison, "base"):
        bases = some_of([f"`{each.part}`" for each in drift.shifts])
        message = f"`{change.subject}` no longer descends from {bases}."
        if drift.doubt:
            message += f" It may still do so through `{drift.doubt}`."
        yield _violation(comparison, change, drift, message)


@rule(
    "type-changed",
    "warning",
    subject="dotted name",
    effect="Callers that follow the old annotation fail type checks, and may pass or get the wrong kind of value.",
    fix="Keep taking the old type, and offer the new result under another name.",
)
def type_changed(comparison: Comparison) -> Iterator[Violation]:
    """An annotated parameter or field plainly narrows, or a return type plainly differs.

    Annotations are compared by meaning: through quotes, aliases and imports for type checkers, with
    `Optional[X]` equal to `X | None` and `List[X]` to `list[X]`. A parameter may take more, and a result may be
    a subclass, lose an alternative, or be named by an abstract class such as `Iterable`.
    Only built-in, common standard and the wheel's own classes are judged,
    with their `Literal` values and the items of lists, sets and mappings. `Any`, type variables, protocols,
    overloads, classes from other distributions and a missing annotation give no finding.

    It is a notice if only the return annotation changed and the body is the same. A stub or an abstract
    method has no body to tell by.
    """
    for change, drift in _drifts(comparison, "type"):
        parts = [
            f"returns {_now(each)}" if each.part == "return" else f"takes `{each.part}` as {_now(each)}"
            for each in drift.shifts
        ]
        message = f"`{_called(change)}` now {'; and '.join(parts)}."
        if not drift.old.functions:
            message = f"The field `{_called(change)}` is now {_now(drift.shifts[0])}."
        yield _violation(comparison, change, drift, message)


@rule(
    "default-changed",
    "notice",
    subject="dotted name",
    effect="Calls that leave the argument out may behave differently.",
    fix="Mention it in the release notes, or keep the old default.",
)
def default_changed(comparison: Comparison) -> Iterator[Violation]:
    """The literal default of a parameter or field changed.

    Both defaults must be literals, so a named constant, a call or the `...` of a stub gives no finding.
    """
    for change, drift in _drifts(comparison, "default"):
        parts = "; and ".join(f"`{each.part}` to {_now(each)}" for each in drift.shifts)
        message = f"`{_called(change)}` now defaults {parts}."
        if not drift.old.functions:
            message = f"The field `{_called(change)}` now defaults to {_now(drift.shifts[0])}."
        yield _violation(comparison, change, drift, message)


def _drifts(comparison: Comparison, aspect: str) -> Iterator[tuple[ApiChange, Drift]]:
    for change in api_changes(comparison):
        if isinstance(change.difference, Drift) and change.difference.aspect == aspect:
            yield change, change.difference


def _called(change: ApiChange) -> str:
    return change.subject.removesuffix(".__init__").removesuffix(".__new__")


def _now(shift: Shift) -> str:
    return f"`{shorten(shift.after, 100)}`, not `{shorten(shift.before, 100)}`"


def _violation(comparison: Comparison, change: ApiChange, drift: Drift, message: str) -> Violation:
    return Violation(
        change.subject,
        " ".join(filter(None, [message, change.unlisted])),
        change="; ".join(f"{each.part}: {each.before} → {each.after}" for each in drift.shifts),
        path=drift.new.path,
        line=drift.new.line,
        uncertain=bool(drift.doubt),
        cause=cause_of(comparison, change),
        kind=drift.kind,
        audience=change.offer,
    )
