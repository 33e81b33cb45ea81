"""What fails in another project's code when it meets the candidate: a listed dependent, or a workspace member."""

from collections.abc import Callable, Iterator
from functools import partial

from packaging.specifiers import Specifier
from packaging.version import Version

from wheelgate.checks.imports.loading import Loading, loading_of, may_run, runs_ungated
from wheelgate.checks.imports.upstream import UpstreamWheel, upstream_sides
from wheelgate.memo import once_each
from wheelgate.python.index.imports import ImportSite
from wheelgate.python.index.index import index_of
from wheelgate.python.summary.conditions import Condition
from wheelgate.python.usage.files import names_leading_into, references_in
from wheelgate.python.usage.frames import frame_of
from wheelgate.python.usage.references import Reference
from wheelgate.python.usage.trial import Failure, Trial, catches
from wheelgate.python.versions.environments import Environments, supported_environments
from wheelgate.roles.visibility import is_special
from wheelgate.rules.comparison import Comparison
from wheelgate.sources.available_wheels import name_of
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.requirements import Need, is_ignored_extra, needs_of

_GATED = "It runs under a version test or a fallback that could not be worked out."


class Pairing:
    """A dependent's code, with one side of the upstream."""

    def __init__(self, dependent: Contents, upstream: UpstreamWheel) -> None:
        self._dependent, self._upstream = dependent, upstream
        self._index = index_of(dependent)
        self._loading = Loading(dependent, self._condition_of)

    def failures(self, is_wanted: Callable[[Reference], bool]) -> Iterator[Failure]:
        """Those that the dependent's users can meet. Only the files with a wanted fault are tried."""
        packages = self._upstream.packages
        for path in loading_of(self._dependent).code if names_leading_into(self._index, packages) else ():
            references = references_in(self._index, (path, packages))
            if faulty := {each for each in references if self._upstream.fault(each) and is_wanted(each)}:
                found = (each for each in self._trial(path).failures if each.reference in faulty)
                yield from filter(None, map(self._if_reached, found))

    @once_each
    def _trial(self, path: str) -> Trial:
        return Trial(frame_of(self._index, path), self._upstream.packages, self._upstream)

    def _if_reached(self, failure: Failure) -> Failure | None:
        """With the condition under which it is, and any doubt of that."""
        path, error = failure.path, failure.fault.error
        where = supported_environments(self._dependent) & supported_environments(self._upstream.contents)
        where &= self._loading.environments_loading(path, _UNCAUGHT[error] if failure.on_load else may_run)
        condition, doubt = failure.condition.narrowed(where, ~where), failure.doubt
        is_gated = condition.gated or not where & self._loading.environments_loading(path, runs_ungated)
        for name in (each for each in failure.holders if not (failure.on_load or is_special(each))):
            if (measure := self._best_way_to((name, error))) is None and name.startswith("_"):
                return None
            is_gated |= not measure
        owner, name = f".{failure.fault.name}".split(".")[-2:]
        if self._index.files.setters(owner, name):
            doubt = "The dependent also sets that name itself."
        doubt = failure.fault.doubt or doubt or _GATED * is_gated
        return failure._replace(condition=condition, doubt=doubt) if condition.possible else None

    @once_each
    def _best_way_to(self, question: tuple[str, str]) -> bool | None:
        """Whether some use of a function lets the error through for sure, or none is seen. None if none can."""
        name, error = question
        paths = (
            path for path in loading_of(self._dependent).code if name in self._index.summary(path).uses.names
        )
        best: bool | None = True
        for condition in (each for path in paths for each in self._trial(path).mentions.get(name, ())):
            # A handler of every exception mostly reports the failure, and does not mend it.
            if not condition.possible or catches(condition.caught - {"Exception", "BaseException"}, error):
                best = None if best else best
            elif condition.gated:
                best = False
            else:
                return True
        return best

    def _condition_of(self, site: ImportSite) -> Condition:
        written = site.statement.condition
        if (site.on_load and written.placement == "top") or not written.possible:
            return written
        tried = self._trial(site.path).imports.get(site.statement.line, written)
        return tried._replace(gated=tried.gated or not tried.possible)


def _uncaught(error: str, condition: Condition) -> Environments:
    return 0 if catches(condition.caught, error) else condition.possible


_UNCAUGHT = {
    each: partial(_uncaught, each)
    for each in ("ModuleNotFoundError", "ImportError", "AttributeError", "TypeError")
}


def excluding_need(dependent: Contents, comparison: Comparison) -> Need | None:
    """The requirement whose cap or pin keeps the dependent's users from the candidate."""
    old, new = (name_of(side.wheel).version for side in (comparison.old, comparison.new))
    # Behind a placeholder is a version later than the last release.
    versions = [new, old] if new < old and not old.is_devrelease else [new]
    projects = upstream_sides(comparison)[1].projects
    needs = [need.mended for name, lines in needs_of(dependent).items() if name in projects for need in lines]
    for_users = [
        it for it in needs if not (it.extras and all(is_ignored_extra(dependent, e) for e in it.extras))
    ]
    needs = [each for each in needs if not each.extras] or for_users
    excluding = {
        need: requirement.marker
        for need in needs
        if (requirement := need.requirement)
        and any(_leaves_out(each, version) for each in requirement.specifier for version in versions)
    }
    # Lines with markers are alternatives.
    is_excluded = len(excluding) == len(needs) or None in excluding.values()
    return next(iter(excluding), None) if is_excluded else None


def _leaves_out(specifier: Specifier, version: Version) -> bool:
    if specifier.operator in (">", ">=") or specifier.contains(version, prereleases=True):
        return False
    is_range = specifier.operator == "~=" or (specifier.operator == "==" and "*" in specifier.version)
    return not is_range or version > Version(specifier.version.removesuffix(".*"))
