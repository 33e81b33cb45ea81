"""Recognises SQLite's way to alter a table, so that it is judged by what it changes."""

from collections.abc import Sequence

from msgspec.structs import replace

from wheelgate.checks.database.steps import (
    CopyRows,
    CreateTable,
    DropTable,
    RebuildTable,
    RenameTable,
    Step,
)

# How far apart the four statements may lie, which keeps the search linear.
_REACH = 40


def with_rebuilds(steps: Sequence[Step]) -> list[Step]:
    """Create, copy, drop and rename become one step. So do rename, create, copy and drop."""
    folded: list[Step | None] = list(steps)
    for at, copy in enumerate(steps):
        if not isinstance(copy, CopyRows):
            continue
        before, after = range(at - 1, max(at - _REACH, -1), -1), range(at + 1, min(at + _REACH, len(steps)))
        create = next(
            (n for n in before if isinstance(folded[n], CreateTable) and steps[n].table == copy.table), None
        )
        drop = next(
            (n for n in after if isinstance(folded[n], DropTable) and steps[n].table == copy.source), None
        )
        swap = RenameTable(copy.table, copy.source)
        rename = next((n for n in after if folded[n] == swap), None)
        table = copy.source
        if rename is None:
            rename, table = next((n for n in before if folded[n] == swap), None), copy.table
        if create is None or drop is None or rename is None:
            continue
        definition = steps[create]
        if isinstance(definition, CreateTable):
            folded[create] = folded[drop] = folded[rename] = None
            folded[at] = RebuildTable(table, replace(definition, table=table), copy.columns)
    return [step for step in folded if step]
