"""The rules about loading, against the oldest and the newest Python that the rig has."""

import itertools
import textwrap
from pathlib import Path

import pytest

from tests.support.comparing import findings_between
from tests.support.importing import import_failures
from tests.support.wheels import WheelSpec

pytestmark = pytest.mark.rig

RIG = Path(__file__).parents[2] / ".rig"
RULES = ("feature-too-new", "source-invalid", "name-undefined")
CLAIM = WheelSpec(requires_python=">=3.8", metadata=["Classifier: Programming Language :: Python :: 3.15"])
HEAD = """\
import ast, collections, collections.abc, datetime, enum, functools, itertools, queue, re, sys, typing
from typing import List, Optional, TYPE_CHECKING
class Own: ...
"""
EXPRESSIONS = [
    *("int | None", "Own | None", "List[int] | str", "Optional[int]", "re.I | re.M", "{1} | {2}"),
    *("list[int]", "type[Own]", "List[dict[str, int]]", "collections.abc.Sized", "collections.deque[int]"),
    *("collections.abc.Callable[[], int]", "re.Pattern[str]", "queue.Queue[int]", "typing.Deque[int]"),
    *("typing.Self", "typing.Final", "datetime.UTC", "enum.StrEnum", "functools.cache", "itertools.batched"),
    *("ExceptionGroup", "anext", "ast.Num", "collections.Mapping", "collections.OrderedDict", "Missing"),
]
PLACES = [
    "x = {}",
    "x: {} = 1",
    "def f(a: {}): ...",
    "def f(a={}): ...",
    "def f() -> '{}': ...",
    "def f():\n    return {}",
    "class C:\n    x: {}",
    "class C:\n    def f(self) -> {}: ...",
    "x = lambda: {}",
    "x = [{} for _ in ()]",
    "x = None if sys.version_info < (3, 12) else {}",
    "if sys.version_info >= (3, 12):\n    x = {}",
    "if TYPE_CHECKING:\n    x = {}",
    "try:\n    x = {}\nexcept Exception:\n    pass",
    "try:\n    x = {}\nexcept TypeError:\n    pass",
]
STATEMENTS = [
    "import tomllib",
    "import imp",
    "from typing import Self",
    "import zoneinfo",
    "nonlocal x",
    "yield",
]


def sources():
    for head, place, expression in itertools.product(
        ("", "from __future__ import annotations\n"), PLACES, EXPRESSIONS
    ):
        if not head or ":" in place.partition("\n")[0][:-1] or "->" in place:
            yield head + HEAD + place.format(expression)
    for statement in STATEMENTS:
        yield statement
        yield f"try:\n{textwrap.indent(statement, '    ')}\nexcept ImportError:\n    pass"


def test_errors_are_the_real_failures(tmp_path):
    old, texts = CLAIM.write(tmp_path), list(sources())
    wheels = [
        CLAIM.but(files={"pkg/__init__.py": text}).write(tmp_path / str(n)) for n, text in enumerate(texts)
    ]

    oldest, newest = (
        import_failures(RIG / name / "bin/python", wheels, ["pkg"]) for name in ("python-3.8", "image-python")
    )
    failing = {text for text, *failures in zip(texts, oldest, newest, strict=True) if any(failures)}
    reported = {
        text
        for text, new in zip(texts, wheels, strict=True)
        if any(each.rule in RULES and each.severity == "error" for each in findings_between(old, new))
    }

    assert len(texts) / 5 < len(failing) < len(texts) / 2
    assert reported == failing
