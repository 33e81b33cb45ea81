"""Alembic's revision graphs. A folder is a chain, unless its revisions descend from another folder's."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from posixpath import dirname

from wheelgate.checks.database.graph import Chain, Node, arranged
from wheelgate.checks.database.headers import AlembicHeader, alembic_header
from wheelgate.python.evaluator.values import HOLE
from wheelgate.wheel.contents import Contents


def alembic_chains(contents: Contents, paths: list[str]) -> Iterator[Chain]:
    headers = {path: alembic_header(contents, path) for path in paths}
    groups, shared = _grouped(headers)
    names = {name for header in headers.values() for name in (header.revision, *header.labels)}
    for members in groups:
        by_name = {name: path for path in members for name in headers[path].labels}
        by_name |= {headers[path].revision: path for path in members}
        by_name.pop(HOLE, None)
        nodes, cyclic = arranged(_node(path, headers[path], by_name, shared, names) for path in members)
        yield Chain("alembic", nodes, cyclic=[node for node in nodes if node.path in cyclic])


def _node(
    path: str, header: AlembicHeader, by_name: dict[str, str], shared: set[tuple[str, str]], names: set[str]
) -> Node:
    """`depends_on` may name a revision or a branch anywhere in the wheel, and `names` are all of those."""
    needed = [name for name in header.depends_on if name not in names and HOLE not in name]
    elsewhere = [name for name in header.parents if name not in by_name and HOLE not in name]
    return Node(
        path,
        path if HOLE in header.revision else header.revision,
        parents=[by_name[name] for name in header.parents if name in by_name],
        after=[by_name[name] for name in header.depends_on if name in by_name],
        missing=[name for name in elsewhere if (dirname(path), name) not in shared] + needed,
        labels=header.labels,
        has_unknown_id=HOLE in header.revision,
        has_unknown_parent=any(HOLE in name for name in header.parents),
    )


def _grouped(headers: dict[str, AlembicHeader]) -> tuple[list[list[str]], set[tuple[str, str]]]:
    """The paths of each chain, and each (folder, id) whose parent lies in a trunk that other chains share.

    Folders that use the same id are separate chains, and never lend each other a parent.
    """
    ids: dict[str, set[str]] = defaultdict(set)
    homes: dict[str, list[str]] = defaultdict(list)
    for path, header in headers.items():
        ids[dirname(path)].add(path if HOLE in header.revision else header.revision)
        homes[header.revision].append(dirname(path))
    group = {folder: [folder] for folder in ids}
    shared = set()
    for path, header in headers.items():
        folder = dirname(path)
        for parent in header.parents:
            if parent == HOLE or parent in ids[folder]:
                continue
            lenders = [home for home in homes.get(parent, ()) if ids[home].isdisjoint(ids[folder])]
            home = max(lenders, key=partial(_nearness, folder), default=folder)
            ours, theirs = group[folder], group[home]
            if ours is theirs:
                continue
            if all(ids[one].isdisjoint(ids[other]) for one in theirs for other in ours):
                ours += theirs
                group |= dict.fromkeys(theirs, ours)
            else:
                shared.add((folder, parent))
    members = defaultdict(list)
    for path in headers:
        members[group[dirname(path)][0]].append(path)
    return list(members.values()), shared


def _nearness(folder: str, other: str) -> int:
    return sum(ours == theirs for ours, theirs in zip(folder.split("/"), other.split("/"), strict=False))
