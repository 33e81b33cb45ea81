"""The forms that each Python added to the language, and how to spot them in a tree.

`ast.parse(feature_version=…)` is no substitute: it lets many of these through, refuses some code that is
fine, and does both differently from one interpreter to the next.
"""

import ast
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from wheelgate.python.nodes import own_nodes
from wheelgate.python.source_text import SourceText
from wheelgate.python.walk import Nodes
from wheelgate.wheel.tags import Python


class Form(NamedTuple):
    since: Python
    name: str
    line: int = 0

    def fails_on(self, python: Python) -> bool:
        # Python 2 parses `except A, B` too, as `except A as B`.
        return python < self.since and not (python < (3, 0) and self.name == _BARE_EXCEPT.name)


Forms = Iterator[Form]
_Callable = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp

_NEW_NODES = {
    "Nonlocal": Form((3, 0), "`nonlocal`"),
    "YieldFrom": Form((3, 3), "`yield from`"),
    **dict.fromkeys(("AsyncFunctionDef", "AsyncFor", "AsyncWith", "Await"), Form((3, 5), "`async` syntax")),
    "JoinedStr": Form((3, 6), "an f-string"),
    "AnnAssign": Form((3, 6), "a variable annotation"),
    "NamedExpr": Form((3, 8), "an assignment expression (`:=`)"),
    "Match": Form((3, 10), "a `match` statement"),
    "TryStar": Form((3, 11), "`except*`"),
    "TypeAlias": Form((3, 12), "a `type` statement"),
    **dict.fromkeys(("TypeVar", "ParamSpec", "TypeVarTuple"), Form((3, 12), "a type parameter list")),
    "TemplateStr": Form((3, 14), "a t-string"),
}
_UNPACKING = Form((3, 5), "generalised unpacking with `*` or `**`")
_BARE_EXCEPT = Form((3, 14), "`except A, B` without parentheses")


def newest_form(nodes: Nodes, written: SourceText) -> Form | None:
    """The first use of whatever needs the newest Python."""
    by_name = {kind.__name__: found for kind, found in nodes.items() if found}
    present = ((form, by_name[kind]) for kind, form in _NEW_NODES.items() if kind in by_name)
    forms = [form._replace(line=min(node.lineno for node in found)) for form, found in present]
    has_unpacking = "Starred" in by_name or "NamedExpr" in by_name
    for newest, check, kinds in _CHECKS:
        forms = sorted(forms, key=lambda form: (form.since, -form.line))[-1:]
        found = [node for kind in kinds.split() for node in by_name.get(kind, ())]
        if forms and forms[0].since >= newest:
            found = (
                [node for node in found if node.lineno < forms[0].line] if forms[0].since == newest else []
            )
        for node in found if has_unpacking or check not in _ABOUT_UNPACKING else ():
            for form in check(node, written):
                forms.append(form._replace(line=form.line or node.lineno))
    return max(forms, key=lambda form: (form.since, -form.line), default=None)


def _has_star(nodes: Iterable[ast.AST]) -> bool:
    return ast.Starred in map(type, nodes)


def _is_bare_star(node: ast.AST | None, written: SourceText) -> bool:
    return isinstance(node, ast.Tuple) and _has_star(node.elts) and written.is_bare(node)


def _has_bare_walrus(nodes: Iterable[ast.AST], written: SourceText) -> bool:
    return any(isinstance(node, ast.NamedExpr) and written.after(node)[:1] != ")" for node in nodes)


def _positional_only(node: _Callable, _: SourceText) -> Forms:
    if node.args.posonlyargs:
        yield Form((3, 8), "a positional-only parameter (`/`)")


def _function(node: _Callable, written: SourceText) -> Forms:
    arguments = node.args
    if arguments.kwonlyargs:
        yield Form((3, 0), "a keyword-only parameter")
    if last := arguments.kwarg or [arguments.vararg, *arguments.kwonlyargs][-1]:
        default = arguments.kw_defaults[-1] if arguments.kwonlyargs and not arguments.kwarg else None
        if written.after(default or last).startswith(","):
            yield Form((3, 6), "a trailing comma after `*` parameters")
    if isinstance(node, ast.Lambda):
        return
    if node.returns:
        yield Form((3, 0), "a function annotation")
    may_yield = isinstance(node, ast.AsyncFunctionDef) and "yield" in written.of(node)
    if may_yield and any(isinstance(each, ast.Yield) for each in own_nodes(node.body)):
        yield Form((3, 6), "an asynchronous generator")


def _starred_parameter(node: ast.arg, _: SourceText) -> Forms:
    if isinstance(node.annotation, ast.Starred):
        yield Form((3, 11), "a starred annotation (`*args: *Ts`)")


def _parameter(node: ast.arg, _: SourceText) -> Forms:
    if node.annotation:
        yield Form((3, 0), "a function annotation")


def _class(node: ast.ClassDef, _: SourceText) -> Forms:
    if node.keywords or _has_star(node.bases):
        yield Form((3, 0), "a keyword or `*` among base classes")


def _decorated(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, _: SourceText) -> Forms:
    for decorator in node.decorator_list:
        name = decorator.func if isinstance(decorator, ast.Call) else decorator
        while isinstance(name, ast.Attribute):
            name = name.value
        if not isinstance(name, ast.Name):
            yield Form((3, 9), "an arbitrary expression as a decorator", decorator.lineno)


def _call(node: ast.Call, written: SourceText) -> Forms:
    keywords = node.keywords
    if _has_star(node.args[:-1]) or any(keyword.arg is None for keyword in keywords[:-1]):
        yield _UNPACKING
    is_print = isinstance(node.func, ast.Name) and node.func.id == "print"
    if is_print and (keywords or _has_star(node.args)) and "print_function" not in written.text:
        yield Form((3, 0), "`print` as a function")


def _display(node: ast.List | ast.Tuple | ast.Set, written: SourceText) -> Forms:
    if _has_star(node.elts):
        is_target = isinstance(getattr(node, "ctx", None), ast.Store)
        yield Form((3, 0), "a starred assignment") if is_target else _UNPACKING
    if isinstance(node, ast.Set) and _has_bare_walrus(node.elts, written):
        yield Form((3, 9), "`:=` without parentheses in a set")


def _operation(node: ast.BinOp | ast.AugAssign, _: SourceText) -> Forms:
    if isinstance(node.op, ast.MatMult):
        yield Form((3, 5), "the `@` operator")


def _dict(node: ast.Dict, _: SourceText) -> Forms:
    if None in node.keys:
        yield _UNPACKING


def _subscript(node: ast.Subscript, written: SourceText) -> Forms:
    index = node.slice
    items = index.elts if isinstance(index, ast.Tuple) and written.is_bare(index) else [index]
    if _has_star(items):
        yield Form((3, 11), "`*` in a subscript (`x[*a]`)")
    if _has_bare_walrus(items, written):
        yield Form((3, 10), "`:=` without parentheses in a subscript")


def _comprehension(node: Comprehension, written: SourceText) -> Forms:
    element = node.value if isinstance(node, ast.DictComp) else node.elt
    if element is None or isinstance(element, ast.Starred):
        yield Form((3, 15), "unpacking in a comprehension")
    elif isinstance(node, ast.SetComp) and _has_bare_walrus([element], written):
        yield Form((3, 9), "`:=` without parentheses in a set")
    elif any(loop.is_async for loop in node.generators):
        yield Form((3, 6), "an asynchronous comprehension")
    elif isinstance(element, ast.ListComp | ast.SetComp | ast.DictComp) and not isinstance(
        node, ast.GeneratorExp
    ):
        awaits = any(isinstance(each, ast.Await) for each in own_nodes([node]))
        if not awaits and any(loop.is_async for loop in element.generators):
            yield Form((3, 11), "an asynchronous comprehension inside a synchronous one")


def _result(node: ast.Return | ast.Yield, written: SourceText) -> Forms:
    if _is_bare_star(node.value, written):
        yield Form((3, 8), "`*` without parentheses after `return` or `yield`")


def _annotated(node: ast.AnnAssign, written: SourceText) -> Forms:
    if isinstance(node.value, ast.Tuple) and written.is_bare(node.value):
        yield Form((3, 8), "a tuple without parentheses in an annotated assignment")


def _augmented(node: ast.AugAssign, written: SourceText) -> Forms:
    yield from _operation(node, written)
    if _is_bare_star(node.value, written):
        yield Form((3, 9), "`*` without parentheses in an augmented assignment")


def _loop(node: ast.For | ast.AsyncFor, written: SourceText) -> Forms:
    if _is_bare_star(node.iter, written):
        yield Form((3, 9), "`*` without parentheses after `for … in`")


def _with(node: ast.With | ast.AsyncWith, written: SourceText) -> Forms:
    if written.has_bracketed_as(node):  # Documented for 3.10, but 3.9 parses it.
        yield Form((3, 9), "a parenthesised `with` statement")


def _try(node: ast.Try, _: SourceText) -> Forms:
    for each in own_nodes(node.finalbody, ast.For, ast.AsyncFor, ast.While):
        if isinstance(each, ast.Continue):
            yield Form((3, 8), "`continue` in a `finally` block", each.lineno)


def _handler(node: ast.ExceptHandler, written: SourceText) -> Forms:
    if isinstance(node.type, ast.Tuple) and written.is_bare(node.type):
        yield _BARE_EXCEPT


def _raise(node: ast.Raise, _: SourceText) -> Forms:
    if node.cause:
        yield Form((3, 0), "`raise … from`")


def _import(node: ast.Import | ast.ImportFrom, _: SourceText) -> Forms:
    if getattr(node, "is_lazy", False):
        yield Form((3, 15), "a `lazy` import")
    if getattr(node, "module", None) == "__future__" and any(
        each.name == "annotations" for each in node.names
    ):
        yield Form((3, 7), "`from __future__ import annotations`")


def _constant(node: ast.Constant, written: SourceText) -> Forms:
    value = node.value
    if isinstance(value, bytes):
        if written.of(node)[:2].lower() == "rb":
            yield Form((3, 3), "an `rb` string")
    elif isinstance(value, int | float) and re.fullmatch(r"[\d.][\da-fA-FxXoO.]*_[\w.+-]+", written.of(node)):
        yield Form((3, 6), "an underscore in a number")


def _f_string(node: ast.JoinedStr, written: SourceText) -> Forms:
    if written.has_self_documenting_field(node):
        yield Form((3, 8), "`=` in an f-string")
    # A format specification is a JoinedStr too, and is judged with its string.
    is_whole = sys.version_info >= (3, 12) and re.match(r"""[a-zA-Z]{0,2}['"]""", written.of(node))
    if is_whole and written.needs_new_tokenizer(node):
        yield Form((3, 12), "a reused quote, backslash, comment or line break in an f-string's field")


def _type_parameter(node: ast.AST, _: SourceText) -> Forms:
    if getattr(node, "default_value", None):
        yield Form((3, 13), "a default for a type parameter")


def _pattern(node: ast.MatchValue, _: SourceText) -> Forms:
    if any(isinstance(each, ast.UAdd) for each in ast.walk(node)):
        yield Form((3, 15), "a leading `+` in a pattern")


# The newest Python that each check can ask for, and the nodes that it looks at.
_CHECKS: list[tuple[Python, Callable[[Any, SourceText], Forms], str]] = [
    ((3, 15), _comprehension, "ListComp SetComp DictComp GeneratorExp"),
    ((3, 15), _import, "Import ImportFrom"),
    ((3, 15), _pattern, "MatchValue"),
    ((3, 14), _handler, "ExceptHandler"),
    ((3, 13), _type_parameter, "TypeVar ParamSpec TypeVarTuple"),
    ((3, 12), _f_string, "JoinedStr"),
    ((3, 11), _starred_parameter, "arg"),
    ((3, 11), _subscript, "Subscript"),
    ((3, 9), _decorated, "FunctionDef AsyncFunctionDef ClassDef"),
    ((3, 9), _loop, "For AsyncFor"),
    ((3, 9), _with, "With AsyncWith"),
    ((3, 9), _augmented, "AugAssign"),
    ((3, 9), _display, "Set"),
    ((3, 8), _positional_only, "FunctionDef AsyncFunctionDef Lambda"),
    ((3, 8), _result, "Return Yield"),
    ((3, 8), _annotated, "AnnAssign"),
    ((3, 8), _try, "Try"),
    ((3, 6), _function, "FunctionDef AsyncFunctionDef Lambda"),
    ((3, 6), _constant, "Constant"),
    ((3, 5), _display, "List Tuple"),
    ((3, 5), _call, "Call"),
    ((3, 5), _dict, "Dict"),
    ((3, 5), _operation, "BinOp"),
    ((3, 0), _raise, "Raise"),
    ((3, 0), _class, "ClassDef"),
    ((3, 0), _parameter, "arg"),
]
# These find nothing in a file without `*x` or `:=`.
_ABOUT_UNPACKING = (_starred_parameter, _subscript, _loop, _display, _result)
