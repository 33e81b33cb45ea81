"""Finds the migrations in a source tree."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from wheelgate.analysis.contents import Contents, FactStore
from wheelgate.analysis.migrations.discovery import migration_paths
from wheelgate.analysis.migrations.naming import is_sql
from wheelgate.errors import BadWheelError
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel

_NOT_SOURCE = frozenset({"build", "dist", "node_modules", "site-packages"})
_MAX_FILE_BYTES = 1_000_000


def migration_folders(project: Path) -> list[str]:
    """The sources are zipped into a makeshift wheel, so that the answer is the one that the rules give."""
    with tempfile.TemporaryFile() as stream:
        with zipfile.ZipFile(stream, "w") as archive:
            archive.writestr("tree-0.dist-info/METADATA", "Name: tree\nVersion: 0\n")
            for path in _sources(project):
                with suppress(OSError, UnicodeError):
                    archive.writestr(path.relative_to(project).as_posix(), path.read_bytes())
        try:
            with closing(Wheel("tree-0-py3-none-any.whl", stream)) as wheel:
                paths = migration_paths(Contents(wheel, Settings(), FactStore()))
        except BadWheelError:
            # The tree is no wheel, and the answer only fills in a comment.
            return []
    return sorted({path.rpartition("/")[0] or "." for path in paths})


def _sources(project: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(project):
        subfolders[:] = [
            name
            for name in subfolders
            if not (name.startswith(".") or name.endswith((".dist-info", ".data")) or name in _NOT_SOURCE)
        ]
        for path in (Path(folder, name) for name in names if name.endswith(".py") or is_sql(name)):
            if path.is_file() and path.stat().st_size <= _MAX_FILE_BYTES:
                yield path
