"""`wheelgate check`."""

import argparse

from msgspec.structs import replace

from wheelgate.cli.arguments import add_candidates, add_check_inputs, add_probe_report, request_from
from wheelgate.cli.verdict import add_delivery, deliver
from wheelgate.engine.run import run_check
from wheelgate.explaining import explain
from wheelgate.model import Report
from wheelgate.policy.labels import TURNED_OFF, allow_rules, misspelt, rules_in
from wheelgate.policy.loading import load_policy
from wheelgate.policy.verdict import could_not_check
from wheelgate.rules.comparison import Comparison


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_candidates(parser)
    add_check_inputs(parser)
    add_probe_report(parser)
    parser.add_argument(
        "--labels",
        metavar="LIST",
        default="",
        help="a merge request's labels, separated by commas; wheelgate:allow:RULE waives that rule",
    )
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
        if rules := rules_in(arguments.labels.split(",")):
            report = _labelled(report, rules, enabled=policy_file.policy.labels)
    except Exception as error:
        report = could_not_check(explain(error))
    return deliver(report, arguments, diffs)


def _labelled(report: Report, rules: list[str], *, enabled: bool) -> Report:
    report = replace(report, notes=(*report.notes, *(misspelt(rules) if enabled else [TURNED_OFF])))
    return allow_rules(report, rules, "the merge request") if enabled else report
