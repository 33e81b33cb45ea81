"""What a FastAPI handler takes from a request and puts in its reply, its dependencies included."""

import re
from dataclasses import dataclass, field, replace

from wheelgate.checks.interfaces.annotations import Declared, generic, parameters_of
from wheelgate.checks.interfaces.framework import doubts_on, is_model
from wheelgate.checks.interfaces.natives import unwrapped
from wheelgate.checks.interfaces.routes.routers import Served
from wheelgate.checks.interfaces.routes.shapes import PLACES, Member, Shape, Shapes, names_in, without
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.operations import truth
from wheelgate.python.evaluator.values import (
    ELLIPSIS,
    UNKNOWN,
    ClassValue,
    Closure,
    Term,
    Value,
    as_text,
    is_text,
)

_RAW = ("Request", "HTTPConnection", "WebSocket")
_INJECTED = (*_RAW, "Response", "BackgroundTasks", "SecurityScopes")


@dataclass
class Exchange:
    """A parameter's name starts with its place. Those in the path go by position, not by name."""

    parameters: Shape = field(default_factory=lambda: Shape("object"))
    body: Member | None = None
    reply: Shape = field(default_factory=lambda: Shape("unknown"))
    # The handler is given the request itself, and may read anything from it.
    reads_request: bool = False


class ExchangeReader:
    def __init__(self, interpreter: Interpreter, shapes: Shapes, served: Served) -> None:
        self._interpreter = interpreter
        self._shapes = shapes
        self._served = served
        self._in_path = re.findall(r"\{(\w+)[:}]", served.path)
        self._made = Exchange()
        self._body: dict[str, Member] = {}
        self._is_embedded = False
        self._seen: set[object] = set()

    def read(self) -> Exchange:
        made, endpoint = self._made, self._served.endpoint
        self._depend(endpoint.handler)
        for each in self._served.dependencies:
            self._depend(each.last.get("dependency", 0) if isinstance(each, Term) else UNKNOWN)
        members = list(self._body.values())
        if len(members) == 1 and not self._is_embedded:
            made.body = replace(members[0], title="the body")
        elif members:
            shape = Shape("object", members=members)
            made.body = Member("the body", (), shape, any(each.is_required for each in members))
        model = endpoint.registration.get("response_model", None, ELLIPSIS)
        if isinstance(handler := unwrapped(endpoint.handler), Closure):
            if model is ELLIPSIS:
                model = self._interpreter.evaluate(getattr(handler.node, "returns", None), handler.scope)
            if model is not None:
                made.reply = without(self._shapes.of(model, handler.scope), endpoint.registration)
        return made

    def _depend(self, dependency: Value) -> None:
        """Takes in the parameters of a function, a class or a callable instance."""
        interpreter, function = self._interpreter, unwrapped(dependency)
        if isinstance(dependency, ClassValue) and is_model(dependency):
            self._add_fields(self._shapes.of(dependency, dependency.scope), "Query")
            return
        if isinstance(dependency, ClassValue) and not dependency.defines("__init__"):
            self._add_dataclass(dependency)
            return
        if isinstance(dependency, ClassValue) and isinstance(method := dependency.get("__init__"), Closure):
            function = method.bound((UNKNOWN,))
        elif isinstance(dependency, Term) and dependency.origin:
            function = interpreter.attribute(dependency, "__call__")
        elif isinstance(dependency, Closure) and isinstance(function, Closure) and function is not dependency:
            function = function.bound(dependency.args, dependency.kwargs)
        if not isinstance(function, Closure):
            is_scheme = (
                isinstance(dependency, Term) and dependency.root == "fastapi" and dependency.last.is_call
            )
            self._made.parameters.is_partial |= not is_scheme
            if isinstance(dependency, Term) and is_scheme:
                place = dependency.last.name.removeprefix("APIKey")
                name = dependency.last.get("name") if place in PLACES else "authorization"
                self._put(
                    place if place in PLACES else "Header",
                    Member("", (as_text(name),), Shape("unknown"), None),
                )
        elif (function.node, function.scope) not in self._seen:
            self._seen.add((function.node, function.scope))
            if isinstance(dependency, Closure) and "__signature__" in dependency.attributes:
                self._made.parameters.is_partial = True
                return
            self._made.parameters.is_preprocessed |= bool(doubts_on(function))
            for each in parameters_of(interpreter, function):
                self._add(each)

    def _add_dataclass(self, kind: ClassValue) -> None:
        """Its fields are the parameters of its constructor."""
        shape = self._shapes.of(kind, kind.scope)
        self._made.parameters.is_partial |= shape.is_partial or shape.kind != "object"
        for _, declared in () if kind in self._seen else self._shapes.fields_of(kind).values():
            self._seen.add(kind)
            self._add(declared)

    def _add(self, declared: Declared) -> None:
        if depends := declared.marker("Depends", "Security"):
            self._depend(depends.get("dependency", 0) or declared.type)
            return
        if (name := generic(declared.type)[0]) in _INJECTED:
            self._made.reads_request |= name in _RAW
            return
        marker = declared.marker(*PLACES)
        shape = Shape("any") if declared.type is None else self._shapes.declared(declared)
        place = "Path" if declared.name in self._in_path else marker.name if marker else _place_of(shape)
        alias = marker and (marker.get("validation_alias") or marker.get("alias"))
        converts = place == "Header" and truth(marker and marker.get("convert_underscores", None, True))
        names = names_in(alias or (declared.name.replace("_", "-") if converts else declared.name))
        is_named = names and all(map(is_text, names)) and (alias or converts is not None)
        if not place or not is_named or _may_be_marker(declared):
            self._made.parameters.is_partial = True
        elif place not in ("Body", "Path") and shape.kind == "object":
            self._add_fields(shape, place, converts=bool(converts))
        else:
            self._is_embedded |= bool(marker and marker.get("embed"))
            is_required = declared.is_required(*PLACES)
            self._put(place, Member("", tuple(map(str, names)), shape, is_required, variable=declared.name))

    def _add_fields(self, model: Shape, place: str, *, converts: bool = False) -> None:
        """Only a field's own name has its underscores turned into a header's hyphens, and no alias."""
        self._made.parameters.is_partial |= model.is_partial or model.kind != "object"
        self._made.parameters.is_preprocessed |= model.is_preprocessed
        for each in (each for each in model.members if each.names):
            names = [
                name.replace("_", "-") if converts and name == each.variable else name for name in each.names
            ]
            self._put("Path" if names[0] in self._in_path else place, replace(each, names=tuple(names)))

    def _put(self, place: str, member: Member) -> None:
        names, shape, is_required = member.names, member.shape, member.is_required
        name = next((each for each in names if each in self._in_path and place == "Path"), names[0])
        title = f"the {PLACES[place]} `{name}`"
        if place == "Body":
            self._body[name] = replace(member, title=title)
            return
        keys = tuple(f"{PLACES[place]} {each.lower() if place == 'Header' else each}" for each in names)
        if place == "Path":
            position = self._in_path.index(name) if name in self._in_path else name
            keys, is_required = (f"path {position}",), None
            if shape.limits.get("min_length") == 1:  # No part of a path is empty.
                shape = replace(shape, limits=shape.limits | {"min_length": None})
        members = self._made.parameters.members
        if twin := next((each for each in members if each.names == keys), None):
            twin.is_required = twin.is_required or (twin.is_required if is_required is None else is_required)
        else:
            members.append(Member(title, keys, shape, is_required, variable=member.variable))


def _may_be_marker(declared: Declared) -> bool:
    return not declared.marker(*PLACES) and any(each is UNKNOWN for each in declared.metadata)


def _place_of(shape: Shape) -> str | None:
    """None for a type that we do not know, which may be an alias that holds a dependency."""
    kinds = {each.kind for each in shape.alternatives}
    if "file" in kinds or any(part.kind == "file" for each in shape.alternatives for part in each.parts):
        return "File"
    return "Body" if kinds & {"object", "array", "mapping"} else None if "unknown" in kinds else "Query"
