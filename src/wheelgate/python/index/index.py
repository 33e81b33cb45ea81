"""Follows a name through imports, star imports and aliases to what it stands for."""

import builtins
from collections.abc import Iterator

from wheelgate.memo import once
from wheelgate.python.index.files import PythonFiles, source_paths
from wheelgate.python.index.imports import ImportGraph
from wheelgate.python.index.namespaces import Namespace
from wheelgate.python.index.stars import Stars
from wheelgate.python.index.targets import LIKELY, Definition, Outside, OwnModule, Target, Unknown, strength
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.model import Assignment, Import
from wheelgate.wheel.archive import DIST_INFO
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.entry_points import ENTRY_POINTS, SCRIPTS
from wheelgate.wheel.modules import lineage, module_name

_MAX_HOPS = 50
# Enough for a baseline, a candidate and a base, and for the next pair to take one of them over.
_KEPT_INDEXES = 3
# A larger one is a compiled program.
_LONGEST_SCRIPT = 500_000
_BINARIES = (".so", ".pyd", ".dll", ".dylib", ".exe")


class Index:
    """One wheel's names. Asking a question never changes the answer to another."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.modules = contents.modules
        self.files = PythonFiles(contents)
        self.summary = self.files.summary
        self.graph = ImportGraph(self.files)
        self.stars = Stars(self.files, lambda module: self.namespace(module).is_plain)
        self._namespaces: dict[str, Namespace] = {}
        self._answers: dict[tuple[str, str], Target] = {}
        # An answer that is found inside an import cycle is partial, and lasts for one question.
        self._partial_answers: dict[tuple[str, str], Target] = {}
        self._partial_uses = self._hops = 0

    def namespace(self, module: str) -> Namespace:
        if module not in self._namespaces:
            self._namespaces[module] = Namespace(self, self.stars, self.modules[module])
        return self._namespaces[module]

    def module(self, name: str) -> Target:
        """What `import name` finds."""
        if name in self.modules:
            return OwnModule(name)
        parent = next((each for each in lineage(name) if each in self.modules), "")
        if not parent or (space := self.namespace(parent)).is_shared:
            return Outside(name)
        if space.opaque or space.is_stub or not space.module.is_package or space.dynamic_means:
            return LIKELY
        return None

    def lookup(self, module: str, name: str) -> Target:
        """What `from module import name` finds, for a module of the wheel."""
        if (key := (module, name)) in self._answers:
            return self._answers[key]
        if key in self._partial_answers or self._hops >= _MAX_HOPS:
            found = self._partial_answers.get(key, LIKELY)
            self._partial_uses += not isinstance(found, OwnModule)  # As in `from . import name`.
            return found
        submodule = OwnModule(f"{module}.{name}") if f"{module}.{name}" in self.modules else None
        self._partial_answers[key], partial_uses = submodule, self._partial_uses
        self._hops += 1
        try:
            space = self.namespace(module)
            found = self._bound(space, name) or submodule or self._unbound(space, name)
            (self._answers if partial_uses == self._partial_uses else self._partial_answers)[key] = found
        finally:
            self._hops -= 1
            if not self._hops:
                self._partial_answers.clear()
        return found

    def resolve(self, module: str, dotted: str, *, for_checker: bool = False) -> Target:
        """What a dotted name means in the code of `module`. Classes show only their own members.

        A type checker also sees what is imported for it alone, and not the stand-ins for run time.
        """
        if module not in self.modules:
            return None
        is_promised = for_checker and dotted in self.namespace(module).summary.declared
        if self._is_builtin(module, dotted) and not is_promised:
            return Outside(f"builtins.{dotted}")
        target = self._follow_dots(module, dotted, for_checker)
        match target:
            case Definition(module=home, bindings=[Assignment(alias=str(alias))]) if self._is_builtin(
                home, alias
            ):
                return Outside(f"builtins.{alias}")
        return target

    def qualified(self, path: str, name: str) -> str:
        """What a dotted name in a file is called where it comes from, however many modules pass it on."""
        spelled, target = self.summary(path).aliases.expand(name), self.resolve(module_name(path) or "", name)
        if isinstance(target, Outside):
            return target.dotted.removeprefix("builtins.")
        # A project may give its own descriptor such a name, to say what it is.
        if isinstance(target, Definition) and not spelled.lower().endswith("property"):
            return spelled.removesuffix(last_part(spelled)) + last_part(target.name)
        return spelled

    def imported(self, module: str, binding: Import) -> Target:
        """What an import statement in `module` binds."""
        match origin := self.module(self.modules[module].absolute(binding.origin)):
            case OwnModule(name) if binding.member:
                return self.lookup(name, binding.member)
            case Outside(name) if binding.member:
                return Outside(f"{name}.{binding.member}")
        return origin

    def _is_builtin(self, module: str, name: str) -> bool:
        if name not in vars(builtins) or name in (space := self.namespace(module)).summary.bound:
            return False
        return not (space.summary.stars and self.stars.origins(module, name))

    def _follow_dots(self, module: str, dotted: str, for_checker: bool = False) -> Target:
        target: Target = OwnModule(module)
        for part in dotted.split("."):
            match target:
                case OwnModule(name):
                    target = (for_checker and self._for_checker(name, part)) or self.lookup(name, part)
                case Outside(name):
                    target = Outside(f"{name}.{part}")
                case Definition():
                    target = target.member(part) if part in target.members else LIKELY
        return target

    def _for_checker(self, module: str, name: str) -> Target:
        match (space := self.namespace(module)).summary.declared.get(name, ()):
            case [Import() as promised, *_]:
                return self.imported(module, promised) or LIKELY
            case [promised, *_] as bindings if promised.condition.placement == "checker":
                return Definition(self, module, name, space.path, bindings)
        return None

    def _bound(self, space: Namespace, name: str) -> Target:
        if (bound := space.bound(name)) and (found := self._follow(bound)):
            return found
        # An import that leads back here finds what the name was before it.
        is_reimported = bound and any(isinstance(each, Import) for each in space.summary.history[name][1:])
        return self._starred(space, name) or (LIKELY if is_reimported else None)

    def _starred(self, space: Namespace, name: str, promised: bool = False) -> Target:
        module = space.module.name
        has_stars = self.stars.imported_by(module, promised)
        origins = self.stars.origins(module, name, promised=promised) if has_stars else []
        return next(filter(None, (self.lookup(origin.module, name) for origin in origins)), None)

    def _follow(self, here: Definition) -> Target:
        if here.is_callable:
            return here
        targets: list[Target] = []
        for binding in here.bindings:
            if isinstance(binding, Import):
                targets.append(self.imported(here.module, binding))
            elif isinstance(binding, Assignment) and binding.alias:
                aliased = self._follow_dots(here.module, binding.alias)
                targets.append(here if aliased is None or isinstance(aliased, Unknown) else aliased)
            else:
                targets.append(here)
        return targets[0] if len(targets) == 1 else max(targets, key=strength)

    def _unbound(self, space: Namespace, name: str) -> Target:
        served = space.lazy.serve(name) if space.lazy else None
        if served and not isinstance(served, Unknown):
            return served
        doubts = [served] if served and space.lazy and not space.lazy.is_open else []
        doubts += self._doubts(space, name)
        for other in self.stars.doubtful(space.module.name) if space.summary.stars else ():
            if other in self.modules:
                doubts += self._doubts(self.namespace(other), name)
            elif not name.startswith("_") and self.module(other):
                doubts.append(Unknown("likely", module=other))
        if not doubts:
            return None
        if promised := space.promised(name):
            return self._follow(promised) or doubts[0]
        return self._starred(space, name, promised=True) or max(doubts, key=strength)

    def _doubts(self, space: Namespace, name: str) -> Iterator[Unknown]:
        module = space.module.name
        if space.opaque or name in space.summary.declared_global:
            yield LIKELY
        elif means := space.means_for(name):
            is_singled_out = means == "`__getattr__`" and space.lazy and space.lazy.singles_out(name)
            is_named = is_singled_out or name in space.summary.quoted
            yield LIKELY if is_named else Unknown("possible", f"{means} in `{module}`")
        elif space.is_stub:
            yield Unknown("stub", f"the compiled `{module}`, though its stub lacks it", module)
        if space.is_shared:
            yield Unknown("submodule")


@once
def index_of(contents: Contents) -> Index:
    """Wheels that differ only in their binaries share one index, and so does one wheel in two pairs."""

    def is_script(path: str) -> bool:
        return path.startswith((ENTRY_POINTS, SCRIPTS)) and contents.size(path) < _LONGEST_SCRIPT

    key = (
        contents.metadata.name,
        contents.metadata.version,
        *((name, bool(module.compiled)) for name, module in contents.modules.items()),
        *map(contents.digest, (*source_paths(contents), *filter(is_script, contents.paths))),
        *(path for path in contents.paths if not (path.endswith(_BINARIES) or path.startswith(DIST_INFO))),
    )
    recent = _recent_indexes(contents.cache)
    index = recent[key] = recent.pop(key) if key in recent else Index(contents)
    if len(recent) > _KEPT_INDEXES:
        del recent[next(iter(recent))]
    return index


@once
def _recent_indexes(_: object) -> dict[object, Index]:
    return {}
