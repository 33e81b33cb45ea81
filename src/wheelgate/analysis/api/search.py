"""Finds the breaking changes between two wheels' APIs, working outwards from the files that changed."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from wheelgate.analysis.api.changes import Change, one_path_each
from wheelgate.analysis.api.dependents import Dependents, Name
from wheelgate.analysis.api.differences import Alteration, Differ, Difference, Loss
from wheelgate.analysis.api.facts import Import
from wheelgate.analysis.api.generated import is_generated
from wheelgate.analysis.api.offers import Offer, offer_of
from wheelgate.analysis.api.resolver import Resolver, resolver_of
from wheelgate.analysis.api.targets import Definition, Outside, OwnModule, Target, Unknown
from wheelgate.analysis.api.touched import touched_in
from wheelgate.analysis.contents import Contents
from wheelgate.analysis.migrations.discovery import is_migration
from wheelgate.analysis.visibility import is_private, is_public, is_side_material, is_test_code, policy_on
from wheelgate.wheel.modules import module_name, parents_of


def api_changes(old: Contents, new: Contents, paths: Iterable[str]) -> list[Change]:
    """`paths` are the files that were changed, added or removed."""
    modules = sorted({name for name in map(module_name, paths) if name in old.modules if name})
    search = _Search(resolver_of(old), resolver_of(new))
    changes = one_path_each(search.old, [*search.run(modules)])
    return sorted(changes, key=lambda change: change.audience)


class _Search:
    """Compares the touched names, then whatever is built on those that differ."""

    def __init__(self, old: Resolver, new: Resolver) -> None:
        self.old = old
        self.new = new
        self._policy_includes = bool(old.contents.settings.public.include)
        self._differ = Differ(old, new)
        self._dependents = Dependents(old)

    def run(self, modules: list[str]) -> Iterator[Change]:
        seen: set[Name] = set()
        # One module at a time, while its source is still at hand.
        for start in filter(self._is_worth_reading, modules):
            pending = sorted({(start, name) for name in touched_in(self.old, self.new, start)} - seen)
            seen.update(pending)
            for module, name in pending:  # It grows on the way.
                changes, is_news_elsewhere = self._examine(module, name)
                yield from changes
                if is_news_elsewhere:
                    fresh = sorted(set(self._dependents.of(module, name)) - seen)
                    seen.update(fresh)
                    pending += fresh

    def _examine(self, module: str, name: str) -> tuple[list[Change], bool]:
        """The changes at this path, and whether the names built on it may have changes of their own."""
        origin = self._dropped_import(module, name)
        if origin is not None:
            return [], origin in self.old.modules
        # Most private names have no dependents, and finding that out is cheaper than comparing them.
        if module not in self.new.modules or (is_private(name) and not self._policy_includes):
            return [], True
        if self._is_out_of_reach(module, name):
            return [], False
        before = self.old.lookup(module, name)
        differences = self._differences(module, name, before) if before else []
        offer = self._public_offer(module, name) if differences else None
        is_home = offer and isinstance(before, Definition) and before.dotted == f"{module}.{name}"
        spreads = any(not is_home or _reaches_heirs(each) for each in differences)
        changes = []
        if offer:
            widest = self._widest(module, name, before)
            changes = [self._as_reported(Change(module, name, offer, each, widest)) for each in differences]
        return [*filter(None, changes)], spreads or self._is_delisted(module, name)

    def _is_out_of_reach(self, module: str, name: str) -> bool:
        """Whether it lies in a private module, and nothing is built on it."""
        is_hidden = any(map(is_private, module.split("."))) and not self._policy_includes
        return is_hidden and not self._dependents.exist(module, name)

    def _is_worth_reading(self, module: str) -> bool:
        contents, files = self.old.contents, self.old.modules[module]
        if self._policy_includes:
            return True
        if is_test_code(contents, files.path) or is_side_material(files.path):
            return False
        return files.is_package or not self._is_generated(module, files.source or files.stub)

    def _is_generated(self, name: str, path: str | None) -> bool:
        contents = self.old.contents
        return bool(path and is_generated(contents, path)) and not policy_on(contents, name)

    def _dropped_import(self, module: str, name: str) -> str | None:
        """Where an import that the module never offered came from, if it is gone: the commonest change of all."""
        space = self.old.namespace(module)
        binding = (space.scope.bindings.get(name) or space.scope.declared.get(name) or [None])[0]
        is_kept = module in self.new.modules and name in self.new.namespace(module).scope.bindings
        if not isinstance(binding, Import) or is_kept or offer_of(self.old, module, name):
            return None
        return space.module.absolute(binding.module)

    def _is_delisted(self, module: str, name: str) -> bool:
        """Whether star imports may no longer bring it."""
        after = self.new.listing(module)
        return after is not None and name not in after.names and after != self.old.listing(module)

    def _differences(self, module: str, name: str, before: Target) -> list[Difference]:
        after = self.new.lookup(module, name)
        if after is not None and not isinstance(after, Unknown):
            return self._differ.between(before, after)
        if before == OwnModule(f"{module}.{name}") or before == after:
            return []  # The first is a removed module.
        if after and after.chance == "submodule" and not isinstance(before, OwnModule | Outside):
            after = None
        # A star import from outside that was there all along is unlikely to have taken the name over.
        is_outside_star = after and after.chance == "likely" and after.module
        if after and is_outside_star and after.module in self.old.doubtful_stars(module):
            after = Unknown("possible", f"`from {after.module} import *`")
        if after and after.chance in ("likely", "submodule"):
            return []
        return [Loss("", before, after)]

    def _public_offer(self, module: str, name: str) -> Offer | None:
        contents, path = self.old.contents, self.old.modules[module].path
        offer = offer_of(self.old, module, name)
        if not offer or not is_public(contents, f"{module}.{name}", path):
            return None
        return None if is_migration(contents, path) else offer

    def _as_reported(self, change: Change) -> Change | None:
        """None for a change that is harmless, private, made up for elsewhere or in generated code."""
        difference, space = change.difference, self.old.namespace(change.module)
        if not is_public(space.contents, change.subject, space.module.path):
            return None
        if isinstance(difference, Alteration):
            is_quiet = not difference.how or self._is_generated(change.subject, difference.old.path)
            return None if is_quiet else change
        if self.new.is_assigned_elsewhere(*change.subject.split(".")[-2:]):
            return None
        if not self._is_generated(change.subject, difference.owner.path if difference.owner else space.path):
            return change
        if difference.member or change.offer.standing == "plain" or not space.module.is_package:
            return None
        return replace(change, offer=Offer(change.offer.standing, "The file is generated."))

    def _widest(self, module: str, name: str, target: Target) -> str:
        """The name as the outermost package that re-exports it offers it."""
        contents = self.old.contents
        for package in parents_of(module):
            path = self.old.modules[package].source
            may_have_it = path and any(
                contents.containing(each, [path]) for each in (name.encode(), b"import *")
            )
            if may_have_it and self.old.lookup(package, name) == target and self._public_offer(package, name):
                return f"{package}.{name}"
        return f"{module}.{name}"


def _reaches_heirs(difference: Difference) -> bool:
    """Whether it is news elsewhere too, even once it is reported where it is defined."""
    if isinstance(difference, Loss):
        return not difference.member
    return any(each.generated for each in difference.old.functions)
