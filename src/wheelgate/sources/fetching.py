"""Lists and opens wheels that are on a server. Only a remote source loads this, and the HTTP libraries."""

import os
import tempfile
from contextlib import ExitStack, closing
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import parse_qsl, unquote

from wheelgate.errors import SourceError
from wheelgate.net.download import download
from wheelgate.net.failures import shown
from wheelgate.net.ranges import RangeFile, open_by_ranges
from wheelgate.net.remote import RemoteFile, best_digest
from wheelgate.net.session import Session
from wheelgate.sources.offers import Listing, Offer, name_from, name_of
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.ranged_wheel import RangedWheel
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.zip import Zip

if TYPE_CHECKING:
    from wheelgate.sources.index import Index


class Fetcher:
    def __init__(self, options: SourceOptions, cleanup: ExitStack) -> None:
        self._options = options
        self._cleanup = cleanup
        self._session = cleanup.enter_context(Session())
        self._index_url = (options.index_url or os.environ.get("PIP_INDEX_URL") or "").strip()
        if self._index_url:  # Credentials that were meant for a private index never go to the default one.
            login = options.index_username, options.index_password
            self._index_url = self._session.log_in(self._index_url, *login)

    @cached_property
    def index(self) -> "Index":
        from wheelgate.sources.index import Index

        return Index(self._session, self._index_url)

    def url_listing(self, url: str) -> Listing:
        address, _, fragment = url.partition("#")
        filename = unquote(shown(address).rpartition("/")[2]) or "the download"
        remote = RemoteFile(filename, address, digest=best_digest(dict(parse_qsl(fragment))))
        if name := name_from(filename):
            return Listing([Offer(filename, name, remote, shown(url))], exact=True)
        return Listing([self._opened(self.open(remote), remote, shown(url))], exact=True)

    def github_listing(self, source: str, before: datetime | None) -> Listing:
        from wheelgate.sources.github import list_files

        offers = []
        for remote in list_files(source, self._options.github_token, before):
            if name := name_from(remote.filename):
                offers.append(Offer(remote.filename, name, remote, source, remote.published))
            else:
                offers += [self._opened(wheel, remote, source) for wheel in self._unpack(remote)]
        return Listing(offers, lacking=f"{source} has no wheel yet")

    def open(self, remote: RemoteFile, *, partly: bool = False) -> Wheel:
        """With `partly`, a large wheel is read by ranges if its server allows."""
        file = open_by_ranges(self._session, remote) if partly else download(self._session, remote)
        if isinstance(file, RangeFile):
            return RangedWheel(remote, file)
        return Wheel(remote.filename, file, remote.sha256)

    def _opened(self, wheel: Wheel, remote: RemoteFile, source: str) -> Offer:
        self._cleanup.callback(wheel.close)
        verified = remote.digest is not None
        return Offer(wheel.filename, name_of(wheel), wheel, source, remote.published, verified=verified)

    def _unpack(self, remote: RemoteFile) -> list[Wheel]:
        """A workflow artifact is a zip of wheels, or a single wheel as it was uploaded."""
        file = self._cleanup.enter_context(download(self._session, remote))
        bundle = Zip(remote.filename, file)
        if any(name.partition("/")[0].endswith(".dist-info") for name in bundle.entries):
            return [Wheel(remote.filename, file, remote.sha256)]
        with closing(bundle):
            names = sorted(name for name in bundle.entries if name.endswith(".whl"))
            if not names:
                raise SourceError(f"the artifact {remote.filename} holds no wheel")
            return [Wheel(name.rpartition("/")[2], self._copy(bundle, name)) for name in names]

    def _copy(self, bundle: Zip, name: str) -> BinaryIO:
        file = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        file.writelines(bundle.chunks(bundle.entries[name]))
        return file
