"""Classifies a changed text file as metadata, a migration, code, data or generated."""

import re
from collections.abc import Collection

from wheelgate.diff.build_ids import ids_in
from wheelgate.diff.long_lines import is_minified
from wheelgate.diff.model import Kind
from wheelgate.wheel.archive import DIST_INFO
from wheelgate.wheel.entry_points import SCRIPTS

_PYTHON = (".py", ".pyi", ".pyx", ".pxd", ".pth")
_CODE = (
    *_PYTHON,
    *(".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh", ".h", ".hpp", ".rs", ".go", ".java", ".f90", ".cmake"),
    *(".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".sh", ".bash", ".bat", ".ps1", ".lua", ".sql", ".proto"),
)
_GENERATED = (
    "_pb2.py",
    "_pb2.pyi",
    "_pb2_grpc.py",
    "_pb2_grpc.pyi",
    ".min.js",
    ".min.css",
    ".js.map",
    ".css.map",
)
_GENERATED_NOTICE = re.compile(
    r"^\W*(?:.*@generated\b|.*\bgenerated\b.*\bdo not (?:edit|modify)|this (?:file|code) (?:is|was) "
    r"(?:auto(?:matically)?[- ]?)?generated\b|auto-?generated (?:by|from|file)\b)",
    re.IGNORECASE,
)
_HEAD_LINES = 10


def kind_of(path: str, lines: list[str], migrations: Collection[str]) -> Kind:
    """`lines` may be empty, for a file that was not read."""
    if path.startswith(DIST_INFO):
        return "metadata"
    if path in migrations:
        return "migrations"
    if path.endswith(_GENERATED) or any(_GENERATED_NOTICE.match(line[:200]) for line in lines[:_HEAD_LINES]):
        return "generated"
    if not path.endswith(_PYTHON) and (ids_in(path) or is_minified(lines)):
        return "generated"
    return "code" if path.endswith(_CODE) or path.startswith(SCRIPTS) else "data"
