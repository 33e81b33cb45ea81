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
