"""The rules about loading, against the oldest and the newest Python that the rig has."""

import itertools
import json
import platform
import random
import subprocess
import textwrap
from pathlib import Path

import pytest

from tests.support.comparing import findings_between
from tests.support.importing import MODULES, import_failures, plain_package, tangled_package
from tests.support.wheels import WheelSpec
from wheelgate.checks.native.suffixes import is_looked_for
from wheelgate.python.versions import stdlib
from wheelgate.python.versions.environments import pythons_in
from wheelgate.wheel.tags import Machine, Runtime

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
    "import math.integer",
    "from math import integer",
    "import math\nx = math.integer.gcd",
    "from math.integer import gcd",
    "import dbm.sqlite3",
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


PYTHONS = {"python-3.8": (3, 8), "oldest-python": (3, 11), "image-python": (3, 15)}


def ask(name, code, *arguments):
    return json.loads(
        subprocess.check_output([RIG / name / "bin/python", "-Ic", f"import json, sys\n{code}", *arguments])
    )


def test_the_suffixes_are_those_that_each_python_looks_for():
    code = "from importlib.machinery import *; print(json.dumps(EXTENSION_SUFFIXES))"
    real = {python: set(ask(name, code)) for name, python in PYTHONS.items()}
    every = set().union(*real.values())
    machine = Machine("manylinux", platform.machine())

    for python, suffixes in real.items():
        runtime = Runtime(python, "cp", "default")
        assert {each for each in every if is_looked_for(f"x{each}", runtime, machine)} == suffixes


FINDS = """
def exists(name):
    try:
        return bool(__import__(name))
    except ImportError:
        return False
print(json.dumps(list(filter(exists, sys.argv[1:]))))
"""


@pytest.mark.parametrize(("name", "python"), PYTHONS.items())
def test_the_dated_submodules_are_those_that_each_python_has(name, python):
    dated = sorted(each for each in stdlib._exceptions() if "." in each)

    having = [each for each in dated if python in pythons_in(stdlib.standard_environments(each))]

    assert ask(name, FINDS, *dated) == having


def test_a_cycle_among_lazy_modules_is_an_error_only_if_python_fails(tmp_path):
    chance, claim = random.Random(1), WheelSpec(requires_python=">=3.15")
    old, wheels = claim.but(files=plain_package()).write(tmp_path), []
    for number in range(200):
        files = tangled_package(chance)
        lazy = {
            path: f"__lazy_modules__ = {chance.sample(MODULES, 3)}\n{text}" for path, text in files.items()
        }
        wheels.append(claim.but(files=lazy).write(tmp_path / str(number)))

    failures = import_failures(RIG / "image-python/bin/python", wheels)
    failing = {wheel for wheel, failure in zip(wheels, failures, strict=True) if failure}
    reported = {
        wheel
        for wheel in wheels
        if any(
            (each.rule, each.severity) == ("import-cycle", "error") for each in findings_between(old, wheel)
        )
    }

    assert reported <= failing
    assert len(reported) > 5
