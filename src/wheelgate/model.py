"""The report: what a check found. Its JSON form is a stored format, so fields are only ever added."""

from datetime import date, datetime
from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning", "notice"]
Level = Literal["error", "warning", "notice", "off"]
Status = Literal["active", "waived", "inherited"]
Verdict = Literal["pass", "fail", "error"]
FailOn = Literal["error", "warning", "never"]
Bump = Literal["major", "minor", "patch"]
NoteSection = Literal["added", "deprecated", "changed", "removed"]

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "notice")
BUMPS: tuple[Bump, ...] = ("major", "minor", "patch")
SCHEMA_VERSION = 1


class AppliedWaiver(Struct, frozen=True, kw_only=True):
    """Why a finding is waived: by a waiver in the policy, or by a pull request's label."""

    reason: str
    origin: Literal["policy", "label"] = "policy"
    expires: date | None = None


class Finding(Struct, frozen=True, kw_only=True):
    """One rule's objection to one subject. In its texts, `backticks` mark code."""

    rule: str
    severity: Severity
    status: Status
    subject: str
    fingerprint: str
    message: str
    path: str | None = None
    line: int | None = None
    effect: str = ""
    fix: str = ""
    details: tuple[str, ...] = ()
    waiver: AppliedWaiver | None = None
    # Findings with the same cause are shown as one item, under this sentence.
    cause: str = ""
    # For API: whether the project offers it on purpose, and does not merely leave it public.
    exported: bool | None = None
    # For a removal: whether the baseline deprecated it.
    deprecated: bool | None = None
    # For a removal: the line of what is gone, in the baseline's file at `path`.
    baseline_line: int | None = None
    # The smallest release that may hold this change, if that is more than a patch.
    bump: Bump | None = None
    # The fingerprints of the findings that this one follows from. It stands only while one of them is active.
    follows: tuple[str, ...] = ()
    # One sentence on why it has this severity.
    why: str = ""
    # The level that the policy's `rules` give its rule, if its severity is another.
    overruled: Severity | None = None


class ReleaseNote(Struct, frozen=True, kw_only=True):
    """One line of a draft of release notes. `area` is its heading, such as `API` or `Requirements`."""

    section: NoteSection
    area: str
    text: str


class WheelInfo(Struct, frozen=True, kw_only=True):
    """One side of a comparison. `sha256` is empty for a wheel read by ranges whose index gives no digest."""

    name: str
    version: str
    filename: str
    sha256: str
    source: str
    size: int = 0
    verified: bool = False
    published: datetime | None = None
    age_days: int | None = None


class ChangeSummary(Struct, frozen=True, kw_only=True):
    """How much changed, whether or not a rule minds."""

    files_added: int = 0
    files_removed: int = 0
    files_changed: int = 0
    files_unchanged: int = 0
    requirements: tuple[str, ...] = ()


class ProbeGround(Struct, frozen=True):
    """What a later check needs to judge a probe's finding under its own policy."""

    rule: str
    subject: str
    change: str
    certain: bool
    # Why it is only a notice, if it is one.
    kind: str = ""


class SkippedModules(Struct, frozen=True):
    """Modules that a probe did not import."""

    reason: str
    modules: tuple[str, ...]


class PlainInstall(Struct, frozen=True):
    """The files and entry points' targets that loaded with only the wheel's requirements installed."""

    system: str
    python: str
    loaded: tuple[str, ...]


class Rehearsal(Struct, frozen=True, kw_only=True):
    """What happened when the candidate upgraded a database that the baseline had made."""

    # Such as `PostgreSQL 15`.
    database: str
    # The baseline's digest and version.
    baseline: str
    version: str
    # The tables that had rows when the upgrade began, and those that had none.
    filled: tuple[str, ...]
    empty: tuple[str, ...]
    # `doubtful` if it only failed on generated values.
    upgrade: Literal["passed", "doubtful", "failed"]
    # Whether the baseline then read and wrote, and the tables in which it could not be tried.
    previous: Literal["works", "broken", "untried"] = "untried"
    untried: tuple[str, ...] = ()
    # The paths of the migrations that Django applied.
    applied: tuple[str, ...] = ()
    # `table` for its shape, `table.column`, `table.(a, b)` for a key or an index, and `table.*` for its rows.
    changed: tuple[str, ...] = ()
    rewritten: tuple[str, ...] = ()
    drifted: tuple[str, ...] = ()


class ProbeSummary(Struct, frozen=True, kw_only=True):
    """What a probe tried. It is `alone` in the probe's own report, and not in a check that it was joined to."""

    alone: bool
    environments: tuple[str, ...] = ()
    # The digests of the sdists that it built.
    sdists: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # Names that a check suspects to be gone, and that load.
    present: tuple[str, ...] = ()
    grounds: tuple[ProbeGround, ...] = ()
    # How many public modules imported in some environment, and the modules that did not.
    imported: int = 0
    skipped: tuple[SkippedModules, ...] = ()
    plain_installs: tuple[PlainInstall, ...] = ()
    rehearsals: tuple[Rehearsal, ...] = ()


class ComparisonResult(Struct, frozen=True, kw_only=True):
    """One candidate against its baseline."""

    baseline: WheelInfo | None
    candidate: WheelInfo
    findings: tuple[Finding, ...]
    verdict: Verdict = "pass"
    baseline_reason: str = ""
    base: WheelInfo | None = None
    changes: ChangeSummary | None = None
    # Set in a merged report whose parts were checked with different thresholds.
    fail_on: FailOn | None = None
    required_bump: Bump | None = None
    # The bump that the version makes. Only `library` sets it, since `nightly` ignores versions.
    actual_bump: Bump | None = None
    release_notes: tuple[ReleaseNote, ...] = ()
    probe: ProbeSummary | None = None


class StaleWaiver(Struct, frozen=True, kw_only=True):
    """A waiver in the policy that did nothing in this check."""

    state: Literal["expired", "unused"]
    rule: str
    subject: str
    project: str | None = None
    fingerprint: str | None = None
    expires: date | None = None


class Report(Struct, frozen=True, kw_only=True):
    """The outcome of a check. `error` holds the cause when the verdict is `error`."""

    schema_version: int = SCHEMA_VERSION
    verdict: Verdict
    comparisons: tuple[ComparisonResult, ...]
    error: str | None = None
    fail_on: FailOn = "error"
    policy: str | None = None
    stale_waivers: tuple[StaleWaiver, ...] = ()
    notes: tuple[str, ...] = ()
    # Where waivers stand one to a file, if the project has such a folder.
    waiver_folder: str | None = None
    # A merge wrote it to a file, which the next merge into that file must not take for a job's report.
    merged: bool = False

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The findings of every comparison, whatever their status."""
        return tuple(finding for comparison in self.comparisons for finding in comparison.findings)

    @property
    def exit_code(self) -> int:
        return {"pass": 0, "fail": 1, "error": 2}[self.verdict]
