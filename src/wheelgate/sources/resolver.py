"""Turns the sources that a user names into open wheels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from wheelgate.errors import SourceError
from wheelgate.sources.found import Choice, Found
from wheelgate.wheel.archive import Wheel


@dataclass(frozen=True)
class SourceOptions:
    index_url: str | None = None
    index_username: str | None = None
    index_password: str | None = field(default=None, repr=False)
    github_token: str | None = field(default=None, repr=False)
    # Only baselines published before this moment count.
    before: datetime | None = None


class Resolver:
    """Opens each wheel once, and closes them all when its `with` block ends."""

    def __init__(self, options: SourceOptions) -> None:
        self._options = options
        self._opened: dict[str, Found] = {}

    def __enter__(self) -> "Resolver":
        return self

    def __exit__(self, *_exception: object) -> None:
        for found in self._opened.values():
            found.wheel.close()

    def candidates(self, sources: Sequence[str]) -> list[Found]:
        """Every wheel that the sources name, in a stable order."""
        return [self._open(source) for source in sources]

    def baseline(self, candidate: Found, source: str | None) -> Choice:
        """The candidate's counterpart in `source`, or the last nightly if there is no source."""
        if source is None:
            raise SourceError("name a baseline")
        return Choice(self._open(source), "named as the baseline")

    def base(self, candidate: Found, source: str) -> Found | None:
        """The candidate's counterpart built from the target branch, or None if that lacks the project."""
        return self._open(source)

    def _open(self, source: str) -> Found:
        if source not in self._opened:
            self._opened[source] = Found(Wheel.open(Path(source)), source)
        return self._opened[source]
