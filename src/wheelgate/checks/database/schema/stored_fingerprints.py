"""Kept only to reproduce version 1 fingerprints, which waivers hold. No result here may ever change."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from wheelgate.checks.database.schema.definitions import SchemaChange, TableDefinition
from wheelgate.checks.database.steps import Column


class _StoredColumn(NamedTuple):
    name: str
    type: str
    nullable: bool | None
    has_default: bool
    unique: bool
    indexed: bool

    def __repr__(self) -> str:
        return f"Column({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"


def stored_column(column: Column) -> Hashable:
    """Without the fields that `Column` has gained since."""
    return _StoredColumn(*(getattr(column, field) for field in _StoredColumn._fields))


def stored_form(columns: dict[str, set[Hashable]]) -> str:
    return repr(sorted((name, sorted(map(repr, forms))) for name, forms in columns.items()))


def stored_table_form(table: TableDefinition) -> str:
    """A new table counts without its undecided columns."""
    return stored_form({name: forms for name, forms in table.columns.items() if name not in table.undecided})


def with_stored_forms(
    changes: list[SchemaChange], seen_alone: Iterable[SchemaChange]
) -> Iterator[SchemaChange]:
    """A column counts as its file tells it without imports, unless only an imported value changed."""
    alone = {(change.path, change.words): change for change in seen_alone}
    for change in changes:
        yield change._replace(form=alone.pop((change.path, change.words), change).form)
    yield from (change._replace(is_apparent=True) for change in alone.values())
