"""Finds the sdists that sources name. Only `probe` builds them."""

import glob
import hashlib
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from packaging.utils import parse_sdist_filename

from wheelgate.errors import SourceError
from wheelgate.sources.parse_source import parse_source
from wheelgate.wheel.archive import METADATA, SIZE_LIMITS


def split_sdists(sources: Sequence[str], kept: Collection[Path] = ()) -> tuple[list[str], list[Path]]:
    """The sources of wheels, and the sdists. A folder or glob may give both, and `kept` count as wheels."""
    wheels, sdists = [], []
    for source in sources:
        found = [] if Path(source) in kept else sdists_in(source)
        sdists += found
        if not found or _has_wheels_too(source):
            wheels.append(source)
    return wheels, list({each.resolve(): each for each in sdists}.values())


def sdists_in(source: str) -> list[Path]:
    """In a file, folder or glob."""
    path = os.path.expanduser(source)
    named = [path] if os.path.exists(path) else glob.glob(path.replace("[", "[[]"), recursive=True)
    files = (file for each in map(Path, named) for file in (each.iterdir() if each.is_dir() else [each]))
    return sorted(set(filter(_is_sdist, files)))


def pkg_info(sdist: Path) -> bytes | None:
    """None if it has none, or is damaged: its build then says how."""
    import tarfile
    import zlib

    try:
        with tarfile.open(sdist, "r|gz") as archive:
            for member in archive:
                is_wanted = Path(member.name).parts[1:] == ("PKG-INFO",) and member.isfile()
                if (
                    is_wanted
                    and member.size <= SIZE_LIMITS[METADATA]
                    and (file := archive.extractfile(member))
                ):
                    return file.read()
    except (tarfile.TarError, zlib.error, EOFError):
        pass
    return None


def _is_sdist(path: Path) -> bool:
    if not path.name.endswith(".tar.gz") or path.name.startswith("._"):
        return False
    try:
        parse_sdist_filename(path.name)
    except ValueError:
        return False
    return path.is_file()


def _has_wheels_too(source: str) -> bool:
    if os.path.isfile(os.path.expanduser(source)):
        return False
    try:
        parse_source(source)
    except SourceError:
        return False
    return True


def sdist_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
