"""Whether a target's failure to load is the change's fault, and how surely."""

from collections.abc import Iterable
from typing import NamedTuple

from wheelgate.checks.probe.wording import loading, quoted, reproduction, versions_line, where
from wheelgate.model import SEVERITIES, Severity
from wheelgate.probe_results import Failure, Probed, Trial
from wheelgate.python.versions.environments import EVERYWHERE
from wheelgate.python.versions.stdlib import standard_name, system_environments
from wheelgate.roles.auxiliary import implied_environments
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation
from wheelgate.wheel.modules import lineage

# No setting, service or argument that a user could supply would mend these.
_FAULTS_IN_CODE = {
    "SyntaxError",
    "NameError",
    "TypeError",
    "AttributeError",
    "ImportError",
    "ZeroDivisionError",
}


class JudgedFailure(NamedTuple):
    """`name` is the module or the entry point. `remark` explains a severity below error."""

    name: str
    target: str
    trial: Trial
    failure: Failure
    severity: Severity
    remark: str = ""
    is_new: bool = False


def judge(probed: Probed, trial: Trial, name: str, target: str, before: str | None) -> JudgedFailure | None:
    """`before` is the baseline's target, or None for something new. None if there is nothing to report."""
    failure = trial.new.failure_of(target)
    if failure is None:
        return None
    judged = JudgedFailure(name, target, trial, failure, "error", is_new=before is None)
    if before and not trial.old.loaded(before):
        if "." in target or ":" in target or trial.setup.floors:
            return None
        remark = (
            "The baseline does not install there."
            if trial.old.install_error
            else "It fails in the baseline too."
        )
        return judged._replace(severity="warning", remark=remark)
    if not before and any(each and each.cause == failure.cause for each in trial.old.targets.values()):
        return None
    severity, remark = (None if before else _excuse_of_new(target, failure)) or _excuse(probed, judged)
    return judged._replace(severity=severity, remark=remark)


def _excuse(probed: Probed, judged: JudgedFailure) -> tuple[Severity, str]:
    trial, failure = judged.trial, judged.failure
    if trial.setup.floors and failure.in_dependency:
        return "warning", "A dependency does not load itself in these versions, so few users can have them."
    if failure.kind == "Timeout" and not trial.old.slow.isdisjoint(lineage(judged.target.partition(":")[0])):
        return "warning", "The baseline is slow there too, so `probe.timeout` may be too short."
    is_frameworks = bool(failure.bases) and failure.kind not in failure.bases
    if is_frameworks and any(each and each.kind == failure.kind for each in trial.old.targets.values()):
        return "warning", "Other modules of the baseline raise that too, so it may only need setting up."
    with_extras = (each for each in probed.trials if each.setup.extras and each.new.loaded(judged.target))
    if failure.missing and not trial.setup.extras and "." in judged.target and any(with_extras):
        return "warning", "It loads with the extras in `probe.extras`."
    return "error", ""


def _excuse_of_new(target: str, failure: Failure) -> tuple[Severity, str] | None:
    module = target.partition(":")[0]
    if implied_environments(module) != EVERYWHERE:
        return "notice", "Its name says that it is for another system or Python."
    if standard := standard_name(failure.missing):
        is_portable = system_environments(standard) == EVERYWHERE
        return ("warning" if is_portable else "notice"), "It needs a standard module that this Python lacks."
    # As in `raise ImportError("install the extra")`.
    is_own_words = "ImportError" in failure.bases and not (failure.missing or failure.lacks_name)
    if failure.lacks_package or is_own_words:
        return ("notice" if "." in module else "warning"), "It may only lack an optional package."
    if failure.kind != "Crash" and (failure.in_dependency or _FAULTS_IN_CODE.isdisjoint(failure.bases)):
        return "warning", "It may only need setting up."
    return None


def worst_first(found: Iterable[JudgedFailure]) -> list[JudgedFailure]:
    """Among equals, the plainest environment comes first."""
    return sorted(
        found,
        key=lambda each: (SEVERITIES.index(each.severity), each.trial.setup.floors, each.trial.setup.extras),
    )


def violation_of(
    comparison: Comparison, alike: list[JudgedFailure], statement: str, *details: str
) -> Violation:
    """`alike` share a cause, and the first is shown."""
    first = alike[0]
    failure, project = first.failure, comparison.new.metadata.project
    setups = [each.trial.setup for each in alike if each.severity == first.severity]
    return Violation(
        first.name,
        f"{statement} {where(setups)}: {quoted(failure.text)}. {first.remark}".strip(),
        change=f"{failure.cause}; {first.severity}{' at floors' * first.trial.setup.floors}",
        path=failure.path,
        line=failure.line,
        details=(
            *details,
            *(versions_line(first.trial, failure, project) if first.severity != "notice" else ()),
            reproduction(first.trial, failure, *loading(first.target)),
        ),
        cause=f"Loading fails with {quoted(failure.text)}.",
        uncertain=first.severity != "error",
        kind="optional" if first.severity == "notice" else None,
        fix="Raise the floor of that requirement, or keep to what it offers."
        if first.trial.setup.floors
        else "",
    )
