"""A wheel as the code of other projects meets it."""

from packaging.utils import canonicalize_name

from wheelgate.checks.imports.own_code import Gap, OwnCode
from wheelgate.memo import once, once_each
from wheelgate.python.calls.refusals import Callee, callee_of, new_refusal
from wheelgate.python.index.classes import member_of
from wheelgate.python.index.index import index_of
from wheelgate.python.index.targets import LIKELY, Definition, OwnModule, Target, Unknown
from wheelgate.python.nodes import last_part
from wheelgate.python.usage.references import Fault, Reference, Release
from wheelgate.python.versions.stdlib import IMPLICIT_NAMES, standard_name
from wheelgate.rules.comparison import Comparison
from wheelgate.sources.available_wheels import name_of
from wheelgate.sources.same_project import SUFFIX
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import lineage

_FAR_FUTURE = (10**8, 0, 0)
_MAY_BE_SUPPLIED = "An import hook or a requirement may still supply it."


class UpstreamWheel:
    """One side of a comparison. Only the candidate, which is given the `baseline`, refuses calls."""

    def __init__(self, contents: Contents, other: Contents, baseline: "UpstreamWheel | None" = None) -> None:
        self.contents = contents
        self._index = index_of(contents)
        self._own = OwnCode(contents, other)
        self._baseline = baseline
        names = {side.metadata.project.removesuffix(SUFFIX) for side in (contents, other)}
        self.projects = frozenset({*names, *(name + SUFFIX for name in names)})
        self.packages = _packages(contents) | _packages(other)
        self.releases = _releases(contents, other) if baseline else (_release(contents),)

    @once_each
    def fault(self, reference: Reference) -> Fault | None:
        name, found = self.find(reference.dotted, reference.kind == "module")
        if isinstance(found, Definition):
            return self._refusal(reference)
        if reference.has_rivals:
            return None
        module = reference.dotted.rpartition(".")[0] if reference.kind == "name" else reference.dotted
        if isinstance(found, Gap):
            fault = Fault(name, "ImportError", doubt="" if found.certain else _MAY_BE_SUPPLIED)
        elif isinstance(found, Unknown) and found.supplier:
            fault = Fault(
                name, "ImportError", doubt=f"It may still come from {found.supplier}.", is_dynamic=True
            )
        else:
            return None
        if reference.kind == "use":
            return fault._replace(error="AttributeError")
        return fault._replace(error="ModuleNotFoundError") if name in lineage(module) else fault

    def is_tuple(self, dotted: str) -> bool:
        found = self.find(dotted)[1]
        value = getattr(found.bindings[0], "value", "") if isinstance(found, Definition) else ""
        return value.startswith(("(", "tuple(")) or dotted.lower().strip("_").endswith(("info", "tuple"))

    def find(self, dotted: str, is_module: bool = False) -> tuple[str, Target | Gap]:
        """What the name stands for, or else the part of it that may be missing."""
        modules, own = self.contents.modules, self._own
        names = [dotted] if is_module else [*lineage(dotted)]
        name = next((each for each in names if each in modules), names[-1])
        if not own.owns(name):
            return name, LIKELY
        target: Target | Gap = own.module_gap(name) or (OwnModule(name) if name in modules else LIKELY)
        for part in dotted.split(".")[name.count(".") + 1 :]:
            if isinstance(target, OwnModule) and part not in IMPLICIT_NAMES and own.owns(f"{name}.{part}"):
                gap = own.name_gap(target.dotted, part, "")
                target = (
                    gap._replace(name=f"{name}.{part}") if gap else self._index.lookup(target.dotted, part)
                )
            elif isinstance(target, Definition) and target.as_class:
                is_set = self._index.files.setters(last_part(target.name), part)
                target = LIKELY if is_set else member_of(self._index, target, part) or Gap(f"{name}.{part}")
            elif isinstance(target, Gap) or (isinstance(target, Unknown) and target.supplier):
                break
            else:
                return dotted, LIKELY
            name += f".{part}"
        return (target.name if isinstance(target, Gap) else name), target

    def callee(self, reference: Reference) -> Callee | None:
        target, call = self.find(reference.dotted)[1], reference.call
        callee = callee_of(self._index, target, call) if call and isinstance(target, Definition) else None
        if not (callee and call and call.is_bound and isinstance(target, Definition)):
            return callee
        # `super().__init__` never reaches `__new__`, and a later base may stand before an inherited method.
        owner = self.find(reference.dotted if target.as_class else reference.dotted.rpartition(".")[0])[1]
        member = "__init__" if target.as_class else last_part(reference.dotted)
        is_own = isinstance(owner, Definition) and member in owner.members
        return (
            callee
            if last_part(callee.function.name) == member and (is_own or not reference.has_rivals)
            else None
        )

    def _refusal(self, reference: Reference) -> Fault | None:
        new = self.callee(reference) if self._baseline else None
        old = self._baseline.callee(reference) if self._baseline and new else None
        refusal, doubt = new_refusal(old, new, reference.call) if old and new and reference.call else ("", "")
        return Fault(reference.dotted, "TypeError", refusal, doubt) if refusal else None


@once
def upstream_sides(comparison: Comparison) -> tuple[UpstreamWheel, UpstreamWheel]:
    """The baseline and the candidate."""
    old = UpstreamWheel(comparison.old, comparison.new)
    return old, UpstreamWheel(comparison.new, comparison.old, old)


def _packages(contents: Contents) -> frozenset[str]:
    """The topmost ones that no other project shares, and a namespace that is named after this one."""
    index, project = index_of(contents), contents.metadata.project
    own = {
        name
        for name in contents.modules
        if canonicalize_name(name) == project or not index.namespace(name).is_shared
    }
    return frozenset(name for name in own if name.rpartition(".")[0] not in own and not standard_name(name))


def _release(contents: Contents) -> Release:
    release = name_of(contents.wheel).version.release
    return (*release, 0, 0)[: max(len(release), 3)]


def _releases(new: Contents, old: Contents) -> tuple[Release, ...]:
    """A pull request's version is often a placeholder, and its release may then be any later one."""
    before, after, version = _release(old), _release(new), name_of(new.wheel).version
    if after <= before:
        return (*before[:-1], before[-1] + (not name_of(old.wheel).version.is_prerelease)), _FAR_FUTURE
    return (after, _FAR_FUTURE) if version.is_devrelease or version.local else (after,)
