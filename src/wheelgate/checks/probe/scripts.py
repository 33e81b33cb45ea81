"""Judges the entry points that did not load, and the commands that failed."""

import shlex
from collections.abc import Iterator

from msgspec.structs import replace

from wheelgate.checks.probe.failures import JudgedFailure, judge, violation_of, worst_first
from wheelgate.checks.probe.questions import loadable_entries
from wheelgate.checks.probe.wording import reproduction, versions_line, where
from wheelgate.plaintext import quoted
from wheelgate.probe_results import Probed
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation
from wheelgate.wheel.entry_points import EntryPoint


def failed_scripts(comparison: Comparison, probed: Probed) -> Iterator[Violation]:
    """One finding for each name: the most severe, which also tells of the others."""
    by_name: dict[str, list[Violation]] = {}
    for each in (*_entry_points(comparison, probed), *_commands(comparison, probed)):
        by_name.setdefault(each.subject, []).append(each)
    for alike in by_name.values():
        first, *others = sorted(alike, key=lambda each: (each.uncertain, each.is_marginal))
        yield replace(first, details=(*(each.message for each in others), *first.details))


def _entry_points(comparison: Comparison, probed: Probed) -> Iterator[Violation]:
    before = {key: each.target for key, each in loadable_entries(comparison.old).items()}
    for key, entry in loadable_entries(comparison.new).items():
        found = (
            judge(comparison, probed.trials, each, entry.name, entry.target, before.get(key))
            for each in probed.trials
        )
        if judged := worst_first(_as_entry(each, entry) for each in found if each):
            alike = [each for each in judged if each.failure.cause == judged[0].failure.cause]
            new = "new " * (key not in before)
            yield violation_of(comparison, alike, f"The {new}{entry.title} does not load")


def _as_entry(judged: JudgedFailure, entry: EntryPoint) -> JudgedFailure:
    """A new command is there for everyone, while a plugin's host may read its value in a way of its own."""
    if judged.is_new and entry.is_script and judged.severity == "notice":
        return judged._replace(severity="warning")
    if judged.is_new and not entry.is_script and judged.severity == "error" and not judged.failure.path:
        return judged._replace(severity="warning", remark="Its host may not take it for code.")
    return judged


def _commands(comparison: Comparison, probed: Probed) -> Iterator[Violation]:
    for command in comparison.settings.probe.commands:
        failed = [(each, failure) for each in probed.trials if (failure := each.new.commands.get(command))]
        # What the baseline lacks is new, and has to work.
        regressed = [
            (each, failure)
            for each, failure in failed
            if command in each.old.commands
            and ((old := each.old.commands[command]) is None or old.kind == "Missing" != failure.kind)
        ]
        if not (shown := regressed or [(each, failure) for each, failure in failed if not each.setup.floors]):
            continue
        trial, failure = min(shown, key=lambda each: each[0].setup.floors)
        words = shlex.split(command)
        message = f"{quoted(command)} {failure.message} {where([each.setup for each, _ in shown])}."
        yield Violation(
            words[0],
            message if regressed else f"{message} It does not work with the baseline either.",
            change=repr((command, bool(regressed))),
            details=(
                *map(quoted, failure.output),
                *versions_line(trial, failure, comparison.new.metadata.project),
                reproduction(trial, None, *words),
            ),
            uncertain=not regressed,
        )
