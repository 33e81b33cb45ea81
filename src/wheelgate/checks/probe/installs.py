"""Judges the environments in which the candidate did not install."""

import re
from collections.abc import Iterator

from wheelgate.checks.probe.coverage import loads_nothing
from wheelgate.checks.probe.wording import NOTHING_IMPORTED, reproduction, where
from wheelgate.plaintext import quoted
from wheelgate.probe_results import Probed, Trial
from wheelgate.redaction import without_logins
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation
from wheelgate.wheel.archive import METADATA
from wheelgate.wheel.requirements import needs_of


def failed_installs(comparison: Comparison, probed: Probed) -> Iterator[Violation]:
    by_subject: dict[str, list[Trial]] = {}
    for trial in sorted(probed.trials, key=lambda each: (bool(each.old.install_error), each.setup.floors)):
        is_reported = trial.new.install_error and not (trial.setup.floors and trial.old.install_error)
        if is_reported and (subject := _subject(comparison, trial.new.install_error)):
            by_subject.setdefault(subject, []).append(trial)
    for subject, trials in by_subject.items():
        first = trials[0]
        is_new = not first.old.install_error
        setups = [each.setup for each in trials if is_new != bool(each.old.install_error)]
        message = f"`{comparison.new.metadata.name}` does not install {where(setups)}"
        message += "" if subject == comparison.new.metadata.project else f", because of `{subject}`"
        details = [f"uv: {quoted(first.new.install_error)}"]
        details += [] if first.setup.floors else [reproduction(first, None, "python", "-V")]
        lines = [
            without_logins(need.line)
            for name, needs in needs_of(comparison.new).items()
            if name == subject
            for need in needs
        ]
        is_vital = not is_new and loads_nothing(comparison, probed.trials)
        message += "." if is_new else ". Neither does the baseline."
        message += f" {NOTHING_IMPORTED}" if is_vital else ""
        message += " It was installed with `probe.requires`." if first.setup.requires else ""
        yield Violation(
            subject,
            message,
            change=repr((is_new, first.setup.floors, lines)),
            path=METADATA,
            details=tuple(details),
            uncertain=first.setup.floors or not (is_new or is_vital),
        )


def _subject(comparison: Comparison, error: str) -> str | None:
    """None if the error is only about another candidate of the run, which reports it."""
    words = set(re.findall(r"[a-z0-9][\w.-]*[a-z0-9]|[a-z0-9]", error.replace("_", "-")))
    project = comparison.new.metadata.project
    before, after = needs_of(comparison.old), needs_of(comparison.new)
    if project not in words and any(each.new.metadata.project in words for each in comparison.siblings):
        return None
    named = [name for name in after if name in words and name != project]
    return min(named, key=lambda name: (before.get(name) == after[name], error.find(name)), default=project)
