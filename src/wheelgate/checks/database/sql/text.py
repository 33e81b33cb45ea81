"""SQL as text: its statements, its clauses, and its form without layout or comments."""

import re
from collections.abc import Iterator

from wheelgate.decoding import decode

NAME_PART = r'(?:"[^"]+"|`[^`]+`|\[[^\]]+\]|\'[^\']+\'|[\w$]+)'
NAME = rf"{NAME_PART}(?:\s*\.\s*{NAME_PART})*"

# psql's backslash commands count as comments.
# An unclosed comment or dollar quote runs to the end, which also keeps the scan linear.
_TOKEN = r"""(?msx)
    (?P<comment> --[^\n]* | ^\\[^\n]* | /\*(?!!).*?(?:\*/|\Z) | %s )
  | (?P<quoted> [eE]'(?:[^'\\]|\\.|'')*+' | %s | "[^"]*+" | `[^`]*+` )
  | (?P<body> (?P<tag>\$(?:[^\W\d]\w*)?\$) .*? (?:(?P=tag)|\Z) )
  | (?P<end> ; | ^[ \t]*GO[ \t]*$ )
  | (?P<word> \w+ )
  | \S
"""
_STANDARD = _TOKEN % (r"^\#[^\n]*", r"'(?:[^']|'')*+'")
_MYSQL = _TOKEN % (r"\#[^\n]*", r"'(?:[^'\\]|\\.|'')*+'")
_MYSQL_HINT = r"(?i)\bENGINE\s*=|\bAUTO_INCREMENT\b|\b(?:TABLE|INTO|UPDATE|EXISTS)\s+`|\w\\'\w"
_ROUTINE = r"(?is)CREATE\s+(?:\S+\s+){0,3}?(?:TRIGGER|PROCEDURE|FUNCTION|EVENT)\b"
_SECTION = r"(?im)^[ \t]*--[ \t]*(?:migrate:|\+goose |\+migrate |#+ ?!)(up|down)s?\b.*$"


def decoded(content: bytes) -> str:
    """Fingerprints come from this text, so stray bytes stay escapes."""
    return decode(content, "backslashreplace", legacy="utf-8").replace("\r\n", "\n").replace("\r", "\n")


def sections(script: str) -> tuple[str, str]:
    """The way up and the way down, for tools that keep both in one file."""
    first, *rest = re.split(_SECTION, script)
    parts = {"up": [first], "down": []}
    for direction, text in zip(rest[::2], rest[1::2], strict=True):
        parts[direction.lower()].append(text)
    return "\n".join(parts["up"]), "\n".join(parts["down"])


def _tokens(text: str, dialect: str) -> Iterator[re.Match[str]]:
    return re.finditer(_MYSQL if dialect == "mysql" else _STANDARD, text)


def guess_dialect(script: str) -> str:
    """MySQL alone quotes and comments in its own way."""
    return "mysql" if re.search(_MYSQL_HINT, script) else ""


def statements(script: str, dialect: str = "") -> list[str]:
    """Without comments, and with single spaces between words. A trigger's body stays in one piece."""
    found: list[str] = []
    pieces: list[str] = []
    depth = position = 0
    previous = ""
    for token in _tokens(_without_delimiters(script), dialect):
        if token["comment"]:
            continue
        if token["end"] and depth <= 0:
            found.append("".join(pieces).strip())
            pieces, depth = [], 0
            continue
        word = (token["word"] or "").upper()
        if depth > 0:
            depth += _nesting(previous, word)
        elif word == "BEGIN" and re.match(_ROUTINE, "".join(pieces[:40]).lstrip()):
            depth = 1
        pieces += [" " if token.start() > position else "", token[0]]
        position, previous = token.end(), word
    return [statement for statement in (*found, "".join(pieces).strip()) if statement]


def _nesting(previous: str, word: str) -> int:
    if previous == "END":
        return int(word in ("IF", "LOOP", "WHILE", "REPEAT")) - int(word == "END")
    return int(word in ("BEGIN", "CASE")) - int(word == "END")


def _without_delimiters(script: str) -> str:
    first, *rest = re.split(r"(?im)^[ \t]*DELIMITER[ \t]+([^\s'\"]+)[ \t]*$", script)
    return first + "".join(text.replace(mark, ";") for mark, text in zip(rest[::2], rest[1::2], strict=True))


def outer(statement: str) -> str:
    """The same length of text, blank inside quotes and parentheses, to search for keywords and commas."""
    pieces = []
    depth = position = 0
    for token in _tokens(statement, ""):
        depth -= token[0] == ")" and depth > 0
        hidden = depth or token["quoted"] or token["body"]
        pieces += [" " * (token.start() - position), " " * len(token[0]) if hidden else token[0]]
        depth += token[0] == "("
        position = token.end()
    return "".join(pieces).ljust(len(statement))


def has(keywords: str, statement: str) -> bool:
    return re.search(rf"(?i)\b(?:{keywords})\b", outer(statement)) is not None


def clauses(text: str) -> list[str]:
    """Split at the commas outside quotes and brackets."""
    found = re.finditer(r"(?:\[[^\[\]]*\]|[^,])+", outer(text))
    return [clause for match in found if (clause := text[match.start() : match.end()].strip())]


def parenthesised(text: str) -> list[str]:
    """What each outermost pair of parentheses holds."""
    return [text[match.start() + 1 : match.end() - 1] for match in re.finditer(r"\( *\)", outer(text))]


def first_parenthesised(text: str) -> str:
    return next(iter(parenthesised(text)), "")


def name_parts(name: str) -> list[str]:
    return [part.strip("\"`[]'") for part in re.findall(NAME_PART, name)]


def normal_form(script: str, dialect: str = "") -> list[str]:
    """Equal for scripts that differ only in layout, comments, empty statements and the case of words."""
    words: list[str] = []
    for token in _tokens(script, dialect or guess_dialect(script)):
        if token["body"]:
            words += [
                "$$",
                *normal_form(token[0].removeprefix(token["tag"]).removesuffix(token["tag"])),
                "$$",
            ]
        elif token["end"]:
            words += [";"] if words and words[-1] != ";" else []
        elif not token["comment"]:
            words.append(token[0] if token["quoted"] else token[0].lower())
    return words[:-1] if words[-1:] == [";"] else words
