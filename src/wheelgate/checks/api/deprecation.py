"""Whether the baseline warned users of a removal, for which version, and what to advise."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wheelgate.checks.api.changes import ApiChange
from wheelgate.checks.api.differences import Alteration, Difference, Loss
from wheelgate.checks.api.exposure import exposure_of
from wheelgate.graphs import reachable
from wheelgate.python.index.classes import declared_member
from wheelgate.python.index.deprecations import (
    access_deprecation,
    deprecation_of,
    module_deprecation,
    parameter_deprecation,
)
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition, OwnModule
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.model import Import, Nested
from wheelgate.roles.visibility import is_private
from wheelgate.wheel.modules import lineage

_NO_PERIOD = r"(?! (?:more |minor |major )?(?:release|version|month|year|week)s)"
_VERSION = r"[`'\"v]{0,2}(\d{1,9}(?:\.\d{1,9})*)(?![\d-]|\.\d)" + _NO_PERIOD
_GOES = r"\b(?:remov(?:ed?|al)|deleted|dropped|go(?:es|ing)? away|disappear|stop working|unsupported)\s+"
_WHEN = r"(?:\w+\s+){0,2}?(?:in|from|with|by|at|for|as of|starting|after)\s+"
# Such as `version `, the project's name, or `name>=`. A version of Python is none of the project's.
_LABEL = r"(?:(?!python\s)[^\s\d.,;][^\s,;]{0,50}(?<!\.)\s+){0,3}?(?:[\w-]{1,50}\s*[>=]=\s*)?"
# In order of trust.
_PROMISES = (
    r"^(?:remov\w*|gone_in|breaking_version|until|eol\w*|expected_removal)=" + _VERSION,
    r"\.\. deprecated-removed:: \S+ " + _VERSION,
    _GOES + _WHEN + _LABEL + _VERSION,
)
_NEXT_MAJOR = _GOES + _WHEN + r"(?:the|a)\s+(?:next|future|upcoming|later)\s+major\b"
_CATEGORY = r"RemovedIn[A-Za-z]*_?(\d{1,6})(?:_(\d{1,6}))?_?Warning"


class Deprecation(NamedTuple):
    """`promised` is the version in which it was to go."""

    deprecated: bool = False
    promised: str | None = None

    def sentence(self, subject: str = "It") -> str:
        if self.promised:
            return f"{subject} was deprecated, to be removed in {self.promised}."
        return f"{subject} was {'' if self.deprecated else 'not '}deprecated."

    def is_due(self, version: str) -> bool:
        return self.promised is not None and _release(self.promised) <= _release(version)

    def advice(self, candidate_version: str, restore: str) -> str:
        """It holds under either profile, whether or not the finding blocks."""
        if not self.deprecated:
            return f"{restore}, with a `DeprecationWarning`, or announce the removal in a major release."
        if self.promised and not self.is_due(candidate_version):
            return f"{restore} until {self.promised}, as the deprecation promised."
        return "Users were warned: list it in the release notes, and keep it out of a patch release."


def of_change(old: Index, change: ApiChange) -> Deprecation:
    """That of the thing itself, else of the class or module through which users reach it."""
    notices = _of_name(old, change.module, change.name)
    difference = change.difference
    if difference.member and isinstance(difference.old, Definition):
        notices = deprecation_of(old, difference.old) or _of_namesake_parameter(old, difference) or notices
    if isinstance(difference, Alteration):
        dropped = difference.how.dropped if difference.how else ()
        notices = _of_all(parameter_deprecation(old, difference.old, name) for name in dropped) or notices
    return _read(old, notices or _on_the_way_to(old, change.module))


def _of_namesake_parameter(old: Index, difference: Difference) -> list[str]:
    """An attribute that keeps a deprecated argument of the constructor goes with it."""
    owner = difference.owner if isinstance(difference, Loss) else None
    constructor, name = owner and declared_member(old, owner, "__init__"), last_part(difference.member)
    if not constructor or all(each.name != name for it in constructor.functions for each in it.signature):
        return []
    return parameter_deprecation(old, constructor, name)


def of_module(old: Index, module: str, inner: list[str]) -> Deprecation:
    """It says so itself, or else all that it offers is deprecated. `inner` are a package's public modules."""
    own = _on_the_way_to(old, module)
    if (declared := _read(old, own)).promised:
        return declared
    offered = (
        (each, name) for each in (module, *inner) if each in old.modules for name in _offered(old, each)
    )
    names = (_of_name(old, home, name) or _on_the_way_to(old, home) for home, name in offered)
    return _read(old, _of_all(names) or own)


def of_name(index: Index, module: str, name: str) -> Deprecation:
    return _read(index, _of_name(index, module, name))


def of_path(index: Index, module: str, name: str) -> Deprecation:
    """That of the name, else of the module through which users reach it."""
    return _read(index, _of_name(index, module, name) or _on_the_way_to(index, module))


def of_definition(index: Index, definition: Definition) -> Deprecation:
    return _read(index, deprecation_of(index, definition))


def of_parameter(index: Index, function: Definition, name: str) -> Deprecation:
    return _read(index, parameter_deprecation(index, function, name))


def said_by_module(index: Index, module: str) -> Deprecation:
    return _read(index, module_deprecation(index, module))


def _offered(old: Index, module: str) -> list[str]:
    """What its package passes on, else what it defines. Constants cannot warn, so they count last."""
    space = old.namespace(module)
    public = (name for name in space.summary.bound | space.declared if not name.startswith("_"))
    names = [
        name for name in public if exposure_of(old, module, name) and f"{module}.{name}" not in old.modules
    ]
    parent = module.rpartition(".")[0]
    if passed_on := [name for name in names if parent and exposure_of(old, parent, name)]:
        return passed_on
    able = [name for name in names if name not in space.summary.bound or _can_warn(old, module, name)]
    return able or names


def _can_warn(old: Index, module: str, name: str) -> bool:
    target = old.lookup(module, name)
    return isinstance(target, Definition) and isinstance(target.bindings[0], Nested)


def _of_name(old: Index, module: str, name: str) -> list[str]:
    if notices := access_deprecation(old, module, name):
        return notices
    match target := old.lookup(module, name):
        case Definition() if target.path.endswith(".pyi"):
            return deprecation_of(old, target) or _of_python_twin(old, module, name)
        case Definition():
            return deprecation_of(old, target)
        case OwnModule(dotted) if not is_private(dotted.rpartition(".")[2]):
            return module_deprecation(old, dotted)
    return []


def _of_python_twin(index: Index, module: str, name: str) -> list[str]:
    """A stub has no body to warn in, but the fallback that is imported in place of a compiled module has."""

    def origins(place: tuple[str, str]) -> Iterator[tuple[str, str]]:
        space = index.namespace(place[0])
        for each in space.summary.bound.get(place[1], ()):
            if isinstance(each, Import) and (origin := space.module.absolute(each.module)) in index.modules:
                yield origin, each.member
        yield from ((each.module, place[1]) for each in index.stars.origins(*place))

    twins = (index.lookup(*place) for place in reachable([(module, name)], origins))
    return next(filter(None, (deprecation_of(index, it) for it in twins if isinstance(it, Definition))), [])


def _on_the_way_to(old: Index, module: str) -> list[str]:
    """The top package's warnings are about the project or its environment, unless it is the one asked about."""
    names = [each for each in lineage(module) if each in old.modules and ("." in each or each == module)]
    return [text for each in names for text in module_deprecation(old, each)]


def _of_all(groups: Iterable[list[str]]) -> list[str]:
    found: list[str] = []
    for notices in groups:
        if not notices:
            return []
        found += notices
    return found


def _read(old: Index, notices: list[str]) -> Deprecation:
    """Of several promises, the latest binds."""
    major = _release(old.contents.metadata.version)[0]
    promises = filter(None, (_promise_in(text, major) for text in notices))
    return Deprecation(bool(notices), max(promises, key=_release, default=None))


def _promise_in(text: str, major: int) -> str | None:
    for pattern in _PROMISES:
        found = re.search(pattern, text, re.IGNORECASE | re.MULTILINE)
        if found and (_release(found[1])[0] < 1900 or major >= 1900):  # Else it is a year.
            return found[1]
    if 0 < major < 1900 and re.search(_NEXT_MAJOR, text, re.IGNORECASE):
        return f"{major + 1}.0"
    if (category := re.search(_CATEGORY, text)) is None:
        return None
    digits, minor = category.groups()
    if minor:
        return f"{digits}.{minor}"
    # `51` is 5.1 to a project at 4.2, and `10` is 10 to one at 8.1.
    cut = min(range(1, len(digits) + 1), key=lambda length: abs(int(digits[:length]) - major))
    return f"{digits[:cut]}.{digits[cut:] or 0}"


def _release(version: str) -> tuple[int, ...]:
    """The leading numbers, padded so that 3 equals 3.0, and a pre-release its final release."""
    found = re.search(r"\d{1,9}(?:\.\d{1,9})*", version.rpartition("!")[2])
    return (*map(int, found[0].split(".") if found else ()), 0, 0, 0, 0)[:4]
