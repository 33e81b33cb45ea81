"""What is lost or incompatible between the two meanings of one name, members included."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from typing import Literal

from msgspec import Struct

from wheelgate.checks.api.awaiting import gives_coroutine
from wheelgate.checks.api.compatibility import Incompatibility, described, incompatibility, is_declared_only
from wheelgate.checks.api.drifts import Drift, DriftFinder
from wheelgate.checks.api.keywords import keyword_break
from wheelgate.checks.api.likeness import Likeness
from wheelgate.checks.api.overrides import override_break
from wheelgate.checks.api.setters import has_setter, lost_setter
from wheelgate.checks.api.surface import may_be_api_member
from wheelgate.plaintext import some_of
from wheelgate.python.calls.constructors import constructor_of, has_fields, record_style
from wheelgate.python.evaluator.bodies import calls_its_base
from wheelgate.python.index.classes import (
    Ancestor,
    ancestors_of,
    declared_member,
    member_of,
    members_in,
    standard_class,
)
from wheelgate.python.index.index import Index
from wheelgate.python.index.records import as_record
from wheelgate.python.index.targets import Definition, Outside, Target, Unknown
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.model import Assignment, Import, Statement, is_by_product
from wheelgate.roles.visibility import is_special

# Python falls back on the second for the first.
_FALLBACKS = {"__contains__": "__iter__", "__bool__": ""}
_FALLBACKS |= dict.fromkeys(("__iter__", "__reversed__"), "__getitem__")
_READ_ONLY = Incompatibility(
    "form", "`{} = …` now fails: the property lost its setter", "a property", "a read-only property"
)
_MAX_NESTING = 8
_NOBODY: Ancestor = Outside("")
# The old and the new class on which a method is looked up.
_Heirs = tuple[Definition | None, Definition | None]


class Loss(Struct, frozen=True):
    """`member` is empty for the name itself, or such as `.run` if `owner` had it and `heir` does not.

    `kind` is `key` in a `TypedDict`, and `instance` for what only a method's `self.name = …` told of.
    """

    member: str
    old: Target
    doubt: Unknown | None = None
    owner: Definition | None = None
    heir: Definition | None = None
    kind: Literal["", "key", "instance"] = ""


class Alteration(Struct, frozen=True):
    """`how` is None where a constructor changed harmlessly, which may still shift the fields of a subclass."""

    member: str
    old: Definition
    new: Definition
    how: Incompatibility | None


Difference = Loss | Alteration | Drift


class Differ:
    def __init__(self, old: Index, new: Index) -> None:
        self._old = old
        self._new = new
        self._is_compared = partial(may_be_api_member, old.contents)
        self._drifts = DriftFinder(old, new)
        self._likeness = Likeness(old, new)
        self._changed: dict[tuple[Ancestor, Ancestor], set[str]] = {}
        self._classes: dict[tuple[Definition, Definition, str], list[Difference]] = {}

    def between(
        self, before: Target, after: Target, member: str = "", heirs: _Heirs = (None, None)
    ) -> list[Difference]:
        before, after = as_record(self._old, before), as_record(self._new, after)
        if not isinstance(before, Definition) or not isinstance(after, Definition):
            return []
        if self._likeness.are_alike(before, after, before.bindings, after.bindings):
            return []
        if not (before.as_class or after.as_class):
            return [*self._callables(before, after, member, heirs)]
        if not (before.as_class and after.as_class):
            called = constructor_of(self._old, before) if before.as_class else before
            now = constructor_of(self._new, after) if after.as_class else after
            return [*self._callables(called, now, member)] if called and now else []
        key = (before, after, member)
        if key not in self._classes and member.count(".") < _MAX_NESTING:
            self._classes[key] = [
                *self._drifts.of_class(member, before, after),
                *self._constructors(before, after, member),
                *self._members(before, after, member),
            ]
        return self._classes.get(key, [])

    def _callables(
        self, before: Definition, after: Definition, member: str, heirs: _Heirs = (None, None)
    ) -> Iterator[Difference]:
        headers = before.functions
        is_changed = not headers or headers != after.functions
        how = incompatibility(before, after) if is_changed else None
        if how and how.aspect == "async":
            sides = zip((self._old, self._new), (before, after), heirs, strict=True)
            how = incompatibility(before, after, is_awaited=all(gives_coroutine(*each) for each in sides))
        how = how or keyword_break(self._old, self._new, before, after)
        if how := how or (override_break(self._new, before, after) if is_changed else None):
            yield Alteration(member, before, after, how)
        if is_changed or not self._likeness.keeps_names(before, after):
            yield from self._drifts.of_function(member, before, after)

    def _constructors(self, before: Definition, after: Definition, member: str) -> Iterator[Difference]:
        old, new = constructor_of(self._old, before), constructor_of(self._new, after)
        if not (old and new):
            return
        member = f"{member}.{last_part(old.name)}"
        if not (old.generated or new.generated):
            yield from self._callables(old, new, member)
        elif old.generated != new.generated:
            how = _for_records(record_style(self._new, after), old, new, incompatibility(old, new))
            if how or has_fields(self._old, before):
                yield Alteration(member, old, new, how)

    def _members(self, before: Definition, after: Definition, prefix: str) -> Iterator[Difference]:
        is_dict = record_style(self._old, before) == "dict"
        for name in sorted(self._changed_members(before, after)):
            old, new = declared_member(self._old, before, name), declared_member(self._new, after, name)
            member = f"{prefix}.{name}"
            if old and new and lost_setter(self._old, self._new, before, after, name):
                yield Alteration(member, old, new, _READ_ONLY)
                continue
            if old and new and not old.is_callable and has_fields(self._old, before):
                yield from self._drifts.of_field(member, old, new)
            if is_dict:
                is_gone = not new and record_style(self._new, after) == "dict"
                yield from [Loss(member, old, None, before, after, "key")] if old and is_gone else []
                continue
            found = new or member_of(self._new, after, name)
            is_found = found is not None and not isinstance(found, Unknown)
            doubt = found if isinstance(found, Unknown) else None
            if is_found and (old or (before.as_class and name in before.as_class.attributes)):
                earlier = old or member_of(self._old, before, name)
                yield from self.between(earlier, found, member, (before, after))
            elif not is_found and old and self._is_missed(before, old, after, doubt):
                yield Loss(member, old, doubt, before, after)
            elif not is_found and (not old or is_declared_only(old, old.bindings[0])):
                yield from self._lost_attribute(before, after, member, old, doubt)

    def _lost_attribute(
        self, before: Definition, after: Definition, member: str, declared: Target, doubt: Unknown | None
    ) -> Iterator[Loss]:
        """One that a method set on `self`."""
        name = last_part(member)
        for ancestor in ancestors_of(self._old, before) if not doubt or doubt.chance != "likely" else ():
            code = ancestor.as_class if isinstance(ancestor, Definition) else None
            if isinstance(ancestor, Definition) and code and name in _set_on_self(ancestor):
                place = Statement(code.condition, "simple", code.attributes[name].line)
                old = declared or ancestor.inner(name, (Assignment(name, place, "value"),))
                is_told = declared or _documents(ancestor.source.docstring(code), name)
                doubt = doubt or self._standard_base(after)
                yield Loss(member, old, doubt, before, after, "" if is_told else "instance")
                return

    def _standard_base(self, heir: Definition) -> Unknown | None:
        """What such a base sets on its instances cannot be seen on its class."""
        for each in ancestors_of(self._new, heir):
            found = (isinstance(each, Outside) and standard_class(each)) or object
            if "__init__" in vars(found) and found.__module__ != "builtins":
                return Unknown("possible", f"its base `{each.dotted}`")
        return None

    def _changed_members(self, before: Definition, after: Definition) -> set[str]:
        """A member can only differ if it does in some pair of ancestors, which many subclasses share."""
        names: set[str] = set()
        olds, news = ancestors_of(self._old, before), ancestors_of(self._new, after)
        for pair in zip_longest(olds, news, fillvalue=_NOBODY):
            if pair not in self._changed:
                self._changed[pair] = set(self._changed_in(*pair))
            names |= self._changed[pair]
        return names

    def _changed_in(self, old: Ancestor, new: Ancestor) -> Iterator[str]:
        olds, news = members_in(old), members_in(new)
        yield from filter(self._is_compared, (olds.keys() ^ news) | (_set_on_self(old) - _set_on_self(new)))
        if isinstance(old, Definition) and isinstance(new, Definition):
            for name in filter(self._is_compared, olds.keys() & news):
                is_alike = self._likeness.are_alike(old, new, olds[name], news[name])
                is_read_only = has_setter(old, name) and not has_setter(new, name)
                if is_read_only or (not is_alike and self._may_differ(old.member(name), new.member(name))):
                    yield name

    def _may_differ(self, old: Definition, new: Definition) -> bool:
        if old.as_class or self.between(old, new):
            return True
        if not isinstance(was := old.bindings[-1], Assignment):
            return False
        now = new.bindings[-1]
        is_alike = isinstance(now, Assignment) and (was.annotation, was.value) == (now.annotation, now.value)
        return not (is_alike and self._likeness.keeps_names(old, new))

    def _is_missed(self, owner: Definition, old: Definition, heir: Definition, doubt: Unknown | None) -> bool:
        """Whether users could rely on a member that is no longer bound, and have probably lost it."""
        name, binding = last_part(old.name), old.bindings[0]
        if isinstance(binding, Import) or all(map(is_by_product, old.bindings)):
            return False
        if is_declared_only(old, binding) and not has_fields(self._old, owner):
            return False
        if is_special(name) and not self._is_protocol_lost(old, heir):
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
            {each.dotted for each in ancestors_of(index, side) if isinstance(each, Outside)}
            for index, side in ((self._old, owner), (self._new, heir))
        )
        if after - before:
            return True
        is_data = any(type(each) is Assignment and not (each.header or each.callee) for each in old.bindings)
        if is_data and old.name[-1].islower():
            return bool(after) and not has_fields(self._old, owner)  # An option that the base reads.
        overrides = any(each.last.startswith("override") for f in old.functions for each in f.decorators)
        return bool(after) and (overrides or calls_its_base(old.body, last_part(old.name)))


def _set_on_self(ancestor: Ancestor) -> set[str]:
    """The public attributes that the class's own methods set."""
    attributes = code.attributes if (code := getattr(ancestor, "as_class", None)) else {}
    return {name for name, attribute in attributes.items() if attribute.line and name[0] not in "_*"}


def _for_records(
    style: str | None, old: Definition, new: Definition, how: Incompatibility | None
) -> Incompatibility | None:
    """A `TypedDict` checks nothing when it is called, and a tuple's length matters to those who unpack it."""
    before, after = (each.functions[0].signature for each in (old, new))
    if how and style == "dict":
        required = [f"`{each.name}`" for each in after if not each.optional and each not in before]
        example = f"A `{{}}` now needs the key {some_of(required)}"
        return how._replace(aspect="keys", example=example, dropped=())
    if not how and style == "tuple" and len(before) < len(after):
        example = f"`{{}}` now has {len(after) - 1} fields, not {len(before) - 1}"
        excuse = "Only code that unpacks it fails."
        return Incompatibility("length", example, described(old), described(new), excuse=excuse)
    return how


def _documents(docstring: str, attribute: str) -> bool:
    _, *below = re.split(r"(?m)^Attributes\b|:ivar |\.\. attribute::", docstring)
    return any(attribute in re.findall(r"\w+", each) for each in below)
