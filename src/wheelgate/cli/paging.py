"""Shows long output a screen at a time."""

import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterable

from wheelgate.cli.output import is_broken_pipe


def page(pieces: Iterable[bytes]) -> bool:
    """Send the pieces to $PAGER, or less. False, with none of them taken, if there is no pager to run."""
    command = os.environ.get("PAGER", "" if os.environ.get("TERM") == "dumb" else "less")
    if not _is_installed(command):
        return False
    # As git tells less: keep colours, and quit at once if it all fits on one screen.
    pager = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, env={"LESS": "FRX", **os.environ})
    assert pager.stdin is not None
    # Ctrl-C is for the pager, which must not be left behind holding the terminal.
    interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with pager:
            pager.stdin.writelines(pieces)
    except OSError as error:
        if not is_broken_pipe(error):
            raise
    finally:
        signal.signal(signal.SIGINT, interrupt)
    return True


def _is_installed(command: str) -> bool:
    try:
        return any(map(shutil.which, shlex.split(command)[:1]))
    except ValueError:
        return False
