"""The last nightly: the baseline when none is named."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from wheelgate.dates import day_in_version
from wheelgate.errors import SourceError
from wheelgate.sources.available_wheels import WheelListing, name_of
from wheelgate.sources.baseline import choose, find_published
from wheelgate.sources.catalogue import Catalogue
from wheelgate.sources.found import BaselineChoice
from wheelgate.sources.nightly_name import mentions_nightly
from wheelgate.sources.pairing import most_common_first
from wheelgate.sources.parse_source import OnIndex
from wheelgate.sources.releases import Release, newest, publication_time
from wheelgate.sources.same_project import SUFFIX, share_a_package
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.metadata import metadata_of

ABANDONED_AFTER = timedelta(days=90)


class Published(NamedTuple):
    """The project on the index that a check would take its baseline from, and its newest release."""

    project: str
    is_nightly: bool
    wheels: list[str]
    # Of one of those wheels.
    requirements: list[str]
    paths: list[str]
    # All that have a wheel which is not yanked.
    versions: set[Version]


def last_nightly(catalogue: Catalogue, candidate: Wheel, before: datetime | None) -> BaselineChoice:
    project = name_of(candidate).project
    own = catalogue.listing(OnIndex(project))
    if project.endswith(SUFFIX):
        return choose(catalogue, candidate, own, before)
    if find_published(catalogue, candidate, own.entries):
        # Today's nightly would be newer than a published release, and all that it added would seem removed.
        previous = choose(catalogue, candidate, own, before)
        if previous.found:
            return previous
    if not mentions_nightly(catalogue, project, candidate):
        why_not_nightly = f"if you publish {project}{SUFFIX}, name it as the `baseline` in the policy"
    elif is_abandoned(nightlies := _nightlies(catalogue, project), own, before):
        why_not_nightly = f"{project}{SUFFIX} looks abandoned"
    elif not (guess := choose(catalogue, candidate, nightlies, before)).found:
        why_not_nightly = guess.reason
    elif not share_a_package(guess.found.wheel, candidate):
        why_not_nightly = f"{project}{SUFFIX} shares no package with it"
    else:
        return BaselineChoice(guess.found, f"a guess from its name: {guess.reason}")
    fallback = choose(catalogue, candidate, own, before)
    return BaselineChoice(fallback.found, f"{fallback.reason}; {why_not_nightly}")


def published_as(catalogue: Catalogue, project: str, *, for_library: bool) -> Published | None:
    """Judged by the newest release as there is no candidate yet."""
    own = catalogue.listing(OnIndex(project))
    if not (release := newest(own.unyanked)):
        return None
    nightlies = (
        WheelListing([]) if for_library or project.endswith(SUFFIX) else _nightlies(catalogue, project)
    )
    if (nightly := newest(nightlies.unyanked)) and not is_abandoned(nightlies, own, None):
        ours = _one_of(catalogue, release)
        # The README is what the next wheel's metadata will hold.
        is_named = mentions_nightly(catalogue, project, ours, Path.cwd().glob("README*"))
        if is_named and share_a_package(ours, _one_of(catalogue, nightly)):
            return _published(catalogue, project + SUFFIX, is_nightly=True)
    version = release[0].name.version
    is_nightly = project.endswith(SUFFIX) or (version.is_prerelease and bool(day_in_version(str(version))))
    return _published(catalogue, project, is_nightly=is_nightly)


def _published(catalogue: Catalogue, project: str, *, is_nightly: bool) -> Published:
    listing = catalogue.listing(OnIndex(project))
    release = newest(listing.unyanked)
    wheel = _one_of(catalogue, release)
    return Published(
        project,
        is_nightly,
        wheels=[each.filename for each in release],
        requirements=metadata_of(wheel).all("Requires-Dist"),
        paths=list(wheel.members),
        versions={each.name.version for each in listing.unyanked},
    )


def _one_of(catalogue: Catalogue, release: Release) -> Wheel:
    return catalogue.open(most_common_first(release)[0], release, by_ranges=True).wheel


def is_abandoned(nightlies: WheelListing, own: WheelListing, before: datetime | None) -> bool:
    nightly, release = _last_upload(nightlies, before), _last_upload(own, before)
    return bool(nightly and release and release - nightly > ABANDONED_AFTER)


def _nightlies(catalogue: Catalogue, project: str) -> WheelListing:
    try:
        return catalogue.listing(OnIndex(project + SUFFIX))
    except SourceError as error:
        # Some indexes answer 403 for a missing project, which cannot be told from wrong credentials.
        raise SourceError(f"{error}. Name a baseline if there is no {project}{SUFFIX}") from error


def _last_upload(listing: WheelListing, before: datetime | None) -> datetime | None:
    moments = filter(None, map(publication_time, listing.unyanked))
    return max((moment for moment in moments if before is None or moment < before), default=None)
