"""Finds a wheel's migrations, by their tools' rules and by the policy."""

import re
from collections.abc import Iterator
from typing import Literal

from wheelgate.globs import matches
from wheelgate.memo import once, once_each
from wheelgate.python.index.index import index_of
from wheelgate.roles.django_apps import is_django_app
from wheelgate.roles.examples import is_side_material
from wheelgate.roles.file_kinds import is_clutter, is_note
from wheelgate.roles.migrations_in_python import python_folders, tools_in
from wheelgate.roles.migrations_of_unknown_tools import likely_scripts
from wheelgate.roles.sql_names import DATABASE_FOLDERS, SqlName, changes_tables, is_sql, only_reads, sql_names
from wheelgate.roles.tests import is_test_code
from wheelgate.roles.vendored import is_vendored
from wheelgate.wheel.contents import Contents

# `other` is a file that only the policy calls a migration, and `likely` one that only looks like it.
Kind = Literal["alembic", "django", "yoyo", "sql", "other", "likely"]

_FIXTURE_FOLDER = (
    r"(?:(?:unit|integration|functional|system|e2e)_?)?tests?|e2e|test_?(?:apps?|project|data|utils|migrations.*)"
    r"|(?:project|app)_template|__\w+__|.*\{\{.*"
)
# These are also fair names for a part of the product.
_SAMPLE_FOLDER = r"fixtures|templates?|examples?|samples|testing|scaffold"
_MIGRATION_FOLDER = r"migrat|(^|[/_])(upgrades?|deltas?|evolutions|changelogs?|flyway|yoyo|dbmate)(/|$)"
_TOOL_MARKER = rb"(?im)^--\s*(migrate:up|\+goose up|\+migrate up|depends:|liquibase formatted)"
_NUMBERED = r"[vV]?\d(?![a-zA-Z]{2})"
_READING_MATTER = r"/(?:docs?|tutorials?|demos?|benchmarks?)/"
_NOT_SCRIPTS = ("/env.py", ".mako", ".ini", ".md", ".rst", ".pyi", "/py.typed")


@once
def migration_paths(contents: Contents) -> frozenset[str]:
    """Every certain migration, with rollback scripts and those that the policy ignores. None is ordinary code."""
    return frozenset(_recognised(contents))


def is_migration(contents: Contents, path: str) -> bool:
    """The same for one path. Ordinary code is ruled out without a search of the whole wheel."""
    if path not in contents:
        return False
    is_unnamed_code = path.endswith(".py") and not contents.settings.migrations.paths
    if is_unnamed_code and path not in tools_in(contents, path.rpartition("/")[0]):
        return False
    return path in migration_paths(contents)


@once
def migration_kinds(contents: Contents) -> dict[str, Kind]:
    """What the migration rules look at, with the tool that each is written for, in order of path."""
    likely = (path for path in likely_scripts(contents, _found(contents)) if not is_fixture(contents, path))
    kinds: dict[str, Kind] = {**dict.fromkeys(likely, "likely"), **_recognised(contents)}
    return {path: kinds[path] for path in sorted(kinds) if not _is_ignored(contents, path)}


def fixture_migrations(contents: Contents) -> list[str]:
    """Those that are left out only for the name of a folder that they lie under."""
    left_out = _found(contents).keys() - _recognised(contents).keys()
    return sorted(
        path for path in left_out if not (_is_ignored(contents, path) or is_test_code(contents, path))
    )


def is_named_by(glob: str, path: str) -> bool:
    """A glob whose last part has no wildcard, or that ends in a slash, may be a folder."""
    may_be_folder = not re.search(r"[*?][^/]*$", glob)
    return matches(path, glob) or (may_be_folder and matches(path, f"{glob.rstrip('/')}/**"))


def _is_ignored(contents: Contents, path: str) -> bool:
    return any(is_named_by(glob, path) for glob in contents.settings.migrations.ignore)


@once
def _found(contents: Contents) -> dict[str, Kind]:
    found: dict[str, Kind] = dict(_sql_migrations(contents))
    for folder in python_folders(contents):
        found |= tools_in(contents, folder)
    return found


@once
def _recognised(contents: Contents) -> dict[str, Kind]:
    found = _found(contents)
    kinds = {path: kind for path, kind in found.items() if not is_fixture(contents, path)}
    for glob in contents.settings.migrations.paths:
        for path in (path for path in contents.paths if is_named_by(glob, path)):
            # A folder also holds what its scripts come with.
            is_extra = is_note(path) or is_clutter(path) or path.endswith(_NOT_SCRIPTS)
            if (matches(path, glob) or not is_extra) and not _is_ignored(contents, path):
                kinds[path] = found.get(path, "sql" if is_sql(path) else "other")
    return {path: kinds[path] for path in sorted(kinds) if not path.endswith(("/__init__.py", ".pyc"))}


@once
def script_names(contents: Contents) -> dict[str, SqlName]:
    """What the name of each SQL file says, be it a migration or not."""
    return sql_names([path for path in contents.paths if is_sql(path)])


def dialect_of(contents: Contents, path: str) -> str:
    """As the script's name spells it. Empty if it names none, or the file is no SQL."""
    name = script_names(contents).get(path)
    return name.dialect if name else ""


@once
def pairs_with_rollback(contents: Contents) -> set[str]:
    return {name.pair for name in script_names(contents).values() if name.is_rollback}


def _sql_migrations(contents: Contents) -> Iterator[tuple[str, Kind]]:
    names = script_names(contents)
    with_rollback = pairs_with_rollback(contents)
    doubtful = []
    for path, name in names.items():
        folder = name.folder.lower()
        placed = re.search(_MIGRATION_FOLDER, folder)
        evident = name.is_distinctive or (placed and (name.version or name.pair in with_rollback))
        if evident or ((placed or name.version) and contents.containing(_TOOL_MARKER, [path])):
            yield path, "sql"
        elif name.version and (folder.rpartition("/")[2] in DATABASE_FOLDERS or _may_be_step(contents, path)):
            doubtful.append(path)
    # Numbered files may be mere queries. They are a series if one of them is DDL.
    series = {names[path].folder for path in doubtful if contents.fact(path, changes_tables)}
    yield from ((path, "sql") for path in doubtful if names[path].folder in series)


def _may_be_step(contents: Contents, path: str) -> bool:
    """For SQL in a folder whose name says nothing: it has a number of its own, and writes."""
    is_numbered = re.match(_NUMBERED, path.rpartition("/")[2])
    if not is_numbered or re.search(_READING_MATTER, path.lower()) or is_vendored(contents, path):
        return False
    return contents.fact(path, only_reads) is False


def is_fixture(contents: Contents, path: str) -> bool:
    """Only folders decide: `0007_ab_test.py` is a fine name for a migration."""
    is_stray = is_side_material(contents, path) or path.startswith(("test/", "tests/"))
    return is_stray or _holds_fixtures(contents, path.rpartition("/")[0])


@once_each
def _holds_fixtures(contents: Contents, folder: str) -> bool:
    above, _, name = folder.rpartition("/")
    if not above:  # Any name is fair for the top-level package.
        return False
    if _holds_fixtures(contents, above):
        return True
    if re.fullmatch(_FIXTURE_FOLDER, name):
        return name not in ("test", "tests") or not _is_app_in_use(contents, folder)
    is_suspect = re.fullmatch(_SAMPLE_FOLDER, name) or (
        name.endswith("_tests") and is_test_code(contents, folder)
    )
    return bool(is_suspect) and not (is_django_app(contents, folder) or _is_used(contents, folder))


def _is_app_in_use(contents: Contents, folder: str) -> bool:
    is_app = is_django_app(contents, folder) and not is_test_code(contents, folder)
    return is_app and _is_used(contents, folder)


def _is_used(contents: Contents, folder: str) -> bool:
    """Whether the product imports it. What tests import is no sign, since they import their fixtures."""
    sites = index_of(contents).graph.importers(folder.replace("/", "."))
    return any(site.on_load and not is_test_code(contents, site.path) for site in sites)
