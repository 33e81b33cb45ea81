"""A wheel as the analysis sees it: each fact is worked out once for each distinct content."""

import re
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import TypeVar, cast

from wheelgate.analysis.source import Layout, Source, UnreadableError
from wheelgate.globs import matches_any
from wheelgate.plaintext import byte_size
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.metadata import Metadata, metadata_of
from wheelgate.wheel.modules import Module, modules_of
from wheelgate.wheel.record import record_of

Fact = TypeVar("Fact")

MAX_SOURCE_BYTES = 16_000_000
_PARSED_BYTES_KEPT = 6_000_000


class FactStore:
    """Shared by every wheel of a run, so that platform wheels and nightlies reuse each other's work."""

    def __init__(self) -> None:
        self.facts: dict[tuple[Hashable, ...], object] = {}
        self.searches: dict[bytes | re.Pattern[bytes], dict[bytes, bool]] = {}
        self._sources: dict[bytes, Source] = {}
        self._source_bytes = 0
        self._layouts: dict[bytes, Layout] = {}

    def source(self, digest: bytes, read: Callable[[], bytes]) -> Source:
        """Recently used sources are kept, since several rules ask about the same changed files."""
        source = self._sources.pop(digest, None)
        if source is None:
            source = Source(read(), self._layouts.setdefault(digest, Layout()))
            self._source_bytes += len(source.content)
        while self._sources and self._source_bytes > _PARSED_BYTES_KEPT:
            self._source_bytes -= len(self._sources.pop(next(iter(self._sources))).content)
        self._sources[digest] = source
        return source


class Contents:
    """A baseline has the candidate as its `twin`, and reads from there whatever they have in common."""

    def __init__(self, wheel: Wheel, settings: Settings, store: FactStore, twin: Wheel | None = None) -> None:
        self.wheel = wheel
        self.settings = settings
        self.store = store
        self.shared = _identical_paths(wheel, twin) if twin else frozenset()
        self.unreadable: dict[str, UnreadableError] = {}
        self._twin = twin or wheel

    @property
    def metadata(self) -> Metadata:
        return metadata_of(self.wheel)

    @property
    def modules(self) -> dict[str, Module]:
        return modules_of(self.wheel)

    @cached_property
    def paths(self) -> list[str]:
        return sorted(self.wheel.members)

    @cached_property
    def python_paths(self) -> list[str]:
        """The `.py` files that install into site-packages."""
        return [path for path in self.paths if path.endswith(".py") and not path.startswith(".")]

    def __contains__(self, path: str) -> bool:
        return path in self.wheel.members

    def is_ignored(self, path: str) -> bool:
        return matches_any(path, self.settings.files.ignore)

    def size(self, path: str) -> int:
        return self.wheel.members[path].file_size

    def digest(self, path: str) -> bytes:
        return self._holder(path).digest(path)

    def read(self, path: str) -> bytes:
        """Raises UnreadableError for a file too large to hold in memory."""
        if self.size(path) > MAX_SOURCE_BYTES:
            raise UnreadableError(f"larger than the limit of {byte_size(MAX_SOURCE_BYTES)} for one file")
        return self._holder(path).read(path)

    def source(self, path: str) -> Source:
        return self.store.source(self.digest(path), lambda: self.read(path))

    def fact(self, path: str, extract: Callable[..., Fact], *arguments: Hashable) -> Fact | None:
        """`extract(source, *arguments)`, or None if the file is unreadable, which `unreadable` then notes.

        The result outlives the wheel: it must depend on nothing else, and should hold no syntax tree.
        """
        fact = self.attempt(path, extract, *arguments)
        if isinstance(fact, UnreadableError):
            self.unreadable.setdefault(path, fact)
            return None
        return fact

    def attempt(
        self, path: str, extract: Callable[..., Fact], *arguments: Hashable
    ) -> Fact | UnreadableError:
        """The same, for a file that is only passed on the way: nobody needs to hear that it cannot be read."""
        key = (self.digest(path), extract, *arguments)
        if key not in self.store.facts:
            try:
                self.store.facts[key] = extract(self.source(path), *arguments)
            except UnreadableError as error:
                self.store.facts[key] = UnreadableError(error.reason, error.line)  # Without its frames.
            except RecursionError:
                self.store.facts[key] = UnreadableError("too deeply nested to analyse")
        return cast("Fact | UnreadableError", self.store.facts[key])

    def containing(self, needle: bytes | re.Pattern[bytes], paths: Iterable[str]) -> list[str]:
        """Those of `paths` whose bytes hold `needle`: far cheaper than parsing them to find out."""
        known = self.store.searches.setdefault(needle, {})
        found = []
        for path in paths:
            digest = self.digest(path)
            if digest not in known:
                content = self.read(path) if self.size(path) <= MAX_SOURCE_BYTES else b""
                known[digest] = (
                    needle in content if isinstance(needle, bytes) else bool(needle.search(content))
                )
            if known[digest]:
                found.append(path)
        return found

    def _holder(self, path: str) -> Wheel:
        return self._twin if path in self.shared else self.wheel


def _identical_paths(wheel: Wheel, twin: Wheel) -> frozenset[str]:
    """Equal CRCs prove nothing, so SHA-256 decides. RECORD usually supplies it without a read."""
    record = record_of(wheel) or {}
    alike = [
        path
        for path, entry in wheel.members.items()
        if (other := twin.members.get(path)) and (entry.CRC, entry.file_size) == (other.CRC, other.file_size)
    ]
    twin.hash_all(alike)
    doubtful = [
        path for path in alike if not (path in record and record[path].vouches_for(twin.digest(path)))
    ]
    wheel.prefetch(doubtful)
    return frozenset(alike) - {path for path in doubtful if wheel.digest(path) != twin.digest(path)}
