"""Rules about schema migrations."""

from collections.abc import Iterator

from msgspec.structs import replace

from wheelgate.checks.database.pending import migration_changes
from wheelgate.checks.database.steps import Reading, Unread
from wheelgate.plaintext import some_of
from wheelgate.roles.migrations import fixture_migrations, is_named_by, migration_paths, script_names
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.facts import Kind
from wheelgate.rules.registry import Note, Violation, note, rule


@rule(
    "migration-added",
    "error",
    subject="path",
    effect="Upgrading changes users' databases, and the previous version may not run on the result.",
    fix="Check that the previous version still works on the new schema, then waive it.",
    runs_last=True,
)
def migration_added(comparison: Comparison) -> Iterator[Violation]:
    """A new schema migration ships.

    The message says what the migration does on the way up, and names any step that cannot be read.
    Alembic, Django and yoyo migrations are recognised by content, and SQL files by the conventions of
    Flyway, Prisma, dbmate and yoyo, or as numbered scripts that change a table. `migrations.paths` adds others and
    `migrations.ignore` takes some away. A script in a folder of migrations for any other tool is a warning,
    here and in the other migration rules.

    Test fixtures, templates, `env.py`, helpers and rollback scripts
    do not count, nor does a shipped migration under a new file name or in a moved folder. A repeatable
    Flyway script that changed will run again, which is a warning. So is a migration whose every step is
    understood and touches no table, such as a merge or a change of help text.

    With a probe's report, it also says how [the rehearsal](rehearsal.md#approval) went. Under
    `migrations.approval: unless-rehearsed`, a migration that the rehearsal clears is a notice.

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
        kind: Kind | None = "side-script" if added.is_rerun else None
        violation = Violation(path, f"{opening} {summary}.", added.digest, path, details=in_full, kind=kind)
        if path not in migration_paths(comparison.new):
            violation = _of_unknown_tool(violation, added.reading)
        elif added.reading.touches_no_table:
            effect = "No table changes, but databases record it, so later releases must keep it."
            fix = "Nothing, if it is meant to ship."
            violation = replace(violation, kind="no-tables", effect=effect, fix=fix)
        if comparison.probed:
            from wheelgate.checks.database.rehearsed import with_evidence

            violation = with_evidence(violation, added, comparison, comparison.probed.rehearsals)
        yield violation


def _of_unknown_tool(violation: Violation, reading: Reading) -> Violation:
    message = f"{violation.message} Its tool is unknown, so any other steps were not read."
    if all(isinstance(step, Unread) for step in reading.steps):
        name = _name(violation.subject)
        message = (
            f"New script {name} looks like a migration. Its tool is unknown, and its steps were not read."
        )
    fix = "Read it. List its folder under `migrations.paths` to block such scripts, or `migrations.ignore`."
    return replace(violation, message=message, fix=fix, uncertain=True)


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
    on rows that nothing fills in, a new unique constraint, TRUNCATE, or DELETE without WHERE. It is harmless
    on a table created since the baseline, and so is dropping, renaming or retyping a column added since. NOT NULL
    is harmless once the NULL rows are deleted. Earlier types and constraints come from the shipped migrations.

    Where the danger is only likely, the finding is a warning: a NOT NULL column whose default is only in
    Python, a new check or foreign key on existing rows, or a column of unknown type that becomes `text`.

    Only the upgrade direction counts. A step that cannot be read is named by `migration-added`.
    """
    changes = migration_changes(comparison)
    for added in changes.added if changes else ():
        if added.hazards:
            path, dangers = added.node.path, added.dangers
            certain = any(each.certain for each in added.hazards) and path in migration_paths(comparison.new)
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

    Comments, docstrings, layout, quoting, type annotations, the order of imports, unused imports, another
    way to import the same thing, and the case of SQL keywords are no edit.
    Anything else in the file is, its rollback included. The message says
    how the steps differ, if they do. A change to a helper in another file is not seen.

    It is a warning if only code that handles rows differs, such as a `RunPython` function or an `UPDATE`: the
    steps that shape tables, their rollback and the migration's place in the chain are as they were.
    """
    changes = migration_changes(comparison)
    for edited in changes.edited if changes else ():
        summary, in_full = edited.difference
        how = f": it {summary}" if summary else ", though its upgrade steps read the same"
        message = f"The code of shipped migration {_name(edited.path)} changed{how}."
        is_likely = not (
            edited.path in migration_paths(comparison.new) or edited.path in migration_paths(comparison.old)
        )
        yield Violation(
            edited.path,
            message,
            edited.digest,
            edited.path,
            details=in_full,
            uncertain=is_likely,
            kind="rows-only" if edited.is_rows_only else None,
        )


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
        noun = "rollback script" if script and script.is_rollback else "migration"
        yield Violation(
            node.path,
            f"Shipped {noun} {_name(node.path)} is gone.",
            path=node.path,
            uncertain=node.path not in migration_paths(comparison.old),
            kind="side-script" if script and (script.is_rollback or script.is_repeatable) else None,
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

    An Alembic `depends_on` that names nothing in the wheel is a missing parent. Where an id or a parent cannot
    be worked out, the faults that are certain still count, and a note names the migration.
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


@note
def _unknown_links(comparison: Comparison) -> Iterator[Note]:
    changes = migration_changes(comparison)
    for nodes in changes.unknown_links() if changes else ():
        names, folder = some_of([_name(node.path) for node in nodes]), nodes[0].path.rpartition("/")[0] or "."
        yield Note(
            f"The id or a parent of {names} cannot be worked out, so a conflict in `{folder}` may go unseen."
        )


@note
def _new_fixtures(comparison: Comparison) -> Iterator[Note]:
    left_out = fixture_migrations(comparison.new) if comparison.added else ()
    if new := [f"`{path}`" for path in left_out if path not in comparison.old]:
        yield Note(
            f"New migrations under test, example or template folders were not checked: {some_of(new)}. "
            "If users run them, list them under `migrations.paths`."
        )


@note
def _unmatched_globs(comparison: Comparison) -> Iterator[Note]:
    settings = comparison.settings.migrations
    for key, globs in (("paths", settings.paths), ("ignore", settings.ignore)):
        for glob in globs:
            if not any(is_named_by(glob, path) for path in (*comparison.new.paths, *comparison.removed)):
                text = f"`migrations.{key}` has `{glob}`, which matches nothing in the wheels."
                yield Note(text, needs_every_pair=True)


def _name(path: str) -> str:
    """The file's name, with its folder where that is the migration's real name, as with Prisma."""
    parts = path.split("/")
    return f"`{'/'.join(parts[-2:] if parts[-1] in ('migration.sql', 'up.sql', 'down.sql') else parts[-1:])}`"
