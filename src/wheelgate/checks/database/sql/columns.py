"""Column definitions, whose types and constraints vary most between dialects. sqlglot parses them.

Importing sqlglot takes longer than the rest of a check, so nothing imports this module at load time.
"""

import logging
from functools import lru_cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from wheelgate.checks.database.column_types import spelled
from wheelgate.checks.database.sql.expressions import filling_of
from wheelgate.checks.database.steps import Column
from wheelgate.python.evaluator.values import HOLE

# With no handler at all, its warnings would go to stderr.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())

_COUNTERS = (exp.AutoIncrementColumnConstraint, exp.GeneratedAsIdentityColumnConstraint)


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
    defaults = [
        each.this
        for each in constraints
        if isinstance(each, exp.DefaultColumnConstraint) and not isinstance(each.this, exp.Null)
    ]
    is_serial = parsed.kind is not None and parsed.kind.sql().upper().endswith("SERIAL")
    is_computed = any(
        isinstance(each, exp.ComputedColumnConstraint)
        or (isinstance(each, _COUNTERS) and each.args.get("expression"))
        for each in constraints
    )
    counts = not is_computed and (is_serial or any(isinstance(each, _COUNTERS) for each in constraints))
    uniques = [each for each in constraints if isinstance(each, exp.UniqueColumnConstraint)]
    return Column(
        name="",
        type=_type(parsed.kind) if parsed.kind else "",
        nullable=not (required or primary),
        has_default=bool(defaults) or counts or is_computed,
        unique=primary or bool(uniques),
        fills="distinct" if counts else filling_of(defaults[0].sql("postgres")) if defaults else "unknown",
        nulls_clash=primary or any(each.args.get("nulls") for each in uniques),
    )


def _type(kind: exp.DataType) -> str:
    if kind.this == exp.DataType.Type.USERDEFINED:
        return kind.sql().replace('"', "").lower().removeprefix("public.")
    sizes = [
        _type(each) if isinstance(each, exp.DataType) else each.name.lower() for each in kind.expressions
    ]
    return spelled(getattr(kind.this, "name", HOLE), sizes)
