"""Watches the interpreter, and writes down each call that touches the database."""

import re
import sys
from collections.abc import Callable, Iterator
from itertools import islice, product

from wheelgate.checks.database import steps
from wheelgate.checks.database.alembic import operations as alembic_ops
from wheelgate.checks.database.alembic import sqlalchemy
from wheelgate.checks.database.frameworks import DatabaseLibraries
from wheelgate.checks.database.sql.script import read_sql
from wheelgate.checks.database.steps import Step
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.library import Observer
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.values import (
    HOLE,
    MAX_OPTIONS,
    UNKNOWN,
    Choice,
    ClassValue,
    Closure,
    Link,
    Term,
    Value,
    as_text,
    is_certain,
    options_of,
)

# What a runner passes to a migration's function.
CONNECTION = Term("connection")

_EXECUTES = frozenset(
    {"execute", "executemany", "executescript", "exec_driver_sql", "execute_sql", "scalar", "scalars"}
)
_HANDLES = frozenset(
    {"op", "get_bind", "get_context", "batch_alter_table", "connection", "cursor", "Session"}
)
_FILTERS = (
    "where",
    "filter",
    "filter_by",
    "exclude",
    "whereclause",
    "get",
    "first",
    "last",
    "limit",
    "join",
    "[]",
)
_INSERTS = frozenset(
    {"add", "add_all", "merge", "bulk_save_objects", "bulk_insert_mappings"}
    | {"create", "get_or_create", "bulk_create"}
)
_REWRITES = frozenset({"update", "bulk_update_mappings", "save", "update_or_create", "bulk_update", "set"})
_INERT_ROOTS = DatabaseLibraries.packages | {
    "builtins",
    "connection",
    "structlog",
    "loguru",
    "tqdm",
    "rich",
    "click",
}
# What builds a statement, inspects the database or handles a transaction.
_READERS = (
    r"(?:get|has|is|fetch|allow)\w*|inspect|from_engine|reflect|text|select|table|column|where|values|now|true|false"
    r"|with_variant|all|first|one|scalars?|cursor|begin|commit|close|autocommit_block"
)
_RUNS_ANYTHING = frozenset({"exec", "eval", "call_command", "system", "check_call", "check_output"})


class Recorder(Observer):
    """`table_of_model` names the table behind the arguments of Django's `apps.get_model`."""

    def __init__(self, interpreter: Interpreter, table_of_model: Callable[[Link], str] | None = None) -> None:
        self.steps: list[Step] = []
        # The first call that is no step, and is not known to leave the database alone.
        self.passed_over = ""
        self._interpreter = interpreter
        self._table_of_model = table_of_model

    def follow(self, function: Value, *args: Value) -> list[Step]:
        try:
            with self._interpreter.observed_by(self):
                for each in options_of(function):
                    results = options_of(self._interpreter.call(each, args, {}))
                    # Some tools run the SQL that the function returns.
                    self.steps += [step for sql in results if isinstance(sql, str) for step in read_sql(sql)]
        except (TooMuchWorkError, RecursionError):
            self.gave_up("the rest, which is too long to follow")
        if self.passed_over and not self.steps:
            self.gave_up(f"{self.passed_over}()")
        return self.steps

    def gave_up(self, what: str) -> None:
        self.steps.append(steps.Unread("", what))

    def called(self, term: Term) -> None:
        if term.last.name in _EXECUTES and (term.last.args or term.last.kwargs):
            call = term.last
            self.steps += statement_steps(
                call.args[0] if call.args else next(iter((call.kwargs or {}).values()))
            )
        elif alembic_ops.is_operation(term):
            for variant in _variants(term):
                self.steps += alembic_ops.operation_steps(variant)
        elif model := term.find("get_model"):
            self.steps += _orm_steps(term, self._model_table(model))
        elif found := list(_object_steps(term)):
            self.steps += found
        elif term.last.name in _RUNS_ANYTHING or (_is_third_party(term) and _receives_connection(term)):
            self.gave_up(f"{term}()")
        elif not _only_reads(term):
            self.passed_over = self.passed_over or str(term)
        for callback in _callbacks(term):
            self._interpreter.call(callback, (), {HOLE: UNKNOWN})

    def discarded(self, term: Term) -> None:
        """`op` is a global, so a function from elsewhere needs no arguments to use it."""
        direct = sum(link.is_call for link in term.links) == 1
        understood = term.last.name in _EXECUTES or any(_object_steps(term))
        edits_schema = term.root == "connection" and len(term.links) == 1 and "_" in term.last.name
        dynamic = term.last.name == "()"
        is_foreign = _is_third_party(term) and direct and not _receives_connection(term) and term.root != ""
        if not understood and (
            is_foreign or dynamic or (edits_schema and not alembic_ops.is_operation(term))
        ):
            self.gave_up("a call that is chosen at run time" if dynamic else f"{term}()")

    def assigned(self, term: Term) -> None:
        if term.find("query", "scalars") and term.root in ("sqlalchemy", "connection"):
            self.steps.append(steps.ChangeRows(sqlalchemy.table_of(term), "rewrites"))
        else:
            self.passed_over = self.passed_over or str(term)

    def _model_table(self, model: Link) -> str:
        return self._table_of_model(model) if self._table_of_model else HOLE


def statement_steps(statement: Value) -> list[Step]:
    """SQL as a string, or built with SQLAlchemy."""
    found: list[Step] = []
    for option in options_of(statement):
        if isinstance(option, str):
            found += read_sql(option)
        elif isinstance(option, Term):
            found += _built_statement(option)
        elif option is not None:
            found.append(steps.Unread("", "SQL built at run time"))
    return found


def _built_statement(term: Term) -> list[Step]:
    link = term.find("text", "DDL", "SQL", "select", "update", "insert", "delete", "query", "exists", "union")
    if link is None or not link.is_call:
        return [steps.Unread("", "SQL built at run time")]
    table = sqlalchemy.table_of(term)
    match link.name:
        case "text" | "DDL" | "SQL":
            return statement_steps(link.get("text", 0, HOLE))
        case "update":
            return [_rewriting(table, term.find("values"))]
        case "insert":
            return [steps.ChangeRows(table, "inserts")]
        case "delete":
            on_table = term.owner.find("Table", "table", "[]", "__table__") or term.origin
            conditions = len(link.args) - (not on_table) + len(link.kwargs or {})
            filtered = conditions > 0 or term.find("where", "filter", "filter_by")
            return [_deleting(table, term) if filtered else steps.DeleteAllRows(table)]
    return []


def _rewriting(table: str, call: Link | None) -> Step:
    """`call` gives the new values by keyword."""
    values = call.kwargs or {} if call and not call.args else {}
    return steps.ChangeRows(
        table, "rewrites", tuple(values), bool(values) and all(map(is_certain, values.values()))
    )


def _deleting(table: str, query: Value) -> Step:
    """Only a lone condition takes every NULL with it."""
    links = query.links if isinstance(query, Term) else ()
    filters = [
        link for link in links if link.name in ("where", "filter", "filter_by", "exclude", "join", "limit")
    ]
    is_lone = len(filters) == 1 and len(filters[0].given) == 1 and filters[0].name != "exclude"
    classes = [each for link in links for each in link.args if isinstance(each, ClassValue)]
    return steps.ChangeRows(
        table, "deletes", null_columns=(*_tested_for_null(filters[0], classes),) if is_lone else ()
    )


def _tested_for_null(call: Link, classes: list[ClassValue]) -> Iterator[str]:
    """The columns of `x.is_(None)`, `x == None`, `x=None` and `x__isnull=True` among a call's arguments."""
    for key, value in (call.kwargs or {}).items():
        if value is (True if key.endswith("__isnull") else None):
            yield key.removesuffix("__isnull")
    for each in (each for each in call.args if isinstance(each, Term)):
        test, column = each.last, each.owner.last
        if test.name == "or_" or (test.name == "Q" and len(test.given) == 1):
            yield from _tested_for_null(test, classes)
        elif test.name in ("is_", "__eq__") and test.args == (None,):
            # A mapped attribute stands for the call that made its column.
            members = ((name, owner.get(name)) for owner in classes for name in owner.scope.own_names())
            mapped = (name for name, made in members if isinstance(made, Term) and made.last is column)
            given = column.get("name", 0) if column.is_call else column.name
            yield from [given] if isinstance(given, str) else mapped


def _orm_steps(term: Term, table: str) -> Iterator[Step]:
    """A call on a Django model, a queryset or a row."""
    name = term.last.name
    if name in ("delete", "_raw_delete"):
        called = [link.name for link in term.links[:-1] if link.is_call]
        whole = set(called) <= {"get_model", "all", "using", "db_manager", "order_by"}
        yield steps.DeleteAllRows(table) if whole else _deleting(table, term)
    elif name == "update":
        yield _rewriting(table, term.last)
    elif name in _INSERTS or name in _REWRITES or name in ("remove", "clear"):
        yield steps.ChangeRows(table, "inserts" if name in _INSERTS else "rewrites")


def _object_steps(term: Term) -> Iterator[Step]:
    """A method of a SQLAlchemy table, index, type, metadata or session."""
    call, owner = term.last, term.owner
    if call.name in ("create", "drop"):
        yield from _created_or_dropped(owner, call)
    elif call.name == "create_all":
        yield steps.CreateMissingTables("")
    elif call.name == "drop_all":
        yield steps.DropTable(HOLE)
    elif owner.find("query") and call.name in ("delete", "update"):
        table = sqlalchemy.table_of(owner)
        whole = call.name == "delete" and not owner.find(*_FILTERS)
        some = steps.ChangeRows(table, "rewrites") if call.name == "update" else _deleting(table, term)
        yield steps.DeleteAllRows(table) if whole else some
    elif owner.last.name in ("Session", "()", "begin") and owner.find("Session", "sessionmaker"):
        verb = "deletes" if call.name == "delete" else "inserts" if call.name in _INSERTS else "rewrites"
        if call.args and (call.name == "delete" or call.name in _INSERTS or call.name in _REWRITES):
            rows = call.args[0]
            row = rows[0] if isinstance(rows, list) and rows else rows
            table = sqlalchemy.table_of(row)
            yield _deleting(table, row) if verb == "deletes" else steps.ChangeRows(table, verb)


def _created_or_dropped(owner: Term, call: Link) -> Iterator[Step]:
    made, creates = owner.last, call.name == "create"
    if made.name in ("Enum", "ENUM", "Sequence"):
        noun = "sequence" if made.name == "Sequence" else "type"
        name = as_text(made.get("name", 0 if noun == "sequence" else None, HOLE))
        yield steps.Other("", f"{'creates' if creates else 'drops'} {noun} `{name}`", is_standalone=creates)
    elif made.name == "Index":
        name, columns = as_text(made.get("name", 0)), made.args[1:]
        table = sqlalchemy.table_of(columns[0]) if columns and isinstance(columns[0], Term) else HOLE
        names = tuple(each.last.name if isinstance(each, Term) else as_text(each) for each in columns)
        yield (
            alembic_ops.index_step(table, name, names, made)
            if creates
            else steps.DropConstraint(table, name, "index")
        )
    elif made.name in ("Table", "__table__") or (owner.find("tables") and not owner.find("indexes")):
        table = sqlalchemy.table_of(owner)
        if not creates:
            yield steps.DropTable(table, call.get("checkfirst") is True)
        elif table == HOLE:
            yield steps.CreateMissingTables("")
        else:
            yield sqlalchemy.table_definition(table, list(made.args))
    elif _receives_connection(owner.then(call)):
        yield steps.Unread("", f"{owner.then(call)}()")


def _callbacks(term: Term) -> list[Closure]:
    """Functions handed to something that most likely calls them, such as `retry` or `run_sync`."""
    is_standard = term.root in sys.stdlib_module_names and term.last.name != "map"
    if is_standard or term.last.name[:1].isupper():
        return []
    return [each for each in term.last.args if isinstance(each, Closure)]


def _only_reads(term: Term) -> bool:
    name = term.last.name
    if term.root == "builtins":
        return name not in ("open", "__import__") and not term.owner.find("open", "__import__")
    if term.root in ("sqlalchemy", "alembic", "connection"):
        return name[:1].isupper() or re.fullmatch(_READERS, name) is not None
    return term.root in ("logging", "warnings")


def _is_third_party(term: Term) -> bool:
    """From another distribution, or from a file that cannot be read."""
    return not (term.origin or term.root in _INERT_ROOTS or term.root in sys.stdlib_module_names)


def _receives_connection(term: Term) -> bool:
    given = term.last.given
    return any(isinstance(each, Term) and each.last.name in _HANDLES for each in given)


def _variants(term: Term) -> Iterator[Term]:
    """One call for each name that its positional arguments may hold."""
    args = term.last.args
    if not any(isinstance(each, Choice) for each in args):
        yield term
        return
    for chosen in islice(product(*map(options_of, args)), MAX_OPTIONS):
        yield term.owner.then(term.last._replace(args=chosen))
