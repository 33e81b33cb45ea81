"""Lists what a source offers, and opens each offer once."""

from contextlib import ExitStack, closing
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from wheelgate.net.remote import RemoteFile
from wheelgate.sources.found import Found
from wheelgate.sources.offers import Listing, Offer, name_from, name_of
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.spelling import Files, OnGitHub, OnIndex, Source, Url
from wheelgate.wheel.archive import Wheel

if TYPE_CHECKING:
    from wheelgate.sources.fetching import Fetcher


class Catalogue:
    """Whatever it opens is closed with `cleanup`."""

    def __init__(self, options: SourceOptions, cleanup: ExitStack) -> None:
        self._options = options
        self._cleanup = cleanup
        self._listings: dict[tuple[Source, datetime | None], Listing] = {}
        self._wheels: dict[object, Wheel] = {}
        cleanup.callback(self._close_all)

    @cached_property
    def _fetcher(self) -> "Fetcher":
        from wheelgate.sources.fetching import Fetcher

        return Fetcher(self._options, self._cleanup)

    def listing(self, source: Source, before: datetime | None = None) -> Listing:
        """`before` only picks the workflow run of an artifact; other sources list all that they have."""
        if (source, before) not in self._listings:
            self._listings[source, before] = self._list(source, before)
        return self._listings[source, before]

    def open(self, offer: Offer, release: list[Offer], *, partly: bool = False) -> Found:
        """`partly` says that few of its files will be read, as with a baseline."""
        if identity(offer) not in self._wheels:
            self._wheels[identity(offer)] = self._open(offer.location, partly)
        wheel = self._wheels[identity(offer)]
        has_digest = offer.verified or (
            isinstance(offer.location, RemoteFile) and bool(offer.location.digest)
        )
        return Found(
            wheel, offer.source, has_digest, offer.published, tuple(each.filename for each in release)
        )

    def forget(self, offer: Offer) -> None:
        """Close it now, and let go of all that was learnt about it."""
        if wheel := self._wheels.pop(identity(offer), None):
            wheel.close()

    def _close_all(self) -> None:
        while self._wheels:
            self._wheels.popitem()[1].close()

    def _list(self, source: Source, before: datetime | None) -> Listing:
        match source:
            case Files(paths):
                offers = [self._local(path) for path in paths]
                versions = {offer.name[:2] for offer in offers}
                return Listing(offers, exact=len(versions) == len({project for project, _ in versions}))
            case Url(address):
                return self._fetcher.url_listing(address)
            case OnGitHub(text):
                return self._fetcher.github_listing(text, before)
            case OnIndex():
                return self._fetcher.index.listing(source)

    def _local(self, path: Path) -> Offer:
        if name := name_from(path.name):
            return Offer(path.name, name, path, str(path))
        with closing(Wheel.open(path)) as wheel:
            return Offer(path.name, name_of(wheel), path, str(path))

    def _open(self, location: Path | RemoteFile | Wheel, partly: bool) -> Wheel:
        if isinstance(location, RemoteFile):
            return self._fetcher.open(location, partly=partly)
        return Wheel.open(location) if isinstance(location, Path) else location


def identity(offer: Offer) -> object:
    """Equal for two offers of the very same file."""
    if isinstance(offer.location, RemoteFile):
        return offer.location.url, offer.location.digest
    return offer.location.resolve() if isinstance(offer.location, Path) else offer.location
