"""What code evaluates on load that some Python or system lacks, though it parses there."""

import ast
import builtins
import sys
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

from wheelgate.python import stdlib_names
from wheelgate.python.conditions import Condition
from wheelgate.python.environments import EVERYWHERE, Environments, before
from wheelgate.python.mentions import words_in
from wheelgate.python.model import Binding, Block, Class, Import
from wheelgate.python.nodes import dotted, last_part, unsubscripted
from wheelgate.python.on_load import Evaluated, LoadPart, evaluated_in
from wheelgate.python.stdlib import standard_environments, standard_name, system_environments
from wheelgate.wheel.tags import Python

_UNION, _GENERIC = (3, 10), (3, 9)
# The built-ins that some Python 3 lacks, to spare looking every name up.
LATER_BUILTINS = frozenset(
    {"aiter", "anext", "breakpoint", "BaseExceptionGroup", "EncodingWarning", "ExceptionGroup", "frozendict"}
    | {"ImportCycleError", "ModuleNotFoundError", "PythonFinalizationError", "RecursionError", "sentinel"}
)
# The callables that gained keywords and commonly run on load.
_GAINED_KEYWORDS = ("dataclasses.dataclass", "dataclasses.field", "zip")


class Feature(NamedTuple):
    """Evaluating it raises `error` in the environments that `lack` it. `name` is worded for a reader."""

    name: str
    line: int
    lack: Environments
    error: str
    # The first Python to have it, or else the first not to. Neither, if some system lacks it.
    since: Python | None = None
    removed: Python | None = None


def features_in(parts: Iterable[LoadPart], environments: Environments) -> Iterator[Feature]:
    """Those that one of `environments` is sure to evaluate and to lack, with nothing to catch the error."""
    for part in parts:
        for feature, condition in _features_of(part, environments):
            lack = 0 if condition.catches(feature.error) else feature.lack & condition.sure & environments
            if lack and (lack := lack & ~_left_earlier(part, environments)):
                yield feature._replace(lack=lack)


def _features_of(part: LoadPart, environments: Environments) -> Iterator[tuple[Feature, Condition]]:
    return _imported(part) if part.is_import else _used(part, environments)


def _left_earlier(part: LoadPart, environments: Environments) -> Environments:
    """Where the `try` around a part may already have been left, by an error that it catches."""
    line, caught, left = part.statement.line, part.statement.condition.caught, 0
    for depth, block in enumerate(part.blocks if caught else ()):
        for statement in block.statements:
            outer, around = statement.outer, statement.condition
            if not (
                outer and statement.line < line <= outer.end_line and frozenset() < around.caught <= caught
            ):
                continue
            imports = block.imports_by_statement.get(statement, ())
            if around.failure == "handled" and not all(standard_name(each.target("")) for each in imports):
                return EVERYWHERE
            earlier = LoadPart(statement, block.nested.get(statement), part.blocks[: depth + 1])
            for feature, condition in _features_of(earlier, environments):
                left |= feature.lack & condition.possible if condition.catches(feature.error) else 0
    return left


def _imported(part: LoadPart) -> Iterator[tuple[Feature, Condition]]:
    for each in part.blocks[-1].imports_by_statement[part.statement]:
        module = standard_name(each.target(""))
        if module is None or each.is_lazy or each.module == "__future__":
            continue
        found = [*_of_module(module, each.line)]
        if each.member not in ("", "*") and module != each.target(""):
            having = system_environments(module) & standard_environments(module)
            found += [one for one in _of_name(each.target(""), each.line, "ImportError") if one.lack & having]
        caught = each.condition.caught | ({"ImportError"} if each.condition.failure != "raised" else set())
        yield from ((feature, each.condition._replace(caught=caught)) for feature in found)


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


def _used(part: LoadPart, environments: Environments) -> Iterator[tuple[Feature, Condition]]:
    text, source = part.text, part.statement.source
    has_old_operator = ("|" in text and environments & before(_UNION)) or (
        "[" in text and environments & before(_GENERIC)
    )
    words = (each.decode() for each in words_in(text))
    if not has_old_operator and not any(
        word in LATER_BUILTINS
        or ("=" in text and source.aliases.get(word, word) in _GAINED_KEYWORDS)
        or _is_standard(source.aliases.get(word), text, word)
        for word in words
    ):
        return
    for each in evaluated_in(part):
        for feature in _of_expression(each, part, environments):
            yield feature, each.condition


def _is_standard(origin: str | None, text: str, word: str) -> bool:
    """Whether the text may take an attribute from a standard module."""
    return (
        origin is not None
        and origin.partition(".")[0] in sys.stdlib_module_names
        and "." in text
        and ("." not in origin or word.islower())
    )


def _of_expression(each: Evaluated, part: LoadPart, environments: Environments) -> Iterator[Feature]:
    node, line = each.node, each.node.lineno
    match node:
        case ast.BinOp(left, ast.BitOr(), right) if environments & before(_UNION):
            if _is_union([left, right], each.is_type, part):
                yield Feature("`X | Y` for a union of types", line, before(_UNION), "TypeError", since=_UNION)
        case ast.Subscript(owner, ctx=ast.Load()) if environments & before(_GENERIC):
            for name, where in _meanings(owner, part):
                if stdlib_names.is_generic_class(name):
                    yield Feature(f"`{name}[…]`", line, before(_GENERIC) & where, "TypeError", since=_GENERIC)
        case ast.Call(called, keywords=[_, *_] as keywords):
            for name, where in _meanings(called, part):
                for keyword in keywords if name in _GAINED_KEYWORDS else ():
                    if since := stdlib_names.keyword_added_in(name, keyword.arg or ""):
                        lack = _python_3_before(since) & where
                        yield Feature(f"`{name}({keyword.arg}=…)`", line, lack, "TypeError", since=since)
        case ast.Attribute(ctx=ast.Load()) | ast.Name(ctx=ast.Load()):
            is_name = isinstance(node, ast.Name)
            for name, where in _meanings(node, part) if not is_name or dotted(node) in LATER_BUILTINS else ():
                found = _of_name(name, line, "NameError" if is_name else "AttributeError")
                yield from (each._replace(lack=each.lack & where) for each in found)


def _meanings(node: ast.expr, part: LoadPart) -> Iterator[tuple[str, Environments]]:
    """The standard name that a dotted name is sure to stand for, in each environment where it is sure to."""
    first, dot, rest = (dotted(node) or "").partition(".")
    module = part.blocks[0]
    if not first or part.is_local(first):
        return
    bindings = module.bindings_of(first)
    if not bindings and not rest and not module.star_imports():
        yield first, EVERYWHERE
    origins = [(_origin(each), each.condition) for each in bindings]
    for name, condition in dict.fromkeys(origins):
        if standard_name(name) and not name.startswith("."):
            others = reduce(or_, (where.possible for other, where in origins if other != name), 0)
            yield name + dot + rest, condition.sure & ~others


def _origin(binding: Binding) -> str:
    return ".".join(filter(None, [binding.origin, binding.member])) if isinstance(binding, Import) else ""


def _is_union(operands: list[ast.expr], is_type: bool, part: LoadPart) -> bool:
    """A metaclass may define `|`, and typing_extensions does so for its special forms."""
    kinds = [_kind_of(each, part) for each in operands]
    if "own operator" in kinds or kinds in (["none", "none"], ["flag", "flag"]):
        return False
    may_have_operator = "named" in kinds and {*kinds} <= {"named", "plain class"}
    return is_type or ({"unknown", "flag"}.isdisjoint(kinds) and not may_have_operator)


def _kind_of(node: ast.expr, part: LoadPart) -> str:
    if isinstance(node, ast.Constant):
        return "none" if node.value is None else "own operator"
    if isinstance(node, ast.BinOp):
        return "own operator"  # The inner one is judged first, and fails first.
    is_subscript = isinstance(node, ast.Subscript)
    named = unsubscripted(node)
    qualified = part.statement.source.qualified(named) or ""
    if not qualified or (qualified.startswith("typing_extensions.") and not is_subscript):
        return "own operator"
    bindings = part.blocks[0].bindings_of(qualified)
    if any(isinstance(each, Class) and "__or__" in part.statement.source.text for each in bindings):
        return "own operator"
    if classes := [each for each in bindings if isinstance(each, Class)]:
        return "plain class" if all(_is_plain(each, part.blocks[0]) for each in classes) else "named"
    if qualified.startswith("typing.") or (not bindings and isinstance(vars(builtins).get(qualified), type)):
        return "type"
    if isinstance(named, ast.Attribute) and named.attr.isupper() and not is_subscript:
        return "flag"
    return "named" if last_part(qualified)[:1].isupper() and not last_part(qualified).isupper() else "unknown"


def _is_plain(owner: Class, module: Block) -> bool:
    """Whether all its ancestors are in sight or standard, so that no metaclass can give it `|`."""
    pending, seen = [owner], {owner}
    while pending:
        if (each := pending.pop()).metaclass not in (None, "abc.ABCMeta"):
            return False
        for name in (module.source.qualified(unsubscripted(base)) or "" for base in each.bases):
            classes = {binding for binding in module.bindings_of(name) if isinstance(binding, Class)}
            if not (classes or standard_name(name) or name in vars(builtins)):
                return False
            pending += classes - seen
            seen |= classes
    return True
