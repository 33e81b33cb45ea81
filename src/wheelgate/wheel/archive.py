"""A wheel's files by installed path, read from the zip without extracting anything."""

import hashlib
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from wheelgate.errors import BadWheelError

DIST_INFO = ".dist-info/"
DATA = ".data/"
METADATA = DIST_INFO + "METADATA"
RECORD = DIST_INFO + "RECORD"

_CHUNK = 1 << 20
# Python source is searched and parsed after it is hashed; keeping it saves inflating it again.
_KEPT_SUFFIXES = (".py", ".pyi")
_KEPT_BYTES = 64 << 20


class Wheel:
    """Paths are as installed: `.dist-info/…` and `.data/…` carry no version, purelib and platlib no prefix."""

    def __init__(self, filename: str, stream: BinaryIO, size: int) -> None:
        self.filename = filename
        self.size = size
        self._stream = stream
        try:
            self._zip = zipfile.ZipFile(stream)
        except zipfile.BadZipFile as error:
            raise BadWheelError(f"{filename} is not a zip archive, or is truncated") from error
        entries = [entry for entry in self._zip.infolist() if not entry.is_dir()]
        self.dist_info = _dist_info_folder(filename, entries)
        self.members = {self.installed_path(entry.filename): entry for entry in entries}
        self._digests: dict[str, bytes] = {}
        self._kept: dict[str, bytes] = {}
        self._kept_bytes = 0

    @classmethod
    def open(cls, path: Path) -> "Wheel":
        return cls(path.name, path.open("rb"), path.stat().st_size)

    def installed_path(self, archive_name: str) -> str:
        top, slash, rest = archive_name.replace("\\", "/").partition("/")
        if top == self.dist_info:
            return DIST_INFO + rest
        if slash and top.endswith(".data"):
            scheme, _, inside = rest.partition("/")
            return inside if scheme in ("purelib", "platlib") else DATA + rest
        return top + slash + rest

    @cached_property
    def sha256(self) -> str:
        self._stream.seek(0)
        hasher = hashlib.sha256()
        while chunk := self._stream.read(_CHUNK):
            hasher.update(chunk)
        return hasher.hexdigest()

    def chunks(self, path: str) -> Iterator[bytes]:
        try:
            with self._zip.open(self.members[path]) as member:
                while chunk := member.read(_CHUNK):
                    yield chunk
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise BadWheelError(f"{self.filename} is corrupt at {path}: {error}") from error

    def read(self, path: str) -> bytes:
        """The whole file. Callers check `members[path].file_size` against their own limit first."""
        if path in self._kept:
            return self._kept[path]
        content = b"".join(self.chunks(path))
        if path.endswith(_KEPT_SUFFIXES) and self._kept_bytes + len(content) <= _KEPT_BYTES:
            self._kept[path] = content
            self._kept_bytes += len(content)
        return content

    def digest(self, path: str) -> bytes:
        """The SHA-256 of what the file really holds."""
        if path not in self._digests:
            small = self.members[path].file_size <= _CHUNK
            hasher = hashlib.sha256()
            for chunk in [self.read(path)] if small else self.chunks(path):
                hasher.update(chunk)
            self._digests[path] = hasher.digest()
        return self._digests[path]

    def hash_all(self) -> None:
        for path in self.members:
            self.digest(path)

    def prefetch(self, paths: Iterable[str]) -> None:
        """A hint that these files will be read, so that a remote wheel can fetch them together."""

    def release(self) -> None:
        """Drop the contents held in memory. The wheel stays readable."""
        self._kept.clear()
        self._kept_bytes = 0

    def close(self) -> None:
        self.release()
        self._stream.close()


def _dist_info_folder(filename: str, entries: list[zipfile.ZipInfo]) -> str:
    tops = {entry.filename.replace("\\", "/").partition("/")[0] for entry in entries}
    folders = sorted(top for top in tops if top.endswith(".dist-info"))
    if len(folders) != 1:
        raise BadWheelError(f"{filename} has {len(folders)} .dist-info folders; a wheel has exactly one")
    return folders[0]
