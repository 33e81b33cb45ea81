"""The rules of `wheelgate probe`. `check` gives them nothing to judge, and loads no more than this file."""

from collections.abc import Iterator

from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, rule


@rule(
    "install-failed",
    "error",
    subject="requirement, else project",
    effect="Users cannot install this release, or silently get an older one.",
    fix="Require versions that are published, that agree with each other, and that support that Python.",
    needs_probe=True,
)
def install_failed(comparison: Comparison) -> Iterator[Violation]:
    """The candidate does not install where the baseline does.

    Only `wheelgate probe` finds this. A pin was never published, two requirements conflict, or a dependency
    needs a newer Python or does not build. The subject is the requirement that uv's explanation names, a
    changed one first.

    It is a warning if only the oldest dependencies fail. So it is if the baseline does not install either,
    unless that leaves [nothing to import](probe.md#a-probe-that-imports-nothing). An index that is down or
    refuses the credentials is exit 2, and no finding.
    """
    if comparison.probed:
        from wheelgate.checks.probe.installs import failed_installs

        yield from failed_installs(comparison, comparison.probed)


@rule(
    "import-failed",
    "error",
    subject="module",
    effect="Importing it fails on such an install.",
    fix="Mend the code, or require the versions that it needs.",
    needs_probe=True,
)
def import_failed(comparison: Comparison) -> Iterator[Violation]:
    """A module no longer imports.

    Only `wheelgate probe` finds this. Each public module is imported first in a process of its own, and
    fails if it raises, exits, crashes or hangs. Modules that fail for one cause are one finding. One that
    fails in the baseline too is no finding, or a notice if only a floor is at fault. A top-level package that
    does is a warning, and an error if [nothing imports](probe.md#a-probe-that-imports-nothing).
    A [Django app](probe.md#django) that no longer starts is judged as its package.

    It is a warning if a dependency at its floor does not load itself, if an extra in `probe.extras` mends
    it, if it asks for a Django setting or app, or if the baseline's modules raise the same exception of a
    framework.

    A new module is an error if its code is at fault, as with `SyntaxError`, `NameError`, `TypeError` or a name
    that cannot be imported. It is a notice if it only lacks a package that is not installed, and otherwise a
    warning. `probe.ignore` takes globs of modules to leave out.
    """
    if comparison.probed:
        from wheelgate.checks.probe.imports import failed_imports

        yield from failed_imports(comparison, comparison.probed)


@rule(
    "script-failed",
    "error",
    subject="entry name",
    effect="The command or plugin installs, and fails as soon as it is used.",
    fix="Mend the code, or require the versions that it needs.",
    needs_probe=True,
)
def script_failed(comparison: Comparison) -> Iterator[Violation]:
    """An entry point no longer loads, or one of `probe.commands` fails.

    Only `wheelgate probe` finds this. Entry points are loaded and never called, and are judged as
    `import-failed` judges modules. A command fails if it exits with another status than 0, or hangs. Its
    subject is its first word. One that fails with the baseline too is a warning.
    """
    if comparison.probed:
        from wheelgate.checks.probe.scripts import failed_scripts

        yield from failed_scripts(comparison, comparison.probed)


@rule(
    "sdist-broken",
    "error",
    subject="file name",
    effect="Those who install from source get an error, or an incomplete package.",
    fix="Put what the build needs into the sdist, through `MANIFEST.in` or the backend's settings.",
    needs_probe=True,
)
def sdist_broken(comparison: Comparison) -> Iterator[Violation]:
    """The sdist does not build, or its wheel lacks files of the candidate wheel.

    Only `wheelgate probe` finds this, for an sdist among the candidates. Metadata, bundled libraries and the
    suffixes of extension modules are not compared. A file that the baseline's sdist left out too is no
    finding. It is a warning if the baseline's sdist does not build here either, or left out other files.
    """
    if comparison.probed:
        from wheelgate.checks.probe.sdists import broken_sdists

        yield from broken_sdists(comparison, comparison.probed)


@rule(
    "upgrade-failed",
    "error",
    subject="migration, else command",
    effect="Users who have data from the previous version cannot upgrade.",
    fix="Make the upgrade cope with all that the previous version may have stored.",
    needs_probe=True,
)
def upgrade_failed(comparison: Comparison) -> Iterator[Violation]:
    """The candidate fails on the database or home that the baseline left.

    Only `wheelgate probe` finds this, when it [rehearses the upgrade](rehearsal.md). A Django app whose upgrade
    passes also fails if it cannot migrate a new database. What fails in the same way when the baseline plays
    every part is no finding.

    It is a warning if it comes from what the generated rows happen to hold, such as text that is no JSON, and
    then names the table to seed. So it is if a step runs out of time, or points at a setting, an app, a
    package or a database that the rehearsal lacks.
    """
    if comparison.probed and comparison.probed.rehearsed:
        from wheelgate.checks.probe.upgrades import failed_upgrades

        yield from failed_upgrades(comparison.probed.rehearsed)


@rule(
    "schema-drift",
    "error",
    subject="table",
    effect="The code expects another table than users will have, and `makemigrations` writes into the package.",
    fix="Run `makemigrations`, and ship the result.",
    needs_probe=True,
)
def schema_drift(comparison: Comparison) -> Iterator[Violation]:
    """The models newly differ from the migrated schema, or an upgraded database from a fresh one.

    Only `wheelgate probe` finds this, when it [rehearses the upgrade](rehearsal.md). The models are Django's.
    A difference that the baseline has too is no finding, nor is the type of an automatic primary key.

    It is a warning if no table would change, as with new help text or choices, if a model is merely gone, or if
    the app ships no migrations. A difference from a fresh install is a warning too. There, columns, types, keys
    and indexes count, and defaults and the names of constraints do not.
    """
    if comparison.probed and comparison.probed.rehearsed:
        from wheelgate.checks.probe.upgrades import drifts

        yield from drifts(comparison.probed.rehearsed)


@rule(
    "old-version-broken",
    "warning",
    subject="table, else command",
    effect="Servers that still run the previous version fail during a deployment, and so does a rollback.",
    fix="Split the change over two releases, or tell users to stop the previous version first.",
    needs_probe=True,
)
def old_version_broken(comparison: Comparison) -> Iterator[Violation]:
    """The baseline can no longer read or write after the upgrade.

    Only `wheelgate probe` finds this, when it [rehearses the upgrade](rehearsal.md). The baseline reads and
    inserts the rows of each of its Django models, and runs the commands in `probe.upgrade.rollback`. It is only
    a warning, since some applications refuse a newer schema by design.
    """
    if comparison.probed and comparison.probed.rehearsed:
        from wheelgate.checks.probe.upgrades import failed_uses

        yield from failed_uses(comparison.probed.rehearsed)
