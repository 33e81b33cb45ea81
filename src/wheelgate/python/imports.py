"""The import graph: what a file imports, and which files import a module."""

import ast
import re
from collections.abc import Iterable, Iterator

from wheelgate.memo import once, once_each
from wheelgate.python.environments import EVERYWHERE, Environments
from wheelgate.python.mentions import files_mentioning
from wheelgate.python.model import Block, Class, Function, Import
from wheelgate.python.nodes import last_part
from wheelgate.python.reader import model_of, read_ahead
from wheelgate.python.source import Statement
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import lineage, package_of

_IMPORT_KEYWORD = re.compile(r"import\b")
_IMPORT_OR_CLASS = re.compile(r"import\b|class[ \t]++\w++\(")
IMPORTERS = ("import_module", "__import__")


@once
def imports_on_load(block: Block) -> list[Import]:
    """The statements that run when the block does, those in class bodies included."""
    found: list[Import] = []
    for each in block.bindings:
        if isinstance(each, Import):
            if not each.is_lazy:
                found.append(each)
        elif isinstance(each, Class) and _may_import(each):
            found += imports_on_load(each.block)
    return found


def _may_import(owner: Class) -> bool:
    """Most imports in a class are in its methods, or in examples."""
    if not _IMPORT_KEYWORD.search(owner.statement.text):
        return False
    return bool(_IMPORT_OR_CLASS.search(owner.outline, len(owner.head)))


def imports_of(contents: Contents, path: str, *, needed: bool = True) -> list[Import]:
    """A file's imports on load. An unreadable file has none."""
    model = model_of(contents, path, needed=needed)
    return imports_on_load(model) if model else []


def later_imports(block: Block, word: str, *, in_function: bool = False) -> Iterator[Import]:
    """Those in functions, `lazy` ones and calls of `import_module`, in the code that holds `word`."""
    for each in block.bindings:
        if isinstance(each, Import) and (in_function or each.is_lazy):
            yield each
        elif (
            isinstance(each, Class | Function) and word in (text := each.statement.text) and "import" in text
        ):
            yield from later_imports(each.block, word, in_function=in_function or isinstance(each, Function))
    may_call = any(name in block.source.text for name in IMPORTERS)
    for statement in block.statements if may_call else ():
        if statement.kind != "block" and word in statement.text:
            yield from _import_calls(statement)


def _import_calls(statement: Statement) -> Iterator[Import]:
    for node in ast.walk(statement.parse()):
        match node:
            case ast.Call(called, [ast.Constant(str(module)), *_]):
                if last_part(statement.source.qualified(called)) in IMPORTERS:
                    yield Import("", statement, module)


def possible_importers(contents: Contents, name: str) -> list[str]:
    """The files that may import the dotted `name`. `module.*` asks for its star imports."""
    return [path for path in files_mentioning(contents, last_part(name)) if path.endswith(".py")]


def imports_naming(contents: Contents, path: str, name: str, *, later: bool = False) -> list[Import]:
    """The file's imports of `name` or of something below it: those on load, or else the `later` ones."""
    if (model := model_of(contents, path, needed=False)) is None:
        return []
    package = package_of(path)
    if not later:
        return _by_target(model, package).get(name, [])
    return [each for each in later_imports(model, last_part(name)) if name in lineage(each.target(package))]


@once_each
def _by_target(model: Block, package: str) -> dict[str, list[Import]]:
    found: dict[str, list[Import]] = {}
    for each in imports_on_load(model):
        for name in lineage(each.target(package)):
            found.setdefault(name, []).append(each)
    return found


def is_imported(contents: Contents, name: str) -> bool:
    """Whether a file outside the module or package `name` imports it, at any time."""
    inside = name.replace(".", "/") + "/"
    paths = [path for path in possible_importers(contents, name) if not path.startswith(inside)]
    return any(imports_naming(contents, path, name, later=later) for later in (False, True) for path in paths)


def files_loaded(contents: Contents, name: str) -> Iterator[str]:
    """The source of a module, and of the packages that importing it loads first."""
    for each in lineage(name):
        if (module := contents.modules.get(each)) and module.source:
            yield module.source


def surely_loaded(contents: Contents, starts: Iterable[str]) -> dict[str, Environments]:
    """Each file that loading `starts` is sure to load, and to fail with, and where that is so."""
    loaded = dict.fromkeys(starts, EVERYWHERE)
    pending = list(loaded)
    for importer in pending:  # It grows on the way.
        package = package_of(importer)
        for each in imports_of(contents, importer, needed=False):
            where = each.condition.sure & loaded[importer] if each.condition.failure != "handled" else 0
            for path in files_loaded(contents, each.target(package)) if where else ():
                if where & ~loaded.get(path, 0):
                    loaded[path] = loaded.get(path, 0) | where
                    pending.append(path)
                    read_ahead(contents, path)
    return loaded
