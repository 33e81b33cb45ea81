"""Machines to evaluate markers on: just enough of them to tell the given markers apart."""

import re
from collections.abc import Iterable
from itertools import islice, product

from packaging.markers import Marker

Environment = dict[str, str]

_MAX_ENVIRONMENTS = 600
_COMPARISON = re.compile(r'(\w+) (?:[<>=!~]+|not in|in) "([^"]*)"|"([^"]*)" (?:[<>=!~]+|not in|in) (\w+)')
_SYSTEMS = [
    {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"},
    {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"},
    {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"},
]
_IMPLEMENTATIONS = [
    {"implementation_name": "cpython", "platform_python_implementation": "CPython"},
    {"implementation_name": "pypy", "platform_python_implementation": "PyPy"},
]
_PYTHON_VARIABLES = ("python_version", "python_full_version", "implementation_version")
_FREE_VARIABLES = {"platform_machine": "other", "platform_release": "0", "platform_version": "0"}


def environments_for(markers: Iterable[Marker]) -> list[Environment]:
    """Every variable is set, so the machine that runs the check has no say in the result."""
    literals: dict[str, set[str]] = {}
    for marker in markers:
        for left, right_literal, left_literal, right in _COMPARISON.findall(str(marker)):
            literals.setdefault(left or right, set()).add(right_literal or left_literal)
    axes = [
        *(_free_axis(variable, other, literals) for variable, other in _FREE_VARIABLES.items()),
        _linked_axis(_IMPLEMENTATIONS, literals),
        _linked_axis(_SYSTEMS, literals),
        _python_axis(" ".join(text for variable in _PYTHON_VARIABLES for text in literals.get(variable, ()))),
    ]
    points = islice(product(*axes), _MAX_ENVIRONMENTS)
    return [{variable: value for part in point for variable, value in part.items()} for point in points]


def _free_axis(variable: str, other: str, literals: dict[str, set[str]]) -> list[Environment]:
    return [{variable: value} for value in sorted({other, *literals.get(variable, ())})]


def _linked_axis(known: list[Environment], literals: dict[str, set[str]]) -> list[Environment]:
    """Variables that move together, so that `os_name == "nt"` equals `sys_platform == "win32"`."""
    if literals.keys().isdisjoint(known[0]):
        return known[:1]
    unknown = [
        dict.fromkeys(known[0], "other") | {"os_name": "posix"} | {variable: value}
        for variable in known[0]
        for value in sorted(literals.get(variable, set()) - {each[variable] for each in known})
    ]
    return known + unknown


def _python_axis(mentioned: str) -> list[Environment]:
    """Each version that is mentioned and its neighbours."""
    versions = {(3, 99, 0)}
    for numbers in re.findall(r"(\d{1,3})(?:\.(\d{1,3}))?(?:\.(\d{1,3}))?", mentioned):
        major, minor, micro = (int(number or 0) for number in numbers)
        before = (major, minor - 1, 99) if minor else (2, 7, 99)
        versions |= {before, (major, minor, 0), (major, minor, micro), (major, minor + 1, 0)}
        versions |= {(major, minor, micro + 1)} if numbers[2] else set()
    return [
        dict.fromkeys(_PYTHON_VARIABLES, f"{major}.{minor}.{micro}") | {"python_version": f"{major}.{minor}"}
        for major, minor, micro in sorted(versions)
    ]
