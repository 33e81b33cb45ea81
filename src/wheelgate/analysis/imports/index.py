"""Which files may import a name, found by searching their bytes: a superset, for a parse to confirm."""

import re
from collections.abc import Iterable

from wheelgate.analysis.contents import MAX_SOURCE_BYTES, Contents
from wheelgate.analysis.imports.statements import absolute, package_of
from wheelgate.memo import once

# Each opens with a literal, which makes the search fast.
_LISTED = rb"\((?:#.*+|[^()#]++)*+|(?:\\\r?\n|[^\n#;])*+"
_FROM = rb"from[ \t\\\r\n]*+([\w.\x80-\xff]++)[ \t\\\r\n]*+import[ \t]*+(%b)" % _LISTED
_PLAIN = rb"""import(?:(?<![\w.] import)[ \t]++|(?:_module|__)\(\s*+["'])((?:\\\r?\n|[\w., \x80-\xff])++)"""

Statement = tuple[bytes, bytes]


def importers_of(contents: Contents, name: str) -> list[str]:
    """The files that may import `name` or something below it. `module.*` asks for its star imports."""
    return sorted(_index(contents).get(name, ()))


def imported_names(contents: Contents) -> Iterable[str]:
    return _index(contents).keys()


@once
def _index(contents: Contents) -> dict[str, set[str]]:
    holders: dict[tuple[str, Statement], list[str]] = {}
    for path in contents.python_paths:
        package = package_of(path)
        for statement in _statements(contents, path):
            is_relative = (statement[0] or statement[1]).startswith(b".")
            holders.setdefault((package if is_relative else "", statement), []).append(path)
    index: dict[str, set[str]] = {}
    for (package, statement), paths in holders.items():
        for name in _names(statement, package):
            index.setdefault(name, set()).update(paths)
    return index


def _statements(contents: Contents, path: str) -> frozenset[Statement]:
    """Kept beside the facts, but read without a Source, which would push parsed ones out of the store."""
    known, key = contents.store.facts, (contents.digest(path), _statements)
    if not isinstance(found := known.get(key), frozenset):
        content = contents.read(path) if contents.size(path) <= MAX_SOURCE_BYTES else b""
        plain = [(b"", names) for names in re.findall(_PLAIN, content)]
        found = known[key] = frozenset(re.findall(_FROM, content) + plain)
    return found


def _names(statement: Statement, package: str) -> set[str]:
    module, listed = (part.decode(errors="replace") for part in statement)
    words = re.findall(r"[\w.*]+", re.sub("#.*", "", listed) if "#" in listed else listed)
    names = set()
    for word in words:
        name = f"{absolute(module, package)}.{word}" if module else absolute(word, package)
        while name and name not in names:
            names.add(name)
            name = name.rpartition(".")[0]
    return names
