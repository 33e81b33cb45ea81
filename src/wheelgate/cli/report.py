"""`wheelgate report`."""

import argparse
from pathlib import Path

from wheelgate.cli.arguments import add_fail_on, positive
from wheelgate.cli.verdict import add_delivery, deliver
from wheelgate.report.merge import merge_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reports", metavar="REPORT.json", nargs="+", help="files, folders or globs of saved reports"
    )
    parser.add_argument("--expect", metavar="N", type=positive, help="exit 2 if fewer than N reports arrive")
    add_fail_on(parser)
    add_delivery(parser)


def run(arguments: argparse.Namespace) -> int:
    output = Path(arguments.output) if arguments.output else None
    report = merge_files(arguments.reports, expect=arguments.expect, fail_on=arguments.fail_on, output=output)
    return deliver(report, arguments)
