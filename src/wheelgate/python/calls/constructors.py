"""How a class is called: by its `__init__`, its `__new__`, or the fields that a library makes one from."""

from typing import Literal

from msgspec.structs import replace

from wheelgate.memo import once_each
from wheelgate.python.calls.fields import DataField, fields_of
from wheelgate.python.index.classes import ancestors_of
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition, Outside
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.model import Class
from wheelgate.python.summary.signatures import Header, Parameter, opaque

Style = Literal["dataclass", "attrs", "pydantic", "struct", "tuple", "dict"]

_SELF = Parameter("self", "positional")
_ATTRS_DECORATORS = frozenset({"s", "attrs", "attributes", "define", "frozen", "mutable", "dataclass"})


@once_each
def constructor_of(index: Index, owner: Definition) -> Definition | None:
    """None if it comes from outside the wheel, or cannot be told."""
    fallback = None
    for ancestor in ancestors_of(index, owner):
        if not isinstance(ancestor, Definition) or (code := ancestor.as_class) is None:
            inherited = record_style(index, owner)
            is_generated = inherited and not (fallback and inherited == "tuple")
            return _generated(index, owner) if is_generated else fallback
        style, flags = _decorated_style(ancestor, code)
        if "__init__" in ancestor.members:
            return ancestor.member("__init__")
        if style and flags.get("init", True):
            return _generated(index, ancestor)
        if "__new__" in ancestor.members:
            fallback = fallback or ancestor.member("__new__")
        if opaque(ancestor.class_decorators) or last_part(ancestor.metaclass) not in ("", "ABCMeta"):
            return fallback
        root = ancestor
    return fallback or _made_up(root, [])


def has_fields(index: Index, owner: Definition) -> bool:
    """Whether the class's annotations become attributes of its instances."""
    code = owner.as_class
    decorated = code and _decorated_style(owner, code)[0]
    return bool(decorated or record_style(index, owner))


def _decorated_style(owner: Definition, code: Class) -> tuple[Style | None, dict[str, bool]]:
    for decorator in owner.class_decorators:
        name, flags = decorator.name, dict(decorator.flags)
        if name.startswith(("attr.", "attrs.")) and last_part(name) in _ATTRS_DECORATORS:
            return "attrs", {"auto_attribs": last_part(name) not in ("s", "attrs", "attributes"), **flags}
        if last_part(name) == "dataclass":
            return "dataclass", flags
    return None, code.flags


def record_style(index: Index, owner: Definition) -> Style | None:
    """By its base from outside: `tuple` for a named tuple, and `dict` for a `TypedDict`."""
    outside = [each.dotted for each in ancestors_of(index, owner) if isinstance(each, Outside)]
    if len(outside) != 1:
        return None
    library, name = outside[0].partition(".")[0], last_part(outside[0])
    if (library, name) == ("pydantic", "BaseModel"):
        return "pydantic"
    if (library, name) == ("msgspec", "Struct"):
        return "struct"
    return "tuple" if name == "NamedTuple" else "dict" if name == "TypedDict" else None


def _generated(index: Index, owner: Definition) -> Definition | None:
    inherited = record_style(index, owner)
    parameters: dict[str, Parameter | None] = {}
    for ancestor in reversed(ancestors_of(index, owner)):
        if not isinstance(ancestor, Definition) or (code := ancestor.as_class) is None:
            continue
        style, flags = _decorated_style(ancestor, code)
        if not (style := style or inherited):
            continue
        keyword_only = flags.get("kw_only", style in ("pydantic", "dict"))
        for field in _fields(fields_of(index, ancestor), style, flags):
            keyword_only |= field.specifier == "KW_ONLY"
            earlier = parameters.get(field.name)
            parameters[field.name] = _parameter(field, style, keyword_only, earlier)
        if style == "tuple":  # Its subclasses add no fields.
            break
    taken = sorted(filter(None, parameters.values()), key=lambda each: each.kind == "keyword")
    # A model ignores unknown keywords unless it is told otherwise.
    collector = [Parameter("data", "**", True)] if inherited in ("pydantic", "dict") else []
    return _made_up(owner, taken + collector)


def _fields(fields: list[DataField], style: Style, flags: dict[str, bool]) -> list[DataField]:
    annotated = [each for each in fields if each.annotated]
    if style == "dict":
        required = {
            each.name for each in annotated if flags.get("total", True) or "Required" in each.qualifiers
        }
        required -= {each.name for each in annotated if "NotRequired" in each.qualifiers}
        return [replace(each, optional=each.name not in required) for each in annotated]
    if style != "attrs" or (flags["auto_attribs"] and len(annotated) == len(fields)):
        return annotated
    return [each for each in fields if each.specifier]


def _parameter(
    field: DataField, style: Style, keyword_only: bool, earlier: Parameter | None
) -> Parameter | None:
    if not field.in_constructor or (style == "pydantic" and (field.aliased or field.name.startswith("_"))):
        return None
    if field.keyword_only is not None:
        keyword_only = field.keyword_only
    # A dataclass finds a default on its bases, and pydantic 1 gives one to whatever may be None.
    implied = field.nullable if style == "pydantic" else bool(earlier and earlier.optional)
    name = field.name.lstrip("_") if style == "attrs" else field.name
    return Parameter(name, "keyword" if keyword_only else "either", field.optional or implied)


def _made_up(owner: Definition, parameters: list[Parameter]) -> Definition:
    return owner.inner("__init__", owner.bindings, Header((_SELF, *parameters)))
