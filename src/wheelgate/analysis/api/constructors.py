"""How a class is called: by its `__init__`, its `__new__`, or the fields that a library makes one from."""

from typing import Literal

from wheelgate.analysis.api.classes import Ancestor, lineage, own_member
from wheelgate.analysis.api.decorators import opaque
from wheelgate.analysis.api.expressions import last_part
from wheelgate.analysis.api.facts import Class, Field, Function, Parameter
from wheelgate.analysis.api.resolver import Resolver
from wheelgate.analysis.api.targets import Definition, Outside

Style = Literal["dataclass", "attrs", "pydantic", "record"]

_SELF = Parameter("self", "positional")
_ATTRS_DECORATORS = frozenset({"s", "attrs", "attributes", "define", "frozen", "mutable", "dataclass"})


def constructor_of(resolver: Resolver, owner: Definition) -> Definition | None:
    """None if it comes from outside the wheel, or cannot be told."""
    ancestors = lineage(resolver, owner)
    fallback = None
    for ancestor in ancestors:
        if not isinstance(ancestor, Definition) or (facts := ancestor.as_class) is None:
            return _generated(resolver, owner) if _inherited_style(ancestors) else fallback
        style, flags = _decorated_style(resolver, ancestor, facts)
        if "__init__" in facts.members:
            return own_member(ancestor, "__init__")
        if style and flags.get("init", True):
            return _generated(resolver, ancestor)
        if "__new__" in facts.members:
            fallback = fallback or own_member(ancestor, "__new__")
        if opaque(facts.decorators) or last_part(facts.metaclass) not in ("", "ABCMeta"):
            return fallback
        root = ancestor
    return fallback or _made_up(root, [])


def has_fields(resolver: Resolver, owner: Definition) -> bool:
    """Whether the class's annotations become attributes of its instances."""
    facts = owner.as_class
    decorated = facts and _decorated_style(resolver, owner, facts)[0]
    return bool(decorated or _inherited_style(lineage(resolver, owner)))


def _decorated_style(
    resolver: Resolver, owner: Definition, facts: Class
) -> tuple[Style | None, dict[str, bool]]:
    for decorator in facts.decorators:
        target = resolver.evaluate(owner.module, decorator.name)
        name = target.dotted if isinstance(target, Outside) else decorator.name
        flags = dict(decorator.flags)
        if name.startswith(("attr.", "attrs.")) and last_part(name) in _ATTRS_DECORATORS:
            return "attrs", {"auto_attribs": last_part(name) not in ("s", "attrs", "attributes"), **flags}
        if last_part(name) == "dataclass":
            return "dataclass", flags
    return None, dict(facts.flags)


def _inherited_style(ancestors: list[Ancestor]) -> Style | None:
    outside = [each.dotted for each in ancestors if isinstance(each, Outside)]
    if len(outside) != 1:
        return None
    library, name = outside[0].partition(".")[0], last_part(outside[0])
    if (library, name) == ("pydantic", "BaseModel"):
        return "pydantic"
    return "record" if name == "NamedTuple" or (library, name) == ("msgspec", "Struct") else None


def _generated(resolver: Resolver, owner: Definition) -> Definition | None:
    ancestors = lineage(resolver, owner)
    inherited = _inherited_style(ancestors)
    parameters: dict[str, Parameter | None] = {}
    for ancestor in reversed(ancestors):
        if not isinstance(ancestor, Definition) or (facts := ancestor.as_class) is None:
            continue
        style, flags = _decorated_style(resolver, ancestor, facts)
        if not (style := style or inherited):
            continue
        keyword_only = flags.get("kw_only", style == "pydantic")
        for field in _fields(facts, style, flags):
            keyword_only |= field.specifier == "KW_ONLY"
            earlier = parameters.get(field.name)
            parameters[field.name] = _parameter(field, style, keyword_only, earlier)
    taken = sorted(filter(None, parameters.values()), key=lambda each: each.kind == "keyword")
    # A model ignores unknown keywords unless it is told otherwise.
    return _made_up(owner, [*taken, Parameter("data", "**", True)] if inherited == "pydantic" else taken)


def _fields(facts: Class, style: Style, flags: dict[str, bool]) -> list[Field]:
    annotated = [each for each in facts.fields if each.annotated]
    if style != "attrs":
        return annotated
    if flags["auto_attribs"] and len(annotated) == len(facts.fields):
        return annotated
    return [each for each in facts.fields if each.specifier]


def _parameter(field: Field, style: Style, keyword_only: bool, earlier: Parameter | None) -> Parameter | None:
    if not field.in_constructor or (style == "pydantic" and (field.aliased or field.name.startswith("_"))):
        return None
    if field.keyword_only is not None:
        keyword_only = field.keyword_only
    # A dataclass finds a default on its bases, and pydantic 1 gives one to whatever may be None.
    implied = field.nullable if style == "pydantic" else bool(earlier and earlier.optional)
    name = field.name.lstrip("_") if style == "attrs" else field.name
    return Parameter(name, "keyword" if keyword_only else "either", field.optional or implied)


def _made_up(owner: Definition, parameters: list[Parameter]) -> Definition:
    made = Function((_SELF, *parameters), generated=True)
    return Definition(owner.module, f"{owner.name}.__init__", owner.path, (made,))
