"""Takes the serialized descriptor out of a module that protoc generated."""

import ast

from wheelgate.python.model import Assignment
from wheelgate.python.reader import read_module


def serialized_descriptor(content: bytes) -> bytes | None:
    """Every protoc passes it as one literal: to `AddSerializedFile`, or as `serialized_pb`."""
    for binding in read_module(content).history.get("DESCRIPTOR", ()):
        call = binding.expression if isinstance(binding, Assignment) else None
        if not isinstance(call, ast.Call):
            continue
        given = [*call.args[:1], *(each.value for each in call.keywords if each.arg == "serialized_pb")]
        for node in (node for each in given[-1:] for node in ast.walk(each)):
            if isinstance(node, ast.Constant) and isinstance(node.value, bytes):
                return node.value
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                return node.value.encode("latin-1", "replace")
    return None
