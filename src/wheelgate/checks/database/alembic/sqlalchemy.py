"""SQLAlchemy's columns, types and tables, as terms."""

from wheelgate.checks.database import column_types, steps
from wheelgate.checks.database.sql.expressions import filling_of
from wheelgate.checks.database.steps import Column, Filling
from wheelgate.python.evaluator.values import (
    HOLE,
    ClassValue,
    Link,
    Term,
    Value,
    as_text,
    class_of,
    is_plain,
    items_of,
    options_of,
)

_COLUMN_MAKERS = ("Column", "mapped_column")
# What may follow a column's type among its positional arguments.
_COLUMN_ITEMS = frozenset(
    {"ForeignKey", "Identity", "Sequence", "Computed", "CheckConstraint"}
    | {"DefaultClause", "ColumnDefault", "FetchedValue"}
)
_SIZE_KEYWORDS = ("length", "precision", "scale", "fsp")
# These take a length, a precision or members first.
_SIZED_BY_POSITION = ("varchar", "char", "decimal", "float", "enum", "binary", "varbinary")


def type_of(value: Value) -> str:
    """A type that differs between dialects is known by its first."""
    value = options_of(value)[0]
    if isinstance(value, ClassValue):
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


def _standard_name(name: str, origin: ClassValue | None) -> str:
    """A TypeDecorator is stored as its `impl`, unless that is chosen at run time."""
    stored = origin.get("impl") if origin and not origin.defines("load_dialect_impl") else None
    for each in (stored, *(origin.foreign if origin else ())):
        if isinstance(each, Term) and not each.last.args and column_types.is_known(each.last.name):
            return column_types.spelled(each.last.name)
    return column_types.spelled(name)


def column_of(value: Value) -> Column | None:
    call = value.find(*_COLUMN_MAKERS) if isinstance(value, Term) else None
    if call is None or not call.is_call:
        return None
    named = _is_named(call)
    helpers = {each.last.name for each in call.args[named:] if isinstance(each, Term)}
    primary = call.get("primary_key") is True
    nullable = call.get("nullable", default=HOLE if call.has_unknown_keywords else not primary)
    # Fingerprints hold an unnamed foreign key without its type.
    spelling = "" if "ForeignKey" in helpers and not named else stated_type(call)
    counts = "Identity" in helpers or (
        primary and spelling.endswith("int") and call.get("autoincrement") is not False
    )
    default = call.get("server_default")
    return Column(
        name=as_text(call.args[0] if named else call.get("name", default=HOLE)),
        type=spelling,
        nullable=nullable if isinstance(nullable, bool) else None,
        has_default=counts or is_default(default) or not helpers.isdisjoint(("Computed", "DefaultClause")),
        unique=primary or call.get("unique") is True,
        indexed=call.get("index") is True,
        fills="distinct"
        if counts and default is None
        else filling(call.get("default") if default is None else default),
        nulls_clash=primary,
    )


def stated_type(call: Link) -> str:
    """Of a column. Empty if it takes the type of its foreign key's target."""
    given = [each for each in call.args[_is_named(call) :] if each is not None]
    kind = call.get("type_", default=next((each for each in given if not _is_item(each)), None))
    is_key = any(isinstance(each, Term) and each.last.name == "ForeignKey" for each in given)
    return "" if kind is None and is_key else type_of(kind)


def _is_named(call: Link) -> bool:
    """A name may be computed, so the first argument is taken for one wherever a type follows it."""
    first = options_of(call.args[0])[0] if call.args else None
    is_type = isinstance(first, Term) and first.root == "sqlalchemy" and first.last.name[:1].isupper()
    return isinstance(first, str) or (len(call.args) > 1 and not (is_type or _is_item(call.args[1])))


def _is_item(value: Value) -> bool:
    return isinstance(value, Term) and value.last.name in _COLUMN_ITEMS


def filling(default: Value) -> Filling:
    """A batch on SQLite copies the table, which applies even a default that only Python knows."""
    if isinstance(default, Term) and default.last.is_call:
        call = default.last
        return filling_of(as_text(call.get("text", 0, HOLE)) if call.name == "text" else f"{call.name}()")
    return "same" if default is not None and is_plain(default) else "unknown"


def has_clashing_nulls(call: Link) -> bool:
    is_key = call.name in ("PrimaryKeyConstraint", "create_primary_key")
    return is_key or call.get("postgresql_nulls_not_distinct") is True


def is_mysql_type(value: Value) -> bool:
    return isinstance(value, Term) and value.find("mysql", "mariadb") is not None


def is_default(value: Value) -> bool:
    if isinstance(value, Term) and value.last.name in ("text", "null"):
        return as_text(value.last.get("text", 0, "NULL")).upper() != "NULL"
    return value is not None and value is not False


def table_definition(name: str, members: list[Value]) -> steps.CreateTable:
    columns = [column for member in members if (column := column_of(options_of(member)[0]))]
    constraints = [
        member.last
        for member in members
        if isinstance(member, Term) and member.last.name in ("UniqueConstraint", "PrimaryKeyConstraint")
    ]
    unique = [names_of(each.args) for each in constraints]
    strict = tuple(names_of(each.args) for each in constraints if has_clashing_nulls(each))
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
    return steps.CreateTable(name, tuple(columns), tuple(unique), strict)


def names_of(columns: Value) -> tuple[str, ...]:
    return tuple(
        as_text(each.last.get("text", 0, each) if isinstance(each, Term) else each)
        for each in items_of(columns)
    )


def table_of(value: Value, depth: int = 4) -> str:
    """The table that a `Table`, a mapped class or a statement built on either is about."""
    if is_plain(value) or not depth:
        return value if isinstance(value, str) else HOLE
    origin = class_of(value)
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
