"""A hidden line in the comment that says which findings a pull request had, for the runs after its merge."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from wheelgate.model import ComparisonResult, Finding, Report
from wheelgate.plaintext import encodable

# Each takes 22 bytes of the comment.
MAX_FINDINGS = 1000

_LINE = re.compile(r"<!-- findings ([0-9a-f ]+) -->")


class Record(NamedTuple):
    """Digests of the commit, the baselines' versions, and each finding's fingerprint and subject."""

    digests: frozenset[str]

    @property
    def line(self) -> str:
        return f"<!-- findings {' '.join(sorted(self.digests))} -->"

    def is_of(self, commit: str) -> bool:
        return _digest("commit", commit) in self.digests

    def has(self, finding: Finding) -> bool:
        return _digest(finding.fingerprint) in self.digests

    def had_against_another_baseline(self, finding: Finding, result: ComparisonResult) -> bool:
        """Some fingerprints hold the old side of a change too, so another baseline gives another one."""
        return (
            _baseline(result) not in self.digests and _digest(finding.rule, finding.subject) in self.digests
        )


def record_of_report(report: Report, commit: str) -> Record | None:
    """None if it could not check, or found too much to record."""
    digests = {
        _digest("commit", commit),
        *(each for result in report.comparisons for each in _digests(result)),
    }
    return Record(frozenset(digests)) if not report.error and len(digests) <= 2 * MAX_FINDINGS else None


def record_in_comment(body: str) -> Record | None:
    """Only the lines above the heading count, since text from a wheel comes below it."""
    found = next(filter(None, map(_LINE.fullmatch, body.splitlines()[1:3])), None)
    return Record(frozenset(found[1].split())) if found else None


def _digests(result: ComparisonResult) -> Iterator[str]:
    yield _baseline(result)
    for finding in result.findings:
        if finding.status != "inherited":
            yield from (_digest(finding.fingerprint), _digest(finding.rule, finding.subject))


def _baseline(result: ComparisonResult) -> str:
    return _digest("baseline", result.baseline.version if result.baseline else "")


def _digest(*parts: str) -> str:
    return hashlib.sha256(encodable("\0".join(parts)).encode()).hexdigest()[:10]
