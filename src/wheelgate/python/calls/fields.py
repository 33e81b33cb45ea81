"""A class's attributes as dataclasses, attrs, pydantic and their like see them."""

import ast

from msgspec import Struct
from msgspec.structs import replace

from wheelgate.memo import once_each
from wheelgate.python.index.annotations import NONE, annotation_of, outer_type
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition
from wheelgate.python.nodes import dotted, flags_of, last_part
from wheelgate.python.parsing import parse_expression
from wheelgate.python.summary.model import Assignment, Function

_SPECIFIERS = frozenset({"field", "Field", "ib", "attrib", "attr", "PrivateAttr"})
_NULLABLE = ("Optional", "Any")
_DEFAULT_KEYWORDS = frozenset({"default", "default_factory", "factory"})


class DataField(Struct, frozen=True):
    """An attribute as a generated constructor would see it. None leaves the choice to the class."""

    name: str
    optional: bool
    annotated: bool = True
    specifier: str | None = None
    keyword_only: bool | None = None
    in_constructor: bool = True
    aliased: bool = False
    nullable: bool = False
    default: ast.expr | None = None
    qualifiers: frozenset[str] = frozenset()


@once_each
def fields_of(index: Index, owner: Definition) -> list[DataField]:
    fields: dict[str, DataField] = {}
    for binding in owner.as_class.block.bindings if owner.as_class else ():
        is_plain = isinstance(binding, Assignment) and (binding.annotation or binding.callee)
        if is_plain and isinstance(binding, Assignment) and (field := field_of(index, owner, binding)):
            fields[binding.name] = field
        for decorator in binding.decorator_names if isinstance(binding, Function) else ():
            name, _, method = decorator.partition(".")
            if method == "default" and name in fields:
                fields[name] = replace(fields[name], optional=True)
    return list(fields.values())


def field_of(index: Index, place: Definition, binding: Assignment) -> DataField | None:
    """None for an attribute that no library takes for a field."""
    name, annotation, value = binding.name, binding.annotation, parse_expression(binding.value)
    outer = outer_type(place, annotation)
    if outer in ("ClassVar", "TypeAlias"):
        return None
    if outer == "KW_ONLY":
        return DataField(name, True, specifier="KW_ONLY", in_constructor=False)
    calls = [(place.qualified(dotted(value.func) or "?"), value)] if isinstance(value, ast.Call) else []
    nullable, qualifiers = outer in _NULLABLE, frozenset([outer])
    if value is None:  # An alias of `Annotated` may hold the default.
        meaning = annotation_of(index, (place.module, annotation))
        calls, qualifiers = meaning.metadata, qualifiers | meaning.qualifiers
        nullable = nullable or NONE in meaning.options
    specified = [(last_part(called), call) for called, call in calls if last_part(called) in _SPECIFIERS]
    if not specified:
        plain = DataField(name, value is not None, nullable=nullable, default=value, qualifiers=qualifiers)
        return plain if annotation else None
    # Of several, the one with a default counts.
    specifier, call = max(
        specified,
        key=lambda each: bool(each[1].args or _DEFAULT_KEYWORDS & {it.arg for it in each[1].keywords}),
    )
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    defaults = [*call.args[:1], *(given[keyword] for keyword in _DEFAULT_KEYWORDS if keyword in given)]
    flags = flags_of(call.keywords)
    return DataField(
        name,
        optional=None in given or any(getattr(each, "value", None) is not ... for each in defaults),
        annotated=bool(annotation),
        specifier=specifier,
        keyword_only=flags.get("kw_only"),
        in_constructor=flags.get("init", True),
        aliased=any("alias" in (keyword or "") for keyword in given),
        nullable=nullable,
        default=given.get("default") or next(iter(call.args), None),
    )
