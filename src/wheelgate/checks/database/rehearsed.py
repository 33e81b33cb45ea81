"""What a rehearsal of the upgrade shows about a new migration, and whether that can stand for approval."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from wheelgate.checks.database import steps
from wheelgate.checks.database.changes import Added
from wheelgate.checks.database.state import folded
from wheelgate.model import Rehearsal
from wheelgate.plaintext import count, quoted, shorten, some_of
from wheelgate.roles.migrations import migration_paths, script_names
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation

_KEY = "`migrations.approval: unless-rehearsed`"
_UPGRADE = {"passed": "passes", "doubtful": "passes only with a table left empty", "failed": "fails"}
_PREVIOUS = {"works": "still reads and writes", "broken": "no longer works", "untried": "was not tried on it"}


def rehearsal_in_words(rehearsal: Rehearsal) -> str:
    filled, empty = len(rehearsal.filled), len(rehearsal.empty)
    database = shorten(rehearsal.database, 30).replace("`", "")
    on = f"on {database} with rows in {filled:,} of {count(filled + empty, 'table')}"
    text = (
        f"Rehearsed {on if filled or empty else 'with no table'}: the upgrade {_UPGRADE[rehearsal.upgrade]}"
    )
    if rehearsal.upgrade != "failed":
        text += f", and {shorten(rehearsal.version, 100).replace('`', '')} {_PREVIOUS[rehearsal.previous]}"
    asides = {
        "It rewrote {}.": rehearsal.rewritten,
        "{} could not be filled.": rehearsal.empty,
        "The previous version could not be tried on {}.": set(rehearsal.untried) - set(rehearsal.empty),
    }
    return " ".join([f"{text}.", *(words.format(_listed(names)) for words, names in asides.items() if names)])


def with_evidence(
    violation: Violation, added: Added, comparison: Comparison, rehearsals: Sequence[Rehearsal]
) -> Violation:
    """To be asked after the other rules have run."""
    evidence = dict.fromkeys(_evidence(each, added, comparison) for each in rehearsals)
    violation = replace(violation, details=(*evidence, *violation.details))
    obstacle = next(_obstacles(added, comparison, rehearsals), None)
    if comparison.settings.migrations.approval == "always":
        hint = f"Waive it. With {_KEY} in the policy, a migration that is rehearsed like this would pass."
        return violation if obstacle or violation.kind else replace(violation, fix=hint)
    if obstacle:
        return replace(violation, details=(*violation.details, f"{_KEY} does not apply: {obstacle}."))
    return replace(violation, kind="rehearsed", effect="Upgrading changes users' databases.", fix="Nothing.")


def _evidence(rehearsal: Rehearsal, added: Added, comparison: Comparison) -> str:
    text = rehearsal_in_words(rehearsal)
    if not _has_own_baseline(rehearsal, comparison):
        return f"{text} But that is another baseline than this check's."
    if rehearsal.upgrade != "failed" and not _has_run(added, rehearsal, comparison):
        return f"{text} But this migration was not seen to run."
    return text


def _obstacles(added: Added, comparison: Comparison, rehearsals: Sequence[Rehearsal]) -> Iterator[str]:
    """A fault in any rehearsal counts, and so does one whose rule is off."""
    path = added.node.path
    if not rehearsals:
        yield "the upgrade was not rehearsed"
    if not all(_has_own_baseline(each, comparison) for each in rehearsals):
        yield "the probe had another baseline"
    if any(each.upgrade != "passed" for each in rehearsals):
        yield "the upgrade did not pass"
    has_unread = any(isinstance(each.step, steps.Unread) for each in added.judged)
    if has_unread or path not in migration_paths(comparison.new):
        yield "not every step was read"
    if not (ran := [each for each in rehearsals if _has_run(added, each, comparison)]):
        yield "it was not seen to run"
    tables = {each.step.table.lower() for each in added.judged if each.step.table}
    altered = {
        each.step.table.lower() for each in added.judged if _alters_table(each.step) and not each.on_new_table
    }
    for each in ran:
        if empty := altered - folded(each.filled):
            yield f"there were no rows in {_listed(empty)}"
        if each.previous == "untried" or altered & folded(each.untried):
            yield "the previous version was not tried"
    if any(each.previous == "broken" for each in rehearsals):
        yield "the previous version no longer works"
    folder = path.rpartition("/")[0]
    others = [it.rule for it in comparison.findings if it.path == path or it.subject in (folder, path)]
    others += ["migration-destructive"] * bool(added.hazards)
    others += ["schema-drift" for each in rehearsals if tables & folded(each.drifted)]
    if others:
        yield f"it has a finding of `{others[0]}`"


def _alters_table(step: steps.Step) -> bool:
    is_apart = isinstance(step, steps.CreateTable | steps.CreateMissingTables | steps.Remark)
    return not (is_apart or (isinstance(step, steps.Other) and (step.is_standalone or not step.table)))


def _has_own_baseline(rehearsal: Rehearsal, comparison: Comparison) -> bool:
    return rehearsal.baseline == comparison.old.wheel.whole_sha256()


def _has_run(added: Added, rehearsal: Rehearsal, comparison: Comparison) -> bool:
    """Django says so. Of a command, only the changes to the tables show it."""
    path = added.node.path
    if rehearsal.applied:
        return path in rehearsal.applied
    script = script_names(comparison.new).get(path)
    if script and not rehearsal.database.lower().startswith(script.dialect):
        return False
    marks = {_mark(each.step).lower() for each in added.judged if each.step.table}
    # Generated rows need not be among those that a step changes.
    marks = {each for each in marks if not each.endswith(".*")} or marks
    return bool(marks) and marks <= folded(rehearsal.changed)


def _mark(step: steps.Step) -> str:
    """What the step leaves in `Rehearsal.changed`."""
    match step:
        case steps.AddColumn(column=steps.Column(name=name)) | steps.AlterColumn(name=name):
            return f"{step.table}.{name}"
        case steps.AddIndex() | steps.AddUnique() | steps.AddCheck(is_foreign_key=True):
            return f"{step.table}.({', '.join(step.columns)})"
        case steps.ChangeRows() | steps.CopyRows():
            return f"{step.table}.*"
    return step.table


def _listed(names: Iterable[str]) -> str:
    return some_of([quoted(shorten(each, 100)) for each in sorted(names)], 8)
