"""Puts one project's wheels in order of release."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

from packaging.utils import BuildTag
from packaging.version import Version

from wheelgate.dates import day_in_version
from wheelgate.errors import SourceError
from wheelgate.sources.available_wheels import AvailableWheel, WheelName

Release = list[AvailableWheel]

_UNKNOWN = datetime.min.replace(tzinfo=UTC)


def releases(entries: Iterable[AvailableWheel]) -> list[Release]:
    """Oldest first. Upload time orders builds of one public version: `+g1a2b3c` says nothing of age."""
    by_version: dict[Version, Release] = defaultdict(list)
    for entry in entries:
        by_version[entry.name.version].append(entry)

    def order(version: Version) -> tuple[Version, datetime, Version]:
        return (
            Version(version.public),
            max(publication_time(each) or _UNKNOWN for each in by_version[version]),
            version,
        )

    return [by_version[version] for version in sorted(by_version, key=order)]


def build_order(entry: AvailableWheel) -> tuple[datetime, BuildTag]:
    """Orders wheels that share their version and tags."""
    return entry.published or _UNKNOWN, entry.name.build


def publication_time(entry: AvailableWheel) -> datetime | None:
    return entry.published or day_in_version(str(entry.name.version))


def earlier_than(itself: AvailableWheel, entries: list[AvailableWheel]) -> list[AvailableWheel]:
    """The wheels of earlier releases than `itself`, and its own earlier builds."""
    earlier: list[AvailableWheel] = []
    for release in releases(entries):
        if release[0].name.version == itself.name.version:
            rebuilt = (each for each in release if each.name.tags == itself.name.tags)
            return earlier + [each for each in rebuilt if build_order(each) < build_order(itself)]
        earlier += release
    return earlier


def same_variant(name: WheelName, entries: list[AvailableWheel]) -> list[AvailableWheel]:
    """Keeps the wheels with the same local label if it recurs across versions, as `+cpu` does."""
    alike = [
        entry for entry in entries if name.version.local and entry.name.version.local == name.version.local
    ]
    return alike if any(entry.name.version != name.version for entry in alike) else entries


def stable(entries: list[AvailableWheel]) -> list[AvailableWheel]:
    return [entry for entry in entries if not entry.name.version.is_prerelease]


def newest(entries: list[AvailableWheel], before: datetime | None = None) -> Release:
    """Empty if there is none. Raises SourceError rather than guess which side of `before` a release is on."""
    for release in reversed(releases(entries)):
        if before is None:
            return release
        moments = [publication_time(entry) for entry in release]
        if not any(moments):
            name = release[0].name
            raise SourceError(
                f"cannot apply --before: {name.project} {name.version} has no upload time, and no date in its "
                f"version; bound the version instead, as in '{name.project}<{name.version.public}'"
            )
        if in_time := [entry for entry, at in zip(release, moments, strict=True) if at and at < before]:
            return in_time
    return []
