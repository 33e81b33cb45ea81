"""Turns the sources that a user names into open wheels."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime

from packaging.utils import canonicalize_name

from wheelgate.errors import SourceError, WheelgateError
from wheelgate.net.progress import progress_bar
from wheelgate.net.remote import RemoteFile
from wheelgate.plaintext import log_line, some_of
from wheelgate.settings import Profile
from wheelgate.sources.available_wheels import AvailableWheel, WheelListing, name_of
from wheelgate.sources.baseline import choose
from wheelgate.sources.catalogue import Catalogue, file_identity
from wheelgate.sources.dependents import dependent_releases
from wheelgate.sources.found import BaselineChoice, Found
from wheelgate.sources.history import consecutive, one_wheel_each
from wheelgate.sources.nightly import Published, last_nightly, published_as
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.pairing import distance, most_common_first
from wheelgate.sources.parse_source import Built, Files, OnIndex, WheelSource, parse_source
from wheelgate.sources.releases import Release, earlier_than, newest, stable
from wheelgate.sources.same_project import matching_project, share_a_package, share_most_modules
from wheelgate.wheel.archive import DigestMemo, Wheel
from wheelgate.workers import is_memory_capped

HISTORY_BATCH = 50
_CONCURRENT_DOWNLOADS = 4


class SourceResolver:
    """Opens each wheel once, and closes them all when its `with` block ends."""

    def __init__(self, options: SourceOptions, profile: Profile = "nightly") -> None:
        self._is_library = profile == "library"
        self._before = options.before
        self._cleanup = ExitStack()
        self._catalogue = Catalogue(options, self._cleanup)
        self._candidate_projects: set[str] = set()
        self._memo: DigestMemo = {}

    def __enter__(self) -> "SourceResolver":
        return self

    def __exit__(self, *_exception: object) -> None:
        self._cleanup.close()

    def candidates(self, sources: Sequence[str]) -> list[Found]:
        """Every wheel that the sources name, in a stable order."""
        named = {
            file_identity(entry): (entry, release)
            for source in sources
            for release in self._releases_in(source)
            for entry in release
        }
        if not named:
            raise SourceError("no candidate was named")
        found = self._open_all(list(named.values()))
        self._candidate_projects.update(name_of(each.wheel).project for each in found)
        return found

    def one_of_each(self, sources: Sequence[str]) -> list[Found]:
        """For each release that the sources name, the wheel for the most common platform."""
        releases = (release for source in sources for release in self._releases_in(source))
        chosen = {release[0].name[:2]: (most_common_first(release)[0], release) for release in releases}
        return self._open_all(list(chosen.values()))

    def baseline(self, candidate: Found, source: str | None, *, dedicated: bool = False) -> BaselineChoice:
        """The candidate's counterpart in `source`, or with no source the last nightly or a library's last release.

        A `dedicated` source was named for this project alone, so its name need not match.
        """
        if source is not None:
            listing = self._listing_for(candidate.wheel, parse_source(source), self._before, dedicated)
        elif self._is_library:
            listing = self._catalogue.listing(OnIndex(name_of(candidate.wheel).project))
        else:
            return last_nightly(self._catalogue, candidate.wheel, self._before)
        return choose(self._catalogue, candidate.wheel, listing, self._before, for_library=self._is_library)

    def base(self, candidate: Found, source: str) -> Found | None:
        """The candidate's counterpart built from the target branch, or None if that lacks the project."""
        parsed = _parse_explicit(source)
        if not (whole := self._catalogue.listing(parsed)).entries:
            raise SourceError(whole.why_empty)
        listing = self._listing_for(candidate.wheel, parsed)
        found = choose(self._catalogue, candidate.wheel, listing, as_base=True).found
        if found:
            found.wheel.memo = candidate.wheel.memo
        return found

    def dependents(self, sources: Sequence[str]) -> tuple[list[Found], list[str]]:
        """A wheel of each release that the sources name, and the names of those that have only an sdist."""
        try:
            named = [dependent_releases(self._catalogue, text) for text in sources]
            wanted = ((most_common_first(each)[0], each) for releases, _ in named for each in releases)
            found = self._open_all([*{file_identity(each[0]): each for each in wanted}.values()])
        except WheelgateError as error:
            raise type(error)(f"a source under `dependents` cannot be read: {error}") from error
        return found, [sdist for _, sdist in named if sdist]

    def pair(self, old: str, new: str) -> tuple[Found, Found]:
        """One wheel from each source. Of several, the most common platform that both sides have."""
        theirs = self._catalogue.listing(parse_source(old), self._before)
        if not theirs.entries:
            raise SourceError(theirs.why_empty)
        named = [
            (entry, release) for release in self._releases_in(new) for entry in most_common_first(release)
        ]
        paired = [each for each in named if _has_counterpart(each[0], theirs)] or named
        if len(paired) > 1 and isinstance(parse_source(new), Built):
            paired = _workspace_root(new, paired)
        if len(paired) > 1 and (isinstance(parse_source(new), Files) or paired[0][1] is not paired[-1][1]):
            wheels = some_of([entry.filename for entry, _ in paired], 3)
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
        if self._is_library:
            listing = listing._replace(entries=stable(listing.entries) or listing.entries)
        releases = consecutive(listing, last, first_version, last_version)
        wanted = list(zip(one_wheel_each(releases), releases, strict=True))
        for start in range(0, len(wanted) - 1, HISTORY_BATCH):
            batch = wanted[start : start + HISTORY_BATCH + 1]
            yield self._open_all(batch)
            for entry, _ in batch[:-1]:
                self._catalogue.forget(entry)

    def published(self, project: str) -> Published | None:
        """`NAME-nightly` or `NAME`, whichever the last nightly would come from; None if neither is published."""
        return published_as(self._catalogue, canonicalize_name(project), for_library=self._is_library)

    def _releases_in(self, text: str) -> list[Release]:
        """The candidates in a source: every local wheel, or the newest release of each published project."""
        source = _parse_explicit(text)
        listing = self._catalogue.listing(source)
        if not listing.entries:
            raise SourceError(listing.why_empty)
        if isinstance(source, Files):
            by_version: dict[object, Release] = {}
            for entry in listing.entries:
                by_version.setdefault(entry.name[:2], []).append(entry)
            return list(by_version.values())
        usable = listing._replace(entries=listing.installable)
        if not usable.entries:
            raise SourceError(f"every wheel of {listing.wanted} is yanked; name one version with ==")
        newest_releases = (newest(usable.of(project).entries) for project in usable.projects)
        return [sorted(release, key=lambda entry: entry.filename) for release in newest_releases]

    def _listing_for(
        self, candidate: Wheel, source: WheelSource, before: datetime | None = None, dedicated: bool = False
    ) -> WheelListing:
        """The source's wheels of the candidate's project, which may be published under another name."""
        listing = self._catalogue.listing(source, before)
        project, offered = name_of(candidate).project, listing.projects
        if not offered:
            return listing
        if same := matching_project(project, offered):
            return listing.of(same)
        other_candidates = self._candidate_projects - {project}
        is_only_pair = len(offered) == 1 and (dedicated or not other_candidates)
        if is_only_pair and (dedicated or not source.is_collection) and not listing.is_workspace:
            return listing
        is_same_project = share_a_package if is_only_pair else share_most_modules
        for other in sorted(set(offered) - {matching_project(name, offered) for name in other_candidates}):
            sample = choose(self._catalogue, candidate, listing.of(other)).found
            if sample and is_same_project(sample.wheel, candidate):
                return listing.of(other)
        return WheelListing([], why_empty=f"the source has no wheel of {project}, only of {some_of(offered)}")

    def _open_all(self, wanted: list[tuple[AvailableWheel, Release]]) -> list[Found]:
        """The wheels share a cache of digests, as they are likely to have files in common."""
        is_remote = any(isinstance(entry.location, RemoteFile) for entry, _ in wanted)
        if len(wanted) > 1 and is_remote and not is_memory_capped():
            opened = self._download_all(wanted)
        else:
            opened = [self._catalogue.open(*each) for each in wanted]
        for found in opened:
            found.wheel.memo = self._memo if len(wanted) > 1 else None
        return opened

    def _download_all(self, wanted: list[tuple[AvailableWheel, Release]]) -> list[Found]:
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


def _parse_explicit(text: str) -> WheelSource:
    """Refuses a bare name, so that a missing `dist` folder is not looked up on the index."""
    source = parse_source(text)
    if isinstance(source, OnIndex) and not (source.specifier or source.stable_only):
        raise SourceError(
            f"{text}: no such file or folder. To take it from the index, add a version specifier: "
            f"'{text}==VERSION', or '{text}>=0' for the newest"
        )
    return source


def _workspace_root(
    source: str, members: list[tuple[AvailableWheel, Release]]
) -> list[tuple[AvailableWheel, Release]]:
    """The root's own wheel, since no other source names that alone."""
    others = some_of([entry.source for entry, _ in members if entry.source != source], 3)
    if not (root := [each for each in members if each[0].source == source]):
        raise SourceError(f"several members could be the new side ({others}); name one of them")
    print(log_line(f"wheelgate: comparing the root only; name a member for {others}"), file=sys.stderr)
    return root


def _has_counterpart(entry: AvailableWheel, theirs: WheelListing) -> bool:
    project = matching_project(entry.name.project, theirs.projects)
    others = theirs.of(project).entries if project else []
    release = newest(earlier_than(entry, others) if entry in others and not theirs.exact else others)
    return any(not distance(entry.name.tags, other.name.tags).differs for other in release)
