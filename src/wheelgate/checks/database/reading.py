"""Reads the migrations of a chain, each with the reader for its tool."""

from collections.abc import Collection
from functools import partial

from wheelgate.checks.database.chains import chains_of
from wheelgate.checks.database.django.models import App
from wheelgate.checks.database.django.operations import DjangoReader
from wheelgate.checks.database.frameworks import interpreter_of
from wheelgate.checks.database.graph import Chain
from wheelgate.checks.database.scripts import read_functions, read_yoyo
from wheelgate.checks.database.sql import text
from wheelgate.checks.database.sql.script import read_sql
from wheelgate.checks.database.steps import Reading, Unread
from wheelgate.memo import once
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.index.index import index_of
from wheelgate.roles.migrations import pairs_with_rollback, script_names
from wheelgate.roles.sql_names import DIALECTS, is_sql
from wheelgate.wheel.contents import Contents

_UNPARSED = Reading((Unread("", "the file, which cannot be parsed"),))
_TOO_LONG = Reading((Unread("", "the file, which is too long to follow"),))


def read_chain(contents: Contents, chain: Chain, wanted: Collection[str]) -> dict[str, Reading]:
    """What each migration at the `wanted` paths does, in the chain's order."""
    if chain.kind == "django":
        app = App(chain.label, partial(final_apps, contents))
        return _read_app(contents, chain, wanted, app) if wanted else {}
    paths = [node.path for node in chain.nodes if node.path in wanted]
    return {
        path: _read_script(contents, path) if is_sql(path) else _read_python(contents, path, chain.kind)
        for path in paths
    }


def _read_app(contents: Contents, chain: Chain, wanted: Collection[str], app: App) -> dict[str, Reading]:
    """An operation's meaning depends on the models before it, so the others are read too."""
    readings = {}
    idle = redundant(chain)
    for node in chain.nodes:
        state = app.copy() if node.path in idle else app
        reader = DjangoReader(interpreter_of(contents), state, follow_code=node.path in wanted)
        if node.path in wanted or node.path not in idle:
            readings[node.path] = _read_python(contents, node.path, reader)
    return {path: reading for path, reading in readings.items() if path in wanted}


@once
def final_apps(contents: Contents) -> list[App]:
    """The Django apps as all their migrations leave them."""
    apps = [(chain, App(chain.label)) for chain in chains_of(contents) if chain.kind == "django"]
    for chain, app in apps:
        _read_app(contents, chain, (), app)
    return [app for _, app in apps]


def redundant(chain: Chain) -> set[str]:
    """A squash whose originals all still ship, or else the originals that do."""
    paths = {node.id: node.path for node in chain.nodes}
    found = set()
    for node in chain.nodes:
        present = {paths[name] for name in node.replaces if name in paths} - {node.path}
        found |= {node.path} if present and len(present) == len(node.replaces) else present
    return found


def _read_python(contents: Contents, path: str, reader: DjangoReader | str) -> Reading:
    if not path.endswith(".py"):
        return Reading((Unread("", "the file, which is neither Python nor SQL"),))
    interpreter, source = interpreter_of(contents), index_of(contents).files.source(path)
    if source.summary.error:
        return _UNPARSED
    try:
        module = interpreter.load(source, path)
        if isinstance(reader, DjangoReader):
            return reader.read(module)
        return (read_yoyo if reader == "yoyo" else read_functions)(interpreter, module)
    except (TooMuchWorkError, RecursionError):
        return _TOO_LONG


def _read_script(contents: Contents, path: str) -> Reading:
    name = script_names(contents)[path]
    if name.is_rollback:
        return Reading(())
    reading = contents.fact(path, _script_reading, DIALECTS.get(name.dialect, "")) or _UNPARSED
    if name.is_repeatable:
        return Reading(reading.steps)
    return Reading(reading.steps, True) if name.pair in pairs_with_rollback(contents) else reading


def _script_reading(content: bytes, dialect: str) -> Reading:
    up, down = text.sections(text.decoded(content))
    return Reading(tuple(read_sql(up, dialect)), bool(text.statements(down, dialect)))
