"""The rule about how functions and classes are called."""

from collections.abc import Iterator

from wheelgate.checks.api.causes import cause_of
from wheelgate.checks.api.changes import ApiChange
from wheelgate.checks.api.compatibility import Incompatibility
from wheelgate.checks.api.deprecation import of_change
from wheelgate.checks.api.differences import Alteration
from wheelgate.checks.api.search import api_changes
from wheelgate.python.index.index import index_of
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, rule

# The effect and the fix, where those of the rule do not fit.
_WORDING = {
    "async": ("", "Keep the function as it was, and offer the other kind under a new name."),
    "form": ("", "Keep the name as it was, and offer the new form under another."),
    "keywords": ("Existing calls fail, or their argument is silently ignored.", "Keep taking the keyword."),
    "leak": ("Existing calls fail, unless that code takes the keyword.", "Keep taking the keyword."),
    "keys": (
        "Code that builds one without it fails type checks, and what reads it may fail.",
        "Make it `NotRequired`.",
    ),
    "length": ("`a, b = value` fails with `ValueError`.", "Offer the new value as a property."),
    "override": (
        "An override with the old signature fails with `TypeError`.",
        "Pass the argument only when it is needed, or mention it in the release notes.",
    ),
}


@rule(
    "signature-changed",
    "warning",
    subject="dotted name",
    effect="Existing calls fail, or silently pass their arguments to the wrong parameters.",
    fix="Keep the old calls working: add new parameters at the end with defaults, or make them keyword-only.",
)
def signature_changed(comparison: Comparison) -> Iterator[Violation]:
    """A call that worked now fails or binds differently.

    A parameter is removed, renamed, moved, newly required or of another kind; a function turns `async` or
    back; or a function becomes a property or attribute, or the reverse. Each finding gives a call that
    breaks, and the old and new signature. The subject is where the function is defined if that is public,
    else its shortest public path. A constructor is `Class.__init__`, also where dataclasses, attrs,
    pydantic, msgspec, `NamedTuple` or `namedtuple(…)` make it from fields, and for a `TypedDict` that needs a
    new key. Overloads count where there is no implementation, as in a stub, or where the implementation takes
    `*args` or `**kwargs`. A property that loses its setter counts too.

    A keyword is followed through `**kwargs` and the wheel's own functions. It is lost if it had an effect, and
    is now never read or reaches a function that refuses it. One that is no longer popped before a call out
    of the wheel is never an error. If `**kwargs` goes anywhere else, the keyword counts as kept.

    These are notices: a new argument that the package passes to a method, which an existing override would
    refuse; a named tuple that gains an optional field; an old call that only raised `NotImplementedError`; an
    unused parameter that gained an underscore; and a name that its module's `__all__` leaves out.

    These are no finding: `async` that comes or goes, where the plain function returns the call of an `async`
    one; a signature that moves under `if TYPE_CHECKING` or out of it; a parameter that spells out what
    `**kwargs` passed on, or whose name starts with `_`; a change that a renaming or deprecating decorator
    covers; a function whose arguments a framework supplies (Click and Typer commands, FastAPI and Flask routes,
    pytest fixtures); and generated code. Other decorators are taken to keep the signature, and if one comes or
    goes with the change, the finding is never an error.
    """
    for change in api_changes(comparison):
        if isinstance(altered := change.difference, Alteration) and altered.how:
            yield _violation(comparison, change, altered, altered.how)


def _violation(
    comparison: Comparison, change: ApiChange, altered: Alteration, how: Incompatibility
) -> Violation:
    called = (change.name + altered.member).removesuffix(".__init__").removesuffix(".__new__")
    example, before, after = (text.replace("{}", called) for text in (how.example, how.before, how.after))
    sentences = [f"{example}.", how.excuse, change.unlisted]
    if change.widest != f"{change.module}.{change.name}":
        sentences.append(f"`{change.name}` is exported as `{change.widest}`.")
    if altered.new.path.endswith(".pyi"):
        sentences.append("This is read from a stub.")
    if how.doubt:
        sentences.append(f"The decorator `@{how.doubt}` came or went too, and may make up for it.")
    effect, fix = _WORDING.get(how.aspect, ("", ""))
    deprecation = of_change(index_of(comparison.old), change)
    if deprecation.deprecated:
        sentences.append(deprecation.sentence("The old call"))
        fix = deprecation.advice(comparison.new.metadata.version, "Keep the old calls working")
    # Keywords behind `**kwargs` do not show in the signatures.
    hidden = f": {', '.join(how.dropped)}" if how.aspect in ("keywords", "leak") else ""
    return Violation(
        change.subject,
        " ".join(filter(None, sentences)),
        change=f"{how.before} → {how.after}{hidden}",
        path=altered.new.path,
        line=altered.new.line,
        details=(f"Old: {before}", f"New: {after}") if before != after else (),
        # A `TypedDict` that the package only returns may well gain keys.
        uncertain=bool(how.doubt) or how.aspect in ("keys", "leak"),
        kind="old-call-unused" if how.excuse else "late-position" if how.is_late else None,
        effect=effect,
        fix=fix,
        cause=cause_of(comparison, change),
        audience=change.offer,
        deprecated=deprecation.deprecated if deprecation.deprecated or how.dropped else None,
        promised=deprecation.promised,
    )
