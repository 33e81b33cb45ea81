"""Reads the reports of earlier probes for `check`. The job that wrote them ran the wheel, so they are untrusted.

They can add findings of the probe's rules, drop a removal that was only suspected, and lower a warning about
loading. A rehearsal lowers an error only if the policy says so. Their verdicts, statuses and waivers count for
nothing.
"""

from collections.abc import Sequence
from pathlib import Path

from packaging.utils import canonicalize_name

from wheelgate.checks.database.pending import migration_changes
from wheelgate.checks.database.rehearsed import rehearsal_in_words
from wheelgate.checks.probe.wording import not_probed
from wheelgate.errors import WheelgateError
from wheelgate.model import ComparisonResult, ProbeSummary
from wheelgate.plaintext import shorten
from wheelgate.probe_results import Probed
from wheelgate.report.json import load_report
from wheelgate.report.merge import MAX_REPORTS, find_reports
from wheelgate.rules.comparison import Comparison
from wheelgate.sources.found import Found, Pair
from wheelgate.sources.sdist import sdist_digest
from wheelgate.wheel.metadata import metadata_of

_MAX_NOTES = 20


class SavedProbes:
    """Raises WheelgateError unless every report is for a candidate, and every candidate has a report."""

    def __init__(
        self,
        patterns: Sequence[str],
        sdists: Sequence[Path],
        candidates: Sequence[Found],
        pairs: Sequence[Pair],
    ) -> None:
        self._sdists = {sdist_digest(each): each for each in sdists}
        known = {each.wheel.sha256 for each in candidates} | self._sdists.keys()
        paths, problems = find_reports(patterns)
        if problems:
            raise WheelgateError(f"the probe's report is missing: {problems[0]}")
        if len(paths) > MAX_REPORTS:
            raise WheelgateError(f"more than the limit of {MAX_REPORTS:,} probe reports")
        self._results = [result for path in paths for result in _results_in(path, known)]
        probed = {each.candidate.sha256 for each in self._results if each.probe}
        for wheel in (pair.candidate.wheel for pair in pairs):
            if wheel.sha256 not in probed:
                raise WheelgateError(
                    f"no probe report covers {wheel.filename}; probe that very file, against the same baseline"
                )
        # One system's job may have left out a wheel that another's tried.
        tried = {each.candidate.sha256 for each in self._results if each.probe and each.probe.environments}
        self._left_out = [
            pair.candidate.wheel.filename for pair in pairs if pair.candidate.wheel.sha256 not in tried
        ]

    def __call__(self, pair: Pair, comparison: Comparison) -> Probed:
        """`comparison` is of the pair's baseline with its candidate, or with its base."""
        wheel, probed = pair.candidate.wheel, Probed(notes=not_probed(self._left_out))
        for result in self._results:
            is_its_sdist = (
                result.candidate.sha256 in self._sdists
                and canonicalize_name(result.candidate.name) == metadata_of(wheel).project
            )
            if not result.probe or not (result.candidate.sha256 == wheel.sha256 or is_its_sdist):
                continue
            probed.grounds += result.probe.grounds
            probed.present |= set(result.probe.present)
            if comparison.new.wheel is wheel:
                probed.saved += result.findings
                probed.plain_installs += result.probe.plain_installs
                probed.environments += [shorten(each, 200) for each in result.probe.environments[:_MAX_NOTES]]
                probed.rehearsals += result.probe.rehearsals[:1]
                if result.probe.environments:
                    told = _told_by_findings(result.probe, comparison)
                    notes = [each for each in result.probe.notes[:_MAX_NOTES] if each not in told]
                    probed.notes += [shorten(each, 1000) for each in notes]
                if result.probe.environments and result.probe.imported >= probed.imported:
                    probed.imported, probed.skipped = result.probe.imported, result.probe.skipped
                probed.notes += _other_baseline(result, comparison)
            elif result.base and result.base.sha256 == comparison.new.wheel.sha256:
                probed.saved += [each for each in result.findings if each.status == "inherited"]
        built = {digest for each in self._results if each.probe for digest in each.probe.sdists}
        probed.notes += [
            f"No probe built `{path.name}`." for digest, path in self._sdists.items() if digest not in built
        ]
        return probed


def _results_in(path: Path, known: set[str]) -> list[ComparisonResult]:
    report = load_report(path)
    if report.verdict == "error" or report.error:
        raise WheelgateError(
            f"the probe could not check ({path}): {shorten(report.error or 'no cause', 1000)}"
        )
    if any(each.baseline and not (each.probe and each.probe.alone) for each in report.comparisons):
        raise WheelgateError(f"{path} was not written by `wheelgate probe`")
    results = [each for each in report.comparisons if each.candidate.sha256 in known]
    if not results:
        about = shorten(report.comparisons[0].candidate.filename, 200) if report.comparisons else "nothing"
        raise WheelgateError(
            f"{path} is for another wheel: it is about {about}, and no candidate has that digest"
        )
    return results


def _told_by_findings(probe: ProbeSummary, comparison: Comparison) -> list[str]:
    """The finding of each new migration says how the rehearsal went."""
    changes = migration_changes(comparison)
    return list(map(rehearsal_in_words, probe.rehearsals)) if changes and changes.added else []


def _other_baseline(result: ComparisonResult, comparison: Comparison) -> list[str]:
    if not result.baseline or result.baseline.version == comparison.old.metadata.version:
        return []
    return [f"The probe compared with another baseline, `{shorten(result.baseline.version, 100)}`."]
