"""The verdict that follows from a report's findings."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from wheelgate.model import ComparisonResult, FailOn, Finding, Report, Verdict

_BLOCKING = {"error": ("error",), "warning": ("error", "warning"), "never": ()}
_CAUSES_SHOWN = 5


def blocks(finding: Finding, fail_on: FailOn) -> bool:
    return finding.status == "active" and finding.severity in _BLOCKING[fail_on]


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    order: tuple[Verdict, ...] = ("pass", "fail", "error")
    return max(verdicts, key=order.index, default="pass")


def judged(report: Report) -> Report:
    """The report with its verdicts recomputed. What could not be checked stays an error."""
    settled = (replace(each, findings=tuple(_standing(each.findings))) for each in report.comparisons)
    comparisons = tuple(replace(each, verdict=_verdict(each, report.fail_on)) for each in settled)
    verdict = "error" if report.error else worst(each.verdict for each in comparisons)
    return replace(report, comparisons=comparisons, verdict=verdict)


def causes_of(finding: Finding, findings: Iterable[Finding]) -> list[Finding]:
    """The active findings that it follows from."""
    wanted = set(finding.follows)
    return [each for each in findings if each.fingerprint in wanted and each.status == "active"]


def _standing(findings: Sequence[Finding]) -> Iterator[Finding]:
    """A finding that follows from others names those that are active, and goes when none is."""
    for finding in findings:
        if not finding.follows:
            yield finding
        elif causes := causes_of(finding, findings):
            named = [f"`{each.subject}` ({each.rule})" for each in causes[:_CAUSES_SHOWN]]
            more = [f"and {len(causes) - len(named):,} more"] if len(causes) > len(named) else []
            yield replace(finding, details=(*named, *more))


def _verdict(result: ComparisonResult, fail_on: FailOn) -> Verdict:
    if result.verdict == "error":
        return "error"
    return (
        "fail" if any(blocks(finding, result.fail_on or fail_on) for finding in result.findings) else "pass"
    )


def could_not_check(cause: str) -> Report:
    return Report(verdict="error", comparisons=(), error=cause)
