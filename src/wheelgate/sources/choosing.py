"""Chooses, from what a source offers of one project, the wheel that a candidate meets."""

from datetime import datetime

from wheelgate.net.remote import RemoteFile
from wheelgate.sources.catalogue import Catalogue
from wheelgate.sources.found import Choice
from wheelgate.sources.offers import Listing, Offer, name_of
from wheelgate.sources.pairing import distance, nearest
from wheelgate.sources.releases import dated, earlier_than, newest, same_variant
from wheelgate.wheel.archive import Wheel


def choose(
    catalogue: Catalogue,
    candidate: Wheel,
    listing: Listing,
    before: datetime | None = None,
    *,
    as_base: bool = False,
) -> Choice:
    """The newest release's nearest wheel. A published candidate meets the release before it.

    A base is different: it may well equal the candidate, and all of it will be read.
    """
    if not listing.offers:
        return Choice(None, listing.lacking)
    name, project = name_of(candidate), listing.offers[0].name.project
    offers, reason = same_variant(name, listing.offers), "as named"
    if listing.exact:
        before = None
    else:
        twin = published_as(catalogue, candidate, offers) if not as_base else None
        earlier = earlier_than(twin, offers) if twin else []
        if twin and (earlier or listing.wanted):
            offers, reason = earlier, f"the last release of {project} before the candidate itself"
            if not offers:
                return Choice(None, f"the candidate is itself the first release of {project}")
        else:
            reason = f"the newest release of {listing.wanted or project}"
        if not (offers := [offer for offer in offers if not offer.yanked]):
            return Choice(None, f"every wheel of {project} that could be the baseline is yanked")
    if not (release := newest(offers, before)):
        return Choice(None, f"no wheel of {project} was published before {_moment(before)}")
    offer = nearest(name.tags, release)
    notes = [reason]
    if before:
        by_version = "" if offer.published else " (by the date in its version)"
        notes = [f"{reason} that predates {_moment(before)}{by_version}"]
    if offer.yanked:
        notes.append("it is yanked")
    if not listing.exact and _order_is_unknown(offer, offers):
        notes.append("a guess among its builds, which have no upload times")
    if distance(name.tags, offer.name.tags).differs:
        notes.append(f"the nearest wheel, as it has none for {min(map(str, name.tags))}")
    return Choice(catalogue.open(offer, release, partly=not as_base), "; ".join(notes))


def published_as(catalogue: Catalogue, candidate: Wheel, offers: list[Offer]) -> Offer | None:
    """The offer with the candidate's very bytes. One with no published SHA-256 has to be fetched to tell."""
    name = name_of(candidate)
    for offer in offers:
        claimed = offer.location.sha256 if isinstance(offer.location, RemoteFile) else None
        if claimed is None and offer.name == name:
            other = catalogue.open(offer, [], partly=True).wheel
            claimed = other.whole_sha256() if other.size == candidate.size else None
        if claimed and claimed == candidate.sha256:
            return offer
    return None


def _order_is_unknown(chosen: Offer, offers: list[Offer]) -> bool:
    version = chosen.name.version
    if version.local is None or dated(chosen):
        return False
    return any(each.name.version != version and each.name.version.public == version.public for each in offers)


def _moment(moment: datetime | None) -> str:
    return str(moment).removesuffix(" 00:00:00+00:00")
