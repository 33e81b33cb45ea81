"""Tells tests from product code that is named like them, by what it holds and by who imports it."""

import ast
import re
from bisect import bisect_left
from itertools import takewhile

from wheelgate.memo import once_each
from wheelgate.python.index.index import index_of
from wheelgate.python.nodes import own_nodes
from wheelgate.python.source import Source
from wheelgate.python.summary.model import Class, Function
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
    source = index_of(contents).files.source(path)
    return not source.summary.bindings or (_holds_tests(source) and not _is_used(contents, path))


def _holds_tests(source: Source) -> bool:
    """A statistic may be called `test_mean` too, but it returns something and asserts nothing."""
    if any(_FRAMEWORKS.match(each.module) for each in source.summary.imports):
        return True
    blocks = [source.summary, *(each.block for each in source.summary.bindings if isinstance(each, Class))]
    tests = [each for block in blocks for each in block.bindings if each.name.startswith("test")]
    bodies = (own_nodes(source.body(each)) for each in tests if isinstance(each, Function))
    return not all(any(isinstance(node, ast.Return) and node.value for node in body) for body in bodies)


def _is_used(contents: Contents, path: str) -> bool:
    """Whether code with no test-like name imports it on load."""
    name = module_name(path if path.endswith((".py", ".pyi")) else f"{path}/__init__.py")
    sites = index_of(contents).graph.importers(name or "")
    loading = (site.path for site in sites if site.on_load and site.statement.condition.possible)
    return not all(map(_looks_like_test, loading))


def _looks_like_test(path: str) -> bool:
    *folders, filename = path.split("/")
    is_named = _TEST_FILE.fullmatch(filename) or filename in ("conftest.py", "testing.py")
    return bool(is_named) or any(_TEST_FOLDER.fullmatch(each.lstrip("_")) for each in folders)
