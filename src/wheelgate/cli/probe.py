"""`wheelgate probe`."""

import argparse
import signal
import sys

from wheelgate.cli.arguments import add_candidates, add_check_inputs, request_from
from wheelgate.cli.output import print_error
from wheelgate.cli.verdict import add_delivery, deliver
from wheelgate.engine.probing import run_probe
from wheelgate.explaining import explain
from wheelgate.policy.loading import load_policy
from wheelgate.policy.verdict import could_not_check


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_candidates(parser, "the wheels and sdists to install together, as SOURCEs")
    parser.add_argument(
        "--python",
        metavar="X.Y",
        action="append",
        default=[],
        help="probe on this Python; may be repeated (default: the oldest and newest that the wheel claims)",
    )
    add_check_inputs(parser)
    add_delivery(parser)


def run(arguments: argparse.Namespace) -> int:
    # A cancelled job must leave no folder behind either.
    earlier = signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        report = run_probe(
            request_from(arguments), load_policy(arguments.policy), arguments.python, print_error
        )
    except Exception as error:
        report = could_not_check(explain(error))
    finally:
        signal.signal(signal.SIGTERM, earlier)
    return deliver(report, arguments)
