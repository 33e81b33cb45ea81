"""Table definitions written with SQLAlchemy or as Django models. Only what reaches the database counts."""

import ast
import re
from collections.abc import Callable, Hashable

from msgspec.structs import replace

from wheelgate.checks.database.alembic import sqlalchemy
from wheelgate.checks.database.django.fields import field_of
from wheelgate.checks.database.frameworks import plain_form
from wheelgate.checks.database.schema.definitions import CONSTRAINTS, Definitions, TableDefinition
from wheelgate.checks.database.schema.stored_fingerprints import stored_column
from wheelgate.checks.database.steps import Column
from wheelgate.python.evaluator.values import (
    HOLE,
    Choice,
    ClassValue,
    Term,
    Value,
    as_text,
    items_of,
    options_of,
)

Evaluate = Callable[[ast.expr | None], Value]

_ANNOTATED_TYPES = {
    "int": "int",
    "str": "varchar",
    "bool": "boolean",
    "datetime": "timestamp",
    "bytes": "blob",
}
_CONSTRAINT_MAKERS = ("Index", "Constraint")


def is_sqlalchemy(term: Term) -> bool:
    """Flask-SQLAlchemy offers the same names on an object that is called `db` by custom."""
    return "sqlalchemy" in term.root or term.root == "sqlmodel" or term.owner.last.name in ("db", "sa")


def add_table(found: Definitions, term: Term, line: int) -> None:
    members = term.last.args[1:]
    if is_sqlalchemy(term) and any(map(sqlalchemy.column_of, members)):
        table = found.table(sqlalchemy.table_of(term), line)
        for member in members:
            if isinstance(member, Term) and (column := sqlalchemy.column_of(member)):
                _add_column(table, column.name, _column_form(column, member), member)
        _add_constraints(table, members)


def add_class(found: Definitions, node: ast.ClassDef, evaluate: Evaluate) -> None:
    assigned = _assignments(node)
    values = {name: evaluate(value) for name, (value, _) in assigned.items()}
    given = (each for value in (*values.values(), *map(evaluate, node.bases)) for each in options_of(value))
    terms = [each for each in given if isinstance(each, Term)]
    if any(term.root == "django" and term.find("db") and _is_field_or_model(term) for term in terms):
        _add_model(found, node, values, evaluate)
        return
    is_sqlmodel = any(each.arg == "table" and evaluate(each.value) is True for each in node.keywords)
    named = values.get("__tablename__")
    columns = {
        name: mapped
        for name, (_, annotation) in assigned.items()
        for value in options_of(values[name])[:1]
        if (mapped := _mapped(name, value, annotation, isinstance(named, str), is_sqlmodel))
    }
    if not columns:
        return
    table = found.table(named if isinstance(named, str) else node.name, node.lineno)
    table.is_mixin = not (isinstance(named, str) or is_sqlmodel) and (
        values.get("__abstract__") is True
        or not any(_is_key(values[name]) for name in columns)
        or not node.bases
        # A decorator can make a plain class declarative, so the name must agree.
        or ("Mixin" in node.name and all(map(_is_plain_class, map(evaluate, node.bases))))
    )
    for name, (column, form, term) in columns.items():
        _add_column(table, column, form, term)
        table.undecided |= {column.lower()} if term and isinstance(values[name], Choice) else set()
    _add_constraints(table, values.get("__table_args__"))


def _assignments(node: ast.ClassDef) -> dict[str, tuple[ast.expr | None, str]]:
    """Each attribute's value and annotation."""
    found: dict[str, tuple[ast.expr | None, str]] = {}
    for statement in node.body:
        match statement:
            case ast.Assign([ast.Name(name), *_], value):
                found[name] = value, ""
            case ast.AnnAssign(ast.Name(name), annotation, optional):
                found[name] = optional, ast.unparse(annotation)
    return found


def _is_plain_class(base: Value) -> bool:
    return isinstance(base, ClassValue) and not base.foreign


def _is_key(value: Value) -> bool:
    return isinstance(value, Term) and value.last.get("primary_key") is True


def _mapped(
    name: str, value: Value, annotation: str, in_table: bool, is_sqlmodel: bool
) -> tuple[str, Hashable, Term | None] | None:
    """A mapped attribute's column, its form and its call. The old style and the annotated one give one form."""
    term = value if isinstance(value, Term) else None
    if term and is_sqlmodel and isinstance(inner := term.last.get("sa_column"), Term):
        term = inner
    column = sqlalchemy.column_of(term) if term and (in_table or is_sqlalchemy(term)) else None
    implied = "Mapped[" in annotation and value is None
    if is_sqlmodel and annotation and "ClassVar" not in annotation and not name.startswith("_"):
        implied = term is None or term.last.name != "Relationship"
    if column is None and not implied:
        return None
    column = column or Column(name, HOLE)
    if annotation and not (term and term.last.name == "Column"):
        words = [
            each
            for each in re.findall(r"\w+", annotation)
            if each not in ("Mapped", "orm", "typing", "Union")
        ]
        kind = next((each for each in reversed(words) if each not in ("Optional", "None")), HOLE)
        if column.type == HOLE:
            column = replace(column, type=_ANNOTATED_TYPES.get(kind, kind.lower()))
        if _is_key(term) and column.type.endswith("int"):
            column = replace(column, has_default=True)
        if not (term and term.last.get("nullable") is not None):
            column = replace(column, nullable=not _is_key(term) and ("Optional" in words or "None" in words))
    return name if column.name == HOLE else column.name, _column_form(column, term), term


def _add_column(table: TableDefinition, name: str, form: Hashable, term: Term | None) -> None:
    table.add(name, form)
    if term and _references(term) and (stated := sqlalchemy.stated_type(term.last)) and HOLE not in stated:
        table.key_types[name.lower()] = stated


def _references(term: Term) -> tuple[Hashable, ...]:
    keys = (each for each in term.last.args if isinstance(each, Term) and each.last.name == "ForeignKey")
    return tuple(map(plain_form, keys))


def _column_form(column: Column, term: Term | None) -> Hashable:
    references = _references(term) if term else ()
    default = plain_form(term.last.get("server_default")) if term else None
    return (
        stored_column(replace(column, name="", type="" if references else column.type)),
        references,
        default,
    )


def _add_constraints(table: TableDefinition, members: Value) -> None:
    for member in items_of(members):
        if isinstance(member, Term) and member.last.name.endswith(_CONSTRAINT_MAKERS):
            table.add(CONSTRAINTS, plain_form(member))


def _is_field_or_model(term: Term) -> bool:
    return term.last.name == "Model" or (
        term.last.is_call and term.last.name.endswith(("Field", "ForeignKey"))
    )


def _add_model(found: Definitions, node: ast.ClassDef, values: dict[str, Value], evaluate: Evaluate) -> None:
    metas = (each for each in node.body if isinstance(each, ast.ClassDef) and each.name == "Meta")
    meta = {name: evaluate(value) for each in metas for name, (value, _) in _assignments(each).items()}
    is_own_field = any(
        isinstance(base := evaluate(each), Term) and base.last.name.endswith(("Field", "Func"))
        for each in node.bases
    )
    if meta.get("proxy") is True or meta.get("managed") is False or is_own_field or "output_field" in values:
        return
    table = found.table(as_text(meta.get("db_table") or node.name), node.lineno)
    table.model, table.is_mixin = node.name.lower(), meta.get("abstract") is True
    for name, value in values.items():
        terms = [each for each in options_of(value) if isinstance(each, Term) and _is_field_or_model(each)]
        for term in (each for each in terms if not each.last.name.startswith("GenericF")):
            table.undecided |= {name.lower()} if isinstance(value, Choice) else set()
            field = field_of(name, term)
            # Defaults live in Python.
            table.add(
                name,
                (field.column and stored_column(replace(field.column, has_default=False)), field.has_table),
            )
    for group in items_of(meta.get("unique_together")):
        table.add(CONSTRAINTS, plain_form(group))
    _add_constraints(table, [*items_of(meta.get("indexes")), *items_of(meta.get("constraints"))])
