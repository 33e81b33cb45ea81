"""Turns the sources that a user names into open wheels."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime

from packaging.utils import canonicalize_name

from wheelgate.errors import SourceError
from wheelgate.net.progress import progress_bar
from wheelgate.net.remote import RemoteFile
from wheelgate.plaintext import some_of
from wheelgate.sources.catalogue import Catalogue, identity
from wheelgate.sources.choosing import choose
from wheelgate.sources.found import Choice, Found
from wheelgate.sources.history import consecutive, one_wheel_each
from wheelgate.sources.kinship import namesake, share_a_package, share_most_modules
from wheelgate.sources.nightly import last_nightly, nightly_project
from wheelgate.sources.offers import Listing, Offer, name_of
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.pairing import commonest_first, distance
from wheelgate.sources.releases import Release, earlier_than, newest
from wheelgate.sources.spelling import Files, OnIndex, Source, parse_source
from wheelgate.wheel.archive import DigestMemo, Wheel

__all__ = ["Resolver", "SourceOptions"]

HISTORY_BATCH = 50
_CONCURRENT_DOWNLOADS = 4


class Resolver:
    """Opens each wheel once, and closes them all when its `with` block ends."""

    def __init__(self, options: SourceOptions) -> None:
        self._before = options.before
        self._cleanup = ExitStack()
        self._catalogue = Catalogue(options, self._cleanup)
        self._candidate_projects: set[str] = set()
        self._memo: DigestMemo = {}

    def __enter__(self) -> "Resolver":
        return self

    def __exit__(self, *_exception: object) -> None:
        self._cleanup.close()

    def candidates(self, sources: Sequence[str]) -> list[Found]:
        """Every wheel that the sources name, in a stable order."""
        named = {
            identity(offer): (offer, release)
            for source in sources
            for release in self._releases_in(source)
            for offer in release
        }
        if not named:
            raise SourceError("no candidate was named")
        found = self._open_all(list(named.values()))
        self._candidate_projects.update(name_of(each.wheel).project for each in found)
        return found

    def baseline(self, candidate: Found, source: str | None, *, dedicated: bool = False) -> Choice:
        """The candidate's counterpart in `source`, or the last nightly if there is no source.

        A `dedicated` source was named for this project alone, so its name need not match.
        """
        if source is None:
            return last_nightly(self._catalogue, candidate.wheel, self._before)
        listing = self._own_part(candidate.wheel, parse_source(source), self._before, dedicated)
        return choose(self._catalogue, candidate.wheel, listing, self._before)

    def base(self, candidate: Found, source: str) -> Found | None:
        """The candidate's counterpart built from the target branch, or None if that lacks the project."""
        parsed = _never_a_bare_name(source)
        if not (whole := self._catalogue.listing(parsed)).offers:
            raise SourceError(whole.lacking)
        listing = self._own_part(candidate.wheel, parsed)
        found = choose(self._catalogue, candidate.wheel, listing, as_base=True).found
        if found:
            found.wheel.memo = candidate.wheel.memo
        return found

    def pair(self, old: str, new: str) -> tuple[Found, Found]:
        """One wheel from each source. Of a published release's many, the commonest that both sides have."""
        theirs = self._catalogue.listing(parse_source(old), self._before)
        if not theirs.offers:
            raise SourceError(theirs.lacking)
        named = [(offer, release) for release in self._releases_in(new) for offer in commonest_first(release)]
        paired = [each for each in named if _has_counterpart(each[0], theirs)] or named
        if len(paired) > 1 and (isinstance(parse_source(new), Files) or paired[0][1] is not paired[-1][1]):
            wheels = some_of([offer.filename for offer, _ in paired], 3)
            raise SourceError(f"several wheels could be the new side ({wheels}); name one of them")
        candidate = self._catalogue.open(*paired[0])
        choice = self.baseline(candidate, old, dedicated=True)
        if choice.found is None:
            raise SourceError(f"nothing to compare {candidate.wheel.filename} with: {choice.reason}")
        return choice.found, candidate

    def history(
        self,
        project: str,
        last: int | None = None,
        first_version: str | None = None,
        last_version: str | None = None,
    ) -> Iterator[list[Found]]:
        """A wheel of each release, oldest first, in batches that overlap by one. Only the latest stays open."""
        listing = self._catalogue.listing(parse_source(project))
        if len(listing.projects) > 1:
            raise SourceError(f"a history is of one project, not of {some_of(listing.projects)}")
        releases = consecutive(listing, last, first_version, last_version)
        wanted = list(zip(one_wheel_each(releases), releases, strict=True))
        for start in range(0, len(wanted) - 1, HISTORY_BATCH):
            batch = wanted[start : start + HISTORY_BATCH + 1]
            yield self._open_all(batch)
            for offer, _ in batch[:-1]:
                self._catalogue.forget(offer)

    def nightly_project(self, project: str) -> str | None:
        """`NAME-nightly` or `NAME`, whichever the last nightly would come from; None if neither is published."""
        return nightly_project(self._catalogue, canonicalize_name(project))

    def _releases_in(self, text: str) -> list[Release]:
        """As candidates: all the wheels on disk, but of anything published only each project's newest."""
        source = _never_a_bare_name(text)
        listing = self._catalogue.listing(source)
        if not listing.offers:
            raise SourceError(listing.lacking)
        if isinstance(source, Files):
            by_version: dict[object, Release] = {}
            for offer in listing.offers:
                by_version.setdefault(offer.name[:2], []).append(offer)
            return list(by_version.values())
        usable = listing._replace(
            offers=[each for each in listing.offers if listing.exact or not each.yanked]
        )
        if not usable.offers:
            raise SourceError(f"every wheel of {listing.wanted} is yanked; name one version with ==")
        newest_releases = (newest(usable.of(project).offers) for project in usable.projects)
        return [sorted(release, key=lambda offer: offer.filename) for release in newest_releases]

    def _own_part(
        self, candidate: Wheel, source: Source, before: datetime | None = None, dedicated: bool = False
    ) -> Listing:
        """What the source holds of the candidate's project, under whatever name."""
        listing = self._catalogue.listing(source, before)
        project, offered = name_of(candidate).project, listing.projects
        if not offered:
            return listing
        if same := namesake(project, offered):
            return listing.of(same)
        rivals = self._candidate_projects - {project}
        is_only_pair = len(offered) == 1 and (dedicated or not rivals)
        if is_only_pair and (dedicated or not source.is_collection):
            return listing
        are_akin = share_a_package if is_only_pair else share_most_modules
        for other in sorted(set(offered) - {namesake(rival, offered) for rival in rivals}):
            sample = choose(self._catalogue, candidate, listing.of(other)).found
            if sample and are_akin(sample.wheel, candidate):
                return listing.of(other)
        return Listing([], lacking=f"the source has no wheel of {project}, only of {some_of(offered)}")

    def _open_all(self, wanted: list[tuple[Offer, Release]]) -> list[Found]:
        """They share digests, as they are likely to share files."""
        if len(wanted) > 1 and any(isinstance(offer.location, RemoteFile) for offer, _ in wanted):
            opened = self._download_all(wanted)
        else:
            opened = [self._catalogue.open(*each) for each in wanted]
        for found in opened:
            found.wheel.memo = self._memo if len(wanted) > 1 else None
        return opened

    def _download_all(self, wanted: list[tuple[Offer, Release]]) -> list[Found]:
        from concurrent.futures import ThreadPoolExecutor

        opened = []
        with (
            progress_bar(f"Fetching {len(wanted)} wheels", len(wanted)) as advance,
            ThreadPoolExecutor(_CONCURRENT_DOWNLOADS) as pool,
        ):
            for found in pool.map(self._catalogue.open, *zip(*wanted, strict=True)):
                opened.append(found)
                advance(1)
        return opened


def _never_a_bare_name(text: str) -> Source:
    """Or a `dist` that the build failed to make would be looked up on the index."""
    source = parse_source(text)
    if isinstance(source, OnIndex) and not (source.specifier or source.stable_only):
        raise SourceError(
            f"{text}: no such file or folder. To take it from the index, add a version specifier: "
            f"'{text}==VERSION', or '{text}>=0' for the newest"
        )
    return source


def _has_counterpart(offer: Offer, theirs: Listing) -> bool:
    project = namesake(offer.name.project, theirs.projects)
    others = theirs.of(project).offers if project else []
    release = newest(earlier_than(offer, others) if offer in others and not theirs.exact else others)
    return any(not distance(offer.name.tags, other.name.tags).differs for other in release)
