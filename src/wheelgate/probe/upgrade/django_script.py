"""A script that runs one step of a rehearsal with the Django under test, on Python 3.6 or later.

Usage: django_script.py STEP RESULT APP... It writes what it saw to the file RESULT, as JSON.
"""

import json
import os
import re
import sys
import traceback
from typing import Any, Callable, Dict, Iterator, List, Tuple

import django
from django.apps import apps
from django.core.management import call_command
from django.db import DatabaseError, connection, models, transaction

_STATE_ONLY = ("AlterModelOptions", "AlterModelManagers", "AlterConstraint", "AlterModelTableComment")


def migrate(own: List[str], result: Dict[str, Any]) -> None:
    from django.core.management.commands.migrate import Command

    def progress(action: str, migration: Any = None, fake: bool = False) -> None:
        if action == "apply_start":
            result["running"] = _file_of(migration)
        elif action == "apply_success":
            result["applied"].append(result.pop("running"))

    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA synchronous = OFF")
    command = Command()
    command.migration_progress_callback = progress
    result["applied"] = []
    call_command(command, interactive=False, verbosity=0)
    # Afterwards, since the tables of an app without migrations may refer to the others.
    if not all(map(_columns_of, _models(own))):
        call_command(command, interactive=False, verbosity=0, run_syncdb=True)


def create(own: List[str], result: Dict[str, Any]) -> None:
    migrate(own, result)
    result["choices"] = {
        each._meta.db_table: {
            field.column: _stored_values(field) for field in each._meta.local_concrete_fields
        }
        for each in _models(own)
    }


def _stored_values(field: Any) -> List[object]:
    """Its choices, else the default of a field that decodes what it reads, such as a time zone."""
    try:
        values = [value for value, _ in field.flatchoices]
        if not values and hasattr(field, "from_db_value") and field.has_default():
            values = [field.get_default()]
        stored = [field.get_db_prep_save(each, connection) for each in values]
        is_plain = (
            re.search("char|text|int", field.db_type(connection)) and field.get_internal_type() != "JSONField"
        )
    except Exception:
        return []
    return [
        each for each in stored if is_plain and isinstance(each, (int, str)) and not isinstance(each, bool)
    ]


def upgrade(own: List[str], result: Dict[str, Any]) -> None:
    from django.db.migrations.loader import MigrationLoader

    migrate(own, result)
    try:
        loader = MigrationLoader(connection)
        # A squash is recorded once all that it replaces has run.
        result["applied"] += [
            _file_of(it) for key, it in loader.replacements.items() if key in loader.applied_migrations
        ]
        result["drifts"] = [
            [model._meta.db_table, words, _certainty(model._meta.app_label, loader), _file_of(model)]
            for model in _models(own)
            for words in _misfits(model)
        ]
        result["drifts"] += _unmade_changes(own, loader)
    except Exception:
        result["uncompared"] = traceback.format_exc()


def use(own: List[str], result: Dict[str, Any]) -> None:
    result.update(failures={}, untried=[])
    for model in _models(own):
        try:
            if not _write_again(model):
                result["untried"].append(model._meta.db_table)
        except Exception:
            result["failures"][model._meta.db_table] = traceback.format_exc()


def _write_again(model: Any) -> bool:
    """Reads the rows and inserts them anew, then one with NULLs. No manager or `save` has a say."""
    table = models.QuerySet(model)
    rows = list(table.order_by())
    fields = [each for each in model._meta.local_concrete_fields if not getattr(each, "generated", False)]
    with transaction.atomic():
        table._raw_delete(connection.alias)
        for row in rows:
            table._insert([row], fields=fields, raw=True)
        # A check constraint may forbid NULLs that the fields allow.
        for row in rows[:1] if not getattr(model._meta, "constraints", ()) else ():
            table._raw_delete(connection.alias)
            for field in (each for each in fields if each.null):
                setattr(row, field.attname, None)
            table._insert([row], fields=fields, raw=True)
        transaction.set_rollback(True)
    return bool(rows)


def _models(own: List[str]) -> List[Any]:
    found = apps.get_models(include_auto_created=True)
    return [
        each for each in found if each._meta.app_config.name in own and each._meta.can_migrate(connection)
    ]


def _misfits(model: Any) -> Iterator[str]:
    """Django compares with what the migrations say, which the database need not have."""
    columns = _columns_of(model)
    if not columns:
        yield "it does not exist"
        return
    for field in model._meta.local_concrete_fields:
        # PostgreSQL cuts long names.
        if field.db_type(connection) and not {field.column.strip('"'), field.column[:63]} & set(columns):
            yield f"it lacks the column `{field.column}`"
    try:
        _write_again(model)
    except Exception as error:  # Any other may come from generated values.
        if re.search("NOT NULL constraint|not-null constraint", str(error)):
            yield f"it refuses the model's rows with `{str(error).splitlines()[0]}`"


def _columns_of(model: Any) -> List[str]:
    """By a query, since `db_table` may be quoted, too long, or in another schema."""
    try:
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(model._meta.db_table)} WHERE 0 = 1")
            return [each[0] for each in cursor.description]
    except DatabaseError:
        return []


def _unmade_changes(own: List[str], loader: Any) -> Iterator[List[str]]:
    """What `makemigrations` would write, apart from new tables and columns."""
    from django.db.migrations.autodetector import MigrationAutodetector
    from django.db.migrations.state import ProjectState

    before = loader.project_state()
    changes = MigrationAutodetector(before, ProjectState.from_apps(apps)).changes(loader.graph)
    for label in (each for each in changes if apps.get_app_config(each).name in own):
        for step in (step for migration in changes[label] for step in migration.operations):
            name = (getattr(step, "model_name", None) or getattr(step, "name", "")).lower()
            old, new = (each.all_models[label].get(name) for each in (before.apps, apps))
            kind, how = _effect(step, old, new) if old or new else ("", "")
            if kind:
                kind = _certainty(label, loader) if kind == "schema" else kind
                words = "`makemigrations` would write `" + step.describe() + "`" + how
                yield [(new or old)._meta.db_table, words, kind, _file_of(new) if new else ""]


def _effect(step: Any, old: Any, new: Any) -> Tuple[str, str]:
    """The kind of drift, and any words on it. None for what is told of elsewhere, or is not the wheel's choice."""
    operation = type(step).__name__
    if not (new or old)._meta.can_migrate(connection) or operation in _STATE_ONLY:
        return "state", ""
    if operation in ("CreateModel", "AddField"):
        return "state" if old is None and _columns_of(new) else "", ""
    if operation == "AlterModelTable" and old._meta.db_table == new._meta.db_table:
        return "state", ""
    if operation == "RemoveField":
        if not new:
            return "likely", ""
        kept = [each.column for each in new._meta.local_concrete_fields]
        return "state" if old._meta.get_field(step.name).column in kept else "schema", ""
    if operation == "AlterField":
        was, now = (_column(each._meta.get_field(step.name)) for each in (old, new))
        # Each project chooses the type of an automatic key.
        if new._meta.get_field(step.name).auto_created:
            return "", ""
        how = [f"{key}: `{was[key]}` → `{now[key]}`" for key in now if was[key] != now[key]]
        return ("schema", f" ({', '.join(how)})") if how else ("state", "")
    # A module that was not imported may define it.
    return "likely" if operation == "DeleteModel" else "schema", ""


def _column(field: Any) -> Dict[str, object]:
    """The type of a foreign key is left out, since it follows that of an automatic key."""
    own = field.db_parameters(connection) if not field.related_model else {}
    return {
        "name": field.column,
        "type": own.get("type") or (field.related_model and field.related_model._meta.db_table),
        "check": own.get("check"),
        "null": field.null and not field.many_to_many,
        "unique": field.unique,
        "index": field.db_index and not field.unique,
        "default": getattr(field, "db_default", None),
    }


def _certainty(label: str, loader: Any) -> str:
    """The users of an app that ships no migration make their own."""
    return "schema" if loader.graph.leaf_nodes(label) else "likely"


def _file_of(thing: Any) -> str:
    return str(getattr(sys.modules.get(thing.__module__), "__file__", ""))


def main() -> None:
    steps: Dict[str, Callable[[List[str], Dict[str, Any]], None]] = {
        each.__name__: each for each in (migrate, create, upgrade, use)
    }
    step, path, *own = sys.argv[1:]
    result: Dict[str, Any] = {}
    sys.path.append(os.environ["PYTHONPATH"])
    try:
        django.setup()
        steps[step](own, result)
    finally:
        with open(path, "w", encoding="utf-8") as file:
            json.dump(result, file)


if __name__ == "__main__":
    main()
