"""Tells which code builds an interface, by the names, calls and decorators in its summary."""

import re
from typing import NamedTuple

from wheelgate.memo import once, once_each
from wheelgate.python.index.index import Index
from wheelgate.python.summary.model import Summary, Uses

_LOADERS = frozenset({"import_module", "__import__", "import_string", "iter_modules", "walk_packages"})


class Markers(NamedTuple):
    """The patterns are for the ends of names: any that is used, one that is called, or a decorator's."""

    packages: re.Pattern[str]
    names: re.Pattern[str]
    calls: re.Pattern[str]
    decorators: re.Pattern[str]
    # What a decorator or a call at the top of a file looks like if it adds to what another file made.
    registers: re.Pattern[str]

    def builds(self, uses: Uses) -> bool:
        kinds = ((self.decorators, uses.decorators), (self.calls, uses.calls), (self.names, uses.names))
        return any(pattern.search("\n".join([*words, ""])) for pattern, words in kinds)


@once_each
def is_building(summary: Summary, markers: Markers) -> bool:
    return markers.builds(summary.uses)


@once_each
def uses_framework(summary: Summary, markers: Markers) -> bool:
    modules = (each.module for each in summary.all_imports)
    return markers.packages.search(" ".join([*modules, *summary.uses.names])) is not None


@once
def applied_at_top(summary: Summary) -> list[str]:
    """The decorators, each with its `@`, and the calls for effect that stand outside any other statement."""
    plain = [statement for statement in summary.statements if not statement.outer]
    definitions = filter(None, map(summary.nested.get, plain))
    decorators = [f"@{each.name}" for nested in definitions for each in nested.decorators]
    return decorators + [statement.callee for statement in plain if statement.callee]


def may_be_loaded(index: Index, module: str) -> bool:
    """Whether a file imports it, or loads modules by name and is in its package or names it or that."""
    if index.graph.importers(module):
        return True
    summaries = index.files.summaries
    loaders = {path for path in summaries if not _LOADERS.isdisjoint(summaries[path].uses.names)}
    *package, name = module.split(".")
    is_beside = any(path.rpartition("/")[0] == "/".join(package) for path in loaders)
    naming = (index.files.mentioning(word) for word in (name, *package[1:][-1:]))
    return is_beside or any(map(loaders.intersection, naming))


COMMANDS = Markers(
    re.compile("click|cloup|typer|argparse"),
    re.compile(r"add_(?:command|typer|argument|parser|subparsers)\n|ArgumentParser|ArgParser|\btyper\n"),
    re.compile(r"(?:\bcommand|Group|Command|Typer)\n"),
    re.compile(r"(?:command|group|callback|option|argument)\n"),
    re.compile(r"@(?!click\.)[\w.]+\.(?:command|group|callback)|[\w.]+\.add_(?:command|typer)"),
)
_VERB = r"(?:get|post|put|patch|delete|head|options|trace|websocket|route|api_route|websocket_route)"
_ADDS = r"(?:include_router|register_blueprint|add_(?:(?:api_)?(?:websocket_)?route|url_rule))"
ROUTES = Markers(
    re.compile("fastapi|starlette|flask"),
    re.compile(r"(?:FastAPI|Starlette|Flask|Router|Blueprint)\n"),
    re.compile(rf"{_ADDS}\n"),
    re.compile(rf"\.{_VERB}\n"),
    re.compile(rf"@[\w.]+\.{_VERB}|[\w.]+\.{_ADDS}"),
)
