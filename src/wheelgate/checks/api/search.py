"""Finds the breaking changes between two wheels' APIs, working outwards from the files that changed."""

from collections.abc import Iterator

from msgspec.structs import replace

from wheelgate.checks.api.changes import ApiChange, one_path_each
from wheelgate.checks.api.dependents import Dependents, Name
from wheelgate.checks.api.differences import Alteration, Differ, Difference, Loss
from wheelgate.checks.api.exporters import exported_path, widest_path
from wheelgate.checks.api.exposure import Exposure, exposure_of, offer_of
from wheelgate.checks.api.touched import touched_in
from wheelgate.memo import once
from wheelgate.python.exports import listing_of
from wheelgate.python.model import Import
from wheelgate.python.patching import is_set_elsewhere
from wheelgate.python.presence import IMPLICIT_NAMES
from wheelgate.python.resolver import Resolver, resolver_of
from wheelgate.python.targets import Definition, Outside, OwnModule, Target, Unknown
from wheelgate.roles.generated import is_generated
from wheelgate.roles.migrations import is_migration
from wheelgate.roles.tests import is_test_code
from wheelgate.roles.visibility import is_private, is_public, is_side_material, policy_on
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.modules import module_name


@once
def api_changes(comparison: Comparison) -> list[ApiChange]:
    old, new = comparison.old, comparison.new
    paths = (*comparison.changed, *comparison.added, *comparison.removed)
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

    def run(self, modules: list[str]) -> Iterator[ApiChange]:
        seen: set[Name] = set()
        for start in filter(self._is_worth_reading, modules):
            pending = sorted({(start, name) for name in touched_in(self.old, self.new, start)} - seen)
            seen.update(pending)
            for module, name in pending:  # It grows on the way.
                changes, spreads = self._examine(module, name)
                yield from changes
                if spreads:
                    fresh = sorted(set(self._dependents.of(module, name)) - seen)
                    seen.update(fresh)
                    pending += fresh

    def _examine(self, module: str, name: str) -> tuple[list[ApiChange], bool]:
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
        exposure = self._public_exposure(module, name) if differences else None
        is_home = exposure and isinstance(before, Definition) and before.dotted == f"{module}.{name}"
        spreads = any(not is_home or _reaches_heirs(each) for each in differences)
        changes = []
        if exposure:
            widest, offer = widest_path(self.old, module, name, before), offer_of(self.old, module, name)
            # A lost name breaks one path. Any other change shows on all of them.
            is_lost = isinstance(differences[0], Loss) and not differences[0].member
            found = (
                self._as_reported(ApiChange(module, name, exposure, each, widest, offer))
                for each in differences
            )
            changes = [*filter(None, found)]
            if changes and not is_lost and exported_path(self.old, module, name, before):
                changes = [replace(each, offer="exported") for each in changes]
        return changes, spreads or self._is_delisted(module, name)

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
        binding = (space.block.bound.get(name) or space.declared.get(name) or [None])[0]
        is_kept = module in self.new.modules and name in self.new.namespace(module).block.bound
        if not isinstance(binding, Import) or is_kept or exposure_of(self.old, module, name):
            return None
        return space.module.absolute(binding.origin)

    def _is_delisted(self, module: str, name: str) -> bool:
        """Whether star imports may no longer bring it."""
        after = listing_of(self.new.contents, module)
        return (
            after is not None and name not in after.names and after != listing_of(self.old.contents, module)
        )

    def _differences(self, module: str, name: str, before: Target) -> list[Difference]:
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

    def _public_exposure(self, module: str, name: str) -> Exposure | None:
        contents, path = self.old.contents, self.old.modules[module].path
        exposure = exposure_of(self.old, module, name)
        if not exposure or not is_public(contents, f"{module}.{name}", path):
            return None
        return None if is_migration(contents, path) else exposure

    def _as_reported(self, change: ApiChange) -> ApiChange | None:
        """None for a change that is harmless, private, made up for elsewhere or in generated code."""
        difference, space = change.difference, self.old.namespace(change.module)
        if not is_public(space.contents, change.subject, space.module.path):
            return None
        if not isinstance(difference, Loss):
            is_harmless = isinstance(difference, Alteration) and not difference.how
            is_quiet = is_harmless or self._is_generated(change.subject, difference.old.path)
            return None if is_quiet or not self.new.namespace(difference.new.module).is_readable else change
        *_, owner, name = change.subject.split(".")
        if is_set_elsewhere(
            self.new.contents, owner, name, lambda path: not is_test_code(self.new.contents, path)
        ):
            return None
        if not self._is_generated(change.subject, difference.owner.path if difference.owner else space.path):
            return change
        if difference.member or change.exposure.standing == "plain" or not space.module.is_package:
            return None
        return replace(change, exposure=Exposure(change.exposure.standing, "The file is generated."))


def _reaches_heirs(difference: Difference) -> bool:
    """Whether re-exports and subclasses must be checked too."""
    if isinstance(difference, Loss):
        return not difference.member
    return isinstance(difference, Alteration) and difference.old.generated is not None
