"""Hands out a wheel's files to be scanned: few of them for a small change, and none twice for a large one."""

from collections.abc import Iterable

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.visibility import is_test_code
from wheelgate.wheel.modules import module_name

# Scanning every file costs about as much as this many searches.
_MAX_SEARCHES = 16


class Sweep:
    """Covers the sources and stubs among `paths`. Test code is left out: it is large, and offers nothing."""

    def __init__(self, contents: Contents, paths: Iterable[str]) -> None:
        self._contents = contents
        self._left = {path for path in paths if path.endswith((".py", ".pyi"))}
        self._searched: set[str] = set()

    def more_for(self, text: str) -> list[tuple[str, str]]:
        """Each path that may hold `text` and has not been handed out yet, with its module."""
        if not self._left or text in self._searched:
            return []
        self._searched.add(text)
        paths = sorted(self._left)
        if len(self._searched) <= _MAX_SEARCHES:
            paths = self._contents.containing(text.encode(errors="replace"), paths)
        self._left.difference_update(paths)
        named = ((path, module_name(path)) for path in paths if not is_test_code(self._contents, path))
        return [(path, module) for path, module in named if module]
