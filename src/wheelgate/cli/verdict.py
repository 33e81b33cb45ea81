"""Ends a command that has a report: shows it and gives its exit code."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from wheelgate.cli.output import complain, emit, terminal_width, wants_colour
from wheelgate.model import Report
from wheelgate.report.formats import render
from wheelgate.report.phrases import headline

if TYPE_CHECKING:
    from wheelgate.diff.model import WheelDiff


def deliver(report: Report, arguments: argparse.Namespace, diffs: Sequence["WheelDiff"] = ()) -> int:
    """A report is written even if it could not check, so that no earlier pass is left in its file."""
    destination, is_text = arguments.output, arguments.format == "text"
    if report.error:
        complain(report.error)
    if report.comparisons or destination or not is_text:
        text = render(
            report,
            arguments.format,
            diffs,
            colour=wants_colour(destination),
            width=terminal_width(destination),
        )
        emit(text, destination, exact=not is_text)
    if destination and not report.error:
        complain(f"{headline(report)}; wrote {destination}")
    return report.exit_code
