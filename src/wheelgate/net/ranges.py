"""Reads parts of a large remote file by HTTP ranges."""

import os
import re
import tempfile
from bisect import bisect_right
from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from typing import BinaryIO

import requests

from wheelgate.errors import SourceError
from wheelgate.net.cache import Cache
from wheelgate.net.download import UNCACHED_RAW, download
from wheelgate.net.remote import RemoteFile
from wheelgate.net.session import Session, body_chunks, retrying

Span = tuple[int, int]

# Below this a download is about as quick, and can be verified and cached.
MIN_RANGED_BYTES = 16_000_000
# Beyond this many requests, one download is faster.
MAX_REQUESTS = 250
_TAIL_BYTES = 1 << 17
_BLOCK_BYTES = 1 << 20
# The share of the file that one fetch may spend on unwanted bytes between spans, to save requests.
_GAP_SHARE = 0.01
_MAX_GAP_BYTES = 1 << 20


def open_by_ranges(session: Session, remote: RemoteFile) -> "RangeFile | BinaryIO":
    """Falls back on a whole download for a small or cached file, and for a server that ignores ranges."""
    if remote.sha256 and (cached := Cache().open(remote.sha256)):
        return cached
    if remote.size is not None and remote.size < MIN_RANGED_BYTES:
        return download(session, remote)
    # Some servers refuse HEAD, and others a range counted from the end; all take this.
    requester = _Requester(session, remote)
    with requester.get((0, 1)) as response:
        if response.status_code == 200:
            return download(session, remote, response)
        size = _size_if_served(response, (0, 1))
    if size is None or size < MIN_RANGED_BYTES:
        return download(session, remote)
    return RangeFile(requester, size, _validator(response))


class _Requester:
    """Asks for ranges where the last redirect ended, since GitHub counts each request to an asset's address."""

    def __init__(self, session: Session, remote: RemoteFile) -> None:
        self.session = session
        self.remote = remote
        self._redirected: requests.PreparedRequest | None = None

    def get(self, span: Span) -> requests.Response:
        wanted = {"Range": f"bytes={span[0]}-{span[1] - 1}"}
        if (last := self._redirected) is not None:
            # Its headers have already lost the credentials that are not for this host.
            response = self.session.get(last.url or "", headers={**last.headers, **wanted})
            if response.status_code == 206:
                return response
            response.close()  # A signed address lasts only minutes.
        response = self.session.get(
            self.remote.url, headers={**UNCACHED_RAW, **self.remote.headers, **wanted}
        )
        self._redirected = response.request if response.history else None
        return response


class RangeFile:
    """A read-only file. What has been fetched is kept, at its own offset, in a sparse temporary file."""

    def __init__(self, requester: _Requester, size: int, validator: object) -> None:
        self.is_whole = False
        self._requester = requester
        self._remote = requester.remote
        self._size = size
        self._validator = validator
        self._store: BinaryIO = tempfile.TemporaryFile()  # noqa: SIM115
        self._fetched: list[Span] = []
        self._position = 0
        self._requests = 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, length: int) -> bytes:
        start, end = self._position, min(self._position + length, self._size)
        if start >= end:
            return b""
        self.fetch(
            [(start, end)] if self._fetched else [(start, end), (self._size - _TAIL_BYTES, self._size)]
        )
        self._store.seek(start)
        self._position = end
        return self._store.read(end - start)

    def close(self) -> None:
        self._store.close()

    def fetch(self, spans: Iterable[Span]) -> None:
        """Make sure that these bytes are here, in few requests."""
        if self.is_whole:
            return
        missing = _merge_overlaps(gap for span in spans for gap in self._missing(span))
        wanted = _merge_small_gaps(missing, int(self._size * _GAP_SHARE))
        self._requests += len(wanted)
        is_cheaper = (
            self._requests <= MAX_REQUESTS and 2 * sum(end - start for start, end in wanted) < self._size
        )
        if not is_cheaper or not all(retrying(partial(self._fetch_span, span)) for span in wanted):
            self.fetch_all()

    def fetch_all(self) -> None:
        """Download and verify the file. Raises SourceError if it is not the one that was being read."""
        if self.is_whole:
            return
        whole = download(self._requester.session, self._remote)
        if whole.seek(0, os.SEEK_END) != self._size or not all(
            self._matches(whole, s) for s in self._fetched
        ):
            whole.close()
            raise SourceError(f"{self._remote.filename} changed on the server while it was read; try again")
        self._store.close()
        self._store, self.is_whole = whole, True

    def _fetch_span(self, span: Span) -> bool:
        """False if the server no longer serves ranges of the same file."""
        with self._requester.get(span) as response:
            if _size_if_served(response, span) != self._size or _validator(response) != self._validator:
                return False
            try:
                self._store.seek(span[0])
                self._store.writelines(body_chunks(response, span[1] - span[0]))
                self._store.flush()
            except OSError as error:
                raise SourceError(f"cannot store {self._remote.filename}: {error.strerror}") from error
        if self._store.tell() != span[1]:
            return False
        self._fetched = _merge_overlaps([*self._fetched, span])
        return True

    def _missing(self, span: Span) -> Iterable[Span]:
        start, end = max(span[0], 0), min(span[1], self._size)
        for fetched_start, fetched_end in self._fetched[
            max(bisect_right(self._fetched, (start, self._size)) - 1, 0) :
        ]:
            if fetched_start >= end:
                break
            if fetched_start > start:
                yield start, fetched_start
            start = max(start, fetched_end)
        if start < end:
            yield start, end

    def _matches(self, whole: BinaryIO, span: Span) -> bool:
        for start in range(*span, _BLOCK_BYTES):
            length = min(_BLOCK_BYTES, span[1] - start)
            whole.seek(start)
            self._store.seek(start)
            if whole.read(length) != self._store.read(length):
                return False
        return True


def _size_if_served(response: requests.Response, span: Span) -> int | None:
    """The size of the whole file, if the response holds exactly that span of it."""
    served = re.fullmatch(r"bytes (\d+)-(\d+)/(\d{1,12})", response.headers.get("Content-Range", ""))
    if response.status_code == 206 and served and served.group(1, 2) == (str(span[0]), str(span[1] - 1)):
        return int(served[3])
    return None


def _validator(response: requests.Response) -> object:
    return response.headers.get("ETag") or response.headers.get("Last-Modified")


def _merge_overlaps(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _merge_small_gaps(spans: list[Span], budget: int) -> list[Span]:
    """Joins neighbours across the smallest gaps, for as long as `budget` bytes last."""
    gaps = sorted((after[0] - before[1], before[1]) for before, after in pairwise(spans))
    bridges = []
    for length, start in gaps:
        budget -= length
        if budget < 0 or length > _MAX_GAP_BYTES:
            break
        bridges.append((start, start + length))
    return _merge_overlaps([*spans, *bridges])
