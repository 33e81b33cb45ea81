"""`wheelgate history`."""

import argparse

from wheelgate.cli.arguments import add_fail_on, add_index_url, add_output, add_policy, positive
from wheelgate.cli.output import emit, wants_colour
from wheelgate.engine.history import run_history
from wheelgate.errors import WheelgateError
from wheelgate.policy.loading import load_policy
from wheelgate.report.json import render_json
from wheelgate.report.timeline import render_timeline
from wheelgate.sources.options import SourceOptions

_DEFAULT_LAST = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "project", metavar="PROJECT", help="a project on the index, or a folder of its wheels"
    )
    parser.add_argument(
        "--last", metavar="N", type=positive, help=f"N comparisons (default: {_DEFAULT_LAST})"
    )
    parser.add_argument("--from", metavar="VERSION", dest="first_version", help="the first baseline")
    parser.add_argument("--to", metavar="VERSION", dest="last_version", help="the last candidate")
    add_index_url(parser)
    add_policy(parser)
    add_fail_on(parser)
    add_output(parser, ["text", "json"])


def run(arguments: argparse.Namespace) -> int:
    if arguments.last and arguments.first_version:
        raise WheelgateError("give --last or --from, not both")
    report = run_history(
        arguments.project,
        load_policy(arguments.policy),
        SourceOptions(index_url=arguments.index_url),
        last=None if arguments.first_version else arguments.last or _DEFAULT_LAST,
        first_version=arguments.first_version,
        last_version=arguments.last_version,
        fail_on=arguments.fail_on,
        profile=arguments.profile,
    )
    if arguments.format == "json":
        emit(render_json(report), arguments.output)
    else:
        emit(render_timeline(report, colour=wants_colour(arguments.output)), arguments.output)
    return 0
