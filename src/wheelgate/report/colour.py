"""Terminal colours. Escape sequences in the text itself are neutralised first."""

from wheelgate.plaintext import log_line
from wheelgate.report.phrases import spans

_CODES = {
    "bold": "1",
    "dim": "2",
    "pass": "1;32",
    "fail": "1;31",
    "error": "1;31",
    "warning": "1;33",
    "notice": "1;34",
    "code": "36",
    # The lines of a hunk, by their first character.
    "+": "32",
    "-": "31",
    "@": "36",
}


def styled(text: str, style: str, colour: bool) -> str:
    """Without colour, code keeps its backticks."""
    line = log_line(text)
    if not colour:
        return line
    return "".join(painted(piece, "code" if is_code else style) for piece, is_code in spans(line))


def painted(text: str, style: str) -> str:
    """`text` must be printable already. A style without a colour leaves it as it is."""
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if style in _CODES and text else text
