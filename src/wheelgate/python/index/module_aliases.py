"""Modules that exist only because code puts them into `sys.modules`, or adds an import hook."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from wheelgate.graphs import reachable
from wheelgate.memo import once, once_each
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.library import Library, Observer
from wheelgate.python.evaluator.operations import TooMuchWorkError, entries_of
from wheelgate.python.evaluator.values import HOLE, Closure, Link, Term, Value, as_text, options_of
from wheelgate.python.index.index import Index
from wheelgate.python.index.used_code import code_used_by
from wheelgate.python.summary.model import Statement
from wheelgate.wheel.modules import module_name

_SHORT_BODY = 4
_TABLES = ("modules", "meta_path")


class Registration(NamedTuple):
    """`name` has HOLE for what is known only at run time, and is empty for an import hook."""

    name: str
    path: str
    # The statements that may have made it, with the tests and loops around them.
    statements: tuple[Statement, ...]


class Supplier(NamedTuple):
    """A file that makes a module importable, or may."""

    path: str
    is_certain: bool


def supplier_of(index: Index, module: str, since: Index | None = None) -> Supplier | None:
    """For a module that no file holds. An alias counts only for the name that it sets.

    `since` is a wheel that had the module. What only may supply it counts if it differs from that wheel's.
    """
    parents = tuple(index.graph.files_loaded(module.rpartition(".")[0]))
    possible = []
    for each in registrations(index) if parents else ():
        name, path, _ = each
        if name == module and (path in parents or path in index.graph.surely_loaded(parents)):
            return Supplier(path, True)
        if name == module or (module.startswith(f"{name}.") and name not in index.modules):
            possible.append(each)
        elif HOLE in name and re.fullmatch(re.escape(name).replace(HOLE, ".+"), module):
            possible += [each] if path in parents or name.strip(HOLE) else []
        elif not name and (path in parents or f"{module}\0" in index.summary(path).uses.strings):
            possible.append(each)
    counted = (each for each in possible if since is None or _has_changed(index, since, each, module))
    return next((Supplier(each.path, False) for each in counted), None)


def _has_changed(index: Index, since: Index, registration: Registration, module: str) -> bool:
    namesakes = [each for each in registrations(since) if each.name == registration.name]
    earlier = (_code_of(since, each, module) for each in namesakes)
    return not namesakes or _code_of(index, registration, module) not in earlier


def _code_of(index: Index, registration: Registration, module: str) -> set[object]:
    """Without the statements beside it that lead to the other table, and with those that hand it the module."""
    table, code = "modules" if registration.name else "meta_path", set[object]()
    for statement in registration.statements:
        used = code_used_by(index, (module_name(registration.path) or "", statement))
        if statement.kind == "expression" or any(table in each.names for each in used):
            code |= used
    package, _, name = module.rpartition(".")
    for path in (registration.path, *index.graph.files_loaded(package)):
        for statement in index.summary(path).all_statements():
            # As `add_alias("old", "new")` does, through a table that the hook reads.
            if statement.kind == "simple" and re.search(rf"\b{name}\0", statement.uses.strings):
                used = code_used_by(index, (module_name(path) or "", statement))
                code |= used if used & code else set()
    return code


def aliases_of(index: Index) -> dict[str, str]:
    """The aliases that can be imported by name, each with the file that sets it."""
    named = (each for each in registrations(index) if each.name and HOLE not in each.name)
    suppliers = ((name, supplier_of(index, name)) for name, _, _ in named if name not in index.modules)
    return {name: supplier.path for name, supplier in suppliers if supplier and supplier.is_certain}


@once
def registrations(index: Index) -> list[Registration]:
    """What each file does on load, by itself or through a function of another."""
    direct = [path for path, summary in index.files.summaries.items() if summary.may_register_modules]
    importers = (site.path for path in direct for site in index.graph.importers(module_name(path) or ""))
    callers = {path for path in importers if path.endswith("/__init__.py")}
    return [found for path in sorted({*direct, *callers}) for found in _registered_by(index, path)]


def _registered_by(index: Index, path: str) -> Iterator[Registration]:
    summary = index.summary(path)
    words = _registering_names(index, path)
    units: dict[Statement, list[Statement]] = {}
    for each in summary.statements:
        is_wanted = each.kind == "expression" or not words.isdisjoint(each.uses.names)
        if each.kind != "block" and each.condition.possible and is_wanted:
            units.setdefault(each.outer or each, []).append(each)
    interpreter = Interpreter(index.stars, _NearTables(index))
    scope = interpreter.load(index.files.source(path), path)
    for unit, statements in units.items():
        if any(words.intersection(each.uses.names) for each in statements):
            recorder = _Recorder()
            with suppress(TooMuchWorkError, RecursionError), interpreter.observed_by(recorder):
                scope.run(unit, for_effect=True)
            yield from (Registration(name, path, tuple(statements)) for name in dict.fromkeys(recorder.names))


@once_each
def _registering_names(index: Index, path: str) -> set[str]:
    """The tables, and the functions that the file may call to get at one."""
    summary, names = index.summary(path), [*_TABLES]
    for site in index.graph.imports_of(path):
        if index.summary(next(index.graph.files_loaded(site.target), None)).may_register_modules:
            names.append(site.statement.name)
    users: dict[str, list[str]] = {}
    for statement, definition in summary.nested.items():
        for name in statement.uses.names:
            users.setdefault(name, []).append(definition.name)
    return set(reachable(names, lambda name: users.get(name, ())))


class _NearTables(Library):
    """Follows the functions that may get at a table, and the short ones that may compute a name."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def follows(self, function: Closure, call: Link, depth: int) -> bool:
        summary, path = function.scope.source.summary, function.scope.path
        # A method or an inner function has no name of its own in the file.
        is_idle = function.name in summary.bound and function.name not in _registering_names(
            self._index, path
        )
        is_near = depth == 0 or summary.may_register_modules
        return is_near and (not is_idle or len(function.body) < _SHORT_BODY)


class _Recorder(Observer):
    def __init__(self) -> None:
        self.names: list[str] = []

    def stored(self, term: Term, key: Value, value: Value) -> None:
        # None in the table blocks an import.
        if _is_table(term, "modules") and value is not None:
            self.names += map(as_text, options_of(key))

    def called(self, term: Term) -> None:
        call = term.last
        if _is_table(term.owner, "meta_path") and call.name in ("append", "insert"):
            self.names.append("")
        elif call.name in ("setdefault", "__setitem__"):
            self.stored(term.owner, call.get("", 0), call.get("", 1))
        elif call.name == "update" and call.args:
            for key, value in entries_of(call.args[0]).items():
                self.stored(term.owner, key, value)


def _is_table(term: Term, name: str) -> bool:
    return term.root == "sys" and [link.name for link in term.links] == [name]
