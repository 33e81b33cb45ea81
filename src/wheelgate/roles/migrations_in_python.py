"""Tells which Python files Alembic, Django or yoyo would load. One with a syntax error is found too."""

from collections import defaultdict
from posixpath import basename
from typing import Literal

from wheelgate.memo import once, once_each
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.evaluator.values import ClassValue, Term, Value, options_of
from wheelgate.python.index.index import index_of
from wheelgate.python.summary.model import Class, Import, Summary
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import module_name

Tool = Literal["alembic", "django", "yoyo"]

_DJANGO_ATTRIBUTES = ("operations", "dependencies", "replaces")


@once
def python_folders(contents: Contents) -> dict[str, list[str]]:
    folders = defaultdict(list)
    for path in contents.paths:
        if path.endswith(".py") and not path.endswith("/__init__.py"):
            folders[path.rpartition("/")[0]].append(path)
    return dict(folders)


@once_each
def tools_in(contents: Contents, folder: str) -> dict[str, Tool]:
    """A tool loads a whole folder, so a file that says little is judged by its neighbours."""
    paths = python_folders(contents).get(folder, [])
    is_named = folder.replace("/", ".") in _packages_in_settings(contents)
    placed = [path for path in paths if is_named or "migrat" in path.lower() or _is_numbered(path)]
    hinted: dict[str, Tool] = dict.fromkeys(contents.containing(b"yoyo", placed), "yoyo")
    hinted |= dict.fromkeys(contents.containing(b"Migration", placed), "django")
    hinted |= dict.fromkeys(contents.containing(b"down_revision", paths), "alembic")
    found = {path: tool for path, hint in hinted.items() if (tool := _own_tool(contents, path, hint))}
    above, _, name = folder.rpartition("/")
    is_alembic = "alembic" in found.values() or (name == "versions" and _runs_alembic(contents, above))
    is_django = any(tool == "django" and _is_numbered(path) for path, tool in found.items())
    for path in paths if is_alembic or is_django else ():
        if path not in found and (summary := index_of(contents).summary(path)):
            is_open = bool(summary.stars) and (name == "versions" or "migrat" in name)
            if is_django and ("Migration" in summary.bound or is_open):
                found[path] = "django"
            elif is_alembic and (is_open or _is_revision(summary, name)):
                found[path] = "alembic"
    # Django's loader passes over these names.
    return {path: tool for path, tool in found.items() if tool != "django" or basename(path)[0] not in "_~"}


def _runs_alembic(contents: Contents, folder: str) -> bool:
    script = f"{folder}/env.py"
    return script in contents and "alembic" in _packages(index_of(contents).summary(script))


def _is_revision(summary: Summary, folder_name: str) -> bool:
    return "upgrade" in summary.bound and ("revision" in summary.bound or folder_name == "versions")


def _own_tool(contents: Contents, path: str, hint: Tool) -> Tool | None:
    summary = index_of(contents).summary(path)
    if summary.error:
        return hint if hint == "alembic" or _is_numbered(path) else None
    if "revision" in summary.bound and "down_revision" in summary.bound:
        # A revision may import its ids from a module that holds nothing else.
        importers = index_of(contents).graph.importers
        return None if "upgrade" not in summary.bound and importers(module_name(path) or path) else "alembic"
    if "Migration" in summary.bound and _is_django(contents, path, summary):
        return "django"
    calls = (each for name in ("step", "group", "transaction") for each in summary.using(name))
    has_steps = "steps" in summary.bound or any(statement.callee for statement in calls)
    return "yoyo" if has_steps and "yoyo" in _packages(summary) else None


def _is_django(contents: Contents, path: str, summary: Summary) -> bool:
    classes = [each for each in summary.bound["Migration"] if isinstance(each, Class)]
    declared = any(name in each.block.bound for each in classes for name in _DJANGO_ATTRIBUTES)
    signs = ("django" in _packages(summary), _is_numbered(path), declared)
    is_in_folder = signs[1] or path.rpartition("/")[0].endswith("migrations")
    return bool(classes and sum(signs) > 1) or (is_in_folder and _extends_django(contents, path))


@once
def _packages_in_settings(contents: Contents) -> list[Value]:
    """`MIGRATION_MODULES` can name any package."""
    paths = contents.containing(b"MIGRATION_MODULES", contents.python_paths)
    tables = (each for path in paths for each in _values(contents, path, "MIGRATION_MODULES"))
    return [package for table in tables if isinstance(table, dict) for package in table.values()]


def _values(contents: Contents, path: str, name: str) -> list[Value]:
    index = index_of(contents)
    try:
        return options_of(Interpreter(index.stars).load(index.files.source(path), path).get(name))
    except (TooMuchWorkError, RecursionError):
        return []


def _extends_django(contents: Contents, path: str) -> bool:
    """Follows the name through imports, bases and factories."""
    options = _values(contents, path, "Migration")
    bases = [base for each in options if isinstance(each, ClassValue) for base in each.foreign]
    bases += [each for each in options if isinstance(each, Term) and _is_numbered(path)]
    return any(base.root == "django" and base.last.name == "Migration" for base in bases)


def _packages(summary: Summary) -> set[str]:
    return {each.module.partition(".")[0] for each in summary.bindings if isinstance(each, Import)}


def _is_numbered(path: str) -> bool:
    return basename(path)[0].isdigit()
