"""Finds the Python files that hold a word, without parsing any."""

import string
from array import array
from collections.abc import Iterator
from functools import cached_property

from wheelgate.analysis.contents import MAX_SOURCE_BYTES, Contents
from wheelgate.analysis.visibility import is_test_code
from wheelgate.memo import once

# Indexing every word costs about as much as this many searches, and keeps large changes linear.
_SEARCHES_BEFORE_INDEXING = 24
_BYTES_PER_BUCKET = 1000
_PATH_BITS = (1 << 20) - 1
_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()
_SPACED = bytes(byte if byte in _WORD_BYTES or byte > 127 else ord(" ") for byte in range(256))


class Mentions:
    """Test code is left out: it is often half of a wheel, and offers nothing."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        files = (
            path for module in contents.modules.values() for path in (module.source, module.stub) if path
        )
        self.paths = [
            path
            for path in files
            if contents.size(path) <= MAX_SOURCE_BYTES and not is_test_code(contents, path)
        ]
        self._found: dict[str, frozenset[str]] = {}

    def of(self, word: str) -> frozenset[str]:
        if word not in self._found:
            find = self._search if len(self._found) < _SEARCHES_BEFORE_INDEXING else self._look_up
            self._found[word] = frozenset(find(word.encode(errors="replace")))
        return self._found[word]

    def _search(self, word: bytes) -> Iterator[str]:
        suspects = self._contents.containing(word, self.paths)
        return (path for path in suspects if b" %s " % word in self._spaced(path))

    def _look_up(self, word: bytes) -> Iterator[str]:
        code = hash(word)
        bucket = self._index[code % len(self._index)]
        return (self.paths[each & _PATH_BITS] for each in bucket if each & ~_PATH_BITS == code & ~_PATH_BITS)

    def _spaced(self, path: str) -> bytes:
        return b" %s " % self._contents.read(path).translate(_SPACED)

    @cached_property
    def _index(self) -> "list[array[int]]":
        """An entry is a word's hash with a path's number in its low bits, far smaller than the word."""
        size = sum(map(self._contents.size, self.paths)) // _BYTES_PER_BUCKET + 1
        buckets = [array("q") for _ in range(size)]
        for number, path in enumerate(self.paths):
            for code in map(hash, set(self._spaced(path).split())):
                buckets[code % size].append(code & ~_PATH_BITS | number)
        return buckets


@once
def mentions_in(contents: Contents) -> Mentions:
    return Mentions(contents)
