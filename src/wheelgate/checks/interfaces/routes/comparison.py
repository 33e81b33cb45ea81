"""Pairs the routes of two wheels, by the requests that they answer."""

import re
from collections import defaultdict

from wheelgate.checks.interfaces.differences import Differences, Doubt, Problem
from wheelgate.checks.interfaces.framework import reading_of
from wheelgate.checks.interfaces.routes.compatibility import OLD_CLIENT, Compatibility
from wheelgate.checks.interfaces.routes.reading import Route, RouteReader
from wheelgate.checks.interfaces.routes.routers import VERBS
from wheelgate.plaintext import some_of
from wheelgate.python.evaluator.values import HOLE
from wheelgate.rules.comparison import Comparison

_PARAMETER = re.compile(r"\{\w+(?::(\w+))?\}|<(?:(\w+)(?:\([^>]*\))?:)?\w+>")
_CONVERTERS = {"integer": "{int}", "UUID": "{uuid}"}


def compare(comparison: Comparison, found: Differences) -> None:
    before, after = (reading_of(side, RouteReader) for side in (comparison.old, comparison.new))
    was, now = _by_key(before), _by_key(after)
    fresh = [each for each in after.routes if _key(each) not in was]
    compatibility = Compatibility()
    similar = _Similar(fresh)
    for key, routes in was.items() if before is not after else ():
        apps = {each.home for each in routes}
        for old in {each.home: each for each in reversed(routes)}.values():  # The first one answers.
            twins = [each for each in now.get(key, ()) if each.home == old.home]
            twins = twins or [
                each
                for each in now.get(key, ())
                if each.home not in apps and (each.is_served or not after.apps)
            ]
            covering = [] if twins else [each for each in similar.to(old) if _answers(each, old)]
            twins = twins or [each for each in covering if _words(each) == _words(old)]
            if twins and old.exchange and twins[0].exchange:
                for problem in compatibility.problems(old.exchange, twins[0].exchange):
                    found.report(old.subject, twins[0].place, problem)
            elif not (twins or covering or _is_implied(old, now)):
                _report_gone(found, old, before, after, similar.to(old))
    if not after.doubts and not before.doubts:
        found.added += dict.fromkeys(
            f"The route `{each.subject}`" for each in fresh if each.is_served or not after.apps
        )
    for prefix, doubt in [*after.hidden, *(("", each) for each in after.doubts)]:
        if not doubt.is_external:
            found.unread.setdefault(f"the routes under `{prefix.replace(HOLE, '…') or '/'}`", set()).add(
                doubt
            )


class _Similar:
    """Finds the few new routes that may take an old one's place, so that a changed prefix stays linear."""

    def __init__(self, routes: list[Route]) -> None:
        self._by_word: dict[str, list[Route]] = defaultdict(list)
        self._by_rarest: dict[str, list[Route]] = defaultdict(list)
        for route in routes:
            for word in _words(route):
                self._by_word[word].append(route)
        for route in routes:
            self._by_rarest[min(_words(route), key=lambda each: len(self._by_word[each]), default="")].append(
                route
            )

    def to(self, old: Route) -> list[Route]:
        words = _words(old)
        rarest = min((self._by_word[each] for each in words if each in self._by_word), key=len, default=[])
        return [*rarest, *(route for each in ("", *words) for route in self._by_rarest.get(each, ()))]


def _words(route: Route) -> list[str]:
    return [each for each in _segments(route.path) if each and "{" not in each and HOLE not in each]


def _is_implied(old: Route, now: dict[tuple[str, ...], list[Route]]) -> bool:
    """Flask answers HEAD and OPTIONS by itself, and Starlette's plain routes HEAD."""
    verbs = {"HEAD": ["get"], "OPTIONS": VERBS}.get(old.method, ())
    routes = (route for verb in verbs for route in now.get(_key(old._replace(method=verb.upper())), ()))
    return any(each.is_flask or (old.method == "HEAD" and not each.exchange) for each in routes)


def _report_gone(
    found: Differences, old: Route, before: RouteReader, after: RouteReader, fresh: list[Route]
) -> None:
    if any(HOLE in each.path + old.path and _may_be(each, old) for each in fresh):
        found.withhold(old.subject, "part of a path is known only at run time")
        return
    name = next(reversed(_words(old)), "")
    if found.is_gone(old.subject, name, _doubts_over(before, old), _doubts_over(after, old)):
        others = [f"`{each.subject}`" for each in fresh if name and name in _segments(each.path)[-2:]]
        hint = f" The candidate has {some_of(list(dict.fromkeys(others)), 3)}." if others else ""
        place = (old.place[0] if old.place[0] in after.contents else "", 0)
        where = f" It was served by `{old.home}`." if len(before.apps) > 1 and old.is_served else ""
        is_served = old.is_served or not before.apps
        problem = Problem(
            f"`{old.subject}` is gone", OLD_CLIENT + where + hint, "certain" if is_served else "likely"
        )
        found.report(old.subject, place, problem)


def _doubts_over(reader: RouteReader, route: Route) -> set[Doubt]:
    path = "/".join(_segments(route.path))
    starts = ((("/".join(_segments(prefix.partition(HOLE)[0]))), doubt) for prefix, doubt in reader.hidden)
    return reader.doubts | {doubt for start, doubt in starts if path.startswith(start) or not route.is_served}


def _by_key(reader: RouteReader) -> dict[tuple[str, ...], list[Route]]:
    found = defaultdict(list)
    for route in reader.routes:
        found[_key(route)].append(route)
    return found


def _key(route: Route) -> tuple[str, ...]:
    """Starlette redirects with or without the last slash. Flask only adds one."""
    return route.method, *_segments(route.path), *[""] * (route.is_flask and route.path.endswith("/"))


def _segments(path: str) -> list[str]:
    """With `{converter}` for each parameter."""

    def blank(found: re.Match[str]) -> str:
        converter = found[1] or found[2] or ""
        return "{}" if converter in ("str", "string") else f"{{{converter}}}"

    return _PARAMETER.sub(blank, path).strip("/").split("/")


def _answers(new: Route, old: Route) -> bool:
    """Whether a new route takes every request of an old one. One without an application has any prefix."""
    if new.method != old.method or (old.is_served and not new.is_served and HOLE not in new.path):
        return False
    if new.is_flask and old.path.endswith("/") and not new.path.endswith("/"):
        return False
    mine, theirs = _segments(new.path), _typed_segments(old)
    if not old.is_served:
        mine = mine[-len(theirs) :] if theirs != [""] else theirs
    if mine[-1] == "{path}" and len(mine) > 1:
        mine, theirs = mine[:-1], theirs[: len(mine) - 1]
    return len(mine) == len(theirs) and all(
        a == b or (a == "{}" and b not in ("{path}", "")) for a, b in zip(mine, theirs, strict=True)
    )


def _typed_segments(route: Route) -> list[str]:
    """A handler that wants an integer or a UUID refuses whatever that converter would."""
    members = route.exchange.parameters.members if route.exchange else ()
    shapes = {each.names[0]: each.shape for each in members}
    segments = _segments(route.path)
    for number, position in enumerate(n for n, each in enumerate(segments) if "{" in each):
        if segments[position] == "{}" and (shape := shapes.get(f"path {number}")):
            segments[position] = _CONVERTERS.get(shape.name or shape.kind, "{}")
    return segments


def _may_be(new: Route, old: Route) -> bool:
    """By what follows the last unknown part."""
    ends = ["/".join(_segments(each.path.rpartition(HOLE)[2])) for each in (new, old)]
    return new.method == old.method and (ends[0].endswith(ends[1]) or ends[1].endswith(ends[0]))
