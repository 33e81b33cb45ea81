"""The line that tells a report without a probe from one with."""

from msgspec.structs import replace

from wheelgate.model import Report

_ENDING = "read and not run. `wheelgate probe` would install and import the code."


def noting_what_was_not_run(report: Report) -> Report:
    """In a merged report, one job may have probed the wheel that another read."""
    read = {each.candidate.sha256 for each in report.comparisons if each.baseline}
    not_run = read - {each.candidate.sha256 for each in report.comparisons if each.probe}
    opening = "The" if not_run == read else f"{len(not_run):,}"
    line = f"{opening} {'wheel was' if len(not_run) == 1 else 'wheels were'} {_ENDING}"
    others = (each for each in report.notes if not each.endswith(_ENDING))
    return replace(report, notes=(*others, line) if not_run else tuple(others))
