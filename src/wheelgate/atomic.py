"""Writes a file whole or not at all."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from wheelgate.errors import WheelgateError


def _replace(path: Path, pieces: Iterable[bytes]) -> None:
    """The new file takes the place of `path` only once every piece is written."""
    target = path.resolve()
    partial = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with partial.open("xb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            partial.chmod(stat.S_IMODE(target.stat().st_mode))
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def is_stream(path: Path) -> bool:
    """A device or a pipe must be written to and not replaced. So must the file behind /dev/stdout."""
    return (path.exists() and not path.is_file()) or str(path).startswith(("/dev/std", "/dev/fd/"))


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    pieces = [content] if isinstance(content, bytes) else content
    try:
        if is_stream(path):
            with path.open("ab") as device:
                device.writelines(pieces)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        _replace(path, pieces)
    except OSError as error:
        raise WheelgateError(f"cannot write {path}: {error.strerror or error}") from error
