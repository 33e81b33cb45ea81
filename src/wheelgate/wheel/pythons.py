"""The Python versions that a wheel claims, by its metadata and by its tags."""

import re
from functools import lru_cache
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from wheelgate.memo import once
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.tags import PYTHONS, Python, interpreters_of, tags_of

Release = tuple[int, int, int]

# What a wheel that claims nothing is taken to run on, where a rule has to assume something.
_ASSUMED_OLDEST = (3, 11)
_CLASSIFIER = r"Programming Language\s*::\s*Python\s*::\s*(\d)\.(\d{1,2})\b"


class Claim(NamedTuple):
    """`pythons` is in order, and empty if the wheel claims nothing. `origin` names the claim in a message."""

    pythons: tuple[Python, ...] = ()
    origin: str = ""


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def requires_python(contents: Contents) -> SpecifierSet | None:
    """None if the field is missing or invalid. Installers read `>=3.6.*` as `>=3.6`, and so does this."""
    text = re.sub(r"([<>]=?\s*[\d.]*\d)\.?\*", r"\1", contents.metadata.first("Requires-Python") or "")
    try:
        return SpecifierSet(text) or None
    except InvalidSpecifier:
        return None


def telling_releases(*specifiers: SpecifierSet | None) -> list[Release]:
    """Enough patch releases of each Python to tell the specifiers apart."""
    releases = {(*python, 0) for python in PYTHONS}
    for major, minor, micro in re.findall(r"(\d)\.(\d{1,2})\.(\d{1,2})", " ".join(map(str, specifiers))):
        if (python := (int(major), int(minor))) in PYTHONS:
            releases |= {(*python, int(micro)), (*python, int(micro) + 1)}
    releases |= {(*python, 1) for python in PYTHONS}
    return sorted(releases)


@lru_cache(maxsize=64)
def _allowed_by(specifier: SpecifierSet) -> tuple[Python, ...]:
    allowed = {release[:2] for release in telling_releases(specifier) if dotted(release) in specifier}
    return tuple(sorted(allowed))


def classified_pythons(contents: Contents) -> list[Python]:
    found = re.findall(_CLASSIFIER, "\n".join(contents.metadata.all("Classifier")))
    return sorted({(int(major), int(minor)) for major, minor in found})


@once
def tagged_pythons(contents: Contents) -> frozenset[Python]:
    """Those that the file name lets it install on: all of them, if the name has no tags."""
    tags = tags_of(contents.wheel.filename)
    return frozenset([each.python for tag in tags for each in interpreters_of(tag)] or PYTHONS)


@once
def claim_of(contents: Contents) -> Claim:
    """Requires-Python, else the oldest classifier and all after it. A `py3` wheel never claims Python 2.

    Installers ignore classifiers, so a candidate with no Requires-Python also keeps its baseline's claim.
    """
    majors = {major for major, _ in tagged_pythons(contents)}
    if (specifier := requires_python(contents)) is not None:
        allowed = tuple(python for python in _allowed_by(specifier) if python[0] in majors)
        return Claim(allowed, f"`Requires-Python: {contents.metadata.first('Requires-Python')}`")
    listed = [python for python in classified_pythons(contents) if python[0] in majors]
    oldest = dict(reversed(listed))
    pythons = tuple(python for python in PYTHONS if python[1] >= oldest.get(python[0], 99))
    inherited = claim_of(contents.baseline).pythons if contents.baseline else ()
    both = sorted({*pythons, *(python for python in inherited if python[0] in majors)})
    if both and both[0] not in pythons:
        return Claim(tuple(both), "the lack of `Requires-Python`")
    return Claim(pythons, "a classifier") if pythons else Claim()


@once
def running_pythons(contents: Contents) -> tuple[Python, ...]:
    """Those that this very wheel is meant to run on."""
    tagged = tagged_pythons(contents)
    claimed = claim_of(contents).pythons or [python for python in PYTHONS if python >= _ASSUMED_OLDEST]
    return tuple(python for python in claimed if python in tagged) or (max(tagged),)


def installable_pythons(contents: Contents) -> frozenset[Python]:
    """Those for which installers would pick this wheel."""
    specifier = requires_python(contents)
    return tagged_pythons(contents) & set(PYTHONS if specifier is None else _allowed_by(specifier))


def spans(pythons: list[Python]) -> list[str]:
    """`3.8 to 3.10` for a run of three or more, and single versions for the rest."""
    runs: list[list[Python]] = []
    for major, minor in sorted(pythons):
        if not runs or runs[-1][-1] != (major, minor - 1):
            runs.append([])
        runs[-1].append((major, minor))
    return [
        text
        for run in runs
        for text in ([f"{dotted(run[0])} to {dotted(run[-1])}"] if len(run) > 2 else map(dotted, run))
    ]
