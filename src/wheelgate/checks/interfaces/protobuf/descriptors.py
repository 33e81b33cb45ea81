"""Takes the serialized descriptor out of a module that protoc generated."""

import ast

from wheelgate.python.nodes import assigned_value, own_nodes
from wheelgate.python.parsing import decode, parse


def serialized_descriptor(content: bytes) -> bytes | None:
    """Every protoc passes it as one literal: to `AddSerializedFile`, or as `serialized_pb`."""
    for statement in own_nodes(parse(decode(content)).body[::-1], ast.expr):
        call = assigned_value(statement, "DESCRIPTOR")
        if not isinstance(call, ast.Call):
            continue
        given = [*call.args[:1], *(each.value for each in call.keywords if each.arg == "serialized_pb")]
        for node in (node for each in given[-1:] for node in ast.walk(each)):
            if isinstance(node, ast.Constant) and isinstance(node.value, bytes):
                return node.value
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                return node.value.encode("latin-1", "replace")
    return None
