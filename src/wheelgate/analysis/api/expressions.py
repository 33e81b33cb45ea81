"""Turns single pieces of syntax into facts: names, parameters, decorators, values and fields."""

import ast

from wheelgate.analysis.api.facts import Decorator, Field, Function, Parameter, Signature, Value

_LITERALS = (ast.JoinedStr, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp)
_AWAITABLES = ("Awaitable", "Coroutine", "Future", "Task", "Deferred", "Async")
_INJECTORS = frozenset({"Depends", "Security", "typer.Option", "typer.Argument", "fastapi.Depends"})
_FIELD_SPECIFIERS = frozenset({"field", "Field", "ib", "attrib", "attr", "PrivateAttr"})
_NULLABLE = ("Optional", "Any")
_DEFAULT_KEYWORDS = frozenset({"default", "default_factory", "factory"})


def dotted(node: ast.expr | None) -> str | None:
    """`a.b.c`, or None for any other expression."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else None


def last_part(name: str | None) -> str:
    return (name or "").rpartition(".")[2]


def string_of(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def unsubscripted(node: ast.expr) -> ast.expr:
    return node.value if isinstance(node, ast.Subscript) else node


def flags_of(keywords: list[ast.keyword]) -> tuple[tuple[str, bool], ...]:
    """The keyword arguments that are plainly True or False."""
    return tuple(
        (keyword.arg, keyword.value.value)
        for keyword in keywords
        if keyword.arg and isinstance(keyword.value, ast.Constant) and isinstance(keyword.value.value, bool)
    )


def signature_of(arguments: ast.arguments) -> Signature:
    positional = [*arguments.posonlyargs, *arguments.args]
    first_optional = len(positional) - len(arguments.defaults)
    parameters = [
        Parameter(each.arg, "positional" if n < len(arguments.posonlyargs) else "either", n >= first_optional)
        for n, each in enumerate(positional)
    ]
    if arguments.vararg:
        parameters.append(Parameter(arguments.vararg.arg, "*", True))
    for each, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        parameters.append(Parameter(each.arg, "keyword", default is not None))
    if arguments.kwarg:
        parameters.append(Parameter(arguments.kwarg.arg, "**", True))
    return tuple(parameters)


def decorator_of(node: ast.expr) -> Decorator:
    if not isinstance(node, ast.Call):
        return Decorator(dotted(node) or "?")
    words = (each.arg if isinstance(each, ast.keyword) else string_of(each) for each in ast.walk(node))
    return Decorator(dotted(node.func) or "?", True, frozenset(filter(None, words)), flags_of(node.keywords))


def function_of(node: ast.FunctionDef | ast.AsyncFunctionDef) -> Function:
    defaults = [*node.args.defaults, *node.args.kw_defaults]
    returned = _outer_type(node.returns)
    return Function(
        signature_of(node.args),
        is_async=isinstance(node, ast.AsyncFunctionDef),
        returns_awaitable=any(word in returned for word in _AWAITABLES),
        injected=any(isinstance(each, ast.Call) and dotted(each.func) in _INJECTORS for each in defaults),
        decorators=tuple(map(decorator_of, node.decorator_list)),
    )


def value_of(node: ast.expr) -> Value | Function:
    if isinstance(node, ast.Lambda):
        return Function(signature_of(node.args))
    if isinstance(node, ast.Call):
        return Value(callee=dotted(node.func) or "?")
    # None and `...` hold the place of something that is set later.
    is_constant = isinstance(node, ast.Constant) and node.value not in (None, ...)
    if is_constant or isinstance(node, _LITERALS):
        return Value(form="literal")
    return Value(alias=dotted(node))


def filler_in(call: ast.Call) -> str | None:
    """How a call may bind names in the module or class body that makes it."""
    match call:
        case ast.Call(ast.Name("exec"), [_] | [_, ast.Call()]):
            return "`exec`"
        case ast.Call(ast.Name("locals" | "vars" as name), []):
            return f"`{name}()`"
        case ast.Call(ast.Attribute(ast.Call() as inner, "update" | "setdefault")):
            return filler_in(inner)
    for argument in [*call.args, *(keyword.value for keyword in call.keywords)]:
        if dotted(argument) == "__name__":
            return "a call that is given `__name__`"
        if (
            isinstance(argument, ast.Call)
            and dotted(argument.func) in ("locals", "vars")
            and not argument.args
        ):
            return filler_in(argument)
    return None


def is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(left, [ast.Eq()], [right]):
            return {dotted(each) or string_of(each) for each in (left, right)} == {"__name__", "__main__"}
    return False


def picks_old_version(test: ast.expr) -> bool | None:
    """Whether a test holds for old versions of Python or a library. None if it is about something else."""
    match test:
        case ast.Compare(left, [operator], [right]) if (
            "version" in (dotted(unsubscripted(left)) or "").lower()
        ):
            if isinstance(operator, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
                return isinstance(operator, ast.Lt | ast.LtE)
            return (
                {2: True, 3: False}.get(getattr(right, "value", 0)) if isinstance(operator, ast.Eq) else None
            )
    return {"PY2": True, "PY3": False}.get(last_part(dotted(test)))


def field_of(name: str, annotation: ast.expr | None, value: ast.expr | None) -> Field | None:
    """None for an attribute that no library takes for a field."""
    outer = _outer_type(annotation)
    if outer in ("ClassVar", "TypeAlias"):
        return None
    if outer == "KW_ONLY":
        return Field(name, True, specifier="KW_ONLY", in_constructor=False)
    call = value if isinstance(value, ast.Call) else None
    if value is None and annotation and outer == "Annotated":
        call = next((each for each in ast.walk(annotation) if isinstance(each, ast.Call)), None)
    if call is None or (specifier := last_part(dotted(call.func))) not in _FIELD_SPECIFIERS:
        return Field(name, value is not None, nullable=outer in _NULLABLE) if annotation else None
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    defaults = [*call.args[:1], *(given[keyword] for keyword in _DEFAULT_KEYWORDS if keyword in given)]
    flags = dict(flags_of(call.keywords))
    return Field(
        name,
        optional=None in given or any(getattr(each, "value", None) is not ... for each in defaults),
        annotated=annotation is not None,
        specifier=specifier,
        keyword_only=flags.get("kw_only"),
        in_constructor=flags.get("init", True),
        aliased=any("alias" in (keyword or "") for keyword in given),
        nullable=outer in _NULLABLE,
    )


def is_callable_type(annotation: ast.expr | None) -> bool:
    return _outer_type(annotation) == "Callable"


def _outer_type(annotation: ast.expr | None) -> str:
    """`ClassVar` for `typing.ClassVar[int]`, quoted or not."""
    if annotation is None:
        return ""
    quoted = string_of(annotation)
    return last_part(quoted.partition("[")[0] if quoted else dotted(unsubscripted(annotation)))
