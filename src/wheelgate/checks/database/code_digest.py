"""A digest of a migration's code that layout, comments and docstrings do not change.

It goes into fingerprints, so it must be the same on every version of Python. `ast.dump` is not.
"""

import ast
import builtins
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from wheelgate.checks.database.sql import text
from wheelgate.python.index.index import index_of
from wheelgate.python.index.targets import Definition, Outside
from wheelgate.python.nodes import dotted
from wheelgate.python.parsing import decode, parse
from wheelgate.python.walk import code_of, is_filler
from wheelgate.roles.migrations import dialect_of
from wheelgate.roles.sql_names import DIALECTS, is_sql
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import absolute, lineage, package_of

# What a tool takes from a migration's module, which may only import it.
REVISION_IDS = ("revision", "down_revision", "depends_on", "branch_labels")
_TAKEN = ("*", "upgrade", "downgrade", "Migration", *REVISION_IDS)
# The inner modules whose names these packages also offer themselves.
_INNER_MODULES = (
    r"^(sqlalchemy)(?:\.(?:sql|schema|types|sqltypes|expression|elements))+(?=\.)"
    r"|^(django\.db\.models)\.(?:deletion|expressions|indexes|constraints|query_utils|fields(?:\.related|\.files)?)(?=\.)"
    r"|^(django\.db\.migrations)\.(?:migration|operations(?:\.special|\.fields|\.models)?)(?=\.)"
)
_NOT_CODE = frozenset({"ctx", "kind", "type_comment", "type_ignores", "annotation", "returns"})
_SQL_OPENING = (
    r"(?is)\s*(?:--[^\n]*\n\s*)*(?:CREATE|ALTER|DROP|UPDATE|INSERT|DELETE|SELECT|TRUNCATE|WITH|DO)\s"
)
_SQL_KEYWORD = r"(?i)\b(?:TABLE|INDEX|VIEW|FUNCTION|TRIGGER|TYPE|SET|INTO|FROM|BEGIN)\b"


def code_digest(contents: Contents, path: str) -> str | None:
    """None if the file cannot be parsed."""
    if path.endswith(".py"):
        return contents.fact(path, _of_python)
    if is_sql(path):
        return contents.fact(path, _of_sql, DIALECTS.get(dialect_of(contents, path), ""))
    return contents.fact(path, _of_text)


def _hashed(words: object) -> str:
    return hashlib.sha256(ascii(words).encode()).hexdigest()


def _of_text(content: bytes) -> str:
    return _hashed(content.split())


def _of_sql(content: bytes, dialect: str) -> str:
    return _hashed([text.normal_form(part, dialect) for part in text.sections(text.decoded(content))])


def _of_python(content: bytes) -> str:
    """Imports count by what they bind and only if it is used, since formatters sort, merge and prune them."""
    tree = parse(decode(content))
    used: set[str] = {"*", "upgrade", "downgrade"}
    words = list(_words(tree, used, {}))
    used |= set() if "Migration" in words else {"Migration"}
    imports = {
        (name, origin) for name, origins in _imports(tree).items() for origin in origins if name in used
    }
    return _hashed([words, sorted(imports)])


def is_same_code(old: Contents, old_path: str, new: Contents, new_path: str) -> bool:
    """Like equal digests of Python files, except that an imported name counts by what it stands for."""
    before, after = old.fact(old_path, _apart_from_imports), new.fact(new_path, _apart_from_imports)
    if before is None or after is None or before[0] != after[0]:
        return False
    for ours, theirs in set(zip(before[1], after[1], strict=True)):
        was, now = _absolute(ours, old_path), _absolute(theirs, new_path)
        if ours != theirs and _meaning(new, was).name != _meaning(new, now).name:
            # What is gone from its old place may have moved.
            code = _meaning(old, was).code
            if _meaning(new, was).code or not code or code != _meaning(new, now).code:
                return False
    return True


class _Meaning(NamedTuple):
    name: str
    # That of its definition, if the wheel holds it.
    code: tuple[object, ...] = ()


class _Imported(str):
    """A dotted name, starting from the module that it is imported from."""


def _apart_from_imports(content: bytes) -> tuple[str, list[str]]:
    """A digest in which all imported names are alike, and those names in order."""
    tree = parse(decode(content))
    imports = _imports(tree)
    nodes = [node for node in ast.walk(tree) if not isinstance(getattr(node, "ctx", None), ast.Load)]
    binders = (node for node in nodes if not isinstance(node, ast.alias | ast.keyword))
    rebound = {getattr(node, field, None) for node in binders for field in ("id", "arg", "name")}
    plain = {
        name: min(origins) for name, origins in imports.items() if len(origins) == 1 and name not in rebound
    }
    used = set(_TAKEN) - {node.name for node in tree.body if isinstance(node, ast.ClassDef | ast.FunctionDef)}
    if len(stars := imports.get("*", ())) == 1 and len(used) < len(_TAKEN):
        # The file is a migration by itself, so its star import only supplies the names that it uses.
        free = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - rebound - imports.keys()
        plain |= {name: min(stars).removesuffix("*") + name for name in free - vars(builtins).keys()}
        used.remove("*")
    words = list(_words(tree, used, plain))
    for name in sorted(used & imports.keys()):
        words += [name, *map(_Imported, sorted(imports[name]))]
    names = [str(word) for word in words if isinstance(word, _Imported)]
    return _hashed([... if isinstance(word, _Imported) else word for word in words]), names


def _absolute(name: str, path: str) -> str:
    return absolute(name.replace(".None.", ".", name.startswith(".")), package_of(path))


def _meaning(contents: Contents, name: str) -> _Meaning:
    module = next((each for each in lineage(name) if each in contents.modules), "")
    member = name[len(module) + 1 :]
    target = index_of(contents).resolve(module, member) if module and member else None
    if isinstance(target, Definition):
        code = tuple(code_of(target.source.parse(binding.statement)) for binding in target.bindings)
        return _Meaning(target.dotted, code)
    return _Meaning(re.sub(_INNER_MODULES, r"\1\2\3", target.dotted if isinstance(target, Outside) else name))


def _imports(tree: ast.AST) -> dict[str, set[str]]:
    """Where each name comes from. `from . import a` gives `.None.a`, which digests hold."""
    found = defaultdict(set)
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                for each in names:
                    top = each.name.partition(".")[0]
                    found[each.asname or top].add(each.name if each.asname else top)
            case ast.ImportFrom(module, names, level):
                for each in names:
                    found[each.asname or each.name].add(f"{'.' * level}{module}.{each.name}")
    return found


def _words(tree: ast.AST, used: set[str], origins: Mapping[str, str]) -> Iterator[object]:
    """The names in `origins` are spelled out. The others are added to `used`."""
    pending: list[object] = [tree]
    while pending:
        match node := pending.pop():
            case ast.Import() | ast.ImportFrom():
                continue
            case ast.Name() | ast.Attribute() if (parts := (dotted(node) or "").partition("."))[0] in origins:
                yield _Imported(origins[parts[0]] + parts[1] + parts[2])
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
                        [each for each in value if not is_filler(each)] if isinstance(value, list) else value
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
