"""What a Python migration declares about its place in the chain."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

from wheelgate.checks.database.frameworks import global_of, interpreter_of
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.values import HOLE, ClassValue, Term, Value, as_text, items_of, options_of
from wheelgate.python.index.index import index_of
from wheelgate.wheel.contents import Contents, UnreadableError

Declared = TypeVar("Declared")
# An app's label and a migration's name.
Key = tuple[str, str]
# Gives a name of the module, or the default.
_LookUp = Callable[[str, Value], Value]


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


_SWAPPABLE = ("swappable_dependency", "dependency")
UNKNOWN_ALEMBIC = AlembicHeader(HOLE, (HOLE,), (), ())
UNKNOWN_DJANGO = DjangoHeader(((HOLE, HOLE),), (), ())


def alembic_header(contents: Contents, path: str) -> AlembicHeader:
    return _read(contents, path, _alembic_header) or UNKNOWN_ALEMBIC


def django_header(contents: Contents, path: str) -> DjangoHeader:
    return _read(contents, path, _django_header) or UNKNOWN_DJANGO


def _read(contents: Contents, path: str, read: Callable[[_LookUp], Declared]) -> Declared | None:
    interpreter, source = interpreter_of(contents), index_of(contents).files.source(path)
    try:
        look_up = partial(global_of, interpreter, interpreter.load(source, path))
        return None if source.summary.error else read(look_up)
    except (TooMuchWorkError, RecursionError):
        contents.unreadable.setdefault(path, UnreadableError("its module takes too many steps to follow"))
        return None


def _alembic_header(look_up: _LookUp) -> AlembicHeader:
    def ids(name: str, default: Value = None) -> tuple[str, ...]:
        value = look_up(name, default)
        return tuple(map(as_text, [value] if isinstance(value, str) else items_of(value)))

    revision = as_text(look_up("revision", HOLE))
    return AlembicHeader(revision, ids("down_revision", HOLE), ids("branch_labels"), ids("depends_on"))


def _django_header(look_up: _LookUp) -> DjangoHeader:
    headers = set(map(_of_class, options_of(look_up("Migration", None))))
    return headers.pop() if len(headers) == 1 else UNKNOWN_DJANGO


def _of_class(migration: Value) -> DjangoHeader:
    if not isinstance(migration, ClassValue):
        return UNKNOWN_DJANGO
    is_inherited = not migration.defines("dependencies") and any(
        b.root != "django" for b in migration.foreign
    )

    def keys(name: str) -> tuple[Key, ...]:
        listed = (option for item in items_of(migration.get(name)) for option in options_of(item))
        return tuple(_key(each) for each in listed if not (isinstance(each, Term) and each.find(*_SWAPPABLE)))

    dependencies = UNKNOWN_DJANGO.dependencies if is_inherited else keys("dependencies")
    return DjangoHeader(dependencies, keys("replaces"), keys("run_before"))


def _key(value: Value) -> Key:
    if isinstance(value, tuple | list) and len(value) == 2:
        return as_text(value[0]), as_text(value[1])
    return HOLE, HOLE
