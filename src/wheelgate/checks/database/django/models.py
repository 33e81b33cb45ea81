"""An app's models as its migrations have left them, and the steps that each change to them takes."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from wheelgate.checks.database import steps
from wheelgate.checks.database.django.alterations import column_changes
from wheelgate.checks.database.django.fields import ModelField, field_of
from wheelgate.checks.database.steps import Column, Step
from wheelgate.checks.database.wording import in_words
from wheelgate.python.evaluator.values import HOLE, Link, Term, Value, as_text, items_of


class Model(NamedTuple):
    table: str
    fields: dict[str, ModelField]
    unique_together: frozenset[tuple[str, ...]] = frozenset()
    is_proxy: bool = False
    is_managed: bool = True

    @property
    def has_table(self) -> bool:
        return self.is_managed and not self.is_proxy

    def columns(self, names: Value) -> tuple[str, ...]:
        return tuple(self.column(as_text(name).lstrip("-")) for name in items_of(names))

    def column(self, name: str) -> str:
        field = self.fields.get(name)
        return field.column.name if field and field.column else name

    def join_table(self, name: str) -> str:
        return self.fields[name].table or f"{self.table}_{name}"


class App:
    """Each operation is a method of the same name, which takes the model's name and the call."""

    def __init__(self, label: str, neighbours: "Callable[[], Iterable[App]]" = tuple) -> None:
        """`neighbours` gives the wheel's other apps."""
        self.label = label
        self.models: dict[str, Model] = {}
        self._neighbours = neighbours

    def copy(self) -> "App":
        other = App(self.label, self._neighbours)
        other.models = {name: m._replace(fields=dict(m.fields)) for name, m in self.models.items()}
        return other

    def _field(self, name: str, key: str, value: Value) -> ModelField:
        """With the app's label before the model that it relates to."""
        field = field_of(key, value)
        if not field.target or "." in field.target or HOLE in field.target:
            return field
        return field._replace(
            target=f"{self.label}.{name if field.target == 'self' else field.target}".lower()
        )

    def model(self, name: str) -> Model:
        return self.models.get(name) or Model(f"{self.label}_{name}", {})

    def _change(self, name: str, field_name: str, field: ModelField | None) -> None:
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
            fields={as_text(key): self._field(name, as_text(key), value) for key, value in pairs},
            unique_together=_groups(options.get("unique_together")),
            is_proxy=options.get("proxy") is True,
            is_managed=options.get("managed") is not False,
        )
        columns = tuple(field.column for field in model.fields.values() if field.column)
        yield steps.CreateTable(
            model.table, columns, tuple(map(model.columns, sorted(model.unique_together)))
        )
        constraints = (_constraint(model, _call_of(each)) for each in items_of(options.get("constraints")))
        yield from (step for step in constraints if isinstance(step, steps.AddUnique))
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
            apps = [self]
        else:
            yield steps.Other(model.table, f"renames the model of `{model.table}` to `{to}`")
            apps = [self, *(each.copy() for each in self._neighbours() if each.label != self.label)]
        for app in apps if name != to else ():
            yield from app._follow_renaming(f"{self.label}.{name}".lower(), f"{self.label}.{to}".lower())

    def _follow_renaming(self, old: str, new: str) -> Iterator[Step]:
        """The columns of a join table are named after the two models."""
        for name, model in self.models.items():
            owner = f"{self.label}.{name}".lower()
            for key, field in list(model.fields.items()):
                target = new if field.target == old else field.target
                model.fields[key] = field._replace(target=target)
                if field.has_table:
                    before = (old if owner == new else owner), field.target
                    yield from _join_changes(model.join_table(key), before, (owner, target))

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
        """It resets every option that it omits."""
        is_managed = _options(call.get("options", 1)).get("managed") is not False
        self.models[name] = self.model(name)._replace(is_managed=is_managed)
        yield from ()

    def add_field(self, name: str, call: Link) -> Iterator[Step]:
        key = as_text(call.get("name", 1))
        field = self._field(name, key, call.get("field", 2))
        self._change(name, key, field)
        model = self.model(name)
        if field.column:
            yield steps.AddColumn(model.table, field.column)
            if field.target and field.is_checked and field.column.has_default:
                yield steps.foreign_key(model.table, (field.column.name,))
        elif field.has_table:
            yield steps.CreateTable(model.join_table(key))

    def remove_field(self, name: str, call: Link) -> Iterator[Step]:
        model, key = self.model(name), as_text(call.get("name", 1))
        field = model.fields.get(key) or ModelField(Column(key))
        if field.column:
            yield steps.DropColumn(model.table, field.column.name)
        elif field.has_table:
            yield steps.DropTable(model.join_table(key))
        self._change(name, key, None)

    def rename_field(self, name: str, call: Link) -> Iterator[Step]:
        model, old, new = self.model(name), as_text(call.get("old_name", 1)), as_text(call.get("new_name", 2))
        field = model.fields.get(old) or ModelField(Column(old, nullable=None))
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
        old, new = model.fields.get(key), self._field(name, key, call.get("field", 2))
        self._change(name, key, new)
        if old is None or (old.has_table, old.column is None) != (new.has_table, new.column is None):
            why = "whose earlier definition is unknown" if old is None else "to another kind of relation"
            yield steps.Unread(model.table, f"AlterField of {name}.{key}, {why}")
        elif new.has_table:
            before, after = (each.table or f"{model.table}_{key}" for each in (old, new))
            owner = f"{self.label}.{name}".lower()
            found = [steps.RenameTable(before, after)] * (before != after)
            yield from (*found, *_join_changes(after, (owner, old.target), (owner, new.target)))
            if old._replace(table=new.table) != new:
                yield steps.Other(after, f"alters the join table `{after}`")
        else:
            yield from column_changes(model.table, old, new)

    def alter_unique_together(self, name: str, call: Link) -> Iterator[Step]:
        model, groups = self.model(name), _groups(call.get("unique_together", 1))
        self.models[name] = model._replace(unique_together=groups)
        for group in sorted(model.unique_together - groups):
            yield steps.DropConstraint(model.table, "", "unique constraint", model.columns(group))
        for group in sorted(groups - model.unique_together):
            yield steps.AddUnique(model.table, "", model.columns(group))

    def alter_order_with_respect_to(self, name: str, call: Link) -> Iterator[Step]:
        model, ordered = self.model(name), call.get("order_with_respect_to", 1) is not None
        order = Column("_order", "int", nullable=False, has_default=True, is_python_default=True)
        if ordered != ("_order" in model.fields):
            yield steps.AddColumn(model.table, order) if ordered else steps.DropColumn(model.table, "_order")
        self._change(name, "_order", ModelField(order) if ordered else None)

    def add_index(self, name: str, call: Link) -> Iterator[Step]:
        model, index = self.model(name), _call_of(call.get("index", 1))
        blocks = "Concurrently" not in call.name
        yield steps.AddIndex(
            model.table, as_text(index.get("name") or ""), model.columns(index.get("fields")), blocks
        )

    def add_constraint(self, name: str, call: Link) -> Iterator[Step]:
        step = _constraint(self.model(name), _call_of(call.get("constraint", 1)))
        is_unchecked = isinstance(step, steps.AddCheck) and call.name == "AddConstraintNotValid"
        yield steps.Other(step.table, in_words(step)) if is_unchecked else step

    def validate_constraint(self, name: str, call: Link) -> Iterator[Step]:
        table = self.model(name).table
        yield steps.AddCheck(table, f"validates a constraint of `{table}`")

    def alter_model_table_comment(self, name: str, call: Link) -> Iterator[Step]:
        table = self.model(name).table
        yield steps.Other(table, f"sets the comment of `{table}`")

    def remove_index(self, name: str, call: Link) -> Iterator[Step]:
        noun = "index" if "Index" in call.name else "constraint"
        yield steps.DropConstraint(self.model(name).table, as_text(call.get("name", 1)), noun)

    def alter_indexes(self, name: str, call: Link) -> Iterator[Step]:
        table = self.model(name).table
        verb = "renames an index" if call.name == "RenameIndex" else "changes the indexes"
        yield steps.Other(table, f"{verb} of `{table}`")


def _constraint(model: Model, constraint: Link) -> Step:
    name = as_text(constraint.get("name"))
    if constraint.name == "UniqueConstraint":
        return steps.AddUnique(
            model.table,
            name,
            model.columns(constraint.get("fields")) or (HOLE,),
            partial=constraint.get("condition") is not None,
            nulls_clash=constraint.get("nulls_distinct") is False,
        )
    if constraint.name not in ("CheckConstraint", "ExclusionConstraint"):
        return steps.Unread(model.table, f"AddConstraint of {constraint.name}")
    lookups = list(_lookups(constraint.get("condition") or constraint.get("check")))
    return steps.AddCheck(
        model.table,
        f"adds the check `{name}` to `{model.table}`",
        columns=tuple(model.column(each.partition("__")[0]) for each in lookups),
        refuses_null=any(each.endswith("__isnull") for each in lookups),
    )


def _lookups(condition: Value) -> Iterator[str]:
    """The likes of `price__gte` in a `Q`."""
    match condition:
        case Term(last=call) if call.name == "Q":
            yield from (key for key in call.kwargs or () if not key.startswith("_"))
            yield from (lookup for each in call.args for lookup in _lookups(each))
        case [str(lookup), _]:
            yield lookup


def _join_changes(table: str, old: tuple[str, str], new: tuple[str, str]) -> Iterator[Step]:
    """Each side is the model that has the field, and the one that it relates to."""
    for before, after in zip(_join_columns(*old), _join_columns(*new), strict=True):
        if before != after and HOLE not in before + after:
            yield steps.RenameColumn(table, before, after)


def _join_columns(owner: str, target: str) -> tuple[str, str]:
    source, to = owner.rpartition(".")[2], target.rpartition(".")[2]
    return (f"from_{source}_id", f"to_{to}_id") if source == to else (f"{source}_id", f"{to}_id")


def _call_of(value: Value) -> Link:
    return value.last if isinstance(value, Term) else Link(HOLE)


def _options(value: Value) -> dict[Value, Value]:
    return value if isinstance(value, dict) else {}


def _groups(value: Value) -> frozenset[tuple[str, ...]]:
    """`unique_together` is one group of names or several."""
    items = items_of(value)
    groups = [items] if items and isinstance(items[0], str) else items
    return frozenset(tuple(map(as_text, items_of(group))) for group in groups)
