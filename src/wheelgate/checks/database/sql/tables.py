"""CREATE TABLE and ALTER TABLE, clause by clause, so that one strange clause cannot hide a DROP beside it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from wheelgate.checks.database import steps
from wheelgate.checks.database.sql.expressions import constraint_step, filling_of, is_conversion
from wheelgate.checks.database.sql.text import (
    NAME,
    NAME_PART,
    clauses,
    first_parenthesised,
    has,
    name_parts,
    outer,
)
from wheelgate.checks.database.steps import Column, Step
from wheelgate.python.evaluator.values import HOLE

IF_EXISTS = r"(?:IF (?:NOT )?EXISTS )?"
_COLUMN = rf"(?:COLUMN )?{IF_EXISTS}({NAME_PART})"
CONSTRAINT = (
    rf"(?:CONSTRAINT {IF_EXISTS}({NAME_PART}) )?"
    r"(PRIMARY KEY|UNIQUE|FOREIGN KEY|CHECK|EXCLUDE(?= USING| ?\()|(?:FULLTEXT|SPATIAL)(?= KEY| INDEX)"
    # `key varchar(20)` is a column, and `KEY name (a)` an index.
    rf"|(?:INDEX|KEY)(?= ?(?:{NAME_PART} ?)?\((?!\d)))\b"
)
NULLS_CLASH = "PRIMARY KEY|NULLS NOT DISTINCT"
_TABLE_SETTING = (
    r"OWNER TO|(?:RE)?SET ?\(|SET (?:TABLESPACE|(?:UN)?LOGGED|WITHOUT)|(?:EN|DIS)ABLE |(?:NO )?FORCE\b|CLUSTER ON"
    r"|REPLICA IDENTITY|ALTER (?:CONSTRAINT|INDEX)|ATTACH PARTITION|ADD PARTITION|COMMENT\b"
    r"|ENGINE\b|AUTO_INCREMENT\b|ROW_FORMAT\b|(?:DEFAULT |CONVERT TO )?(?:CHARACTER SET|CHARSET|COLLATE)\b"
)


def match(pattern: str, text: str) -> re.Match[str] | None:
    return re.match("(?is)" + pattern, text)


def table_name(text: str) -> str:
    *schema, table = name_parts(text) or [HOLE]
    return steps.qualified(".".join(schema), table)


def bare(name: str | None) -> str:
    return name_parts(name)[-1] if name else ""


def column_list(text: str) -> tuple[str, ...]:
    """The columns in the first parentheses. An expression is kept as it is written."""
    listed = clauses(first_parenthesised(text))
    plain = rf"({NAME_PART})(?: ?\(\d+\))?(?: [\w\" ]+)?$"
    return tuple(bare(found[1]) if (found := match(plain, each)) else each for each in listed)


def create_table(table: str, rest: str, dialect: str) -> Iterator[Step]:
    columns, unique, strict = [], [], []
    for clause in clauses(first_parenthesised(rest)) if rest.lstrip().startswith("(") else []:
        if constraint := match(CONSTRAINT, clause):
            if constraint[2].upper() in ("PRIMARY KEY", "UNIQUE"):
                unique.append(column_list(clause))
                strict += [unique[-1]] if has(NULLS_CLASH, clause) else []
        elif (found := match(rf"({NAME_PART})(.*)", clause)) and found[1].upper() != "LIKE":
            columns.append(_column(found[1], found[2], dialect) or Column(bare(found[1]), nullable=None))
    yield steps.CreateTable(table, tuple(columns), tuple(unique), tuple(strict))


def alter_table(table: str, actions: str, dialect: str) -> Iterator[Step]:
    verb = ""
    for clause in clauses(actions):
        # SQL Server lists several columns after one ADD or DROP COLUMN.
        read = _action(table, clause, dialect)
        if read is None and verb:
            read = _action(table, f"{verb} {clause}", dialect)
        elif found := match("ADD|DROP", clause):
            verb = found[0]
        yield from [steps.Unread(table, f"ALTER TABLE {table} {clause}")] if read is None else read


def _action(table: str, clause: str, dialect: str) -> list[Step] | None:
    if match("VALIDATE CONSTRAINT", clause):
        return [steps.AddCheck(table, f"validates a constraint of `{table}`")]
    if match(_TABLE_SETTING, clause):
        return [steps.Other(table, f"changes a setting of `{table}`")]
    if match(r"(?:ALGORITHM|LOCK)\b", clause):
        return []
    if found := match(r"(?:WITH (?:NO)?CHECK )?ADD\b ?(.*)", clause):
        return _add(table, found[1], dialect)
    if found := match(r"DROP (.*)", clause):
        return _drop(table, found[1])
    if found := match(r"RENAME (.*)", clause):
        return _rename(table, found[1])
    if found := match(rf"SET SCHEMA ({NAME_PART})", clause):
        return [steps.RenameTable(table, steps.qualified(bare(found[1]), table.rpartition(".")[2]))]
    if found := match(rf"ALTER {_COLUMN} (.*)", clause):
        return _alter(table, bare(found[1]), found[2], dialect)
    if found := match(rf"MODIFY {_COLUMN} (.*)", clause):
        return _redefine(table, bare(found[1]), found[2], dialect)
    if found := match(rf"CHANGE {_COLUMN} ({NAME_PART}) (.*)", clause):
        old, new = bare(found[1]), bare(found[2])
        renamed = [steps.RenameColumn(table, old, new)] if old.lower() != new.lower() else []
        return [*renamed, *(_redefine(table, new, found[3], dialect) or [steps.Unread(table, clause)])]
    return None


def _add(table: str, what: str, dialect: str) -> list[Step] | None:
    if found := match(CONSTRAINT, what):
        kind = found[2].lower()
        inline = match(rf" (?:KEY |INDEX )?({NAME_PART}) ?\(", what[found.end() :])
        name = bare(found[1] or (inline and inline[1]))
        if kind in ("primary key", "unique") and has("USING INDEX", what) and not column_list(what):
            return [steps.Other(table, f"turns a unique index of `{table}` into a constraint")]
        if kind in ("primary key", "unique"):
            return [steps.AddUnique(table, name, column_list(what), nulls_clash=has(NULLS_CLASH, what))]
        if kind in ("foreign key", "check", "exclude"):
            condition = first_parenthesised(what)
            return [constraint_step(table, kind, condition, not has("NOT VALID|NOT ENFORCED", what))]
        return [steps.AddIndex(table, name, column_list(what), blocks_writes=False)]
    if match(r"(?:COLUMN ?)?\(", what):
        listed = clauses(first_parenthesised(what))
        return [step for each in listed for step in _add(table, each, dialect) or [steps.Unread(table, each)]]
    if (found := match(rf"(?!CONSTRAINT ){_COLUMN}(.*)", what)) and (
        column := _column(found[1], found[2], dialect)
    ):
        return [steps.AddColumn(table, column, bool(match("(?:COLUMN )?IF NOT EXISTS ", what)))]
    return None


def _drop(table: str, what: str) -> list[Step] | None:
    if found := match(
        rf"(CONSTRAINT|FOREIGN KEY|CHECK|INDEX|KEY) {IF_EXISTS}(?!CASCADE$)({NAME_PART})", what
    ):
        noun = "index" if found[1].upper() in ("INDEX", "KEY") else "constraint"
        return [steps.DropConstraint(table, bare(found[2]), noun)]
    if match("PRIMARY KEY", what):
        return [steps.Other(table, f"drops the primary key of `{table}`")]
    if match("PARTITION ", what):
        return [steps.ChangeRows(table, "deletes")]
    if found := match(rf"{_COLUMN}(?: CASCADE| RESTRICT)?$", what):
        return [steps.DropColumn(table, bare(found[1]))]
    return None


def _rename(table: str, what: str) -> list[Step] | None:
    if found := match(rf"(CONSTRAINT|INDEX|KEY) ({NAME_PART}) TO ", what):
        return [steps.Other(table, f"renames {found[1].lower()} `{bare(found[2])}`")]
    if found := match(rf"{_COLUMN} TO ({NAME_PART})$", what):
        return [steps.RenameColumn(table, bare(found[1]), bare(found[2]))]
    if found := match(rf"(?:TO |AS )?({NAME})$", what):
        to = table_name(found[1])
        return [steps.RenameTable(table, to if "." in to else steps.qualified(table.rpartition(".")[0], to))]
    return None


def _alter(table: str, name: str, what: str, dialect: str) -> list[Step] | None:
    if found := match(r"(SET|DROP) NOT NULL$", what):
        return [steps.AlterColumn(table, name, nullable=found[1].upper() == "DROP")]
    if found := match(r"(SET|DROP) DEFAULT\b( NULL$)?", what):
        is_set = found[1].upper() == "SET" and not found[2]
        return [steps.AlterColumn(table, name, has_default=is_set, fills=filling_of(what[found.end() :]))]
    if found := match(r"(?:SET DATA )?TYPE (.*)", what):
        using = re.search(r"(?i) USING\b", outer(found[1]))
        column = _column(name, found[1][: using.start()] if using else found[1], dialect)
        is_converted = bool(using and is_conversion(found[1][using.end() :], name))
        return [steps.AlterColumn(table, name, column.type if column else HOLE, is_converted=is_converted)]
    if match(r"(?:SET|RESET|RESTART|ADD GENERATED|DROP IDENTITY|DROP EXPRESSION)\b", what):
        return [steps.Other(table, f"changes a setting of `{table}.{name}`")]
    return _redefine(table, name, what, dialect or "tsql")


def _redefine(table: str, name: str, definition: str, dialect: str) -> list[Step] | None:
    if (column := _column(name, definition, dialect or "mysql")) is None:
        return None
    altered = steps.AlterColumn(table, name, column.type or None, column.nullable, column.has_default or None)
    altered = replace(altered, is_mysql=dialect in ("", "mysql"))
    unique = steps.AddUnique(table, "", (name,), nulls_clash=column.nulls_clash)
    return [altered, unique] if column.unique else [altered]


def _column(name: str, definition: str, dialect: str) -> Column | None:
    from wheelgate.checks.database.sql.columns import parse_column

    definition = re.sub(rf"(?i) (?:FIRST|AFTER {NAME_PART})$", "", definition).strip()
    column = parse_column(definition, dialect) if definition else Column("")
    if column and HOLE in outer(definition) and not column.has_default:
        column = replace(column, nullable=None)
    return column and replace(column, name=bare(name) if match(f"{NAME_PART}$", name) else name)
