"""Runs the command line as a user would in a shell."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from tests.support.wheels import WheelSpec
from wheelgate.cli.main import main

OLD = WheelSpec(requires=("kept",), extras=("gpu",))
# Against OLD: the errors dependency-unpinned `loose` and extra-removed `gpu`, and a notice about `tight`.
NEW = WheelSpec(version="1.1", requires=("kept", "loose", "tight==1"))


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def statuses(self):
        return {f["subject"]: f["status"] for each in self.json["comparisons"] for f in each["findings"]}


def wheelgate(*words, encoding="utf-8"):
    out, err = io.TextIOWrapper(io.BytesIO(), encoding), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
    out.flush()
    return Ran(code, out.buffer.getvalue().decode(encoding), err.getvalue())


def capped(*words):
    """In a process of its own, with 1 GiB of memory and 30 s of processor time."""
    script = (
        "import sys; from resource import *; from wheelgate.cli.main import main;"
        "setrlimit(RLIMIT_AS, (2**30, 2**30)); setrlimit(RLIMIT_CPU, (30, 30)); sys.exit(main())"
    )
    ran = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    return Ran(ran.returncode, ran.stdout, ran.stderr)


def pair(old=OLD, new=NEW):
    """Writes two wheels under the working folder, and gives the words that name them to a command."""
    return new.write(Path("new")), "--baseline", old.write(Path("old"))
