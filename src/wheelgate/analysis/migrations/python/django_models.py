"""An app's models as its migrations have left them, and the steps that each change to them takes."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from wheelgate.analysis.migrations import steps
from wheelgate.analysis.migrations.python.django_fields import Field, field_of
from wheelgate.analysis.migrations.python.values import Link, Term, as_text, items_of
from wheelgate.analysis.migrations.steps import HOLE, Column, Step


class Model(NamedTuple):
    table: str
    fields: dict[str, Field]
    unique_together: frozenset[tuple[str, ...]] = frozenset()
    # False for proxies and unmanaged models.
    has_table: bool = True

    def columns(self, names: object) -> tuple[str, ...]:
        return tuple(self.column(as_text(name).lstrip("-")) for name in items_of(names))

    def column(self, name: str) -> str:
        field = self.fields.get(name)
        return field.column.name if field and field.column else name

    def join_table(self, name: str) -> str:
        return self.fields[name].table or f"{self.table}_{name}"


class App:
    """Each operation is a method of the same name, which takes the model's name and the call."""

    def __init__(self, label: str, models: dict[str, Model] | None = None) -> None:
        self.label = label
        self.models = models or {}

    def copy(self) -> "App":
        return App(self.label, {name: m._replace(fields=dict(m.fields)) for name, m in self.models.items()})

    def model(self, name: str) -> Model:
        return self.models.get(name) or Model(f"{self.label}_{name}", {})

    def _change(self, name: str, field_name: str, field: Field | None) -> None:
        fields = self.models.setdefault(name, self.model(name)).fields
        if field:
            fields[field_name] = field
        else:
            fields.pop(field_name, None)

    def create_model(self, name: str, call: Link) -> Iterator[Step]:
        options = _options(call.get("options", 2))
        pairs = [
            each
            for each in items_of(call.get("fields", 1))
            if isinstance(each, tuple | list) and len(each) == 2
        ]
        model = self.models[name] = Model(
            table=as_text(options.get("db_table") or f"{self.label}_{name}"),
            fields={as_text(key): field_of(as_text(key), value) for key, value in pairs},
            unique_together=_groups(options.get("unique_together")),
            has_table=options.get("proxy") is not True and options.get("managed") is not False,
        )
        columns = tuple(field.column for field in model.fields.values() if field.column)
        yield steps.CreateTable(
            model.table, columns, tuple(map(model.columns, sorted(model.unique_together)))
        )
        yield from (
            steps.CreateTable(model.join_table(key)) for key, field in model.fields.items() if field.has_table
        )

    def delete_model(self, name: str, call: Link) -> Iterator[Step]:
        model = self.model(name)
        self.models.pop(name, None)
        yield from (
            steps.DropTable(model.join_table(key)) for key, field in model.fields.items() if field.has_table
        )
        yield steps.DropTable(model.table)

    def rename_model(self, name: str, call: Link) -> Iterator[Step]:
        model, to = self.model(name), as_text(call.get("new_name", 1)).lower()
        self.models.pop(name, None)
        self.models[to] = model
        if model.table == f"{self.label}_{name}":
            yield from self._move(to, f"{self.label}_{to}")

    def alter_model_table(self, name: str, call: Link) -> Iterator[Step]:
        yield from self._move(name, as_text(call.get("table", 1) or f"{self.label}_{name}"))

    def _move(self, name: str, table: str) -> Iterator[Step]:
        old = self.model(name)
        new = self.models[name] = old._replace(table=table)
        if table != old.table:
            yield steps.RenameTable(old.table, table)
            for key, field in old.fields.items():
                if field.has_table and not field.table:
                    yield steps.RenameTable(old.join_table(key), new.join_table(key))

    def alter_model_options(self, name: str, call: Link) -> Iterator[Step]:
        if "managed" in (options := _options(call.get("options", 1))):
            self.models[name] = self.model(name)._replace(has_table=options["managed"] is not False)
        yield from ()

    def add_field(self, name: str, call: Link) -> Iterator[Step]:
        key = as_text(call.get("name", 1))
        field = field_of(key, call.get("field", 2))
        self._change(name, key, field)
        model = self.model(name)
        if field.column:
            yield steps.AddColumn(model.table, field.column)
        elif field.has_table:
            yield steps.CreateTable(model.join_table(key))

    def remove_field(self, name: str, call: Link) -> Iterator[Step]:
        model, key = self.model(name), as_text(call.get("name", 1))
        field = model.fields.get(key) or Field(Column(key))
        if field.column:
            yield steps.DropColumn(model.table, field.column.name)
        elif field.has_table:
            yield steps.DropTable(model.join_table(key))
        self._change(name, key, None)

    def rename_field(self, name: str, call: Link) -> Iterator[Step]:
        model, old, new = self.model(name), as_text(call.get("old_name", 1)), as_text(call.get("new_name", 2))
        field = model.fields.get(old) or Field(Column(old, nullable=None))
        if field.column and not field.names_column:
            renamed = replace(field.column, name=new + field.column.name.removeprefix(old))
            yield steps.RenameColumn(model.table, field.column.name, renamed.name)
            field = field._replace(column=renamed)
        elif field.has_table and not field.table:
            yield steps.RenameTable(model.join_table(old), f"{model.table}_{new}")
        groups = frozenset(
            tuple(new if each == old else each for each in group) for group in model.unique_together
        )
        self.models[name] = model._replace(unique_together=groups)
        self._change(name, old, None)
        self._change(name, new, field)

    def alter_field(self, name: str, call: Link) -> Iterator[Step]:
        model, key = self.model(name), as_text(call.get("name", 1))
        old, new = model.fields.get(key), field_of(key, call.get("field", 2))
        self._change(name, key, new)
        if new.column and old and old.column:
            yield from _column_changes(model.table, old.column, new.column, new.fills_nulls)
        elif new.column:
            yield steps.Unread(
                model.table, f"AlterField of {name}.{key}, whose earlier definition is unknown"
            )

    def alter_unique_together(self, name: str, call: Link) -> Iterator[Step]:
        model, groups = self.model(name), _groups(call.get("unique_together", 1))
        self.models[name] = model._replace(unique_together=groups)
        for group in sorted(model.unique_together - groups):
            yield steps.DropConstraint(model.table, "", "unique constraint", model.columns(group))
        for group in sorted(groups - model.unique_together):
            yield steps.AddUnique(model.table, "", model.columns(group))

    def alter_order_with_respect_to(self, name: str, call: Link) -> Iterator[Step]:
        model, ordered = self.model(name), call.get("order_with_respect_to", 1) is not None
        order = Column("_order", "int", nullable=False, has_default=True)
        if ordered != ("_order" in model.fields):
            yield steps.AddColumn(model.table, order) if ordered else steps.DropColumn(model.table, "_order")
        self._change(name, "_order", Field(order) if ordered else None)

    def add_index(self, name: str, call: Link) -> Iterator[Step]:
        model, index = self.model(name), _call_of(call.get("index", 1))
        blocks = "Concurrently" not in call.name
        yield steps.AddIndex(
            model.table, as_text(index.get("name") or ""), model.columns(index.get("fields")), blocks
        )

    def add_constraint(self, name: str, call: Link) -> Iterator[Step]:
        model, constraint = self.model(name), _call_of(call.get("constraint", 1))
        if constraint.name == "UniqueConstraint":
            columns = model.columns(constraint.get("fields")) or (HOLE,)
            partial = constraint.get("condition") is not None
            yield steps.AddUnique(model.table, as_text(constraint.get("name")), columns, partial=partial)
        elif constraint.name in ("CheckConstraint", "ExclusionConstraint"):
            yield steps.Other(
                model.table, f"adds the check `{as_text(constraint.get('name'))}` to `{model.table}`"
            )
        else:
            yield steps.Unread(model.table, f"AddConstraint of {constraint.name}")

    def remove_index(self, name: str, call: Link) -> Iterator[Step]:
        noun = "index" if "Index" in call.name else "constraint"
        yield steps.DropConstraint(self.model(name).table, as_text(call.get("name", 1)), noun)

    def alter_indexes(self, name: str, call: Link) -> Iterator[Step]:
        table = self.model(name).table
        verb = "renames an index" if call.name == "RenameIndex" else "changes the indexes"
        yield steps.Other(table, f"{verb} of `{table}`")


def _column_changes(table: str, old: Column, new: Column, fills_nulls: bool) -> Iterator[Step]:
    if old.name != new.name:
        yield steps.RenameColumn(table, old.name, new.name)
    kind = new.type if new.type != old.type else None
    nullable = new.nullable if new.nullable != old.nullable else None
    if kind or nullable is not None:
        default = True if nullable is False and fills_nulls else None
        yield steps.AlterColumn(table, new.name, kind, nullable, default, replace(old, has_default=False))
    if new.unique != old.unique:
        on = (new.name,)
        yield (
            steps.AddUnique(table, "", on)
            if new.unique
            else steps.DropConstraint(table, "", "unique constraint", on)
        )
    if new.indexed and not (old.indexed or new.unique):
        yield steps.AddIndex(table, "", (new.name,))
    elif old.indexed and not (new.indexed or old.unique):
        yield steps.DropConstraint(table, "", "index", (new.name,))


def _call_of(value: object) -> Link:
    return value.last if isinstance(value, Term) else Link(HOLE)


def _options(value: object) -> dict[object, object]:
    return value if isinstance(value, dict) else {}


def _groups(value: object) -> frozenset[tuple[str, ...]]:
    """`unique_together` is one group of names or several."""
    items = items_of(value)
    groups = [items] if items and isinstance(items[0], str) else items
    return frozenset(tuple(map(as_text, items_of(group))) for group in groups)
