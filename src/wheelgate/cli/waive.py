"""`wheelgate waive`."""

import argparse
from datetime import UTC, date, datetime
from pathlib import Path

from msgspec.structs import replace

from wheelgate.cli.arguments import add_check_inputs, moment, request_from
from wheelgate.cli.output import emit
from wheelgate.errors import WheelgateError
from wheelgate.gate.run import run_check
from wheelgate.globs import matches, matches_any
from wheelgate.model import Report
from wheelgate.plaintext import count, log_line
from wheelgate.policy.conform import nearest
from wheelgate.policy.editing import edit_waivers
from wheelgate.policy.loading import PolicyFile, load_policy
from wheelgate.policy.schema import Waiver
from wheelgate.policy.snippet import exact_waiver
from wheelgate.policy.waivers import covers, is_expired, is_stale
from wheelgate.report.grouping import distinct_findings
from wheelgate.report.merge import merge_files
from wheelgate.rules.registry import all_rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "candidates",
        metavar="CANDIDATE",
        nargs="+",
        help="the wheels to check, or saved JSON reports of a check",
    )
    parser.add_argument(
        "--reason", metavar="TEXT", help="why the findings are intended; shown in every report"
    )
    parser.add_argument(
        "--expires", metavar="DATE", type=moment, help="the last day on which the waivers hold"
    )
    parser.add_argument(
        "--rule",
        metavar="GLOB",
        action="append",
        default=[],
        help="waive these rules' findings, of any severity (default: the errors and whatever else blocks)",
    )
    parser.add_argument("--subject", metavar="GLOB", action="append", default=[], help="only these subjects")
    parser.add_argument("--prune", action="store_true", help="remove the waivers that are unused or expired")
    add_check_inputs(parser)


def run(arguments: argparse.Namespace) -> int:
    today = datetime.now(UTC).date()
    _validate(arguments, today)
    is_new = arguments.policy is not None and not Path(arguments.policy).exists()
    policy_file = PolicyFile(path=arguments.policy) if is_new else load_policy(arguments.policy)
    if all(source.endswith(".json") for source in arguments.candidates):
        report = merge_files(arguments.candidates, fail_on=arguments.fail_on)
    else:
        report = run_check(request_from(arguments), policy_file)
    if report.error:
        raise WheelgateError(report.error)
    waivers = policy_file.policy.waivers
    remove = [each for each in waivers if arguments.prune and is_stale(each, report.comparisons, today)]
    live = [each for each in waivers if not is_expired(each, today)]
    add = _new_waivers(report, live, arguments) if arguments.reason else []
    if not add and not remove:
        emit("Nothing to waive.\n" if arguments.reason else "Nothing to prune.\n")
        return 0
    path = edit_waivers(policy_file, add, remove)
    lines = [
        f"{sign} {each.rule} {each.subject}" for sign, some in (("+", add), ("-", remove)) for each in some
    ]
    lines.append(f"{path}: {count(len(add), 'waiver')} added, {len(remove):,} removed.")
    emit("".join(f"{log_line(line)}\n" for line in lines))
    return 0


def _validate(arguments: argparse.Namespace, today: date) -> None:
    if not (arguments.reason or "").strip() and (arguments.reason is not None or not arguments.prune):
        raise WheelgateError(
            "a waiver needs a reason: give --reason TEXT, or --prune to only remove stale ones"
        )
    if arguments.expires and arguments.expires.date() < today:
        raise WheelgateError(f"--expires {arguments.expires.date()} has already passed")
    for pattern in arguments.rule:
        if not any(matches(rule, pattern) for rule in all_rules()):
            raise WheelgateError(f"unknown rule `{pattern}`; {nearest(pattern, all_rules())}")


def _new_waivers(report: Report, live: list[Waiver], arguments: argparse.Namespace) -> list[Waiver]:
    several_projects = len({result.candidate.name for result in report.comparisons}) > 1
    waivers = []
    for finding, wheels, blocking in distinct_findings(report):
        leads = blocking or finding.severity == "error"
        if (
            finding.status == "active"
            and (matches_any(finding.rule, arguments.rule) if arguments.rule else leads)
            and matches_any(finding.subject, arguments.subject or ["**"])
            # A saved report does not know of the waivers added since.
            and not any(covers(waiver, finding, wheels[0].name) for waiver in live)
        ):
            waiver = exact_waiver(finding, arguments.reason.strip())
            expires = arguments.expires.date() if arguments.expires else None
            waivers.append(
                replace(waiver, expires=expires, project=wheels[0].name if several_projects else None)
            )
    return list(dict.fromkeys(waivers))
