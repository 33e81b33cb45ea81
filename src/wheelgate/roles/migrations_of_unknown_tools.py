"""Finds the scripts that look like migrations, though no tool that we know would load them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from wheelgate.python.index.index import index_of
from wheelgate.python.summary.model import Function
from wheelgate.roles.sql_names import DATABASE_FOLDERS, changes_tables, is_sql
from wheelgate.wheel.contents import Contents

# The functions by which the tools run a script, and undo it.
WAYS_UP = ("upgrade", "up", "migrate", "forward", "forwards", "apply", "run_upgrade", "run_create", "run")
WAYS_DOWN = ("downgrade", "down", "rollback", "backward", "backwards", "revert")

_HINT = re.compile(r"migrat|upgrade|change|liquibase|evolutions|delta|sql|/db/|database", re.IGNORECASE)
# The script's own folder, or one of the two above it.
_FOLDER = (
    r"(?:^|[/_.-])(?:migrations|(?<=/)(?:migration|migrate|upgrades|evolutions))"
    r"(?:[_.-][^/]*)?(?:/[^/]+){0,2}$"
)
_VERSION = r"^(?:[a-z]|migrat[a-z]+|upgrade|update|rev|schema|version)?[_-]?\d|(?<![a-z\d])\d{3}|\d_?to_?v?\d"
_SERIAL = r"(?<![a-z\d])0\d\d"
_TEMPLATE = r"\.(?:j2|jinja2?|tmpl|tpl|template|mako|in)(?=\.|$)"
_UPGRADE = r"(?<![a-z])(?:upgrade|migrat)|\d[_-]?(?:to|--)[_-]?v?\d"
_NOT_FORWARD = r"(?:^|[/_.-])(?:down|downgrade|undo|rollback|revert|verify)(?:[/.]|[_-]v?\d)"
# A picture of the whole database, or a pattern for new scripts.
_NO_SCRIPT = r"(?:\w+_)?(?:schema|structure|template)\.|_|\.|env\.py|script\.py"
# Named after the job, and not after one change. In a folder for one version, such a name is a script's.
_RUNNER = (
    r"/(?:migrat[a-z]+|upgrades)/(?:migrat(?:e|or|ions?)|upgrader?|runner|manager|main|cli|base|utils?)\.py$"
)
_OTHER_LANGUAGES = (".js", ".ts", ".sh", ".cql", ".cypher", ".edgeql", ".surql", ".ddl", ".hcl")
_DATA = (".xml", ".yaml", ".yml", ".json")
_CHANGE_SET = rb"(?s)databaseChangeLog.*?changeSet"


def likely_scripts(contents: Contents, known: Collection[str]) -> Iterator[str]:
    """`known` are the migrations of the tools that we do know."""
    homes = {path.rpartition("/")[0] for path in known if path.endswith(".py")}
    # Django loads bytecode that has no source, and Alembic can be told to.
    compiled = (path for path in contents.paths if path.endswith(".pyc") and path[:-1] not in contents)
    yield from (path for path in compiled if path.rpartition("/")[0] in homes and "/__init__." not in path)
    folders = defaultdict(list)
    for path in filter(_HINT.search, contents.paths):
        folder, _, filename = path.rpartition("/")
        if not (re.match(_NO_SCRIPT, filename) or "__pycache__" in folder):
            folders[folder].append(path)
    for folder, paths in folders.items():
        others = [path for path in paths if path not in known and not re.search(_NOT_FORWARD, path.lower())]
        is_placed = re.search(_FOLDER, folder.lower()) is not None
        yield from (path for path in others if _is_sql_script(contents, path, is_placed))
        yield from contents.containing(_CHANGE_SET, [path for path in others if path.endswith(_DATA)])
        if is_placed:
            # Beside a tool's own migrations lie their helpers and data.
            has_tool = folder in homes
            yield from (path for path in others if _is_numbered_script(path, has_tool))
            yield from (
                () if has_tool or f"{folder}/env.py" in contents else _with_entry_points(contents, others)
            )


def _is_sql_script(contents: Contents, path: str, is_placed: bool) -> bool:
    folder, _, filename = path.lower().rpartition("/")
    if not is_sql(re.sub(_TEMPLATE, "", filename)):
        return False
    is_numbered = re.search(_VERSION, filename) is not None
    is_named = re.search(_UPGRADE, filename) is not None
    parent = folder.rpartition("/")[2]
    may_be = (
        is_named or (is_numbered and parent in DATABASE_FOLDERS) or re.search(_SERIAL, f"{parent}/{filename}")
    )
    is_plain = is_placed or (is_named and is_numbered)
    return is_plain or bool(may_be and contents.fact(path, changes_tables))


def _is_numbered_script(path: str, has_tool: bool) -> bool:
    folder, _, filename = path.lower().rpartition("/")
    is_direct = "migrat" in folder.rpartition("/")[2]
    suffixes = (".py", *_OTHER_LANGUAGES * is_direct, *_DATA * (is_direct and not has_tool))
    return filename.endswith(suffixes) and re.search(_VERSION, filename) is not None


def _functions(contents: Contents, path: str) -> set[str]:
    return {each.name for each in index_of(contents).summary(path).bindings if isinstance(each, Function)}


def _with_entry_points(contents: Contents, paths: list[str]) -> list[str]:
    """A runner has an `upgrade` too, so a script needs its way down, or a folder full of its like."""
    sources = [path for path in paths if path.endswith(".py") and not re.search(_RUNNER, path)]
    names = {path: _functions(contents, path) for path in sources}
    ups = [path for path, bound in names.items() if any(name in bound for name in WAYS_UP if name != "run")]
    return [
        path for path in ups if len(ups) * 2 > len(sources) or any(name in names[path] for name in WAYS_DOWN)
    ]
