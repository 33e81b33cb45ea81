"""Judges the modules that did not import, one finding for each cause."""

from collections.abc import Iterator

from msgspec.structs import replace

from wheelgate.checks.probe.coverage import loads_nothing
from wheelgate.checks.probe.failures import JudgedFailure, asks_for_settings, judge, violation_of, worst_first
from wheelgate.checks.probe.questions import known_targets, probed_apps, public_modules, roots_of
from wheelgate.checks.probe.wording import NOTHING_IMPORTED
from wheelgate.plaintext import count, quoted, some_of
from wheelgate.probe_results import AS_APP, WITHOUT_DJANGO, Probed
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation
from wheelgate.wheel.modules import lineage, module_name

_NOTHING_LOADS = (
    f"{NOTHING_IMPORTED} If it lacks the program that it plugs into, "
    "name that in `probe.requires`, or list the module in `probe.ignore`."
)


def failed_imports(comparison: Comparison, probed: Probed) -> Iterator[Violation]:
    new, known = comparison.new, known_targets(comparison.old)
    roots = roots_of(new) if loads_nothing(comparison, probed.trials) else []
    vital = {name for each in roots for name in lineage(each)}
    targets = sorted(vital.union(*map(lineage, public_modules(new))))
    targets += [each + AS_APP for each in probed_apps(new)]
    targets += [each + WITHOUT_DJANGO for each in roots_of(new) if each + WITHOUT_DJANGO in known]
    found = (
        judge(
            comparison,
            probed.trials,
            trial,
            it.partition(":")[0],
            it,
            it if it in known else None,
            is_vital=it in vital,
        )
        for trial in probed.trials
        for it in targets
        if it in trial.new.targets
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
        violation = violation_of(comparison, alike, _statement(alike[0]), *details)
        if violation.uncertain and name in vital:
            message = f"{violation.message} {_NOTHING_LOADS}"
            if alike[0].trial.new.versions.get("django") and asks_for_settings(alike[0].failure):
                message += " A Django setting goes in `probe.django`."
            violation = replace(violation, message=message, uncertain=False, kind=None)
        yield violation


def _statement(judged: JudgedFailure) -> str:
    name, worked = judged.name, judged.trial.old.loaded(judged.target)
    if judged.target.endswith(AS_APP):
        return f"Django {'no longer starts' if worked else 'does not start'} with the app `{name}`"
    if judged.is_new:
        return f"The new module `{name}` does not import"
    return f"`{name}` {'no longer imports' if worked else 'does not import'}"


def _preference(judged: JudgedFailure) -> tuple[bool, bool, bool, int]:
    """The module whose own code fails, else one in the traceback, else its app. Then the one nearest the top."""
    failure, is_app = judged.failure, judged.target.endswith(AS_APP)
    is_bystander = bool(failure.prelude) and all(
        module_name(path) != judged.name for path, _ in failure.frames
    )
    is_elsewhere = module_name(failure.path or "") != judged.name
    return is_elsewhere, is_bystander and not is_app, judged.target != judged.name, judged.name.count(".")
