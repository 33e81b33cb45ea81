"""Finds the Python files that hold a word, without parsing any."""

import string
from functools import cached_property

from wheelgate.analysis.contents import MAX_SOURCE_BYTES, Contents
from wheelgate.analysis.visibility import is_test_code
from wheelgate.memo import once

# Indexing every word costs about as much as this many searches, and keeps large changes linear.
_SEARCHES_BEFORE_INDEXING = 24
_BYTES_PER_BUCKET = 400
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
            needle = word.encode(errors="replace")
            if len(self._found) < _SEARCHES_BEFORE_INDEXING:
                suspects = self._contents.containing(needle, self.paths)
            else:
                bucket = self._buckets[hash(needle) % len(self._buckets)]
                suspects = [path for path in bucket if needle in self._contents.read(path)]
            self._found[word] = frozenset(path for path in suspects if b" %s " % needle in self._spaced(path))
        return self._found[word]

    def _spaced(self, path: str) -> bytes:
        return b" %s " % self._contents.read(path).translate(_SPACED)

    @cached_property
    def _buckets(self) -> list[list[str]]:
        """Paths by the hash of each word in them. Keeping the words would take several times the memory."""
        size = sum(map(self._contents.size, self.paths)) // _BYTES_PER_BUCKET + 1
        buckets: list[list[str]] = [[] for _ in range(size)]
        for path in self.paths:
            for word in set(self._spaced(path).split()):
                buckets[hash(word) % size].append(path)
        return buckets


@once
def mentions_in(contents: Contents) -> Mentions:
    return Mentions(contents)
