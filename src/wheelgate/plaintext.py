"""Keeps untrusted text inert in terminals and logs, and formats counts and sizes."""

import re

# Controls, line and paragraph separators, bidirectional overrides and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line, with whatever a terminal would obey spelled out as an escape."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def encodable(text: str) -> str:
    """String literals and file names can hold lone surrogates, which UTF-8 cannot carry."""
    return text.encode("utf-8", "backslashreplace").decode()


def log_line(text: str) -> str:
    """A printable line that the Actions runner takes for neither form of workflow command."""
    line = printable(text).replace("##[", r"##\[")
    return line.replace("::", r"\::", 1) if line.lstrip().startswith("::") else line


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def short_name(dotted: str) -> str:
    """`Client.get` for `pkg.Client.get`. A constructor goes by its class."""
    return ".".join(dotted.removesuffix(".__init__").split(".")[-2:])


def quoted(text: str) -> str:
    """Text from the wheel's code, as one code span."""
    return f"`{shorten(text, 600).replace('`', chr(39))}`"


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some_of(items: list[str], limit: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    if len(items) > limit:
        items = [*items[: limit - 1], f"{len(items) - limit + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def byte_size(size: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if abs(size) >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size} B"
