"""What is lost or incompatible between the two meanings of one name, members included."""

from collections.abc import Iterator
from itertools import zip_longest

from msgspec import Struct

from wheelgate.analysis.api.classes import Ancestor, declared_member, lineage, member_of, members_in, text_of
from wheelgate.analysis.api.constructors import constructor_of, has_fields
from wheelgate.analysis.api.expressions import last_part
from wheelgate.analysis.api.facts import Import, Value
from wheelgate.analysis.api.resolver import Resolver
from wheelgate.analysis.api.targets import Definition, Outside, Target, Unknown
from wheelgate.analysis.api.usage import Incompatibility, incompatibility

_CONSTRUCTORS = ("__init__", "__new__")
# Special names that no user calls or relies on: hooks for Python itself, and those of Python 2.
_MACHINERY = frozenset(
    f"__{name}__"
    for group in (
        "del post_init attrs_post_init attrs_pre_init init_subclass set_name subclasshook prepare missing",
        "getattr getattribute setattr delattr dir getstate setstate reduce reduce_ex getnewargs copy deepcopy",
        "unicode nonzero cmp div rdiv idiv long getslice setslice delslice",
    )
    for name in group.split()
)
# Python falls back on the second for the first.
_FALLBACKS = {
    "__contains__": "__iter__",
    "__iter__": "__getitem__",
    "__bool__": "",
    "__reversed__": "__getitem__",
}
# Inner classes and attributes by which a class configures its framework.
_CONFIGURATION = frozenset({"Meta", "Config", "Media", "model_config"})
_MAX_NESTING = 8
_NOBODY: Ancestor = Outside("")


class Loss(Struct, frozen=True):
    """`member` is empty for the name itself, or such as `.run` if `owner` had it and `heir` does not."""

    member: str
    old: Target
    doubt: Unknown | None = None
    owner: Definition | None = None
    heir: Definition | None = None


class Alteration(Struct, frozen=True):
    """`how` is None where a constructor changed harmlessly, which may still shift the fields of a subclass."""

    member: str
    old: Definition
    new: Definition
    how: Incompatibility | None


Difference = Loss | Alteration


class Differ:
    def __init__(self, old: Resolver, new: Resolver) -> None:
        self._old = old
        self._new = new
        self._sees_private = bool(old.contents.settings.public.include)
        self._rebound: dict[tuple[str, str], set[str]] = {}
        self._classes: dict[tuple[str, str, str], list[Difference]] = {}

    def between(self, before: Target, after: Target, member: str = "") -> list[Difference]:
        if not isinstance(before, Definition) or not isinstance(after, Definition):
            return []
        if not (before.as_class or after.as_class):
            return [*self._callables(before, after, member)]
        if not (before.as_class and after.as_class):
            called = constructor_of(self._old, before) if before.as_class else before
            now = constructor_of(self._new, after) if after.as_class else after
            return [*self._callables(called, now, member)] if called and now else []
        key = (before.dotted, after.dotted, member)
        if key not in self._classes and member.count(".") < _MAX_NESTING:
            self._classes[key] = [
                *self._constructors(before, after, member),
                *self._members(before, after, member),
            ]
        return self._classes.get(key, [])

    def _callables(self, before: Definition, after: Definition, member: str) -> Iterator[Alteration]:
        if before.bindings != after.bindings and (
            how := incompatibility(self._old, before, self._new, after)
        ):
            yield Alteration(member, before, after, how)

    def _constructors(self, before: Definition, after: Definition, member: str) -> Iterator[Alteration]:
        old, new = constructor_of(self._old, before), constructor_of(self._new, after)
        if old and new and old.bindings != new.bindings:
            how = incompatibility(self._old, old, self._new, new)
            if how or has_fields(self._old, before):
                yield Alteration(f"{member}.{last_part(old.name)}", old, new, how)

    def _members(self, before: Definition, after: Definition, prefix: str) -> Iterator[Difference]:
        if any(last_part(each.dotted) == "TypedDict" for each in lineage(self._old, before)):
            return  # Its keys are not attributes.
        for name in filter(self._is_compared, sorted(self._rebound_members(before, after))):
            old, new = declared_member(self._old, before, name), declared_member(self._new, after, name)
            if old and new and old.bindings == new.bindings:
                continue
            found = new or member_of(self._new, after, name)
            if old and (found is None or isinstance(found, Unknown)):
                if self._is_missed(before, old, after, found):
                    yield Loss(f"{prefix}.{name}", old, found, before, after)
            elif old or self._old.contents.containing(f"self.{name} =".encode(), [before.path]):
                yield from self.between(old or member_of(self._old, before, name), found, f"{prefix}.{name}")

    def _rebound_members(self, before: Definition, after: Definition) -> set[str]:
        """A member can only differ if it does in some pair of ancestors, which many heirs share."""
        names: set[str] = set()
        for old, new in zip_longest(lineage(self._old, before), lineage(self._new, after), fillvalue=_NOBODY):
            key = (old.dotted, new.dotted)
            if key not in self._rebound:
                olds, news = members_in(old), members_in(new)
                self._rebound[key] = {name for name in olds | news if olds.get(name) != news.get(name)}
            names |= self._rebound[key]
        return names

    def _is_compared(self, name: str) -> bool:
        if name.startswith("__") and name.endswith("__"):
            return name not in _CONSTRUCTORS and name not in _MACHINERY
        return name not in _CONFIGURATION and (self._sees_private or not name.startswith("_"))

    def _is_missed(self, owner: Definition, old: Definition, heir: Definition, doubt: Unknown | None) -> bool:
        """Whether users could rely on a member that is no longer bound, and have probably lost it."""
        name, binding = last_part(old.name), old.bindings[0]
        if isinstance(binding, Import) or binding == Value(form="scratch"):
            return False
        if binding == Value(form="annotation") and not has_fields(self._old, owner):
            return False
        if name.startswith("__") and name.endswith("__") and not self._is_protocol_lost(old, heir):
            return False
        return not doubt or not (doubt.chance == "likely" or self._is_override(owner, old, heir))

    def _is_protocol_lost(self, old: Definition, heir: Definition) -> bool:
        name = last_part(old.name)
        fallback = f"__{name[3:]}" if name.startswith("__i") else None  # `+=` falls back on `+`.
        fallback = _FALLBACKS.get(name, fallback)
        return bool(old.functions) and not (fallback and member_of(self._new, heir, fallback))

    def _is_override(self, owner: Definition, old: Definition, heir: Definition) -> bool:
        """Whether a base from outside the wheel evidently has the member, or has taken its place."""
        before, after = (
            {each.dotted for each in lineage(resolver, side) if isinstance(each, Outside)}
            for resolver, side in ((self._old, owner), (self._new, heir))
        )
        if after - before:
            return True
        if (
            any(isinstance(each, Value) and not each.callee for each in old.bindings)
            and old.name[-1].islower()
        ):
            return bool(after) and not has_fields(self._old, owner)  # An option that the base reads.
        overrides = any(each.last.startswith("override") for f in old.functions for each in f.decorators)
        return bool(after) and (overrides or f").{last_part(old.name)}" in text_of(self._old, old))
