"""Whether two wheels with different project names hold the same software."""

from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.modules import modules_of

SUFFIX = "-nightly"
# Unrelated projects ship these by accident.
_GENERIC_PACKAGES = frozenset({"test", "tests", "doc", "docs", "examples", "benchmarks", "scripts"})


def matching_project(project: str, others: list[str]) -> str | None:
    """The project itself, else the one that differs from it only by `-nightly`."""
    spellings = (project, project + SUFFIX, project.removesuffix(SUFFIX))
    return next((spelling for spelling in spellings if spelling in others), None)


def share_a_package(one: Wheel, other: Wheel) -> bool:
    shared = modules_of(one).keys() & modules_of(other).keys()
    return any("." not in name and name not in _GENERIC_PACKAGES for name in shared)


def share_most_modules(one: Wheel, other: Wheel) -> bool:
    """Stricter than `share_a_package`, which also holds for two projects in one namespace package."""
    ours, theirs = _own_modules(one), _own_modules(other)
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def _own_modules(wheel: Wheel) -> set[str]:
    return {
        name
        for name, module in modules_of(wheel).items()
        if (module.source or module.stub or module.compiled)
        and name.partition(".")[0] not in _GENERIC_PACKAGES
    }
