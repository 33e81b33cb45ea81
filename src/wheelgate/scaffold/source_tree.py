"""Finds the migrations and the interfaces in a source tree."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from wheelgate.errors import BadWheelError
from wheelgate.python.index.index import index_of
from wheelgate.roles.examples import is_side_material
from wheelgate.roles.migrations import migration_paths
from wheelgate.roles.sql_names import is_sql
from wheelgate.roles.tests import is_test_code
from wheelgate.roles.vendored import is_vendored
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.contents import Contents, FactCache

_NOT_SOURCE = frozenset({"build", "dist", "node_modules", "site-packages"})
_MAX_FILE_BYTES = 1_000_000
_FRAMEWORKS = {
    "command-changed": ("click", "rich_click", "asyncclick", "cloup", "typer", "argparse", "configargparse"),
    "route-changed": ("fastapi", "starlette", "flask"),
}


class SourceTree(NamedTuple):
    """The folders that hold migrations, and the rules that guard the interfaces found."""

    migrations: list[str]
    interface_rules: list[str]


def read_source_tree(project: Path, has_scripts: bool) -> SourceTree:
    """Zips the sources into a temporary wheel, so that the rules' own discovery can be used."""
    with tempfile.TemporaryFile() as stream:
        with zipfile.ZipFile(stream, "w") as archive:
            archive.writestr("tree-0.dist-info/METADATA", "Name: tree\nVersion: 0\n")
            for path in _sources(project):
                with suppress(OSError, UnicodeError):
                    archive.writestr(path.relative_to(project).as_posix(), path.read_bytes())
        try:
            with closing(Wheel("tree-0-py3-none-any.whl", stream)) as wheel:
                contents = Contents(wheel, Settings(), FactCache())
                folders = {path.rpartition("/")[0] or "." for path in migration_paths(contents)}
                return SourceTree(sorted(folders), list(_interface_rules(contents, has_scripts)))
        except BadWheelError:
            # The result only adds to a policy that works without it, so this is not worth an error.
            return SourceTree([], [])


def _interface_rules(contents: Contents, has_scripts: bool) -> Iterator[str]:
    graph = index_of(contents).graph
    for rule, frameworks in _FRAMEWORKS.items():
        sites = (site for name in frameworks for site in graph.importers(name))
        if (has_scripts or rule != "command-changed") and any(_is_own(contents, site.path) for site in sites):
            yield rule
    if any(path.endswith(("_pb2.py", ".proto")) and _is_own(contents, path) for path in contents.paths):
        yield "protobuf-changed"


def _is_own(contents: Contents, path: str) -> bool:
    return not (
        is_side_material(contents, path) or is_test_code(contents, path) or is_vendored(contents, path)
    )


def _sources(project: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(project):
        subfolders[:] = [
            name
            for name in subfolders
            if not (name.startswith(".") or name.endswith((".dist-info", ".data")) or name in _NOT_SOURCE)
        ]
        for path in (
            Path(folder, name) for name in names if name.endswith((".py", ".proto")) or is_sql(name)
        ):
            if path.is_file() and path.stat().st_size <= _MAX_FILE_BYTES:
                yield path
