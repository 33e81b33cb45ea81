"""The report as JSON, written and read back."""

from pathlib import Path

import msgspec

from wheelgate.errors import WheelgateError
from wheelgate.model import SCHEMA_VERSION, Report
from wheelgate.plaintext import byte_size

MAX_REPORT_BYTES = 50_000_000


class _Versioned(msgspec.Struct):
    schema_version: int


def render_json(report: Report) -> str:
    import json

    # ASCII, so that it survives any console, and no `##[`, which the Actions runner obeys anywhere in a log.
    return json.dumps(msgspec.to_builtins(report), indent=2).replace("##[", r"##\u005b") + "\n"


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
        # PowerShell's `>` saves UTF-16.
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Versioned).schema_version) != SCHEMA_VERSION:
            raise WheelgateError(
                f"{path} has schema_version {version}; this wheelgate reads {SCHEMA_VERSION}"
            )
        return msgspec.json.decode(text, type=Report)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise WheelgateError(f"{path} is not a wheelgate report: {error}") from error
