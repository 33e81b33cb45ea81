"""Reads a Django migration's operations, against the models that earlier migrations left."""

import ast
from collections.abc import Callable, Iterator

from wheelgate.checks.database import steps
from wheelgate.checks.database.django.models import App
from wheelgate.checks.database.effects import CONNECTION, Recorder, statement_steps
from wheelgate.checks.database.frameworks import global_of
from wheelgate.checks.database.steps import Reading, Step
from wheelgate.python.evaluator.bodies import nodes_in
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.scopes import BlockScope
from wheelgate.python.evaluator.values import (
    HOLE,
    ClassValue,
    Closure,
    Link,
    Term,
    Value,
    as_text,
    items_of,
    options_of,
)
from wheelgate.python.source import Source
from wheelgate.python.summary.model import Class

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
    "ValidateConstraint": App.validate_constraint,
    "AlterModelTableComment": App.alter_model_table_comment,
    "RemoveIndex": App.remove_index,
    "RemoveIndexConcurrently": App.remove_index,
    "RemoveConstraint": App.remove_index,
    "RenameIndex": App.alter_indexes,
    "AlterIndexTogether": App.alter_indexes,
}
_NO_STEP = frozenset({"AlterModelManagers", "AlterConstraint"})
_KNOWN = frozenset({*_ON_MODELS, *_NO_STEP, "RunSQL", "RunPython", "SeparateDatabaseAndState"})
# A class that has one of these chooses for itself what to run. South calls `forwards`.
_HOOKS = ("__init__", "apply", "forwards")
_APPS = Term("django", (Link("apps"),))


class DjangoReader:
    """Reads one migration and leaves `app` as the migration would."""

    def __init__(self, interpreter: Interpreter, app: App, follow_code: bool) -> None:
        self._interpreter = interpreter
        self._app = app
        self._follow_code = follow_code
        self._reversible = True
        self._fields: set[tuple[str, str]] = set()

    def read(self, module: BlockScope) -> Reading:
        """Where a condition chooses the class, each one counts, and the first leaves its models."""
        first, *others = options_of(global_of(self._interpreter, module, "Migration"))
        apps = [(first, self._app), *((each, self._app.copy()) for each in others)]
        found: list[Step] = []
        for migration, app in apps:
            earlier = set(found)
            found += [step for step in self._migration(migration, app) if step not in earlier]
        if _is_amended(module.source):
            found.append(steps.Unread("", "what the module does to Migration"))
        return Reading(tuple(found), self._reversible, frozenset(self._fields))

    def _migration(self, migration: Value, app: App) -> Iterator[Step]:
        if not isinstance(migration, ClassValue):
            yield steps.Unread("", "the class Migration")
            return
        yield from self._operations(migration.get("operations"), app)
        yield from (steps.Unread("", f"Migration.{name}()") for name in _HOOKS if migration.defines(name))
        if not migration.defines("operations"):
            bases = (base for base in migration.foreign if base.root not in ("django", "builtins"))
            yield from (steps.Unread("", f"the operations of {base}") for base in bases)

    def _operations(self, operations: Value, app: App) -> Iterator[Step]:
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
            yield steps.Other("", f"runs `{term.last.name}`", not term.last.name.startswith("Remove"))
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
        body = forwards.body if isinstance(forwards, Closure) else []
        if any(getattr(node, "attr", "") == "database_forwards" for node in nodes_in(body)):
            yield from inherited
        yield from Recorder(self._interpreter).follow(forwards, HOLE, CONNECTION)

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

    def _change_state(self, operations: Value, app: App) -> None:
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

    def _run_python(self, code: Value, app: App) -> Iterator[Step]:
        if _is_noop(code):
            return
        if not isinstance(code, Closure):
            yield steps.Unread("", f"RunPython({code if isinstance(code, Term) else HOLE})")
            return

        def table_of_model(call: Link) -> str:
            label, _, model = ".".join(map(as_text, call.given)).rpartition(".")
            if HOLE in label + model:
                return HOLE
            return app.model(model.lower()).table if label == app.label else f"{label}_{model.lower()}"

        found = Recorder(self._interpreter, table_of_model).follow(code, _APPS, CONNECTION)
        yield steps.Remark("", f"runs the Python function `{code.name}` (RunPython)")
        yield from found or [steps.Unread("", f"what {code.name}() changes")]


def _is_amended(source: Source) -> bool:
    """Whether the class is decorated, or it or its operations are handed to code that may change them."""
    classes = [each for each in source.summary.bound.get("Migration", ()) if isinstance(each, Class)]
    inside = (each for owner in classes for each in owner.block.using("operations"))
    calls = (node for each in inside if isinstance(node := source.parse(each), ast.Expr))
    is_handed_on = any(
        _reads("operations", each) for node in calls for each in getattr(node.value, "args", ())
    )
    outside = (source.parse(each) for each in source.summary.statements if each.kind != "block")
    return (
        is_handed_on
        or any(each.decorator_names for each in classes)
        or any(_reads("Migration", each) for each in outside)
    )


def _reads(name: str, code: ast.AST) -> bool:
    names = (node for node in ast.walk(code) if isinstance(node, ast.Name))
    return any(node.id == name and isinstance(node.ctx, ast.Load) for node in names)


def _run_sql(sql: Value) -> Iterator[Step]:
    for option in options_of(sql):
        for each in option if isinstance(option, list | tuple) else [option]:
            if not _is_noop(each):
                yield from statement_steps(each[0] if isinstance(each, list | tuple) and each else each)


def _is_noop(value: Value) -> bool:
    return isinstance(value, Term) and value.last.name == "noop"
