"""Rules about requirements and extras."""

from collections.abc import Iterator

from wheelgate.checks.dependencies.changes import (
    RequirementChange,
    partly_compared,
    requirement_changes,
)
from wheelgate.checks.dependencies.installs import BASE, Lines
from wheelgate.memo import once
from wheelgate.model import NoteSection, ReleaseNote
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.facts import Kind
from wheelgate.rules.registry import Note, Violation, note, release_note, rule
from wheelgate.wheel.archive import METADATA
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.markers import MAX_ENVIRONMENTS
from wheelgate.wheel.requirements import Need, extras_of, is_ignored_extra, needs_of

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
    base install covers the extras. Markers are evaluated for every Python that `Requires-Python` allows,
    on every system. An invalid line of the baseline is read as it was plainly meant.

    A requirement counts as added when it reaches the base install from an extra, or a users' extra from one of
    `dependencies.ignore-extras`, also by way of `mypkg[extra]` or a marker with `or`. So it does when a wider
    marker brings it to a Python or system that did not get it before.
    There is one finding per name, with its extras. `dependencies.ignore` takes globs of names to overlook.
    """
    for change in requirement_changes(comparison):
        if change.kind:
            lack, fix = (
                _LOST_CAP if change.kind == "lost-cap" else _LACKS[comparison.settings.dependencies.pin]
            )
            if any(" @ " in line for line in change.after):
                lack, fix = _LOOSE_URL
            message = f"{change.summary}: {lack}."
            if change.floor:
                message = f"The new floor {change.floor}; still {lack}: {change.summary}."
            yield Violation(change.name, message, _identity(change), METADATA, fix=fix, kind=change.kind)


@rule(
    "dependency-changed",
    "notice",
    subject="normalised name",
    effect="Installs resolve to different packages than before.",
    fix="Nothing, if it is intended.",
)
def dependency_changed(comparison: Comparison) -> Iterator[Violation]:
    """Any other real change of requirements.

    That is a removal, a pinned result, a narrower marker, a known requirement newly listed under another
    extra with the same specifier, or any change under `dependencies.ignore-extras` (globs, by default
    for the likes of `dev`, `test-slow`, `docs` and `benchmarks`). Order, spelling, parentheses, quoting and
    duplicates are no change. A line that names the wheel's own project stands for the extras that it includes.
    """
    for change in requirement_changes(comparison):
        if not change.kind:
            opening = f"The new floor {change.floor}: " if change.floor else ""
            yield Violation(change.name, f"{opening}{change.summary}.", _identity(change), METADATA)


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
        kind: Kind | None = None
        if is_ignored_extra(comparison.new, extra):
            kind = "for-developers"
        elif not _loses_packages(comparison, extra):
            kind = "nothing-lost"
        yield Violation(extra, f"The extra `{project}[{extra}]` is gone.", path=METADATA, kind=kind)


def _loses_packages(comparison: Comparison, extra: str) -> bool:
    """Whether it asked for anything that the base install does not now bring on every machine."""
    kept = needs_of(comparison.new)
    return not all(
        any(";" not in now.line and _features(now) >= _features(need) for now in kept.get(need.name, ()))
        for need in _needs_by_extra(comparison.old).get(extra, ())
    )


@once
def _needs_by_extra(contents: Contents) -> dict[str, list[Need]]:
    return Lines(contents, [need for needs in needs_of(contents).values() for need in needs]).by_extra


def _features(need: Need) -> set[str]:
    return need.mended.requirement.extras if need.mended.requirement else set()


@note
def _partly_compared(comparison: Comparison) -> Iterator[Note]:
    for name in partly_compared(comparison):
        yield Note(f"The markers of `{name}` were compared on only {MAX_ENVIRONMENTS:,} kinds of machine.")


@release_note
def _new_extras(comparison: Comparison) -> Iterator[ReleaseNote]:
    new = comparison.new
    for extra in sorted(extras_of(new) - extras_of(comparison.old)):
        if not is_ignored_extra(new, extra):
            yield ReleaseNote(
                section="added", area="Requirements", text=f"The extra `{new.metadata.name}[{extra}]`."
            )


@release_note
def _changed_requirements(comparison: Comparison) -> Iterator[ReleaseNote]:
    for change in requirement_changes(comparison):
        if any(extra == BASE or not is_ignored_extra(comparison.new, extra) for extra in change.extras):
            section: NoteSection = (
                "changed" if change.before and change.after else "added" if change.after else "removed"
            )
            yield ReleaseNote(section=section, area="Requirements", text=f"{change.summary}.")


def _identity(change: RequirementChange) -> str:
    """Listing the same line under one more extra is the same change; moving it to the base is not."""
    return repr((change.after, BASE in change.extras))
