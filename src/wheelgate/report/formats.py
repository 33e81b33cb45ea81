"""The formats by name. Each is imported only when it is asked for."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from wheelgate.model import Report
from wheelgate.report.locations import RepositoryFiles

if TYPE_CHECKING:
    from wheelgate.diff.model import WheelDiff

FORMATS = ["text", "markdown", "json", "sarif", "html", "junit", "gitlab"]


def render(
    report: Report,
    format_name: str,
    diffs: Sequence["WheelDiff"] = (),
    *,
    colour: bool = False,
    width: int | None = None,
) -> str:
    match format_name:
        case "text":
            from wheelgate.report.text import render_text

            return render_text(report, colour=colour, width=width)
        case "markdown":
            from wheelgate.report.markdown import render_markdown

            return render_markdown(report)
        case "sarif":
            from wheelgate.report.sarif import render_sarif

            return render_sarif(report, RepositoryFiles(Path()).locate)
        case "junit":
            from wheelgate.report.junit import render_junit

            return render_junit(report, RepositoryFiles(Path()).locate)
        case "gitlab":
            from wheelgate.report.gitlab import render_gitlab

            return render_gitlab(report, RepositoryFiles(Path()).locate)
        case "html":
            from wheelgate.report.html import render_html

            return render_html(report, diffs)
    from wheelgate.report.json import render_json

    return render_json(report)
