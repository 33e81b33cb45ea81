"""Finds the Python files that hold a word, without parsing any."""

import string

from wheelgate.analysis.contents import MAX_SOURCE_BYTES, Contents
from wheelgate.memo import once

# Indexing every word costs about as much as this many searches, and keeps large changes linear.
_SEARCHES_BEFORE_INDEXING = 40
_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()
_SPACED = bytes(byte if byte in _WORD_BYTES or byte > 127 else ord(" ") for byte in range(256))


class Mentions:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        files = (path for module in contents.modules.values() for path in (module.source, module.stub))
        self.paths = [path for path in files if path and contents.size(path) <= MAX_SOURCE_BYTES]
        self._found: dict[bytes, set[str]] = {}
        self._indexed = False

    def of(self, word: str) -> set[str]:
        needle = word.encode(errors="replace")
        if needle not in self._found and not self._indexed:
            if len(self._found) < _SEARCHES_BEFORE_INDEXING:
                holders = self._contents.containing(needle, self.paths)
                self._found[needle] = {path for path in holders if self._holds_word(path, needle)}
            else:
                self._index()
        return self._found.get(needle, set())

    def _holds_word(self, path: str, needle: bytes) -> bool:
        return b" %s " % needle in b" %s " % self._contents.read(path).translate(_SPACED)

    def _index(self) -> None:
        self._found.clear()
        self._indexed = True
        for path in self.paths:
            for word in set(self._contents.read(path).translate(_SPACED).split()):
                self._found.setdefault(word, set()).add(path)


@once
def mentions_in(contents: Contents) -> Mentions:
    return Mentions(contents)
