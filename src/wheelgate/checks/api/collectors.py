"""Corrects signatures for what a function's body does with its `*args` and `**kwargs`."""

import ast

from wheelgate.python.nodes import dotted, string_of
from wheelgate.python.summary.signatures import Parameter, Signature, positional_in


def without_passed_on(old: Signature, new: Signature, old_body: list[ast.AST]) -> tuple[Signature, Signature]:
    """A collector that was passed on or picked from never took just anything, so spelling it out is no change."""
    collectors = {each.kind: each.name for each in old if "*" in each.kind}
    unpacked = {
        dotted(node.value)
        for node in old_body
        if isinstance(node, ast.Starred | ast.Attribute | ast.Subscript)
        or (isinstance(node, ast.keyword) and node.arg is None)
    }
    entries = (zip(node.keys, node.values, strict=True) for node in old_body if isinstance(node, ast.Dict))
    unpacked |= {dotted(value) for pairs in entries for key, value in pairs if key is None}
    used = {kind for kind, name in collectors.items() if name in unpacked}
    # Parameters that arrive before an unused `*args` take its arguments.
    by_position = "*" in used or ("**" in used and "*" not in collectors)
    names, width = {each.name for each in old}, len(positional_in(old))
    gained = [(n, each) for n, each in enumerate(new) if each.name not in names and "*" not in each.kind]
    spelled_out = {each for _, each in gained if each.kind == "keyword" and "**" in used}
    spelled_out |= {each for n, each in gained if each.kind != "keyword" and by_position and n >= width}
    dropped = used if spelled_out else used & {each.kind for each in new} & {"**"}
    kept = tuple(parameter for parameter in old if parameter.kind not in dropped)
    return kept, tuple(parameter for parameter in new if parameter not in spelled_out)


def with_shims(old: Signature, new: Signature, new_body: list[ast.AST]) -> Signature:
    """Old calls still work if the body picks their argument from a collector, or hands it to its successor."""
    collectors = {each.kind: each.name for each in new if "*" in each.kind}
    before, after = positional_in(old), positional_in(new)
    familiar, names = ({each.name for each in side} for side in (old, new))
    quoted = set(map(string_of, new_body))
    handed = {
        (dotted(node.value), dotted(node.targets[0])) for node in new_body if isinstance(node, ast.Assign)
    }
    for position, (was, now) in enumerate(zip(before, after, strict=False)):
        if was.name == now.name or now.name in familiar:
            continue
        is_picked = "**" in collectors and was.name not in names and was.name in quoted
        if is_picked or (was.name in names and (was.name, now.name) in handed):
            after[position] = Parameter(was.name, now.kind, now.optional)
    after = list({each.name: each for each in after}.values())
    is_new_collector = "*" in collectors and all(each.kind != "*" for each in old)
    if is_new_collector and collectors["*"] in map(dotted, new_body):
        keywords = {each.name: each for each in new if each.kind == "keyword"}
        for was in before[len(after) :]:
            if was.name not in keywords:
                break
            after.append(Parameter(was.name, "either", keywords[was.name].optional))
    placed = {each.name for each in (*after, *positional_in(new))}
    return (*after, *(each for each in new if each.name not in placed))
