"""How much of a wheel the probe could try."""

from collections.abc import Iterator

from wheelgate.checks.probe.failures import asks_for_settings
from wheelgate.checks.probe.questions import public_modules, reasons_to_skip, roots_of
from wheelgate.model import SkippedModules
from wheelgate.plaintext import count, encodable, quoted, shorten, some_of
from wheelgate.probe_results import AS_APP, Failure, Trial, steps_to
from wheelgate.rules.comparison import Comparison

_MAX_REASONS = 4


def loads_nothing(comparison: Comparison, trials: list[Trial]) -> bool:
    """Whether, wherever the dependencies are the newest, the install or else each top-level import failed."""
    roots, newest = roots_of(comparison.new), [each.new for each in trials if not each.setup.floors]
    return bool(newest) and all(
        it.install_error or (roots and not any(map(it.loaded, roots))) for it in newest
    )


def imported_modules(comparison: Comparison, trials: list[Trial]) -> list[str]:
    return [name for name in public_modules(comparison.new) if any(each.new.loaded(name) for each in trials)]


def skipped_modules(comparison: Comparison, trials: list[Trial]) -> tuple[SkippedModules, ...]:
    """Those that the probe does not try, and those that it could import nowhere."""
    failing = {name: _reason(failure) for name, failure in _failing(comparison, trials).items()}
    reasons = _by_reason(failing) | _by_reason(reasons_to_skip(comparison.new))
    return tuple(SkippedModules(encodable(reason), tuple(names)) for reason, names in reasons.items())


def coverage_notes(comparison: Comparison, trials: list[Trial]) -> Iterator[str]:
    """What was tried, and what could not be compared."""
    yield _overview(comparison, trials)
    name = comparison.new.metadata.name
    for trial in trials:
        if trial.old.install_error and (trial.setup.floors or not trial.new.install_error):
            yield f"The baseline of `{name}` does not install on {trial.setup}, so nothing was compared there."
        for project, target in trial.blockers.items():
            if (failure := trial.new.targets[target]) and any(each.new.loaded(target) for each in trials):
                yield (
                    f"`{name}` does not load with the oldest `{project}` allowed, "
                    f"`{project} {trial.new.versions.get(project)}`, so that was not compared: {_reason(failure)}."
                )
    if apps := _failing_apps(trials):
        is_set_up = any(each.new.has_django for each in trials)
        yield f"Django {'was set up without' if is_set_up else 'did not start with'} {_explained(apps)}"
    failing = _failing(comparison, trials).items()
    in_both = {name: failure for name, failure in failing if _fails_before(trials, name)}
    if in_both and not loads_nothing(comparison, trials):
        yield f"Neither wheel imports {count(len(in_both), 'module')}: {_explained(in_both)}"


def _explained(failures: dict[str, Failure]) -> str:
    """The names by reason, and the keys of the policy that may help."""
    names = _by_reason({f"`{name}`": _reason(failure) for name, failure in failures.items()})
    causes = [f"{some_of(each, 3)} ({reason})" for reason, each in names.items()]
    if len(causes) > _MAX_REASONS:
        causes[_MAX_REASONS:] = [f"and {count(len(causes) - _MAX_REASONS, 'further reason')}"]
    keys = ["`probe.extras`", "`probe.requires`"] * any(each.lacks_package for each in failures.values())
    keys += ["`probe.django`"] * any(each.prelude and asks_for_settings(each) for each in failures.values())
    return f"{'; '.join(causes)}." + (f" {' or '.join(keys)} may supply what is missing." if keys else "")


def _overview(comparison: Comparison, trials: list[Trial]) -> str:
    pythons = some_of(list(dict.fromkeys(each.setup.python for each in trials)))
    oldest = " and the oldest" * any(each.setup.floors for each in trials)
    added = some_of(list(dict.fromkeys(quoted(line) for each in trials for line in each.setup.added)))
    django = ", and with Django set up" * any(each.new.has_django for each in trials)
    imported, tried = imported_modules(comparison, trials), public_modules(comparison.new)
    skipped = [f"{len(it):,} {reason}" for reason, it in _by_reason(reasons_to_skip(comparison.new)).items()]
    return (
        f"Probed `{comparison.new.metadata.name}` on Python {pythons}, with the newest{oldest} dependencies"
        f"{added and f', beside {added}'}{django}: imported {len(imported):,} of {count(len(tried), 'module')}."
        + (f" Others were skipped: {some_of(skipped)}." if skipped else "")
    )


def _failing(comparison: Comparison, trials: list[Trial]) -> dict[str, Failure]:
    """The modules that import nowhere, each with its failure or its package's where the most is installed."""
    fullest = _fullest_first(trials)
    imported, found = set(imported_modules(comparison, trials)), {}
    for name in (each for each in public_modules(comparison.new) if each not in imported):
        failures = (each.new.targets.get(step) for each in fullest for step in steps_to(name))
        if failure := next(filter(None, failures), None):
            found[name] = failure
    return found


def _fails_before(trials: list[Trial], module: str) -> bool:
    failing = [each for each in trials for step in steps_to(module) if each.old.targets.get(step)]
    return any(not each.setup.floors for each in failing) and not any(it.old.loaded(module) for it in trials)


def _failing_apps(trials: list[Trial]) -> dict[str, Failure]:
    """Those that start nowhere. One that started with the baseline is a finding."""
    failing: dict[str, Failure] = {}
    for trial in _fullest_first(trials):
        for target, failure in trial.new.apps.items():
            starts = any(each.new.loaded(target) or each.old.loaded(target) for each in trials)
            if failure and not starts:
                failing.setdefault(target.removesuffix(AS_APP), failure)
    return failing


def _fullest_first(trials: list[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda it: (it.setup.floors, not it.setup.extras, -len(it.setup.hosts)))


def _reason(failure: Failure) -> str:
    if failure.lacks_package:
        return f"{quoted(shorten(failure.missing, 100))} is not installed"
    return quoted(shorten(failure.text, 140))


def _by_reason(reasons: dict[str, str]) -> dict[str, list[str]]:
    """The most frequent first."""
    modules: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        modules.setdefault(reason, []).append(name)
    return dict(sorted(modules.items(), key=lambda each: -len(each[1])))
