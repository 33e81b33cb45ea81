"""Fills empty tables with rows that their schema allows: full-length, short, duplicate and NULL."""

import json
import re
import uuid
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from wheelgate.probe.upgrade.deployment import Deployment, unique_keys

# The text of each row. Letters that are hexadecimal digits also make a UUID.
_WORDS = ("faded", "cab", "dace", "beef")
_LONG, _SHORT, _DUPLICATE, _NULL = range(4)
# More than the usual `varchar(255)`.
_UNBOUNDED_LENGTH = 300
# Finds generated text in a message.
GENERATED_TEXT = re.compile(rf"\b(?:{'|'.join(_WORDS)})+\b|(?:{_WORDS[0]}){{2}}")

# By table and column, the only values that the application writes.
Choices = Mapping[str, Mapping[str, Sequence[object]]]


def fill(deployment: Deployment, choices: Choices, spared: Collection[str], *, nulls: bool) -> list[str]:
    """Returns the tables that got rows, in that order."""
    filled = []
    for name, table, connection in deployment.tables():
        if name not in spared and not connection.execute(sa.select(1).select_from(table).limit(1)).first():
            filler = _TableFiller(table, connection, choices.get(name, {}))
            if sum(filler.add(row, nulls) for row in range(len(_WORDS))):
                filled.append(name)
    return filled


class _TableFiller:
    def __init__(
        self, table: sa.Table, connection: sa.Connection, choices: Mapping[str, Sequence[object]]
    ) -> None:
        self._table = table
        self._connection = connection
        self._choices = choices
        # One column of a key is enough to tell two rows apart.
        self._distinct = {key[-1] for key in unique_keys(table, connection)}
        checks = (each for each in table.constraints if isinstance(each, sa.CheckConstraint))
        self._json = set(re.findall(r"(?i)json_valid\W+(\w+)", " ".join(str(it.sqltext) for it in checks)))
        self._parents = {key: self._rows_referred_to(key) for key in table.foreign_key_constraints}

    def add(self, row: int, nulls: bool) -> bool:
        """A constraint may refuse a row, so plainer ones are tried after it."""
        columns = self._table.columns
        own = self._values(dict.fromkeys(columns.keys(), row))
        repeated = self._values({name: row if name in self._distinct else _SHORT for name in columns.keys()})  # noqa: SIM118
        blanks = {
            each.name: sa.null() for each in columns if nulls and each.nullable and not each.primary_key
        }
        least = own | {name: blanks[name] for name in own if name in blanks}
        defaults = {name: value for name, value in least.items() if columns[name].server_default is None}
        for values in ({_DUPLICATE: repeated, _NULL: least}.get(row, own), own, least, defaults):
            with suppress(sa.exc.SQLAlchemyError):
                self._connection.execute(self._table.insert().inline().values(values))
                return True
        return False

    def _values(self, rows: dict[str, int]) -> dict[str, object]:
        """`rows` says for each column which row's value it takes."""
        values = {
            column.name: self._value(column, rows[column.name], position)
            for position, column in enumerate(self._table.columns)
            if column.computed is None and column.autoincrement is not True
        }
        for key, parents in self._parents.items():
            row = max(rows[name] for name in key.column_keys)
            parent = parents[row % len(parents)] if parents else [None] * len(key.column_keys)
            for name, value in zip(key.column_keys, parent, strict=True):
                values[name] = sa.type_coerce(value, sa.types.NullType()) if parents else sa.null()
        return values

    def _rows_referred_to(self, key: sa.ForeignKeyConstraint) -> Sequence[Sequence[object]]:
        with suppress(sa.exc.SQLAlchemyError):
            columns = [sa.type_coerce(each.column, sa.types.NullType()) for each in key.elements]
            return self._connection.execute(sa.select(*columns).limit(len(_WORDS))).all()
        return []

    def _value(self, column: sa.Column[Any], row: int, position: int) -> object:
        if choices := self._choices.get(column.name) or getattr(column.type, "enums", None):
            return choices[row % len(choices)]
        if column.name in self._json and not isinstance(column.type, sa.JSON):
            return json.dumps({_WORDS[row]: _WORDS[row]})
        # A later column gets a later time, as an end follows a start.
        return _of_type(column.type, row, datetime(2020, 1, 1 + row) + timedelta(minutes=position))


def _of_type(kind: sa.types.TypeEngine[Any], row: int, moment: datetime) -> object:
    number, word = row + 1, _WORDS[row]
    limit = getattr(kind, "length", None) or _UNBOUNDED_LENGTH
    text = (word * limit if row == _LONG or isinstance(kind, sa.CHAR) else word)[:limit]
    if isinstance(kind, sa.ARRAY):
        return [_of_type(kind.item_type, row, moment)]
    values: dict[type, object] = {
        sa.Boolean: bool(row % 2),
        sa.Integer: number,
        sa.Float: float(number),
        sa.Numeric: Decimal(number).scaleb(-(getattr(kind, "scale", None) or 0)),
        sa.DateTime: moment,
        sa.Date: moment.date(),
        sa.Time: (moment + timedelta(hours=row)).time(),
        sa.Uuid: uuid.UUID(int=number),
        sa.JSON: {word: word},
        sa.LargeBinary: text.encode(),
        postgresql.HSTORE: {word: word},
        postgresql.INTERVAL: timedelta(hours=number),
        postgresql.INET: f"192.0.2.{number}",
        postgresql.CIDR: f"192.0.2.{number}/32",
        sa.String: text,
    }
    return next((value for each, value in values.items() if isinstance(kind, each)), word)
