"""What a source resolves to."""

from dataclasses import dataclass
from datetime import datetime

from wheelgate.wheel.archive import Wheel


@dataclass(frozen=True)
class Found:
    """An open wheel. `source` says where it came from, and holds no credentials."""

    wheel: Wheel
    source: str
    # Whether its bytes were checked against a digest that its host publishes.
    verified: bool = False
    published: datetime | None = None
    # The file names of all the wheels of its release.
    release: tuple[str, ...] = ()


@dataclass(frozen=True)
class Choice:
    """The wheel that a candidate is compared with, or None if there certainly is none, and why."""

    found: Found | None
    reason: str
