"""A wheel's requirement lines, each parsed only when something asks what it means."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import Specifier
from packaging.utils import NormalizedName, canonicalize_name
from packaging.version import Version

from wheelgate.globs import matches_any
from wheelgate.memo import once
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.markers import Clause, clauses_of

_NAME = re.compile(r"\s*([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)")
_EXTRA = re.compile(r"""\bextra\s*==\s*["']([^"']+)|["']([^"']+)["']\s*==\s*extra\b""")
_BOUND = re.compile(r"""([<>=!~]=|[<>=])[\s'"v]*(\d+(?:\.\d+)*(?:\.?(?:a|b|rc|dev|post)\d+)?)(\.?[*x])?""")


@dataclass(frozen=True)
class Need:
    """One Requires-Dist line."""

    line: str

    @cached_property
    def name(self) -> NormalizedName:
        """Known even if the rest of the line is invalid."""
        found = _NAME.match(self.line)
        return canonicalize_name(found[1] if found else "")

    @cached_property
    def extras(self) -> frozenset[str]:
        """The extras that its marker names: none for a requirement of the base install."""
        return frozenset(canonicalize_name(left or right) for left, right in _EXTRA.findall(self.line))

    @cached_property
    def requirement(self) -> Requirement | None:
        """None if the line is invalid."""
        try:
            return Requirement(self.line)
        except (InvalidRequirement, RecursionError):
            return None

    @cached_property
    def mended(self) -> "Need":
        """Itself if valid, else what it plainly means, as `a>=1.0,<2` for `a>=1.0.*<2`."""
        if self.requirement is not None:
            return self
        versions, _, marker = self.line.partition(";")
        bounds = []
        for operator, version, wildcard in _BOUND.findall(versions):
            if operator == "=" or (operator == "~=" and "." not in version):
                operator, wildcard = "==", wildcard or operator == "~="
            bounds.append(f"{operator}{version}{'.*' if wildcard and operator in ('==', '!=') else ''}")
        extras = " or ".join(f'extra == "{extra}"' for extra in sorted(self.extras))
        head = f"{self.name}{','.join(bounds)}"
        attempts = (Need(f"{head}; {each}" if each else head) for each in (marker, extras))
        return next((need for need in attempts if need.requirement), self)

    @cached_property
    def clauses(self) -> frozenset[Clause]:
        return clauses_of(self.requirement.marker if self.requirement else None)

    def applies(self, environment: Mapping[str, str], extra: str = "") -> bool:
        """Whether it is installed there. A marker that cannot be evaluated is taken to hold."""
        if self.requirement is None or self.requirement.marker is None:
            return not self.extras or extra in self.extras
        try:
            return self.requirement.marker.evaluate({**environment, "extra": extra})
        except (UndefinedComparison, UndefinedEnvironmentName, KeyError, ValueError):
            return not self.extras or extra in self.extras


@once
def needs_of(contents: Contents) -> dict[NormalizedName, list[Need]]:
    """The distinct lines for each project, those that name the wheel's own included."""
    needs: dict[NormalizedName, list[Need]] = {}
    for need in map(Need, sorted(set(contents.metadata.all("Requires-Dist")))):
        needs.setdefault(need.name, []).append(need)
    return needs


@once
def extras_of(contents: Contents) -> frozenset[str]:
    """The extras declared, and those only named in a marker."""
    declared = {canonicalize_name(extra) for extra in contents.metadata.all("Provides-Extra") if extra}
    named = {extra for needs in needs_of(contents).values() for need in needs for extra in need.extras}
    return frozenset(declared | named)


def is_ignored_extra(contents: Contents, extra: str) -> bool:
    return matches_any(extra, map(canonicalize_name, contents.settings.dependencies.ignore_extras))


def floor_of(specifier: Specifier) -> tuple[Version, bool] | None:
    """The version, and whether it is excluded. None for an exact pin, which leaves no range."""
    if specifier.operator[0] == ">" or _is_series(specifier):
        return Version(specifier.version.removesuffix(".*")), specifier.operator == ">"
    return None


def cap_of(specifier: Specifier) -> tuple[Version, bool] | None:
    """The version, and whether it is included. None for an exact pin too."""
    if specifier.operator[0] == "<":
        return Version(specifier.version), specifier.operator == "<="
    if not _is_series(specifier):
        return None
    start = Version(specifier.version.removesuffix(".*"))
    *series, last = start.release[:-1] if specifier.operator == "~=" else start.release
    return Version(f"{start.epoch}!{'.'.join(map(str, [*series, last + 1]))}"), False


def _is_series(specifier: Specifier) -> bool:
    return specifier.operator == "~=" or (specifier.operator == "==" and specifier.version.endswith(".*"))
