"""What a SQL file's name, place and keywords say about it, by the conventions of the common migration tools."""

import re
from typing import NamedTuple

from wheelgate.decoding import decode

DIALECTS = {
    "postgres": "postgres",
    "postgresql": "postgres",
    "psql": "postgres",
    "pgsql": "postgres",
    "pg": "postgres",
    "cockroach": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
    "sqlite": "sqlite",
    "sqlite3": "sqlite",
    "mssql": "tsql",
    "sqlserver": "tsql",
    "oracle": "oracle",
    "duckdb": "duckdb",
    "clickhouse": "clickhouse",
}
DATABASE_FOLDERS = frozenset(
    {"sql", "db", "database", "schema", "schemas", "ddl", "versions", "updates", "patches", *DIALECTS}
)
_COMMENT_OR_STRING = r"(?s)--[^\r\n]*|/\*.*?(?:\*/|\Z)|'[^'\r\n]*'"
_TABLE_DDL = (
    r"\b(?:create|alter|drop|truncate|rename)\s+(?:or\s+replace\s+)?(?:(?:unique|unlogged|virtual)\s+)?"
    r"(?:table|index)\b\s*(?:if\s+(?:not\s+)?exists\s+)?([\w#]*)"
)
_TEMPORARY_TABLE = r"\btemp(?:orary)?\s+table\s+(?:if\s+not\s+exists\s+)?(\w+)"
_WRITE = r"\b(?:create|alter|drop|truncate|rename|insert|update|delete|merge)\s"
_UP = frozenset({"up", "upgrade", "do"})
_DOWN = frozenset({"down", "downgrade", "undo", "rollback", "revert"})
# Inside a folder that is itself one migration, as Prisma and Diesel lay them out.
_FOLDER_SCRIPTS = frozenset({"migration", *_UP, *_DOWN})

_FLYWAY = r"(?P<prefix>[VUB])(?P<version>\d+(?:[._]\d+)*)(?:__|$)"
_NUMBER = r"[vV]?(\d+(?:[._-]\d+(?![^\W_]))*[a-z]?(?![^\W_])|\d+)"


class SqlName(NamedTuple):
    # Two scripts of one folder, dialect and direction clash if they share it. Empty if there is none.
    version: str
    # The folder that holds the series.
    folder: str
    # The path without its direction, which a script shares with its rollback.
    pair: str
    # As the name spells it, such as `mariadb`.
    dialect: str
    is_rollback: bool
    # The name alone shows that this is a migration, wherever it lies.
    is_distinctive: bool
    is_repeatable: bool = False


def changes_tables(content: bytes) -> bool:
    """Whether a script has DDL for a table or index that outlasts it."""
    code = _code_in(content)
    temporary = set(re.findall(_TEMPORARY_TABLE, code))
    return any(name not in temporary and name[:1] != "#" for name in re.findall(_TABLE_DDL, code))


def only_reads(content: bytes) -> bool:
    return not re.search(_WRITE, _code_in(content))


def _code_in(content: bytes) -> str:
    return re.sub(_COMMENT_OR_STRING, " ", decode(content)).lower()


def is_sql(path: str) -> bool:
    stem, _, suffix = path.lower().rpartition(".")
    return suffix in ("sql", "psql", "pgsql") or (suffix in DIALECTS and stem.endswith(".sql"))


def _sql_name(path: str) -> SqlName:
    *folders, filename = path.split("/")
    first, *suffixes = filename.split(".")
    stem = ".".join([first, *(each for each in suffixes if not _is_tag(each.lower()))])
    tags = [each.lower() for each in suffixes]
    words = re.split(r"[_-]", stem.lower())
    if len(words) > 1 and words[-1] in DIALECTS:
        tags.append(words[-1])
    places = [word for folder in reversed(folders) for word in re.split(r"[_.-]", folder.lower())]
    dialect = next((word for word in (*tags, *places) if word in DIALECTS), "")
    folder = "/".join(folders)
    parent = folders[-1].lower() if folders else ""
    rollback = not _DOWN.isdisjoint([*tags, parent])

    if stem.lower() in _FOLDER_SCRIPTS and folders:
        numbered = parent[:1].isdigit()
        version = folders[-1] if numbered or stem == "migration" else ""
        return SqlName(version, "/".join(folders[:-1]), folder, dialect, stem.lower() in _DOWN, numbered)
    if flyway := re.match(_FLYWAY, stem):
        version = re.sub(r"(\.0)+$", "", _normalised(flyway["version"]))
        version = "B" + version if flyway["prefix"] == "B" else version
        undo = rollback or flyway["prefix"] == "U"
        return SqlName(version, folder, f"{folder}/{version}", dialect, undo, "__" in stem)
    home = "/".join(folders[:-1]) if parent in _UP | _DOWN else folder
    if stem.startswith("R__"):
        return SqlName("", folder, f"{home}/{stem}", dialect, rollback, True, is_repeatable=True)
    number = re.match(_NUMBER, stem)
    # Where the folder carries the version, the numbers inside it only order its scripts.
    version = stem if re.fullmatch(r"v?[\d._]+", parent) else _normalised(number[1]) if number else ""
    # An unfamiliar suffix, as in `001_users.spanner.sql`, names a dialect too.
    if not dialect and (variant := re.search(r"[A-Za-z]\.([a-z]+)$", stem)):
        dialect = variant[1]
    directed = not (_UP | _DOWN).isdisjoint(tags)
    return SqlName(version, folder, f"{home}/{stem}", dialect, rollback, directed and bool(number))


def _is_tag(suffix: str) -> bool:
    return suffix == "sql" or suffix in DIALECTS or suffix in _UP or suffix in _DOWN


def _normalised(version: str) -> str:
    return ".".join(part.lstrip("0") or "0" for part in re.split(r"[._-]", version))


def sql_names(paths: list[str]) -> dict[str, SqlName]:
    """`001_x_down.sql` is a rollback only beside `001_x_up.sql` or `001_x.sql`: think of `002_scale_down.sql`."""
    names = {path: _sql_name(path) for path in paths}
    forwards = {(name.pair, name.dialect) for name in names.values() if not name.is_rollback}
    for path, name in names.items():
        if ending := re.search(rf"[_-]({'|'.join(_DOWN)})$", name.pair):
            base, separator = name.pair[: ending.start()], ending[0][0]
            for pair in (base, *(base + separator + word for word in _UP)):
                if (pair, name.dialect) in forwards:
                    names[path] = name._replace(pair=pair, is_rollback=True)
    return names
