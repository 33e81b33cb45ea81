"""The versions that some requirements allow together, in a form where equal meanings are equal."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import Specifier
from packaging.version import Version

from wheelgate.settings import Pin
from wheelgate.wheel.requirements import cap_of, floor_of

_FIXED_URL = re.compile(
    r"[#&](?:sha\d+|md5|blake2\w*)=[0-9a-f]{32,}|@(?:[0-9a-f]{40}|[0-9a-f]{64})(?:#|$)", re.I
)


class Bounds(NamedTuple):
    """`floor` is (version, excluded) and `cap` is (version, included), so that tighter sorts further in."""

    floor: tuple[Version, bool] | None = None
    cap: tuple[Version, bool] | None = None
    exact: frozenset[Specifier] = frozenset()
    holes: frozenset[Specifier] = frozenset()
    urls: frozenset[str] = frozenset()

    def is_pinned(self, pin: Pin) -> bool:
        if self.urls:
            return all(_FIXED_URL.search(url) for url in self.urls)
        bound = {"exact": None, "upper-bound": self.cap, "lower-bound": self.floor}[pin]
        return bool(self.exact or bound)


def bounds_of(requirements: Sequence[Requirement]) -> Bounds:
    specifiers = [each for requirement in requirements for each in requirement.specifier]
    urls = frozenset(requirement.url for requirement in requirements if requirement.url)
    exact = frozenset(each for each in specifiers if each.operator in ("==", "===") and not cap_of(each))
    if urls or exact:
        return Bounds(exact=exact, urls=urls)
    return Bounds(
        floor=max(filter(None, map(floor_of, specifiers)), default=None),
        cap=min(filter(None, map(cap_of, specifiers)), default=None),
        holes=frozenset(each for each in specifiers if each.operator == "!="),
    )
