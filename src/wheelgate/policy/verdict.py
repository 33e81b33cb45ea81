"""The verdict that follows from a report's findings."""

from collections.abc import Iterable

from msgspec.structs import replace

from wheelgate.model import ComparisonResult, FailOn, Finding, Report, Verdict

_BLOCKING = {"error": ("error",), "warning": ("error", "warning"), "never": ()}


def blocks(finding: Finding, fail_on: FailOn) -> bool:
    return finding.status == "active" and finding.severity in _BLOCKING[fail_on]


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    order: tuple[Verdict, ...] = ("pass", "fail", "error")
    return max(verdicts, key=order.index, default="pass")


def judged(report: Report) -> Report:
    """The report with its verdicts worked out afresh. What could not be checked stays an error."""
    comparisons = tuple(replace(each, verdict=_verdict(each, report.fail_on)) for each in report.comparisons)
    verdict = "error" if report.error else worst(each.verdict for each in comparisons)
    return replace(report, comparisons=comparisons, verdict=verdict)


def _verdict(result: ComparisonResult, fail_on: FailOn) -> Verdict:
    if result.verdict == "error":
        return "error"
    return (
        "fail" if any(blocks(finding, result.fail_on or fail_on) for finding in result.findings) else "pass"
    )


def could_not_check(cause: str) -> Report:
    return Report(verdict="error", comparisons=(), error=cause)
