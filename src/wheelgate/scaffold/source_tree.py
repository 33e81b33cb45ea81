"""Finds what there is to guard in a source tree: packages, migrations, interfaces and version constants."""

import os
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from wheelgate.errors import BadWheelError
from wheelgate.python.index.index import index_of
from wheelgate.roles.migrations import migration_kinds, migration_paths
from wheelgate.roles.sql_names import is_sql
from wheelgate.roles.visibility import is_private, is_product
from wheelgate.scaffold.import_root import wheel_modules
from wheelgate.scaffold.project_metadata import ProjectMetadata
from wheelgate.scaffold.publishing import Publishing
from wheelgate.scaffold.version_constants import version_constants
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.contents import Contents, FactCache
from wheelgate.wheel.requirements import Need

_NOT_SOURCE = frozenset({"build", "dist", "node_modules", "site-packages"})
_MAX_FILE_BYTES = 1_000_000
_FRAMEWORKS = {
    "command-changed": ("click", "rich_click", "asyncclick", "cloup", "typer", "argparse", "configargparse"),
    "route-changed": ("fastapi", "starlette", "flask"),
}


class SourceTree(NamedTuple):
    """`migrations` are folders, and `interface_rules` the rules that guard the interfaces found."""

    packages: list[str]
    migrations: list[str]
    interface_rules: list[str]
    constants: list[str]
    # The tools that the migrations are written for.
    migration_tools: set[str]


def read_source_tree(top: Path, projects: Sequence[ProjectMetadata], publishing: Publishing) -> SourceTree:
    """`projects` lie in the folder `top` or below it."""
    tree = SourceTree([], [], [], [], set())
    for project in (each for each in projects if each.has_build_file):
        release = publishing.found.get(project.name or "")
        # The result only adds to a policy that works without it, so a tree over the limits is no error.
        with suppress(BadWheelError), _as_wheel(project.folder) as contents:
            modules = wheel_modules(contents, project.name or "", release.paths if release else [])
            packages = {name.partition(".")[0] for name in modules}
            required = {Need(line).name.partition("-")[0] for line in (release or project).requirements}
            tree.packages.extend(name for name in packages if not is_private(name))
            tree.constants.extend(version_constants(contents, modules, required - packages))
            tree.interface_rules.extend(_interface_rules(contents, project.has_scripts))
            for path in migration_paths(contents):
                tree.migrations.append(Path(os.path.relpath(project.folder / path, top)).parent.as_posix())
                tree.migration_tools.add(migration_kinds(contents)[path])
    return SourceTree(
        sorted(set(tree.packages)),
        sorted(set(tree.migrations)),
        sorted(set(tree.interface_rules)),
        tree.constants,
        tree.migration_tools,
    )


@contextmanager
def _as_wheel(project: Path) -> Iterator[Contents]:
    """Zips the sources into a temporary wheel, so that the rules' own discovery can be used."""
    with tempfile.TemporaryFile() as stream:
        with zipfile.ZipFile(stream, "w") as archive:
            archive.writestr("tree-0.dist-info/METADATA", "Name: tree\nVersion: 0\n")
            for path in _sources(project):
                with suppress(OSError, UnicodeError):
                    archive.writestr(path.relative_to(project).as_posix(), path.read_bytes())
        with closing(Wheel("tree-0-py3-none-any.whl", stream)) as wheel:
            yield Contents(wheel, Settings(), FactCache())


def _interface_rules(contents: Contents, has_scripts: bool) -> Iterator[str]:
    graph = index_of(contents).graph
    for rule, frameworks in _FRAMEWORKS.items():
        sites = (site for name in frameworks for site in graph.importers(name))
        if (has_scripts or rule != "command-changed") and any(
            is_product(contents, site.path) for site in sites
        ):
            yield rule
    if any(path.endswith(("_pb2.py", ".proto")) and is_product(contents, path) for path in contents.paths):
        yield "protobuf-changed"


def _sources(project: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(project):
        subfolders[:] = [
            name
            for name in subfolders
            if not (name.startswith(".") or name.endswith((".dist-info", ".data")) or name in _NOT_SOURCE)
            and not Path(folder, name, "pyproject.toml").exists()  # Another project, such as a member.
        ]
        for path in (
            Path(folder, name) for name in names if name.endswith((".py", ".proto")) or is_sql(name)
        ):
            if path.is_file() and path.stat().st_size <= _MAX_FILE_BYTES:
                yield path
