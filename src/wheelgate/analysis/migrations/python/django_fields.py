"""Django's model fields, as terms, and the columns that they make."""

from typing import NamedTuple

from wheelgate.analysis.migrations.column_types import spelled
from wheelgate.analysis.migrations.python.values import Link, Term, as_text, options_of
from wheelgate.analysis.migrations.steps import HOLE, Column

_TYPES = {
    "AutoField": "int",
    "BigAutoField": "bigint",
    "SmallAutoField": "smallint",
    "IntegerField": "int",
    "BigIntegerField": "bigint",
    "SmallIntegerField": "smallint",
    "PositiveIntegerField": "int",
    "PositiveBigIntegerField": "bigint",
    "PositiveSmallIntegerField": "smallint",
    "FloatField": "double",
    "BooleanField": "boolean",
    "NullBooleanField": "boolean",
    "TextField": "text",
    "BinaryField": "blob",
    "DateField": "date",
    "DateTimeField": "timestamptz",
    "TimeField": "time",
    "DurationField": "interval",
    "UUIDField": "uuid",
    "JSONField": "jsonb",
    "GenericIPAddressField": "inet",
    "IPAddressField": "inet",
}
# The varchar fields, with their default lengths.
_LENGTHS = {
    "CharField": None,
    "CommaSeparatedIntegerField": None,
    "SlugField": 50,
    "EmailField": 254,
    "URLField": 200,
    "FileField": 100,
    "ImageField": 100,
    "FilePathField": 100,
}
_RELATIONS = ("ForeignKey", "OneToOneField", "ManyToManyField")
_OTHERS = ("DecimalField", "ArrayField", "GeneratedField", "ForeignObject")


class Field(NamedTuple):
    # None for a field that has no column of its own.
    column: Column | None
    # A many-to-many field whose table Django manages.
    has_table: bool = False
    table: str = ""
    # It has a `db_column`, which outlasts a renaming of the field.
    names_column: bool = False
    # It has an explicit default, which replaces NULLs when it becomes NOT NULL.
    fills_nulls: bool = False


def field_of(name: str, value: object) -> Field:
    value = options_of(value)[0]
    if not isinstance(value, Term) or not value.last.is_call:
        return Field(Column(name, HOLE, nullable=None))
    call, kind = value.last, _kind(value)
    if kind in ("ManyToManyField", "ForeignObject"):
        managed = kind == "ManyToManyField" and call.get("through") is None
        return Field(None, managed, as_text(call.get("db_table") or ""))
    spelling = _type(kind, call)
    null = call.get("null", default=HOLE if HOLE in (call.kwargs or {}) else kind == "NullBooleanField")
    column = Column(
        name=as_text(call.get("db_column") or (f"{name}_id" if kind in _RELATIONS else name)),
        type=spelling,
        nullable=null if isinstance(null, bool) else None,
        has_default=_fills_itself(kind, spelling, call),
        unique=kind == "OneToOneField" or True in (call.get("unique"), call.get("primary_key")),
        indexed=call.get("db_index", default=kind in ("ForeignKey", "SlugField")) is True,
    )
    return Field(column, names_column=call.get("db_column") is not None, fills_nulls=_has_default(call))


def _kind(term: Term) -> str:
    """The field of Django's own that this is or extends, else its own name."""
    names = [term.last.name, *(base.last.name for base in (term.origin.foreign if term.origin else ()))]
    for name in names:
        if name in _TYPES or name in _LENGTHS or name in _OTHERS:
            return name
        if relation := next((each for each in _RELATIONS if name.endswith(each)), None):
            return relation
    if term.last.get("through") is not None:
        return "ManyToManyField"
    return "ForeignKey" if term.last.get("on_delete") is not None else term.last.name


def _type(kind: str, call: Link) -> str:
    if kind in _RELATIONS:
        return "foreign key"
    if kind == "DecimalField":
        return spelled("decimal", [as_text(call.get("max_digits")), as_text(call.get("decimal_places"))])
    if kind == "ArrayField":
        base = call.get("base_field", 0)
        return f"array({_type(_kind(base), base.last) if isinstance(base, Term) else HOLE})"
    if kind in _TYPES:
        return _TYPES[kind]
    length = call.get("max_length", default=_LENGTHS.get(kind))
    if length is not None:  # Another distribution's field that takes a length is a varchar too.
        return spelled("varchar", [as_text(length)])
    return "varchar" if kind in _LENGTHS else kind


def _has_default(call: Link) -> bool:
    return call.get("default") is not None or call.get("db_default") is not None


def _fills_itself(kind: str, spelling: str, call: Link) -> bool:
    """Django fills existing rows with a field's default, and with an empty string if it may be blank."""
    if _has_default(call) or kind.endswith("AutoField") or kind == "GeneratedField":
        return True
    textual = spelling.startswith(("varchar", "text", "blob")) or spelling == kind
    blank = textual and call.get("blank") is True and call.get("null") is not True
    return blank or True in (call.get("auto_now"), call.get("auto_now_add"))
