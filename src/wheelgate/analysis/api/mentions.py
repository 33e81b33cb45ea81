"""Whether a wheel's Python files hold a word, found without parsing any."""

import re

from wheelgate.analysis.api.sweep import Sweep
from wheelgate.analysis.contents import MAX_SOURCE_BYTES, Contents
from wheelgate.memo import once


class Mentions:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._sweep = Sweep(
            contents, (path for path in contents.paths if contents.size(path) <= MAX_SOURCE_BYTES)
        )
        self._words: set[bytes] = set()

    def of(self, word: str) -> bool:
        for path, _ in self._sweep.more_for(word):
            self._words.update(re.findall(rb"[\w\x80-\xff]+", self._contents.read(path)))
        return word.encode(errors="replace") in self._words


@once
def mentions_in(contents: Contents) -> Mentions:
    return Mentions(contents)
