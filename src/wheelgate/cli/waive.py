"""`wheelgate waive`."""

import argparse
from datetime import UTC, date, datetime
from pathlib import Path

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from wheelgate.cli.arguments import add_candidates, add_check_inputs, add_probe_report, moment, request_from
from wheelgate.cli.output import emit
from wheelgate.engine.run import run_check
from wheelgate.errors import WheelgateError
from wheelgate.globs import matches, matches_any
from wheelgate.model import Finding, Report
from wheelgate.plaintext import count, log_line
from wheelgate.policy.conform import nearest
from wheelgate.policy.editing import edit_waivers
from wheelgate.policy.loading import PolicyFile, load_policy, with_waiver_files
from wheelgate.policy.schema import Waiver
from wheelgate.policy.waivers import covers, is_expired, is_released, is_stale
from wheelgate.report.grouping import distinct_findings
from wheelgate.report.merge import merge_files
from wheelgate.report.waiving import exact_waivers, to_waive
from wheelgate.rules.registry import all_rules
from wheelgate.sources.same_project import SUFFIX


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_candidates(parser, "the wheels to check, or saved JSON reports of a check")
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
        help="only these rules, at any severity (default: the errors and whatever else blocks)",
    )
    parser.add_argument("--subject", metavar="GLOB", action="append", default=[], help="only these subjects")
    parser.add_argument("--prune", action="store_true", help="remove the waivers that are unused or expired")
    parser.add_argument(
        "--keep-unreleased",
        action="store_true",
        help="with --prune, keep the waivers of changes that have not reached a stable release",
    )
    parser.add_argument(
        "--released",
        metavar="SOURCE",
        help="the stable release for --keep-unreleased, which it implies (default: the last on the index)",
    )
    add_check_inputs(parser)
    add_probe_report(parser)


def run(arguments: argparse.Namespace) -> int:
    today = datetime.now(UTC).date()
    _validate(arguments, today)
    is_new = arguments.policy is not None and not Path(arguments.policy).exists()
    policy_file = (
        with_waiver_files(PolicyFile(path=arguments.policy)) if is_new else load_policy(arguments.policy)
    )
    if _are_reports(arguments.candidates):
        report = merge_files(arguments.candidates, fail_on=arguments.fail_on)
    else:
        report = run_check(request_from(arguments), policy_file)
    if report.error:
        raise WheelgateError(report.error)
    waivers = policy_file.policy.waivers
    chosen = (each for each in waivers if arguments.prune and _is_chosen(each, arguments))
    remove = [each for each in chosen if is_stale(each, report.comparisons, today)]
    if remove and (arguments.keep_unreleased or arguments.released):
        released = _against_release(report, policy_file, arguments)
        remove = [each for each in remove if is_released(each, released.comparisons, today)]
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


def _is_chosen(item: Finding | Waiver, arguments: argparse.Namespace) -> bool:
    """A waiver's own globs count as text, so one that reaches beyond the flags is not chosen."""
    rules, subjects = arguments.rule or ["**"], arguments.subject or ["**"]
    return matches_any(item.rule, rules) and matches_any(item.subject, subjects)


def _are_reports(sources: list[str]) -> bool:
    return all(source.endswith(".json") for source in sources)


def _against_release(report: Report, policy_file: PolicyFile, arguments: argparse.Namespace) -> Report:
    """The check that will gate the next release."""
    projects = {str(canonicalize_name(each.candidate.name)) for each in report.comparisons}
    stable = {project: f"stable:{project.removesuffix(SUFFIX)}" for project in projects}
    request = replace(
        request_from(arguments),
        baseline=arguments.released,
        base=None,
        # A release that was named must be there.
        if_no_baseline="fail" if arguments.released else "pass",
    )
    released = run_check(request, replace(policy_file, policy=replace(policy_file.policy, baseline=stable)))
    if released.error:
        raise WheelgateError(released.error)
    return released


def _validate(arguments: argparse.Namespace, today: date) -> None:
    if not (arguments.reason or "").strip() and (arguments.reason is not None or not arguments.prune):
        raise WheelgateError(
            "a waiver needs a reason: give --reason TEXT, or --prune to only remove stale ones"
        )
    if arguments.keep_unreleased or arguments.released:
        if not arguments.prune:
            raise WheelgateError("--keep-unreleased and --released go with --prune")
        if _are_reports(arguments.candidates):
            raise WheelgateError(
                "--keep-unreleased needs the wheels; with saved reports, add one against the stable release"
            )
    if arguments.expires and arguments.expires.date() < today:
        raise WheelgateError(f"--expires {arguments.expires.date()} has already passed")
    for pattern in arguments.rule:
        if not any(matches(rule, pattern) for rule in all_rules()):
            raise WheelgateError(f"unknown rule `{pattern}`; {nearest(pattern, all_rules())}")


def _new_waivers(report: Report, live: list[Waiver], arguments: argparse.Namespace) -> list[Waiver]:
    active = [shared for shared in distinct_findings(report) if shared.finding.status == "active"]
    leading = [shared for shared in active if shared.blocking or shared.finding.severity == "error"]
    chosen = [
        shared
        for shared in (active if arguments.rule else to_waive(report, leading))
        if _is_chosen(shared.finding, arguments)
        # A saved report does not know of the waivers added since.
        and not any(covers(waiver, shared.finding, shared.project) for waiver in live)
    ]
    reason, expires = arguments.reason.strip(), arguments.expires.date() if arguments.expires else None
    return [replace(each, reason=reason, expires=expires) for each in exact_waivers(report, chosen)]
