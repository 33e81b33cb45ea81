"""The report as JSON, written and read back."""

import json
from pathlib import Path

import msgspec

from wheelgate.decoding import decode
from wheelgate.errors import WheelgateError
from wheelgate.model import SCHEMA_VERSION, Report
from wheelgate.plaintext import byte_size

MAX_REPORT_BYTES = 50_000_000


class _Versioned(msgspec.Struct):
    schema_version: int


def render_json(report: Report) -> str:
    return loggable_json(msgspec.to_builtins(report))


def loggable_json(data: object) -> str:
    """ASCII, so that it survives any console, and without `##[`, which the Actions runner obeys in a log."""
    return json.dumps(data, indent=2).replace("##[", r"##\u005b") + "\n"


def load_report(path: Path) -> Report:
    """The file may come from a fork, so its shape is checked. Its texts are still untrusted."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_REPORT_BYTES + 1)
    except OSError as error:
        raise WheelgateError(f"cannot read the report {path}: {error.strerror}") from error
    if len(content) > MAX_REPORT_BYTES:
        raise WheelgateError(f"{path} is larger than the limit of {byte_size(MAX_REPORT_BYTES)} for a report")
    try:
        text = decode(content, "strict")  # PowerShell's `>` saves UTF-16.
        if (version := msgspec.json.decode(text, type=_Versioned).schema_version) != SCHEMA_VERSION:
            raise WheelgateError(
                f"{path} has schema_version {version}; this wheelgate reads {SCHEMA_VERSION}"
            )
        return msgspec.json.decode(text, type=Report)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise WheelgateError(f"{path} is not a wheelgate report: {error}") from error
