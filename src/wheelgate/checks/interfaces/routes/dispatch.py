"""Which route a request reaches. Starlette tries its routes in order, and Flask the most specific first."""

import re
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

from wheelgate.checks.interfaces.differences import Place, Weight
from wheelgate.checks.interfaces.routes.requests import Exchange
from wheelgate.checks.interfaces.routes.routers import MOUNT, WEBSOCKET, Served
from wheelgate.python.evaluator.values import HOLE

_PARAMETER = re.compile(r"\{\w+(?::(\w+))?\}|<(?:(\w+)(?:\([^>]*\))?:)?\w+>")


class Route(NamedTuple):
    """`home` is the file that makes its application, or else the router that nothing is seen to include."""

    home: str
    is_served: bool
    method: str
    path: str
    exchange: Exchange | None
    served: Served
    # An earlier route or mount that takes all its requests.
    shadow: "Route | None" = None
    # Starlette redirects only a path that no route has, for any method.
    slash_rival: "Route | None" = None

    @property
    def place(self) -> Place:
        return self.served.endpoint.place

    @property
    def answers_other_slash(self) -> bool:
        is_taken = self.slash_rival and not self.slash_rival.served.is_conditional
        return self.served.takes_other_slash is not False and not is_taken

    @property
    def subject(self) -> str:
        return f"{self.method} {self.path or '/'}".replace(HOLE, "…")

    @property
    def title(self) -> str:
        prefix = self.served.inherited.prefix or "/"
        return f"the mount at `{prefix}`" if self.method == MOUNT else f"`{self.subject}`"

    @property
    def has_slash(self) -> bool:
        return self.path.endswith("/") and self.path != "/"

    def with_other_slash(self) -> "Route":
        return self._replace(path=self.path[:-1] if self.has_slash else self.path.rstrip("/") + "/")


def segments_of(path: str) -> list[str]:
    """With `{converter}` for each parameter, and without the slashes at its ends."""

    def blank(found: re.Match[str]) -> str:
        converter = found[1] or found[2] or ""
        return "{}" if converter in ("str", "string") else f"{{{converter}}}"

    return _PARAMETER.sub(blank, path).strip("/").split("/")


def dispatched(routes: list[Route]) -> Iterator[Route]:
    """One application's routes, each with what the others take from it. Mounts are left out."""
    tree = _PathTree(each for each in routes if not each.served.is_flask and HOLE not in each.path)
    for route in (each for each in routes if each.method != MOUNT):
        first = next((each for each in tree.matching(route) if each.method in (route.method, MOUNT)), route)
        is_shadowed = first.place != route.place and HOLE not in route.path
        # A mounted application redirects by itself.
        rivals = () if route.served.is_mounted else tree.matching(route.with_other_slash())
        rival = next((each for each in rivals if each.method != WEBSOCKET), None)
        yield route._replace(shadow=first if is_shadowed else None, slash_rival=rival)


def precedence(first: Served, second: Served) -> Weight | None:
    """How sure it is that the program too has the one before the other. None if there is no telling."""
    trails = zip(first.inherited.trail, second.inherited.trail, strict=False)
    depth = next((n for n, (one, other) in enumerate(trails) if one is not other), 0)
    (one, *below), (other, *_) = first.inherited.trail[depth:], second.inherited.trail[depth:]
    if one.step and other.step and one.step != other.step:
        return None
    # One line adds both if it is in a loop, over something that may be sorted.
    is_loose = (one.site and one.site == other.site) or any(
        it.is_rearranged for it in second.inherited.routers
    )
    return "likely" if is_loose or any(each.is_conditional for each in (one, *below)) else "certain"


class _PathTree:
    """Paths by their segments, so that a look-up does not try every route."""

    def __init__(self, routes: Iterable[Route]) -> None:
        self._ends: dict[tuple[str, ...], list[tuple[int, Route]]] = {}
        for position, route in enumerate(routes):
            steps = steps_of(route)
            for length in range(1, len(steps) + 1):
                self._ends.setdefault(steps[:length], [])
            self._ends[steps].append((position, route))

    def matching(self, request: Route) -> list[Route]:
        """In order, the routes of any method whose path takes all that this one's does."""
        found: list[tuple[int, Route]] = []
        reached: list[tuple[str, ...]] = [()]
        for step in steps_of(request):
            found += [each for start in reached for each in self._ends.get((*start, "{path}"), ())]
            patterns = () if step == "{path}" else {step, "{}" if step else ""}
            reached = [(*start, it) for start in reached for it in patterns if (*start, it) in self._ends]
        found += [each for end in reached for each in self._ends[end]]
        return [route for _, route in sorted(found, key=itemgetter(0))]


def steps_of(route: Route) -> tuple[str, ...]:
    """Its segments, and an empty one for a last slash."""
    return *segments_of(route.path), *[""] * route.has_slash
