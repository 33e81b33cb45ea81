"""A wheel as the code of other projects meets it."""

from dataclasses import dataclass

from packaging.utils import canonicalize_name

from wheelgate.checks.imports.own_code import Gap, OwnCode
from wheelgate.memo import once, once_each
from wheelgate.python.calls.refusals import Callee, callee_of, new_refusal
from wheelgate.python.index.classes import member_of
from wheelgate.python.index.index import index_of
from wheelgate.python.index.targets import LIKELY, Definition, OwnModule, Target, Unknown
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.model import ANY_NAME
from wheelgate.python.summary.signatures import opaque
from wheelgate.python.usage.references import Error, Fault, Form, Reference, Release
from wheelgate.python.versions.stdlib import IMPLICIT_NAMES, standard_name
from wheelgate.roles.visibility import is_special
from wheelgate.rules.comparison import Comparison
from wheelgate.sources.available_wheels import name_of
from wheelgate.sources.same_project import SUFFIX
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import lineage
from wheelgate.wheel.requirements import needs_of

_FAR_FUTURE = (10**8, 0, 0)


class UpstreamWheel:
    """One side of a comparison. Only the candidate, which is given the `baseline`, refuses calls."""

    def __init__(self, contents: Contents, other: Contents, baseline: "UpstreamWheel | None" = None) -> None:
        self.index = index_of(contents)
        self._own = OwnCode(contents, other)
        self._baseline = baseline
        self._has_other_needs = bool(baseline and needs_of(contents).keys() - needs_of(other).keys())
        names = {side.metadata.project.removesuffix(SUFFIX) for side in (contents, other)}
        self.projects = frozenset({*names, *(name + SUFFIX for name in names)})
        self.packages = _packages(contents) | _packages(other)
        self.releases = _releases(contents, other) if baseline else (_release(contents),)

    @once_each
    def fault(self, reference: Reference) -> Fault | None:
        dotted, kind = reference.dotted, reference.kind
        module = {"module": dotted, "name": dotted.rpartition(".")[0], "use": ""}[kind]
        name, found = self.find(dotted, module)
        if isinstance(found, Definition):
            return self._refusal(reference)
        error: Error = (
            "ModuleNotFoundError"
            if name in lineage(module)
            else "ImportError"
            if module
            else "AttributeError"
        )
        if isinstance(found, Gap) and name in self.packages and self._has_other_needs:
            return Fault(name, error, doubt="It may have moved to a new requirement.")
        if isinstance(found, Gap) and not reference.has_rivals:
            return Fault(name, error, doubt="" if found.certain else "Code that runs may still supply it.")
        if isinstance(found, Unknown) and found.supplier and not reference.has_rivals:
            return Fault(name, error, doubt=f"It may still come from {found.supplier}.", is_dynamic=True)
        return None

    def form_of(self, dotted: str) -> Form:
        found = self.find(dotted)[1]
        if isinstance(found, OwnModule) or (isinstance(found, Definition) and found.is_callable):
            return "definition"
        value = getattr(found.bindings[0], "value", "") if isinstance(found, Definition) else ""
        is_tuple = value.startswith(("(", "tuple(")) or dotted.lower().strip("_").endswith(("info", "tuple"))
        return "tuple" if is_tuple else "value"

    def find(self, dotted: str, module: str = "") -> tuple[str, Target | Gap]:
        """What the name stands for, or else the part of it that may be missing. `module` is imported for it."""
        name, own = module or self._module_in(dotted), self._own
        if not own.owns(name):
            return name, LIKELY
        target: Target | Gap = own.module_gap(name) or self.index.module(name)
        for part in dotted.split(".")[name.count(".") + 1 :]:
            if isinstance(target, Gap) or (isinstance(target, Unknown) and target.supplier):
                break
            name += f".{part}"
            if isinstance(target, OwnModule) and part not in IMPLICIT_NAMES and own.owns(name):
                gap = own.name_gap(target.dotted, part, "")
                target = gap._replace(name=name) if gap else self.index.lookup(target.dotted, part)
            elif isinstance(target, Definition) and target.as_class:
                target = self._member(target, name)
            else:
                return dotted, LIKELY
        return (target.name if isinstance(target, Gap) else name), target

    def callee(self, reference: Reference) -> Callee | None:
        target, call = self.find(reference.dotted)[1], reference.call
        if not (call and isinstance(target, Definition) and (callee := callee_of(self.index, target, call))):
            return None
        if not call.is_bound:
            return callee
        # `super().__init__` never reaches `__new__`, and a later base may stand before an inherited method.
        owner = target if target.as_class else self.find(reference.dotted.rpartition(".")[0])[1]
        member = "__init__" if target.as_class else last_part(reference.dotted)
        is_reached = not reference.has_rivals or (isinstance(owner, Definition) and member in owner.members)
        return callee if is_reached and last_part(callee.function.name) == member else None

    def _refusal(self, reference: Reference) -> Fault | None:
        if not (self._baseline and reference.call):
            return None
        old, new = self._baseline.callee(reference), self.callee(reference)
        refusal, doubt = new_refusal(old, new, reference.call) if old and new else ("", "")
        return Fault(reference.dotted, "TypeError", refusal, doubt) if refusal else None

    def _module_in(self, dotted: str) -> str:
        """The longest that the name starts with, unless its package has given that name to something else."""
        names = [*lineage(dotted)]
        module = next((each for each in names if each in self.index.modules), names[-1])
        package, _, last = module.rpartition(".")
        if package and self.index.lookup(package, last) != OwnModule(module):
            inner = dotted.removeprefix(module).split(".")[1:2]
            return module if inner and self.index.lookup(module, inner[0]) else package
        return module

    def _member(self, owner: Definition, dotted: str) -> Target | Gap:
        """A stub may leave a member out, and a decorator or a helper may set one."""
        name, written = last_part(dotted), self.index.summary(owner.path).attributes_set
        if self.index.files.setters(last_part(owner.name), name):
            return LIKELY
        is_open = owner.path.endswith(".pyi") or any(each in (name, ANY_NAME) for _, each in written)
        is_open |= bool(opaque(owner.class_decorators) - {"dataclass"}) or is_special(name)
        return member_of(self.index, owner, name) or Gap(dotted, certain=not is_open)


@dataclass(eq=False)
class UpstreamChange:
    old: UpstreamWheel
    new: UpstreamWheel

    def breaks(self, reference: Reference) -> bool:
        """It fails with the candidate, and is not known to have failed with the baseline."""
        if (after := self.new.fault(reference)) is None:
            return False
        return (before := self.old.fault(reference)) is None or (before.is_dynamic and not after.doubt)


@once
def upstream_change(comparison: Comparison) -> UpstreamChange:
    """The platform wheels of a release share their indexes, and so all that is found out about this."""
    old, new = comparison.old, comparison.new
    latest, key = _latest_change(new.cache), (index_of(old), index_of(new))
    if key not in latest:
        latest.clear()
        latest[key] = UpstreamChange(baseline := UpstreamWheel(old, new), UpstreamWheel(new, old, baseline))
    return latest[key]


@once
def _latest_change(_: object) -> dict[object, UpstreamChange]:
    return {}


@once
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
