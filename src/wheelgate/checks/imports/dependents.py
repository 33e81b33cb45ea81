"""What fails in another project's code when it meets the candidate: a listed dependent, or a workspace member."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import partial
from typing import get_args

from wheelgate.checks.imports.loading import Loading, loading_of, may_run, runs_ungated
from wheelgate.checks.imports.upstream import UpstreamWheel
from wheelgate.memo import once_each
from wheelgate.python.index.imports import ImportSite
from wheelgate.python.index.index import index_of
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.conditions import CATCH_ALL, Condition, catches
from wheelgate.python.usage.dry_run import DryRun
from wheelgate.python.usage.frames import frame_of
from wheelgate.python.usage.handling import FailedUse
from wheelgate.python.usage.references import Error, Reference
from wheelgate.python.versions.environments import Environments, supported_environments
from wheelgate.roles.visibility import is_special
from wheelgate.wheel.contents import Contents

_MAX_FOLLOWED = 100


class _Way(IntEnum):
    CLOSED = 0
    UNSURE = 1
    OPEN = 2


class DependentCode:
    """A dependent's code, with one side of the upstream."""

    def __init__(self, dependent: Contents, upstream: UpstreamWheel) -> None:
        self._dependent, self._upstream = dependent, upstream
        self._index = index_of(dependent)
        self._loading = Loading(dependent, self._condition_of)
        self._ways: dict[tuple[str, Error], _Way] = {}
        # The files whose dry run is not whole.
        self.cut_short: list[str] = []

    def failures(self, paths: Iterable[str], is_wanted: Callable[[Reference], bool]) -> Iterator[FailedUse]:
        """Those in the files that the dependent's users can meet."""
        for path in self._loading.code_among(paths):
            quick = DryRun(frame_of(self._index, path), self._upstream, is_quick=True)
            self.cut_short += [] if quick.is_whole else [path]
            if wanted := set(filter(is_wanted, quick.faulty)):
                found = (each for each in self._dry_run(path).failures if each.reference in wanted)
                yield from filter(None, map(self._if_reached, found))

    @once_each
    def _dry_run(self, path: str) -> DryRun:
        return DryRun(frame_of(self._index, path), self._upstream)

    def _if_reached(self, failure: FailedUse) -> FailedUse | None:
        """With the condition under which it is, and any doubt of that."""
        path, loading = failure.path, self._loading
        # The first failure on load decides whether the file's importers carry on without it.
        first = next(
            (it for it in self._dry_run(path).failures if it.on_load and not it.fault.doubt), failure
        )
        where = supported_environments(self._dependent)
        where &= loading.environments_loading(
            path, _UNCAUGHT[first.fault.error] if first.on_load else may_run
        )
        condition = failure.condition.narrowed(where, ~where)
        way = self._way_into(() if failure.on_load else failure.holders, failure.fault.error)
        if not condition.possible or way == _Way.CLOSED:
            return None
        doubt = ""
        if self._index.files.setters(*f".{failure.fault.name}".split(".")[-2:]):
            doubt = "The dependent also sets that name itself."
        elif (
            condition.gated
            or way == _Way.UNSURE
            or not where & loading.environments_loading(path, runs_ungated)
        ):
            doubt = "A version test or an `except` may keep that code from running."
        elif _is_override_of_lost_method(failure):
            doubt = "Nothing may call that override any more."
        elif re.search(r"/_(?!_)\w*\.py$", path) and not loading.is_reached(path):
            doubt = "No statement imports that private module."
        return failure._replace(condition=condition, doubt=failure.fault.doubt or failure.doubt or doubt)

    def _way_into(self, holders: tuple[str, ...], error: Error) -> _Way:
        """How the dependent's own code gets into a function, and lets the error out."""
        for name in holders:
            if (name, error) not in self._ways and not is_special(name):
                self._ways[name, error] = _Way.OPEN  # Functions may call each other.
                self._ways[name, error] = self._best_use(name, error)
        return min((self._ways.get((name, error), _Way.OPEN) for name in holders), default=_Way.OPEN)

    def _best_use(self, name: str, error: Error) -> _Way:
        """Only a private function has no other callers."""
        paths = (it for it in loading_of(self._dependent).code if name in self._index.summary(it).uses.names)
        ways = []
        for condition, holders in (
            each for path in paths for each in self._dry_run(path).mentions.get(name, ())
        ):
            if name in holders:
                continue
            if not condition.possible or catches(condition.caught - CATCH_ALL, error):
                ways.append(_Way.CLOSED if name.startswith("_") else _Way.UNSURE)
            # A handler of every exception may only report the failure.
            elif condition.gated or condition.caught & CATCH_ALL:
                ways.append(_Way.UNSURE)
            else:
                is_followed = name.startswith("_") and len(self._ways) < _MAX_FOLLOWED
                ways.append(self._way_into(holders, error) if is_followed else _Way.OPEN)
            if ways[-1] == _Way.OPEN:
                break
        return max(ways, default=_Way.OPEN)

    def _condition_of(self, site: ImportSite) -> Condition:
        written = site.statement.condition
        if (site.on_load and written.placement == "top") or not written.possible:
            return written
        tried = self._dry_run(site.path).imports.get(site.statement.line, written)
        return tried._replace(gated=tried.gated or not tried.possible)


def _is_override_of_lost_method(failure: FailedUse) -> bool:
    call, fault = failure.reference.call, failure.fault
    return bool(call and call.is_bound and not fault.refusal and last_part(fault.name) in failure.holders[:1])


def _uncaught(error: Error, condition: Condition) -> Environments:
    return 0 if condition.catches(error) else condition.possible


_UNCAUGHT = {each: partial(_uncaught, each) for each in get_args(Error)}
