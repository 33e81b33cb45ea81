"""`wheelgate api`."""

import argparse

from wheelgate.cli.arguments import SOURCES, add_candidates, add_index_url, add_output, add_policy
from wheelgate.cli.output import emit
from wheelgate.engine.listing import list_guarded
from wheelgate.policy.loading import load_policy
from wheelgate.report.listing import render_listing_json, render_listing_text
from wheelgate.sources.options import SourceOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = SOURCES
    add_candidates(
        parser, "the wheel, as a SOURCE; of a release's several wheels, one is listed", metavar="SOURCE"
    )
    add_index_url(parser)
    add_policy(parser)
    add_output(parser, ["text", "json"])


def run(arguments: argparse.Namespace) -> int:
    policy = load_policy(arguments.policy).under(arguments.profile)
    options = SourceOptions(index_url=arguments.index_url, may_build=True)
    render = render_listing_json if arguments.format == "json" else render_listing_text
    emit(render(list_guarded(arguments.candidates, policy, options)), arguments.output)
    return 0
