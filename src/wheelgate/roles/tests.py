"""Tells tests from product code that is named like them, by what it holds and by who imports it."""

import re
from bisect import bisect_left
from itertools import takewhile

from wheelgate.memo import once_each
from wheelgate.python.imports import imports_naming, imports_on_load, possible_importers
from wheelgate.python.model import Block, Class, Function
from wheelgate.python.reader import model_of
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name

_TEST_FOLDER = re.compile(r"(?:\w+_|unit|e2e)?tests?(?:_\w+|suite)?|testing")
_TEST_FILE = re.compile(r"(?:test_\w*|\w*_test|tests)\.pyi?")
_FRAMEWORKS = re.compile(r"(?:pytest|unittest2?|nose2?|absl\.testing|[\w.]*\.(?:test|tests|testing|trial))\b")


def is_test_code(contents: Contents, path: str) -> bool:
    """A test file, or any file or folder inside a folder that holds tests."""
    if path.endswith("/__init__.py") and path in contents and not contents.size(path):
        modules = [each for each in files_under(contents, path.rpartition("/")[0]) if module_name(each)]
        others = [each for each in modules if each != path]
        if others and all(_is_test_file(contents, each) for each in others):
            return True
    return "test" in path and (_is_test_file(contents, path) or _in_test_folder(contents, path))


@once_each
def _in_test_folder(contents: Contents, path: str) -> bool:
    parent, _, name = path.rpartition("/")
    if parent and _in_test_folder(contents, parent):
        return True
    # A project's own name, as in `test_plus`, says nothing.
    if not _TEST_FOLDER.fullmatch(name) or not (
        parent or name in ("test", "testing") or name.endswith("tests")
    ):
        return False
    inside = files_under(contents, path)
    if name == "tests":  # It may hold nothing but their helpers and data.
        return any(_is_test_file(contents, each) for each in inside) or not _is_used(contents, path)
    direct = (
        each for each in inside if "/tests/" not in each[len(path) :] and not each.endswith("/conftest.py")
    )
    return any(_is_test_file(contents, each) for each in direct) and not _is_used(contents, path)


def files_under(contents: Contents, folder: str) -> list[str]:
    paths, prefix = contents.paths, f"{folder}/"
    following = (paths[n] for n in range(bisect_left(paths, prefix), len(paths)))
    return list(takewhile(lambda path: path.startswith(prefix), following))


@once_each
def _is_test_file(contents: Contents, path: str) -> bool:
    folder, _, filename = path.rpartition("/")
    if filename == "conftest.py":
        return True
    if not _TEST_FILE.fullmatch(filename) or path not in contents:
        return False
    if "tests" in folder.split("/") and filename.startswith("test_"):
        return True
    model = model_of(contents, path, needed=False)
    return model is None or not model.bindings or (_holds_tests(model) and not _is_used(contents, path))


def _holds_tests(model: Block) -> bool:
    """A statistic may be called `test_mean` too, but it returns something and asserts nothing."""
    if any(_FRAMEWORKS.match(each.module) for each in imports_on_load(model)):
        return True
    blocks = [model, *(each.block for each in model.bindings if isinstance(each, Class))]
    tests = [each for block in blocks for each in block.bindings if each.name.startswith("test")]
    return any(isinstance(each, Function) and not each.returns_value for each in tests)


def _is_used(contents: Contents, path: str) -> bool:
    """Whether code with no test-like name imports it on load."""
    name = module_name(path if path.endswith((".py", ".pyi")) else f"{path}/__init__.py")
    importers = (
        (each for each in possible_importers(contents, name) if not _looks_like_test(each)) if name else ()
    )
    found = (each for importer in importers for each in imports_naming(contents, importer, name or ""))
    return any(each.condition.possible for each in found)


def _looks_like_test(path: str) -> bool:
    *folders, filename = path.split("/")
    is_named = _TEST_FILE.fullmatch(filename) or filename in ("conftest.py", "testing.py")
    return bool(is_named) or any(_TEST_FOLDER.fullmatch(each.lstrip("_")) for each in folders)
