"""One wheel's commands and routes, a line each."""

from collections.abc import Iterator

from wheelgate.checks.interfaces.commands.reading import CommandReader
from wheelgate.checks.interfaces.commands.tree import FLAG, Command, CommandParameter
from wheelgate.checks.interfaces.framework import reading_of
from wheelgate.checks.interfaces.routes.reading import RouteReader
from wheelgate.plaintext import some_of
from wheelgate.wheel.contents import Contents


def listed_commands(contents: Contents) -> list[str]:
    return sorted(
        " ".join(
            [
                path,
                *sorted(_usage(it) for it in command.parameters if it.flags),
                *map(_usage, command.arguments),
            ]
        )
        for path, command in _commands(contents)
    )


def listed_routes(contents: Contents) -> list[str]:
    return sorted({route.subject for route in reading_of(contents, RouteReader).routes}, key=_by_path)


def unread_parts(contents: Contents) -> Iterator[str]:
    commands, routes = reading_of(contents, CommandReader), reading_of(contents, RouteReader)
    if unread := sorted(f"`{name}`" for name, command in commands.scripts.items() if not command):
        yield f"The options of {some_of(unread)} are not guarded: no click, typer or argparse was seen to run."
    doubts = {*routes.doubts, *(doubt for _, doubt in routes.hidden)}
    doubts = doubts.union(*commands.script_doubts.values())
    doubts = doubts.union(*(each.parameter_doubts | each.command_doubts for _, each in _commands(contents)))
    if reasons := sorted({doubt.text for doubt in doubts if not doubt.is_external}):
        yield f"Commands or routes were read only in part: {some_of(reasons, 3)}."


def _commands(contents: Contents) -> Iterator[tuple[str, Command]]:
    """A group that has several names has its subcommands under the first, since groups can hold themselves."""
    pending = sorted((name, it) for name, it in reading_of(contents, CommandReader).scripts.items() if it)
    seen = set()
    for path, command in pending:
        yield path, command
        if command not in seen:
            seen.add(command)
            pending += [(f"{path} {name}", command.commands[name]) for name in sorted(command.commands)]


def _usage(parameter: CommandParameter) -> str:
    value = (
        "{" + ",".join(sorted(parameter.accepts)) + "}" if isinstance(parameter.accepts, frozenset) else ""
    )
    if parameter.flags:
        text = "|".join(parameter.flags) + ("" if parameter.arity == FLAG else f" {value or 'VALUE'}")
    else:
        text = value or parameter.title
    return text if parameter.is_required else f"[{text}]"


def _by_path(subject: str) -> list[str]:
    return subject.split(" ", 1)[::-1]
