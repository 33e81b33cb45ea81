"""Downloads kept by their SHA-256, so that an entry can be missing but never stale."""

import hashlib
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from wheelgate.errors import SourceError

DEFAULT_MEGABYTES = 5_000
_ABANDONED_AFTER_SECONDS = 3600
_OWN_FILE = re.compile(r"[0-9a-f]{64}|[0-9a-f]{16}\.part")


class Cache:
    """Needs no lock: an entry appears by a rename, is hashed on every use, and stays readable once open."""

    def __init__(self) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        self.folder = Path(home, "wheelgate", "downloads")
        megabytes = os.environ.get("WHEELGATE_CACHE_MB") or str(DEFAULT_MEGABYTES)
        if not megabytes.isdecimal():
            raise SourceError(f"WHEELGATE_CACHE_MB is a whole number of megabytes, not {megabytes!r}")
        self._limit = int(megabytes) * 10**6

    def open(self, sha256: str) -> BinaryIO | None:
        """The file with that digest, if an intact copy is cached."""
        if not _OWN_FILE.fullmatch(sha256):
            return None
        path = self.folder / sha256
        try:
            file = path.open("rb")
            is_intact = hashlib.file_digest(file, "sha256").hexdigest() == sha256
        except OSError:
            return None
        file.seek(0) if is_intact else file.close()
        with suppress(OSError):
            os.utime(path) if is_intact else path.unlink()
        return file if is_intact else None

    def add(self, sha256: str, fill: Callable[[BinaryIO], object]) -> BinaryIO:
        """`fill` writes and verifies a file. If it ends well, that becomes the entry, and is given open."""
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self.folder / f"{os.urandom(8).hex()}.part"
        try:
            with path.open("x+b") as file:
                fill(file)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        # Windows renames no open file, and replaces none. The part is still good for this run.
        with suppress(OSError):
            path = path.replace(self.folder / sha256)
        entry = path.open("rb")
        self._prune()
        return entry

    def _prune(self) -> None:
        """Drop what killed runs left behind, then the least recently used entries."""
        entries = []
        for path in self.folder.iterdir():
            with suppress(OSError):
                if _OWN_FILE.fullmatch(path.name):
                    status = path.stat()
                    entries.append((status.st_mtime, status.st_size, path))
        total = 0
        for used, size, path in sorted(entries, reverse=True):
            if path.suffix == ".part":
                unwanted = time.time() - used > _ABANDONED_AFTER_SECONDS
            else:
                unwanted = total + size > self._limit
                total += 0 if unwanted else size
            if unwanted:
                with suppress(OSError):
                    path.unlink()
