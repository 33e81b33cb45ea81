"""What a probe makes of the failures that reading expects on load: it confirms them, or disproves them."""

import platform
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from wheelgate.checks.probe.questions import is_left_out, loadable_entries
from wheelgate.model import SEVERITIES, Finding, PlainInstall
from wheelgate.plaintext import some_of
from wheelgate.probe_results import Probed, Trial
from wheelgate.python.versions.environments import SYSTEMS, members
from wheelgate.rules.registry import LoadSite, Violation
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name
from wheelgate.wheel.pythons import dotted

_LOADING_RULES = ("import-failed", "script-failed")


def plain_installs(contents: Contents, trials: list[Trial]) -> Iterator[PlainInstall]:
    """A module that only loads after another has, or that nobody may try alone, does not count as loaded."""
    system = next((each.title for each in SYSTEMS if each.platform_system == platform.system()), "")
    for trial in (each for each in trials if each.is_plain):
        seen = trial.new
        paths = {module.path for name, module in contents.modules.items() if seen.loaded(name)} | seen.files
        modules = {path: module_name(path) or "" for path in paths}
        loaded = {
            it for it, name in modules.items() if not (seen.targets.get(name) or is_left_out(contents, name))
        }
        loaded |= {each.target for each in loadable_entries(contents).values() if seen.loaded(each.target)}
        yield PlainInstall(system, dotted(trial.minor), tuple(sorted(loaded)))


def settled(rule: str, violation: Violation, probed: Probed) -> Violation:
    """Records the saved findings that confirm it."""
    sites = violation.sites
    if confirming := [each for each in probed.saved if any(_confirms(each, site) for site in sites)]:
        probed.confirmations[rule, violation.subject] = [(each.rule, each.subject) for each in confirming]
        return violation
    tried = [[each for each in probed.plain_installs if _is_among(each, site)] for site in sites]
    if not (tried and all(tried)):
        return violation
    if any(
        site.path not in each.loaded for site, installs in zip(sites, tried, strict=True) for each in installs
    ):
        return violation
    pythons = some_of(list(dict.fromkeys(each.python for each in tried[0])))
    systems = some_of(list(dict.fromkeys(each.system for each in tried[0])))
    message = f"{violation.message} But the probe loaded `{sites[0].path}` on Python {pythons} on {systems}."
    return replace(violation, message=message, is_disproved=True)


def _confirms(finding: Finding, site: LoadSite) -> bool:
    if finding.rule not in _LOADING_RULES:
        return False
    if site.says:
        return site.says in finding.message
    return finding.path == site.path and site.line in (None, finding.line)


def _is_among(install: PlainInstall, site: LoadSite) -> bool:
    return any(
        (dotted(python), system.title) == (install.python, install.system)
        for python, system in members(site.environments)
    )


def one_for_each_fault(findings: list[Finding], probed: Probed, inherited: Collection[str]) -> list[Finding]:
    """Of a finding and those that confirm it, the gravest new one stands for all.

    One that is graver still, or has a waiver of its own, stays.
    """
    left = {(each.rule, each.subject): each for each in findings}
    for key, confirming in probed.confirmations.items():
        if key not in left:
            continue
        alike = [left[each] for each in dict.fromkeys([key, *confirming]) if each in left]
        first, *others = sorted(alike, key=lambda each: (each.fingerprint in inherited, _rank(each)))
        others = [each for each in others if each.status != "waived" and _rank(each) >= _rank(first)]
        details = list(first.details)
        for each in others:
            del left[each.rule, each.subject]
            details += [each.message, *each.details]
        left[first.rule, first.subject] = replace(first, details=tuple(dict.fromkeys(details)))
    return list(left.values())


def _rank(finding: Finding) -> int:
    return SEVERITIES.index(finding.severity)
