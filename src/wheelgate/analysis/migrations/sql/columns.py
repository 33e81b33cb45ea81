"""Column definitions, whose types and constraints vary most between dialects. sqlglot parses them.

Importing sqlglot takes longer than the rest of a check, so nothing imports this module at load time.
"""

import logging
from functools import lru_cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from wheelgate.analysis.migrations.column_types import spelled
from wheelgate.analysis.migrations.steps import HOLE, Column

# With no handler at all, its warnings would go to stderr.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())

_SELF_FILLING = (
    exp.AutoIncrementColumnConstraint,
    exp.ComputedColumnConstraint,
    exp.GeneratedAsIdentityColumnConstraint,
)


@lru_cache(maxsize=4096)
def parse_column(definition: str, dialect: str) -> Column | None:
    """What follows a column's name, as a Column without one. None if no dialect accepts it."""
    for each in dict.fromkeys([dialect or "postgres", "postgres", "mysql", "sqlite"]):
        try:
            parsed = sqlglot.parse_one(f"c {definition}", read=each, into=exp.ColumnDef)
        except (SqlglotError, RecursionError):
            continue
        if isinstance(parsed, exp.ColumnDef):
            return _column(parsed)
    return None


def _column(parsed: exp.ColumnDef) -> Column:
    constraints = [each.args.get("kind") for each in parsed.constraints]
    primary = any(isinstance(each, exp.PrimaryKeyColumnConstraint) for each in constraints)
    required = any(
        isinstance(each, exp.NotNullColumnConstraint) and not each.args.get("allow_null")
        for each in constraints
    )
    default = any(
        isinstance(each, _SELF_FILLING)
        or (isinstance(each, exp.DefaultColumnConstraint) and not isinstance(each.this, exp.Null))
        for each in constraints
    )
    serial = parsed.kind is not None and parsed.kind.sql().upper().endswith("SERIAL")
    return Column(
        name="",
        type=_type(parsed.kind) if parsed.kind else "",
        nullable=not (required or primary),
        has_default=default or serial,
        unique=primary or any(isinstance(each, exp.UniqueColumnConstraint) for each in constraints),
    )


def _type(kind: exp.DataType) -> str:
    if kind.this == exp.DataType.Type.USERDEFINED:
        return kind.sql().replace('"', "").lower().removeprefix("public.")
    sizes = [
        _type(each) if isinstance(each, exp.DataType) else each.name.lower() for each in kind.expressions
    ]
    return spelled(getattr(kind.this, "name", HOLE), sizes)
