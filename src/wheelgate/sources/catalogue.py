"""Lists the wheels of each source, and opens each wheel once."""

from contextlib import ExitStack, closing
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from wheelgate.net.remote import RemoteFile
from wheelgate.sources.available_wheels import AvailableWheel, WheelListing, name_of, parse_name
from wheelgate.sources.found import Found
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.parse_source import Built, Files, OnGitHub, OnIndex, Url, WheelSource
from wheelgate.wheel.archive import Wheel

if TYPE_CHECKING:
    from wheelgate.sources.fetching import Fetcher


class Catalogue:
    """Whatever it opens is closed with `cleanup`."""

    def __init__(self, options: SourceOptions, cleanup: ExitStack) -> None:
        self._options = options
        self._cleanup = cleanup
        self._listings: dict[tuple[WheelSource, datetime | None], WheelListing] = {}
        self._wheels: dict[object, Wheel] = {}
        cleanup.callback(self._close_all)

    @cached_property
    def _fetcher(self) -> "Fetcher":
        from wheelgate.sources.fetching import Fetcher

        return Fetcher(self._options, self._cleanup)

    def listing(self, source: WheelSource, before: datetime | None = None) -> WheelListing:
        """`before` only picks the workflow run of an artifact; other sources list all that they have."""
        if (source, before) not in self._listings:
            self._listings[source, before] = self._list(source, before)
        return self._listings[source, before]

    def open(self, entry: AvailableWheel, release: list[AvailableWheel], *, by_ranges: bool = False) -> Found:
        """`by_ranges` suits a wheel of which few files will be read, such as a baseline."""
        if file_identity(entry) not in self._wheels:
            self._wheels[file_identity(entry)] = self._open(entry.location, by_ranges)
        wheel = self._wheels[file_identity(entry)]
        has_digest = entry.verified or (
            isinstance(entry.location, RemoteFile) and bool(entry.location.digest)
        )
        return Found(
            wheel, entry.source, has_digest, entry.published, tuple(each.filename for each in release)
        )

    def forget(self, entry: AvailableWheel) -> None:
        """Closes the wheel now, to free its memory."""
        if wheel := self._wheels.pop(file_identity(entry), None):
            wheel.close()

    def _close_all(self) -> None:
        while self._wheels:
            self._wheels.popitem()[1].close()

    def _list(self, source: WheelSource, before: datetime | None) -> WheelListing:
        match source:
            case Files(paths):
                entries = [self._local(path) for path in paths]
                versions = {entry.name[:2] for entry in entries}
                return WheelListing(entries, exact=len(versions) == len({project for project, _ in versions}))
            case Url(address):
                return self._fetcher.url_listing(address)
            case OnGitHub(text):
                return self._fetcher.github_listing(text, before)
            case Built(text):
                from wheelgate.sources.build import build_wheels

                built = build_wheels(source, self._options, self._cleanup)
                entries = [self._local(path)._replace(source=named) for named, path in built.items()]
                return WheelListing(entries, exact=True, is_workspace=list(built) != [text])
            case OnIndex():
                return self._fetcher.index.listing(source)

    def _local(self, path: Path) -> AvailableWheel:
        if built := self._options.built.get(path):
            return AvailableWheel(path.name, name_of(built), built, str(path))
        if name := parse_name(path.name):
            return AvailableWheel(path.name, name, path, str(path))
        with closing(Wheel.open(path)) as wheel:
            return AvailableWheel(path.name, name_of(wheel), path, str(path))

    def _open(self, location: Path | RemoteFile | Wheel, by_ranges: bool) -> Wheel:
        if isinstance(location, RemoteFile):
            return self._fetcher.open(location, by_ranges=by_ranges)
        return Wheel.open(location) if isinstance(location, Path) else location


def file_identity(entry: AvailableWheel) -> object:
    """Equal for two entries that are the same file."""
    if isinstance(entry.location, RemoteFile):
        return entry.location.url, entry.location.digest
    return entry.location.resolve() if isinstance(entry.location, Path) else entry.location
