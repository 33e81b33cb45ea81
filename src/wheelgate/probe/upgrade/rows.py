"""Fills empty tables with rows that their schema allows: full-length, short, duplicate and NULL."""

import json
import re
import uuid
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from wheelgate.probe.upgrade.deployment import Deployment, unique_keys

# The text of each row. Letters that are hexadecimal digits also make a UUID.
_WORDS = ("faded", "cab", "dace", "beef", "ebb")
_LONG, _SHORT, _DUPLICATE, _NULL, _OTHER_DUPLICATE = range(5)
# More than the usual `varchar(255)`.
_UNBOUNDED_LENGTH = 300
# Finds generated text in a message.
GENERATED_TEXT = re.compile(rf"\b(?:{'|'.join(_WORDS)})+\b|(?:{_WORDS[0]}){{2}}", re.IGNORECASE)

Edge = Literal["duplicate", "null"]
# By table and column, the only values that the application writes.
Choices = Mapping[str, Mapping[str, Sequence[object]]]


def fill(
    deployment: Deployment, choices: Choices, spared: Collection[str], without: Edge | None
) -> list[str]:
    """Returns the tables that got rows, in that order."""
    filled = []
    for name, table, connection in deployment.tables():
        if name in spared or not table.columns:
            continue
        with suppress(sa.exc.SQLAlchemyError):
            is_empty = not connection.execute(sa.select(1).select_from(table).limit(1)).first()
            if is_empty and _TableFiller(table, connection, choices.get(name, {})).fill(without):
                filled.append(name)
    return filled


class _TableFiller:
    def __init__(
        self, table: sa.Table, connection: sa.Connection, choices: Mapping[str, Sequence[object]]
    ) -> None:
        self._table = table
        self._connection = connection
        self._choices = choices
        self._keys = unique_keys(table, connection)
        checks = (each for each in table.constraints if isinstance(each, sa.CheckConstraint))
        self._json = set(re.findall(r"(?i)json_valid\W+(\w+)", " ".join(str(it.sqltext) for it in checks)))

    def fill(self, without: Edge | None) -> bool:
        rows = len(_WORDS) if any(len(key) > 1 for key in self._keys) else _OTHER_DUPLICATE
        return sum(self._add(row, without) for row in range(rows)) > 0

    def _add(self, row: int, without: Edge | None) -> bool:
        """A constraint may refuse a row, so plainer ones are tried after it."""
        columns = self._table.columns
        first = own = self._values({each.name: row for each in columns})
        blank = {it.name for it in columns if it.nullable and not it.primary_key and without != "null"}
        least = {name: sa.null() if name in blank else value for name, value in own.items()}
        defaults = {name: value for name, value in least.items() if columns[name].server_default is None}
        if row in (_DUPLICATE, _OTHER_DUPLICATE) and without != "duplicate":
            # One column of a key is enough to tell two rows apart.
            distinct = {key[-1 if row == _DUPLICATE else 0] for key in self._keys}
            first = self._values({it.name: row if it.name in distinct else _SHORT for it in columns})
        for values in (least if row == _NULL else first, own, least, defaults):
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
        for key in self._table.foreign_key_constraints:
            row, parents = max(rows[name] for name in key.column_keys), self._rows_referred_to(key)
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
    number, word, scale = row + 1, _WORDS[row], getattr(kind, "scale", None)
    limit = getattr(kind, "length", None) or _UNBOUNDED_LENGTH
    text = (word * limit if row == _LONG or isinstance(kind, sa.CHAR) else word)[:limit]
    if isinstance(kind, sa.ARRAY):
        return [_of_type(kind.item_type, row, moment)]
    values: dict[type, object] = {
        sa.Boolean: bool(row % 2),
        sa.Integer: number,
        sa.Float: float(number),
        sa.Numeric: Decimal(number).scaleb(-(1 if scale is None else scale)),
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
