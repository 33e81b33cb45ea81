"""Decides whether a pair's upgrade is rehearsed. Only then are the database libraries loaded."""

import shlex
from collections.abc import Iterator

from wheelgate.checks.database.pending import migration_changes
from wheelgate.checks.probe.questions import Questions, probed_apps
from wheelgate.errors import PolicyError
from wheelgate.graphs import reachable
from wheelgate.memo import once
from wheelgate.python.index.index import index_of
from wheelgate.rules.comparison import Comparison
from wheelgate.settings import UpgradeSettings
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import lineage


def is_called_for(comparison: Comparison, questions: Questions, notes: list[str]) -> bool:
    """Adds a note if new migrations go untried for want of commands."""
    if (asked := comparison.settings.probe.upgrade) == "off":
        return False
    settings, changes = asked or UpgradeSettings(), migration_changes(comparison)
    if settings.after:
        return bool(changes) or shlex.split(settings.after[0])[0] not in questions.other_scripts
    if changed_apps(comparison):
        return True
    is_alone = not (questions.new.apps or comparison.siblings)
    if is_alone and (settings.before or settings.rollback or (asked and changes and changes.added)):
        raise PolicyError(
            "the wheel has no Django app, so `probe.upgrade` needs the commands that make the database, "
            "as `before`, and those that migrate it, as `after`"
        )
    if changes and changes.added:
        notes.append(
            "The upgrade was not rehearsed. Give the commands that make and migrate the database in "
            "`probe.upgrade`, as `before` and `after`."
        )
    return False


@once
def changed_apps(comparison: Comparison) -> list[str]:
    """The Django apps whose migrations or models differ, or a file that those import."""
    touched = set(comparison.touched)
    return [
        app
        for app in probed_apps(comparison.new)
        if any(not touched.isdisjoint(_schema_files(each, app)) for each in (comparison.new, comparison.old))
    ]


def _schema_files(contents: Contents, app: str) -> Iterator[str]:
    modules = {name: each.source for name, each in contents.modules.items() if each.source}

    def imported(path: str) -> Iterator[str]:
        """Not the packages above, which often hold the version and so always differ."""
        for site in index_of(contents).graph.imports_of(path):
            yield from [modules[name] for name in lineage(site.target) if name in modules][:1]

    parts = {f"{app}.models", f"{app}.migrations", f"{app}.apps"}
    return reachable(
        (path for name, path in modules.items() if not parts.isdisjoint(lineage(name))), imported
    )
