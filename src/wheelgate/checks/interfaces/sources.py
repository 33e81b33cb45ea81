"""Chooses the files that may build an interface. A search of their bytes only ever chooses too many."""

import re
from typing import NamedTuple

from wheelgate.memo import once
from wheelgate.python.imports import is_imported
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.contents import Contents

_LOADERS = (b"import_module", b"__import__", b"import_string", b"iter_modules", b"walk_packages")


class Markers(NamedTuple):
    """What code holds that uses a framework, that builds with it, and that adds to what another file made."""

    packages: tuple[bytes, ...]
    builders: tuple[bytes | re.Pattern[bytes], ...]
    registers: re.Pattern[bytes]

    def uses_framework(self, contents: Contents, paths: list[str]) -> bool:
        return any(contents.containing(each, [path]) for each in self.packages for path in paths)

    def building(self, contents: Contents, paths: list[str]) -> list[str]:
        return sorted({path for each in self.builders for path in contents.containing(each, paths)})

    def counts(self, content: bytes) -> list[int]:
        return [content.count(e) if isinstance(e, bytes) else len(e.findall(content)) for e in self.builders]

    def have_moved(self, comparison: Comparison) -> bool:
        """Whether code that builds came or went, even where nothing was seen to run it."""
        old, new = comparison.old, comparison.new
        touched = [path for path in (*comparison.added, *comparison.changed) if path.endswith(".py")]
        before = self.building(old, [path for path in touched if path in old])
        return before != self.building(new, touched) or any(
            self.counts(old.read(path)) != self.counts(new.read(path)) for path in before
        )


@once
def _loaders(contents: Contents) -> set[str]:
    return {path for each in _LOADERS for path in contents.containing(each, contents.python_paths)}


def may_be_loaded(contents: Contents, module: str) -> bool:
    """Whether a file imports it, or loads modules by name and is in its package or names it or that."""
    if is_imported(contents, module):
        return True
    loaders = _loaders(contents)
    *package, name = module.split(".")
    is_beside = any(path.rpartition("/")[0] == "/".join(package) for path in loaders)
    return is_beside or any(contents.containing(each.encode(), loaders) for each in (name, *package[1:][-1:]))


COMMANDS = Markers(
    (b"click", b"cloup", b"typer", b"argparse"),
    (
        re.compile(rb"@[\w.]*(?:command|group|callback|option|argument)\b"),
        re.compile(rb"add_(?:command|typer|argument|parser|subparsers)\b"),
        *(b".command(", b"Group(", b"Command(", b"Typer(", b"ArgumentParser", b"ArgParser", b"typer.run"),
    ),
    re.compile(rb"\n(?:@(?!click\.)[\w.]+\.(?:command|group|callback)\b|[\w.]+\.add_(?:command|typer)\b)"),
)
_VERB = rb"(?:get|post|put|patch|delete|head|options|trace|websocket|route|api_route|websocket_route)\b"
_ADDS = rb"add_(?:(?:api_)?(?:websocket_)?route|url_rule)\b"
ROUTES = Markers(
    (b"fastapi", b"starlette", b"flask"),
    (
        re.compile(rb"@[\w.]+\." + _VERB),
        re.compile(_ADDS),
        *(b"include_router", b"register_blueprint"),
        *(
            re.compile(each + rb"(?:[(),]| as )")
            for each in (b"FastAPI", b"Starlette", b"Flask", b"Router", b"Blueprint")
        ),
    ),
    re.compile(rb"\n(?:@[\w.]+\.%s|[\w.]+\.(?:include_router|register_blueprint|%s))" % (_VERB, _ADDS)),
)
