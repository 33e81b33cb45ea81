"""Whether a target's failure to load is the change's fault, and how surely."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from wheelgate.checks.probe.hosts import hosts_of
from wheelgate.checks.probe.wording import loading, reproduction, traceback_line, versions_line, where
from wheelgate.model import SEVERITIES, Severity
from wheelgate.plaintext import quoted
from wheelgate.probe_results import PRELUDE, WITHOUT_DJANGO, Failure, Trial, steps_to
from wheelgate.python.versions.environments import EVERYWHERE
from wheelgate.python.versions.stdlib import standard_name, system_environments
from wheelgate.roles.auxiliary import implied_environments
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation

# No setting, service or argument that a user could supply would mend these.
_FAULTS_IN_CODE = {
    "SyntaxError",
    "NameError",
    "TypeError",
    "AttributeError",
    "ImportError",
    "ZeroDivisionError",
}
# What Django says when a project lacks a setting, an app, a table or a URL.
_LACK_IN_PROJECT = re.compile(
    r"'(?:Settings|django\.conf\.global_settings)'|INSTALLED_APPS|installed app|labels aren't unique"
    r"|^ImproperlyConfigured: .*(?:\bsetting|is abstract)|^OperationalError: no such table"
    r"|^NoReverseMatch|^NotRegistered"
)


class JudgedFailure(NamedTuple):
    """`name` is the module or the entry point. `remark` explains a severity below error."""

    name: str
    target: str
    trial: Trial
    failure: Failure
    severity: Severity
    remark: str = ""
    is_new: bool = False

    @property
    def is_old_floor(self) -> bool:
        """Every other notice is about something new."""
        return self.severity == "notice" and not self.is_new


def judge(
    comparison: Comparison,
    trials: list[Trial],
    trial: Trial,
    name: str,
    target: str,
    before: str | None,
    *,
    is_vital: bool = False,
) -> JudgedFailure | None:
    """`before` is the baseline's target, or None for something new. None if there is nothing to report.

    What `is_vital` is reported whatever the baseline did.
    """
    failure = trial.new.failure_of(target)
    if failure is None or _only_lacks_host(comparison, trials, trial, target, before):
        return None
    judged = JudgedFailure(name, target, trial, failure, "error", is_new=before is None)
    if before and not trial.old.loaded(before):
        return _failed_before(trials, judged, is_vital)
    causes = (each.cause for each in trial.old.targets.values() if each)
    if not (before or is_vital) and failure.cause in causes:
        return None
    severity, remark = (None if before else _excuse_of_new(target, failure)) or _excuse(trials, judged)
    return judged._replace(severity=severity, remark=remark)


def _failed_before(trials: list[Trial], judged: JudgedFailure, is_vital: bool) -> JudgedFailure | None:
    """A warning for a top-level package, and a notice for what only fails with the oldest dependencies."""
    trial, target = judged.trial, judged.target
    remark = (
        "The baseline does not install there." if trial.old.install_error else "It fails in the baseline too."
    )
    if not trial.setup.floors:
        is_top = "." not in target and ":" not in target
        return judged._replace(severity="warning", remark=remark) if is_top or is_vital else None
    newest = replace(trial.setup, floors=False, spared=())
    loads_with_newest = any(each.setup == newest and each.new.loaded(target) for each in trials)
    if loads_with_newest and not asks_for_settings(judged.failure):
        return judged._replace(severity="notice", remark=remark)
    return None


def _only_lacks_host(
    comparison: Comparison, trials: list[Trial], trial: Trial, target: str, before: str | None
) -> bool:
    """What did not need the host before, and is not written for it, has to load without it."""
    fuller = (each for each in trials if set(each.setup.hosts) > set(trial.setup.hosts))
    if not any(each.new.loaded(target) for each in fuller):
        return False
    new, module = comparison.new, target.partition(":")[0]
    if any(each.is_served_by(new, module) for each in hosts_of(new)):
        return True
    return before is not None and not trial.old.loaded(before)


def _excuse(trials: list[Trial], judged: JudgedFailure) -> tuple[Severity, str]:
    trial, failure = judged.trial, judged.failure
    if trial.setup.floors and failure.in_dependency:
        return "warning", "A dependency does not load itself in these versions, so few users can have them."
    if failure.kind == "Timeout" and trial.old.slow & {PRELUDE, *steps_to(judged.target)}:
        return "warning", "The baseline is slow there too, so `probe.timeout` may be too short."
    if judged.target.endswith(WITHOUT_DJANGO):
        return "warning", "It loads once Django is set up, which is too late for a settings file."
    if failure.prelude and asks_for_settings(failure):
        return "warning", "If your users' projects have what it asks for, add that to `probe.django`."
    if failure.kind == "AlreadyRegistered" and trial.new.apps.keys() - trial.old.apps.keys():
        return "warning", "The new app may be meant to take the place of another."
    is_frameworks = bool(failure.bases) and failure.kind not in failure.bases
    if is_frameworks and any(each and each.kind == failure.kind for each in trial.old.targets.values()):
        return "warning", "Other modules of the baseline raise that too, so it may only need setting up."
    with_extras = (each for each in trials if each.setup.extras and each.new.loaded(judged.target))
    if failure.missing and not trial.setup.extras and "." in judged.target and any(with_extras):
        return "warning", "It loads with the extras in `probe.extras`."
    return "error", ""


def asks_for_settings(failure: Failure) -> bool:
    """Whether another project than the generated one might not fail."""
    if label := re.search(r"related model '(\w+)\.\w+' has not been loaded", failure.message):
        return f"{label[1]}'" not in failure.prelude
    if _LACK_IN_PROJECT.search(failure.text):
        return True
    # An app raises about its project, and Django also about the app's own code.
    if not failure.frames or failure.frames[-1][0].startswith("django/") or failure.missing:
        return False
    is_lookup = not {"LookupError", "AssertionError"}.isdisjoint(failure.bases)
    is_named = re.search(r"(?i:setting)|[A-Z]_[A-Z]", failure.message) and _FAULTS_IN_CODE.isdisjoint(
        failure.bases
    )
    return failure.kind == "ImproperlyConfigured" or (failure.reads_settings and bool(is_lookup or is_named))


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
            *(
                versions_line(first.trial, failure, project)
                if first.severity != "notice" or first.is_old_floor
                else ()
            ),
            *traceback_line(failure),
            reproduction(first.trial, failure, *loading(first.target, failure)),
        ),
        cause=f"Loading fails with {quoted(failure.text)}.",
        uncertain=first.severity != "error",
        kind="old-floor" if first.is_old_floor else "optional" if first.severity == "notice" else None,
        fix="Raise the floor of that requirement, or keep to what it offers."
        if first.trial.setup.floors
        else "",
    )
