"""The steps behind `op.*` and `batch_op.*`."""

from collections.abc import Iterator

from wheelgate.checks.database import steps
from wheelgate.checks.database.alembic import sqlalchemy
from wheelgate.checks.database.sql.expressions import constraint_step, is_conversion
from wheelgate.checks.database.steps import Column, Step
from wheelgate.python.evaluator.values import HOLE, Link, Term, Value, as_text

# Where each operation takes its table. In a batch, it takes none.
_TABLE_ARGUMENT = {
    "create_table": ("table_name", 0),
    "drop_table": ("table_name", 0),
    "rename_table": ("old_table_name", 0),
    "add_column": ("table_name", 0),
    "drop_column": ("table_name", 0),
    "alter_column": ("table_name", 0),
    "create_table_comment": ("table_name", 0),
    "drop_table_comment": ("table_name", 0),
    "bulk_insert": ("table", 0),
    "create_index": ("table_name", 1),
    "drop_index": ("table_name", 1),
    "create_unique_constraint": ("table_name", 1),
    "create_primary_key": ("table_name", 1),
    "create_foreign_key": ("source_table", 1),
    "create_check_constraint": ("table_name", 1),
    "create_exclude_constraint": ("table_name", 1),
    "drop_constraint": ("table_name", 1),
}
_NO_STEP = frozenset({"get_bind", "get_context", "f", "inline_literal", "batch_alter_table"})


def is_operation(term: Term) -> bool:
    if term.root == "connection":  # Whatever a runner other than Alembic hands to its migrations.
        return term.last.name in _TABLE_ARGUMENT
    if term.owner.last.name not in ("op", "batch_alter_table", "Operations"):
        return False
    # Another package may pass Alembic's `op` on.
    return term.root == "alembic" or term.last.name in _TABLE_ARGUMENT or term.last.name in _NO_STEP


def operation_steps(term: Term) -> Iterator[Step]:
    call = term.last
    if call.name in _NO_STEP:
        return
    if call.name not in _TABLE_ARGUMENT:
        yield steps.Unread("", f"op.{call.name}()")
        return
    batch = term.find("batch_alter_table")
    keyword, position = ("table_name", 0) if batch else _TABLE_ARGUMENT[call.name]
    holder = batch or call
    named = holder.get(keyword, position)
    table = steps.qualified(as_text(holder.get("schema") or ""), sqlalchemy.table_of(named))
    if not batch:
        call = call._replace(args=call.args[:position] + call.args[position + 1 :])
    yield from _on_columns(table, call) if call.name.endswith("_column") else _on_table(table, call)


def _on_table(table: str, call: Link) -> Iterator[Step]:
    name = _name(call.get("constraint_name", 0) or call.get("index_name") or call.get("name"))
    columns = sqlalchemy.names_of(call.get("columns", 1) or call.get("local_cols"))
    match call.name:
        case "create_table":
            yield sqlalchemy.table_definition(table, list(call.args))
        case "drop_table":
            yield steps.DropTable(table, call.get("if_exists") is True)
        case "rename_table":
            to = as_text(call.get("new_table_name", 0))
            yield steps.RenameTable(table, steps.qualified(as_text(call.get("schema") or ""), to))
        case "bulk_insert":
            yield steps.ChangeRows(table, "inserts")
        case "create_index":
            yield index_step(table, name, columns, call)
        case "create_unique_constraint" | "create_primary_key":
            yield steps.AddUnique(table, name, columns, nulls_clash=sqlalchemy.has_clashing_nulls(call))
        case "drop_index" | "drop_constraint":
            yield steps.DropConstraint(table, name, call.name.removeprefix("drop_"))
        case "create_table_comment" | "drop_table_comment":
            yield steps.Other(
                table, f"{'sets' if 'create' in call.name else 'drops'} the comment of `{table}`"
            )
        case _:
            kind = call.name.removeprefix("create_").removesuffix("_constraint").replace("_", " ")
            named = call.get("local_cols", 2) if kind == "foreign key" else [call.get("condition", 1, HOLE)]
            condition = ", ".join(sqlalchemy.names_of(named))
            yield constraint_step(table, kind, condition, call.get("postgresql_not_valid") is not True)


def index_step(table: str, name: str, columns: tuple[str, ...], call: Link) -> Step:
    blocks = call.get("postgresql_concurrently") is not True
    if call.get("unique") in (True, 1):
        partial = any(keyword.endswith("_where") for keyword in call.kwargs or {})
        return steps.AddUnique(table, name, columns, blocks, partial, sqlalchemy.has_clashing_nulls(call))
    return steps.AddIndex(table, name, columns, blocks)


def _on_columns(table: str, call: Link) -> Iterator[Step]:
    name = as_text(call.get("column_name", 0, HOLE))
    if call.name == "drop_column":
        yield steps.DropColumn(table, name)
    elif call.name == "alter_column":
        yield from _alter_column(table, name, call)
    elif column := sqlalchemy.column_of(call.get("column", 0)):
        yield steps.AddColumn(table, column, call.get("if_not_exists") is True)
    else:
        yield steps.Unread(table, f"add_column() on {table}")


def _alter_column(table: str, name: str, call: Link) -> Iterator[Step]:
    kind, was, nullable = call.get("type_"), call.get("existing_type"), call.get("nullable", 1)
    default = call.get("server_default", default=False)
    before = Column(
        name,
        type="" if was is None else sqlalchemy.type_of(was),
        nullable=stated if isinstance(stated := call.get("existing_nullable"), bool) else None,
        has_default=sqlalchemy.is_default(call.get("existing_server_default")),
    )
    altered = steps.AlterColumn(
        table,
        name,
        type=None if kind is None else sqlalchemy.type_of(kind),
        nullable=nullable if isinstance(nullable, bool) else None,
        has_default=None if default is False else sqlalchemy.is_default(default),
        before=before,
        is_converted=is_conversion(as_text(call.get("postgresql_using") or name), name),
        fills=sqlalchemy.filling(default),
        is_mysql=sqlalchemy.is_mysql_type(kind),
    )
    renamed = call.get("new_column_name")
    if call.has_unknown_keywords or not (nullable is None or isinstance(nullable, bool)):
        yield steps.Unread(table, f"alter_column() of {table}.{name}")
    if renamed is None or (altered.type, altered.nullable, altered.has_default) != (None, None, None):
        yield altered
    if renamed is not None and (renamed != name or HOLE in name):
        yield steps.RenameColumn(table, name, as_text(renamed))


def _name(value: Value) -> str:
    """`op.f("name")` is the name."""
    if isinstance(value, Term) and value.last.name in ("f", "conv"):
        value = value.last.get("name", 0)
    return "" if value is None else as_text(value)
