"""Whether a new constraint can refuse the rows that a table has, or those that the running version inserts."""

from collections.abc import Iterator

from msgspec.structs import replace

from wheelgate.checks.database import steps
from wheelgate.checks.database.steps import Column, Hazard, Step
from wheelgate.checks.database.upgrade import Upgrade
from wheelgate.checks.database.wording import in_words
from wheelgate.python.evaluator.values import HOLE


def of_new_column(upgrade: Upgrade, step: steps.AddColumn) -> Iterator[Hazard]:
    table, column = step.table, step.column
    if upgrade.database.column(table, column.name) and not upgrade.new_column(table, column.name):
        return  # The step makes sure of a column that has shipped.
    if column.nullable is False and not column.has_default:
        yield Hazard(f"adds `{table}.{column.name}` as NOT NULL without a default")
    elif column.unique and (column.fills != "distinct" if column.has_default else column.nulls_clash):
        is_sure = column.fills == "same" or not column.has_default
        alike = "one value for every row" if is_sure else "a default that may repeat"
        yield Hazard(f"adds `{table}.{column.name}` as unique, with {alike}", is_sure)


def of_not_null(upgrade: Upgrade, step: steps.AlterColumn) -> Iterator[Hazard]:
    table, name, before = step.table, step.name, step.old_column
    if step.nullable is not False or before.nullable is False:
        return
    words = f"makes `{table}.{name}` NOT NULL"
    is_filled = upgrade.is_filled(table, name)
    # A step that restates the whole column, as MySQL's MODIFY does, may be repeating NOT NULL.
    is_restated = before.nullable is None and step.type is not None
    if upgrade.new_column(table, name) and HOLE not in name:
        if upgrade.starts_empty(table, name) and not (is_filled or step.fills_nulls):
            yield Hazard(f"{words} without filling it in", not upgrade.may_be_filled(table, name))
    elif upgrade.is_cleared(table, name):
        return
    elif step.fills_nulls:
        yield Hazard(f"{words}, though the running version may still write NULL", certain=False)
    elif not (before.has_default or upgrade.gets_default(table, name)):
        yield Hazard(f"{words} without a default", not is_restated)
    elif not (is_filled or is_restated):
        # A column that always had its default seldom holds NULL.
        is_sure = before.nullable is True and not (
            upgrade.had_default(table, name) or upgrade.may_be_filled(table, name)
        )
        yield Hazard(f"{words}, and a default does not fill in the NULLs that it holds", is_sure)


def of_unique(upgrade: Upgrade, step: steps.AddUnique) -> Iterator[Hazard]:
    table, words = step.table, in_words(replace(step, blocks_writes=False))
    added = [column for name in step.columns if (column := upgrade.new_column(table, name))]
    if upgrade.database.is_unique(table, step.columns, step.nulls_clash):
        return
    if any(column.has_default and column.fills == "distinct" for column in added):
        return
    is_filled = any(upgrade.is_filled(table, name) for name in step.columns)
    has_nulls = any(upgrade.starts_empty(table, name) for name in step.columns)
    if not added or len(added) < len(step.columns):
        # The constraint that it replaces may be stricter, and older than any migration.
        may_replace = table.lower() in upgrade.loosened and (bool(added) or HOLE in step.columns)
        may_pass = has_nulls and (is_filled or not step.nulls_clash)
        remark = ", under which NULLs clash" * (
            step.nulls_clash and upgrade.database.is_unique(table, step.columns)
        )
        yield Hazard(words + remark, not (may_pass or may_replace))
    elif any(upgrade.is_varied(table, name) for name in step.columns):
        return
    elif is_filled or step.nulls_clash or not has_nulls or all(each.fills == "same" for each in added):
        is_sure = all(
            each.fills == "same" if each.has_default else step.nulls_clash or not has_nulls for each in added
        )
        is_sure &= not (
            is_filled or step.partial or any(upgrade.may_be_filled(table, name) for name in step.columns)
        )
        yield Hazard(f"{words}, where every row {'has' if is_sure else 'may have'} the same value", is_sure)


def of_check(upgrade: Upgrade, step: steps.AddCheck) -> Iterator[Hazard]:
    """Only the data can tell, so this is never certain."""
    table = step.table
    added = [name for name in step.columns if upgrade.new_column(table, name)]
    if step.is_foreign_key:
        # Tools drop a foreign key and add it back to change what it does on deletion.
        is_safe = any(upgrade.starts_empty(table, name) or upgrade.is_filled(table, name) for name in added)
        is_safe |= not added and table.lower() in upgrade.loosened
    else:
        known = [name for name in step.columns if upgrade.database.column(table, name)]
        columns = [upgrade.database.column(table, name) for name in added]
        is_omitted = any(
            upgrade.starts_empty(table, name) and not upgrade.is_filled(table, name) for name in added
        )
        is_omitted |= not all(column and column.keeps_default for column in columns)
        is_safe = bool(added) and known == added and not (is_omitted and step.refuses_null)
    if not is_safe:
        noun = "a foreign key" if step.is_foreign_key else "a constraint"
        yield Hazard(f"enforces {noun} on `{table}` that existing rows may break", certain=False)


def of_inserts(upgrade: Upgrade, step: Step) -> Iterator[Hazard]:
    """Asked once every new migration has run, since a later step may drop the column or set its default."""
    match step:
        case steps.AlterColumn(name=name, has_default=False, before=Column(has_default=True)):
            pass
        case (
            steps.AddColumn(column=Column(name=name))
            | steps.AlterColumn(name=name, nullable=False, before=Column(nullable=True))
            | steps.RenameColumn(to=name)
            | steps.AddUnique(columns=(name,))
        ) if upgrade.new_column(step.table, name):
            pass
        case _:
            return
    column = upgrade.database.column(step.table, name)
    if column and column.needs_value:
        words = f"leaves `{step.table}.{name}` NOT NULL with no default in the database"
        yield Hazard(f"{words}, so inserts that omit it fail", certain=False)
    elif (
        column
        and column.keeps_default
        and column.fills == "same"
        and upgrade.database.is_unique(step.table, (name,))
    ):
        words = f"leaves `{step.table}.{name}` unique with a constant default"
        yield Hazard(f"{words}, so inserts that omit it clash", certain=False)
