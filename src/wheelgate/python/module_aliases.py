"""Modules that exist only because code puts them into `sys.modules`, or adds an import hook."""

import ast
import re
from contextlib import suppress
from typing import NamedTuple

from wheelgate.memo import once, once_each
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.library import Library, Observer
from wheelgate.python.evaluator.operations import TooMuchWorkError, entries_of
from wheelgate.python.evaluator.values import HOLE, Closure, Link, Term, Value, as_text, options_of
from wheelgate.python.imports import files_loaded, imports_of, surely_loaded
from wheelgate.python.model import Block
from wheelgate.python.reader import model_of
from wheelgate.python.side_effects import is_quoted
from wheelgate.python.source import Statement
from wheelgate.python.used_code import code_used_by
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name, package_of

_TABLES = ("modules", "meta_path")
_MAY_REGISTER = re.compile(
    rb"meta_path|\.[\s\\]*modules[\s\\)]*(?:\[|\.[\s\\]*(?:setdefault|update))|import modules"
)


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


def supplier_of(contents: Contents, module: str, since: Contents | None = None) -> Supplier | None:
    """For a module that no file holds. An alias counts only for the name that it sets.

    `since` is a wheel that had the module. What only may supply it counts if it differs from that wheel's.
    """
    parents = list(files_loaded(contents, module.rpartition(".")[0]))
    possible = []
    for each in registrations(contents) if parents else ():
        name, path, _ = each
        if name == module and (path in parents or path in surely_loaded(contents, parents)):
            return Supplier(path, True)
        if name == module or (module.startswith(f"{name}.") and name not in contents.modules):
            possible.append(each)
        elif HOLE in name and re.fullmatch(re.escape(name).replace(HOLE, ".+"), module):
            possible += [each] if path in parents or name.strip(HOLE) else []
        elif not name and (path in parents or _quotes(contents, path, module)):
            possible.append(each)
    counted = (each for each in possible if since is None or _has_changed(contents, since, each, module))
    return next((Supplier(each.path, False) for each in counted), None)


def _has_changed(contents: Contents, since: Contents, registration: Registration, module: str) -> bool:
    earlier = (
        _code_of(since, each, module) for each in registrations(since) if each.name == registration.name
    )
    return _code_of(contents, registration, module) not in earlier


def _code_of(contents: Contents, registration: Registration, module: str) -> set[str]:
    """Without the statements beside it that lead to the other table, and with those that hand it the module."""
    table, code = repr("modules" if registration.name else "meta_path"), set[str]()
    for statement in registration.statements:
        used = code_used_by(contents, (module_name(registration.path) or "", statement))
        if statement.kind == "expression" or any(table in each for each in used):
            code |= used
    package, _, name = module.rpartition(".")
    for path in (registration.path, *files_loaded(contents, package)):
        model = model_of(contents, path, needed=False)
        for each in model.search(name) if model else ():
            # As `add_alias("old", "new")` does, through a table that the hook reads.
            if (
                isinstance(each, Statement)
                and each.kind == "simple"
                and re.search(rf"\b{name}['\"]", each.text)
            ):
                used = code_used_by(contents, (module_name(path) or "", each))
                code |= used if used & code else set()
    return code


def aliases_of(contents: Contents) -> dict[str, str]:
    """The aliases that can be imported by name, each with the file that sets it."""
    named = (each for each in registrations(contents) if each.name and HOLE not in each.name)
    suppliers = ((name, supplier_of(contents, name)) for name, _, _ in named if name not in contents.modules)
    return {name: supplier.path for name, supplier in suppliers if supplier and supplier.is_certain}


def may_register(contents: Contents, paths: list[str]) -> list[str]:
    # Searching for a plain word is ten times as fast.
    named = {path for table in _TABLES for path in contents.containing(table.encode(), paths)}
    return contents.containing(_MAY_REGISTER, filter(named.__contains__, paths))


@once
def registrations(contents: Contents) -> list[Registration]:
    """What each file does on load, by itself or through a function of another."""
    direct = may_register(contents, contents.python_paths)
    packages = [path for path in contents.python_paths if path.endswith("/__init__.py")] if direct else []
    helpers = {path.removesuffix("/__init__.py").removesuffix(".py").rpartition("/")[2] for path in direct}
    callers = {path for name in helpers for path in contents.containing(name.encode(), packages)}
    return [each for path in sorted({*direct, *callers}) for each in _registered_by(contents, path)]


@once_each
def _registered_by(contents: Contents, path: str) -> list[Registration]:
    if (model := model_of(contents, path, needed=False)) is None:
        return []
    words = _registering_names(contents, path, model)
    wanted = {each for word in words for each in model.search(word)}
    units: dict[Statement, list[Statement]] = {}
    for each in model.statements:
        if each.kind != "block" and each.condition.possible and (each in wanted or each.kind == "expression"):
            units.setdefault(each.outer or each, []).append(each)
    interpreter, found = Interpreter(contents, _NearTables(contents)), []
    scope = interpreter.load(model, path)
    for unit, statements in units.items():
        if not wanted.isdisjoint(statements):
            recorder = _Recorder()
            with suppress(TooMuchWorkError, RecursionError), interpreter.observed_by(recorder):
                scope.run(unit, for_effect=True)
            found += [Registration(name, path, tuple(statements)) for name in dict.fromkeys(recorder.names)]
    return found


def _registering_names(contents: Contents, path: str, model: Block) -> list[str]:
    """The tables, and the functions that it may call to get at one."""
    names = [*_TABLES]
    for each in imports_of(contents, path, needed=False):
        if may_register(contents, [*files_loaded(contents, each.target(package_of(path)))][:1]):
            names.append(each.name)
    seen = set(names)
    for name in names:  # It grows on the way.
        users = (model.nested.get(each) for each in model.search(name) if isinstance(each, Statement))
        fresh = [each.name for each in users if each and each.name not in seen]
        seen.update(fresh)
        names += fresh
    return names


class _NearTables(Library):
    """Follows a module's own calls, and further ones only into files that may register something."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents

    def follows(self, function: Closure, call: Link, depth: int) -> bool:
        path = function.scope.path
        return depth == 0 or (path in self._contents and bool(may_register(self._contents, [path])))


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


def _quotes(contents: Contents, path: str, module: str) -> bool:
    model = model_of(contents, path, needed=False)
    return model is not None and module in model.source.text and is_quoted(model, module.rpartition(".")[2])


def edits_search_path(model: Block) -> bool:
    parts = (part for word in ("path", "meta_path", "addsitedir") for part in model.search(word))
    names = (model.source.qualified(node) for part in parts for node in ast.walk(part.parse()))
    return any(name in ("sys.path", "sys.meta_path", "site.addsitedir") for name in names)
