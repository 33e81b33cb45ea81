"""What kind of release two versions make."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from wheelgate.memo import once
from wheelgate.model import BUMPS, Bump
from wheelgate.rules.comparison import Comparison

_FIRST_SHORT_YEAR = 15


class VersionChange(NamedTuple):
    """`new` is None if the candidate's version says nothing about the baseline's."""

    old: Version
    new: Version | None

    @property
    def goes_backwards(self) -> bool:
        return self.new is not None and Version(self.new.public) < Version(self.old.public)

    @property
    def is_bumped(self) -> bool:
        if self.new is None or Version(self.new.public) <= Version(self.old.public):
            return False
        # Tools that derive a version from git number every commit as the next patch, or as a post-release.
        if self.new.local or self.new.dev:
            return self._place() <= self._minor_place
        return self.new.is_postrelease or self.new.base_version != self.old.base_version

    @property
    def is_calendar(self) -> bool:
        old, new = self.old, self.new or self.old
        if min(old.major, new.major) >= 1000:
            return True
        # 24.3 → 25.1 is a new year, since a semantic major release would be 25.0.
        last_year = datetime.now(UTC).year % 100 + 1
        return _FIRST_SHORT_YEAR <= old.major == new.major - 1 < last_year and new.minor > 0

    @property
    def is_plain(self) -> bool:
        """Whether the release is what its number says, and does not only count as that."""
        return self.is_bumped and not self.is_calendar and self.old.major > 0

    @property
    def bump(self) -> Bump:
        if not self.is_bumped or self.is_calendar:
            return "minor"
        place = self._place()
        return "major" if place < self._minor_place else "minor" if place == self._minor_place else "patch"

    def allows(self, needed: Bump) -> bool:
        return BUMPS.index(self.bump) <= BUMPS.index(needed)

    def next_version(self, bump: Bump) -> Version:
        place = self._minor_place + BUMPS.index(bump) - 1
        parts = _padded(self.old)
        return Version(
            f"{self.old.epoch}!" + ".".join(map(str, [*parts[:place], parts[place] + 1, *[0] * (2 - place)]))
        )

    def bump_to_keep(self, promised: str) -> Bump:
        """What it takes to remove something that was promised for that version, without going early."""
        try:
            due = Version(promised)
        except InvalidVersion:
            return "minor"
        coming = [self.new] if self.new and self.is_bumped else []
        if not (coming and self.is_calendar):
            coming.append(self.next_version("minor"))
        is_reached = _padded(due) <= max(map(_padded, coming))
        return "minor" if is_reached and VersionChange(self.old, due).bump != "major" else "major"

    @property
    def _minor_place(self) -> int:
        return 2 if self.old.major == 0 else 1

    def _place(self) -> int:
        """The first part of the number that differs."""
        if self.new is None or self.new.epoch != self.old.epoch:
            return 0
        pairs = zip(_padded(self.old), _padded(self.new), strict=True)
        return next((place for place, (old, new) in enumerate(pairs) if old != new), 4)


@once
def version_change(comparison: Comparison) -> VersionChange:
    old, new = comparison.old.metadata, comparison.new.metadata
    with suppress(InvalidVersion):
        before, after = Version(old.version), Version(new.version)
        # A nightly project numbers its own way, and 0.0.0 stands in for a version that is set on release.
        return VersionChange(before, after if old.project == new.project and any(after.release) else None)
    return VersionChange(Version("1"), None)


def _padded(version: Version) -> tuple[int, ...]:
    return (*version.release, 0, 0, 0)[:4]
