"""Rules about the names that modules and classes have lost."""

from collections.abc import Iterator

from wheelgate.checks.api.causes import cause_of
from wheelgate.checks.api.changes import ApiChange
from wheelgate.checks.api.compatibility import shape_of
from wheelgate.checks.api.deprecation import of_change
from wheelgate.checks.api.differences import Loss
from wheelgate.checks.api.moves import moves_in
from wheelgate.checks.api.search import api_changes
from wheelgate.python.index.index import index_of
from wheelgate.python.index.presence import presence
from wheelgate.python.index.targets import Definition, Unknown
from wheelgate.python.nodes import last_part
from wheelgate.roles.visibility import is_public
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, rule
from wheelgate.wheel.contents import MAX_SOURCE_BYTES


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

    A module's `__getattr__` is evaluated in both wheels: chains of comparisons, lazy tables and lazy_loader's
    stubs. The finding is only a warning if that function may serve any name, if a star import from outside or
    a trick such as `globals()` may supply it, if it looks like the package's own working material, or if the
    file is generated. If such a module still spells the name out, or the star import is new, there is no finding.

    Each removal says whether the baseline deprecated it, and for which version it promised the removal. That is
    read from a warning that every call issues, also through the project's helpers and decorators; from
    `@deprecated` and decorators named like it; from `.. deprecated::` or a paragraph that opens with "Deprecated"
    in the docstring; from a module's `__getattr__`; and from a class or module around it that is deprecated in one
    of these ways. A warning about one argument deprecates only that parameter, and one for some of its
    values deprecates nothing. A compiled function is read in its Python fallback. The version comes from the text,
    a keyword such as `removal="2.0"`, or a category such as `RemovedInApp20Warning`.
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

    That includes properties, enum members, attributes set on `self`, fields of dataclasses, models and named
    tuples, keys of a `TypedDict`, special methods such as `__enter__`, and what a subpackage re-exports. The
    subject is the path that stopped working. A member
    is reported once: on the class that defined it if that is public, else on each public class that
    inherited it. The members of a removed class or module are not reported again.

    There is no finding for a member that is now inherited, or set in `__init__`; for an override of what
    a base from outside the wheel has; or in generated code
    (protobuf, or a file whose header says so), unless `public.include` names it. A member that such a
    base, a metaclass or a `__getattr__` may still supply is never an error.

    It is a notice if the module's `__all__` leaves out a name that is not otherwise
    [exported](../guide/libraries.md#what-counts-as-exported), or if it is an undocumented attribute on `self` that
    something else may still supply.
    """
    for change, loss in _losses(comparison):
        if not _is_export(change):
            yield _removal(comparison, change, loss)


def _losses(comparison: Comparison) -> Iterator[tuple[ApiChange, Loss]]:
    return ((each, each.difference) for each in api_changes(comparison) if isinstance(each.difference, Loss))


def _is_export(change: ApiChange) -> bool:
    return change.exposure.standing != "plain" and not change.difference.member


def _removal(comparison: Comparison, change: ApiChange, loss: Loss) -> Violation:
    deprecation = of_change(index_of(comparison.old), change)
    gone = f"The {_noun(loss)} `{change.subject}` is gone{_whereabouts(comparison, change, loss)}."
    offer_doubt, runtime_doubt = None if loss.member else change.exposure.doubt, ""
    if loss.doubt and _may_supply(comparison, loss.doubt, last_part(change.subject)):
        runtime_doubt = f"It may still come from {loss.doubt.supplier}."
    path, line, baseline_line = _place(comparison, change, loss)
    return Violation(
        change.subject,
        " ".join(
            [gone, deprecation.sentence(), *filter(None, [offer_doubt, runtime_doubt, change.unlisted])]
        ),
        path=path,
        line=line,
        baseline_line=baseline_line,
        uncertain=bool(offer_doubt or runtime_doubt),
        # What a method set on `self` may have been a setting for the base that supplies it.
        kind="base-may-supply" if loss.kind == "instance" and loss.doubt else None,
        effect="Code that reads it fails with `KeyError`." if loss.kind == "key" else "",
        runtime_doubt="" if offer_doubt else runtime_doubt,
        fix=deprecation.advice(comparison.new.metadata.version, "Keep the old name working"),
        cause=cause_of(comparison, change),
        audience="public" if loss.kind == "instance" and change.offer == "exported" else change.offer,
        deprecated=deprecation.deprecated,
        promised=deprecation.promised,
    )


def _place(comparison: Comparison, change: ApiChange, loss: Loss) -> tuple[str, int | None, int | None]:
    """The file that shows the loss, a line of the candidate's copy, and the deleted line of the baseline's."""
    path = loss.heir.path if loss.heir else comparison.new.modules[change.module].path
    line, old = loss.heir.line if loss.heir else None, loss.old
    space = index_of(comparison.old).namespace(change.module)
    bound = space.bound(change.name) or space.promised(change.name)
    if not loss.member and bound and bound.path == path:
        return path, None, bound.bindings[0].line
    if isinstance(old, Definition) and presence(comparison.new, old.module, old.name) != "yes":
        if old.path == path:
            return path, line, old.line
        if not comparison.new.is_ignored(old.path):
            return old.path, None, old.line
    return path, line, loss.owner.line if loss.owner and loss.owner.path == path else None


def _noun(loss: Loss) -> str:
    if loss.kind == "key":
        return "key"
    if not isinstance(loss.old, Definition):
        return "name"
    if loss.old.as_class:
        return "class"
    if (form := shape_of(loss.old)) == "function":
        return "method" if loss.member else "function"
    if form == "property":
        return "property"
    return "constant" if last_part(loss.old.name).isupper() else "attribute" if loss.member else "name"


def _whereabouts(comparison: Comparison, change: ApiChange, loss: Loss) -> str:
    old = loss.old
    if loss.member:
        definer = old.name.rpartition(".")[0] if isinstance(old, Definition) else ""
        return f": it was inherited from `{definer}`" if loss.owner and definer != loss.owner.name else ""
    if isinstance(old, Definition) and presence(comparison.new, old.module, old.name) == "yes":
        return f": it is still at `{old.dotted}`" if is_public(comparison.new, old.dotted, old.path) else ""
    home = moves_in(comparison).of_name(change.name, old.bindings[0]) if isinstance(old, Definition) else None
    is_found = home and is_public(comparison.new, home, comparison.new.modules[home].path)
    return f": it moved to `{home}.{change.name}`" if is_found and home != change.module else ""


def _may_supply(comparison: Comparison, doubt: Unknown, name: str) -> bool:
    """A stub may be incomplete, but a compiled module cannot offer a name that its bytes lack."""
    if doubt.chance != "stub":
        return True
    binaries = comparison.new.modules[doubt.module].compiled
    is_small = all(comparison.new.size(path) <= MAX_SOURCE_BYTES for path in binaries)
    return not is_small or bool(comparison.new.containing(name.encode(), binaries))
