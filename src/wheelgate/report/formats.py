"""The formats by name. Each is imported only when it is asked for."""

from wheelgate.model import Report


def render(report: Report, format_name: str) -> str:
    from wheelgate.report.json import render_json

    return render_json(report)
