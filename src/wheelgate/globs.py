"""Policy globs. Only `*`, `**` and `?` are special, since real paths hold brackets.

fnmatch is not used: it gives brackets a meaning, and its `*` crosses folders. A plain translation to a regular
expression took exponential time on a glob with many wildcards, which a pull request can put in the policy.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

_ANY_FOLDERS = re.compile(r"((?<![^/])\*\*/|\*\*)")


@lru_cache(maxsize=4096)
def _compile(pattern: str) -> re.Pattern[str]:
    """Atomic groups prevent backtracking: before another wildcard, the earliest match is always enough."""
    first, *rest = _ANY_FOLDERS.split(re.sub(r"\*{3,}", "**", pattern))
    gaps = ["", *("(?:.*?/)??" if gap == "**/" else ".*?" for gap in rest[::2])]
    runs = [
        [re.escape(text).replace(r"\?", "[^/]") for text in run.split("*")] for run in (first, *rest[1::2])
    ]
    runs[-1][-1] += r"\Z"
    groups = (
        gap + head + "".join(f"(?>[^/]*?{text})" for text in tail)
        for gap, (head, *tail) in zip(gaps, runs, strict=True)
    )
    return re.compile("".join(f"(?>{group})" for group in groups), re.DOTALL)


def matches(text: str, pattern: str) -> bool:
    """`*` and `?` stop at a slash and `**` does not. Dots are ordinary, so `a.*` covers `a.b.c`."""
    return _compile(pattern).fullmatch(text) is not None


def matches_any(text: str, patterns: Iterable[str]) -> bool:
    return any(matches(text, pattern) for pattern in patterns)
