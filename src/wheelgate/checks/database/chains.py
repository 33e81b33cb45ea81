"""Every chain of migrations in a wheel."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from posixpath import dirname

from wheelgate.checks.database.alembic.chains import alembic_chains
from wheelgate.checks.database.django.chains import django_chains
from wheelgate.checks.database.graph import Chain, Node, natural
from wheelgate.roles.migrations import Kind, migration_kinds, script_names
from wheelgate.wheel.contents import Contents


def chains_of(contents: Contents, shipped: Mapping[str, Kind] | None = None) -> list[Chain]:
    """A `shipped` migration that is damaged beyond recognition still holds its place in the chain."""
    kinds = {path: kind for path, kind in (shipped or {}).items() if path in contents}
    paths: dict[Kind, list[str]] = defaultdict(list)
    for path, kind in sorted((kinds | migration_kinds(contents)).items()):
        paths[kind].append(path)
    return [
        *alembic_chains(contents, paths["alembic"]),
        *django_chains(contents, paths["django"]),
        *_sql_chains(contents, paths["sql"]),
        *_folder_chains("yoyo", paths["yoyo"]),
        *_folder_chains("other", paths["other"]),
        *_folder_chains("likely", paths["likely"]),
    ]


def _sql_chains(contents: Contents, paths: list[str]) -> Iterator[Chain]:
    """A script's id holds its version, and whatever else lets two scripts share one."""
    names = script_names(contents)
    series = defaultdict(list)
    for path in sorted(paths, key=lambda path: (names[path].is_repeatable, natural(path))):
        name = names[path]
        # Numbered folders, as in `delta/80` and `delta/81`, carry on one series.
        root = re.sub(r"/v?[\d._]+$", "", name.folder)
        within = name.folder.removeprefix(root).lstrip("/")
        parts = [within, name.version or path.rpartition("/")[2], name.dialect, "down" * name.is_rollback]
        series[root].append(Node(path, " ".join(filter(None, parts))))
    yield from (Chain("sql", nodes) for nodes in series.values())


def _folder_chains(kind: Kind, paths: list[str]) -> Iterator[Chain]:
    folders = defaultdict(list)
    for path in sorted(paths, key=natural):
        folders[dirname(path)].append(Node(path, path.rpartition("/")[2]))
    yield from (Chain(kind, nodes) for nodes in folders.values())
