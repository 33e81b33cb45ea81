"""The rule about a library's version."""

from collections.abc import Iterator

from wheelgate.checks.release.versions import VersionChange, version_change
from wheelgate.model import BUMPS, Bump, Finding
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.facts import Kind
from wheelgate.rules.registry import Violation, rule
from wheelgate.wheel.archive import METADATA

_API = frozenset({"module-removed", "export-removed", "name-removed", "signature-changed", "base-removed"})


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

    A certain break of exported API needs a major release. That of any other public name or call, or the loss of a
    built-in base such as `tuple`, needs a minor one. A break counts only while its own finding is an active error
    or warning: waive that finding, and this one goes with it. [Levels](levels.md) has the whole table.
    """
    if comparison.settings.profile != "library":
        return
    versions, subject = version_change(comparison), comparison.new.metadata.version
    if versions.goes_backwards:
        yield Violation(
            subject,
            f"The version goes backwards, from `{versions.old}` to `{subject}`.",
            path=METADATA,
            kind="backwards",
            effect="Installers keep choosing the baseline.",
            fix="Raise the version. If it comes from git, fetch the tags; for a backport, name its baseline.",
        )
        return
    breaks = [
        each
        for each in comparison.findings
        if each.rule in _API and each.severity != "notice" and each.bump and not versions.allows(each.bump)
    ]
    if breaks:
        fingerprints = tuple(each.fingerprint for each in breaks)
        yield Violation(
            subject,
            f"{_describe(versions, subject)}, which is too small for what it breaks.",
            change=" ".join(sorted(fingerprints)),
            path=METADATA,
            kind=_kind(breaks, versions),
            fix=_fix(versions, min((each.bump for each in breaks if each.bump), key=BUMPS.index)),
            follows=fingerprints,
        )


def _kind(breaks: list[Finding], versions: VersionChange) -> Kind | None:
    """What holds for each of the breaks, since any of them may be waived."""
    if all(each.deprecated and each.bump == "major" for each in breaks):
        return "broken-promise"
    if all(each.exported for each in breaks):
        return "exported-break"
    return "public-break" if versions.bump == "patch" else None


def _describe(versions: VersionChange, new: str) -> str:
    if not versions.is_bumped:
        return f"`{new}` is not bumped yet and counts as a minor release"
    if versions.is_calendar:
        return f"`{new}` is a calendar version and counts as a minor release"
    counts = "is" if versions.is_plain else "counts as"
    return f"`{versions.old}` → `{new}` {counts} a {versions.bump} release"


def _fix(versions: VersionChange, needed: Bump) -> str:
    if versions.is_calendar:
        return "Keep the old behaviour until a release has deprecated it."
    return f"Keep the old behaviour, or make this release `{versions.next_version(needed)}`."
