"""One wheel from each of a project's consecutive releases."""

from packaging.version import InvalidVersion, Version

from wheelgate.errors import SourceError
from wheelgate.plaintext import count
from wheelgate.sources.available_wheels import AvailableWheel, WheelListing
from wheelgate.sources.pairing import distance, most_common_first, nearest
from wheelgate.sources.releases import Release, newest, releases, same_variant


def consecutive(
    listing: WheelListing, last: int | None, first: str | None, final: str | None
) -> list[Release]:
    """Oldest first. `last` counts pairs, and the bounds are inclusive."""
    if not listing.entries:
        raise SourceError(listing.why_empty)
    if last is not None and last < 1:
        raise SourceError(f"--last is a number of comparisons, so at least 1, not {last}")
    lowest, highest = _version(first), _version(final)
    if lowest and highest and Version(lowest.public) > Version(highest.public):
        raise SourceError(f"--from {lowest} comes after --to {highest}")
    entries = listing.unyanked
    found = releases(same_variant(newest(entries)[0].name, entries)) if entries else []
    versions = [release[0].name.version for release in found]
    start = _position(versions, lowest) if lowest else 0
    end = _position(versions, highest, after=True) if highest else len(found)
    found = found[start:end][-(last + 1) if last else 0 :]
    if len(found) < 2:
        where = " in that range" if lowest or highest else ""
        raise SourceError(
            f"{listing.projects[0]} has {count(len(found), 'release')} with wheels{where}, yanked ones aside; "
            "a history needs two"
        )
    return found


def one_wheel_each(found: list[Release]) -> list[AvailableWheel]:
    """Picks the platform that most releases have, so that wheels of different platforms are not compared."""

    def gaps(model: AvailableWheel) -> int:
        tags = model.name.tags
        return sum(all(distance(tags, entry.name.tags).differs for entry in release) for release in found)

    model = min(most_common_first(found[-1]), key=gaps)
    return [nearest(model.name.tags, release) for release in found]


def _position(versions: list[Version], bound: Version, *, after: bool = False) -> int:
    if bound.local and bound in versions:
        return versions.index(bound) + after
    limit, publics = Version(bound.public), (Version(version.public) for version in versions)
    return sum(public <= limit if after else public < limit for public in publics)


def _version(text: str | None) -> Version | None:
    try:
        return Version(text) if text else None
    except InvalidVersion:
        raise SourceError(f"{text} is not a version") from None
