"""What a Python migration declares about its place in the chain."""

from collections.abc import Callable
from functools import wraps
from typing import NamedTuple, TypeVar

from wheelgate.analysis.migrations.python.builtins import TooMuchWorkError
from wheelgate.analysis.migrations.python.interpreter import Interpreter
from wheelgate.analysis.migrations.python.values import Class, Term, as_text, items_of, options_of
from wheelgate.analysis.migrations.steps import HOLE
from wheelgate.analysis.source import Source, UnreadableError

Header = TypeVar("Header")
# An app's label and a migration's name.
Key = tuple[str, str]


class AlembicHeader(NamedTuple):
    """HOLE stands for an id that is computed."""

    revision: str
    parents: tuple[str, ...]
    labels: tuple[str, ...]
    depends_on: tuple[str, ...]


class DjangoHeader(NamedTuple):
    dependencies: tuple[Key, ...]
    replaces: tuple[Key, ...]
    run_before: tuple[Key, ...]


def _bounded(read: Callable[[Source], Header]) -> Callable[[Source], Header]:
    @wraps(read)
    def guarded(source: Source) -> Header:
        try:
            return read(source)
        except TooMuchWorkError as error:
            raise UnreadableError("its module takes too many steps to follow") from error

    return guarded


@_bounded
def alembic_header(source: Source) -> AlembicHeader:
    module = Interpreter().load(source)

    def ids(name: str) -> tuple[str, ...]:
        value = module.get(name)
        return tuple(map(as_text, [value] if isinstance(value, str) else items_of(value)))

    revision = as_text(module.get("revision", HOLE))
    return AlembicHeader(revision, ids("down_revision"), ids("branch_labels"), ids("depends_on"))


@_bounded
def django_header(source: Source) -> DjangoHeader:
    migration = Interpreter().load(source).get("Migration")
    if not isinstance(migration, Class):
        return DjangoHeader(((HOLE, HOLE),), (), ())

    def keys(name: str) -> tuple[Key, ...]:
        listed = (option for item in items_of(migration.get(name)) for option in options_of(item))
        return tuple(
            _key(each)
            for each in listed
            if not (isinstance(each, Term) and each.find("swappable_dependency", "dependency"))
        )

    return DjangoHeader(keys("dependencies"), keys("replaces"), keys("run_before"))


def _key(value: object) -> Key:
    if isinstance(value, tuple | list) and len(value) == 2:
        return as_text(value[0]), as_text(value[1])
    return HOLE, HOLE
