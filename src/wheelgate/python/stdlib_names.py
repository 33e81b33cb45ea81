"""Which Pythons and systems have each name in the standard library.

vermin dates what was added, back to Python 2. typeshed's stubs say what recent versions removed, and what
only some systems have. Both are read only for the names that changed code uses.
"""

import collections.abc
from functools import cache, reduce
from importlib.util import find_spec
from operator import or_
from pathlib import Path
from typing import Any

from wheelgate.python.summary.file import summarise
from wheelgate.python.summary.model import Block, Class, Import
from wheelgate.python.versions.environments import EVERYWHERE, Environments, members, on_systems, pythons_in
from wheelgate.python.versions.stdlib import GAINED_KEYWORDS
from wheelgate.wheel.tags import PYTHONS, Python

# vermin dates these by when they were documented. Real interpreters had them earlier, or got them in a patch.
_MISDATED = ("calendar.", "ssl.", "test.", "sys.get_int_max_str_digits", "sys.set_int_max_str_digits")
# Neither source goes back to these.
_REMOVED_EARLIER = {
    "asyncio.coroutine": (3, 11),
    "inspect.getargspec": (3, 11),
    "inspect.formatargspec": (3, 11),
}
# A submodule that is there without being imported, and that vermin lacks.
_ADDED = {"math.integer": (3, 15)}
_ABC_ALIASES_REMOVED = (3, 10)


@cache
def _vermin() -> tuple[dict[Any, Any], frozenset[str]]:
    """The versions for each name and each pair of a callee and a keyword, and the generic classes."""
    from vermin import Config, rules  # type: ignore[import-untyped]

    dates = {**rules.MOD_MEM_REQS(Config()), **rules.KWARGS_REQS(Config())}
    return dates, frozenset(rules.BUILTIN_GENERIC_ANNOTATION_TYPES)


def added_in(name: str) -> Python | None:
    """For `typing.Self` or `ExceptionGroup`. None if every Python 3 has it, or if that is not known."""
    _, since = _vermin()[0].get(name, (None, None))
    is_dated = since and since > (3, 0) and "._" not in name and not name.startswith(_MISDATED)
    return (since[0], since[1]) if is_dated else _ADDED.get(name)


def keyword_added_in(callee: str, keyword: str) -> Python | None:
    """For `slots` of `dataclasses.dataclass`. None as for `added_in`."""
    _, since = _vermin()[0].get((callee, keyword), (None, None))
    return (since[0], since[1]) if callee in GAINED_KEYWORDS and since and since > (3, 0) else None


def removed_in(name: str) -> Python | None:
    module, _, member = name.rpartition(".")
    if module == "collections" and member in vars(collections.abc)["__all__"]:
        return _ABC_ALIASES_REMOVED
    return _REMOVED_EARLIER.get(name) or lifetime(_in_stub(module, member) or EVERYWHERE)[1]


def systems_with(name: str) -> Environments:
    module, _, member = name.rpartition(".")
    where = _in_stub(module, member)
    return on_systems(system for _, system in members(where)) if where else EVERYWHERE


def is_generic_class(name: str) -> bool:
    """Whether it is one of the classes that have taken a subscript since Python 3.9 or later."""
    if name in _vermin()[1]:
        return name != "contextvars.ContextVar"  # It always has.
    module, _, member = name.rpartition(".")
    stub = _stub(module, member) if module not in ("", "typing", "contextvars") else None
    classes = [each for each in stub.bound.get(member, ()) if isinstance(each, Class)] if stub else []
    return any("__class_getitem__" in each.block.bound for each in classes)


def lifetime(having: Environments) -> tuple[Python | None, Python | None]:
    """The first Python to have something and the first to have lost it, unless all before or after have it."""
    first, *_, last = pythons_in(having) * 2
    return first if first != PYTHONS[0] else None, next((each for each in PYTHONS if each > last), None)


def _in_stub(module: str, member: str) -> Environments:
    """Nowhere if the stub lacks the name, or leaves it to a star import."""
    stub = _stub(module, member)
    bindings = stub.history.get(member, []) if stub else []
    if any(isinstance(each, Import) and not each.explicit for each in bindings):
        return 0  # The stub's own use of it says nothing.
    return reduce(or_, (each.condition.possible for each in bindings), 0)


def _stub(module: str, member: str) -> Block | None:
    return _model(module) if member.encode() in _content(module) else None


@cache
def _model(module: str) -> Block:
    return summarise(_content(module), is_stub=True)


@cache
def _content(module: str) -> bytes:
    spec = find_spec("typeshed_client")  # Importing it would take longer than reading a stub.
    if not (spec and spec.origin and module.replace(".", "").isidentifier()):
        return b""
    stem = Path(spec.origin).with_name("typeshed").joinpath(*module.split("."))
    paths = (stem.with_suffix(".pyi"), stem / "__init__.pyi")
    return next((path.read_bytes() for path in paths if path.is_file()), b"")
