"""The last nightly: the baseline when none is named."""

from datetime import datetime, timedelta

from wheelgate.errors import SourceError
from wheelgate.sources.catalogue import Catalogue
from wheelgate.sources.choosing import choose, published_as
from wheelgate.sources.found import Choice
from wheelgate.sources.kinship import SUFFIX, share_a_package
from wheelgate.sources.offers import Listing, name_of
from wheelgate.sources.pairing import commonest_first
from wheelgate.sources.releases import dated, newest
from wheelgate.sources.spelling import OnIndex
from wheelgate.wheel.archive import Wheel

ABANDONED_AFTER = timedelta(days=90)


def last_nightly(catalogue: Catalogue, candidate: Wheel, before: datetime | None) -> Choice:
    project = name_of(candidate).project
    own = catalogue.listing(OnIndex(project))
    if project.endswith(SUFFIX):
        return choose(catalogue, candidate, own, before)
    if published_as(catalogue, candidate, own.offers):
        # Today's nightly would be newer than a published release, and all that it added would seem removed.
        previous = choose(catalogue, candidate, own, before)
        if previous.found:
            return previous
    nightlies = _nightlies(catalogue, project)
    if is_abandoned(nightlies, own, before):
        passed_over = f"{project}{SUFFIX} looks abandoned"
    elif not (guess := choose(catalogue, candidate, nightlies, before)).found:
        passed_over = guess.reason
    elif not share_a_package(guess.found.wheel, candidate):
        passed_over = f"{project}{SUFFIX} shares no package with it"
    else:
        return Choice(guess.found, f"a guess from its name: {guess.reason}")
    fallback = choose(catalogue, candidate, own, before)
    return Choice(fallback.found, f"{fallback.reason}; {passed_over}")


def nightly_project(catalogue: Catalogue, project: str) -> str | None:
    """The project that holds the last nightly, judged by the newest release as there is no candidate yet."""
    own = catalogue.listing(OnIndex(project))
    nightlies = Listing([]) if project.endswith(SUFFIX) else _nightlies(catalogue, project)
    wheels = [newest([offer for offer in each.offers if not offer.yanked]) for each in (own, nightlies)]
    if all(wheels) and not is_abandoned(nightlies, own, None):
        ours, theirs = (catalogue.open(commonest_first(each)[0], each, partly=True).wheel for each in wheels)
        if share_a_package(ours, theirs):
            return project + SUFFIX
    return project if wheels[0] else None


def is_abandoned(nightlies: Listing, own: Listing, before: datetime | None) -> bool:
    nightly, release = _last_upload(nightlies, before), _last_upload(own, before)
    return bool(nightly and release and release - nightly > ABANDONED_AFTER)


def _nightlies(catalogue: Catalogue, project: str) -> Listing:
    try:
        return catalogue.listing(OnIndex(project + SUFFIX))
    except SourceError as error:
        # Some indexes answer 403 for a project that they lack, but so do all for wrong credentials.
        raise SourceError(f"{error}. Name a baseline if there is no {project}{SUFFIX}") from error


def _last_upload(listing: Listing, before: datetime | None) -> datetime | None:
    moments = filter(None, (dated(offer) for offer in listing.offers if not offer.yanked))
    return max((moment for moment in moments if before is None or moment < before), default=None)
