"""Puts one project's wheels in order of release."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

from packaging.utils import BuildTag
from packaging.version import Version

from wheelgate.dates import day_in_version
from wheelgate.errors import SourceError
from wheelgate.sources.offers import Offer, WheelName

Release = list[Offer]

_UNKNOWN = datetime.min.replace(tzinfo=UTC)


def releases(offers: Iterable[Offer]) -> list[Release]:
    """Oldest first. Upload time orders builds of one public version: `+g1a2b3c` says nothing of age."""
    by_version: dict[Version, Release] = defaultdict(list)
    for offer in offers:
        by_version[offer.name.version].append(offer)

    def order(version: Version) -> tuple[Version, datetime, Version]:
        return Version(version.public), max(dated(each) or _UNKNOWN for each in by_version[version]), version

    return [by_version[version] for version in sorted(by_version, key=order)]


def build_order(offer: Offer) -> tuple[datetime, BuildTag]:
    """Orders wheels that share their version and tags."""
    return offer.published or _UNKNOWN, offer.name.build


def dated(offer: Offer) -> datetime | None:
    return offer.published or day_in_version(str(offer.name.version))


def earlier_than(twin: Offer, offers: list[Offer]) -> list[Offer]:
    """The releases before `twin`'s, and earlier builds of that very wheel."""
    earlier: list[Offer] = []
    for release in releases(offers):
        if release[0].name.version == twin.name.version:
            rebuilt = (each for each in release if each.name.tags == twin.name.tags)
            return earlier + [each for each in rebuilt if build_order(each) < build_order(twin)]
        earlier += release
    return earlier


def same_variant(name: WheelName, offers: list[Offer]) -> list[Offer]:
    """A local label that recurs from version to version, as `+cpu` does, names a variant and not a build."""
    alike = [
        offer for offer in offers if name.version.local and offer.name.version.local == name.version.local
    ]
    return alike if any(offer.name.version != name.version for offer in alike) else offers


def newest(offers: list[Offer], before: datetime | None = None) -> Release:
    """Empty if there is none. Raises SourceError rather than guess which side of `before` a release is on."""
    for release in reversed(releases(offers)):
        if before is None:
            return release
        moments = [dated(offer) for offer in release]
        if not any(moments):
            name = release[0].name
            raise SourceError(
                f"cannot apply --before: {name.project} {name.version} has no upload time, and no date in its "
                f"version; bound the version instead, as in '{name.project}<{name.version.public}'"
            )
        if in_time := [offer for offer, at in zip(release, moments, strict=True) if at and at < before]:
            return in_time
    return []
