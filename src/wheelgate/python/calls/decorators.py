"""What a decorator, known by its name alone, does to the way a function is called."""

import re

from wheelgate.python.index.targets import Definition
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.signatures import TRANSPARENT, Decorator

# Their functions are called by a framework, which reads the signature to know what to pass.
_FRAMEWORK = frozenset(
    {"command", "group", "option", "argument", "pass_context", "pass_obj", "result_callback"}
    | {"route", "api_route", "websocket", "websocket_route", "middleware", "on_event", "api_view"}
    | {"errorhandler", "exception_handler", "before_request", "after_request", "teardown_request"}
    | {"fixture", "yield_fixture", "hookimpl", "receiver", "listens_for"}
    | {"validator", "root_validator", "field_validator", "model_validator", "field_serializer"}
)
# Common words, which only count as methods that are called: `@app.get("/")`.
_FRAMEWORK_METHODS = frozenset({"get", "post", "put", "patch", "delete", "head", "options", "callback"})
_PROPERTIES = frozenset({"reify", "declared_attr", "cache_readonly", "lazy_attribute", "computed_field"})
_ADAPTER = r"(?i)deprecat|renam|alias|legacy|compat|positional|keyword|kwarg|remov|delet"


def is_property_maker(name: str) -> bool:
    last = name.rpartition(".")[2]
    return last.lower().endswith("property") or last in _PROPERTIES or last in ("setter", "getter")


def is_framework_hook(definition: Definition) -> bool:
    """By a decorator, or by a default such as `Depends(…)`."""
    headers = definition.functions
    called = (text.partition("(")[0].strip() for header in headers for text in header.defaults if "(" in text)
    return any(
        each.last in _FRAMEWORK
        or each.last.endswith(("_command", "_route", "_fixture"))
        or each.name.startswith(("click.", "typer."))
        or (each.called and "." in each.name and each.last in _FRAMEWORK_METHODS)
        for header in headers
        for each in header.decorators
    ) or any(
        last_part(name) in ("Depends", "Security") or name in ("typer.Option", "typer.Argument")
        for name in map(definition.qualified, called)
    )


def adapts(decorator: Decorator, changed: set[str]) -> bool:
    """Whether a new decorator looks like a shim that keeps old calls working, given the changed parameters."""
    return bool(decorator.words & changed) or is_adapter(decorator.last)


def is_adapter(name: str) -> bool:
    return name not in TRANSPARENT and re.search(_ADAPTER, name) is not None
