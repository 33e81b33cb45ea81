"""`wheelgate diff`."""

import argparse
import os
import sys
from collections.abc import Iterator

from wheelgate.cli.arguments import SOURCES, add_index_url, add_output
from wheelgate.cli.output import emit, emit_bytes, encoded, wants_colour
from wheelgate.diff.build import diff_of
from wheelgate.errors import WheelgateError
from wheelgate.report.diff_patch import render_patch
from wheelgate.report.diff_text import patch_on_screen, render_diff_text
from wheelgate.rules.comparison import Comparison
from wheelgate.settings import Settings
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.resolver import SourceResolver


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = SOURCES
    parser.add_argument("old", metavar="OLD", help="the earlier wheel, as a SOURCE")
    parser.add_argument("new", metavar="NEW", help="the later wheel, as a SOURCE")
    parser.add_argument("--raw", action="store_true", help="fold nothing, and write a patch for git apply")
    parser.add_argument("--stat", action="store_true", help="list every file that differs, without its lines")
    parser.add_argument(
        "--path",
        metavar="GLOB",
        action="append",
        default=[],
        help="only these files, or those in this folder (may be repeated)",
    )
    add_index_url(parser)
    add_output(parser, ["text", "html"])


def run(arguments: argparse.Namespace) -> int:
    if arguments.stat and arguments.format == "html":
        raise WheelgateError("--stat is for text; the HTML page always lists the files")
    destination = arguments.output
    on_screen = not destination and sys.stdout.isatty()
    with SourceResolver(SourceOptions(index_url=arguments.index_url, may_build=True)) as resolver:
        old, new = resolver.pair(arguments.old, arguments.new)
        comparison = Comparison(old.wheel, new.wheel, Settings())
        if arguments.raw and not arguments.stat and arguments.format == "text":
            patch = render_patch(comparison, arguments.path)
            if on_screen:
                _show(patch_on_screen(patch, colour=wants_colour(None)))
            else:
                is_logged = not destination and os.environ.get("GITHUB_ACTIONS")
                emit_bytes(_without_workflow_commands(patch) if is_logged else patch, destination)
            return 0
        diff = diff_of(comparison, arguments.path, fold=not arguments.raw)
    if arguments.format == "html":
        from wheelgate.report.html import render_diff_html

        emit(render_diff_html(diff), destination, exact=True)
        return 0
    pieces = render_diff_text(diff, stat=arguments.stat, colour=wants_colour(destination))
    if on_screen:
        _show(pieces)
    else:
        emit_bytes((encoded(piece, destination) for piece in pieces), destination)
    return 0


def _without_workflow_commands(patch: Iterator[bytes]) -> Iterator[bytes]:
    """A patch cannot be escaped, so workflow commands are turned off around it. `git apply` skips this."""
    token = os.urandom(16).hex()
    yield f"::stop-commands::{token}\n".encode()
    yield from patch
    yield f"::{token}::\n".encode()


def _show(pieces: Iterator[str]) -> None:
    from wheelgate.cli.paging import page

    content = map(encoded, pieces)
    if not page(content):
        emit_bytes(content)
