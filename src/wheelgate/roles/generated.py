"""Recognises code that a tool wrote, whose names come and go with the tool's version."""

import re

from wheelgate.wheel.contents import Contents

_SUFFIXES = ("_pb2", "_pb2_grpc", "_grpc_pb2")
_HEAD_BYTES = 3000
_HEAD = r'''(?s)(?:\s*(?:#[^\n]*|[ru]?"""(?:.*?"""|.*)|[ru]?'{3}(?:.*?'{3}|.*)))*'''
_MARKER = (
    r"(?im)@generated\b"
    r"|^[#\s\"'*!=-]*(?:\w+: *)?(?:(?:this )?(?:file|code|module|stub)s? (?:(?:is|was|has been|are) )?)?"
    r"(?:auto(?:matically)?[- ]?|machine[- ])?generated (?:automatically )?(?:by|from|with|using|code|file)\b"
    r"|\b(?:file|code|module|class) (?:is|was|has been) (?:auto(?:matically)?[- ]?)generated"
    r"|generat[\s\S]{0,200}\bdo not (?:edit|modify)|\bdo not (?:edit|modify)[\s\S]{0,200}generat"
)


def is_generated(contents: Contents, path: str) -> bool:
    return path.partition(".")[0].endswith(_SUFFIXES) or bool(contents.fact(path, _says_so))


def _says_so(content: bytes) -> bool:
    """Only the opening comments and docstring count, since a generator holds the marker too."""
    start = content[:_HEAD_BYTES].decode("utf-8-sig", "replace")
    if "generat" not in start.lower():
        return False
    head = re.match(_HEAD, start)
    return bool(head and re.search(_MARKER, head[0]))
