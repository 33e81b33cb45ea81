"""`wheelgate rules`."""

import argparse

from wheelgate.cli.output import emit, terminal_width, wants_colour
from wheelgate.errors import WheelgateError
from wheelgate.policy.conform import keyword, nearest
from wheelgate.report.manual import rule_list, section_of
from wheelgate.rules.registry import all_rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", metavar="ID", nargs="?", help="the rule to explain")


def run(arguments: argparse.Namespace) -> int:
    if arguments.rule is None:
        emit(rule_list(terminal_width(None)))
        return 0
    if (rule := all_rules().get(keyword(arguments.rule))) is None:
        raise WheelgateError(f"unknown rule `{arguments.rule}`; {nearest(arguments.rule, all_rules())}")
    if wants_colour(None):
        from rich.console import Console
        from rich.markdown import Markdown

        Console(width=terminal_width(None)).print(Markdown(section_of(rule)))
    else:
        emit(section_of(rule))
    return 0
