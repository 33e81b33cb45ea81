"""Lists and opens wheels that are on a server. Only a remote source loads this, and the HTTP libraries."""

import tempfile
from contextlib import ExitStack, closing
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import parse_qsl, unquote

from wheelgate.errors import SourceError
from wheelgate.net.download import download
from wheelgate.net.failures import display_url
from wheelgate.net.github import GitHubClient
from wheelgate.net.ranges import RangeFile, open_by_ranges
from wheelgate.net.remote import RemoteFile, best_digest
from wheelgate.net.session import Session
from wheelgate.sources.available_wheels import AvailableWheel, WheelListing, name_of, parse_name
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.ranged_wheel import RangedWheel
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.zip import Zip

if TYPE_CHECKING:
    from wheelgate.sources.index import PackageIndex


class Fetcher:
    def __init__(self, options: SourceOptions, cleanup: ExitStack) -> None:
        self._options = options
        self._cleanup = cleanup
        self._session = cleanup.enter_context(Session())
        self._index_url = options.chosen_index
        if self._index_url:  # So that credentials are never sent to the default index.
            login = options.index_username, options.index_password
            self._index_url = self._session.log_in(self._index_url, *login)

    @cached_property
    def index(self) -> "PackageIndex":
        from wheelgate.sources.index import PackageIndex

        return PackageIndex(self._session, self._index_url, may_be_private=self._options.lacks_secrets)

    @cached_property
    def _github(self) -> GitHubClient:
        return self._cleanup.enter_context(closing(GitHubClient(self._options.github_token)))

    def url_listing(self, url: str) -> WheelListing:
        address, _, fragment = url.partition("#")
        filename = unquote(display_url(address).rpartition("/")[2]) or "the download"
        remote = RemoteFile(filename, address, digest=best_digest(dict(parse_qsl(fragment))))
        if name := parse_name(filename):
            return WheelListing([AvailableWheel(filename, name, remote, display_url(url))], exact=True)
        return WheelListing([self._entry_for(self.open(remote), remote, display_url(url))], exact=True)

    def github_listing(self, source: str, before: datetime | None) -> WheelListing:
        from wheelgate.sources.github import list_files

        entries = []
        for remote in list_files(source, self._github, before):
            if name := parse_name(remote.filename):
                entries.append(AvailableWheel(remote.filename, name, remote, source, remote.published))
            else:
                entries += [self._entry_for(wheel, remote, source) for wheel in self._unpack(remote)]
        return WheelListing(entries, why_empty=f"{source} has no wheel yet")

    def open(self, remote: RemoteFile, *, by_ranges: bool = False) -> Wheel:
        """With `by_ranges`, a large wheel is read by ranges if its server allows."""
        file = (open_by_ranges if by_ranges else download)(self._session_for(remote), remote)
        if isinstance(file, RangeFile):
            return RangedWheel(remote, file)
        return Wheel(remote.filename, file, remote.sha256)

    def _session_for(self, remote: RemoteFile) -> Session:
        if remote.is_uploading:
            raise SourceError(
                f"the release asset {remote.filename} is still uploading; run again when it is done, "
                "or delete the asset if its upload failed"
            )
        return self._github.downloads if remote.is_on_github else self._session

    def _entry_for(self, wheel: Wheel, remote: RemoteFile, source: str) -> AvailableWheel:
        self._cleanup.callback(wheel.close)
        verified = remote.digest is not None
        return AvailableWheel(
            wheel.filename, name_of(wheel), wheel, source, remote.published, verified=verified
        )

    def _unpack(self, remote: RemoteFile) -> list[Wheel]:
        """A workflow artifact is a zip of wheels, or a single wheel as it was uploaded."""
        file = self._cleanup.enter_context(download(self._session_for(remote), remote))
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
