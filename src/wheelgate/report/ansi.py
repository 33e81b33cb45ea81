"""Colour for a terminal, around text that cannot bring escapes of its own."""

from wheelgate.plaintext import log_line
from wheelgate.report.phrases import spans

_CODES = {
    "": "",
    "bold": "1",
    "dim": "2",
    "pass": "1;32",
    "fail": "1;31",
    "error": "1;31",
    "warning": "1;33",
    "notice": "1;34",
}
_CODE_SPAN = "36"


def styled(text: str, style: str, colour: bool) -> str:
    """Without colour, code keeps its backticks."""
    line = log_line(text)
    if not colour:
        return line
    return "".join(
        _painted(piece, _CODE_SPAN if is_code else _CODES[style]) for piece, is_code in spans(line)
    )


def _painted(text: str, code: str) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if code else text
