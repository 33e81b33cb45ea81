"""The bump that each finding needs, and the library profile."""

from collections.abc import Iterator

from msgspec.structs import replace

from wheelgate.checks.release.versions import VersionChange, version_change
from wheelgate.model import BUMPS, Bump, Severity
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Rule, Violation, grader, rule
from wheelgate.wheel.archive import METADATA

_API = frozenset({"module-removed", "export-removed", "name-removed", "signature-changed"})
# These stop no program by themselves. Members that go with a base have findings of their own.
_DRIFTS = frozenset({"type-changed", "base-removed"})
# Kinds of break that hardly any user meets.
_HARMLESS = frozenset({"late-position", "nothing-lost"})
# What a major release may do.
_BREAKS = _API | _DRIFTS | {"extra-removed", "entry-point-removed", "command-changed"}
# Old clients outlive a major release, so these need one and are not excused by it.
_PROTOCOLS = frozenset({"route-changed", "protobuf-changed"})
_NOT_FOR_A_PATCH = frozenset({"migration-added", "python-support-dropped", "platform-dropped"})
_UNPINNED: dict[str, Severity] = {"lost-cap": "error", "new": "warning", "moved-floor": "notice"}


@grader
def grade(comparison: Comparison, broken: Rule, violation: Violation) -> Violation:
    """Gives it the bump that it needs and, for a library, the severity that it has in this release."""
    versions = version_change(comparison)
    graded = replace(violation, bump=_bump_needed(broken, violation, versions))
    if comparison.settings.profile == "library":
        return replace(graded, severity=_library_severity(broken, violation, versions) or violation.severity)
    return graded


@rule(
    "version-too-small",
    "error",
    subject="version",
    effect="Users who accept any compatible version get the break without warning.",
    fix="Raise the version.",
    runs_last=True,
)
def version_too_small(comparison: Comparison) -> Iterator[Violation]:
    """Under the library profile, a break needs a larger bump than this, or the version goes backwards.

    Only a certain break of exported API that fails its callers counts, and only while its own finding is an
    active error or warning. Waive that finding, and this one goes with it. [Profiles](profiles.md) says how the
    bump is read from the two versions, and what each one allows.
    """
    if comparison.settings.profile != "library":
        return
    versions, subject = version_change(comparison), comparison.new.metadata.version
    if versions.goes_backwards:
        yield Violation(
            subject,
            f"The version goes backwards, from `{versions.old}` to `{subject}`.",
            path=METADATA,
            effect="Installers keep choosing the baseline.",
            fix="Raise the version. If it comes from git, fetch the tags; for a backport, name its baseline.",
        )
        return
    breaks = {
        each.fingerprint: each.bump
        for each in comparison.findings
        if each.rule in _API and each.severity != "notice" and each.bump and not versions.allows(each.bump)
    }
    if breaks:
        yield Violation(
            subject,
            f"{_describe(versions, subject)}, which is too small for what it breaks.",
            change=" ".join(sorted(breaks)),
            path=METADATA,
            fix=_fix(versions, min(breaks.values(), key=BUMPS.index)),
            follows=tuple(breaks),
        )


def _bump_needed(broken: Rule, violation: Violation, versions: VersionChange) -> Bump | None:
    if broken.id in _NOT_FOR_A_PATCH:
        return None if violation.kind == "no-tables" else "minor"
    severity = violation.severity or broken.severity
    if broken.id not in _BREAKS | _PROTOCOLS or violation.uncertain or severity == "notice":
        return None
    if broken.id in _DRIFTS or violation.kind in _HARMLESS:
        return None
    # What is merely left public was never offered.
    if broken.id in _API and not violation.exported and severity != "error":
        return None
    return _bump_that_excuses(violation, versions)


def _bump_that_excuses(violation: Violation, versions: VersionChange) -> Bump:
    if not violation.deprecated:
        return "major"
    return versions.bump_to_keep(violation.promised) if violation.promised else "minor"


def _library_severity(broken: Rule, violation: Violation, versions: VersionChange) -> Severity | None:
    if broken.id in _BREAKS:
        if versions.allows(_bump_that_excuses(violation, versions)):
            return "notice"
        return (violation.severity or "warning") if violation.kind in _HARMLESS else None
    if broken.id == "dependency-unpinned":
        return _UNPINNED.get(violation.kind)
    if broken.id == "migration-added":
        if violation.kind == "no-tables":
            return violation.severity or "warning"
        return "error" if versions.bump == "patch" else "warning"
    return None


def _describe(versions: VersionChange, new: str) -> str:
    if not versions.is_bumped:
        return f"`{new}` is not bumped yet and counts as a minor release"
    if versions.is_calendar:
        return f"`{new}` is a calendar version and counts as a minor release"
    counts = "counts as" if versions.old.major == 0 else "is"
    return f"`{versions.old}` → `{new}` {counts} a {versions.bump} release"


def _fix(versions: VersionChange, needed: Bump) -> str:
    if versions.is_calendar:
        return "Keep the old behaviour until a release has deprecated it."
    return f"Keep the old behaviour, or make this release `{versions.next_version(needed)}`."
