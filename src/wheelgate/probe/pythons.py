"""Which Pythons a wheel is probed on. They are written as uv takes them: `3.9`, `3.12.1` or `3.14t`."""

import platform
import re
import sys
from collections.abc import Callable, Collection, Iterable

from packaging.tags import compatible_tags, cpython_tags, platform_tags

from wheelgate.errors import WheelgateError
from wheelgate.sources.available_wheels import name_of
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.pythons import claim_of, classified_pythons, dotted, requires_python
from wheelgate.wheel.tags import PYTHONS, Python

_OLDEST_UV_RUNS = (3, 6)
_OLDEST_UV_DOWNLOADS = (3, 8)
_OLDEST_ON_WINDOWS_ARM = (3, 11)
_WINDOWS_ARM = "win_arm64"
_WINDOWS_ARCHITECTURES = {"win32": "x86", "win_amd64": "x86_64", _WINDOWS_ARM: "aarch64"}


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
    platforms = _platforms()
    accepted = [*cpython_tags(minor, [abi], platforms), *compatible_tags(minor, f"cp3{minor[1]}", platforms)]
    specifier = requires_python(contents)
    allowed = specifier is None or minor in claim_of(contents).pythons or dotted(minor) in specifier
    return allowed and not name_of(contents.wheel).tags.isdisjoint(accepted)


def _platforms() -> list[str]:
    """On Windows on Arm, the Python that runs us may be an emulated one."""
    own = list(platform_tags())
    return [*own, _WINDOWS_ARM] if own == ["win_amd64"] and platform.machine() == "ARM64" else own


def _platform_of(wheels: Iterable[Contents]) -> str | None:
    """That of this machine's which they name. None if they are for any."""
    named = {tag.platform for each in wheels for tag in name_of(each.wheel).tags}
    return next((each for each in _platforms() if each in named), None)


def exists_for(contents: Contents, python: str) -> bool:
    """Whether uv has that Python for the wheel's architecture."""
    return _platform_of([contents]) != _WINDOWS_ARM or minor_of(python) >= _OLDEST_ON_WINDOWS_ARM


def lacking_for(contents: Contents, asked: Collection[str]) -> list[str]:
    """The Pythons that the wheel is meant for and that do not exist, of those `asked` or else claimed."""
    wanted = asked or [
        dotted(each) for each in claim_of(contents).pythons or PYTHONS if each >= _OLDEST_UV_DOWNLOADS
    ]
    return [each for each in wanted if not exists_for(contents, each) and fits(contents, each)]


def request_for(python: str, wheels: Iterable[Contents] = ()) -> str:
    """Windows runs Pythons of several architectures, and uv would take any of them."""
    wanted = _platform_of(wheels) or _platforms()[0]
    if wanted == _WINDOWS_ARM and minor_of(python) < _OLDEST_ON_WINDOWS_ARM:
        wanted = "win_amd64"
    return f"cpython-{python}-windows-{it}" if (it := _WINDOWS_ARCHITECTURES.get(wanted)) else python


def claimed_ends(contents: Contents, installed: Callable[[], Collection[Python]]) -> list[str]:
    """The oldest and the newest Python that the wheel claims. Empty if it is for another system."""
    claimed = claim_of(contents).pythons
    usable = [each for each in claimed or PYTHONS if each >= _OLDEST_UV_RUNS]
    usable = [each for each in usable if exists_for(contents, dotted(each))]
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
