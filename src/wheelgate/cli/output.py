"""Where a command's words go: its result to stdout or a file, all else to stderr."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from wheelgate.atomic import write_atomically
from wheelgate.errors import cause_of
from wheelgate.plaintext import encodable, log_line, redact

_ASCII = str.maketrans({"→": "->", "…": "...", "·": "-", "✓": "+", "✗": "x", "−": "-", "×": "x", "—": "-"})


def complain(message: str) -> None:
    """A log on a full disk must not change the exit code."""
    try:
        print(log_line(f"wheelgate: {redact(message)}"), file=sys.stderr, flush=True)
    except OSError:
        _abandon(sys.stderr)


def explain(error: Exception) -> str:
    """The cause of a failure, with no secrets in it. The traceback is only for those who ask."""
    if os.environ.get("WHEELGATE_DEBUG"):
        sys.excepthook(type(error), error, error.__traceback__)
    return encodable(redact(cause_of(error)))


def terminal_width(destination: str | None) -> int | None:
    if destination or not sys.stdout.isatty():
        return None
    return min(max(shutil.get_terminal_size().columns, 40), 120)


def wants_colour(destination: str | None) -> bool:
    if destination or os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")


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
        _abandon(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise


def _abandon(stream: TextIO) -> None:
    """Python flushes again on exit, and would then replace our exit code with its own."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
