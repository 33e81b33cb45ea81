"""Two wheels side by side."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from wheelgate.model import Finding
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.contents import Contents, FactCache
from wheelgate.wheel.modules import module_name

if TYPE_CHECKING:
    from wheelgate.probe_results import Probed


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
        # The wheels that the policy's `dependents` name.
        self.dependents: Sequence[Contents] = ()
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

    @cached_property
    def arrived(self) -> list[str]:
        """The added paths and the changed ones."""
        return [*self.added, *self.changed]

    @cached_property
    def touched(self) -> list[str]:
        return [*self.arrived, *self.removed]

    @cached_property
    def has_other_code(self) -> bool:
        """Whether the file of any module differs. If none does, no Python needs reading."""
        return any(path.endswith((".py", ".pyi")) or module_name(path) for path in self.touched)


def _is_analysed(path: str) -> bool:
    return path.endswith((".py", ".pyi", ".sql")) or path.startswith(".dist-info/")
