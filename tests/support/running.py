"""Runs the command line in this process, as a user would in a shell."""

import io
import json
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


def pair(old=OLD, new=NEW):
    """Writes two wheels under the working folder, and gives the words that name them to a command."""
    return new.write(Path("new")), "--baseline", old.write(Path("old"))
