"""Chooses the files or statements that may use a name. A search of their bytes only ever chooses too many."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from wheelgate.memo import once
from wheelgate.wheel.contents import MAX_SOURCE_BYTES, Contents

Item = TypeVar("Item")

# Indexing every word costs about as much as this many searches.
_MAX_SEARCHES = 24
_AS_SPACES = bytes(byte if re.match(rb"\w", bytes([byte])) else 32 for byte in range(256))
_STAR_IMPORT = re.compile(rb"import[\s\\]*+\*")


def words_in(content: str | bytes) -> frozenset[bytes]:
    """The runs of ASCII letters, digits and underscores, which every encoding of source spells alike."""
    encoded = content.encode(errors="replace") if isinstance(content, str) else content
    return frozenset(encoded.translate(_AS_SPACES).split())


def may_read(text: str, name: str) -> bool:
    """False if `name` only stands inside longer words, or right after a word and a dot."""
    start = -1
    while (start := text.find(name, start + 1)) >= 0:
        end = start + len(name)
        before, after = text[max(start - 2, 0) : start].removesuffix("."), text[end : end + 1]
        if not (before[-1:].isalpha() or before[-1:] == "_" or after.isalnum() or after == "_"):
            return True
    return False


class _Word(NamedTuple):
    word: bytes

    def search(self, content: bytes) -> bool:
        start = -1
        while (start := content.find(self.word, start + 1)) >= 0:
            end = start + len(self.word)
            if not (content[start - 1 : start] + content[end : end + 1]).translate(_AS_SPACES).strip():
                return True
        return False


class WordSearch(Generic[Item]):
    """Searches for the first few names, and then indexes every word, so that many names stay linear."""

    def __init__(self, items: Sequence[Item], read: Callable[[Item], bytes]) -> None:
        self.items = items
        self._read = read
        self._found: dict[bytes, list[Item]] = {}
        self._is_indexed = False

    def find(self, name: str) -> Sequence[Item]:
        if (word := max(sorted(words_in(name)), key=len, default=None)) is None:
            return self.items
        if word in self._found or self._is_indexed:
            return self._found.get(word, ())
        if len(self._found) < _MAX_SEARCHES:
            self._found[word] = self._holding(_Word(word))
        else:
            self._found, self._is_indexed = defaultdict(list), True
            for item in self.items:
                for each in words_in(self._read(item)):
                    self._found[each].append(item)
        return self._found.get(word, ())

    def _holding(self, word: _Word) -> list[Item]:
        return [item for item in self.items if word.search(self._read(item))]


class _FileSearch(WordSearch[str]):
    """What it learns of a file serves the other wheels of the run."""

    def __init__(self, contents: Contents, paths: list[str]) -> None:
        super().__init__(paths, contents.read)
        self._contents = contents

    def _holding(self, word: _Word) -> list[str]:
        return self._contents.containing(word, self.items)


@once
def _files(contents: Contents) -> WordSearch[str]:
    """A baseline leaves the files that it shares to the candidate's search."""
    sources = (path for path in contents.paths if path.endswith((".py", ".pyi")) and path[0] != ".")
    own = [
        path for path in sources if path not in contents.shared and contents.size(path) <= MAX_SOURCE_BYTES
    ]
    return _FileSearch(contents, own)


def files_mentioning(contents: Contents, name: str) -> Sequence[str]:
    """The sources and stubs that may hold the identifier `name`, in order. `*` asks for star imports."""
    own = _star_importers(contents) if name == "*" else _files(contents).find(name)
    if contents.candidate is None:
        return own
    return sorted([*own, *filter(contents.shared.__contains__, files_mentioning(contents.candidate, name))])


@once
def _star_importers(contents: Contents) -> list[str]:
    return contents.containing(_STAR_IMPORT, _files(contents).items)
