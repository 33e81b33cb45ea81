"""Whether a value of one annotated type is plainly no value of another."""

import ast
from inspect import isabstract
from typing import NamedTuple

from wheelgate.python.index.annotations import ANYTHING, NONE, TypeOption, annotation_of
from wheelgate.python.index.classes import COMPUTED_BASE, ancestors_of, standard_class
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition, Outside
from wheelgate.python.nodes import last_part

Union = tuple[TypeOption, ...]

# Type checkers take the first for the second.
_PROMOTIONS = ((int, float), (int, complex), (float, complex), (bytearray, bytes), (memoryview, bytes))
# Their arguments are the types of their items, which a caller passes in or gets out.
_CONTAINERS = {
    "list",
    "set",
    "frozenset",
    "dict",
    "Sequence",
    "Iterable",
    "Iterator",
    "Mapping",
    "Collection",
}
_INSTANCE_HOOKS = frozenset({"__subclasshook__", "__instancecheck__", "__subclasscheck__"})


class Typed(NamedTuple):
    """An annotation, and the default that goes with it, in `module`."""

    module: str
    annotation: str
    default: ast.expr | None = None


class TypeComparer:
    """Both types are judged by the candidate's classes."""

    def __init__(self, old: Index, new: Index) -> None:
        self._old = old
        self._new = new

    def narrows(self, before: Typed, after: Typed) -> bool:
        old, new = self._unions(before, after)
        return self._has_misfit(old, new)

    def widens(self, before: Typed, after: Typed) -> bool:
        """Nobody uses the result of a function that returned None."""
        old, new = self._unions(before, after)
        concrete = tuple(option for option in new if not self._only_abstracts(option, old))
        return old != (NONE,) and self._has_misfit(concrete, old)

    def differ(self, before: Typed, after: Typed) -> bool:
        """Whether two annotations mean different things, whatever their defaults."""
        old, new = annotation_of(self._old, before[:2]).options, annotation_of(self._new, after[:2]).options
        return old != new and tuple(map(self._in_candidate, old)) != new

    def _only_abstracts(self, option: TypeOption, old: Union) -> bool:
        """`Iterable` for `Generator` promises less of what is most likely the same value."""
        origin = option.origin
        if not (isinstance(origin, Outside) and isabstract(standard_class(origin))):
            return False
        heirs = (each.origin for each in old if each.origin and each.origin != origin)
        return any(self._is_subclass(each, origin) for each in heirs)

    def _unions(self, before: Typed, after: Typed) -> tuple[Union, Union]:
        return tuple(map(self._in_candidate, _union(self._old, before))), _union(self._new, after)

    def _in_candidate(self, option: TypeOption) -> TypeOption:
        origin = option.origin
        if isinstance(origin, Definition):
            now = self._new.resolve(origin.module, origin.name)
            if not (isinstance(now, Definition) and now.as_class):
                return ANYTHING
            origin = now
        arguments = tuple(tuple(map(self._in_candidate, each)) for each in option.arguments)
        return TypeOption(origin, arguments, option.literal)

    def _has_misfit(self, given: Union, taken: Union) -> bool:
        # A class from outside that stood beside an option is no alias that includes it.
        others = [each for each in taken if not (each in given and _is_opaque(each))]
        lost = (option for option in given if option.origin and option not in taken)
        return any(all(self._excludes(other, option) for other in others) for option in lost)

    def _excludes(self, taken: TypeOption, given: TypeOption) -> bool:
        if taken.origin is None or given.origin is None or _is_opaque(taken) or _is_opaque(given):
            return False
        if self._is_subclass(given.origin, taken.origin) is False:
            return True
        if taken.literal:  # A plain `str` that became a list of its choices is only documented better.
            return bool(given.literal) and given.literal != taken.literal
        origins = (given.origin, taken.origin)
        kinds = [standard_class(origin) if isinstance(origin, Outside) else None for origin in origins]
        is_container = all(each and each.__name__ in _CONTAINERS for each in kinds)
        if not is_container or len(given.arguments) != len(taken.arguments):
            return False
        return any(map(self._has_misfit, given.arguments, taken.arguments))

    def _is_subclass(self, given: Definition | Outside, taken: Definition | Outside) -> bool | None:
        ancestors = ancestors_of(self._new, given) if isinstance(given, Definition) else [given]
        if taken.dotted in {each.dotted for each in ancestors}:
            return True
        if COMPUTED_BASE in ancestors:
            return None
        if isinstance(taken, Definition):
            return None if is_structural(self._new, taken) else False
        standard = [standard_class(each) for each in ancestors if isinstance(each, Outside)]
        if (wanted := standard_class(taken)) is None or None in standard or wanted is object:
            return None
        if any(each and (issubclass(each, wanted) or (each, wanted) in _PROMOTIONS) for each in standard):
            return True
        # The wheel's own class may be registered with an abstract one, or just have its methods.
        return None if isinstance(given, Definition) and type(wanted) is not type else False


def is_structural(index: Index, owner: Definition) -> bool:
    """Whether a value may pass for one of its instances without descending from it."""
    code = owner.as_class
    bases = {last_part(owner.qualified(base)) for base in code.bases} if code else set()
    outside = {last_part(each.dotted) for each in ancestors_of(index, owner) if isinstance(each, Outside)}
    metaclass = index.resolve(owner.module, code.metaclass) if code and code.metaclass else None
    hooks = {*owner.members, *(metaclass.members if isinstance(metaclass, Definition) else ())}
    return "Protocol" in bases or bool(outside & {"TypedDict", "?"} or hooks & _INSTANCE_HOOKS)


def _is_opaque(option: TypeOption) -> bool:
    if not isinstance(option.origin, Outside):
        return False
    found = standard_class(option.origin)
    # The classes of `typing` itself, such as `IO`, are not what values descend from.
    return found is None or found.__module__ == "typing"


def _union(index: Index, typed: Typed) -> Union:
    """`x: int = None` takes None too."""
    is_nullable = isinstance(typed.default, ast.Constant) and typed.default.value is None
    return annotation_of(index, (typed.module, typed.annotation)).options + (NONE,) * is_nullable
