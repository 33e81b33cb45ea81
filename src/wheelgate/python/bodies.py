"""What a function's body does with its receiver, its parameters and its `**kwargs`."""

import ast
import re
from typing import NamedTuple

from wheelgate.memo import once
from wheelgate.python.model import Class, Function, Nested
from wheelgate.python.nodes import dotted, last_part, own_nodes, string_of

# Chooses the methods to parse: a public attribute of `self`, before whatever may follow an assignment's target.
_MAY_BE_SET = re.compile(
    r"""self\s*(?:\.|,\s*["'])\s*([^\W_]\w*)(?=\s*(?:[:,)\]"'\\#]|=(?!=)|in\b|$))""", re.MULTILINE
)


class KeywordUse(NamedTuple):
    """The keys that are `picked` from `**kwargs`, and the calls that it is `forwarded` to.

    It `escapes` if it is used in any other way, and `rejects` the rest with `if kwargs: raise …`.
    The `popped` keys are those of the picked that are not passed on with the rest.
    """

    picked: frozenset[str] = frozenset()
    forwarded: tuple[ast.Call, ...] = ()
    escapes: bool = False
    rejects: bool = False
    popped: frozenset[str] = frozenset()

    @property
    def callees(self) -> set[str]:
        return {dotted(call.func) or getattr(call.func, "attr", "") for call in self.forwarded}


def lost_lines(old: Nested, new: Nested | None) -> list[str]:
    """Chooses what to parse: what only an unchanged line does, the new definition still does."""
    before, after = old.statement.text, new.statement.text if new else ""
    return [] if before == after else sorted({*before.split("\n")} - {*after.split("\n")})


def collector_of(function: Function) -> str | None:
    signature = function.header.signature if "**" in function.head and function.header else ()
    return next((each.name for each in signature if each.kind == "**"), None)


@once
def keyword_use(function: Function) -> KeywordUse:
    collector = collector_of(function)
    picked, forwarded, escapes, rejects = set(), [], False, False
    popped: set[str] = set()
    pending: list[ast.AST] = [*function.body]
    while pending:
        match node := pending.pop():
            case (
                ast.Call(ast.Attribute(ast.Name(name), "pop" | "get"), [ast.Constant(str(key)), *_])
                | ast.Subscript(ast.Name(name), ast.Constant(str(key)), ast.Load() | ast.Del())
                | ast.Compare(ast.Constant(str(key)), [ast.In() | ast.NotIn()], [ast.Name(name)])
            ) if name == collector:
                picked.add(key)
                popped |= {key} if getattr(getattr(node, "func", None), "attr", "") == "pop" else set()
                pending += getattr(node, "args", ())
            case ast.Call(ast.Attribute(ast.Name(name), "setdefault"), [ast.Constant(), *_]) | ast.Subscript(
                ast.Name(name), ast.Constant(), ast.Store()
            ) if name == collector:
                pending += getattr(node, "args", ())
            case ast.If(ast.Name(name), [*_, ast.Raise()], orelse) if name == collector:
                rejects = True
                pending += orelse
            case ast.Call(called, args, keywords):
                rest = [each for each in keywords if each.arg or dotted(each.value) != collector]
                forwarded += [node] if len(rest) < len(keywords) else []
                pending += [called, *args, *rest]
            case ast.Name(name):
                escapes |= name in (collector, "locals", "vars")
            case _:
                pending += ast.iter_child_nodes(node)
    return KeywordUse(frozenset(picked), tuple(forwarded), escapes, rejects, frozenset(popped))


def _statements(function: Function) -> list[ast.stmt]:
    return [
        each
        for each in function.body
        if not isinstance(getattr(each, "value", None), ast.Constant) or not isinstance(each, ast.Expr)
    ]


def is_placeholder(function: Function) -> bool:
    """Whether it does nothing, or only raises."""
    return all(isinstance(each, ast.Pass | ast.Raise) for each in _statements(function))


def is_unimplemented(function: Function) -> bool:
    """Whether every call ends in `NotImplementedError`."""
    return "NotImplementedError" in function.statement.text and _refuses(_statements(function))


def is_unimplemented_with(function: Function, parameter: str) -> bool:
    """Whether giving the parameter any value but its default ends in `NotImplementedError`."""
    for statement in function.body if "NotImplementedError" in function.statement.text else ():
        match statement:
            case ast.If(ast.Name(name) | ast.Compare(ast.Name(name), [ast.IsNot()]), body):
                if name == parameter and _refuses(body):
                    return True
    return False


def _refuses(body: list[ast.stmt]) -> bool:
    *before, last = body or [ast.Pass()]
    raised = last.exc if isinstance(last, ast.Raise) else None
    is_straight = all(isinstance(each, ast.Assign) for each in before)
    return is_straight and last_part(dotted(getattr(raised, "func", raised))) == "NotImplementedError"


def names_used(function: Function) -> set[str]:
    """Those that it reads or binds."""
    return {node.id for each in function.body for node in ast.walk(each) if isinstance(node, ast.Name)}


def dropped_attributes(old: Class, new: Class | None) -> set[str]:
    """The public attributes that a changed line of `old` set on `self`, and that no method of `new` sets."""
    lines = [each for each in lost_lines(old, new) if "self" in each]
    hinted = {name for each in lines for name in _MAY_BE_SET.findall(each)}
    if not hinted:
        return set()
    # An attribute whose line only changed is still set, and then the old method needs no parsing.
    return {
        name
        for name in hinted
        if not (new and instance_attribute(new, name)) and instance_attribute(old, name)
    }


def instance_attribute(owner: Class, name: str) -> ast.expr | None:
    """Where a method first sets `self.name`."""
    methods = _methods_by_hint(owner).get(name, ())
    return next(filter(None, (_attributes_set_by(each).get(name) for each in methods)), None)


@once
def _methods_by_hint(owner: Class) -> dict[str, list[Nested]]:
    found: dict[str, list[Nested]] = {}
    for method in owner.block.nested.values():
        for name in {*_MAY_BE_SET.findall(method.statement.text)}:
            found.setdefault(name, []).append(method)
    return found


@once
def _attributes_set_by(method: Nested) -> dict[str, ast.expr]:
    found: dict[str, ast.expr] = {}
    for node in own_nodes(method.body if isinstance(method, Function) else ()):
        match node:
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                found[name] = node
            case ast.Call(
                ast.Name("setattr") | ast.Attribute(attr="__setattr__"), [ast.Name("self"), key, _]
            ):
                found[string_of(key) or "_"] = node
    return found
