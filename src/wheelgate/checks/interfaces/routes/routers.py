"""Applications, routers and blueprints, and the full path of each handler in them."""

from collections.abc import Iterator
from typing import NamedTuple

from wheelgate.checks.interfaces.differences import Doubt, Place
from wheelgate.checks.interfaces.framework import Builder, Framework
from wheelgate.checks.interfaces.natives import Method, decorator, is_text, modelled, place_of
from wheelgate.python.evaluator.values import (
    HOLE,
    UNKNOWN,
    ClassValue,
    Link,
    Native,
    Term,
    Value,
    as_text,
    items_of,
    options_of,
)

VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
WEBSOCKET = "WEBSOCKET"


class Endpoint(Native):
    """`call` registered it. Only FastAPI's own routes take their parameters from the handler's signature."""

    def __init__(self, call: Link, handler: Value, methods: Value, place: Place, *, is_typed: bool) -> None:
        self.path = call.get("path", 0, call.get("rule"))
        self.registration = call
        self.handler = handler
        self.methods = [as_text(each).upper() for each in items_of(methods or _methods_of(handler))]
        self.place = place_of(handler, place)
        self.is_typed = is_typed


class Inclusion(Native):
    """A `mount` keeps its own dependencies. Flask's `url_prefix` replaces the blueprint's own prefix."""

    def __init__(
        self, router: Value, prefix: Value, dependencies: Value = None, how: str = "include"
    ) -> None:
        self.router = router
        self.prefix = prefix
        self.dependencies = items_of(dependencies)
        self.how = how


class Served(NamedTuple):
    path: str
    endpoint: Endpoint
    dependencies: list[Value]
    is_flask: bool


class Router(Builder):
    def __init__(self, framework: Framework, package: str, *, is_app: bool) -> None:
        super().__init__(framework)
        self.package = package
        self.is_app = is_app
        self.entries: list[Value] = []
        self.attributes = {"routes": self.entries, "router": self, "prefix": ""}

    def attribute(self, name: str) -> Value:
        if name in VERBS:
            return Method(lambda call: self._registering(call, [name], is_typed=True))
        return super().attribute(name)

    def on_init(self, call: Link) -> Value:
        if not self.is_app:
            self.attributes["prefix"] = call.get("prefix") or call.get("url_prefix") or ""
        self.attributes["dependencies"] = call.get("dependencies")
        self.entries += items_of(call.get("routes", 0 if call.name == "Router" else None))
        return None

    def on_route(self, call: Link) -> Value:
        return self._registering(call, call.get("methods", 1), is_typed=False)

    def on_api_route(self, call: Link) -> Value:
        return self._registering(call, call.get("methods"), is_typed=True)

    def on_websocket(self, call: Link) -> Value:
        return self._registering(call, [WEBSOCKET], is_typed=True)

    def on_websocket_route(self, call: Link) -> Value:
        return self._registering(call, [WEBSOCKET], is_typed=False)

    def on_add_route(self, call: Link) -> Value:
        handler = call.get("route", 1, call.get("endpoint"))
        return self._add(call, handler, call.get("methods", 2), is_typed=False)

    def on_add_api_route(self, call: Link) -> Value:
        return self._add(call, call.get("endpoint", 1), call.get("methods"), is_typed=True)

    def on_add_websocket_route(self, call: Link) -> Value:
        return self._add(call, call.get("endpoint", 1), [WEBSOCKET], is_typed=False)

    def on_add_api_websocket_route(self, call: Link) -> Value:
        return self._add(call, call.get("endpoint", 1), [WEBSOCKET], is_typed=True)

    def on_add_url_rule(self, call: Link) -> Value:
        return self._add(call, call.get("view_func", 2), call.get("methods"), is_typed=False)

    def on_include_router(self, call: Link) -> Value:
        prefix = HOLE if call.has_unknown_keywords else call.get("prefix", None, "")
        self.entries.append(Inclusion(call.get("router", 0), prefix, call.get("dependencies")))
        return None

    def on_register_blueprint(self, call: Link) -> Value:
        prefix = HOLE if call.has_unknown_keywords else call.get("url_prefix")
        how = "include" if prefix is None else "url_prefix"
        self.entries.append(Inclusion(call.get("blueprint", 0), prefix or "", how=how))
        return None

    def on_mount(self, call: Link) -> Value:
        self.entries.append(Inclusion(call.get("app", 1), call.get("path", 0), how="mount"))
        return None

    def _registering(self, call: Link, methods: Value, *, is_typed: bool) -> Value:
        return decorator(lambda handler: self._add(call, handler, methods, is_typed=is_typed))

    def _add(self, call: Link, handler: Value, methods: Value, *, is_typed: bool) -> Value:
        methods = methods or ([HOLE] if call.has_unknown_keywords else None)
        is_typed = is_typed and self.package == "fastapi"
        self.entries.append(
            Endpoint(call, handler, methods, self.framework.interpreter.site, is_typed=is_typed)
        )
        return handler

    def included(self) -> Iterator["Router"]:
        return (r for each in self.entries for i in modelled(each, Inclusion) for r in _routers_in(i.router))

    def walk(
        self, prefix: str, dependencies: list[Value], above: "frozenset[Router]", *, own_prefix: bool = True
    ) -> Iterator[Served | tuple[str, Doubt]]:
        """Its routes, and its doubts with the prefix under which they may hide routes."""
        prefix = self._joined(prefix, self.attributes["prefix"] if own_prefix else "")
        dependencies = [*dependencies, *items_of(self.attributes.get("dependencies"))]
        yield from ((prefix, each) for each in self.doubts)
        for entry in (option for each in self.entries for option in options_of(each)):
            self.framework.interpreter.spend()
            if isinstance(entry, Endpoint):
                own = [*dependencies, *items_of(entry.registration.get("dependencies"))]
                for path in _known_first(entry.path):
                    yield Served(self._joined(prefix, path), entry, own, self.package == "flask")
            elif not isinstance(entry, Inclusion):
                yield prefix, Doubt("it gets routes at run time")
            else:
                for start in (self._joined(prefix, each) for each in _known_first(entry.prefix)):
                    passed = [] if entry.how == "mount" else [*dependencies, *entry.dependencies]
                    yield from self._walk_into(entry, start, passed, above | {self})

    def _walk_into(
        self, entry: Inclusion, prefix: str, dependencies: list[Value], above: "frozenset[Router]"
    ) -> Iterator[Served | tuple[str, Doubt]]:
        routers = _routers_in(entry.router)
        for router in (each for each in routers if each not in above):
            start = prefix.rstrip("/") if entry.how == "mount" else prefix
            yield from router.walk(start, dependencies, above, own_prefix=entry.how != "url_prefix")
        if routers:
            return
        if self.framework.is_external(entry.router):
            yield prefix, Doubt(f"it includes `{entry.router}`", is_external=True)
        else:
            yield prefix, Doubt("it includes routes that are made at run time")

    def _joined(self, prefix: str, part: Value) -> str:
        text = str(part) if is_text(part) else as_text(part)
        if self.package == "flask" and prefix and text:
            return f"{prefix.rstrip('/')}/{text.lstrip('/')}"
        return prefix + text


def _known_first(path: Value) -> list[Value]:
    """A path that a setting may replace is read as it is without the setting."""
    return [each for each in options_of(path) if is_text(each)] or options_of(path)


def _routers_in(value: Value) -> list[Router]:
    """A mounted application may be wrapped in middleware."""
    wrapped = [each.last.get("app", 0) for each in options_of(value) if isinstance(each, Term)]
    return modelled(value, Router) or [router for each in wrapped for router in modelled(each, Router)]


def _methods_of(handler: Value) -> Value:
    """A class serves the methods that it defines."""
    kind = (
        handler if isinstance(handler, ClassValue) else handler.origin if isinstance(handler, Term) else None
    )
    if kind:
        return kind.get("methods") or [each for each in VERBS if kind.defines(each)] or ["GET"]
    return [UNKNOWN] if isinstance(handler, Term) and handler.last.name == "as_view" else ["GET"]


def construct(framework: Framework, term: Term) -> Value:
    call, place = term.last, framework.interpreter.site
    match call.name:
        case "FastAPI" | "Starlette" | "Flask" | "APIRouter" | "Router" | "Blueprint":
            is_app = call.name in ("FastAPI", "Starlette", "Flask")
            (made := Router(framework, term.root, is_app=is_app)).on_init(call)
            return made
        case "Route" | "APIRoute":
            handler = call.get("endpoint", 1)
            return Endpoint(call, handler, call.get("methods"), place, is_typed=call.name == "APIRoute")
        case "WebSocketRoute":
            return Endpoint(call, call.get("endpoint", 1), [WEBSOCKET], place, is_typed=False)
        case "Mount":
            inner = call.get("app", 1) or construct(
                framework, Term(term.root, (Link("Router", (call.get("routes", 2),), {}),))
            )
            return Inclusion(inner, call.get("path", 0), how="mount")
    return term
