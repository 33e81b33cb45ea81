"""The rule about tables that change without a migration."""

from collections import defaultdict
from collections.abc import Iterator

from wheelgate.checks.database.pending import migration_changes
from wheelgate.checks.database.schema.statements import table_statements
from wheelgate.plaintext import some_of
from wheelgate.python.index.index import index_of
from wheelgate.roles.migrations import is_fixture, is_migration
from wheelgate.roles.tests import is_test_code
from wheelgate.roles.vendored import is_vendored
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, rule

_LISTED = 5


@rule(
    "schema-changed",
    "warning",
    subject="path",
    effect="Existing databases keep the old tables, unless the code upgrades them itself.",
    fix="Add a migration, or check that the code brings existing databases up to date.",
)
def schema_changed(comparison: Comparison) -> Iterator[Violation]:
    """Table definitions change in ordinary code, and no new migration covers them.

    Definitions are SQLAlchemy tables and mapped classes, Django models, DDL in string literals, and a changed
    `.sql` file that is no migration. Only what reaches the database counts: not help text, choices, defaults
    that Python applies, or a move to another file or a mixin. A new or edited migration covers a change if it
    touches that column, or creates, drops or renames that table. Test code is left out.

    Lengths and types are followed into the wheel's other modules. A foreign key's type is compared only
    where both wheels state it.

    It is an error for a new column where shipped migrations make the table's other columns by name, and for a
    new model where they make the other models of its file, or else of its folder. It stays a warning if the code
    may make it by itself, with `create_all` or `ALTER TABLE`, or if a migration that was read in part names it.
    """
    if not (paths := _relevant_paths(comparison)):
        return
    from wheelgate.checks.database.schema.changes import schema_changes
    from wheelgate.checks.database.schema.coverage import Coverage
    from wheelgate.checks.database.schema.unmigrated import unmigrated_paths

    found = list(schema_changes(comparison.old, comparison.new, paths))
    migrations = migration_changes(comparison) if found else None
    coverage = Coverage(migrations.readings() if migrations else ())
    uncovered = [change for change in found if not coverage.covers(change)]
    unmigrated = unmigrated_paths(comparison.old, comparison.new, paths, uncovered)
    by_path = defaultdict(list)
    for change in uncovered:
        by_path[change.path].append(change)
    for path, changes in by_path.items():
        if not (listed := [change.words for change in changes if not change.is_apparent]):
            continue
        is_missed = path in unmigrated
        yield Violation(
            path,
            f"The code {some_of(listed, _LISTED)}, and no new migration covers that.",
            repr(sorted((change.words, change.form) for change in changes)),
            path,
            line=changes[0].table.line if changes[0].form or path not in comparison.old else None,
            details=tuple(listed) if len(listed) > _LISTED else (),
            kind="no-migration" if is_missed else None,
            effect="No database gets it, so queries that use it fail." if is_missed else "",
        )


def _relevant_paths(comparison: Comparison) -> list[str]:
    old, new = comparison.old, comparison.new
    paths = {path for path in comparison.changed if path.endswith(".sql")}
    for side in (old, new) if comparison.has_other_code else ():
        paths.update(
            path for path, summary in index_of(side).files.summaries.items() if table_statements(summary)
        )
    return [
        path
        for path in sorted(paths)
        if not (path.startswith(".") or is_vendored(new, path) or new.is_ignored(path))
        and not all(is_test_code(side, path) or is_fixture(side, path) for side in (new, old) if path in side)
        and not (is_migration(new, path) or is_migration(old, path))
    ]
