"""`wheelgate probe`."""

import argparse
import signal
from typing import NoReturn

from wheelgate.cli.arguments import add_candidates, add_check_inputs, request_from
from wheelgate.cli.output import print_error
from wheelgate.cli.verdict import add_delivery, deliver
from wheelgate.engine.probing import run_probe
from wheelgate.explaining import explain
from wheelgate.policy.loading import load_policy
from wheelgate.policy.verdict import could_not_check

_STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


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
    # A cancelled job must leave no folder or database behind either.
    earlier = {
        each: signal.signal(each, _stop) for each in _STOPS if signal.getsignal(each) != signal.SIG_IGN
    }
    try:
        report = run_probe(
            request_from(arguments), load_policy(arguments.policy), arguments.python, print_error
        )
    except Exception as error:
        report = could_not_check(explain(error))
    finally:
        for each, handler in earlier.items():
            signal.signal(each, handler)
    return deliver(report, arguments)


def _stop(number: int, _frame: object) -> NoReturn:
    """A second signal must not cut the cleaning up short."""
    for each in _STOPS:
        if signal.getsignal(each) is _stop:
            signal.signal(each, signal.SIG_IGN)
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)
