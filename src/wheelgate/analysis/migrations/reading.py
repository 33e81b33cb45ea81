"""Reads the migrations of a chain, each with the reader for its tool."""

from collections.abc import Collection

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.migrations.discovery import script_names
from wheelgate.analysis.migrations.graph import Chain
from wheelgate.analysis.migrations.naming import DIALECTS
from wheelgate.analysis.migrations.python.builtins import TooMuchWorkError
from wheelgate.analysis.migrations.python.django import DjangoReader
from wheelgate.analysis.migrations.python.django_models import App
from wheelgate.analysis.migrations.python.interpreter import Interpreter
from wheelgate.analysis.migrations.python.scripts import read_functions, read_yoyo
from wheelgate.analysis.migrations.sql import text
from wheelgate.analysis.migrations.sql.script import read_sql
from wheelgate.analysis.migrations.steps import Reading, Unread
from wheelgate.analysis.source import Source, UnreadableError
from wheelgate.memo import once

_UNPARSED = Reading((Unread("", "the file, which cannot be parsed"),))
_TOO_LONG = Reading((Unread("", "the file, which is too long to follow"),))


def read_chain(contents: Contents, chain: Chain, wanted: Collection[str]) -> dict[str, Reading]:
    """What each migration at the `wanted` paths does, in the chain's order."""
    if chain.kind == "django":
        return _read_app(contents, chain, wanted)
    paths = [node.path for node in chain.nodes if node.path in wanted]
    if chain.kind == "sql":
        return {path: _read_script(contents, path) for path in paths}
    return {path: _read_python(contents, path, chain.kind) for path in paths}


def _read_app(contents: Contents, chain: Chain, wanted: Collection[str]) -> dict[str, Reading]:
    """An operation's meaning depends on the models before it, so the others are read too."""
    app, readings = App(chain.label), {}
    idle = redundant(chain)
    for node in chain.nodes if wanted else ():
        state = app.copy() if node.path in idle else app
        reader = DjangoReader(_interpreter(contents), state, follow_code=node.path in wanted)
        if node.path in wanted or node.path not in idle:
            readings[node.path] = _read_python(contents, node.path, reader)
    return {path: reading for path, reading in readings.items() if path in wanted}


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
    interpreter = _interpreter(contents)
    try:
        module = interpreter.load(contents.source(path), path)
        if isinstance(reader, DjangoReader):
            return reader.read(module)
        return (read_yoyo if reader == "yoyo" else read_functions)(interpreter, module)
    except UnreadableError as error:
        contents.unreadable.setdefault(path, UnreadableError(error.reason, error.line))
        return _UNPARSED
    except (TooMuchWorkError, RecursionError):
        return _TOO_LONG


def _read_script(contents: Contents, path: str) -> Reading:
    name = script_names(contents)[path]
    if name.is_rollback:
        return Reading(())
    reading = contents.fact(path, _script_reading, DIALECTS.get(name.dialect, "")) or _UNPARSED
    if name.is_repeatable:
        return Reading(reading.steps)
    return Reading(reading.steps, True) if name.pair in _with_rollback(contents) else reading


def _script_reading(source: Source, dialect: str) -> Reading:
    up, down = text.sections(text.decoded(source.content))
    return Reading(tuple(read_sql(up, dialect)), bool(text.statements(down, dialect)))


@once
def _with_rollback(contents: Contents) -> set[str]:
    return {name.pair for name in script_names(contents).values() if name.is_rollback}


@once
def _interpreter(contents: Contents) -> Interpreter:
    return Interpreter(contents)
