"""Whether two versions of a file differ only in comments and layout."""

import re

from wheelgate.python.parsing import decode, parse
from wheelgate.python.walk import code_of
from wheelgate.rules.comparison import Comparison

_STRING = rb""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_COMMENTS = {".proto": rb"//[^\n]*+|/\*.*?(?:\*/|\Z)", ".sql": rb"--[^\n]*+|/\*.*?(?:\*/|\Z)"}


def differs_only_in_comments(comparison: Comparison, path: str) -> bool:
    """False for a kind of file whose comments we do not know, and for one that does not parse."""
    suffix, sides = path[path.rfind(".") :], (comparison.old, comparison.new)
    if suffix in (".py", ".pyi"):
        old, new = (side.fact(path, _python_code) for side in sides)
    elif suffix in _COMMENTS:
        old, new = (side.fact(path, _tokens, _COMMENTS[suffix]) for side in sides)
    else:
        return False
    return old is not None and old == new


def _python_code(content: bytes) -> object:
    return code_of(parse(decode(content)))


def _tokens(content: bytes, comment: bytes) -> object:
    return list(filter(None, re.findall(rb"%s|(%s|\w++|\S)" % (comment, _STRING), content, re.DOTALL)))
