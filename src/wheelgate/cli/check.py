"""`wheelgate check`."""

import argparse

from wheelgate.cli.arguments import add_candidates, add_check_inputs, add_probe_report, request_from
from wheelgate.cli.verdict import add_delivery, deliver
from wheelgate.engine.run import run_check
from wheelgate.explaining import explain
from wheelgate.policy.loading import load_policy
from wheelgate.policy.verdict import could_not_check
from wheelgate.rules.comparison import Comparison


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_candidates(parser)
    add_check_inputs(parser)
    add_probe_report(parser)
    add_delivery(parser)


def run(arguments: argparse.Namespace) -> int:
    diffs = []

    def keep_diff(comparison: Comparison) -> None:
        from wheelgate.diff.build import diff_of

        diffs.append(diff_of(comparison))

    try:
        policy_file = load_policy(arguments.policy)
        report = run_check(
            request_from(arguments), policy_file, keep_diff if arguments.format == "html" else None
        )
    except Exception as error:
        report = could_not_check(explain(error))
    return deliver(report, arguments, diffs)
