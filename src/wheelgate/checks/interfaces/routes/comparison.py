"""Pairs the routes of two wheels, by the requests that they answer."""

from collections import defaultdict
from collections.abc import Iterator

from wheelgate.checks.interfaces.differences import Differences, Doubt, Problem
from wheelgate.checks.interfaces.framework import reading_of
from wheelgate.checks.interfaces.routes.compatibility import OLD_CLIENT, Compatibility
from wheelgate.checks.interfaces.routes.dispatch import Route, precedence, segments_of, steps_of
from wheelgate.checks.interfaces.routes.reading import RouteReader
from wheelgate.checks.interfaces.routes.routers import VERBS
from wheelgate.plaintext import some_of
from wheelgate.python.evaluator.values import HOLE
from wheelgate.rules.comparison import Comparison

_ByKey = dict[tuple[str, ...], list[Route]]

_CONVERTERS = {"integer": "{int}", "UUID": "{uuid}"}


def compare(comparison: Comparison, found: Differences) -> None:
    before, after = (reading_of(side, RouteReader) for side in (comparison.old, comparison.new))
    was, now = _by_key(before), _by_key(after)
    fresh = [each for each in after.routes if _key(each) not in was]
    compatibility = Compatibility(found)
    similar = _Similar(fresh)
    for routes in was.values() if before is not after else ():
        apps = {each.home for each in routes}
        for old in {each.home: each for each in reversed(routes)}.values():  # The first one answers.
            answering = _answering(now, old)
            twins = [each for each in answering if each.home == old.home]
            twins = twins or [
                each for each in answering if each.home not in apps and (each.is_served or not after.apps)
            ]
            covering = [] if twins else [each for each in similar.to(old) if _answers(each, old)]
            twins = twins or [each for each in covering if _words(each) == _words(old)]
            if twins:
                problems = [*_shadowed(old, twins), *_lost_slash(old, twins[0], was, after, now)]
                if old.exchange and twins[0].exchange:
                    problems += compatibility.problems(old.exchange, twins[0].exchange)
                for problem in problems:
                    found.report(old.subject, twins[0].place, problem)
            elif not (covering or _is_implied(old, now)):
                _report_gone(found, old, before, after, similar.to(old))
    if not after.doubts and not before.doubts:
        found.added += dict.fromkeys(
            f"The route `{each.subject}`"
            for each in fresh
            if (each.is_served or not after.apps) and not _answering(was, each)
        )
    for prefix, doubt in [*after.hidden, *(("", each) for each in after.doubts)]:
        if not doubt.is_external:
            found.unread.setdefault(f"the routes under `{prefix.replace(HOLE, '…') or '/'}`", set()).add(
                doubt
            )


def _answering(routes: _ByKey, request: Route) -> list[Route]:
    """Those with its method and path, then those that differ only by a last slash and take it all the same."""
    others = routes.get(_key(request.with_other_slash()), ())
    return [*routes.get(_key(request), ()), *(each for each in others if each.answers_other_slash)]


def _shadowed(old: Route, twins: list[Route]) -> Iterator[Problem]:
    """A second route with the same path may be meant to replace the first, so that is never an error."""
    own = next((each for each in twins if each.served.endpoint.name == old.served.endpoint.name), twins[0])
    shadow = None if old.shadow else own.shadow
    if not (shadow and (weight := precedence(shadow.served, own.served))):
        return
    is_override = _key(shadow) == _key(own)
    if not (is_override and shadow.served.is_conditional and own.served.is_conditional):
        hurts = f"Its requests now go to {shadow.title} in `{shadow.place[0]}`, which comes first."
        yield Problem("an earlier route now shadows it", hurts, "likely" if is_override else weight)


def _lost_slash(old: Route, new: Route, was: _ByKey, after: RouteReader, now: _ByKey) -> Iterator[Problem]:
    """Few clients lean on Starlette's redirect, but Flask was told to take the other spelling."""
    other, is_lost = old.with_other_slash(), new.served.takes_other_slash is False
    if new.has_slash != old.has_slash and new.slash_rival:
        hurts = f"It is not redirected to `{new.subject}` where there is {new.slash_rival.title}."
        yield Problem("its trailing slash changed", hurts, "likely")
    elif is_lost and old.served.takes_other_slash and old.answers_other_slash and other.path != old.path:
        text = f"it no longer answers {'without' if old.has_slash else 'with'} a trailing slash"
        is_certain = old.served.is_flask and not old.has_slash and not after.rewrites_slashes
        if not (_key(other) in was or _key(other) in now):
            yield Problem(
                text, "An old client that spells it so fails.", "certain" if is_certain else "likely"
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
    return [each for each in segments_of(route.path) if each and "{" not in each and HOLE not in each]


def _is_implied(old: Route, now: _ByKey) -> bool:
    """Flask answers HEAD and OPTIONS by itself, and Starlette's plain routes HEAD."""
    verbs = {"HEAD": ["get"], "OPTIONS": VERBS}.get(old.method, ())
    routes = (route for verb in verbs for route in _answering(now, old._replace(method=verb.upper())))
    return any(each.served.is_flask or (old.method == "HEAD" and not each.exchange) for each in routes)


def _report_gone(
    found: Differences, old: Route, before: RouteReader, after: RouteReader, fresh: list[Route]
) -> None:
    if any(HOLE in each.path + old.path and _may_be(each, old) for each in fresh):
        found.withhold(old.subject, "part of a path is known only at run time")
        return
    name = next(reversed(_words(old)), "")
    if found.is_gone(old.subject, name, _doubts_over(before, old), _doubts_over(after, old)):
        others = [f"`{each.subject}`" for each in fresh if name and name in segments_of(each.path)[-2:]]
        hint = f" The candidate has {some_of(list(dict.fromkeys(others)), 3)}." if others else ""
        place = (old.place[0] if old.place[0] in after.contents else "", 0)
        where = f" It was served by `{old.home}`." if len(before.apps) > 1 and old.is_served else ""
        is_respelled = any(_key(each) == _key(old.with_other_slash()) for each in fresh)
        is_certain = (old.is_served or not before.apps) and not (is_respelled and after.rewrites_slashes)
        problem = Problem(
            f"`{old.subject}` is gone", OLD_CLIENT + where + hint, "certain" if is_certain else "likely"
        )
        found.report(old.subject, place, problem)


def _doubts_over(reader: RouteReader, route: Route) -> set[Doubt]:
    path = "/".join(segments_of(route.path))
    starts = ((("/".join(segments_of(prefix.partition(HOLE)[0]))), doubt) for prefix, doubt in reader.hidden)
    return reader.doubts | {doubt for start, doubt in starts if path.startswith(start) or not route.is_served}


def _by_key(reader: RouteReader) -> _ByKey:
    found = defaultdict(list)
    for route in reader.routes:
        found[_key(route)].append(route)
    return found


def _key(route: Route) -> tuple[str, ...]:
    return route.method, *steps_of(route)


def _answers(new: Route, old: Route) -> bool:
    """Whether a new route takes every request of an old one. One without an application has any prefix."""
    if new.method != old.method or (old.is_served and not new.is_served and HOLE not in new.path):
        return False
    mine, theirs = segments_of(new.path), _typed_segments(old)
    if new.has_slash != old.has_slash and not new.answers_other_slash and mine[-1] != "{path}":
        return False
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
    segments = segments_of(route.path)
    for number, position in enumerate(n for n, each in enumerate(segments) if "{" in each):
        if segments[position] == "{}" and (shape := shapes.get(f"path {number}")):
            segments[position] = _CONVERTERS.get(shape.name or shape.kind, "{}")
    return segments


def _may_be(new: Route, old: Route) -> bool:
    """By what follows the last unknown part."""
    ends = ["/".join(segments_of(each.path.rpartition(HOLE)[2])) for each in (new, old)]
    return new.method == old.method and (ends[0].endswith(ends[1]) or ends[1].endswith(ends[0]))
