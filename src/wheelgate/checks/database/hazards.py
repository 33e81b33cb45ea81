"""Decides which steps can lose data or break the version that is running."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from wheelgate.checks.database import constraints, steps
from wheelgate.checks.database.column_types import holds_every_value
from wheelgate.checks.database.state import folded
from wheelgate.checks.database.steps import Hazard, Step
from wheelgate.checks.database.upgrade import Upgrade
from wheelgate.checks.database.wording import in_words
from wheelgate.python.evaluator.values import HOLE

_ALWAYS_SAFE = (
    steps.CreateTable,
    steps.CreateMissingTables,
    steps.AddIndex,
    steps.DropConstraint,
    steps.ChangeRows,
    steps.CopyRows,
    steps.Other,
    steps.Remark,
    steps.Unread,
)


class Judged(NamedTuple):
    """A step, completed with what earlier migrations say of its column."""

    step: Step
    hazards: tuple[Hazard, ...] = ()
    on_new_table: bool = False


def needs_history(step: Step) -> bool:
    """Whether the verdict on a step may depend on the shipped migrations."""
    if isinstance(step, steps.AddColumn):
        return step.column.needs_value or step.column.unique
    return isinstance(step, steps.AddCheck) or not isinstance(step, _ALWAYS_SAFE)


class HazardJudge:
    """Judges the new migrations of one chain, in order, after the steps of the shipped ones."""

    def __init__(self, history: Iterable[Step] = ()) -> None:
        self._upgrade = Upgrade(history)
        self._database = self._upgrade.database

    def release(self, migrations: Iterable[tuple[Sequence[Step], bool]]) -> list[list[Judged]]:
        """Each migration's steps come with whether they are all that it does."""
        judged = [self._migration(*each) for each in migrations]
        said: set[Hazard] = set()
        # What the release leaves wrong for inserts is put down to the last migration that had a part in it.
        for found in reversed(judged):
            for position, each in enumerate(found):
                hazards = set(constraints.of_inserts(self._upgrade, each.step)) - said
                said |= hazards
                if not (each.hazards or each.on_new_table):
                    found[position] = each._replace(hazards=tuple(hazards))
        return judged

    def _migration(self, found: Sequence[Step], is_exhaustive: bool) -> list[Judged]:
        self._upgrade.begin(found, is_exhaustive)
        judged = []
        for step in map(self._completed, found):
            is_new = self._upgrade.is_new_table(step.table)
            judged.append(Judged(step, () if is_new else tuple(self._hazards(step)), is_new))
            self._upgrade.apply(step)
        self._upgrade.end()
        return judged

    def _completed(self, step: Step) -> Step:
        if not isinstance(step, steps.AlterColumn):
            return step
        stated = step.old_column
        known = self._database.column(step.table, step.name) or stated
        before = replace(
            stated,
            type=stated.type if stated.type and HOLE not in stated.type else known.type,
            nullable=known.nullable if stated.nullable is None else stated.nullable,
            has_default=stated.keeps_default or known.keeps_default,
            is_python_default=False,
        )
        return replace(step, before=before)

    def _hazards(self, step: Step) -> Iterator[Hazard]:
        # A name that is computed may be one that the new migrations made.
        may_be_own = (HOLE in step.table and self._upgrade.created) or (
            HOLE in getattr(step, "name", "") and self._upgrade.has_new_columns(step.table)
        )
        return (each._replace(certain=False) if may_be_own else each for each in self._dangers(step))

    def _dangers(self, step: Step) -> Iterator[Hazard]:
        match step:
            case steps.DropColumn(name=name) | steps.RenameColumn(name=name) if self._is_own(
                step.table, name
            ):
                if self._upgrade.may_be_old(step.table, name):
                    yield Hazard(in_words(step), certain=False)
            case steps.DropTable(if_exists=True) if self._is_scratch(step.table):
                yield Hazard(in_words(step), certain=False)
            case (
                steps.DropTable()
                | steps.RenameTable()
                | steps.DropColumn()
                | steps.RenameColumn()
                | steps.DeleteAllRows()
            ):
                yield Hazard(in_words(step))
            case steps.AddColumn():
                yield from constraints.of_new_column(self._upgrade, step)
            case steps.AlterColumn(name=name):
                yield from () if self._is_own(step.table, name) else _of_type(step)
                yield from constraints.of_not_null(self._upgrade, step)
            case steps.AddUnique():
                yield from constraints.of_unique(self._upgrade, step)
            case steps.AddCheck():
                yield from constraints.of_check(self._upgrade, step)
            case steps.RebuildTable():
                yield from self._rebuilt(step)

    def _is_own(self, table: str, column: str) -> bool:
        return HOLE not in column and self._upgrade.new_column(table, column) is not None

    def _is_scratch(self, table: str) -> bool:
        """Cleared away before it is created, and made by no shipped migration."""
        upgrade = self._upgrade
        return table.lower() in upgrade.created and upgrade.has_history and not self._database.has(table)

    def _rebuilt(self, step: steps.RebuildTable) -> Iterator[Hazard]:
        table, old = step.table, self._database.tables[step.table.lower()]
        if not old.is_complete:
            yield Hazard(f"drops table `{table}` and replaces it with a copy")
            return
        new = {column.name.lower(): column for column in step.definition.columns}
        copied = folded(step.copied) or new.keys()
        changes: list[Step] = [
            steps.DropColumn(table, column.name) for key, column in old.columns.items() if key not in copied
        ]
        for key, column in new.items():
            if key in old.columns:
                before = replace(old.columns[key], has_default=column.has_default)
                changes.append(
                    steps.AlterColumn(table, column.name, column.type, column.nullable, None, before)
                )
                changes += [steps.AddUnique(table, "", (column.name,))] if column.unique else []
            elif key not in copied:
                changes.append(steps.AddColumn(table, column))
        changes += [
            steps.AddUnique(table, "", on)
            for on in step.definition.unique
            if folded(on) <= old.columns.keys()
        ]
        found = [hazard for change in changes for hazard in self._hazards(change)]
        yield from (hazard._replace(words=f"{hazard.words} while rebuilding the table") for hazard in found)
        if not any(hazard.certain for hazard in found):
            # The drop still takes the table's triggers with it, and can cascade to the rows of others.
            yield Hazard(f"drops table `{table}` and replaces it with a copy that keeps every column")


def _of_type(step: steps.AlterColumn) -> Iterator[Hazard]:
    if not step.type:
        return
    holds = holds_every_value(step.old_column.type, step.type, step.is_mysql)
    if holds is not True:
        words = in_words(replace(step, nullable=None, has_default=None))
        yield Hazard(words + ", which may not be a widening" * (holds is None), certain=holds is False)
    elif step.is_converted:
        yield Hazard(f"replaces every value of `{step.table}.{step.name}` with USING", certain=False)
