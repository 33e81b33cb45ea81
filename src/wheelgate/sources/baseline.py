"""Chooses the baseline for a candidate from one project's available wheels."""

from datetime import datetime

from packaging.utils import canonicalize_name, canonicalize_version
from packaging.version import Version

from wheelgate.model import ComparisonResult
from wheelgate.net.remote import RemoteFile
from wheelgate.settings import Profile
from wheelgate.sources.available_wheels import AvailableWheel, WheelListing, name_of
from wheelgate.sources.catalogue import Catalogue
from wheelgate.sources.found import BaselineChoice, Found
from wheelgate.sources.pairing import distance, nearest
from wheelgate.sources.releases import earlier_than, newest, publication_time, same_variant, stable
from wheelgate.wheel.archive import Wheel


def choose(
    catalogue: Catalogue,
    candidate: Wheel,
    listing: WheelListing,
    before: datetime | None = None,
    *,
    as_base: bool = False,
    for_library: bool = False,
) -> BaselineChoice:
    """The newest release's nearest wheel. A published candidate is compared with the release before it.

    With `as_base`, the wheel may equal the candidate, and is downloaded whole. With `for_library`, only the
    releases that the candidate's users upgrade from count.
    """
    if not listing.entries:
        return BaselineChoice(None, listing.why_empty)
    name, project = name_of(candidate), listing.entries[0].name.project
    entries, reason = same_variant(name, listing.entries), "as named"
    if listing.exact:
        before = None
    else:
        itself = find_published(catalogue, candidate, entries) if not as_base else None
        earlier = earlier_than(itself, entries) if itself else []
        if itself and (earlier or listing.wanted):
            entries, reason = earlier, f"the last release of {project} before the candidate itself"
            if not entries:
                return BaselineChoice(None, f"the candidate is itself the first release of {project}")
        else:
            reason = f"the newest release of {listing.wanted or project}"
        if not (entries := [entry for entry in entries if not entry.yanked]):
            return BaselineChoice(None, f"every wheel of {project} that could be the baseline is yanked")
        if for_library:
            entries, reason = _upgraded_from(name.version, entries, listing.wanted or project)
    if not (release := newest(entries, before)):
        return BaselineChoice(None, f"no wheel of {project} was published before {_format_time(before)}")
    entry = nearest(name.tags, release)
    notes = [reason]
    if before:
        by_version = "" if entry.published else " (by the date in its version)"
        notes = [f"{reason} that predates {_format_time(before)}{by_version}"]
    if entry.yanked:
        notes.append("it is yanked")
    if not listing.exact and _order_is_unknown(entry, entries):
        notes.append("a guess among its builds, which have no upload times")
    if distance(name.tags, entry.name.tags).differs:
        notes.append(f"the nearest wheel, as it has none for {min(map(str, name.tags))}")
    return BaselineChoice(catalogue.open(entry, release, by_ranges=not as_base), "; ".join(notes))


def _upgraded_from(
    version: Version, entries: list[AvailableWheel], source: str
) -> tuple[list[AvailableWheel], str]:
    """The releases that are not above `version`, stable if any are. Lacking those, the later ones."""
    released = stable(entries) or entries
    kind = "pre-release" if released is entries else "stable release"
    remark = ", as none is stable" * (released is entries)
    if earlier := [entry for entry in released if Version(entry.name.version.public) <= version]:
        return earlier, f"the last {kind} of {source} up to the candidate's version{remark}"
    return released, f"the newest {kind} of {source}{remark}, though all are above the candidate's version"


def later_series_note(baseline: Wheel, candidate: Wheel) -> str | None:
    old, new = name_of(baseline).version, name_of(candidate).version
    if not old.is_prerelease or (old.epoch, old.major, old.minor) <= (new.epoch, new.major, new.minor):
        return None
    return (
        f"The baseline, `{old}`, is a pre-release of a later series than the candidate, `{new}`, so the findings "
        f"may not be what users of {new.major}.{new.minor} would meet. To compare with their release, set "
        f"`profile: library` or the baseline `stable:{name_of(candidate).project}`."
    )


def reused_version_note(baseline: Found, result: ComparisonResult, profile: Profile) -> str | None:
    """A nightly's baseline may be any build, so it counts as published only if it comes with a digest or date."""
    old, new, changes = name_of(baseline.wheel), result.candidate, result.changes
    is_published = profile == "library" or (
        (baseline.has_digest or baseline.published) and not old.version.is_devrelease
    )
    is_same = (old.project, canonicalize_version(old.version)) == (
        canonicalize_name(new.name),
        canonicalize_version(new.version),
    )
    if (
        is_published
        and is_same
        and changes
        and changes.files_added + changes.files_removed + changes.files_changed
    ):
        return (
            f"`{new.name} {new.version}` is already published, with other contents. "
            "Raise the version before you release this."
        )
    return None


def find_published(
    catalogue: Catalogue, candidate: Wheel, entries: list[AvailableWheel]
) -> AvailableWheel | None:
    """The entry that is byte for byte the candidate. One without a published SHA-256 is fetched to compare."""
    name = name_of(candidate)
    for entry in entries:
        claimed = entry.location.sha256 if isinstance(entry.location, RemoteFile) else None
        if claimed is None and entry.name == name:
            other = catalogue.open(entry, [], by_ranges=True).wheel
            claimed = other.whole_sha256() if other.size == candidate.size else None
        if claimed and claimed == candidate.sha256:
            return entry
    return None


def _order_is_unknown(chosen: AvailableWheel, entries: list[AvailableWheel]) -> bool:
    version = chosen.name.version
    if version.local is None or publication_time(chosen):
        return False
    return any(
        each.name.version != version and each.name.version.public == version.public for each in entries
    )


def _format_time(moment: datetime | None) -> str:
    return str(moment).removesuffix(" 00:00:00+00:00")
