"""Reads a Django migration's operations, against the models that earlier migrations left."""

import ast
from collections.abc import Callable, Iterator

from wheelgate.analysis.migrations import steps
from wheelgate.analysis.migrations.python.django_models import App
from wheelgate.analysis.migrations.python.effects import CONNECTION, Recorder, statement_steps
from wheelgate.analysis.migrations.python.interpreter import Interpreter
from wheelgate.analysis.migrations.python.values import (
    Class,
    Function,
    Link,
    Scope,
    Term,
    as_text,
    items_of,
    options_of,
)
from wheelgate.analysis.migrations.steps import HOLE, Reading, Step

_ON_MODELS: dict[str, Callable[[App, str, Link], Iterator[Step]]] = {
    "CreateModel": App.create_model,
    "DeleteModel": App.delete_model,
    "RenameModel": App.rename_model,
    "AlterModelTable": App.alter_model_table,
    "AlterModelOptions": App.alter_model_options,
    "AddField": App.add_field,
    "RemoveField": App.remove_field,
    "RenameField": App.rename_field,
    "AlterField": App.alter_field,
    "AlterUniqueTogether": App.alter_unique_together,
    "AlterOrderWithRespectTo": App.alter_order_with_respect_to,
    "AddIndex": App.add_index,
    "AddIndexConcurrently": App.add_index,
    "AddConstraint": App.add_constraint,
    "AddConstraintNotValid": App.add_constraint,
    "RemoveIndex": App.remove_index,
    "RemoveIndexConcurrently": App.remove_index,
    "RemoveConstraint": App.remove_index,
    "RenameIndex": App.alter_indexes,
    "AlterIndexTogether": App.alter_indexes,
}
_NO_STEP = frozenset(
    {"AlterModelManagers", "AlterConstraint", "AlterModelTableComment", "ValidateConstraint"}
)
_KNOWN = frozenset({*_ON_MODELS, *_NO_STEP, "RunSQL", "RunPython", "SeparateDatabaseAndState"})
_APPS = Term("django", (Link("apps"),))


class DjangoReader:
    """Reads one migration and leaves `app` as the migration would."""

    def __init__(self, interpreter: Interpreter, app: App, follow_code: bool) -> None:
        self._interpreter = interpreter
        self._app = app
        self._follow_code = follow_code
        self._reversible = True
        self._fields: set[tuple[str, str]] = set()

    def read(self, module: Scope) -> Reading:
        migration = module.get("Migration")
        if not isinstance(migration, Class):
            return Reading((steps.Unread("", "the class Migration"),))
        found = list(self._operations(migration.get("operations"), self._app))
        found += [
            steps.Unread("", f"Migration.{name}()")
            for name in ("__init__", "apply")
            if name in migration.scope.names
        ]
        return Reading(tuple(found), self._reversible, frozenset(self._fields))

    def _operations(self, operations: object, app: App) -> Iterator[Step]:
        for operation in (option for item in items_of(operations) for option in options_of(item)):
            self._interpreter.spend()
            if isinstance(operation, Term):
                yield from self._operation(operation, app)
            else:
                yield steps.Unread("", "an operation built at run time")

    def _operation(self, term: Term, app: App) -> Iterator[Step]:
        bases = [base.last.name for base in term.origin.foreign] if term.origin else []
        name = next((each for each in (*bases, term.last.name) if each in _KNOWN), "")
        call = term.last._replace(name=name)
        if term.root == "django" and term.last.name.endswith(("Extension", "Collation")):
            yield steps.Other("", f"runs `{term.last.name}`")
        elif not name or (term.origin and term.origin.defines("__init__")):
            yield steps.Unread(
                "",
                f"the operation {term.last.name}"
                if term.last.name.isidentifier()
                else "operations built at run time",
            )
        elif term.origin and term.origin.defines("database_forwards"):
            yield from self._overridden(term, list(self._known(call, app)))
        else:
            yield from self._known(call, app)

    def _overridden(self, term: Term, inherited: list[Step]) -> Iterator[Step]:
        """A subclass that decides for itself what happens in the database."""
        forwards = self._interpreter.attribute(term, "database_forwards")
        body = self._interpreter.body_of(forwards) if isinstance(forwards, Function) else []
        if any(getattr(node, "attr", "") == "database_forwards" for each in body for node in ast.walk(each)):
            yield from inherited
        yield from Recorder().follow(self._interpreter, forwards, HOLE, CONNECTION)

    def _known(self, call: Link, app: App) -> Iterator[Step]:
        if call.name in _ON_MODELS:
            yield from self._on_model(call, app)
        elif call.name == "SeparateDatabaseAndState":
            if in_database := call.get("database_operations", 0):
                yield from self._operations(in_database, app.copy())
            self._change_state(call.get("state_operations", 1), app)
        elif call.name == "RunSQL":
            self._reversible &= call.get("reverse_sql", 1) is not None
            self._change_state(call.get("state_operations", 2), app)
            yield from _run_sql(call.get("sql", 0))
        elif call.name == "RunPython":
            self._reversible &= call.get("reverse_code", 1) is not None
            yield from self._run_python(call.get("code", 0), app) if self._follow_code else ()

    def _change_state(self, operations: object, app: App) -> None:
        for _ in self._operations(operations, app):
            pass

    def _on_model(self, call: Link, app: App) -> Iterator[Step]:
        keyword = "old_name" if call.name == "RenameModel" else "name"
        name = as_text(call.get("model_name", 0) or call.get(keyword)).lower()
        if call.name.endswith("Field"):
            named = (call.get("name", 1), call.get("old_name"), call.get("new_name", 2))
            self._fields |= {(name, each.lower()) for each in named if isinstance(each, str)}
        elif call.name in ("CreateModel", "DeleteModel", "RenameModel"):
            self._fields |= {(name, "*"), (as_text(call.get("new_name", 1)).lower(), "*")}
        self._fields.add((name, ""))
        had_table = app.model(name).has_table
        found = list(_ON_MODELS[call.name](app, name, call))
        yield from found if had_table and app.model(name).has_table else ()

    def _run_python(self, code: object, app: App) -> Iterator[Step]:
        if _is_noop(code):
            return
        if not isinstance(code, Function):
            yield steps.Unread("", f"RunPython({code if isinstance(code, Term) else HOLE})")
            return

        def table_of_model(call: Link) -> str:
            label, _, model = ".".join(map(as_text, (*call.args, *(call.kwargs or {}).values()))).rpartition(
                "."
            )
            if HOLE in label + model:
                return HOLE
            return app.model(model.lower()).table if label == app.label else f"{label}_{model.lower()}"

        found = Recorder(table_of_model).follow(self._interpreter, code, _APPS, CONNECTION)
        yield steps.Remark("", f"runs the Python function `{code.name}` (RunPython)")
        yield from found or [steps.Unread("", f"what {code.name}() changes")]


def _run_sql(sql: object) -> Iterator[Step]:
    for option in options_of(sql):
        for each in option if isinstance(option, list | tuple) else [option]:
            if not _is_noop(each):
                yield from statement_steps(each[0] if isinstance(each, list | tuple) and each else each)


def _is_noop(value: object) -> bool:
    return isinstance(value, Term) and value.last.name == "noop"
