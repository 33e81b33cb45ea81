"""What a source resolves to."""

from datetime import datetime
from typing import NamedTuple

from wheelgate.wheel.archive import Wheel


class Found(NamedTuple):
    """An open wheel. `source` says where it came from, and holds no credentials."""

    wheel: Wheel
    source: str
    # Whether its host publishes a digest, which every whole download is checked against.
    has_digest: bool = False
    published: datetime | None = None
    # The file names of all the wheels of its release.
    release: tuple[str, ...] = ()

    @property
    def verified(self) -> bool:
        """Only final once the wheel has been read, since reading by ranges can end in a whole download."""
        return self.has_digest and not self.wheel.is_partial


class BaselineChoice(NamedTuple):
    """The wheel that a candidate is compared with, or None if there certainly is none, and why."""

    found: Found | None
    reason: str


class Pair(NamedTuple):
    """`reason` says why this baseline. `base` is the candidate as the target branch builds it."""

    baseline: Found
    candidate: Found
    reason: str
    base: Found | None = None

    def release(self) -> None:
        for found in filter(None, (self.baseline, self.candidate, self.base)):
            found.wheel.release()
