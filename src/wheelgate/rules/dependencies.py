"""Rules about requirements and extras."""

from collections.abc import Iterator

from wheelgate.analysis.requirements import extras_of, is_ignored_extra
from wheelgate.compare import Comparison
from wheelgate.rules.registry import Violation, rule
from wheelgate.rules.requirement_changes import BASE, RequirementChange, requirement_changes
from wheelgate.wheel.archive import METADATA

# What an unpinned requirement lacks, and how to supply it.
_LACKS = {
    "upper-bound": ("no upper bound", "Cap it with `<`, `~=` or `==`."),
    "exact": ("no exact version", "Pin it with `==`."),
    "lower-bound": ("no lower bound", "Give the oldest version that works with `>=`."),
}
_LOST_CAP = ("its pin or cap is lost", "Restore an upper bound.")
_LOOSE_URL = ("the URL can change", "Add a hash (`#sha256=…`) or a full commit id to the URL.")


@rule(
    "dependency-unpinned",
    "error",
    subject="normalised name",
    effect="Fresh installs can pull in a version that was never tested with this wheel.",
    fix="Bound the requirement as `dependencies.pin` asks.",
)
def dependency_unpinned(comparison: Comparison) -> Iterator[Violation]:
    """A requirement is added, or its specifier changed, and the result is not pinned.

    `dependencies.pin` says what pinned means:

    | `pin` | pinned by |
    |---|---|
    | `upper-bound` (default) | `==`, `===`, `~=`, `==1.*`, `<`, `<=` |
    | `exact` | `==` without a wildcard, `===` |
    | `lower-bound`, for libraries that do not cap | `>=`, `>`, `~=`, `==` |

    Going from a pin or cap to no upper bound counts under all three. A direct URL is pinned only by a
    hash or a full commit id. Lines for one name that apply together are intersected, so a cap in the
    base install covers the extras. A requirement that moves from an extra to the base counts as added.
    There is one finding per name, listing its extras. `dependencies.ignore` takes globs of names to overlook.
    """
    for change in requirement_changes(comparison):
        if change.unpinned:
            lack, fix = _LOST_CAP if change.lost_cap else _LACKS[comparison.settings.dependencies.pin]
            if any(" @ " in line for line in change.after):
                lack, fix = _LOOSE_URL
            yield Violation(change.name, f"{change.summary}: {lack}.", _identity(change), METADATA, fix=fix)


@rule(
    "dependency-changed",
    "notice",
    subject="normalised name",
    effect="Installs resolve to different packages than before.",
    fix="Nothing, if it is intended.",
)
def dependency_changed(comparison: Comparison) -> Iterator[Violation]:
    """Any other real change of requirements.

    That is a removal, a pinned result, a changed marker, a known requirement newly listed under another
    extra with the same specifier, or any change under `dependencies.ignore-extras` (by default dev, test,
    tests, testing, doc, docs and lint). Order, spelling, parentheses, quoting and duplicates are no
    change. An extra that names the wheel's own project is no dependency.
    """
    for change in requirement_changes(comparison):
        if not change.unpinned:
            yield Violation(change.name, f"{change.summary}.", _identity(change), METADATA)


@rule(
    "extra-removed",
    "error",
    subject="extra",
    effect="Installers only warn about an unknown extra, so its users silently lose its packages.",
    fix="Keep the extra, even if it is empty.",
)
def extra_removed(comparison: Comparison) -> Iterator[Violation]:
    """An extra is no longer provided.

    Names are compared normalised, so `Foo_Bar` is `foo-bar`. One of `dependencies.ignore-extras` serves
    the project's own developers, so its loss is only a warning.
    """
    project = comparison.new.metadata.name
    for extra in sorted(extras_of(comparison.old) - extras_of(comparison.new)):
        message = f"The extra `{project}[{extra}]` is gone."
        yield Violation(extra, message, path=METADATA, uncertain=is_ignored_extra(comparison.new, extra))


def _identity(change: RequirementChange) -> str:
    """Listing the same line under one more extra is the same change; moving it to the base is not."""
    return repr((change.after, BASE in change.extras))
