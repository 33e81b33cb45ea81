"""The rules of a run that has probed: alone for `probe`, or joined to all the others for `check`."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from wheelgate.checks.probe.names import REMOVAL_RULES, confirmed, present_names, removals
from wheelgate.model import Finding, ProbeGround, ProbeSummary
from wheelgate.plaintext import count, encodable, shorten, some_of
from wheelgate.probe_results import Probed
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Rule, Violation, all_rules

_MAX_DETAILS = 20
_MAX_SAVED = 1000


def rules_with(probed: Probed) -> list[Rule]:
    check = _found_now if probed.alone else _with_saved
    rules = [
        replace(each, check=partial(check, each, probed))
        if each.needs_probe or each.id in REMOVAL_RULES
        else each
        for each in all_rules().values()
    ]
    return [each for each in rules if each.needs_probe or each.id in REMOVAL_RULES or not probed.alone]


def summary_of(comparison: Comparison, probed: Probed) -> ProbeSummary:
    """To be asked after the rules have run."""
    tried = [str(each.setup) for each in probed.trials]
    present = present_names(comparison, probed) if probed.trials else probed.present
    return ProbeSummary(
        alone=probed.alone,
        environments=tuple(map(encodable, dict.fromkeys([*probed.environments, *tried]))),
        sdists=tuple(each.new.sha256 for each in probed.sdists),
        notes=tuple(map(encodable, dict.fromkeys([*_coverage(comparison, probed), *probed.notes]))),
        present=tuple(sorted(present)) if probed.alone else (),
        grounds=tuple(probed.grounds) if probed.alone else (),
    )


def _found_now(rule: Rule, probed: Probed, comparison: Comparison) -> Iterator[Violation]:
    removed = (each for rule_id, each in removals(comparison, probed) if rule_id == rule.id)
    for each in rule.check(comparison) if rule.needs_probe else removed:
        ground = ProbeGround(rule.id, encodable(each.subject), encodable(each.change), not each.uncertain)
        probed.grounds.append(ground)
        yield each


def _with_saved(rule: Rule, probed: Probed, comparison: Comparison) -> Iterator[Violation]:
    grounds = {each.subject: each for each in reversed(probed.grounds) if each.rule == rule.id}
    saved = [each for each in probed.saved if each.rule == rule.id]
    gone = {each.subject for each in saved}
    for each in () if rule.needs_probe else rule.check(comparison):
        if each.subject in gone:
            yield confirmed(each)
        elif not (each.uncertain and each.subject in probed.present):
            yield each
    # Of several with one subject, the first counts.
    certain = {each.subject for each in probed.grounds if each.rule == rule.id and each.certain}
    for finding in sorted(saved, key=lambda each: each.severity != "error")[:_MAX_SAVED]:
        change = grounds[finding.subject].change if finding.subject in grounds else ""
        yield _restored(
            comparison, rule, finding, change, finding.severity == "error" or finding.subject in certain
        )


def _restored(
    comparison: Comparison, rule: Rule, finding: Finding, change: str, is_certain: bool
) -> Violation:
    """As its rule gave it, so that this run's policy judges it and not the probe's."""
    path = finding.path if finding.path and finding.path in comparison.new else None
    return Violation(
        shorten(finding.subject, 500),
        finding.message,
        change,
        path,
        finding.line if path and 0 < (finding.line or 0) < 2**31 else None,
        finding.details[:_MAX_DETAILS],
        uncertain=not is_certain,
        kind="optional" if finding.severity == "notice" and not is_certain and rule.needs_probe else None,
        fix=finding.fix,
        cause=finding.cause,
        audience=None if finding.exported is None else "exported" if finding.exported else "public",
        deprecated=finding.deprecated,
    )


def _coverage(comparison: Comparison, probed: Probed) -> Iterator[str]:
    """What was tried, and what could not be compared."""
    name, trials = comparison.new.metadata.name, probed.trials
    if trials:
        pythons = some_of(list(dict.fromkeys(each.setup.python for each in trials)))
        oldest = " and the oldest" * any(each.setup.floors for each in trials)
        yield f"Probed `{name}` on Python {pythons}, with the newest{oldest} dependencies."
    failing_in_both: set[str] = set()
    for trial in trials:
        both = {
            each for each, failure in trial.new.targets.items() if failure and trial.old.targets.get(each)
        }
        failing_in_both |= {each for each in both if "." in each and ":" not in each}
        if trial.old.install_error and (trial.setup.floors or not trial.new.install_error):
            yield f"The baseline of `{name}` does not install on {trial.setup}, so nothing was compared there."
        elif trial.setup.floors and not trial.blockers and any(each.isidentifier() for each in both):
            yield f"Neither wheel of `{name}` imports on {trial.setup}, so nothing was compared there."
    if blockers := sorted({f"`{project}`" for each in trials for project in each.blockers}):
        yield f"`{name}` does not load with the oldest {some_of(blockers)} allowed, so that was not compared."
    if never := [
        f"`{name}`" for name in sorted(failing_in_both) if not any(each.new.loaded(name) for each in trials)
    ]:
        yield (
            f"Neither wheel imports {count(len(never), 'module')}: {some_of(never, 4)}. "
            "`probe.extras` may supply what is missing."
        )
