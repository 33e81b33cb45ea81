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
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import package_of

_TABLES = ("modules", "meta_path")
_MAY_REGISTER = re.compile(
    rb"meta_path|\.[\s\\]*modules[\s\\)]*(?:\[|\.[\s\\]*(?:setdefault|update))|import modules"
)


class Registration(NamedTuple):
    """`name` has HOLE for what is known only at run time, and is empty for an import hook."""

    name: str
    path: str


class Supplier(NamedTuple):
    """A file that makes a module importable, or may."""

    path: str
    is_certain: bool


def supplier_of(contents: Contents, module: str) -> Supplier | None:
    """For a module that no file holds. An alias counts only for the name that it sets."""
    parents = list(files_loaded(contents, module.rpartition(".")[0]))
    found = []
    for name, path in registrations(contents) if parents else ():
        if name == module or (module.startswith(f"{name}.") and name not in contents.modules):
            is_loaded = path in parents or path in surely_loaded(contents, parents)
            found.append(Supplier(path, is_loaded and name == module))
        elif HOLE in name and re.fullmatch(re.escape(name).replace(HOLE, ".+"), module):
            found += [Supplier(path, False)] if path in parents or name.strip(HOLE) else []
        elif not name and (path in parents or _quotes(contents, path, module)):
            found.append(Supplier(path, False))
    return max(found, key=lambda each: each.is_certain, default=None)


def aliases_of(contents: Contents) -> dict[str, str]:
    """The aliases that can be imported by name, each with the file that sets it."""
    named = (each for each in registrations(contents) if each.name and HOLE not in each.name)
    suppliers = ((name, supplier_of(contents, name)) for name, _ in named if name not in contents.modules)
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
    interpreter, recorder = Interpreter(contents, _NearTables(contents)), _Recorder()
    scope = interpreter.load(model, path)
    for statement in model.statements:
        if statement in wanted and statement.kind != "block" and statement.condition.possible:
            with suppress(TooMuchWorkError, RecursionError), interpreter.observed_by(recorder):
                scope.run(statement.outer or statement, for_effect=True)
    return [Registration(name, path) for name in dict.fromkeys(recorder.names)]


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
