"""The versions that some requirements allow together, in a form where equal meanings are equal."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import Specifier
from packaging.version import Version

from wheelgate.settings import Pin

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


def bounds_of(requirements: Iterable[Requirement]) -> Bounds:
    floors, caps, exact, holes, urls = [], [], set(), set(), set()
    for requirement in requirements:
        urls |= {requirement.url} if requirement.url else set()
        for specifier in requirement.specifier:
            operator, text = specifier.operator, specifier.version
            if operator == "!=":
                holes.add(specifier)
            elif operator == "===" or (operator == "==" and not text.endswith(".*")):
                exact.add(specifier)
            elif operator[0] == ">":
                floors.append((Version(text), operator == ">"))
            elif operator[0] == "<":
                caps.append((Version(text), operator == "<="))
            else:
                start = Version(text.removesuffix(".*"))
                *series, last = start.release[:-1] if operator == "~=" else start.release
                floors.append((start, False))
                caps.append((Version(f"{start.epoch}!{'.'.join(map(str, [*series, last + 1]))}"), False))
    if urls or exact:
        return Bounds(exact=frozenset(exact), urls=frozenset(urls))
    return Bounds(max(floors, default=None), min(caps, default=None), holes=frozenset(holes))
