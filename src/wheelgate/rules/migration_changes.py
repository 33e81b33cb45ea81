"""The migration changes of a comparison, which the migration and schema rules share."""

from typing import TYPE_CHECKING

from wheelgate.analysis.migrations.discovery import migration_paths
from wheelgate.compare import Comparison
from wheelgate.memo import once

if TYPE_CHECKING:
    from wheelgate.analysis.migrations.changes import MigrationChanges


@once
def migration_changes(comparison: Comparison) -> "MigrationChanges | None":
    """None if no migration file differs, as in most builds. Then the readers are not even imported."""
    if not (comparison.added or comparison.changed or comparison.removed):
        return None
    if migration_paths(comparison.old) | migration_paths(comparison.new) <= comparison.unchanged:
        return None
    from wheelgate.analysis.migrations.changes import MigrationChanges

    return MigrationChanges(comparison.old, comparison.new)
