"""`wheelgate schema`."""

import argparse

from wheelgate.cli.output import emit
from wheelgate.report.schemas import render_schema


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("document", choices=["policy", "report"])


def run(arguments: argparse.Namespace) -> int:
    emit(render_schema(arguments.document))
    return 0
