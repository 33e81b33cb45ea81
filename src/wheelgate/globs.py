"""Policy globs. Only `*`, `**` and `?` are special, since real paths hold brackets."""

import re
from collections.abc import Iterable
from functools import lru_cache

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@lru_cache(maxsize=4096)
def _compile(pattern: str) -> re.Pattern[str]:
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", re.sub(r"\*{3,}", "**", pattern))
    return re.compile("".join(_WILDCARDS.get(part) or re.escape(part) for part in parts), re.DOTALL)


def matches(text: str, pattern: str) -> bool:
    """`*` and `?` stop at a slash and `**` does not. Dots are ordinary, so `a.*` covers `a.b.c`."""
    return _compile(pattern).fullmatch(text) is not None


def matches_any(text: str, patterns: Iterable[str]) -> bool:
    return any(matches(text, pattern) for pattern in patterns)
