"""The migration changes of a comparison, which the migration and schema rules share."""

from typing import TYPE_CHECKING

from wheelgate.memo import once
from wheelgate.roles.migrations import migration_kinds
from wheelgate.rules.comparison import Comparison

if TYPE_CHECKING:
    from wheelgate.checks.database.changes import MigrationChanges


@once
def migration_changes(comparison: Comparison) -> "MigrationChanges | None":
    """None if no migration file differs, as in most builds. Then the readers are not even imported."""
    if not comparison.touched:
        return None
    if {*migration_kinds(comparison.old), *migration_kinds(comparison.new)} <= comparison.unchanged:
        return None
    from wheelgate.checks.database.changes import MigrationChanges

    return MigrationChanges(comparison.old, comparison.new)
