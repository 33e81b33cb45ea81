"""Arguments that several commands share."""

import argparse
from datetime import datetime
from typing import get_args

from wheelgate.dates import parse_moment
from wheelgate.engine.run import DEFAULT_CANDIDATE, Request
from wheelgate.model import FailOn
from wheelgate.policy.schema import IfNoBaseline
from wheelgate.settings import Profile
from wheelgate.sources.options import SourceOptions

SOURCES = (
    "A SOURCE is a wheel file, a folder or glob of wheels, a URL, a requirement (pkg==1.2, pkg~=1.4.0), "
    "stable:REQUIREMENT, build:FOLDER, git:REF, github-release:OWNER/REPO@TAG or "
    "github-artifact:OWNER/REPO/WORKFLOW_FILE/ARTIFACT_NAME[@BRANCH]."
)


def add_candidates(
    parser: argparse.ArgumentParser, what: str = "the wheels to check, as SOURCEs", metavar: str = "CANDIDATE"
) -> None:
    parser.add_argument(
        "candidates",
        metavar=metavar,
        nargs="*",
        default=[DEFAULT_CANDIDATE],
        help=f"{what} (default: {DEFAULT_CANDIDATE})",
    )


def add_index_url(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--index-url", metavar="URL", help="the package index (default: PIP_INDEX_URL, else PyPI)"
    )


def add_policy(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--policy",
        metavar="FILE",
        help="the policy (default: .github/wheelgate.yml, wheelgate.yml or [tool.wheelgate] in pyproject.toml)",
    )
    parser.add_argument(
        "--profile",
        choices=get_args(Profile),
        help="how the project releases (default: the policy's, else nightly)",
    )


def add_fail_on(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--fail-on", choices=get_args(FailOn), help="the least severity that fails")


def add_output(parser: argparse.ArgumentParser, formats: list[str]) -> None:
    parser.add_argument("--format", choices=formats, default=formats[0], help="(default: %(default)s)")
    add_output_file(parser)


def add_output_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", metavar="FILE", help="write here instead of to stdout")


def add_baseline(parser: argparse.ArgumentParser) -> None:
    """The flags that choose the baseline, the policy among them."""
    parser.epilog = SOURCES
    parser.add_argument(
        "--baseline",
        metavar="SOURCE",
        help="what to compare with (default: the last nightly, or a library's last release)",
    )
    parser.add_argument("--before", metavar="DATE", type=moment, help="take a baseline published before DATE")
    add_index_url(parser)
    add_policy(parser)


def add_check_inputs(parser: argparse.ArgumentParser) -> None:
    add_baseline(parser)
    parser.add_argument(
        "--base", metavar="SOURCE", help="the target branch's wheel; its findings do not block"
    )
    add_fail_on(parser)
    parser.add_argument(
        "--if-no-baseline", choices=get_args(IfNoBaseline), help="(default: fail, which is exit 2)"
    )


def add_probe_report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--probe-report",
        metavar="FILE",
        action="append",
        default=[],
        help="join the findings of `wheelgate probe --format json` on the same wheels; may be repeated",
    )


def request_from(arguments: argparse.Namespace) -> Request:
    return Request(
        candidates=arguments.candidates,
        baseline=arguments.baseline,
        base=arguments.base,
        fail_on=arguments.fail_on,
        if_no_baseline=arguments.if_no_baseline,
        profile=arguments.profile,
        sources=SourceOptions(index_url=arguments.index_url, before=arguments.before, may_build=True),
        probe_reports=getattr(arguments, "probe_report", ()),
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def moment(text: str) -> datetime:
    try:
        return parse_moment(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
