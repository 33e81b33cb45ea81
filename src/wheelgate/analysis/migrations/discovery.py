"""Finds a wheel's migrations. Nothing is parsed here, so one with a syntax error is found too."""

import re
from collections.abc import Iterator
from typing import Literal

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.migrations.naming import DIALECTS, SqlName, is_sql, sql_names
from wheelgate.analysis.source import Source
from wheelgate.analysis.visibility import is_side_material
from wheelgate.globs import matches_any
from wheelgate.memo import once

# `other` is a file that only the policy calls a migration.
Kind = Literal["alembic", "django", "yoyo", "sql", "other"]

_FIXTURE_FOLDER = (
    r"tests?|.*_tests|unittests|e2e|test_?(apps?|project|data|utils|migrations.*)"
    r"|(project|app)_template|__\w+__|.*\{\{.*"
)
# These are also fair names for a Django app.
_SAMPLE_FOLDERS = frozenset(
    {"fixtures", "template", "templates", "example", "examples", "samples", "testing", "scaffold"}
)
_MIGRATION_FOLDER = r"migrat|(^|[/_])(upgrades?|deltas?|evolutions|changelogs?|flyway|yoyo|dbmate)(/|$)"
_DATABASE_FOLDERS = frozenset(
    {"sql", "db", "database", "schema", "schemas", "ddl", "versions", "updates", "patches", *DIALECTS}
)
_TOOL_MARKER = rb"(?im)^--\s*(migrate:up|\+goose up|\+migrate up|depends:|liquibase formatted)"
_TABLE_DDL = rb"(?i)\b(create|alter|drop|truncate)\s+(table|(unique\s+)?index)\b"
_LONG_STRING_OR_COMMENT = rb"(?s)#[^\r\n]*|\"{3}.*?\"{3}|'{3}.*?'{3}"


@once
def migration_paths(contents: Contents) -> frozenset[str]:
    """Every migration file, with rollback scripts and those that the policy ignores. None is ordinary code."""
    return frozenset(_recognised(contents))


def is_migration(contents: Contents, path: str) -> bool:
    """The same for one path. Ordinary code is ruled out without a search of the whole wheel."""
    if path not in contents:
        return False
    if (
        path.endswith(".py")
        and not contents.settings.migrations.paths
        and not _kind_of_python(contents, path)
    ):
        return False
    return path in migration_paths(contents)


@once
def migration_kinds(contents: Contents) -> dict[str, Kind]:
    """The tool that each migration is written for, in order of path."""
    ignored = contents.settings.migrations.ignore
    return {path: kind for path, kind in _recognised(contents).items() if not matches_any(path, ignored)}


@once
def _recognised(contents: Contents) -> dict[str, Kind]:
    settings = contents.settings.migrations
    named = [path for path in contents.paths if matches_any(path, settings.paths)] if settings.paths else []
    kinds: dict[str, Kind] = {
        path: "sql" if is_sql(path) else _kind_of_python(contents, path) or "other"
        for path in named
        if not matches_any(path, settings.ignore)
    }
    for path, kind in (*_python_migrations(contents), *_sql_migrations(contents)):
        if not is_fixture(contents, path):
            kinds[path] = kind
    return {path: kinds[path] for path in sorted(kinds) if not path.endswith(("/__init__.py", ".pyc"))}


@once
def script_names(contents: Contents) -> dict[str, SqlName]:
    """What the name of each SQL file says, be it a migration or not."""
    return sql_names([path for path in contents.paths if is_sql(path)])


def _python_migrations(contents: Contents) -> Iterator[tuple[str, Kind]]:
    sources = [path for path in contents.paths if path.endswith(".py")]
    placed = [path for path in sources if "migrat" in path.lower() or path.rpartition("/")[2][:1].isdigit()]
    for path in {*contents.containing(b"down_revision", sources), *placed}:
        if kind := _kind_of_python(contents, path):
            yield path, kind


def _kind_of_python(contents: Contents, path: str) -> Kind | None:
    needles = (b"down_revision", b"class Migration", b"yoyo")
    if not path.endswith(".py") or not any(contents.containing(needle, [path]) for needle in needles):
        return None
    filename = path.rpartition("/")[2]
    kind = contents.fact(path, _kind_by_content, filename[0].isdigit())
    # Django's loader passes over these names.
    return None if kind == "django" and filename[0] in "_~" else kind


def _kind_by_content(source: Source, numbered: bool) -> Kind | None:
    code = re.sub(_LONG_STRING_OR_COMMENT, b"", source.content.removeprefix(b"\xef\xbb\xbf"))
    code = code.replace(b"\r", b"\n")

    def has(pattern: bytes) -> bool:
        return re.search(pattern, code, re.MULTILINE) is not None

    assigned = rb"^(?:\w[^\n(]*[;,] *)?%s *(?:, *\w+ *)*[:=]"
    if has(assigned % b"revision") and has(assigned % b"down_revision"):
        return "alembic"
    if has(rb"^class Migration *\("):
        declares = has(rb"^[ \t]+(operations|dependencies|replaces) *[:=]")
        if (numbered or declares) if has(rb"\bdjango\b") else (numbered and declares):
            return "django"
    if has(rb"^(from|import) yoyo\b") and has(rb"^(steps *[:=]|(yoyo\.)?(step|group|transaction)\()"):
        return "yoyo"
    return None


def _sql_migrations(contents: Contents) -> Iterator[tuple[str, Kind]]:
    names = script_names(contents)
    with_rollback = {name.pair for name in names.values() if name.is_rollback}
    doubtful = []
    for path, name in names.items():
        folder = name.folder.lower()
        placed = re.search(_MIGRATION_FOLDER, folder)
        evident = name.is_distinctive or (placed and (name.version or name.pair in with_rollback))
        if evident or ((placed or name.version) and contents.containing(re.compile(_TOOL_MARKER), [path])):
            yield path, "sql"
        elif name.version and folder.rpartition("/")[2] in _DATABASE_FOLDERS:
            doubtful.append(path)
    # Numbered files under `sql/` may be mere queries. They are a series if one of them is DDL.
    if doubtful:
        series = {names[path].folder for path in contents.containing(re.compile(_TABLE_DDL), doubtful)}
        yield from ((path, "sql") for path in doubtful if names[path].folder in series)


def is_fixture(contents: Contents, path: str) -> bool:
    """Only folders decide: `0007_ab_test.py` is a fine name for a migration."""
    folders = path.split("/")[:-1]
    if is_side_material(path) or path.startswith(("test/", "tests/")):
        return True
    # Any other name is fair for the top-level package.
    for depth, folder in enumerate(folders[1:], 2):
        if re.fullmatch(_FIXTURE_FOLDER, folder):
            return True
        if folder in _SAMPLE_FOLDERS and "/".join([*folders[:depth], "apps.py"]) not in contents:
            return True
    return False
