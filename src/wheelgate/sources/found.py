"""What a source resolves to."""

from datetime import datetime
from typing import NamedTuple

from wheelgate.wheel.archive import Wheel


class Found(NamedTuple):
    """An open wheel. `source` says where it came from, and holds no credentials."""

    wheel: Wheel
    source: str
    # Whether its bytes were checked against a digest that its host publishes.
    verified: bool = False
    published: datetime | None = None
    # The file names of all the wheels of its release.
    release: tuple[str, ...] = ()


class Choice(NamedTuple):
    """The wheel that a candidate is compared with, or None if there certainly is none, and why."""

    found: Found | None
    reason: str
