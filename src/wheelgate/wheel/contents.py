"""A wheel as the checks see it: each fact is worked out once for each distinct content."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property, partial
from typing import TypeVar, cast

from wheelgate.globs import matches_any
from wheelgate.plaintext import byte_size
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.metadata import Metadata, metadata_of
from wheelgate.wheel.modules import Module, modules_of
from wheelgate.wheel.record import record_of
from wheelgate.workers import parallel_map

Fact = TypeVar("Fact")

MAX_SOURCE_BYTES = 16_000_000


class UnreadableError(Exception):
    """A file's content cannot be analysed. The other files still can."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason, line)
        self.reason = reason
        self.line = line


class FactCache:
    """Shared by every wheel of a run, so that platform wheels and nightlies reuse each other's work."""

    def __init__(self) -> None:
        self.facts: dict[tuple[Hashable, ...], object] = {}
        # For each fact that other cores are working on, the stream in which it will come.
        self.expected: dict[tuple[Hashable, ...], Iterator[tuple[tuple[Hashable, ...], object]]] = {}

    def keep_only(self, digests: set[bytes]) -> None:
        """Forgets the facts of all other contents."""
        self.facts = {key: fact for key, fact in self.facts.items() if key[0] in digests}


class Contents:
    """A baseline is given its `candidate`, and reads from there whatever they have in common."""

    def __init__(
        self, wheel: Wheel, settings: Settings, cache: FactCache, candidate: "Contents | None" = None
    ) -> None:
        self.wheel = wheel
        self.settings = settings
        self.cache = cache
        self.shared = _identical_paths(wheel, candidate.wheel) if candidate else frozenset()
        # The files that a reader gave up on, though they are no Python that fails to parse.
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
        return self.holder(path).digest(path)

    def read(self, path: str) -> bytes:
        """Raises UnreadableError for a file too large to hold in memory."""
        if self.size(path) > MAX_SOURCE_BYTES:
            raise UnreadableError(f"larger than the limit of {byte_size(MAX_SOURCE_BYTES)} for one file")
        return self.holder(path).read(path)

    def chunks(self, path: str) -> Iterator[bytes]:
        return self.holder(path).chunks(path)

    def outcome(
        self, path: str, extract: Callable[..., Fact], *arguments: Hashable
    ) -> Fact | UnreadableError:
        """`extract(content, *arguments)`, which must depend on nothing else, since it outlives the wheel."""
        facts, key = self.cache.facts, (self.digest(path), extract, *arguments)
        while key not in facts and key in self.cache.expected:
            facts.update([next(self.cache.expected[key])])
        if key not in facts:
            facts[key] = _extracted(extract, partial(self.read, path), arguments)
        return cast("Fact | UnreadableError", facts[key])

    def fact(self, path: str, extract: Callable[..., Fact], *arguments: Hashable) -> Fact | None:
        """The same, or None if the file is unreadable."""
        fact = self.outcome(path, extract, *arguments)
        return None if isinstance(fact, UnreadableError) else fact

    def containing(self, pattern: bytes, paths: Iterable[str]) -> list[str]:
        """Those of `paths` whose bytes match. That tells what kind a file is, never what changed in it."""
        return [path for path in paths if self.fact(path, _matches, pattern)]

    def holder(self, path: str) -> Wheel:
        return self.candidate.wheel if self.candidate and path in self.shared else self.wheel


# A wheel, a path in it, and the function that gives a fact of that file, with its further arguments.
Question = tuple[Contents, str, Callable[..., object], tuple[Hashable, ...]]
_Task = tuple[Callable[..., object], bytes, tuple[Hashable, ...]]


@contextmanager
def preparing(cache: FactCache, questions: Iterable[Question]) -> Iterator[None]:
    """Works these facts out on every core, in order, while the block runs. Asking for one waits for it."""
    tasks: dict[tuple[Hashable, ...], Callable[[], _Task]] = {}
    size = 0
    for contents, path, extract, arguments in questions:
        key = (contents.digest(path), extract, *arguments)
        is_known = key in cache.facts or key in cache.expected or key in tasks
        if not is_known and contents.size(path) <= MAX_SOURCE_BYTES:
            tasks[key] = partial(_read_task, contents.holder(path), path, extract, arguments)
            size += contents.size(path)
    with closing(parallel_map(_run_task, list(tasks.values()), size)) as results:
        cache.expected |= dict.fromkeys(tasks, zip(tasks, results, strict=True))
        try:
            yield
        finally:
            for key in tasks:
                cache.expected.pop(key, None)


def _read_task(
    wheel: Wheel, path: str, extract: Callable[..., object], arguments: tuple[Hashable, ...]
) -> _Task:
    return extract, wheel.read(path), arguments


def _matches(content: bytes, pattern: bytes) -> bool:
    return re.search(pattern, content) is not None


def _run_task(task: _Task) -> object:
    extract, content, arguments = task
    return _extracted(extract, lambda: content, arguments)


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
