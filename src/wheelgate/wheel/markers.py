"""Machines to evaluate markers on: one of each kind that the markers can tell apart."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from packaging.markers import InvalidMarker, Marker, UndefinedComparison
from packaging.specifiers import SpecifierSet

Environment = dict[str, str]

MAX_ENVIRONMENTS = 2000
_CLAUSE = re.compile(r'(\w+) (?:[<>=!~]+|not in|in) "([^"]*)"|"([^"]*)" (?:[<>=!~]+|not in|in) (\w+)')
# Variables that move together, so that `os_name == "nt"` equals `sys_platform == "win32"`.
_SYSTEMS = [
    {"sys_platform": sys_platform, "platform_system": name, "os_name": "nt" if name == "Windows" else "posix"}
    for sys_platform, name in {
        "linux": "Linux",
        "darwin": "Darwin",
        "win32": "Windows",
        "cygwin": "CYGWIN_NT-10.0",
        "freebsd14": "FreeBSD",
        "openbsd7": "OpenBSD",
        "aix": "AIX",
        "sunos5": "SunOS",
        "emscripten": "Emscripten",
        "ios": "iOS",
        "android": "Android",
    }.items()
]
_IMPLEMENTATIONS = [
    {"implementation_name": name, "platform_python_implementation": title}
    for name, title in {"cpython": "CPython", "pypy": "PyPy", "graalpy": "GraalVM"}.items()
]
_FREE_VARIABLES = ("platform_machine", "platform_release", "platform_version", "implementation_version")


class Clause(NamedTuple):
    """One comparison in a marker."""

    text: str
    variable: str
    literal: str

    @property
    def values(self) -> list[str]:
        return re.findall(r"[^\s,]+", self.literal) if ' in "' in self.text else [self.literal]

    def holds(self, environment: Environment) -> bool | None:
        try:
            return Marker(self.text).evaluate(environment)
        except (InvalidMarker, UndefinedComparison, KeyError, ValueError):
            return None


def clauses_of(marker: Marker | None) -> frozenset[Clause]:
    """Those about the machine, and not those about extras."""
    found = _CLAUSE.finditer(str(marker or ""))
    clauses = (Clause(each[0], each[1] or each[4], each[2] or each[3] or "") for each in found)
    return frozenset(clause for clause in clauses if clause.variable != "extra")


@lru_cache(maxsize=256)
def environments_for(
    clauses: frozenset[Clause] = frozenset(), pythons: SpecifierSet | None = None
) -> list[Environment]:
    """Every variable is set, so the machine that runs the check has no say in the result.

    Pythons that `pythons` allows are told from those that it does not. The list stops at MAX_ENVIRONMENTS.
    """
    axes = [
        *(_free_axis(variable, clauses) for variable in _FREE_VARIABLES),
        _linked_axis(_IMPLEMENTATIONS, clauses),
        _linked_axis(_SYSTEMS, clauses),
    ]
    axes = [_distinct(axis, clauses) for axis in axes]
    versions = _python_axis(clauses, pythons)
    allowed = [each for each in versions if allows(pythons, each)]
    axes.append(_distinct(allowed, clauses) + _distinct([e for e in versions if e not in allowed], clauses))
    points = islice(product(*axes), MAX_ENVIRONMENTS)
    return [{variable: value for part in point for variable, value in part.items()} for point in points]


def allows(pythons: SpecifierSet | None, environment: Environment) -> bool:
    return pythons is None or environment["python_full_version"] in pythons


def _distinct(axis: list[Environment], clauses: Iterable[Clause]) -> list[Environment]:
    """The first of the points that no clause tells apart."""
    telling = [clause for clause in clauses if axis and clause.variable in axis[0]]
    kinds: dict[tuple[bool | None, ...], Environment] = {}
    for point in axis[:MAX_ENVIRONMENTS]:
        kinds.setdefault(tuple(clause.holds(point) for clause in telling), point)
    return list(kinds.values())


def _free_axis(variable: str, clauses: Iterable[Clause]) -> list[Environment]:
    """Each value that is mentioned, one just after it, and one at each end."""
    named = sorted(
        {v.removesuffix(".*") for each in clauses if each.variable == variable for v in each.values}
    )
    values = ["0", *named, *(f"{value}.0.0.1" for value in named), " ".join(named) or "0", "9999"]
    return [{variable: value} for value in values]


def _linked_axis(known: list[Environment], clauses: Iterable[Clause]) -> list[Environment]:
    """The known rows, and every mix of the values that are mentioned and in none of them."""
    unknown = {variable: {"posix" if variable == "os_name" else "other"} for variable in known[0]}
    for clause in clauses:
        if clause.variable in unknown:
            seen = [row[clause.variable] for row in known]
            is_part = clause.text.endswith(f" in {clause.variable}")
            unknown[clause.variable] |= {
                value for value in clause.values if value not in (" ".join(seen) if is_part else seen)
            }
    mixes = islice(product(*map(sorted, unknown.values())), MAX_ENVIRONMENTS)
    return known + [dict(zip(unknown, values, strict=True)) for values in mixes]


def _python_axis(clauses: Iterable[Clause], pythons: SpecifierSet | None) -> list[Environment]:
    """Each version that is mentioned and its neighbours."""
    mentioned = [clause.literal for clause in clauses if clause.variable.startswith("python_")]
    versions = {(3, 99, 0)}
    for numbers in re.findall(r"(\d{1,3})(?:\.(\d{1,3}))?(?:\.(\d{1,3}))?", f"{mentioned} {pythons}"):
        major, minor, micro = (int(number or 0) for number in numbers)
        versions |= {(major, minor - 1, 99) if minor else (2, 7, 99), (major, minor + 1, 0)}
        versions |= {(major, minor, patch) for patch in (0, micro, micro + 1)}
    return [
        {"python_full_version": f"{major}.{minor}.{micro}", "python_version": f"{major}.{minor}"}
        for major, minor, micro in sorted(versions)
    ]
