"""Judges what a rehearsal of the upgrade showed."""

from collections.abc import Iterator

from wheelgate.checks.probe.wording import failure_in_words, traceback_line
from wheelgate.plaintext import quoted, some_of
from wheelgate.probe_results import Rehearsed, StepFailure, TableDrift
from wheelgate.rules.facts import Kind
from wheelgate.rules.registry import Violation

_LISTED = 3
# The gravest first.
_DRIFT_KINDS: dict[str, Kind | None] = {
    "schema": None,
    "likely": None,
    "fresh": "unlike-fresh",
    "state": "same-tables",
}


def failed_upgrades(rehearsed: Rehearsed) -> Iterator[Violation]:
    summary = rehearsed.summary
    left = f"what {quoted(summary.version)} left"
    data = {
        "left": left,
        "rows": f"{left}, with generated rows in its empty tables",
        "fresh": "a new database",
    }
    for failure, failed_on in sorted(rehearsed.failed_upgrades, key=lambda each: bool(each[0].doubt)):
        path = failure.migration or None
        what = f"Migration {quoted(path.rpartition('/')[2])}" if path else quoted(failure.step)
        on = f" ({summary.database})" * bool(summary.filled or summary.empty)
        yield Violation(
            path or failure.step,
            f"{what} fails on {data[failed_on]}{on}: {failure_in_words(failure)}. {failure.doubt}".strip(),
            change=failure.gist,
            path=path,
            line=next((line for each, line in reversed(failure.frames) if each == path), None),
            details=_details(failure),
            uncertain=bool(failure.doubt),
            effect="A new installation cannot make its database." if failed_on == "fresh" else "",
        )


def drifts(rehearsed: Rehearsed) -> Iterator[Violation]:
    by_table: dict[str, list[TableDrift]] = {}
    for each in sorted(rehearsed.drifts, key=lambda each: list(_DRIFT_KINDS).index(each.kind)):
        by_table.setdefault(each.table, []).append(each)
    for table, found in by_table.items():
        first = found[0]
        is_fresh = first.kind == "fresh"
        listed = [each.words for each in found if each.kind == first.kind][:_LISTED]
        yield Violation(
            table,
            f"After the upgrade, {quoted(table)} differs from "
            f"{'that of a fresh install' if is_fresh else 'its model'}: {some_of(listed)}.",
            # A fresh install's types depend on the database.
            change=repr(sorted({(each.kind, "" if each.kind == "fresh" else each.words) for each in found})),
            path=first.path or None,
            details=tuple(f"Also, {each.words}." for each in found[len(listed) :]),
            uncertain=first.kind == "likely",
            kind=_DRIFT_KINDS[first.kind],
            effect="Users who upgrade get another database than new users do." if is_fresh else "",
            fix="Add a migration that makes them alike, and edit none that has shipped." if is_fresh else "",
        )


def failed_uses(rehearsed: Rehearsed) -> Iterator[Violation]:
    version = quoted(rehearsed.summary.version)
    for failure in rehearsed.failed_uses:
        action = "read and write" if failure.is_table else "run"
        yield Violation(
            failure.step,
            f"After the upgrade, {version} can no longer {action} {quoted(failure.step)}: "
            f"{failure_in_words(failure)}.",
            change=failure.gist,
            details=_details(failure),
        )


def _details(failure: StepFailure) -> tuple[str, ...]:
    return (*map(quoted, failure.output[:-1]), *traceback_line(failure))
