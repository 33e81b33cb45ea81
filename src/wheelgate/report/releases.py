"""What was compared with what: one heading for each release, however many wheels it has."""

from collections.abc import Sequence
from typing import NamedTuple

from wheelgate.model import BUMPS, ComparisonResult, Report, WheelInfo
from wheelgate.plaintext import byte_size, count, some_of
from wheelgate.report.phrases import tags

# More releases than this are counted at the top of a report, and listed after its findings.
MAX_AT_TOP = 3
_PLACES_IN_ZERO_X = {"major": "second", "minor": "third"}


class ComparedRelease(NamedTuple):
    """The wheels of one version that were compared with those of another."""

    results: list[ComparisonResult]

    @property
    def versions(self) -> str:
        old, new = self.results[0].baseline, self.results[0].candidate
        text = f"`{new.name} {new.version}`"
        if old:
            text = f"`{old.name} {old.version}` → {f'`{new.version}`' if new.name == old.name else text}"
        return text

    @property
    def wheels(self) -> list[WheelInfo]:
        return list(dict.fromkeys(each.candidate for each in self.results))

    @property
    def baseline(self) -> str:
        """Why this baseline, how old it is, and whether its digest was verified."""
        reasons = [each.baseline_reason.rstrip(".").split("; ") for each in self.results]
        facts = [fact for fact in reasons[0] if all(fact in each for each in reasons)]
        if others := dict.fromkeys(fact for each in reasons for fact in each if fact not in facts):
            affected = count(sum(each != facts for each in reasons), "wheel")
            facts.append(some_of(list(others), 2) + f" ({affected})" * (len(others) == 1))
        if baselines := [each.baseline for each in self.results if each.baseline]:
            facts += [_age(baselines[0]), "digest verified" * all(each.verified for each in baselines)]
        title, text = "Baseline" if baselines else "No baseline", "; ".join(filter(None, facts))
        return f"{title}: {text}." if text else f"{title}."

    @property
    def changes(self) -> str:
        """`36 files changed, 3 added, 0 removed; 2.6 MB (+4.1 kB).` Empty for several wheels."""
        result = next((each for each in self.results if each.changes), None)
        if not (result and result.baseline and (changes := result.changes)) or len(self.wheels) > 1:
            return ""
        growth = result.candidate.size - result.baseline.size
        files = f"{count(changes.files_changed, 'file')} changed, {changes.files_added:,} added"
        size = f"{byte_size(result.candidate.size)} ({'+' if growth >= 0 else ''}{byte_size(growth)})"
        return f"{files}, {changes.files_removed:,} removed; {size}."

    @property
    def is_judged_by_version(self) -> bool:
        return any(each.actual_bump for each in self.results)

    @property
    def bump(self) -> str:
        """The largest bump that the wheels need. It is only called needed if the verdict agrees."""
        needs = {each.required_bump for each in self.results}
        if not (needed := next((bump for bump in BUMPS if bump in needs), None)):
            return ""
        bump = f"{needed} version bump"
        if needed in _PLACES_IN_ZERO_X and (old := self.results[0].baseline) and old.version.startswith("0."):
            bump += f" (in 0.x, the {_PLACES_IN_ZERO_X[needed]} number)"
        if not (actual := next((each.actual_bump for each in self.results if each.actual_bump), None)):
            return f"As a release, the change needs a {bump}."
        if BUMPS.index(actual) <= BUMPS.index(needed):
            return f"The change needs a {bump}, which it has."
        if any(each.verdict != "pass" for each in self.results):
            return f"The change needs a {bump}."
        findings = (finding for each in self.results for finding in each.findings)
        rules = list(dict.fromkeys(f"`{each.rule}`" for each in findings if each.bump == needed))
        return f"A {bump} is usual for {some_of(rules, 3) or 'new features'}, but its lack does not block."


def releases_of(report: Report) -> list[ComparedRelease]:
    alike: dict[str, list[ComparisonResult]] = {}
    for result in report.comparisons:
        alike.setdefault(ComparedRelease([result]).versions, []).append(result)
    return list(map(ComparedRelease, alike.values()))


def title_of(release: ComparedRelease, report: Report) -> str:
    """The versions, with the wheels if they are several or only some of their project's."""
    own = {each.candidate for each in report.comparisons if each.candidate.name == release.wheels[0].name}
    return f"{release.versions} ({tags(release.wheels)})" if len(own) > 1 else release.versions


def counted(releases: Sequence[ComparedRelease]) -> str:
    """What stands for many releases. Those that were compared with nothing are named."""
    wheels = [wheel for release in releases for wheel in release.wheels]
    text = f"{count(len(wheels), 'wheel')} of {count(len({each.name for each in wheels}), 'project')}."
    lacking = {f"`{each.wheels[0].name}`": None for each in releases if not each.results[0].baseline}
    return f"{text} No baseline for {some_of(list(lacking))}." if lacking else text


def _age(baseline: WheelInfo) -> str:
    if baseline.age_days is None:
        return "age unknown"
    ago = f"{count(baseline.age_days, 'day')} ago" if baseline.age_days else "under a day ago"
    if baseline.published:
        return f"published {baseline.published:%Y-%m-%d}, {ago}"
    return f"its version dates from {ago}"
