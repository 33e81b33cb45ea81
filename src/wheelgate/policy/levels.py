"""The one place that decides a finding's level, and says why. The manual has the same table."""

from typing import NamedTuple

from wheelgate.checks.release.versions import VersionChange
from wheelgate.model import BUMPS, SEVERITIES, Bump, ComparisonResult, Severity
from wheelgate.policy.remedies import DEFECTS
from wheelgate.rules.facts import Kind
from wheelgate.rules.registry import Rule, Violation
from wheelgate.settings import Profile


class Ruling(NamedTuple):
    """`reason` completes "An error because"."""

    severity: Severity
    reason: str


class Decision(NamedTuple):
    """`bump` is the smallest release that may hold the change, if that is more than a patch."""

    severity: Severity
    why: str
    bump: Bump | None


# These take the place of a rule's default.
RAISED: dict[Kind | None, Ruling] = {
    "fails-on-load": Ruling("error", "importing the module certainly fails"),
    "still-named": Ruling("error", "the candidate's code still names the file"),
    "all-data": Ruling("error", "the package lost all its data"),
    "no-migration": Ruling("error", "migrations make the other tables or columns, and none makes this one"),
    "missing-wheel": Ruling("error", "`platforms.complete` says that no more wheels will come"),
    "case-clash": Ruling("error", "the names clash on macOS and Windows"),
}
# These take the place of a rule's default under `library`.
FOR_LIBRARIES: dict[Kind | None, Ruling] = {
    "lost-cap": Ruling("error", "a library keeps the caps that it has"),
    "new": Ruling("warning", "a library need not cap a new requirement"),
    "moved-floor": Ruling("notice", "a library may move a floor"),
    "late-position": Ruling("warning", "hardly any call passes that many arguments by position"),
    "nothing-lost": Ruling("warning", "the extra's users lose no package"),
}
# No profile and no level in the policy goes above these.
CEILINGS: dict[Kind | None, Ruling] = {
    "no-tables": Ruling("warning", "the migration touches no table"),
    "same-tables": Ruling("warning", "the missing migration would change no table"),
    "unlike-fresh": Ruling("warning", "a difference from a fresh install may be harmless"),
    "rows-only": Ruling("warning", "only code that handles rows differs"),
    "side-script": Ruling("warning", "it is a rollback or a repeatable script"),
    "for-developers": Ruling("warning", "the extra serves the project's developers"),
    "rehearsed": Ruling("notice", "the migration was rehearsed, which `migrations.approval` accepts"),
    "same-body": Ruling("notice", "the body is the same, so callers get what they got"),
    "old-call-unused": Ruling("notice", "hardly any working code relies on the old signature"),
    "base-may-supply": Ruling("notice", "the attribute is undocumented, and may still be supplied"),
    "still-accepted": Ruling("notice", "the candidate still accepts what old callers send"),
    "optional": Ruling("notice", "the module is new, and not meant for such an install"),
    "old-floor": Ruling("notice", "the baseline does not load with that floor either"),
}
UNCERTAIN = Ruling("warning", "the harm is likely, but not certain")
DISPROVED = Ruling("notice", "the probe loaded it with nothing added to the environment")
INTERNAL = Ruling("notice", "its module's `__all__` leaves the name out")

_OPENINGS = {"error": "An error", "warning": "A warning", "notice": "A notice"}
# These stop no program by themselves. Members that go with a base have findings of their own.
_DRIFTS = frozenset({"type-changed", "base-removed"})
# What a major release may do.
_BREAKS = _DRIFTS | {
    *("module-removed", "export-removed", "name-removed", "signature-changed"),
    *("extra-removed", "entry-point-removed", "command-changed"),
}
# Old clients outlive a major release, so these need one and are not excused by it.
_PROTOCOLS = frozenset({"route-changed", "protobuf-changed"})
_NOT_FOR_A_PATCH = frozenset({"migration-added", "python-support-dropped", "platform-dropped"})
# Why a rule's default is an error.
_HARMS = {
    **dict.fromkeys(DEFECTS, "the wheel certainly fails to install or load"),
    "dependency-unpinned": "the requirement changed, and `dependencies.pin` is not met",
    "migration-added": "every change to users' databases needs approval",
    "migration-destructive": "the step certainly loses data or breaks the running version",
    "migration-edited": "new databases may no longer match those that ran it",
    "migration-removed": "users' databases have run it",
    "migration-conflict": "the upgrade certainly stops",
    "module-removed": "the module is public",
    "export-removed": "the name is exported",
    "dependent-broken": "a dependent's code fails with it, which no version number excuses",
    "extra-removed": "users install it by name",
    "entry-point-removed": "users run or load it by name",
    "python-drop-undeclared": "installers still give this release to a Python that it dropped",
    "not-analysed": "a file that was not read cannot be cleared",
    "script-failed": "the command or plugin certainly fails",
    "upgrade-failed": "the upgrade stopped when it was tried",
    "schema-drift": "the models need a change to a table that no migration makes",
    "sdist-broken": "an install from source fails or lacks files",
    "metadata-invalid": "installers refuse the wheel",
    "record-mismatch": "the wheel was changed after its build, or built wrongly",
    "bump-missing": "the policy's `watch` ties the constant to this change",
}
_TOO_SMALL_FOR: dict[Kind | None, str] = {
    "public-break": "the name is public",
    "exported-break": "the name is exported",
    "broken-promise": "the deprecation promised a later version",
    None: "the break needs a major one",
}


def decide(
    rule: Rule, violation: Violation, profile: Profile, versions: VersionChange, chosen: Severity | None
) -> Decision:
    """`chosen` is the rule's level in the policy."""
    for_library = _for_library(rule, violation, versions) if profile == "library" else None
    row = for_library or RAISED.get(violation.kind) or _default(rule, violation)
    if chosen:
        row = Ruling(chosen, "the policy's `rules` say so")
    # Of equal levels the first is taken, since a ceiling's reason says more.
    row = max([*_ceilings(violation), row], key=lambda each: SEVERITIES.index(each.severity))
    # The probe's report is untrusted, so it lowers no error.
    if violation.is_disproved and row.severity == "warning":
        row = DISPROVED
    why = f"{_OPENINGS[row.severity]} because {row.reason}."
    return Decision(row.severity, why, _bump_needed(rule, violation, versions))


def required_bump(result: ComparisonResult) -> Bump | None:
    """Waived and inherited findings count, since users meet those too. A probe alone sees too little to say."""
    if result.probe and result.probe.alone:
        return None
    needs: set[Bump | None] = {finding.bump for finding in result.findings}
    if any(note.section in ("added", "deprecated") for note in result.release_notes):
        needs.add("minor")
    return next((bump for bump in BUMPS if bump in needs), "patch")


def _default(rule: Rule, violation: Violation) -> Ruling:
    if rule.severity == "error" and rule.id in _HARMS:
        return Ruling("error", _HARMS[rule.id])
    if rule.severity == "warning" and violation.audience == "public":
        return Ruling("warning", "the name is public, but not exported")
    return Ruling(rule.severity, f"that is the default of `{rule.id}`")


def _ceilings(violation: Violation) -> list[Ruling]:
    found = (
        CEILINGS.get(violation.kind),
        INTERNAL if violation.audience == "internal" else None,
        UNCERTAIN if violation.uncertain else None,
    )
    return [row for row in found if row]


def _for_library(rule: Rule, violation: Violation, versions: VersionChange) -> Ruling | None:
    release = f"this {'is' if versions.is_plain else 'counts as'} a {versions.bump} release"
    if rule.id == "version-too-small":
        if violation.kind == "backwards":
            return Ruling("error", "the version goes backwards")
        return Ruling("error", f"{release} and {_TOO_SMALL_FOR[violation.kind]}")
    if rule.id == "migration-added":
        if versions.bump == "patch":
            return Ruling("error", f"{release} and the migration changes tables")
        return Ruling("warning", f"{release}, which may add a migration")
    if rule.id in _BREAKS and versions.allows(_bump_that_excuses(violation, versions)):
        excuse = ", which may break its users" if versions.bump == "major" else " and users were warned"
        return Ruling("notice", release + excuse)
    if rule.id in _BREAKS and rule.severity == "error" and violation.kind not in FOR_LIBRARIES:
        is_early = violation.promised and versions.bump_to_keep(violation.promised) == "major"
        return Ruling(
            "error", f"{release} and {_TOO_SMALL_FOR['broken-promise'] if is_early else _HARMS[rule.id]}"
        )
    return FOR_LIBRARIES.get(violation.kind)


def _bump_needed(rule: Rule, violation: Violation, versions: VersionChange) -> Bump | None:
    if rule.id in _NOT_FOR_A_PATCH:
        return None if violation.kind == "no-tables" else "minor"
    if rule.id not in _BREAKS | _PROTOCOLS or _ceilings(violation) or violation.kind in FOR_LIBRARIES:
        return None
    if rule.id in _DRIFTS:
        return "minor" if violation.kind == "built-in-base" else None
    # What is merely left public was never offered, but a patch release is taken unread.
    if violation.audience == "public" and rule.severity != "error":
        return "minor"
    return _bump_that_excuses(violation, versions)


def _bump_that_excuses(violation: Violation, versions: VersionChange) -> Bump:
    if not violation.deprecated:
        return "major"
    return versions.bump_to_keep(violation.promised) if violation.promised else "minor"
