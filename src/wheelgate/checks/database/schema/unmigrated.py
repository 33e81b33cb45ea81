"""The new tables and columns that only a migration could make, and that none does."""

import re
from collections import defaultdict
from posixpath import dirname

from wheelgate.checks.database import steps
from wheelgate.checks.database.chains import chains_of
from wheelgate.checks.database.reading import final_apps, read_chain
from wheelgate.checks.database.schema.changes import WHOLE_TABLE, tables_in
from wheelgate.checks.database.schema.coverage import is_vague, loose, words_in
from wheelgate.checks.database.schema.definitions import CONSTRAINTS, SchemaChange, TableDefinition
from wheelgate.checks.database.steps import Step
from wheelgate.python.index.index import index_of
from wheelgate.python.nodes import last_part
from wheelgate.roles.auxiliary import is_auxiliary_file
from wheelgate.roles.migrations import is_migration
from wheelgate.wheel.contents import MAX_SOURCE_BYTES, Contents
from wheelgate.wheel.modules import module_name


def unmigrated_paths(old: Contents, new: Contents, paths: list[str], changes: list[SchemaChange]) -> set[str]:
    """The files that add such a table or column. Without an addition, no migration is read."""
    if not (additions := list(filter(_is_addition, changes))):
        return set()
    schema = _MigratedSchema(old, new, paths)
    return {change.path for change in additions if schema.lacks(change)}


def _is_addition(change: SchemaChange) -> bool:
    if not (change.form and change.table.columns) or change.is_redefinition or change.is_apparent:
        return False
    return change.column == WHOLE_TABLE or (
        change.column != CONSTRAINTS and change.column in change.table.columns
    )


class _MigratedSchema:
    """What all the candidate's migrations make by name. `paths` are the files that define tables."""

    def __init__(self, old: Contents, new: Contents, paths: list[str]) -> None:
        self._old = old
        self._graph = index_of(new).graph
        self._paths = paths
        # Columns and fields, by table or model.
        self._made: dict[str, set[str]] = defaultdict(set)
        # What the migrations that were read in part, and code that alters tables by itself, may make.
        self._maybe_made: set[str] = set()
        self._creates_missing_tables = False
        self._read_migrations(new)
        summaries = index_of(new).files.summaries.items() if self._made else ()
        code = [it for path, it in summaries if not (is_migration(new, path) or is_auxiliary_file(new, path))]
        self._bases = {
            last_part(base) for it in code for each in it.bindings for base in getattr(each, "bases", ())
        }
        for summary in code:
            self._creates_missing_tables |= "create_all" in summary.uses.calls
            if re.search(r"(?i)alter\s+table|add_?column", summary.uses.text):
                self._maybe_made |= words_in(summary.uses.strings)

    def _read_migrations(self, contents: Contents) -> None:
        for chain in chains_of(contents):
            for path, reading in read_chain(contents, chain, {node.path for node in chain.nodes}).items():
                for step in reading.steps:
                    self._add(step)
                if any(map(is_vague, reading.steps)) and contents.size(path) <= MAX_SOURCE_BYTES:
                    self._maybe_made |= words_in(contents.read(path).decode("latin-1"))
        for name, model in (each for app in final_apps(contents) for each in app.models.items()):
            self._made[loose(name)] |= {
                WHOLE_TABLE,
                *map(str.lower, model.fields),
                *self._made[loose(model.table)],
            }

    def _add(self, step: Step) -> None:
        match step:
            case steps.CreateTable(table, columns) | steps.RebuildTable(table, steps.CreateTable(_, columns)):
                self._made[loose(table)] |= {WHOLE_TABLE, *(each.name.lower() for each in columns)}
            case steps.AddColumn(table, steps.Column(name)) | steps.RenameColumn(table, _, name):
                self._made[loose(table)].add(name.lower())
            case steps.DropColumn(table, name):
                self._made[loose(table)].discard(name.lower())
            case steps.RenameTable(table, to):
                self._made[loose(to)] |= self._made[loose(table)]
            case steps.CreateMissingTables():
                self._creates_missing_tables = True

    def lacks(self, change: SchemaChange) -> bool:
        """For an addition: whether migrations make the others of its table or folder, and not this one."""
        return self._lacks_table(change) if change.column == WHOLE_TABLE else self._lacks_column(change)

    def _lacks_table(self, change: SchemaChange) -> bool:
        table = change.table
        # DDL makes its table when it runs, and `create_all` makes any but Django's.
        if table.is_ddl or (self._creates_missing_tables and not table.model):
            return False
        others = self._shipped_tables([change.path])
        # A file that nothing imports defines no table.
        if not others and self._graph.importers(module_name(change.path) or ""):
            others = self._shipped_tables([it for it in self._paths if dirname(it) == dirname(change.path)])
        is_made = table.name.lower() in self._maybe_made or self._columns_made(table)
        return bool(others) and not is_made and all(map(self._columns_made, others))

    def _lacks_column(self, change: SchemaChange) -> bool:
        table, column = change.table, change.column
        if column in self._maybe_made:
            return False
        shipped = tables_in(self._old, change.path).get(table.name.lower())
        others = (shipped.columns.keys() & table.columns.keys()) - {CONSTRAINTS} if shipped else set()
        made = [self._columns_made(table)]
        if table.is_mixin:  # Its columns are made in the tables that inherit them.
            made = list(self._made.values()) if others and table.name in self._bases else []
        heirs = [columns for columns in made if columns and others <= columns]
        return bool(heirs) and not any(column in columns for columns in heirs)

    def _shipped_tables(self, paths: list[str]) -> list[TableDefinition]:
        tables = (table for path in paths for table in tables_in(self._old, path).values())
        return [table for table in tables if not table.is_mixin]

    def _columns_made(self, table: TableDefinition) -> set[str]:
        """Empty if no migration makes the table. Django's are known by their model."""
        return self._made.get(loose(table.model or table.name), set())
