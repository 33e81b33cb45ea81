"""Finds the breaking changes between two wheels' APIs, by comparing what each public name stands for."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from wheelgate.checks.api.changes import ApiChange, one_path_each
from wheelgate.checks.api.deprecation import of_change
from wheelgate.checks.api.differences import Alteration, Differ, Difference, Loss
from wheelgate.checks.api.exporters import exported_path, widest_path
from wheelgate.checks.api.exposure import Exposure, candidate_names, exposure_of, offer_of
from wheelgate.checks.api.surface import is_incidental, may_offer_api
from wheelgate.graphs import reachable
from wheelgate.memo import once_each
from wheelgate.python.index.index import Index, index_of
from wheelgate.python.index.targets import Definition, Outside, OwnModule, Unknown
from wheelgate.python.versions.stdlib import IMPLICIT_NAMES
from wheelgate.roles.tests import is_test_code
from wheelgate.roles.visibility import is_private, is_public
from wheelgate.rules.comparison import Comparison


def api_changes(comparison: Comparison) -> list[ApiChange]:
    return _changes(index_of(comparison.old), index_of(comparison.new)) if comparison.has_other_code else []


@once_each
def _changes(old: Index, new: Index) -> list[ApiChange]:
    changes = sorted(one_path_each(old, [*_Search(old, new).run()]), key=lambda change: change.prominence)
    # A project deprecates only what it counts as API.
    return [
        replace(each, offer="exported")
        if each.offer != "exported" and of_change(old, each).deprecated
        else each
        for each in changes
    ]


class _Search:
    def __init__(self, old: Index, new: Index) -> None:
        self.old = old
        self.new = new
        self._policy_includes = bool(old.contents.settings.public.include)
        self._is_incidental = partial(is_incidental, old.contents)
        self._differ = Differ(old, new)

    def run(self) -> Iterator[ApiChange]:
        starred = self._changed_by_star_imports()
        for module in (
            it for it in self.old.modules if it in self.new.modules and may_offer_api(self.old, it)
        ):
            names = dict.fromkeys([*candidate_names(self.old, module), *sorted(starred.get(module, ()))])
            for name in names:
                if self._policy_includes or not is_private(name):
                    yield from self._changes_at(module, name)

    def _changed_by_star_imports(self) -> dict[str, set[str]]:
        """For each module, the names that its star imports may bring differently.

        They are compared where they come from first, since a chain of star imports passes every name along.
        """
        old, new = self.old, self.new
        importers: dict[str, list[str]] = {}
        for module in old.modules:
            for origin in (*old.stars.imported_by(module), *old.stars.imported_by(module, promised=True)):
                importers.setdefault(origin, []).append(module)
        offered = {name for origin in importers for name in old.stars.offered_by(origin)}
        changed: dict[str, set[str]] = {}
        for module in old.modules.keys() & set(importers).union(*importers.values()):
            names: set[str] = set()
            if _star_setup(old, module) != _star_setup(new, module):
                names = {*old.stars.names(module), *old.stars.names(module, promised=True)}
            if module in importers:
                before, after = old.stars.offered_by(module).keys(), new.stars.offered_by(module).keys()
                names |= (before ^ after) & offered
                names |= {name for name in before & after if self._differences(module, name)}
            for importer in reachable([module], lambda name: importers.get(name, ())) if names else ():
                changed.setdefault(importer, set()).update(names)
        return changed

    def _changes_at(self, module: str, name: str) -> list[ApiChange]:
        differences = self._differences(module, name)
        if not (differences and (exposure := exposure_of(self.old, module, name))):
            return []
        before = self.old.lookup(module, name)
        widest, offer = widest_path(self.old, module, name, before), offer_of(self.old, module, name)
        found = (ApiChange(module, name, exposure, each, widest, offer) for each in differences)
        changes = [*filter(None, map(self._as_reported, found))]
        # A lost name breaks one path. Any other change shows on all of them.
        is_lost = isinstance(differences[0], Loss) and not differences[0].member
        if changes and not is_lost and exported_path(self.old, module, name, before):
            return [replace(change, offer="exported") for change in changes]
        return changes

    def _differences(self, module: str, name: str) -> list[Difference]:
        if not (before := self.old.lookup(module, name)):
            return []
        after = self.new.lookup(module, name)
        if after is not None and not isinstance(after, Unknown):
            return self._differ.between(before, after)
        if name in IMPLICIT_NAMES or before == OwnModule(f"{module}.{name}") or before == after:
            return []  # A removed module has a rule of its own.
        if after and after.chance == "submodule" and not isinstance(before, OwnModule | Outside):
            after = None
        # A star import from outside that was there all along is unlikely to have taken the name over.
        is_outside_star = after and after.chance == "likely" and after.module
        if after and is_outside_star and after.module in self.old.stars.doubtful(module):
            after = Unknown("possible", f"`from {after.module} import *`")
        if after and after.chance in ("likely", "submodule"):
            return []
        return [Loss("", before, after)]

    def _as_reported(self, change: ApiChange) -> ApiChange | None:
        """None for a change that is harmless, private, made up for elsewhere or in generated code."""
        difference, space = change.difference, self.old.namespace(change.module)
        names = (change.subject, f"{change.module}.{change.name}")
        if not all(is_public(self.old.contents, name, space.module.path) for name in names):
            return None
        if not isinstance(difference, Loss):
            is_harmless = isinstance(difference, Alteration) and not difference.how
            is_quiet = is_harmless or self._is_incidental(change.subject, difference.old.path)
            return None if is_quiet or self.new.namespace(difference.new.module).opaque else change
        *_, owner, name = change.subject.split(".")
        if not all(is_test_code(self.new.contents, path) for path in self.new.files.setters(owner, name)):
            return None
        home = difference.owner or (difference.old if difference.doubt else None)
        if not self._is_incidental(change.subject, home.path if isinstance(home, Definition) else space.path):
            return change
        if difference.member or change.exposure.standing == "plain" or not space.module.is_package:
            return None
        return replace(change, exposure=Exposure(change.exposure.standing, "The file is generated."))


def _star_setup(index: Index, module: str) -> object:
    """What decides which names a module takes in by star imports, and whether it passes them on."""
    if module not in index.modules:
        return None
    listing, is_lazy = index.stars.listing(module), bool(index.namespace(module).dynamic_means)
    origins = [index.stars.imported_by(module, promised) for promised in (False, True)]
    return origins, listing and listing.closed, is_lazy
