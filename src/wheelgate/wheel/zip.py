"""An untrusted zip: `zipfile` reads it, and unsafe paths, false sizes and zip bombs raise BadWheelError."""

import hashlib
import io
import os
import re
import struct
import threading
import zipfile
import zlib
from collections.abc import Hashable, Iterable, Iterator
from copy import copy
from itertools import pairwise
from typing import BinaryIO, cast
from zipfile import ZipInfo

from wheelgate.decoding import decode
from wheelgate.errors import BadWheelError
from wheelgate.plaintext import byte_size, shorten

MAX_MEMBERS = 200_000
MAX_DIRECTORY_BYTES = 64_000_000
MAX_NAME_LENGTH = 1024
# A zip may inflate to this much, plus so many times its own size.
FREE_INFLATED_BYTES = 2 * 10**9
MAX_INFLATION = 20
CHUNK = 1 << 20

_UNREADABLE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, UnicodeError, NotImplementedError)
# The size of a member's header without its name, and where the date is in it.
_HEADER_BYTES, _DATE = 30, range(10, 14)
_ENCRYPTED, _UTF8_NAME = 0x41, 0x800
_UNUSUAL_NAME = re.compile(r"[\\\0]|//|^/|^.:|(?:^|/)\.\.?(?:/|$)")


class Zip:
    """`entries` holds the files by name, with `/` between folders. Several threads may read at once."""

    def __init__(self, filename: str, stream: BinaryIO) -> None:
        self.filename = filename
        self.size = stream.seek(0, os.SEEK_END)
        self._stream = stream
        self._lock = threading.Lock()
        # Threads can then read without taking turns.
        self._has_pread = hasattr(os, "pread") and isinstance(stream, io.BufferedReader | io.BufferedRandom)
        cursor = _Cursor(self)
        try:
            self._archive = zipfile.ZipFile(cast("BinaryIO", cursor))
        except (*_UNREADABLE, ValueError, OverflowError) as error:
            raise BadWheelError(f"{filename} {_what_it_is(self.read_at(0, 512))}") from error
        cursor.is_listing = False
        listed = self._archive.infolist()
        self.entries: dict[str, ZipInfo] = {}
        for entry in listed:
            self._admit(entry)
        self._ends = dict(
            pairwise([*sorted(entry.header_offset for entry in listed), self._archive.start_dir])
        )
        self._check_sizes(len(listed))

    def read_at(self, offset: int, length: int) -> bytes:
        if self._has_pread:
            return os.pread(self._stream.fileno(), length, offset)
        with self._lock:
            self._stream.seek(offset)
            return self._stream.read(length)

    def span(self, entry: ZipInfo) -> tuple[int, int]:
        """Where the member lies, with its header."""
        return entry.header_offset, self._ends[entry.header_offset]

    def sha256(self) -> str:
        return sha256_of(self.read_at(offset, CHUNK) for offset in range(0, self.size, CHUNK)).hex()

    def stored_key(self, entry: ZipInfo) -> Hashable | None:
        """Equal for members that are stored alike but for their dates, without inflating. None for a large one."""
        start, end = self.span(entry)
        if max(entry.file_size, end - start) > CHUNK:
            return None
        stored = self.read_at(start, end - start)
        digest = hashlib.sha256(stored[: _DATE.start] + stored[_DATE.stop :]).digest()
        sizes = entry.compress_size, entry.file_size
        return digest, entry.orig_filename, entry.flag_bits, entry.compress_type, entry.CRC, sizes

    def chunks(self, entry: ZipInfo) -> Iterator[bytes]:
        """The member's content, never more of it than was declared."""
        # zipfile silently stops at the declared size, which would hide a member that is larger.
        unbounded = copy(entry)
        unbounded.file_size += 2 * CHUNK
        size = 0
        try:
            with self._archive.open(unbounded) as member:
                while chunk := member.read(CHUNK):
                    if (size := size + len(chunk)) > entry.file_size:
                        break
                    yield chunk
        except _UNREADABLE as error:
            if str(error).startswith("Error -4 "):  # zlib's Z_MEM_ERROR, which is no fault of the wheel.
                raise MemoryError from error
            reason = shorten(str(error), 200).rstrip(".") or "it ends early"
            raise self._corrupt(entry, f"it cannot be decompressed ({reason})") from error
        if size != entry.file_size:
            fault = "larger" if size > entry.file_size else "smaller"
            raise self._corrupt(entry, f"it is {fault} than its declared size, {entry.file_size:,} bytes")

    def close(self) -> None:
        self._archive.close()
        self._stream.close()

    def _admit(self, entry: ZipInfo) -> None:
        # `filename` heeds a Unicode Path field, as pip then does, but is cut at a NUL.
        name = entry.orig_filename if "\0" in entry.orig_filename else entry.filename
        if len(name) > MAX_NAME_LENGTH:
            raise self._refusal(f"has a path over the limit of {MAX_NAME_LENGTH:,} characters", name)
        if not (name.isascii() or entry.flag_bits & _UTF8_NAME) and name == entry.orig_filename:
            name = decode(name.encode("cp437"), legacy="cp437")  # Some tools write UTF-8 without its flag.
        is_folder = name.endswith(("/", "\\"))
        if _UNUSUAL_NAME.search(name):
            if "\0" in name or re.search(r"^[/\\]|^[A-Za-z]:|(?:^|[/\\])\.\.(?:[/\\]|$)", name):
                raise self._refusal(
                    "has an unsafe path, which would install outside the wheel's folder", name
                )
            name = normalised(name)
        if is_folder or not name:
            return
        if name in self.entries:
            raise self._refusal("has a duplicate member, and installers differ on which copy wins", name)
        if entry.flag_bits & _ENCRYPTED:
            raise self._refusal("is encrypted, so it cannot be read or installed", name)
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise self._refusal(
                "uses a compression method other than deflate; build it again with that", name
            )
        self.entries[name] = entry

    def _check_sizes(self, listed: int) -> None:
        if len(self._ends) < listed or min(self._ends, default=0) < 0:
            raise BadWheelError(f"{self.filename} is corrupt: its members overlap or lie outside it")
        inflated = 0
        for entry in self.entries.values():
            start, end = self.span(entry)
            if start + _HEADER_BYTES + entry.compress_size > min(end, self.size):
                raise self._corrupt(entry, "its declared size runs into the next file")
            inflated += entry.file_size
        if inflated > (limit := FREE_INFLATED_BYTES + MAX_INFLATION * self.size):
            raise BadWheelError(
                f"{self.filename} would inflate to {byte_size(inflated)}, "
                f"over the limit of {byte_size(limit)} for a zip of its size"
            )

    def _refusal(self, fault: str, name: str) -> BadWheelError:
        return BadWheelError(f"{self.filename} {fault}: {shorten(name, 200)}")

    def _corrupt(self, entry: ZipInfo, fault: str) -> BadWheelError:
        return BadWheelError(f"{self.filename} is corrupt at {shorten(entry.filename, 200)}: {fault}")


def sha256_of(chunks: Iterable[bytes]) -> bytes:
    hasher = hashlib.sha256()
    for chunk in chunks:
        hasher.update(chunk)
    return hasher.digest()


def normalised(name: str) -> str:
    """With `/` between folders, and no empty or `.` parts."""
    if not _UNUSUAL_NAME.search(name):
        return name
    return "/".join(part for part in name.replace("\\", "/").split("/") if part not in ("", "."))


class _Cursor:
    """The file as zipfile sees it. It has a position of its own, and refuses a huge directory unparsed."""

    def __init__(self, archive: Zip) -> None:
        self.is_listing = True
        self._archive = archive
        self._position = 0

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._archive.size)[whence]
        if position < 0:
            raise OSError("before the start of the file")
        self._position = position
        return position

    def read(self, length: int = -1) -> bytes:
        available = max(self._archive.size - self._position, 0)
        length = available if length < 0 else min(length, available)
        content = self._archive.read_at(self._position, length) if length <= MAX_DIRECTORY_BYTES else None
        if content is None or (self.is_listing and content.count(b"PK\1\2") > MAX_MEMBERS):
            limit = f"{MAX_MEMBERS:,} files, or {byte_size(MAX_DIRECTORY_BYTES)} of names"
            raise BadWheelError(f"{self._archive.filename} has too many members: the limit is {limit}")
        self._position += len(content)
        return content


def _what_it_is(head: bytes) -> str:
    if not head:
        return "is empty, not a zip archive"
    if head.startswith(b"PK"):
        return "is a truncated or corrupt zip archive; build or download it again"
    if head.startswith((b"\x1f\x8b", b"BZh", b"\xfd7zXZ")) or head[257:262] == b"ustar":
        return "looks like an sdist, not a wheel; build a wheel from it with `pip wheel --no-deps`"
    if head.startswith(b"version https://git-lfs"):
        return "is a Git LFS pointer, not a wheel; run `git lfs pull`"
    return "is not a wheel: it is not a zip archive"
