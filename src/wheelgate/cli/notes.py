"""`wheelgate notes`."""

import argparse

from wheelgate.cli.arguments import add_baseline, add_candidates, add_output_file
from wheelgate.cli.output import emit
from wheelgate.engine.run import Request, run_check
from wheelgate.errors import WheelgateError
from wheelgate.policy.loading import load_policy
from wheelgate.report.release_notes import render_release_notes
from wheelgate.sources.options import SourceOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_candidates(parser, "the wheels of the release, as SOURCEs")
    add_baseline(parser)
    add_output_file(parser)


def run(arguments: argparse.Namespace) -> int:
    request = Request(
        candidates=arguments.candidates,
        baseline=arguments.baseline,
        profile=arguments.profile,
        sources=SourceOptions(index_url=arguments.index_url, before=arguments.before, may_build=True),
        reads_dependents=False,
    )
    report = run_check(request, load_policy(arguments.policy))
    if report.error:
        raise WheelgateError(report.error)
    emit(render_release_notes(report), arguments.output)
    return 0
