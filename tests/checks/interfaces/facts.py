"""What we read of a wheel's interface, spelled as `oracle` spells it. What we do not know is left out."""

from tests.checks.interfaces.oracle import blanked, option_facts
from wheelgate.checks.interfaces.commands.reading import CommandReader
from wheelgate.checks.interfaces.commands.tree import FLAG
from wheelgate.checks.interfaces.framework import reading_of
from wheelgate.checks.interfaces.routes.reading import RouteReader


def read_commands(contents, script):
    reader = reading_of(contents, CommandReader)
    return set(_command_facts(script, reader.scripts[script])) if reader.scripts[script] else set()


def _command_facts(path, command):
    yield f"command: {path}"
    for position, each in enumerate(command.arguments):
        if each.is_required is not None:
            yield f"argument: {path} {position} = {each.is_required}"
    for each in command.options.values():
        choices = each.accepts if isinstance(each.accepts, frozenset) else None
        unknown = ("required",) * (each.is_required is None) + ("takes",) * (each.arity is None)
        facts = option_facts(
            path, each.flags, required=each.is_required, is_flag=each.arity == FLAG, choices=choices
        )
        yield from (fact for fact in facts if not fact.startswith(unknown))
    for name, child in command.commands.items():
        yield from _command_facts(f"{path} {name}", child)


def read_routes(contents, app=None):
    """With `app`, only the routes of the application that this file makes."""
    reader = reading_of(contents, RouteReader)
    routes = (each for each in reader.routes if app in (None, each.home) and each.method != "WEBSOCKET")
    return {
        fact for each in routes for fact in _route_facts(f"{each.method} {blanked(each.path)}", each.exchange)
    }


def _route_facts(route, exchange):
    yield f"route: {route}"
    if exchange is None:
        return
    for each in (each for each in exchange.parameters.members if each.is_required is not None):
        place, *_, name = each.names[0].split(" ")
        yield f"parameter: {route} {place} {name.lower()} = {each.is_required}"
    for name, required in (
        _fields(exchange.body.shape, lambda e: next(iter(e.names), None)) if exchange.body else ()
    ):
        if required is not None:
            yield f"body field: {route} {name} = {required}"
    yield from (f"reply field: {route} {name}" for name, _ in _fields(exchange.reply, lambda e: e.written))


def _fields(shape, name_of, above=()):
    for each in shape.parts:
        yield from _fields(each, name_of, above)
    for each in shape.members if shape not in above else ():
        if name := name_of(each):
            yield name, each.is_required
            yield from ((f"{name}.{inner}", r) for inner, r in _fields(each.shape, name_of, (*above, shape)))
