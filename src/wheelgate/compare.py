"""Two wheels side by side."""

from collections.abc import Sequence
from functools import cached_property

from wheelgate.analysis.contents import Contents, FactStore
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel


class Comparison:
    """`old` is the baseline and `new` the candidate. Facts about the pair are `@once` functions of it.

    `old_release` and `new_release` are the file names of all the wheels that ship with each side.
    """

    def __init__(
        self,
        old: Wheel,
        new: Wheel,
        settings: Settings,
        store: FactStore | None = None,
        old_release: Sequence[str] = (),
        new_release: Sequence[str] = (),
    ) -> None:
        store = store or FactStore()
        self.settings = settings
        self.old = Contents(old, settings, store, twin=new)
        self.new = Contents(new, settings, store)
        self.old_release = tuple(old_release) or (old.filename,)
        self.new_release = tuple(new_release) or (new.filename,)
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


def _is_analysed(path: str) -> bool:
    return path.endswith((".py", ".pyi", ".sql")) or path.startswith(".dist-info/")
