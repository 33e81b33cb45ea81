"""Dates what a file does on load: the Pythons and systems that lack it, though the file parses there."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wheelgate.python import stdlib_names
from wheelgate.python.summary.model import StandardUse, Statement, Summary
from wheelgate.python.versions.environments import EVERYWHERE, Environments, before
from wheelgate.python.versions.stdlib import standard_environments, standard_name, system_environments
from wheelgate.wheel.tags import Python

_UNION, _GENERIC = (3, 10), (3, 9)


class Feature(NamedTuple):
    """Evaluating it raises `error` in the environments that `lack` it. `name` is worded for a reader."""

    name: str
    line: int
    lack: Environments
    error: str
    # The first Python to have it, or else the first not to. Neither, if some system lacks it.
    since: Python | None = None
    removed: Python | None = None


def missing_features(
    summary: Summary, uses: Iterable[StandardUse], environments: Environments
) -> Iterator[Feature]:
    """Those among a file's `uses` that one of `environments` is sure to meet and to lack, uncaught."""
    for use in sorted(uses, key=lambda use: use.statement.line):
        for feature in _features_of(use, environments) if use.condition.sure & environments else ():
            is_caught = use.condition.catches(feature.error)
            lack = 0 if is_caught else feature.lack & use.condition.sure & environments
            if lack and (lack := lack & ~_left_earlier(summary, use.statement, environments)):
                yield feature._replace(lack=lack)


def _left_earlier(summary: Summary, statement: Statement, environments: Environments) -> Environments:
    """Where the `try` around a statement may already have been left, by an error that it catches."""

    def precedes(other: Statement) -> bool:
        is_around = other.outer is not None and other.line < statement.line <= other.outer.end_line
        return is_around and frozenset() < other.condition.caught <= statement.condition.caught

    tried = (each for each in summary.imports if each.condition.failure == "handled")
    if not all(standard_name(binding.target("")) for binding in tried if precedes(binding.statement)):
        return EVERYWHERE
    left = 0
    for use in (use for use in summary.standard_uses if precedes(use.statement)):
        for feature in _features_of(use, environments):
            left |= feature.lack & use.condition.possible if use.condition.catches(feature.error) else 0
    return left


def _features_of(use: StandardUse, environments: Environments) -> Iterator[Feature]:
    name, line = use.name, use.line
    match use.kind:
        case "import":
            target = f"{name}.{use.detail}" if use.detail else name
            yield from _of_module(module := standard_name(target) or "", line)
            if use.detail not in ("", "*") and module != target:
                having = system_environments(module) & standard_environments(module)
                yield from (each for each in _of_name(target, line, "ImportError") if each.lack & having)
        case "attribute" | "builtin":
            yield from _of_name(name, line, "NameError" if use.kind == "builtin" else "AttributeError")
        case "union":
            yield Feature("`X | Y` for a union of types", line, before(_UNION), "TypeError", since=_UNION)
        case "subscript" if environments & before(_GENERIC) and stdlib_names.is_generic_class(name):
            yield Feature(f"`{name}[…]`", line, before(_GENERIC), "TypeError", since=_GENERIC)
        case "keyword" if since := stdlib_names.keyword_added_in(name, use.detail):
            yield Feature(f"`{name}({use.detail}=…)`", line, _python_3_before(since), "TypeError", since)


def _of_module(module: str, line: int) -> Iterator[Feature]:
    if (systems := system_environments(module)) != EVERYWHERE:
        yield Feature(f"`{module}`", line, EVERYWHERE & ~systems, "ImportError")
    if (having := standard_environments(module)) != EVERYWHERE:
        since, removed = stdlib_names.lifetime(having)
        if since:
            yield Feature(f"the module `{module}`", line, _python_3_before(since), "ImportError", since=since)
        if removed and removed > (3, 0):
            yield Feature(f"the module `{module}`", line, ~before(removed), "ImportError", removed=removed)


def _of_name(name: str, line: int, error: str) -> Iterator[Feature]:
    if since := stdlib_names.added_in(name):
        yield Feature(f"`{name}`", line, _python_3_before(since), error, since=since)
    if removed := stdlib_names.removed_in(name):
        yield Feature(f"`{name}`", line, ~before(removed), error, removed=removed)
    if (systems := stdlib_names.systems_with(name)) != EVERYWHERE:
        yield Feature(f"`{name}`", line, EVERYWHERE & ~systems, error)


def _python_3_before(since: Python) -> Environments:
    """Python 2 has some names that Python 3 got late, and wheels for both keep whole modules for Python 3."""
    return before(since) & ~before((3, 0))
