"""A history as text: a line for each version, then counts per rule."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from wheelgate.model import ComparisonResult, Finding, Report
from wheelgate.plaintext import count, printable, some_of
from wheelgate.policy.verdict import blocks
from wheelgate.report.colour import styled
from wheelgate.report.grouping import sections_of
from wheelgate.report.phrases import gist, tally


def render_timeline(report: Report, *, colour: bool = False) -> str:
    results = report.comparisons
    first = results[0].baseline or results[0].candidate
    width = max(len(printable(result.candidate.version)) for result in results)
    failed = sum(result.verdict == "fail" for result in results)
    lines = [
        styled(f"{first.name} {first.version} → {results[-1].candidate.version}", "bold", colour),
        "",
        *(line for result in results for line in _entry(result, report, width, colour)),
        *(styled(line, "", colour) for line in _counts(report)),
        *(styled(f"note: {note}", "", colour) for note in report.notes),
        "",
        styled(f"{failed:,} of {count(len(results), 'version')} would have been blocked.", "bold", colour),
    ]
    return "\n".join(lines) + "\n"


def _entry(result: ComparisonResult, report: Report, width: int, colour: bool) -> Iterator[str]:
    version = styled(printable(result.candidate.version).ljust(width), "", colour)
    verdict = styled(result.verdict, result.verdict, colour)
    alone = replace(report, comparisons=(result,))
    sections = sections_of(alone)
    yield f"{version}  {verdict}  {styled(tally(sections.groups), 'dim', colour)}".rstrip()
    subjects: dict[str, list[str]] = {}
    for finding in result.findings:
        if blocks(finding, report.fail_on):
            subjects.setdefault(finding.rule, []).append(f"`{finding.subject}`")
    yield from (styled(f"    {rule}: {some_of(names, 4)}", "", colour) for rule, names in subjects.items())
    for group in sections.leading + sections.warnings if result.verdict == "pass" else ():
        yield styled(f"    {group.label}: {group.first.rule}: {gist(group, alone)}", "dim", colour)


def _counts(report: Report) -> Iterator[str]:
    def active(result: ComparisonResult) -> list[Finding]:
        return [finding for finding in result.findings if finding.status == "active"]

    results = report.comparisons
    findings = Counter(finding.rule for result in results for finding in active(result))
    versions = Counter(rule for result in results for rule in {finding.rule for finding in active(result)})
    blocked = Counter(
        rule for result in results for rule in {f.rule for f in result.findings if blocks(f, report.fail_on)}
    )
    if not findings:
        return
    width = max(map(len, findings))
    yield ""
    yield f"{'rule':<{width}}  findings  versions  blocked"
    for rule in sorted(findings, key=lambda rule: (-blocked[rule], -findings[rule], rule)):
        yield f"{rule:<{width}}  {findings[rule]:>8,}  {versions[rule]:>8,}  {blocked[rule]:>7,}"
