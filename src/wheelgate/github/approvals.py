"""Which findings the labels of merged pull requests cover: those that they had, until the baseline has them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property

from packaging.version import InvalidVersion, Version

from wheelgate.dates import day_in_version
from wheelgate.github.comment import StickyComment
from wheelgate.github.payloads import ChangedFile, PullRequest
from wheelgate.github.record import Record
from wheelgate.github.repository import Repository
from wheelgate.github.trigger import Trigger
from wheelgate.model import ComparisonResult, Finding
from wheelgate.wheel.archive import DIST_INFO

# How long before its upload a baseline may have been checked out. A release comes from a branch cut long ago.
NIGHTLY_LAG = timedelta(days=2)
RELEASE_LAG = timedelta(days=180)

_PACKAGING_FILE = re.compile(r"(?i)(^|/)(pyproject\.toml|setup\.(py|cfg)|MANIFEST\.in)$|require|depend")
_NAMED_IN_METADATA = ("dependency-", "extra-")


def baseline_time(result: ComparisonResult) -> datetime | None:
    """When it was published. Falls back on the date in a nightly's version."""
    if result.baseline is None:
        return None
    if published := result.baseline.published:
        return published if published.tzinfo else published.replace(tzinfo=UTC)
    return day_in_version(result.baseline.version)


def earliest_merge(result: ComparisonResult) -> datetime:
    """What was merged before this is taken to be in the baseline."""
    published = baseline_time(result)
    if published and result.baseline and _is_nightly(result.baseline.version):
        return published - NIGHTLY_LAG
    return (published or datetime.now(UTC)) - RELEASE_LAG


def _is_nightly(version: str) -> bool:
    try:
        return Version(version).is_devrelease or day_in_version(version) is not None
    except InvalidVersion:
        return False


class MergedPull:
    """`is_own` marks the pull request that made the run's commit, which no baseline can be later than."""

    def __init__(self, repository: Repository, pull: PullRequest, *, is_own: bool = False) -> None:
        self._repository = repository
        self._pull = pull
        self._is_own = is_own

    def is_after_baseline(self, result: ComparisonResult) -> bool:
        merged, published = self._pull.merged_at, baseline_time(result)
        return self._is_own or bool(merged and published and merged >= published)

    def had(self, finding: Finding, result: ComparisonResult) -> bool:
        """One that was merged before the baseline's upload may be in it, and needs closer evidence."""
        merged, is_after = self._pull.merged_at, self.is_after_baseline(result)
        if not is_after and (merged is None or merged < earliest_merge(result)):
            return False
        if self._records:
            return any(
                each.has(finding) or (is_after and each.had_against_another_baseline(finding, result))
                for each in self._records
            )
        if not self._files or finding.path is None:
            return is_after
        published = baseline_time(result)
        is_near = is_after or bool(merged and published and merged >= published - NIGHTLY_LAG)
        return is_near and self._touches(finding, finding.path)

    def _touches(self, finding: Finding, path: str) -> bool:
        """Stands in for a record: whether it changed the file or names the subject."""
        if path in self._path_endings or _words(finding.subject) in self._changed_text:
            return True
        return path.startswith(DIST_INFO) and any(
            _PACKAGING_FILE.search(file.filename)
            and (file.patch is None or not finding.rule.startswith(_NAMED_IN_METADATA))
            for file in self._files
        )

    @cached_property
    def _records(self) -> list[Record]:
        records = StickyComment(self._repository, Trigger(self._pull), None).records()
        return [each for each in records if each.is_of(self._pull.head.sha)]

    @cached_property
    def _files(self) -> Sequence[ChangedFile]:
        return self._repository.changed_files(self._pull.number)

    @cached_property
    def _path_endings(self) -> set[str]:
        """A wheel's `pkg/a.py` may be the repository's `python/src/pkg/a.py`."""
        paths = [path.split("/") for file in self._files for path in file.paths]
        return {"/".join(parts[start:]) for parts in paths for start in range(len(parts))}

    @cached_property
    def _changed_text(self) -> str:
        """The changed lines, and the paths of files that are gone."""
        lines = [line for file in self._files for line in (file.patch or "").splitlines()]
        gone = [file.paths[-1] for file in self._files if file.status in ("removed", "deleted", "renamed")]
        return "\n".join(map(_words, [*gone, *(line for line in lines if line.startswith(("+", "-")))]))


def _words(text: str) -> str:
    """Makes `pkg.old_api`, `pkg/old_api.py` and `Pkg-Old-API` comparable, as whole words."""
    return f" {' '.join(re.findall(r'[a-z0-9]+', text.lower()))} "
