"""Whether two versions of a file differ only in comments and layout."""

import ast
import re

from wheelgate.python.nodes import string_of
from wheelgate.python.parsing import decode, parse
from wheelgate.rules.comparison import Comparison

_STRING = rb""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_COMMENTS = {".proto": rb"//[^\n]*+|/\*.*?(?:\*/|\Z)", ".sql": rb"--[^\n]*+|/\*.*?(?:\*/|\Z)"}


def differs_only_in_comments(comparison: Comparison, path: str) -> bool:
    """False for a kind of file whose comments we do not know, and for one that does not parse."""
    suffix, sides = path[path.rfind(".") :], (comparison.old, comparison.new)
    if suffix in (".py", ".pyi"):
        old, new = (side.fact(path, _python_code, needed=False) for side in sides)
    elif suffix in _COMMENTS:
        old, new = (side.fact(path, _tokens, _COMMENTS[suffix], needed=False) for side in sides)
    else:
        return False
    return old is not None and old == new


def _python_code(content: bytes) -> object:
    """Docstrings count as comments. Annotations are code, since models are built from them."""
    code: list[object] = []
    pending: list[object] = [parse(decode(content))]
    while pending:
        match node := pending.pop():
            case ast.Constant(value):
                code.append((type(value), value))
            case ast.AST():
                code.append(type(node))
                pending += (value for _, value in ast.iter_fields(node))
            case list(items):
                kept = [each for each in items if not _is_filler(each)]
                pending += [*kept, len(kept)]
            case _:
                code.append(node)
    return code


def _is_filler(node: object) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and string_of(node.value) is not None)


def _tokens(content: bytes, comment: bytes) -> object:
    return list(filter(None, re.findall(rb"%s|(%s|\w++|\S)" % (comment, _STRING), content, re.DOTALL)))
