"""Two wheels side by side."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from wheelgate.model import Finding
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.contents import Contents, FactCache
from wheelgate.workers import Job

if TYPE_CHECKING:
    from wheelgate.probe_results import Probed

Result = TypeVar("Result")

_SOURCES = (".py", ".pyi", ".txt", ".json", ".toml", ".yml", ".yaml")


class Comparison:
    """`old` is the baseline and `new` the candidate. Facts about the pair are `@once` functions of it.

    `old_release` and `new_release` are the file names of all the wheels that ship with each side.
    """

    def __init__(
        self,
        old: Wheel,
        new: Wheel,
        settings: Settings,
        cache: FactCache | None = None,
        old_release: Sequence[str] = (),
        new_release: Sequence[str] = (),
    ) -> None:
        cache = cache or FactCache()
        self.settings = settings
        self.new = Contents(new, settings, cache)
        self.old = Contents(old, settings, cache, candidate=self.new)
        # The comparisons of the other projects in the same run.
        self.siblings: Sequence[Comparison] = ()
        # The candidates of that run that have no baseline, and so no comparison.
        self.unpaired: Sequence[Contents] = ()
        self.old_release = tuple(old_release) or (old.filename,)
        self.new_release = tuple(new_release) or (new.filename,)
        # What has been found so far, for the rules that run last.
        self.findings: list[Finding] = []
        self.probed: Probed | None = None
        old.prefetch(path for path in self.old.paths if path not in self.unchanged and _is_analysed(path))

    @property
    def unchanged(self) -> frozenset[str]:
        return self.old.shared

    @cached_property
    def added(self) -> list[str]:
        return [path for path in self.new.paths if path not in self.old]

    @cached_property
    def removed(self) -> list[str]:
        return [path for path in self.old.paths if path not in self.new]

    @cached_property
    def changed(self) -> list[str]:
        """Paths on both sides whose bytes differ."""
        return [path for path in self.new.paths if path in self.old and path not in self.unchanged]

    def start(self, readers: Sequence[Callable[["Comparison"], Result]]) -> list[Job[Result]]:
        """Lets other cores read both wheels. Only the results come back, and so they must be picklable.

        The readers may look at sources alone, since the next pair gets the same results if it has the same ones.
        """
        if not readers:
            return []
        cache, key = self.new.cache, (tuple(readers), _sources_of(self.old), _sources_of(self.new))
        if cache.last_reading[0] != key:
            can_fork = self.old.wheel.can_fork and self.new.wheel.can_fork
            size = sum(map(self.new.size, self.new.python_paths)) if can_fork else 0
            cache.last_reading = (
                key,
                cache.workers.submit_long([partial(each, self) for each in readers], size),
            )
        return cache.last_reading[1]


def _sources_of(contents: Contents) -> object:
    """What the wheels of one release for different platforms have in common."""
    read = (path for path in contents.paths if path.endswith(_SOURCES) or path.startswith(".data/scripts/"))
    return [*contents.modules], [(path, contents.digest(path)) for path in read]


def _is_analysed(path: str) -> bool:
    return path.endswith((".py", ".pyi", ".sql")) or path.startswith(".dist-info/")
