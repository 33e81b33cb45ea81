"""Writes a file whole or not at all."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from wheelgate.errors import WheelgateError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends well."""
    target = path.resolve()
    partial = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with partial.open("xb") as file:
            yield file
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
        with replacing(path) as file:
            file.writelines(pieces)
    except OSError as error:
        raise WheelgateError(f"cannot write {path}: {error.strerror or error}") from error
