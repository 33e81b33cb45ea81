"""What code mentions, and what a function's body does with `self` and its `**kwargs`."""

import ast
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from wheelgate.python.nodes import FunctionNode, dotted, string_of
from wheelgate.python.summary.model import ANY_NAME, InstanceAttribute, Uses
from wheelgate.python.summary.signatures import Forwarding, KeywordUse
from wheelgate.python.walk import DEFINITIONS, Nodes

_CONTAINERS = (ast.List, ast.ListComp, ast.Dict, ast.DictComp, ast.Set, ast.SetComp)
_DATA = (ast.Name, ast.JoinedStr, ast.UnaryOp, *_CONTAINERS)
_DATA_MAKERS = ("len", "int", "str", "list", "dict")
_NAME_FIELDS = {ast.Name: "id", ast.Attribute: "attr", ast.keyword: "arg", ast.alias: "name"}
_NAMED = [(kind, attrgetter(field)) for kind, field in _NAME_FIELDS.items()]
# They set only the attributes that other code has given an instance.
_RESTORERS = ("__setstate__", "__setattr__", "__copy__", "__deepcopy__")


class AttributeWrite(NamedTuple):
    """`owner` is the last part of its name."""

    owner: str
    name: str
    node: ast.expr


def uses_in(nodes: Nodes) -> Uses:
    names = dict.fromkeys(chain(*[map(get, nodes[kind]) for kind, get in _NAMED if kind in nodes]))
    names.pop(None, None)
    called = [node.func for node in nodes.get(ast.Call, ())]
    calls = [getattr(node, "attr", None) or getattr(node, "id", "") for node in called]
    applied = [node for kind in DEFINITIONS for each in nodes.get(kind, ()) for node in each.decorator_list]
    decorators = [dotted(getattr(node, "func", node)) or "?" for node in applied]
    strings = [node.value for node in nodes.get(ast.Constant, ()) if type(node.value) is str]
    joined = "\0".join(["", *dict.fromkeys(strings), ""]) if strings else ""
    return Uses(tuple(names), tuple(dict.fromkeys(calls)), tuple(decorators), joined)


def merged_uses(parts: list[Uses]) -> Uses:
    names, calls, decorators = (
        tuple(dict.fromkeys(chain.from_iterable(map(attrgetter(field), parts))))
        for field in ("names", "calls", "decorators")
    )
    return Uses(names, calls, decorators, "".join([part.strings for part in parts]))


def attribute_writes(nodes: Nodes) -> Iterator[AttributeWrite]:
    """By assignment, by `setattr`, and through `__dict__`."""

    def write(owner: ast.expr, name: str, node: ast.expr) -> AttributeWrite:
        owner_name = getattr(owner, "attr", None) or getattr(owner, "id", "")
        return AttributeWrite(owner_name, ANY_NAME if name == "__dict__" else name, node)

    attributes = nodes[ast.Attribute]
    yield from [write(node.value, node.attr, node) for node in attributes if type(node.ctx) is ast.Store]
    for node in [node for node in nodes[ast.Call] if len(node.args) == 3]:
        match node:
            case ast.Call(ast.Name("setattr") | ast.Attribute(attr="__setattr__"), [owner, name, _]):
                yield write(owner, string_of(name) or ANY_NAME, node)
    if [node for node in attributes if node.attr == "__dict__"]:
        for node in (*nodes[ast.Subscript], *nodes[ast.Call]):
            match node:
                case ast.Subscript(ast.Attribute(owner, "__dict__"), _, ast.Store()) | ast.Call(
                    ast.Attribute(ast.Attribute(owner, "__dict__"), "update")
                ):
                    yield write(owner, ANY_NAME, node)


def instance_attributes(parts: Iterable[tuple[ast.AST, Nodes]]) -> dict[str, InstanceAttribute]:
    """What the statements of a class set on `self` or `cls`."""
    found: dict[str, InstanceAttribute] = {}
    for root, nodes in parts:
        may_write = ast.Attribute in nodes or ast.Call in nodes
        if not (may_write and (writes := [w for w in attribute_writes(nodes) if w.owner in ("self", "cls")])):
            continue
        values = {node.targets[0]: node.value for node in nodes[ast.Assign]}
        values |= {node.target: node.value for node in nodes[ast.AnnAssign]}
        inner = [node for kind in (*DEFINITIONS, ast.Lambda) for node in nodes[kind] if node is not root]
        for owner, name, node in sorted(writes, key=lambda write: write.node.lineno):
            if name == ANY_NAME and getattr(root, "name", "") in _RESTORERS:
                continue
            is_own = owner == "self" and not any(it.lineno <= node.lineno <= it.end_lineno for it in inner)
            first = found.get(name) or InstanceAttribute(0, _is_data(values.get(node)))
            found[name] = InstanceAttribute(first.line or node.lineno * is_own, first.is_data)
    return found


def _is_data(value: ast.expr | None) -> bool:
    if isinstance(value, ast.Call):
        return dotted(value.func) in _DATA_MAKERS
    return isinstance(value, _DATA) or (isinstance(value, ast.Constant) and value.value is not None)


def keyword_use(function: FunctionNode, nodes: Nodes, free: set[str]) -> KeywordUse | None:
    """`free` are the globals that the function uses."""
    if function.args.kwarg is None:
        return None
    collector = function.args.kwarg.arg
    # Each use that is understood is struck off.
    mentions = {node for node in nodes[ast.Name] if node.id in (collector, "locals", "vars")}
    picked, popped, forwarded, rejects = set(), set(), [], False
    calls = nodes[ast.Call] if mentions else []
    for call in calls:
        if call.keywords and (spread := mentions & {given.value for given in call.keywords if not given.arg}):
            mentions -= spread
            forwarded.append(_forwarding(call, free))
    parents = [call for call in calls if getattr(call.func, "value", None) in mentions]
    for node in (*parents, *nodes[ast.Subscript], *nodes[ast.Compare], *nodes[ast.If]) if mentions else ():
        match node:
            case (
                ast.Call(ast.Attribute(name, "pop" | "get"), [ast.Constant(str(key)), *_])
                | ast.Subscript(name, ast.Constant(str(key)), ast.Load() | ast.Del())
                | ast.Compare(ast.Constant(str(key)), [ast.In() | ast.NotIn()], [name])
            ) if name in mentions:
                picked.add(key)
                is_popped = isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "pop"
                popped |= {key} if is_popped else set()
                mentions.remove(name)
            case ast.Call(ast.Attribute(name, "setdefault"), [ast.Constant(), *_]) | ast.Subscript(
                name, ast.Constant(), ast.Store()
            ):
                mentions.discard(name)
            case ast.If(name, [*_, ast.Raise() as refusal]) if name in mentions:
                rejects = True
                lines = range(node.lineno, (refusal.end_lineno or 0) + 1)
                mentions = {mention for mention in mentions if mention.lineno not in lines}
    return KeywordUse(tuple(sorted(picked)), tuple(sorted(popped)), tuple(forwarded), bool(mentions), rejects)


def _forwarding(call: ast.Call, free: set[str]) -> Forwarding:
    match call.func:
        case ast.Attribute(ast.Call(ast.Name("super")), method):
            callee = f"super().{method}"
        case named:
            callee = dotted(named) or f"?.{getattr(named, 'attr', '')}"
    given = [argument for argument in call.args if not isinstance(argument, ast.Starred)]
    keywords = tuple(keyword.arg for keyword in call.keywords if keyword.arg)
    is_local, passes_self = callee.partition(".")[0] not in free, [*map(dotted, given[:1])] == ["self"]
    return Forwarding(callee, is_local, len(given), passes_self, keywords)
