"""A digest of a migration's code that layout, comments and docstrings do not change.

It goes into fingerprints, so it must be the same on every version of Python. `ast.dump` is not.
"""

import ast
import hashlib
import re
from collections.abc import Iterator

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.migrations.naming import DIALECTS, is_sql
from wheelgate.analysis.migrations.sql import text
from wheelgate.analysis.source import Source

_NOT_CODE = frozenset({"ctx", "kind", "type_comment", "type_ignores", "annotation", "returns"})
_SQL_OPENING = (
    r"(?is)\s*(?:--[^\n]*\n\s*)*(?:CREATE|ALTER|DROP|UPDATE|INSERT|DELETE|SELECT|TRUNCATE|WITH|DO)\s"
)
_SQL_KEYWORD = r"(?i)\b(?:TABLE|INDEX|VIEW|FUNCTION|TRIGGER|TYPE|SET|INTO|FROM|BEGIN)\b"


def code_digest(contents: Contents, path: str, dialect: str = "") -> str | None:
    """None if the file cannot be parsed."""
    if path.endswith(".py"):
        return contents.fact(path, _of_python)
    return (
        contents.fact(path, _of_sql, DIALECTS.get(dialect, ""))
        if is_sql(path)
        else contents.fact(path, _of_text)
    )


def _hashed(words: object) -> str:
    return hashlib.sha256(ascii(words).encode()).hexdigest()


def _of_text(source: Source) -> str:
    return _hashed(source.content.split())


def _of_sql(source: Source, dialect: str) -> str:
    return _hashed([text.normal_form(part, dialect) for part in text.sections(text.decoded(source.content))])


def _of_python(source: Source) -> str:
    """Imports count by what they bind and only if it is used, since formatters sort, merge and prune them."""
    tree = source.parse()
    used: set[str] = {"*", "upgrade", "downgrade"}
    imports: set[tuple[str, str]] = set()
    words = list(_words(tree, used, imports))
    return _hashed([words, sorted(each for each in imports if each[0] in used)])


def _words(tree: ast.AST, used: set[str], imports: set[tuple[str, str]]) -> Iterator[object]:
    pending: list[object] = [tree]
    while pending:
        match node := pending.pop():
            case ast.Import(names):
                imports |= {
                    (a.asname, a.name) if a.asname else (a.name.partition(".")[0],) * 2 for a in names
                }
            case ast.ImportFrom(module, names, level):
                imports |= {(a.asname or a.name, f"{'.' * level}{module}.{a.name}") for a in names}
            case ast.Name(name):
                used.add(name)
                yield ("name", name)
            case ast.Constant(str(value)) if re.match(_SQL_OPENING, value) and re.search(_SQL_KEYWORD, value):
                yield text.normal_form(value)
            case ast.Constant(value):
                yield (hex(value) if type(value) is int else ascii(value),)
            case ast.AnnAssign(target, _, value):
                pending += [ast.Assign([target], value)] if value else []
            case ast.JoinedStr(parts):
                pending.append(_merged(parts))
            case ast.AST():
                yield type(node).__name__
                for field, value in ast.iter_fields(node):
                    kept = (
                        [each for each in value if not _is_filler(each)] if isinstance(value, list) else value
                    )
                    pending += [kept, field] if field not in _NOT_CODE and kept not in (None, []) else []
            case list(items):
                pending += ["]", *items]
            case _:
                yield node


def _merged(parts: list[ast.expr]) -> object:
    """An f-string without fields is a string. Some versions of Python pad fields with empty strings."""
    kept = [part for part in parts if not (isinstance(part, ast.Constant) and part.value == "")]
    return kept[0] if len(kept) == 1 and isinstance(kept[0], ast.Constant) else kept


def _is_filler(node: object) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
