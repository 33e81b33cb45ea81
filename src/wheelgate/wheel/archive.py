"""A wheel's files by installed path, read from the zip without extracting anything."""

import hashlib
import os
import stat
from collections.abc import Hashable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipInfo

from wheelgate.errors import BadWheelError
from wheelgate.plaintext import byte_size, shorten, some_of
from wheelgate.wheel.zip import CHUNK, Zip, normalised, sha256_of
from wheelgate.workers import is_memory_capped

DIST_INFO = ".dist-info/"
DATA = ".data/"
METADATA = DIST_INFO + "METADATA"
RECORD = DIST_INFO + "RECORD"
WHEEL = DIST_INFO + "WHEEL"

# These are read whole before any rule can choose not to.
SIZE_LIMITS = {METADATA: 16_000_000, WHEEL: 1_000_000, RECORD: 64_000_000}

# The SHA-256 of a content, by its `Zip.stored_key`.
DigestMemo = dict[Hashable, bytes]

# Python source is searched and parsed after it is hashed; keeping it saves inflating it again.
_KEPT_SUFFIXES = (".py", ".pyi")
_KEPT_BYTES = 8 << 20
# On smaller members, threads lose more in handing over the interpreter lock than they gain.
_THREADED_BYTES = 1 << 16
_MAX_THREADS = 4


class Wheel:
    """Paths are as installed: `.dist-info/…` and `.data/…` carry no version, purelib and platlib no prefix."""

    # Whether only parts of it were fetched. `sha256` is then the unverified one that its host gave, or empty.
    is_partial = False

    def __init__(self, filename: str, stream: BinaryIO, sha256: str | None = None) -> None:
        """Takes over `stream`. `sha256` is its digest, if that is already known."""
        self.filename = filename
        try:
            self._zip = Zip(filename, stream)
            self.dist_info = _dist_info_folder(filename, self._zip.entries)
            self.members = self._by_installed_path()
        except BaseException:
            stream.close()
            raise
        self.size = self._zip.size
        # Wheels that share a memo inflate the members that they have in common only once.
        self.memo: DigestMemo | None = None
        self._sha256 = sha256
        self._digests: dict[str, bytes] = {}
        self._kept: dict[str, bytes] = {}
        self._kept_bytes = 0

    @classmethod
    def open(cls, path: Path) -> "Wheel":
        try:
            if not stat.S_ISREG(path.stat().st_mode):
                raise BadWheelError(f"{path} is not a regular file; save the wheel to one first")
            return cls(path.name, path.open("rb"))
        except OSError as error:
            raise BadWheelError(f"cannot read {path}: {error.strerror or error}") from error

    def installed_path(self, archive_name: str) -> str:
        return self._installed(normalised(archive_name))

    @property
    def sha256(self) -> str:
        return self.whole_sha256() if self._sha256 is None else self._sha256

    def whole_sha256(self) -> str:
        """The digest of the whole file, for which a partial wheel is downloaded."""
        self._sha256 = self._sha256 or self._zip.sha256()
        return self._sha256

    def save(self, path: Path) -> None:
        self.whole_sha256()  # Downloads a partial wheel, and checks it.
        with path.open("wb") as file:
            file.writelines(self._zip.read_at(offset, CHUNK) for offset in range(0, self.size, CHUNK))

    def chunks(self, path: str) -> Iterator[bytes]:
        return self._zip.chunks(self.members[path])

    def read(self, path: str) -> bytes:
        """The whole file. Callers check `members[path].file_size` against their own limit first."""
        if (content := self._kept.get(path)) is not None:
            return content
        content = b"".join(self.chunks(path))
        if path.endswith(_KEPT_SUFFIXES) and self._kept_bytes + len(content) <= _KEPT_BYTES:
            self._kept[path] = content
            self._kept_bytes += len(content)
        return content

    def digest(self, path: str) -> bytes:
        """The SHA-256 of the file's content, not the one in RECORD."""
        if path not in self._digests:
            self._digests[path] = self._hash(path)
        return self._digests[path]

    def hash_all(self, paths: Iterable[str]) -> None:
        """Large files are hashed on other threads, while this one takes the small ones."""
        sizes = {path: self.members[path].file_size for path in paths if path not in self._digests}
        with ExitStack() as stack:
            large = [path for path, size in sizes.items() if size >= _THREADED_BYTES]
            digests: Iterable[bytes] = map(self._hash, large)
            if large and not is_memory_capped():
                from concurrent.futures import ThreadPoolExecutor

                pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
                stack.callback(pool.shutdown, cancel_futures=True)
                digests = pool.map(self._hash, large)
            self._digests |= {
                path: self._hash(path) for path, size in sizes.items() if size < _THREADED_BYTES
            }
            self._digests.update(zip(large, digests, strict=True))

    def prefetch(self, paths: Iterable[str]) -> None:
        """A hint that these files will be read, so that a remote wheel can fetch them together."""

    def release(self) -> None:
        """Drop the contents held in memory. The wheel stays readable."""
        self._kept.clear()
        self._kept_bytes = 0

    def close(self) -> None:
        self.release()
        self._zip.close()

    def _hash(self, path: str) -> bytes:
        entry = self.members[path]
        if entry.file_size > CHUNK:
            return sha256_of(self.chunks(path))
        if self.memo is None or self.is_partial or (key := self._zip.stored_key(entry)) is None:
            return hashlib.sha256(self.read(path)).digest()
        if key not in self.memo:
            self.memo[key] = hashlib.sha256(self.read(path)).digest()
        return self.memo[key]

    def _installed(self, name: str) -> str:
        top, slash, rest = name.partition("/")
        if slash and top == self.dist_info:
            return DIST_INFO + rest
        if slash and top.endswith(".data"):
            scheme, _, inside = rest.partition("/")
            return inside if inside and scheme in ("purelib", "platlib") else DATA + rest
        return name

    def _by_installed_path(self) -> dict[str, ZipInfo]:
        members: dict[str, ZipInfo] = {}
        for name, entry in self._zip.entries.items():
            if members.setdefault(path := self._installed(name), entry) is not entry:
                raise BadWheelError(
                    f"{self.filename} has duplicate members that install as {shorten(path, 200)}"
                )
        for path, limit in SIZE_LIMITS.items():
            if path in members and (size := members[path].file_size) > limit:
                raise BadWheelError(
                    f"{self.filename} has a {path.removeprefix(DIST_INFO)} of {byte_size(size)}, "
                    f"over the limit of {byte_size(limit)}"
                )
        return members


def _dist_info_folder(filename: str, names: Iterable[str]) -> str:
    tops = {name.partition("/")[0] for name in names if "/" in name}
    folders = sorted(top for top in tops if top.endswith(".dist-info"))
    if len(folders) == 1:
        return folders[0]
    if folders:
        listed = some_of([shorten(folder, 80) for folder in folders], 3)
        raise BadWheelError(f"{filename} has several .dist-info folders ({listed}); a wheel has exactly one")
    if any(name.endswith("PKG-INFO") and name.count("/") <= 1 for name in names):
        advice = "it looks like an sdist; build a wheel from it with `pip wheel --no-deps`"
    elif any(name.endswith(".whl") for name in names):
        advice = "it is a zip of wheels, such as a workflow artifact; unzip it and name the wheels inside"
    else:
        advice = "it is not a wheel"
    raise BadWheelError(f"{filename} has no .dist-info folder: {advice}")
