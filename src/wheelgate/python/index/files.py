"""The summaries of a wheel's Python files."""

import re
from collections.abc import Iterator
from functools import cached_property
from weakref import WeakValueDictionary

from wheelgate.memo import once_each
from wheelgate.python.source import Source
from wheelgate.python.summary.file import summarise
from wheelgate.python.summary.model import Summary
from wheelgate.wheel.contents import Contents, Question, UnreadableError, preparing

_NO_FILE = Summary()
# Wheels that are open together share the trees of the files that they have in common.
_sources: WeakValueDictionary[Summary, Source] = WeakValueDictionary()


def source_paths(contents: Contents) -> list[str]:
    """The sources and stubs that install into site-packages."""
    return [path for path in contents.paths if path.endswith((".py", ".pyi")) and path[0] != "."]


def summary_questions(contents: Contents) -> Iterator[Question]:
    return ((contents, path, summarise, (path.endswith(".pyi"),)) for path in source_paths(contents))


class PythonFiles:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.modules = contents.modules
        self._summaries: dict[str | None, Summary] = {}

    def summary(self, path: str | None) -> Summary:
        """An empty one for a path that the wheel lacks."""
        if path and path not in self._summaries and path in self.contents:
            found = self.contents.outcome(path, summarise, path.endswith(".pyi"))
            self._summaries[path] = Summary(error=found) if isinstance(found, UnreadableError) else found
        return self._summaries.get(path, _NO_FILE)

    @once_each
    def source(self, path: str) -> Source:
        summary = self.summary(path)
        if (source := _sources.get(summary)) is None:
            source = _sources[summary] = Source(self.contents.read(path) if summary.size else b"", summary)
        return source

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        """Those of all the `.py` files that install into site-packages, by path."""
        with preparing(self.contents.cache, summary_questions(self.contents)):
            return {path: self.summary(path) for path in self.contents.python_paths}

    def mentioning(self, word: str) -> Iterator[str]:
        """The files that use the word as a name, in an import, or anywhere in a string."""
        pattern = re.compile(rf"\b{re.escape(word)}\b")
        for path, summary in self.summaries.items():
            modules = (each.module for each in summary.all_imports)
            if word in summary.uses.names or pattern.search(" ".join([summary.uses.strings, *modules])):
                yield path

    def setters(self, owner: str, name: str) -> list[str]:
        """The files that say `owner.name = …`, where `owner` is the last part of a dotted name."""
        return self._setters.get((owner, name), [])

    @cached_property
    def _setters(self) -> dict[tuple[str, str], list[str]]:
        setters: dict[tuple[str, str], list[str]] = {}
        for path, summary in self.summaries.items():
            for owner, name in summary.attributes_set:
                for spelling in {owner, summary.aliases.expand(owner).rpartition(".")[2]}:
                    setters.setdefault((spelling, name), []).append(path)
        return setters
