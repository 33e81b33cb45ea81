"""Rules about schema migrations."""

from collections.abc import Iterator

from wheelgate.analysis.migrations.discovery import script_names
from wheelgate.compare import Comparison
from wheelgate.rules.migration_changes import migration_changes
from wheelgate.rules.registry import Violation, rule


@rule(
    "migration-added",
    "error",
    subject="path",
    effect="Upgrading changes users' databases, and the previous version may not run on the result.",
    fix="Check that the previous version still works on the new schema, then waive it.",
)
def migration_added(comparison: Comparison) -> Iterator[Violation]:
    """A new schema migration ships.

    The message says what the migration does on the way up, and names any step that cannot be read.
    Alembic, Django and yoyo migrations are recognised by content, and SQL files by the conventions of
    Flyway, Prisma, dbmate, yoyo and numbered folders. `migrations.paths` adds others and
    `migrations.ignore` takes some away. Test fixtures, templates, `env.py`, helpers and rollback scripts
    do not count, nor does a shipped migration under a new file name or in a moved folder. A repeatable
    Flyway script that changed will run again, which is a warning.

    To block only the dangerous ones, set `migration-added: warning` and rely on `migration-destructive`.
    """
    changes = migration_changes(comparison)
    for added in changes.added if changes else ():
        path = added.node.path
        opening = (
            f"Repeatable script {_name(path)} runs again. It"
            if added.is_rerun
            else f"New migration {_name(path)}"
        )
        summary, in_full = added.description
        yield Violation(
            path, f"{opening} {summary}.", added.digest, path, details=in_full, uncertain=added.is_rerun
        )


@rule(
    "migration-destructive",
    "error",
    subject="path",
    effect="Upgrading can lose data, fail on existing rows, or break the version that is still running.",
    fix="Split it over two releases: first stop depending on the old shape, then change it.",
)
def migration_destructive(comparison: Comparison) -> Iterator[Violation]:
    """A new migration can lose data or break the running version.

    That is dropping or renaming a table or column, changing a type other than by plain widening, NOT NULL
    without a default, a new unique constraint, TRUNCATE, or DELETE without WHERE. It is harmless on a table
    created since the baseline, or a column added in the same file. Earlier types and constraints come from
    the shipped migrations. Where the danger is only likely, as when a column of unknown type becomes
    `text`, the finding is a warning.

    Only the upgrade direction counts. A step that cannot be read is named by `migration-added`.
    """
    changes = migration_changes(comparison)
    for added in changes.added if changes else ():
        if added.hazards:
            path, dangers = added.node.path, added.dangers
            certain = any(hazard.certain for hazard in added.hazards)
            message = f"Migration {_name(path)} {dangers.summary}."
            yield Violation(path, message, added.digest, path, details=dangers.in_full, uncertain=not certain)


@rule(
    "migration-edited",
    "error",
    subject="path",
    effect="Databases that ran the shipped version never get the change, and drift from new ones.",
    fix="Restore the migration, and put the change in a new one.",
)
def migration_edited(comparison: Comparison) -> Iterator[Violation]:
    """A shipped migration's code changed.

    Comments, docstrings, layout, quoting, type annotations, the order of imports, unused imports, and the
    case of SQL keywords are no edit. Anything else in the file is, its rollback included. The message says
    how the steps differ, if they do. A change to a helper in another file is not seen.
    """
    changes = migration_changes(comparison)
    for edited in changes.edited if changes else ():
        summary, in_full = edited.difference
        how = f": it {summary}" if summary else ", though its upgrade steps read the same"
        message = f"The code of shipped migration {_name(edited.path)} changed{how}."
        yield Violation(edited.path, message, edited.digest, edited.path, details=in_full)


@rule(
    "migration-removed",
    "error",
    subject="path",
    effect="A database that ran it is at a revision that this wheel does not know, and others never get it.",
    fix="Restore it, or check the packaging. To undo it, add a new migration.",
)
def migration_removed(comparison: Comparison) -> Iterator[Violation]:
    """A shipped migration is gone.

    It is not gone if a Django squash `replaces` it, or replaced it in the baseline, if a new file has the same
    revision in the same chain, or if its whole folder moved. A rollback script that leaves while its
    migration stays is a warning.
    """
    changes = migration_changes(comparison)
    for node in changes.removed if changes else ():
        script = script_names(comparison.old).get(node.path)
        is_minor = script is not None and (script.is_rollback or script.is_repeatable)
        noun = "rollback script" if script and script.is_rollback else "migration"
        yield Violation(
            node.path, f"Shipped {noun} {_name(node.path)} is gone.", path=node.path, uncertain=is_minor
        )


@rule(
    "migration-conflict",
    "error",
    subject="folder",
    effect="The migration tool refuses to upgrade, or applies only part of the chain.",
    fix="Give each migration its own id and one existing parent, and merge or rebase rival heads.",
)
def migration_conflict(comparison: Comparison) -> Iterator[Violation]:
    """A chain has more heads than one and than before, or newly a missing parent, duplicate id or cycle.

    Each Alembic folder is a chain of its own, unless its revisions descend from another folder's. Each Django
    app is one. Merge revisions, branch labels and `replaces` resolve heads, and a parent in another
    distribution's app is not missing. Two SQL files clash if they have one version in the same folder,
    dialect and direction; Prisma's version is the whole folder name.

    Heads are not counted in a chain where an id is computed or a file cannot be parsed.
    """
    changes = migration_changes(comparison)
    for path, faults in changes.conflicts() if changes else ():
        folder = path.rpartition("/")[0] or "."
        listed = [fault.words for fault in faults]
        more = f"; and {len(listed) - 3:,} more" if len(listed) > 3 else ""
        yield Violation(
            folder,
            f"The migrations in `{folder}` have {'; '.join(listed[:3])}{more}.",
            repr(sorted(fault.cause or fault.words for fault in faults)),
            path,
            details=tuple(listed) if more else (),
            uncertain=not any(fault.certain for fault in faults),
        )


def _name(path: str) -> str:
    """The file's name, with its folder where that is the migration's real name, as with Prisma."""
    parts = path.split("/")
    return f"`{'/'.join(parts[-2:] if parts[-1] in ('migration.sql', 'up.sql', 'down.sql') else parts[-1:])}`"
