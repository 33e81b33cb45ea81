"""Ends a command that has a report: shows it and gives its exit code."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from wheelgate.cli.arguments import add_output
from wheelgate.cli.output import emit, print_error, terminal_width, wants_colour
from wheelgate.model import Report
from wheelgate.policy.conform import keyword, nearest
from wheelgate.policy.waivers import allow_by_label
from wheelgate.report.formats import FORMATS, render
from wheelgate.report.phrases import headline
from wheelgate.rules.registry import all_rules

if TYPE_CHECKING:
    from wheelgate.diff.model import WheelDiff


def add_delivery(parser: argparse.ArgumentParser) -> None:
    """The flags that `deliver` reads."""
    parser.add_argument(
        "--allow",
        metavar="RULE",
        type=_rule_id,
        action="append",
        default=[],
        help="waive this rule's findings, as a pull request's label does (may be repeated)",
    )
    add_output(parser, FORMATS)


def _rule_id(text: str) -> str:
    if keyword(text) not in all_rules():
        raise argparse.ArgumentTypeError(f"unknown rule `{text}`; {nearest(text, all_rules())}")
    return keyword(text)


def deliver(report: Report, arguments: argparse.Namespace, diffs: Sequence["WheelDiff"] = ()) -> int:
    """A report is written even if it could not check, so that no earlier pass is left in its file."""
    if reasons := {rule: f"Allowed by `--allow {rule}`." for rule in arguments.allow}:
        report = allow_by_label(report, lambda _, finding: reasons.get(finding.rule))
    destination, is_text = arguments.output, arguments.format == "text"
    if report.error:
        print_error(report.error)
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
        print_error(f"{headline(report)}; wrote {destination}")
    return report.exit_code
