"""Rules about the names in modules, and how they are called."""

from collections.abc import Iterator

from wheelgate.analysis.api.changes import Change
from wheelgate.analysis.api.classes import span_of
from wheelgate.analysis.api.differences import Alteration, Loss
from wheelgate.analysis.api.expressions import last_part
from wheelgate.analysis.api.names import presence
from wheelgate.analysis.api.resolver import resolver_of
from wheelgate.analysis.api.search import api_changes
from wheelgate.analysis.api.targets import Definition, Unknown
from wheelgate.analysis.api.usage import form_of
from wheelgate.analysis.contents import MAX_SOURCE_BYTES
from wheelgate.analysis.visibility import is_public
from wheelgate.compare import Comparison
from wheelgate.memo import once
from wheelgate.rules.modules import moves_in
from wheelgate.rules.registry import Violation, rule

_FIXES = {
    "parameters": "",
    "async": "Keep the function as it was, and offer the other kind under a new name.",
    "form": "Keep the name as it was, and offer the new form under another.",
}


@rule(
    "export-removed",
    "error",
    subject="dotted name",
    effect="Code that imports or uses it fails with `ImportError` or `AttributeError`.",
    fix="Restore it, or keep the old name as an alias until its deprecation ends.",
)
def export_removed(comparison: Comparison) -> Iterator[Violation]:
    """A name in an `__all__`, or offered by a top-level package or module, is gone.

    The subject is the path that stopped working. Names are followed as Python would follow them: through
    `__all__` (built by `+=` and `extend` too), re-exports, star imports, bindings under `if` and `try`,
    and the stubs of compiled modules. A name that moved and is still importable by its old path is no
    finding, and neither is one that only left `__all__`.

    A top-level package or module offers what its `__all__` lists. With no `__all__`, it offers what it
    defines and what it imports from its own wheel. It does not offer an import from elsewhere (such as
    `re`), a logger, a type variable, a loop variable, or a name bound only for type checkers, old Pythons
    or `__main__`. `module-removed` says which modules are public.

    The finding is only a warning if a module `__getattr__`, a star import from outside or a trick such as
    `globals()` may still supply the name, if the name looks like the package's own working material, or if
    the file is generated. If such a lazy module still spells the name out, or the star import is new, there
    is no finding.
    """
    for change, loss in _losses(comparison):
        if _is_export(change):
            yield _removal(comparison, change, loss)


@rule(
    "name-removed",
    "warning",
    subject="dotted name",
    effect="Code that imports or uses it fails with `ImportError` or `AttributeError`.",
    fix="Restore it, or keep the old name as an alias until its deprecation ends.",
)
def name_removed(comparison: Comparison) -> Iterator[Violation]:
    """Any other public function, class, method or constant is gone.

    That includes properties, enum members, fields of dataclasses and models, special methods such as
    `__enter__`, and what a subpackage re-exports. The subject is the path that stopped working. A member
    is reported once: on the class that defined it if that is public, else on each public class that
    inherited it. The members of a removed class or module are not reported again.

    There is no finding for a member that is now inherited, or set in `__init__`; for an override of what
    a base from outside the wheel has; for an attribute that only instances had; or in generated code
    (protobuf, or a file whose header says so), unless `public.include` names it. A member that such a
    base, a metaclass or a `__getattr__` may still supply is never an error.
    """
    for change, loss in _losses(comparison):
        if not _is_export(change):
            yield _removal(comparison, change, loss)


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
    pydantic, msgspec or `NamedTuple` make it from fields. Overloads count where there is no
    implementation, as in a stub, or where the implementation takes `*args` or `**kwargs`.

    These are no finding: a changed default or annotation; a parameter that `**kwargs` now collects, or
    that spells out what `**kwargs` passed on; a parameter whose name starts with `_`; a change that a
    renaming or deprecating decorator covers; a function whose arguments a framework supplies (Click and
    Typer commands, FastAPI and Flask routes, pytest fixtures); and generated code. Other decorators are
    taken to keep the signature, and if one comes or goes with the change, the finding is never an error.
    """
    for change in _changes(comparison):
        if isinstance(altered := change.difference, Alteration) and (how := altered.how):
            called = (change.name + altered.member).removesuffix(".__init__").removesuffix(".__new__")
            example, before, after = (
                text.replace("{}", called) for text in (how.example, how.before, how.after)
            )
            message = f"{example}."
            if change.widest != f"{change.module}.{change.name}":
                message += f" `{change.name}` is exported as `{change.widest}`."
            if altered.new.path.endswith(".pyi"):
                message += " This is read from a stub."
            if how.doubt:
                message += f" The decorator `@{how.doubt}` came or went too, and may make up for it."
            yield Violation(
                change.subject,
                message,
                change=f"{how.before} → {how.after}",
                path=altered.new.path,
                line=span_of(resolver_of(comparison.new), altered.new)[0] or None,
                details=(f"Old: {before}", f"New: {after}"),
                uncertain=bool(how.doubt),
                fix=_FIXES[how.aspect],
            )


@once
def _changes(comparison: Comparison) -> list[Change]:
    return api_changes(
        comparison.old, comparison.new, [*comparison.changed, *comparison.added, *comparison.removed]
    )


def _losses(comparison: Comparison) -> Iterator[tuple[Change, Loss]]:
    return ((each, each.difference) for each in _changes(comparison) if isinstance(each.difference, Loss))


def _is_export(change: Change) -> bool:
    return change.offer.standing != "plain" and not change.difference.member


def _removal(comparison: Comparison, change: Change, loss: Loss) -> Violation:
    sentences = [f"The {_noun(loss)} `{change.subject}` is gone{_whereabouts(comparison, change, loss)}."]
    doubts = [] if loss.member else [change.offer.doubt]
    if loss.doubt and _may_supply(comparison, loss.doubt, last_part(change.subject)):
        doubts.append(f"It may still come from {loss.doubt.supplier}.")
    place = loss.heir.path if loss.heir else comparison.new.modules[change.module].path
    line = span_of(resolver_of(comparison.new), loss.heir)[0] if loss.heir else None
    message = " ".join([*sentences, *filter(None, doubts)])
    return Violation(change.subject, message, path=place, line=line, uncertain=any(doubts))


def _noun(loss: Loss) -> str:
    if not isinstance(loss.old, Definition):
        return "name"
    if loss.old.as_class:
        return "class"
    if (form := form_of(loss.old)) == "function":
        return "method" if loss.member else "function"
    if form == "property":
        return "property"
    return "constant" if last_part(loss.old.name).isupper() else "attribute" if loss.member else "name"


def _whereabouts(comparison: Comparison, change: Change, loss: Loss) -> str:
    old = loss.old
    if loss.member:
        definer = old.name.rpartition(".")[0] if isinstance(old, Definition) else ""
        return f": it was inherited from `{definer}`" if loss.owner and definer != loss.owner.name else ""
    if isinstance(old, Definition) and presence(comparison.new, old.module, old.name) == "yes":
        return f": it is still at `{old.dotted}`" if is_public(comparison.new, old.dotted, old.path) else ""
    home = moves_in(comparison).of_name(change.name)
    is_found = (
        home and home != change.module and is_public(comparison.new, home, comparison.new.modules[home].path)
    )
    return f": it moved to `{home}.{change.name}`" if is_found else ""


def _may_supply(comparison: Comparison, doubt: Unknown, name: str) -> bool:
    """A stub may be incomplete, but a compiled module cannot offer a name that its bytes lack."""
    if doubt.chance != "stub":
        return True
    binaries = comparison.new.modules[doubt.module].compiled
    is_small = all(comparison.new.size(path) <= MAX_SOURCE_BYTES for path in binaries)
    return not is_small or bool(comparison.new.containing(name.encode(), binaries))
