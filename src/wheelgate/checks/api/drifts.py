"""Changes that leave every call valid: to bases, annotations and defaults."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from wheelgate.checks.api.compatibility import shape_of
from wheelgate.checks.api.exporters import is_reachable
from wheelgate.checks.api.subtypes import TypeComparer, Typed, is_structural
from wheelgate.python.calls.decorators import is_framework_hook
from wheelgate.python.calls.fields import field_of
from wheelgate.python.evaluator.bodies import is_unimplemented
from wheelgate.python.index.annotations import annotation_of, spelled_options
from wheelgate.python.index.classes import Ancestor, ancestors_of, standard_class
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition, Outside
from wheelgate.python.nodes import last_part
from wheelgate.python.parsing import parse_expression
from wheelgate.python.summary.model import Assignment, is_decorated
from wheelgate.python.summary.signatures import Header, opaque
from wheelgate.python.walk import code_of, is_filler
from wheelgate.roles.visibility import is_private
from wheelgate.rules.facts import Kind

_Pairs = dict[str, tuple[Typed, Typed]]

_MAX_COMMON_OPTIONS = 3


class Shift(Struct, frozen=True):
    """`part` is a parameter, a field, `return` or a base class."""

    part: str
    before: str = ""
    after: str = ""


class Drift(Struct, frozen=True):
    """`doubt` is a base that cannot be read, and may descend from a lost one."""

    member: str
    old: Definition
    new: Definition
    aspect: Literal["base", "type", "default"]
    shifts: tuple[Shift, ...]
    doubt: str | None = None
    kind: Kind | None = None


class DriftFinder:
    def __init__(self, old: Index, new: Index) -> None:
        self._old = old
        self._new = new
        self._types = TypeComparer(old, new)

    def of_function(self, member: str, old: Definition, new: Definition) -> Iterator[Drift]:
        """One with overloads or several definitions has no one type."""
        if len(old.functions) != 1 or len(new.functions) != 1 or shape_of(old) != shape_of(new):
            return
        if old.generated or new.generated or is_framework_hook(old) or is_framework_hook(new):
            return
        before, after = old.functions[0], new.functions[0]
        olds, news = _parameters(old.module, before), _parameters(new.module, after)
        pairs = {name: (olds[name], news[name]) for name in olds if name in news and not is_private(name)}
        returns = Typed(old.module, before.returns), Typed(new.module, after.returns)
        is_comparable = before.is_async == after.is_async and _wrappers(before) == _wrappers(after)
        is_wider = is_comparable and self._is_reannotated(*returns) and self._types.widens(*returns)
        result = [self._retyped("return", *returns)] if is_wider else []
        yield from self._of_parts(member, old, new, pairs, result)

    def of_field(self, member: str, old: Definition, new: Definition) -> Iterator[Drift]:
        before, after = _field(self._old, old), _field(self._new, new)
        if before and after:
            yield from self._of_parts(member, old, new, {last_part(old.name): (before, after)}, [])

    def _is_reannotated(self, before: Typed, after: Typed) -> bool:
        return bool(before.annotation and after.annotation) and self._types.differ(before, after)

    def _retyped(self, part: str, before: Typed, after: Typed) -> Shift:
        """Where only an alias or an import changed, it shows what the annotation stands for."""
        was, now = as_written(before.annotation), as_written(after.annotation)
        if was == now:
            sides = ((self._old, before), (self._new, after))
            olds, news = (spelled_options(annotation_of(index, typed[:2]).options) for index, typed in sides)
            common = {*olds} & {*news}
            if len(common) > _MAX_COMMON_OPTIONS:
                olds, news = ([*(each for each in side if each not in common), "…"] for side in (olds, news))
            was, now = " | ".join(olds), " | ".join(news)
        return Shift(part, was, now)

    def _of_parts(
        self, member: str, old: Definition, new: Definition, pairs: _Pairs, result: list[Shift]
    ) -> Iterator[Drift]:
        retyped = {name: pair for name, pair in pairs.items() if self._is_reannotated(*pair)}
        narrowed = [
            self._retyped(name, *pair) for name, pair in retyped.items() if self._types.narrows(*pair)
        ]
        if narrowed or result:
            kind: Kind | None = "same-body" if not narrowed and _have_one_body(old, new) else None
            yield Drift(member, old, new, "type", (*narrowed, *result), kind=kind)
        defaults = [
            Shift(name, ast.unparse(was.default), ast.unparse(now.default))
            for name, (was, now) in pairs.items()
            if was.default and now.default and _are_other_literals(was.default, now.default)
        ]
        if defaults:
            yield Drift(member, old, new, "default", tuple(defaults))

    def of_class(self, member: str, old: Definition, new: Definition) -> Iterator[Drift]:
        before, after = ancestors_of(self._old, old)[1:], ancestors_of(self._new, new)
        names = {each.dotted for each in after}
        missing = [each for each in before if each.dotted not in names]
        if not missing or "?" in names or self._is_registered(new):
            return
        unread = [each for each in after if isinstance(each, Outside) and not standard_class(each)]
        # A new base from outside has probably taken the place of the old one.
        is_replaced = any(each not in before for each in unread)
        kept = [base for base in missing if is_replaced and isinstance(base, Outside)]
        lost = [base for base in missing if base not in kept and self._is_lost(base, after)]
        if lost:
            doubt = unread[0].dotted if unread and all(isinstance(each, Outside) for each in lost) else None
            shifts = tuple(Shift(_title(each)) for each in lost)
            is_built_in = any(isinstance(each, Outside) and "." not in _title(each) for each in lost)
            yield Drift(member, old, new, "base", shifts, doubt, "built-in-base" if is_built_in else None)

    def _is_lost(self, base: Ancestor, ancestors: list[Ancestor]) -> bool:
        """A base that is itself gone has its own finding."""
        if isinstance(base, Definition):
            now = self._new.resolve(base.module, base.name)
            names = {ancestor.dotted for ancestor in ancestors}
            if not (isinstance(now, Definition) and now.as_class) or now.dotted in names:
                return False
            return not is_structural(self._new, now) and is_reachable(self._old, base)
        if (wanted := standard_class(base)) is None:
            is_namesake = any(last_part(each.dotted) == last_part(base.dotted) for each in ancestors[1:])
            return base.dotted != "?" and not is_namesake and not any(map(is_private, base.dotted.split(".")))
        if wanted is PendingDeprecationWarning:  # A deprecation is moving on as planned.
            return False
        standard = filter(None, (standard_class(each) for each in ancestors if isinstance(each, Outside)))
        is_by_methods = "__subclasshook__" in vars(wanted) or wanted.__module__ == "typing"
        return not is_by_methods and not any(issubclass(each, wanted) for each in standard)

    def _is_registered(self, owner: Definition) -> bool:
        """With an abstract class, as `Mapping.register(Owner)` does."""
        statements = self._new.summary(owner.path).using(owner.name)
        is_called = any(it.kind == "simple" and "register" in "".join(it.uses.calls) for it in statements)
        return is_called or any(is_decorated(binding, "register") for binding in owner.bindings)


def _have_one_body(old: Definition, new: Definition) -> bool:
    """Where there is no code, as in a stub or an abstract method, the annotation is all that is promised."""
    if all(map(is_filler, old.body)) or is_unimplemented(old.body):
        return False
    return code_of(ast.Module(old.body, [])) == code_of(ast.Module(new.body, []))


def _title(base: Ancestor) -> str:
    """`NamedTuple` is no class at run time, and `tuple` is."""
    standard = standard_class(base) if isinstance(base, Outside) else None
    return standard.__name__ if standard and standard.__module__ == "builtins" else base.dotted


def _parameters(module: str, function: Header) -> dict[str, Typed]:
    parts = zip(function.signature, function.annotations, function.defaults, strict=True)
    return {
        parameter.name: Typed(module, annotation, parse_expression(default))
        for parameter, annotation, default in parts
        if "*" not in parameter.kind and parameter.name not in ("self", "cls")
    }


def _field(index: Index, member: Definition) -> Typed | None:
    binding = member.bindings[-1]
    if isinstance(binding, Assignment) and (field := field_of(index, member, binding)):
        return Typed(member.module, binding.annotation, field.default)
    return None


def _wrappers(function: Header) -> set[str]:
    """The decorators that may turn what it returns into something else."""
    managers = {each.last for each in function.decorators if "contextmanager" in each.last}
    return {name for name in opaque(function.decorators) | managers if not name.endswith("property")}


def as_written(annotation: str) -> str:
    """Without its layout and quotes. One that is too deep to print stays as it is."""
    with suppress(RecursionError):
        annotation = ast.unparse(parse_expression(annotation) or ast.Constant(None))
    return quoted[1] if (quoted := re.fullmatch("'([^']*)'", annotation)) else annotation


def _are_other_literals(before: ast.expr, after: ast.expr) -> bool:
    """In a stub, `...` stands for any default."""
    try:
        old, new = ast.literal_eval(before), ast.literal_eval(after)
    except (ValueError, TypeError, RecursionError):
        return False
    is_respelled = isinstance(old, list | tuple) and isinstance(new, list | tuple) and [*old] == [*new]
    return old != new and not is_respelled and old is not ... and new is not ...
