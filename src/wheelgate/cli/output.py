"""Writes a command's result to stdout or a file, and its messages to stderr."""

import errno
import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from wheelgate.atomic import write_atomically
from wheelgate.plaintext import log_line
from wheelgate.redaction import redact

_ASCII = str.maketrans({"→": "->", "…": "...", "·": "-", "✓": "+", "✗": "x", "−": "-", "×": "x", "—": "-"})


def print_error(message: str) -> None:
    """A log on a full disk must not change the exit code."""
    try:
        # One write, so that the lines of two threads do not run together.
        print(log_line(f"wheelgate: {redact(message)}") + "\n", end="", file=sys.stderr, flush=True)
    except OSError:
        _redirect_to_null(sys.stderr)


def terminal_width(destination: str | None) -> int | None:
    if destination or not sys.stdout.isatty():
        return None
    return min(max(shutil.get_terminal_size().columns, 40), 120)


def wants_colour(destination: str | None) -> bool:
    if destination or os.environ.get("NO_COLOR"):
        return False
    # The old Windows console prints escapes as text. Terminals that understand them set one of these.
    is_capable = sys.platform != "win32" or any(map(os.environ.get, ("WT_SESSION", "TERM", "TERM_PROGRAM")))
    return bool(os.environ.get("FORCE_COLOR")) or (
        is_capable and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    )


def encoded(text: str, destination: str | None = None, *, exact: bool = False) -> bytes:
    """`exact` text, such as HTML, is UTF-8 whatever the console's encoding."""
    encoding = "utf-8" if exact or destination else sys.stdout.encoding
    if not encoding.lower().startswith("utf"):
        text = text.translate(_ASCII)
    return text.encode(encoding, "backslashreplace")


def emit(text: str, destination: str | None = None, *, exact: bool = False) -> None:
    emit_bytes([encoded(text, destination, exact=exact)], destination)


def emit_bytes(pieces: Iterable[bytes], destination: str | None = None) -> None:
    if destination:
        write_atomically(Path(destination), pieces)
        return
    try:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.flush()
    except OSError as error:
        _redirect_to_null(sys.stdout)
        if not is_broken_pipe(error):
            raise


def is_broken_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)


def _redirect_to_null(stream: TextIO) -> None:
    """Python flushes again on exit, and would then replace our exit code with its own."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
