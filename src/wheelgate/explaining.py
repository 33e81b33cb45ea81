"""Tells the user why a run failed, on the command line and in the action."""

import os
import sys

from wheelgate.errors import cause_of
from wheelgate.plaintext import encodable, log_line
from wheelgate.redaction import redact


def explain(error: Exception) -> str:
    """The cause of a failure, with no secrets in it. WHEELGATE_DEBUG also prints the traceback."""
    if os.environ.get("WHEELGATE_DEBUG"):
        import traceback

        for line in redact("".join(traceback.format_exception(error))).splitlines():
            print(log_line(line), file=sys.stderr)
    return encodable(redact(cause_of(error)))
