"""Withdraws the report that an earlier run left in `--output`, before anything can fail."""

import argparse
import os
from contextlib import suppress
from pathlib import Path

from wheelgate.atomic import is_stream, write_atomically


def withdraw_earlier_report(words: list[str]) -> None:
    """Until this run has a verdict, the file says that it could not check. The words may be no valid command."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for flag in ("--output", "--format"):
        parser.add_argument(flag, nargs="?")
    parser.add_argument("--probe-report", nargs="?", action="append", default=[])
    flags, others = parser.parse_known_args(words)
    path = Path(flags.output or "")
    is_input = os.path.realpath(path) in map(os.path.realpath, others)
    if is_input or not os.path.isfile(path) or is_stream(path):
        return
    try:
        is_merge = words[0] == "report"
        _replace(
            path, flags.format, others[1:] if is_merge else [*filter(None, flags.probe_report)], is_merge
        )
    except BaseException:
        # A full disk or a read-only folder takes no new file, and still lets the old one be emptied.
        with suppress(OSError):
            os.truncate(path, 0)
        raise


def _replace(path: Path, format_name: str | None, inputs: list[str], is_merge: bool) -> None:
    from msgspec.structs import replace

    from wheelgate.policy.verdict import could_not_check
    from wheelgate.report.formats import FORMATS, render
    from wheelgate.report.merge import find_reports

    if path.resolve() not in {each.resolve() for each in find_reports(inputs, path)[0]}:
        report = replace(could_not_check("the run did not finish"), merged=is_merge)
        known = format_name if format_name and format_name in FORMATS else FORMATS[0]
        write_atomically(path, render(report, known).encode())
