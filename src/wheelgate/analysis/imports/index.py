"""What files import, found by searching their bytes, so that few of them need parsing."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from wheelgate.analysis.contents import MAX_SOURCE_BYTES, Contents
from wheelgate.analysis.imports.statements import package_of
from wheelgate.memo import once
from wheelgate.wheel.modules import absolute

# Each opens with a literal, which makes the search fast.
_LISTED = rb"\((?:#.*+|[^()#]++)*+|(?:\\\r?\n|[^\n#;])*+"
_GAP = rb"[ \t\\\r\n]*+"
_FROM = rb"from(?<![\w.]from)%b([\w.\x80-\xff]{1,1000}+)%bimport[ \t]*+(%b)" % (_GAP, _GAP, _LISTED)
_IMPORT = rb"""import(?:(?<![\w.] import)[ \t]++|(?:_module|__)\(\s*+["'])((?:\\\r?\n|[\w., \x80-\xff])++)"""

_AT_THE_MARGIN = rb"\n((?:import|from) [\w., *]++(?:\((?:#.*+|[\w,\s]++)*+\))?)"
_LONG_STRING = rb"""(?s)"{3}.*?(?:"{3}|\Z)|'{3}.*?(?:'{3}|\Z)"""
# A module may refuse to load on some interpreters, so nothing after such a test is sure.
_MACHINE_TEST = rb"\n(?:if|assert) .*(?:platform|version_info|os\.name)"


def importers_of(contents: Contents, name: str) -> list[str]:
    """The files that may import `name` or something below it. `module.*` asks for its star imports."""
    return _index(contents).get(name, [])


def imported_names(contents: Contents) -> Iterable[str]:
    return _index(contents).keys()


def plainly_imports(contents: Contents, path: str, name: str) -> bool:
    """Whether a statement at the left margin, where nothing can guard it, imports `name` or what is below."""
    return name in _scanned(contents, path, _at_the_margin)


def lineage(name: str) -> Iterator[str]:
    """`a.b.c`, `a.b` and `a`."""
    while name:
        yield name
        name = name.rpartition(".")[0]


def files_loaded(contents: Contents, name: str) -> Iterator[str]:
    """The source of a module, and of the packages that importing it loads first."""
    for each in lineage(name):
        if (module := contents.modules.get(each)) and module.source:
            yield module.source


@once
def _index(contents: Contents) -> dict[str, list[str]]:
    index: defaultdict[str, list[str]] = defaultdict(list)
    for path in contents.python_paths:
        for name in _scanned(contents, path, _up_to_the_last):
            index[name].append(path)
    return index


def _up_to_the_last(content: bytes) -> bytes:
    """Most files import nothing after their first few lines."""
    last = re.compile(rb"import[ \t]*+(?:%b)" % _LISTED).match(content, max(content.rfind(b"import"), 0))
    return content[: last.end()] if last else b""


def _at_the_margin(content: bytes) -> bytes:
    last = max(content.rfind(b"\nimport "), content.rfind(b"\nfrom "), 0)
    head = re.sub(_LONG_STRING, b"", b"\n" + content[: content.find(b"\n\n", last) + 1 or None])
    return b"\n".join(re.findall(_AT_THE_MARGIN, re.split(_MACHINE_TEST, head, maxsplit=1)[0]))


def _scanned(contents: Contents, path: str, select: Callable[[bytes], bytes]) -> frozenset[str]:
    """The absolute names that the selected part of a file seems to import, and the packages above them.

    They are kept beside the facts, but read without a Source, which would push parsed ones out of the store.
    """
    package = package_of(path)
    known, key = contents.store.facts, (contents.digest(path), select, package)
    if not isinstance(names := known.get(key), frozenset):
        content = select(contents.read(path)) if contents.size(path) <= MAX_SOURCE_BYTES else b""
        statements = re.findall(_FROM, content) + [(b"", listed) for listed in re.findall(_IMPORT, content)]
        names = known[key] = frozenset().union(
            *(
                _names_in(module, listed, package if b"." in (module or listed)[:1] else "")
                for module, listed in statements
            )
        )
    return names


@lru_cache(maxsize=1 << 14)
def _names_in(module: bytes, listed: bytes, package: str) -> frozenset[str]:
    words = re.findall(r"[\w.*]{1,1000}", re.sub(r"#.*|\sas\s+\w+", "", listed.decode(errors="replace")))
    if not module:
        return frozenset(name for word in words for name in lineage(absolute(word, package)))
    source = absolute(module.decode(errors="replace"), package)
    return frozenset([*lineage(source), *(f"{source}.{word}" for word in words)])
