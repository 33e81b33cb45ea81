"""The JSON that a type annotation stands for, as pydantic validates and writes it."""

import ast
import re
from dataclasses import dataclass, field, replace

from wheelgate.checks.interfaces.annotations import Declared, bare, generic, known, values_of
from wheelgate.memo import once_each
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.values import (
    ELLIPSIS,
    UNKNOWN,
    ClassValue,
    Closure,
    Link,
    Scope,
    Term,
    Value,
    is_text,
    items_of,
)

LIMITS = ("gt", "ge", "lt", "le", "min_length", "max_length", "pattern", "regex")
_KINDS = {
    **dict.fromkeys(("str", "StrictStr", "constr", "bytes", "Path", "SecretStr"), "string"),
    **dict.fromkeys(("int", "StrictInt", "conint", "PositiveInt", "NonNegativeInt"), "integer"),
    **dict.fromkeys(("float", "StrictFloat", "confloat", "Decimal", "PositiveFloat"), "number"),
    **dict.fromkeys(("bool", "StrictBool"), "boolean"),
    **dict.fromkeys(("list", "List", "Sequence", "set", "Set", "frozenset", "FrozenSet", "conlist"), "array"),
    **dict.fromkeys(("dict", "Dict", "Mapping"), "mapping"),
    **dict.fromkeys(("Any", "object", "JsonValue"), "any"),
    "UploadFile": "file",
}
_FORMATS = ("UUID", "datetime", "date", "EmailStr", "HttpUrl", "AnyUrl")
_IMPLIED_LIMITS: dict[str, dict[str, Value]] = {
    "PositiveInt": {"gt": 0},
    "PositiveFloat": {"gt": 0},
    "NonNegativeInt": {"ge": 0},
}
_CONSTRAINTS = {
    "Gt": "gt",
    "Ge": "ge",
    "Lt": "lt",
    "Le": "le",
    "MinLen": "min_length",
    "MaxLen": "max_length",
}
# FastAPI's markers, which are subclasses of pydantic's `Field`, and what each makes of a parameter.
PLACES = {
    "Query": "query parameter",
    "Header": "header",
    "Cookie": "cookie",
    "Path": "path parameter",
    "Form": "form field",
    "File": "form field",
    "Body": "body field",
}
_FIELDS = ("Field", *PLACES)
_MODELS = ("BaseModel", "SQLModel", "GenericModel", "TypedDict")
_INERT_BASES = (*_MODELS, "Generic", "ABC", "object")
_BY_NAME = ("populate_by_name", "validate_by_name", "allow_population_by_field_name")
_NAMING = ("alias_generator", *_BY_NAME)
_MAX_DEPTH = 20


@dataclass(eq=False)
class Member:
    """A field or a request's parameter. It is read under any of `names`, and written as `written`."""

    title: str
    names: tuple[str, ...]
    shape: "Shape"
    is_required: bool | None
    written: str | None = None
    # What the code calls it.
    variable: str = ""


@dataclass(eq=False)
class Shape:
    """`parts` are the alternatives of a union, or the one kind of item in an array or a mapping."""

    kind: str
    # That of a model, or of a string's format.
    name: str = ""
    parts: "list[Shape]" = field(default_factory=list)
    values: frozenset[str | int | float | None] | None = None
    limits: dict[str, Value] = field(default_factory=dict)
    members: list[Member] = field(default_factory=list)
    forbids_extras: bool = False
    keeps_extras: bool = False
    # It may have members that we do not see.
    is_partial: bool = False
    # Its own code rewrites the input before that is validated.
    is_preprocessed: bool = False

    @property
    def identity(self) -> object:
        """Equal for two readings of one type."""
        parts = (part.identity for part in self.parts)
        return self if self.kind == "object" else (self.kind, self.name, self.values, *parts)

    @property
    def alternatives(self) -> "list[Shape]":
        return self.parts if self.kind == "union" else [self]


class Shapes:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._models: dict[tuple[object, ...], Shape] = {}
        # What the type variables of the model that is being read stand for.
        self._variables: dict[Value, Shape] = {}
        self._members: dict[tuple[object, ...], Member] = {}
        self._depth = 0

    def declared(self, declared: Declared) -> Shape:
        return self._limited(self.of(declared.type, declared.scope), (*declared.metadata, declared.default))

    def of(self, written: Value, scope: Scope) -> Shape:
        """An alias in quotes may hold itself."""
        self._interpreter.spend(10)
        value, metadata = bare(self._interpreter, written, scope)
        if self._depth > _MAX_DEPTH or (isinstance(written, str) and self._depth > _MAX_DEPTH // 5):
            return Shape("unknown")
        self._depth += 1
        try:
            return self._limited(self._plain(value, scope), metadata)
        finally:
            self._depth -= 1

    def _plain(self, value: Value, scope: Scope) -> Shape:
        name, inner = generic(value)
        if value is None:
            return Shape("null")
        if isinstance(value, ClassValue):
            return self._class(value, [self.of(each, scope) for each in value.arguments])
        if name == "TypeVar":
            return self._variables.get(value, Shape("unknown"))
        if name in ("Optional", "Union"):
            parts = [self.of(each, scope) for each in (*inner, *[None] * (name == "Optional"))]
            return Shape("union", parts=[each for part in parts for each in part.alternatives])
        if name == "Literal":
            return _one_of(known([*inner]))
        if name in _FORMATS:
            return Shape("string", name)
        made = Shape(_KINDS.get(name, "unknown"), limits=dict(_IMPLIED_LIMITS.get(name, {})))
        if made.kind in ("array", "mapping"):
            made.parts = [
                self.of(inner[-1], scope) if inner else Shape("unknown" if name == "conlist" else "any")
            ]
        return self._limited(made, (value,))

    def _limited(self, shape: Shape, markers: tuple[Value, ...]) -> Shape:
        limits: dict[str, Value] = {}
        for call in (each.last for each in markers if isinstance(each, Term) and each.last.is_call):
            if call.name in ("BeforeValidator", "PlainValidator", "WrapValidator"):
                return Shape("unknown")
            limits |= {name: value for name, value in (call.kwargs or {}).items() if name in LIMITS}
            limits |= {_CONSTRAINTS[call.name]: call.get("", 0, UNKNOWN)} if call.name in _CONSTRAINTS else {}
        if not limits:
            return shape
        parts = [
            e if e.kind in ("null", "object") else replace(e, limits=e.limits | limits)
            for e in shape.alternatives
        ]
        return parts[0] if len(parts) == 1 else Shape("union", parts=parts)

    def _class(self, kind: ClassValue, arguments: list[Shape]) -> Shape:
        if (identity := (kind.scope, *(each.identity for each in arguments))) in self._models:
            return self._models[identity]
        if kind.members is not None:
            return self._models.setdefault(identity, _one_of(values_of(kind)))
        bases = {generic(each)[0] for each in kind.foreign}
        if "RootModel" in bases or "__root__" in kind.scope.annotated():
            return Shape("unknown")
        fields = self.fields_of(kind)
        if not fields and bases.isdisjoint(_MODELS):
            return Shape("unknown")
        made = self._models[identity] = Shape("object", kind.name, is_partial=not bases <= {*_INERT_BASES})
        config, outer = _config(kind), (self._depth, self._variables)
        variables = next((inner for name, inner in map(generic, kind.foreign) if name == "Generic"), ())
        named = (each for each in variables if isinstance(each, Term))
        self._depth, self._variables = 0, dict(zip(named, arguments, strict=False))
        extra = config.get("extra"), generic(config.get("extra"))[0]
        made.forbids_extras, made.keeps_extras = "forbid" in extra, "allow" in extra
        for name, (owner, declared) in fields.items():
            # An inherited field is the same field, unless the subclass reads it in another way.
            key = (owner, name, *arguments, *(id(config.get(each)) for each in _NAMING))
            member = self._members.get(key) or self._member(f"{owner.name}.{name}", declared, config)
            self._members[key] = member
            if "TypedDict" in bases:
                wrapper = generic(self._annotation(owner, name))[0]
                is_total = owner.keywords.get("total") is not False
                member.is_required = wrapper == "Required" or (is_total and wrapper != "NotRequired")
            made.is_partial |= not member.names
            made.members += [member] if member.names else []
        self._depth, self._variables = outer
        self._add_methods(made, kind, fields)
        return made

    def fields_of(self, kind: ClassValue) -> dict[str, tuple[ClassValue, Declared]]:
        return {e.name: (owner, e) for owner in reversed(_field_order(kind)) for e in self._fields(owner)}

    def _annotation(self, owner: ClassValue, name: str) -> Value:
        """In `date: date = None`, the type is not the field."""
        scope, annotations = owner.scope, owner.scope.annotated()
        node = annotations[name]
        is_shadowed = any(isinstance(each, ast.Name) and each.id in annotations for each in ast.walk(node))
        return self._interpreter.evaluate(node, (is_shadowed and scope.parent) or scope)

    @once_each
    def _fields(self, owner: ClassValue) -> list[Declared]:
        scope, found = owner.scope, []
        for name in (each for each in scope.annotated() if each[:1] != "_" and each != "model_config"):
            value, metadata = bare(self._interpreter, self._annotation(owner, name), scope)
            if generic(value)[0] != "ClassVar":
                found.append(Declared(name, value, metadata, scope.get(name, ELLIPSIS), scope))
        return found

    def _member(self, title: str, declared: Declared, config: dict[str, Value]) -> Member:
        settings = {k: v for call in declared.markers(*_FIELDS)[::-1] for k, v in (call.kwargs or {}).items()}
        alias = settings.get("alias") or self._generated(config.get("alias_generator"), declared.name)
        names = names_in(settings.get("validation_alias") or alias)
        if any(map(config.get, _BY_NAME)):
            names.append(declared.name)
        written = settings.get("serialization_alias") or alias
        return Member(
            title,
            tuple(map(str, names)) if all(map(is_text, names)) else (),
            self.declared(declared),
            declared.is_required(*_FIELDS, "field"),
            None if settings.get("exclude") is True else written if is_text(written) else declared.name,
            declared.name,
        )

    def _generated(self, generator: Value, name: str) -> Value:
        """One that cannot be followed is most likely for camel case, and is the same in both wheels."""
        if generator is None:
            return name
        alias = self._interpreter.call(generator, (name,), {}) if isinstance(generator, Closure) else None
        if is_text(alias):
            return alias
        start = "^|" if generic(generator)[0] == "to_pascal" else ""
        return re.sub(f"(?:{start}_)([a-z0-9])", lambda found: found[1].upper(), name)

    def _add_methods(
        self, made: Shape, kind: ClassValue, fields: dict[str, tuple[ClassValue, Declared]]
    ) -> None:
        for scope in (each.scope for each in kind.lineage):
            for name in (each for each in scope.own_names() if each not in fields):
                if not isinstance(method := scope.get(name), Closure):
                    continue
                if method.is_decorated("computed_field"):
                    made.members.append(Member(f"{kind.name}.{name}", (), Shape("unknown"), False, name))
                made.is_preprocessed |= any(map(_runs_before, getattr(method.node, "decorator_list", ())))


def names_in(alias: Value) -> list[Value]:
    return list(alias.last.args) if isinstance(alias, Term) and alias.last.name == "AliasChoices" else [alias]


def _field_order(kind: ClassValue) -> list[ClassValue]:
    """pydantic takes a field from the first base that has or inherits it, unlike Python with a method."""
    order: dict[ClassValue, None] = {}
    pending = [kind]
    while pending:
        if (owner := pending.pop()) not in order:
            order[owner] = None
            pending += reversed(owner.bases)
    return list(order)


def _runs_before(decorator: ast.expr) -> bool:
    given = {(each.arg, getattr(each.value, "value", None)) for each in getattr(decorator, "keywords", ())}
    return not given.isdisjoint({("mode", "before"), ("mode", "wrap"), ("mode", "plain"), ("pre", True)})


def _config(kind: ClassValue) -> dict[str, Value]:
    config: dict[str, Value] = {}
    for owner in reversed(_field_order(kind)):
        given = owner.scope.get("model_config") or owner.scope.get("Config")
        if isinstance(given, ClassValue):
            config |= {name: given.get(name) for each in given.lineage for name in each.scope.own_names()}
        elif isinstance(given, dict):
            config |= {str(name): value for name, value in given.items()}
        elif isinstance(given, Term):
            config |= given.last.kwargs or {}
        config |= owner.keywords
    return config


def _one_of(values: frozenset[str | int | float | None] | None) -> Shape:
    if values is None:
        return Shape("unknown")
    kinds = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
    parts = [
        Shape(name, values=own)
        for kind, name in kinds.items()
        if (own := frozenset(each for each in values if type(each) is kind))
    ]
    return parts[0] if len(parts) == 1 else Shape("union", parts=parts)


def without(shape: Shape, call: Link) -> Shape:
    """A reply, less what the route leaves out of it."""
    kept, dropped = call.get("response_model_include"), items_of(call.get("response_model_exclude"))
    if kept is None and not dropped:
        return shape
    if not all(map(is_text, (*items_of(kept), *dropped))):
        return Shape("unknown")
    members = [
        e for e in shape.members if e.written not in dropped and (kept is None or e.written in items_of(kept))
    ]
    return replace(shape, members=members)
