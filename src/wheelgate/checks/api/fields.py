"""A class's attributes as dataclasses, attrs, pydantic and their like see them."""

import ast

from msgspec import Struct
from msgspec.structs import replace

from wheelgate.memo import once_each
from wheelgate.python.annotations import NONE, annotation_of
from wheelgate.python.model import Assignment, Function
from wheelgate.python.nodes import flags_of, last_part
from wheelgate.python.resolver import Resolver
from wheelgate.python.signatures import outer_type
from wheelgate.python.targets import Definition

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
def fields_of(resolver: Resolver, owner: Definition) -> list[DataField]:
    fields: dict[str, DataField] = {}
    for binding in owner.as_class.block.bindings if owner.as_class else ():
        is_plain = isinstance(binding, Assignment) and binding.kind not in (
            "amendment",
            "by-product",
            "deletion",
        )
        if (
            is_plain
            and isinstance(binding, Assignment)
            and (field := field_of(resolver, owner.module, binding))
        ):
            fields[binding.name] = field
        for decorator in binding.decorator_names if isinstance(binding, Function) else ():
            name, _, method = decorator.partition(".")
            if method == "default" and name in fields:
                fields[name] = replace(fields[name], optional=True)
    return list(fields.values())


def field_of(resolver: Resolver, module: str, binding: Assignment) -> DataField | None:
    """None for an attribute that no library takes for a field."""
    name, source, annotation, value = (
        binding.name,
        binding.statement.source,
        binding.annotation,
        binding.expression,
    )
    outer = outer_type(annotation, source)
    if outer in ("ClassVar", "TypeAlias"):
        return None
    if outer == "KW_ONLY":
        return DataField(name, True, specifier="KW_ONLY", in_constructor=False)
    calls = [(source.qualified(value.func) or "?", value)] if isinstance(value, ast.Call) else []
    nullable, qualifiers = outer in _NULLABLE, frozenset([outer])
    if value is None:  # An alias of `Annotated` may hold the default.
        meaning = annotation_of(resolver, module, annotation)
        calls, nullable, qualifiers = (
            meaning.metadata,
            nullable or NONE in meaning.options,
            qualifiers | meaning.qualifiers,
        )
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
        annotated=annotation is not None,
        specifier=specifier,
        keyword_only=flags.get("kw_only"),
        in_constructor=flags.get("init", True),
        aliased=any("alias" in (keyword or "") for keyword in given),
        nullable=nullable,
        default=given.get("default") or next(iter(call.args), None),
    )
