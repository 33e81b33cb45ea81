"""Downloads a whole file, and verifies its published digest."""

import hashlib
import tempfile
from contextlib import ExitStack, suppress
from typing import BinaryIO

import requests

from wheelgate.errors import SourceError
from wheelgate.net.cache import Cache
from wheelgate.net.failures import display_url, status_error
from wheelgate.net.progress import progress_bar
from wheelgate.net.remote import RemoteFile
from wheelgate.net.session import Session, body_chunks, retrying
from wheelgate.plaintext import byte_size

MAX_DOWNLOAD_BYTES = 10 * 10**9
# Exactly the stored bytes, and not a proxy's copy of last night's file.
UNCACHED_RAW = {"Accept-Encoding": "identity", "Cache-Control": "max-age=0"}


def download(session: Session, remote: RemoteFile, started: requests.Response | None = None) -> BinaryIO:
    """An open file for the caller to close. Without a SHA-256 to tell builds apart, nothing is cached.

    `started` is an answer that already carries the whole file, and serves as the first try.
    """
    unread = [started] if started is not None else []

    def answer() -> requests.Response:
        return unread.pop() if unread else session.get(remote.url, headers={**UNCACHED_RAW, **remote.headers})

    def fill(file: BinaryIO) -> BinaryIO:
        return retrying(lambda: _transfer(file, answer(), remote))

    cache = Cache()
    if remote.sha256:
        if file := cache.open(remote.sha256):
            return file
        # A read-only or full cache is no reason to fail.
        with suppress(OSError):
            return cache.add(remote.sha256, fill)
    try:
        with ExitStack() as on_failure:
            file = fill(on_failure.enter_context(tempfile.TemporaryFile()))
            on_failure.pop_all()
            return file
    except OSError as error:
        raise SourceError(f"cannot store {remote.filename}: {error.strerror or error}") from error


def _transfer(file: BinaryIO, response: requests.Response, remote: RemoteFile) -> BinaryIO:
    file.seek(0)
    file.truncate()
    hasher = hashlib.new(remote.digest.algorithm, usedforsecurity=False) if remote.digest else None
    with response:
        if response.status_code != 200:
            raise status_error(response)
        size = response.raw.length_remaining or remote.size
        if size and size > MAX_DOWNLOAD_BYTES:
            raise SourceError(
                f"{remote.filename} is larger than the limit of {byte_size(MAX_DOWNLOAD_BYTES)}"
            )
        with progress_bar(remote.filename, size) as advance:
            for chunk in body_chunks(response, MAX_DOWNLOAD_BYTES):
                file.write(chunk)
                advance(len(chunk))
                if hasher:
                    hasher.update(chunk)
    file.seek(0)
    if file.read(256).lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise SourceError(
            f"{display_url(remote.url)} answered with a web page, perhaps for logging in, not a wheel"
        )
    if hasher and remote.digest and hasher.hexdigest() != remote.digest.hex:
        raise SourceError(
            f"{remote.filename} does not match its published {remote.digest.algorithm} digest: "
            f"expected {remote.digest.hex[:128]}, got {hasher.hexdigest()}"
        )
    file.seek(0)
    return file
