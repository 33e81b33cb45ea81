"""The rules of a run that has probed: alone for `probe`, or joined to all the others for `check`."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from wheelgate.checks.probe.coverage import coverage_notes, imported_modules, skipped_modules
from wheelgate.checks.probe.names import REMOVAL_RULES, confirmed, present_names, removals
from wheelgate.checks.probe.settling import plain_installs, settled
from wheelgate.model import Finding, ProbeGround, ProbeSummary
from wheelgate.plaintext import encodable, shorten
from wheelgate.probe_results import Probed
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.facts import Kind
from wheelgate.rules.registry import Rule, Violation, all_rules

_MAX_DETAILS = 20
_MAX_SAVED = 1000
_KEPT_KINDS: dict[str, Kind] = {each: each for each in ("old-floor", "same-tables", "unlike-fresh")}


def rules_with(probed: Probed) -> list[Rule]:
    check = _found_now if probed.alone else _with_saved
    rules = (each for each in all_rules().values() if _is_probed(each) or not probed.alone)
    return [replace(each, check=partial(check, each, probed)) for each in rules]


def _is_probed(rule: Rule) -> bool:
    return rule.needs_probe or rule.id in REMOVAL_RULES


def summary_of(comparison: Comparison, probed: Probed) -> ProbeSummary:
    """To be asked after the rules have run."""
    trials = probed.trials
    tried = [str(each.setup) for each in trials]
    present = present_names(comparison, probed) if trials else probed.present
    coverage = coverage_notes(comparison, trials) if trials else ()
    return ProbeSummary(
        alone=probed.alone,
        environments=tuple(map(encodable, dict.fromkeys([*probed.environments, *tried]))),
        sdists=tuple(each.new.sha256 for each in probed.sdists),
        notes=tuple(map(encodable, dict.fromkeys([*coverage, *probed.notes]))),
        present=tuple(sorted(present)) if probed.alone else (),
        grounds=tuple(probed.grounds) if probed.alone else (),
        imported=len(imported_modules(comparison, trials)) if trials else probed.imported,
        skipped=skipped_modules(comparison, trials) if trials else probed.skipped,
        plain_installs=tuple(plain_installs(comparison.new, trials)),
        rehearsals=tuple(probed.rehearsals),
    )


def _found_now(rule: Rule, probed: Probed, comparison: Comparison) -> Iterator[Violation]:
    removed = (each for rule_id, each in removals(comparison, probed) if rule_id == rule.id)
    for each in rule.check(comparison) if rule.needs_probe else removed:
        subject, change = encodable(each.subject), encodable(each.change)
        probed.grounds.append(ProbeGround(rule.id, subject, change, not each.uncertain, each.kind or ""))
        yield each


def _with_saved(rule: Rule, probed: Probed, comparison: Comparison) -> Iterator[Violation]:
    if not _is_probed(rule):
        yield from (settled(rule.id, each, probed) for each in rule.check(comparison))
        return
    grounds = {each.subject: each for each in reversed(probed.grounds) if each.rule == rule.id}
    saved = [each for each in probed.saved if each.rule == rule.id]
    certain = {each.subject for each in probed.grounds if each.rule == rule.id and each.certain}
    gone = {each.subject for each in saved}
    for each in () if rule.needs_probe else rule.check(comparison):
        if each.subject in gone:
            yield confirmed(each) if each.subject in certain else each
        elif not (each.uncertain and each.subject in probed.present):
            yield each
    # Of several with one subject, the first counts.
    for finding in sorted(saved, key=lambda each: each.severity != "error")[:_MAX_SAVED]:
        ground = grounds.get(finding.subject, ProbeGround(rule.id, finding.subject, "", False))
        yield _restored(
            comparison, rule, finding, ground, finding.severity == "error" or finding.subject in certain
        )


def _restored(
    comparison: Comparison, rule: Rule, finding: Finding, ground: ProbeGround, is_certain: bool
) -> Violation:
    """As its rule gave it, so that this run's policy judges it and not the probe's."""
    path = finding.path if finding.path and finding.path in comparison.new else None
    is_marginal = finding.severity == "notice" and not is_certain and rule.needs_probe
    return Violation(
        shorten(finding.subject, 500),
        finding.message,
        ground.change,
        path,
        finding.line if path and 0 < (finding.line or 0) < 2**31 else None,
        finding.details[:_MAX_DETAILS],
        uncertain=not is_certain,
        kind=_KEPT_KINDS.get(ground.kind, "optional" if is_marginal else None),
        effect=finding.effect,
        fix=finding.fix,
        cause=finding.cause,
        audience=None if finding.exported is None else "exported" if finding.exported else "public",
        deprecated=finding.deprecated,
    )
