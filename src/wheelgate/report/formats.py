"""The formats by name. Each is imported only when it is asked for."""

from wheelgate.model import Report

FORMATS = ["text", "markdown", "json"]


def render(report: Report, format_name: str, *, colour: bool = False, width: int | None = None) -> str:
    match format_name:
        case "text":
            from wheelgate.report.text import render_text

            return render_text(report, colour=colour, width=width)
        case "markdown":
            from wheelgate.report.markdown import render_markdown

            return render_markdown(report)
    from wheelgate.report.json import render_json

    return render_json(report)
