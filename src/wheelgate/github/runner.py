"""Output for the Actions runner: the log, annotations, outputs and the step summary."""

import os
import re
import sys
from collections.abc import Mapping, Sequence

from wheelgate.model import Finding, Report
from wheelgate.plaintext import count, encodable, log_line, printable, shorten
from wheelgate.report.grouping import Item, distinct_findings, sections_of, why_shown
from wheelgate.report.locations import RepositoryFiles
from wheelgate.report.phrases import cause_line

# The runner drops a summary of over 1 MiB whole, and annotations past ten of a level.
MAX_SUMMARY_BYTES = 900_000
MAX_ANNOTATIONS = 10
MAX_MESSAGE = 4000

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = {**_IN_MESSAGE, **str.maketrans({":": "%3A", ",": "%2C"})}
_PLAIN_VERSION = re.compile(r"[A-Za-z0-9.!+_-]{1,200}")


def log(text: str) -> None:
    """The runner reads UTF-8, whatever the container's locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(encodable(text).encode())
    sys.stdout.flush()


def annotate(level: str, lines: Sequence[str], **properties: str | int | None) -> None:
    settings = ",".join(
        f"{name}={log_line(str(value)).translate(_IN_PROPERTY)}"
        for name, value in properties.items()
        if value
    )
    message = shorten("\n".join(log_line(line) for line in lines if line), MAX_MESSAGE)
    log(f"::{level} {settings}::{message.translate(_IN_MESSAGE)}\n")


def annotate_report(report: Report, warnings: Sequence[str], files: RepositoryFiles) -> None:
    """The action's own errors and warnings come first, since the number of annotations is limited."""
    own_messages = {
        "error": [f"Could not check: {report.error}"] if report.error else [],
        "warning": warnings,
    }
    groups = sections_of(report).groups
    for level, messages in own_messages.items():
        for message in messages:
            annotate(level, [message], title="wheelgate")
        items = [item for group in groups if group.label == level for item in group.items]
        room = MAX_ANNOTATIONS - len(messages)
        shown = items if len(items) <= room else items[: max(room - 1, 0)]
        for item in shown:
            _annotate_item(item, files)
        if left_out := sum(len(item.findings) for item in items[len(shown) :]):
            annotate(
                level, [f"See the job summary for {count(left_out, f'more {level}')}."], title="wheelgate"
            )


def _annotate_item(item: Item, files: RepositoryFiles) -> None:
    """Findings with one cause share an annotation, at the first of them."""
    finding = item.first
    file = files.locate(finding.path) if finding.path else None
    # A line of the wheel's metadata is not that line of the file that it was built from.
    is_same_file = file is not None and file.endswith(finding.path or "")
    annotate(
        finding.severity,
        [
            item.cause and cause_line(item),
            finding.message,
            finding.effect,
            finding.fix and f"Fix: {finding.fix}",
            why_shown(item.findings[0]),
        ],
        file=file,
        line=finding.line if is_same_file else None,
        title=shorten(f"{finding.rule}: {finding.subject}", 200),
    )


def outputs_of(report: Report) -> dict[str, str]:
    versions = dict.fromkeys(each.baseline.version for each in report.comparisons if each.baseline)
    return {
        "verdict": report.verdict,
        "errors": str(len(_active(report, "error"))),
        "warnings": str(len(_active(report, "warning"))),
        # Workflows paste outputs into shell commands, and a version is text from a wheel.
        "baseline-version": " ".join(list(filter(_PLAIN_VERSION.fullmatch, versions))[:1000]),
    }


def set_outputs(outputs: Mapping[str, str]) -> None:
    """Each is kept to one line, so there is no delimiter to forge."""
    _append("GITHUB_OUTPUT", "".join(f"{name}={printable(value)}\n" for name, value in outputs.items()))


def add_summary(markdown: str) -> None:
    try:
        _append("GITHUB_STEP_SUMMARY", markdown)
    except OSError as error:
        annotate("warning", [f"Could not write the summary: {error.strerror}."], title="wheelgate")


def _active(report: Report, severity: str) -> list[Finding]:
    findings = (shared.finding for shared in distinct_findings(report))
    return [each for each in findings if each.status == "active" and each.severity == severity]


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "ab") as file:
            file.write(encodable(text).encode())
