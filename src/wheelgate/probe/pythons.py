"""Which Pythons a wheel is probed on. They are written as uv takes them: `3.9`, `3.12.1` or `3.14t`."""

import re
import sys
from collections.abc import Callable, Collection

from packaging.tags import compatible_tags, cpython_tags

from wheelgate.errors import WheelgateError
from wheelgate.sources.available_wheels import name_of
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.pythons import claim_of, classified_pythons, dotted, requires_python
from wheelgate.wheel.tags import PYTHONS, Python

_OLDEST_UV_RUNS = (3, 6)
_OLDEST_UV_DOWNLOADS = (3, 8)


def minor_of(python: str) -> Python:
    found = re.fullmatch(r"3\.(\d{1,2})(?:\.\d{1,2})?t?", python)
    if not found or (3, int(found[1])) < _OLDEST_UV_RUNS:
        hint = '; in TOML, write "3.10" in quotes' if python == "3.1" else ""
        raise WheelgateError(f"cannot probe on Python {python!r}: write it as 3.12, from 3.6 on{hint}")
    return 3, int(found[1])


def fits(contents: Contents, python: str) -> bool:
    """Whether the wheel is meant to install on that Python on this machine."""
    minor = minor_of(python)
    abi = f"cp3{minor[1]}" + ("t" if python.endswith("t") else "m" if minor < (3, 8) else "")
    accepted = [*cpython_tags(minor, [abi]), *compatible_tags(minor, f"cp3{minor[1]}")]
    specifier = requires_python(contents)
    allowed = specifier is None or minor in claim_of(contents).pythons or dotted(minor) in specifier
    return allowed and not name_of(contents.wheel).tags.isdisjoint(accepted)


def claimed_ends(contents: Contents, installed: Callable[[], Collection[Python]]) -> list[str]:
    """The oldest and the newest Python that the wheel claims. Empty if it is for another system."""
    claimed = claim_of(contents).pythons
    usable = [each for each in claimed or PYTHONS if each >= _OLDEST_UV_RUNS]
    build = "" if any(fits(contents, dotted(each)) for each in usable) else "t"
    usable = [each for each in usable if fits(contents, dotted(each) + build)]
    if not claimed and sys.version_info[:2] in usable:
        usable = [sys.version_info[:2]]
    if not usable:
        return []
    oldest = next(
        (each for each in usable if each >= _OLDEST_UV_DOWNLOADS or each in installed()), usable[-1]
    )
    usable = usable[usable.index(oldest) :]
    if classified := [each for each in classified_pythons(contents) if each in usable]:
        newest = classified[-1]
    elif usable[-1] < PYTHONS[-1] or len(usable) == 1:
        newest = usable[-1]
    else:  # `>=3.9` names no newest.
        newest = max(set(usable) & set(installed()), default=oldest)
    return [dotted(each) + build for each in sorted({oldest, newest})]
