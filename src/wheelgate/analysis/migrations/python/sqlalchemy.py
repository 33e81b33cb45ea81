"""SQLAlchemy's columns, types and tables, as terms."""

from wheelgate.analysis.migrations import column_types, steps
from wheelgate.analysis.migrations.python.values import (
    Class,
    Link,
    Term,
    as_text,
    is_plain,
    items_of,
    options_of,
)
from wheelgate.analysis.migrations.steps import HOLE, Column

_COLUMN_MAKERS = ("Column", "mapped_column")
_SIZE_KEYWORDS = ("length", "precision", "scale", "fsp")
# These take a length, a precision or members first.
_SIZED_BY_POSITION = ("varchar", "char", "decimal", "float", "enum", "binary", "varbinary")


def type_of(value: object) -> str:
    """A type that differs between dialects is known by its first."""
    value = options_of(value)[0]
    if isinstance(value, Class):
        value = Term("", (Link(value.name),), value)
    if not isinstance(value, Term):
        return HOLE
    link = next((each for each in value.links if each.name[:1].isupper()), None)
    if link is None:
        return HOLE
    name = _standard_name(link.name, value.origin)
    if name == "array":
        return f"array({type_of(link.get('item_type', 0))})"
    if name == "timestamp" and link.get("timezone", 0) is True:
        name = "timestamptz"
    sizes = list(link.args if name == "enum" else link.args[:2]) if name in _SIZED_BY_POSITION else []
    sizes += [link.get(keyword) for keyword in _SIZE_KEYWORDS if name not in ("enum", "text", "blob")]
    return column_types.spelled(name, [as_text(size) for size in sizes if size is not None])


def _standard_name(name: str, origin: Class | None) -> str:
    """A TypeDecorator is stored as its `impl`, unless that is chosen at run time."""
    stored = origin.get("impl") if origin and not origin.defines("load_dialect_impl") else None
    for each in (stored, *(origin.foreign if origin else ())):
        if isinstance(each, Term) and not each.last.args and column_types.is_known(each.last.name):
            return column_types.spelled(each.last.name)
    return column_types.spelled(name)


def column_of(value: object) -> Column | None:
    call = value.find(*_COLUMN_MAKERS) if isinstance(value, Term) else None
    if call is None or not call.is_call:
        return None
    named = bool(call.args) and (len(call.args) > 1 or isinstance(call.args[0], str))
    extras = [each for each in call.args[named:] if each is not None]
    helpers = {each.last.name for each in extras if isinstance(each, Term)}
    kind = call.get("type_", default=next(iter(extras), None))
    primary = call.get("primary_key") is True
    nullable = call.get("nullable", default=HOLE if HOLE in (call.kwargs or {}) else not primary)
    spelling = "" if isinstance(kind, Term) and kind.last.name == "ForeignKey" else type_of(kind)
    return Column(
        name=as_text(call.args[0] if named else call.get("name", default=HOLE)),
        type=spelling,
        nullable=nullable if isinstance(nullable, bool) else None,
        has_default=is_default(call.get("server_default"))
        or not helpers.isdisjoint(("Identity", "Computed", "DefaultClause"))
        or (primary and spelling.endswith("int") and call.get("autoincrement") is not False),
        unique=primary or call.get("unique") is True,
        indexed=call.get("index") is True,
    )


def is_default(value: object) -> bool:
    if isinstance(value, Term) and value.last.name in ("text", "null"):
        return as_text(value.last.get("text", 0, "NULL")).upper() != "NULL"
    return value is not None and value is not False


def table_definition(name: str, members: list[object]) -> steps.CreateTable:
    columns = [column for member in members if (column := column_of(options_of(member)[0]))]
    unique = [
        names_of(member.last.args)
        for member in members
        if isinstance(member, Term) and member.last.name in ("UniqueConstraint", "PrimaryKeyConstraint")
    ]
    keys = [
        column.name
        for member in members
        if isinstance(member, Term)
        and member.last.get("primary_key") is True
        and (column := column_of(member))
    ]
    if len(keys) > 1:  # Unique together, and not each on its own.
        columns = [Column(c.name, c.type, c.nullable) if c.name in keys else c for c in columns]
        unique.append(tuple(keys))
    return steps.CreateTable(name, tuple(columns), tuple(unique))


def names_of(columns: object) -> tuple[str, ...]:
    return tuple(
        as_text(each.last.get("text", 0, each) if isinstance(each, Term) else each)
        for each in items_of(columns)
    )


def table_of(value: object, depth: int = 4) -> str:
    """The table that a `Table`, a mapped class or a statement built on either is about."""
    if is_plain(value) or not depth:
        return value if isinstance(value, str) else HOLE
    origin = value if isinstance(value, Class) else value.origin if isinstance(value, Term) else None
    if origin and isinstance(name := origin.get("__tablename__"), str):
        return name
    for index, link in enumerate(links := value.links if isinstance(value, Term) else ()):
        if link.name in ("Table", "table", "create_table") and link.args:
            return steps.qualified(as_text(link.get("schema") or ""), as_text(link.args[0]))
        if link.name == "[]" and link.args and index and links[index - 1].name == "tables":
            return as_text(link.args[0])
        about = link.name in ("query", "select", "update", "insert", "delete", "execute", "scalars")
        if about and link.args and not isinstance(link.args[0], str):
            return table_of(link.args[0], depth - 1)
    return HOLE
