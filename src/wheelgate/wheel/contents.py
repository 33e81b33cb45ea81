"""A wheel as the checks see it: each fact is worked out once for each distinct content."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property, partial
from typing import Any, Protocol, TypeVar, cast

from wheelgate.globs import matches_any
from wheelgate.plaintext import byte_size
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.metadata import Metadata, metadata_of
from wheelgate.wheel.modules import Module, modules_of
from wheelgate.wheel.record import record_of
from wheelgate.workers import Job, Workers

Fact = TypeVar("Fact")

MAX_SOURCE_BYTES = 16_000_000


class UnreadableError(Exception):
    """A file's content cannot be analysed. The other files still can."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason, line)
        self.reason = reason
        self.line = line


class Pattern(Hashable, Protocol):
    """Such as a regular expression."""

    def search(self, content: bytes, /) -> object: ...


class FactCache:
    """Shared by every wheel of a run, so that platform wheels and nightlies reuse each other's work."""

    def __init__(self, workers: Workers | None = None) -> None:
        self.workers = workers or Workers(0)
        self.facts: dict[tuple[Hashable, ...], object] = {}
        self.last_reading: tuple[object, list[Job[Any]]] = None, []
        self.searches: dict[bytes | Pattern, dict[bytes, bool]] = {}


class Contents:
    """A baseline is given its `candidate`, and reads from there whatever they have in common."""

    def __init__(
        self, wheel: Wheel, settings: Settings, cache: FactCache, candidate: "Contents | None" = None
    ) -> None:
        self.wheel = wheel
        self.settings = settings
        self.cache = cache
        self.shared = _identical_paths(wheel, candidate.wheel) if candidate else frozenset()
        self.unreadable: dict[str, UnreadableError] = {}
        self.candidate = candidate
        self.baseline: Contents | None = None
        if candidate:
            candidate.baseline = self

    @cached_property
    def metadata(self) -> Metadata:
        return metadata_of(self.wheel)

    @cached_property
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

    def chunks(self, path: str) -> Iterator[bytes]:
        return self._holder(path).chunks(path)

    def fact(
        self, path: str, extract: Callable[..., Fact], *arguments: Hashable, needed: bool = True
    ) -> Fact | None:
        """`extract(content, *arguments)`, which must depend on nothing else, since it outlives the wheel.

        None if the file is unreadable. `unreadable` then notes it, unless it was only passed on the way.
        """
        facts, key = self.cache.facts, (self.digest(path), extract, *arguments)
        if key not in facts:
            facts[key] = _extracted(extract, partial(self.read, path), arguments)
        elif isinstance(job := facts[key], Job):
            facts[key] = job.result()
        if not isinstance(fact := facts[key], UnreadableError):
            return cast("Fact", fact)
        if needed:
            self.unreadable.setdefault(path, fact)
        return None

    def start_fact(self, path: str, extract: Callable[..., object], *arguments: Hashable) -> None:
        """Lets another core work on a fact that will be wanted."""
        key = (self.digest(path), extract, *arguments)
        if key not in self.cache.facts and self.size(path) <= MAX_SOURCE_BYTES:
            work = partial(_extracted, extract, partial(bytes, self.read(path)), arguments)
            self.cache.facts[key] = self.cache.workers.submit(work, self.size(path))

    def containing(self, needle: bytes | Pattern, paths: Iterable[str]) -> list[str]:
        """Those of `paths` whose bytes hold `needle`. That only ever chooses which files to parse."""
        known = self.cache.searches.setdefault(needle, {})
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
        return self.candidate.wheel if self.candidate and path in self.shared else self.wheel


def _extracted(
    extract: Callable[..., Fact], read: Callable[[], bytes], arguments: tuple[Hashable, ...]
) -> Fact | UnreadableError:
    try:
        return extract(read(), *arguments)
    except UnreadableError as error:
        return UnreadableError(error.reason, error.line)  # Without its frames.
    except RecursionError:
        return UnreadableError("too deeply nested to analyse")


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
