"""An untrusted zip. `zipfile` lists it; members are inflated here, in bounded steps and on any thread."""

import hashlib
import os
import re
import struct
import threading
import zipfile
import zlib
from collections.abc import Iterator
from io import BufferedRandom, BufferedReader
from itertools import pairwise
from typing import BinaryIO
from zipfile import ZipInfo

from wheelgate.errors import BadWheelError
from wheelgate.plaintext import byte_size, shorten

MAX_MEMBERS = 200_000
MAX_DIRECTORY_BYTES = 64_000_000
MAX_NAME_LENGTH = 1024
# A zip may inflate to this much, plus so many times its own size.
FREE_INFLATED_BYTES = 2 * 10**9
MAX_INFLATION = 20
CHUNK = 1 << 20

_LOCAL_HEADER = struct.Struct("<4s22xHH")
_ENCRYPTED, _UTF8_NAME = 0x41, 0x800
_UNUSUAL_NAME = re.compile(r"[\\\0]|//|^/|^.:|(?:^|/)\.\.?(?:/|$)")


class Zip:
    """`entries` holds the files by name, with `/` between folders. Raises BadWheelError for anything unsound."""

    def __init__(self, filename: str, stream: BinaryIO) -> None:
        self.filename = filename
        self.size = stream.seek(0, os.SEEK_END)
        self._stream = stream
        self.is_file = isinstance(stream, BufferedReader | BufferedRandom) and hasattr(os, "pread")
        self._lock = threading.Lock()
        listed, directory_start = self._list()
        self.entries: dict[str, ZipInfo] = {}
        for entry in listed:
            self._admit(entry)
        starts = [*sorted(entry.header_offset for entry in listed), directory_start]
        self._ends = dict(pairwise(starts))
        self._check_sizes(len(listed))

    def read_at(self, offset: int, length: int) -> bytes:
        if self.is_file:  # A forked process shares the file's position, so none is used.
            return os.pread(self._stream.fileno(), length, offset)
        with self._lock:
            self._stream.seek(offset)
            return self._stream.read(length)

    def span(self, entry: ZipInfo) -> tuple[int, int]:
        """Where the member lies, header and all."""
        return entry.header_offset, self._ends[entry.header_offset]

    def sha256(self) -> str:
        hasher = hashlib.sha256()
        for offset in range(0, self.size, CHUNK):
            hasher.update(self.read_at(offset, CHUNK))
        return hasher.hexdigest()

    def packed(self, entry: ZipInfo) -> Iterator[bytes]:
        """The member's bytes as they are stored. A small one takes a single read."""
        start, end = self.span(entry)
        block = self.read_at(start, min(end - start, CHUNK))
        signature, name_length, extra_length = _LOCAL_HEADER.unpack_from(block.ljust(_LOCAL_HEADER.size))
        name = block[_LOCAL_HEADER.size : _LOCAL_HEADER.size + name_length]
        # Installers that stream a wheel go by this header, and must not see another file than we do.
        if signature != b"PK\3\4" or name != _raw_name(entry):
            raise self._corrupt(entry, "its header does not match the zip's directory")
        skip = _LOCAL_HEADER.size + name_length + extra_length
        stop = start + skip + entry.compress_size
        if stop > end:
            raise self._corrupt(entry, "its declared size runs into the next file")
        yield block[skip : skip + entry.compress_size]
        for offset in range(start + CHUNK, stop, CHUNK):
            yield self.read_at(offset, min(CHUNK, stop - offset))

    def chunks(self, entry: ZipInfo) -> Iterator[bytes]:
        """The member's content, never more of it than was declared."""
        blocks = self.packed(entry)
        size = checksum = 0
        try:
            for chunk in _inflated(blocks) if entry.compress_type and entry.compress_size else blocks:
                size += len(chunk)
                if size > entry.file_size:
                    raise self._corrupt(
                        entry, f"it is larger than its declared size, {entry.file_size:,} bytes"
                    )
                checksum = zlib.crc32(chunk, checksum)
                yield chunk
        except zlib.error as error:
            raise self._corrupt(entry, "it cannot be decompressed") from error
        if size < entry.file_size:
            raise self._corrupt(entry, f"it is smaller than its declared size, {entry.file_size:,} bytes")
        if checksum != entry.CRC:
            raise self._corrupt(entry, "its CRC checksum is wrong")

    def close(self) -> None:
        self._stream.close()

    def _list(self) -> tuple[list[ZipInfo], int]:
        try:
            with zipfile.ZipFile(_DirectoryReader(self)) as archive:
                return archive.infolist(), archive.start_dir
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OverflowError, struct.error) as error:
            raise BadWheelError(f"{self.filename} {_what_it_is(self.read_at(0, 512))}") from error

    def _admit(self, entry: ZipInfo) -> None:
        # `filename` heeds a Unicode Path field, as pip then does, but is cut at a NUL.
        name = entry.orig_filename if "\0" in entry.orig_filename else entry.filename
        if len(name) > MAX_NAME_LENGTH:
            raise self._refusal(f"has a path over the limit of {MAX_NAME_LENGTH:,} characters", name)
        if not name.isascii() and name == entry.orig_filename:
            name = _decoded(entry)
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
            if start + _LOCAL_HEADER.size + entry.compress_size > min(end, self.size):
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


def normalised(name: str) -> str:
    """With `/` between folders, and no empty or `.` parts."""
    if not _UNUSUAL_NAME.search(name):
        return name
    return "/".join(part for part in name.replace("\\", "/").split("/") if part not in ("", "."))


class _DirectoryReader:
    """What `zipfile` reads the directory through, so that a huge one is refused before it is parsed."""

    def __init__(self, archive: Zip) -> None:
        self._archive = archive
        self._position = 0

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
        if content is None or content.count(b"PK\1\2") > MAX_MEMBERS:
            limit = f"{MAX_MEMBERS:,} files, or {byte_size(MAX_DIRECTORY_BYTES)} of names"
            raise BadWheelError(f"{self._archive.filename} has too many members: the limit is {limit}")
        self._position += len(content)
        return content


def _inflated(blocks: Iterator[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    for block in blocks:
        while not inflater.eof and (chunk := inflater.decompress(block, CHUNK)):
            yield chunk
            block = inflater.unconsumed_tail
        if inflater.eof:
            return
    raise zlib.error("the stream does not end")


def _raw_name(entry: ZipInfo) -> bytes:
    name = entry.orig_filename
    return name.encode("utf-8" if name.isascii() or entry.flag_bits & _UTF8_NAME else "cp437")


def _decoded(entry: ZipInfo) -> str:
    """Some tools write UTF-8 names without the flag that says so."""
    try:
        return _raw_name(entry).decode()
    except UnicodeDecodeError:
        return entry.orig_filename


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
