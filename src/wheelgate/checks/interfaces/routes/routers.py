"""Applications, routers and blueprints, and the full path of each handler in them."""

from collections.abc import Iterator
from typing import NamedTuple

from wheelgate.checks.interfaces.differences import Doubt, Place
from wheelgate.checks.interfaces.framework import Builder, Framework
from wheelgate.checks.interfaces.natives import Method, decorator, modelled, place_of
from wheelgate.python.evaluator.operations import truth
from wheelgate.python.evaluator.values import (
    HOLE,
    UNKNOWN,
    Closure,
    Link,
    Native,
    Term,
    Value,
    as_text,
    class_of,
    is_text,
    items_of,
    options_of,
)

VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
WEBSOCKET = "WEBSOCKET"
# Stands for a mount, which takes every method under its path.
MOUNT = "MOUNT"


class RouterEntry(Native):
    """One item of a router's list. The router fills in these as it adds the item."""

    is_conditional = False
    # The run and the module that added it. Only within one of these is our order the program's.
    step: tuple[int, str] | None = None
    site: Place | None = None
    # Flask's `url_map.strict_slashes` at that time.
    strict_slashes: Value = True


class Endpoint(RouterEntry):
    """`call` registered it. Only FastAPI's own routes take their parameters from the handler's signature."""

    def __init__(self, call: Link, handler: Value, methods: Value, place: Place, *, is_typed: bool) -> None:
        self.path = call.get("path", 0, call.get("rule"))
        self.is_conditional = len(options_of(self.path)) > 1
        self.registration = call
        self.handler = handler
        self.methods = [as_text(each).upper() for each in items_of(methods or _methods_of(handler))]
        self.place = place_of(handler, place)
        self.name = handler.name if isinstance(handler, Closure) else ""
        self.is_typed = is_typed


class Inclusion(RouterEntry):
    """A `mount` keeps its own dependencies. Flask's `url_prefix` replaces the blueprint's own prefix."""

    def __init__(
        self, router: Value, prefix: Value, dependencies: Value = None, how: str = "include"
    ) -> None:
        self.router = router
        self.prefix = prefix
        self.dependencies = items_of(dependencies)
        self.how = how
        self.is_conditional = len(options_of(router)) > 1 or len(options_of(prefix)) > 1


class Inherited(NamedTuple):
    """What an entry takes from the routers and inclusions that lead to it."""

    prefix: str = ""
    dependencies: tuple[Value, ...] = ()
    routers: "frozenset[Router]" = frozenset()
    redirect_slashes: Value = True
    strict_slashes: Value = True
    # The entries that lead to it, the application's first.
    trail: tuple[RouterEntry, ...] = ()


class Served(NamedTuple):
    """`takes_other_slash` is whether it is also reached with its last slash added or dropped, if known."""

    path: str
    endpoint: Endpoint
    inherited: Inherited
    is_flask: bool
    takes_other_slash: bool | None

    @property
    def is_conditional(self) -> bool:
        return any(each.is_conditional for each in self.inherited.trail)

    @property
    def is_mounted(self) -> bool:
        return any(isinstance(each, Inclusion) and each.how == "mount" for each in self.inherited.trail)

    @property
    def dependencies(self) -> list[Value]:
        return [*self.inherited.dependencies, *items_of(self.endpoint.registration.get("dependencies"))]


class Router(Builder):
    def __init__(self, framework: Framework, package: str, *, is_app: bool) -> None:
        super().__init__(framework)
        self.package = package
        self.is_app = is_app
        self.entries: list[Value] = []
        # Code that takes hold of the list may sort it, and a class of routes may pass a request on.
        self.is_rearranged = False
        self._url_map = Builder(framework)
        self.attributes = {"routes": self.entries, "router": self, "prefix": "", "url_map": self._url_map}

    def attribute(self, name: str) -> Value:
        self.is_rearranged |= name == "routes"
        if name in VERBS:
            return Method(lambda call: self._registering(call, [name], is_typed=True))
        return super().attribute(name)

    def on_init(self, call: Link) -> Value:
        if not self.is_app:
            self.attributes["prefix"] = call.get("prefix") or call.get("url_prefix") or ""
        self.attributes["dependencies"] = call.get("dependencies")
        redirects = UNKNOWN if call.has_unknown_keywords else True
        self.attributes["redirect_slashes"] = call.get("redirect_slashes", None, redirects)
        routes = call.get("routes", 0 if call.name == "Router" else None)
        self.is_rearranged |= len(options_of(routes)) > 1 or call.get("route_class") is not None
        self.entries += items_of(routes)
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
        self._append(Inclusion(call.get("router", 0), prefix, call.get("dependencies")))
        return None

    def on_register_blueprint(self, call: Link) -> Value:
        prefix = HOLE if call.has_unknown_keywords else call.get("url_prefix")
        how = "include" if prefix is None else "url_prefix"
        self._append(Inclusion(call.get("blueprint", 0), prefix or "", how=how))
        return None

    def on_mount(self, call: Link) -> Value:
        self._append(Inclusion(call.get("app", 1), call.get("path", 0), how="mount"))
        return None

    def _registering(self, call: Link, methods: Value, *, is_typed: bool) -> Value:
        return decorator(lambda handler: self._add(call, handler, methods, is_typed=is_typed))

    def _add(self, call: Link, handler: Value, methods: Value, *, is_typed: bool) -> Value:
        methods = methods or ([HOLE] if call.has_unknown_keywords else None)
        is_typed = is_typed and self.package == "fastapi"
        self._append(Endpoint(call, handler, methods, self.framework.interpreter.site, is_typed=is_typed))
        return handler

    def _append(self, entry: RouterEntry) -> None:
        interpreter = self.framework.interpreter
        entry.is_conditional |= interpreter.open_branches > 0
        entry.step, entry.site = (self.framework.runs, interpreter.running_module), interpreter.site
        entry.strict_slashes = self._url_map.attributes.get("strict_slashes", True)
        self.entries.append(entry)

    def included(self) -> Iterator["Router"]:
        return (r for each in self.entries for i in modelled(each, Inclusion) for r in _routers_in(i.router))

    def walk(self, above: Inherited, how: str) -> Iterator[Served | tuple[str, Doubt]]:
        """Its routes in order, and its doubts with the prefix under which they may hide routes."""
        prefix = self._joined(above.prefix, "" if how == "url_prefix" else self.attributes["prefix"])
        dependencies = (*above.dependencies, *items_of(self.attributes.get("dependencies")))
        above = above._replace(prefix=prefix, dependencies=dependencies, routers=above.routers | {self})
        if self.is_app or how == "mount":  # An included router's own setting has no effect.
            above = above._replace(redirect_slashes=self.attributes["redirect_slashes"])
        yield from ((prefix, each) for each in self.doubts)
        for entry in (option for each in self.entries for option in options_of(each)):
            self.framework.interpreter.spend()
            if not isinstance(entry, RouterEntry):
                yield prefix, Doubt("it gets routes at run time")
                continue
            here = above._replace(
                strict_slashes=entry.strict_slashes if self.is_app else above.strict_slashes,
                trail=(*above.trail, entry),
            )
            if isinstance(entry, Endpoint):
                yield from (self._served(entry, here, each) for each in _known_first(entry.path))
            elif isinstance(entry, Inclusion):
                for start in (self._joined(prefix, each) for each in _known_first(entry.prefix)):
                    yield from self._walk_into(entry, here._replace(prefix=start))

    def _served(self, endpoint: Endpoint, above: Inherited, own_path: Value) -> Served:
        call, path = endpoint.registration, self._joined(above.prefix, own_path)
        if is_flask := self.package == "flask":
            strict = call.get("strict_slashes", None, UNKNOWN if call.has_unknown_keywords else None)
            is_strict = truth(above.strict_slashes if strict is None else strict)
            # A strict rule that ends in a slash redirects to it.
            takes_other_slash = path.endswith("/") or (None if is_strict is None else not is_strict)
        else:
            takes_other_slash = endpoint.methods != [WEBSOCKET] and truth(above.redirect_slashes)
        return Served(path, endpoint, above, is_flask, takes_other_slash)

    def _walk_into(self, entry: Inclusion, above: Inherited) -> Iterator[Served | tuple[str, Doubt]]:
        routers, prefix = _routers_in(entry.router), above.prefix
        if entry.how == "mount":
            above = above._replace(prefix=prefix.rstrip("/"), dependencies=())
        else:
            above = above._replace(dependencies=(*above.dependencies, *entry.dependencies))
        for router in (each for each in routers if each not in above.routers):
            yield from router.walk(above, entry.how)
        if entry.how == "mount":
            rest = Endpoint(Link(""), None, [MOUNT], self.place, is_typed=False)
            yield self._served(rest, above, "/{path:path}")
        if routers:
            return
        if self.framework.is_external(entry.router):
            yield prefix, Doubt(f"it includes `{entry.router}`", is_external=True)
        else:
            yield prefix, Doubt("it includes routes that are made at run time")

    def _joined(self, prefix: str, part: Value) -> str:
        text = as_text(part)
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
    if kind := class_of(handler):
        return kind.get("methods") or [each for each in VERBS if kind.defines(each)] or ["GET"]
    return [UNKNOWN] if isinstance(handler, Term) and handler.last.name == "as_view" else ["GET"]


def construct(framework: Framework, term: Term) -> Value:
    if isinstance(made := _constructed(framework, term), RouterEntry):
        made.is_conditional |= framework.interpreter.open_branches > 0
    return made


def _constructed(framework: Framework, term: Term) -> Value:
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
