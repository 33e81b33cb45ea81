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
from django.db import connection, models, transaction

_STATE_ONLY = ("AlterModelOptions", "AlterModelManagers")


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
    tables = connection.introspection.table_names()
    # Afterwards, since the tables of an app without migrations may refer to the others.
    if any(each._meta.db_table not in tables for each in _models(own)):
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
        result["drifts"] = [*_missing_columns(own, loader), *_unmade_changes(own, loader)]
    except Exception:
        result["uncompared"] = traceback.format_exc()


def use(own: List[str], result: Dict[str, Any]) -> None:
    result.update(failures={}, untried=[])
    for model in _models(own):
        try:
            with transaction.atomic():
                if not _write_again(model):
                    result["untried"].append(model._meta.db_table)
                transaction.set_rollback(True)
        except Exception:
            result["failures"][model._meta.db_table] = traceback.format_exc()


def _write_again(model: Any) -> bool:
    """Reads the rows and inserts them anew, then one with NULLs. No manager or `save` has a say."""
    table = models.QuerySet(model)
    rows = list(table.order_by())
    fields = [each for each in model._meta.local_concrete_fields if not getattr(each, "generated", False)]
    table._raw_delete(connection.alias)
    for row in rows:
        table._insert([row], fields=fields, raw=True)
    for row in rows[:1] if not getattr(model._meta, "constraints", ()) else ():
        table._raw_delete(connection.alias)
        for field in (each for each in fields if each.null):
            setattr(row, field.attname, None)
        table._insert([row], fields=fields, raw=True)
    return bool(rows)


def _models(own: List[str]) -> List[Any]:
    found = apps.get_models(include_auto_created=True)
    return [
        each for each in found if each._meta.app_config.name in own and each._meta.can_migrate(connection)
    ]


def _missing_columns(own: List[str], loader: Any) -> Iterator[List[str]]:
    """Django compares with what the migrations say, which the database need not have."""
    tables = connection.introspection.table_names(include_views=True)
    for model in _models(own):
        table, kind = model._meta.db_table, _certainty(model._meta.app_label, loader)
        if table not in tables:
            yield [table, "it does not exist", kind, _file_of(model)]
            continue
        columns = connection.introspection.get_table_description(connection.cursor(), table)
        for field in model._meta.local_concrete_fields:
            if field.db_type(connection) and field.column not in [each.name for each in columns]:
                yield [table, "it lacks the column `" + field.column + "`", kind, _file_of(model)]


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
        is_there = new._meta.db_table in connection.introspection.table_names()
        return "state" if old is None and is_there else "", ""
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
