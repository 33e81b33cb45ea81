"""`wheelgate check`."""

import argparse

from wheelgate.cli.arguments import add_check_inputs, add_output, request_from
from wheelgate.cli.output import emit
from wheelgate.gate.run import run_check
from wheelgate.policy.loading import load_policy
from wheelgate.report.formats import render


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("candidates", metavar="CANDIDATE", nargs="+", help="the wheels to check, as SOURCEs")
    add_check_inputs(parser)
    add_output(parser, ["json"])


def run(arguments: argparse.Namespace) -> int:
    report = run_check(request_from(arguments), load_policy(arguments.policy))
    emit(render(report, arguments.format), arguments.output)
    return report.exit_code
