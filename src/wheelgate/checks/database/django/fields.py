"""Django's model fields, as terms, and the columns that they make."""

from collections.abc import Hashable
from typing import NamedTuple

from wheelgate.checks.database.column_types import spelled
from wheelgate.checks.database.frameworks import plain_form
from wheelgate.checks.database.sql.expressions import filling_of
from wheelgate.checks.database.steps import Column, Filling
from wheelgate.python.evaluator.values import HOLE, Link, Term, Value, as_text, is_plain, options_of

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
# The options that never reach the database.
_PYTHON_OPTIONS = frozenset(
    {"verbose_name", "help_text", "choices", "blank", "editable", "validators", "error_messages", "default"}
    | {"related_name", "related_query_name", "limit_choices_to", "on_delete", "parent_link", "symmetrical"}
    | {"auto_created", "serialize", "auto_now", "auto_now_add", "upload_to", "storage", "through_fields"}
    | {"unique_for_date", "unique_for_month", "unique_for_year", "width_field", "height_field", "encoder"}
    | {"decoder", "allow_unicode", "protocol", "unpack_ipv4", "path", "match", "recursive"}
)
# Those that `ModelField` holds in fields of its own.
_READ_OPTIONS = frozenset({"null", "unique", "db_index", "db_column", "db_table", "max_length", "to"})


class ModelField(NamedTuple):
    # None for a field that has no column of its own.
    column: Column | None
    # A many-to-many field whose table Django manages.
    has_table: bool = False
    table: str = ""
    # It has a `db_column`, which outlasts a renaming of the field.
    names_column: bool = False
    # It has an explicit default, which replaces NULLs when it becomes NOT NULL.
    fills_nulls: bool = False
    # The model of a relation, in lower case.
    target: str = ""
    # The database checks it: as a foreign key, or for being positive.
    is_checked: bool = False
    # Whatever else it says that may reach the database.
    rest: Hashable = None


def field_of(name: str, value: Value) -> ModelField:
    value = options_of(value)[0]
    if not isinstance(value, Term) or not value.last.is_call:
        return ModelField(Column(name, HOLE, nullable=None), rest=object())
    call, kind = value.last, _kind(value)
    target = as_text(call.get("to", 0, HOLE)).lower() if kind in _RELATIONS else ""
    is_checked = call.get("db_constraint") is not False if target else kind.startswith("Positive")
    field = ModelField(None, target=target, is_checked=is_checked, rest=_rest(value))
    if kind in ("ManyToManyField", "ForeignObject"):
        managed = kind == "ManyToManyField" and call.get("through") is None
        return field._replace(has_table=managed, table=as_text(call.get("db_table") or ""))
    spelling = _type(kind, call)
    null = call.get("null", default=HOLE if call.has_unknown_keywords else kind == "NullBooleanField")
    in_database = call.get("db_default") is not None or kind.endswith("AutoField") or kind == "GeneratedField"
    in_python = not in_database and _has_python_default(kind, spelling, call)
    column = Column(
        name=as_text(call.get("db_column") or (f"{name}_id" if kind in _RELATIONS else name)),
        type=spelling,
        nullable=null if isinstance(null, bool) else None,
        has_default=in_database or in_python,
        unique=kind == "OneToOneField" or True in (call.get("unique"), call.get("primary_key")),
        indexed=call.get("db_index", default=kind in ("ForeignKey", "SlugField")) is True,
        fills=_filling(kind, call),
        is_python_default=in_python,
    )
    return field._replace(
        column=column,
        names_column=call.get("db_column") is not None,
        fills_nulls=(call.get("default"), call.get("db_default")) != (None, None),
    )


def _rest(term: Term) -> Hashable:
    options = (term.last.kwargs or {}).items()
    unread = ((key, each) for key, each in options if not (key in _READ_OPTIONS and is_plain(each)))
    kept = {key: each for key, each in unread if key not in _PYTHON_OPTIONS}
    if HOLE in kept:
        return object()  # Equal to nothing.
    # Another distribution's field may choose its type by anything that it is given.
    call = Link("", (), kept) if term.root == "django" else Link(term.last.name, term.last.args, kept)
    return plain_form(Term("", (call,)), depth=8)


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


def _has_python_default(kind: str, spelling: str, call: Link) -> bool:
    """Django fills existing rows with a field's default, and with an empty string if it may be blank."""
    textual = spelling.startswith(("varchar", "text", "blob")) or spelling == kind
    blank = textual and call.get("blank") is True and call.get("null") is not True
    return (
        call.get("default") is not None or blank or True in (call.get("auto_now"), call.get("auto_now_add"))
    )


def _filling(kind: str, call: Link) -> Filling:
    """Django calls a Python default once for the whole table, even `uuid4`."""
    in_database, in_python = call.get("db_default"), call.get("default")
    if kind.endswith("AutoField"):
        return "distinct"
    if isinstance(in_database, Term):
        return filling_of(f"{as_text(in_database.last.get('function', default=in_database.last.name))}()")
    is_value = is_plain(in_python) or (isinstance(in_python, Term) and in_python.root == "uuid")
    may_be_null = call.get("null") is True and not is_value
    return "unknown" if may_be_null or kind == "GeneratedField" else "same"
