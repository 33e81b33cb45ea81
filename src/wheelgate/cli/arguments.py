"""Arguments that several commands share."""

import argparse
from datetime import datetime

from wheelgate.dates import parse_moment
from wheelgate.gate.run import Request
from wheelgate.sources.resolver import SourceOptions

SOURCES = (
    "A SOURCE is a wheel file, a folder or glob of wheels, a URL, a requirement (pkg==1.2, pkg~=1.4.0), "
    "stable:REQUIREMENT, github-release:OWNER/REPO@TAG or "
    "github-artifact:OWNER/REPO/WORKFLOW_FILE/ARTIFACT_NAME[@BRANCH]."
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


def add_fail_on(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fail-on", choices=["error", "warning", "never"], help="the least severity that fails"
    )


def add_output(parser: argparse.ArgumentParser, formats: list[str]) -> None:
    parser.add_argument("--format", choices=formats, default=formats[0], help="(default: %(default)s)")
    parser.add_argument("--output", metavar="FILE", help="write here instead of to stdout")


def add_check_inputs(parser: argparse.ArgumentParser) -> None:
    parser.epilog = SOURCES
    parser.add_argument(
        "--baseline", metavar="SOURCE", help="what to compare with (default: the last nightly)"
    )
    parser.add_argument(
        "--base", metavar="SOURCE", help="the target branch's wheel; its findings do not block"
    )
    parser.add_argument("--before", metavar="DATE", type=moment, help="take a baseline published before DATE")
    add_index_url(parser)
    add_policy(parser)
    add_fail_on(parser)
    parser.add_argument("--if-no-baseline", choices=["fail", "pass"], help="(default: fail, which is exit 2)")


def request_from(arguments: argparse.Namespace) -> Request:
    return Request(
        candidates=arguments.candidates,
        baseline=arguments.baseline,
        base=arguments.base,
        fail_on=arguments.fail_on,
        if_no_baseline=arguments.if_no_baseline,
        sources=SourceOptions(index_url=arguments.index_url, before=arguments.before),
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
