"""Judges the modules that did not import, one finding for each cause."""

from collections.abc import Iterator

from wheelgate.checks.probe.failures import JudgedFailure, judge, violation_of, worst_first
from wheelgate.checks.probe.questions import public_modules
from wheelgate.checks.probe.wording import quoted
from wheelgate.plaintext import count, some_of
from wheelgate.probe_results import Probed
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation
from wheelgate.wheel.modules import lineage, module_name


def failed_imports(comparison: Comparison, probed: Probed) -> Iterator[Violation]:
    importable = {name for name, module in comparison.old.modules.items() if module.path != module.stub}
    modules = sorted({name for each in public_modules(comparison.new) for name in lineage(each)})
    found = (
        judge(probed, trial, name, name, name if name in importable else None)
        for trial in probed.trials
        for name in modules
    )
    by_cause: dict[str, list[JudgedFailure]] = {}
    for each in worst_first(sorted(filter(None, found), key=_preference)):
        by_cause.setdefault(each.failure.cause, []).append(each)
    # A module may fail for one cause here and another there, and a subject has one finding.
    by_subject: dict[str, list[list[JudgedFailure]]] = {}
    for alike in by_cause.values():
        by_subject.setdefault(alike[0].name, []).append(alike)
    for name, (alike, *other_causes) in by_subject.items():
        details = []
        if others := sorted({f"`{each.name}`" for each in alike if each.name != name}):
            details.append(f"{count(len(others), 'other module')} too: {some_of(others)}.")
        details += [f"On {each.trial.setup}: {quoted(each.failure.text)}." for each, *_ in other_causes]
        if alike[0].is_new:
            statement = f"The new module `{name}` does not import"
        else:
            statement = (
                f"`{name}` {'no longer imports' if alike[0].trial.old.loaded(name) else 'does not import'}"
            )
        yield violation_of(comparison, alike, statement, *details)


def _preference(judged: JudgedFailure) -> tuple[bool, int]:
    """The module whose own code fails, else the one nearest the top."""
    return module_name(judged.failure.path or "") != judged.name, judged.name.count(".")
