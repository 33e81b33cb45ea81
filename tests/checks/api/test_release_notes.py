import pytest

from tests.rules.cases.api_exports import top
from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.rules.registry import release_note_sources

F, G = "def f(): ...\n", "def g(): ...\n"
WARNS = "warnings.warn('It will be removed in 3.0', DeprecationWarning)"
LAZY = f"def __getattr__(name):\n    if name == 'f':\n        {WARNS}\n        return 1\n    raise AttributeError"
STAR, A = "from ._a import *", "from ._a import A"

ROWS = {
    "names at the top": (top(""), top(F + G + "import os\n_h = 1"), ["added: In `pkg`: `f` and `g`."]),
    "once, by its widest path": (top("", a=""), top("from .a import f", a=F), ["added: In `pkg`: `f`."]),
    "through a star import": (top(STAR, _a=G), top(STAR, _a=F + G), ["added: In `pkg`: `f`."]),
    "merely not private": (top("", a=""), top("", a=F, b=G), []),
    "moved": (top("from .a import f", a=F, b=""), top("from .b import f", a="", b=F), []),
    "a module": (top(""), top("", a=F + "__all__ = ['f']"), ["added: The module `pkg.a`."]),
    "a method": (top(A, _a="class A: ..."), top(A, _a=f"class A:\n    {F}"), ["added: In `pkg.A`: `f`."]),
    "an override": (
        top(f"class _B:\n    {F}class A(_B): ..."),
        top(f"class _B:\n    {F}class A(_B):\n    {F}"),
        [],
    ),
    "a deprecated function": (
        top(F),
        top(f"def f():\n    {WARNS}"),
        ["deprecated: `pkg.f`, to be removed in 3.0."],
    ),
    "a deprecated method": (
        top(A, _a=f"class A:\n    {F}"),
        top(A, _a=f"class A:\n    @deprecated('use g')\n    {F}"),
        ["deprecated: `pkg.A.f`."],
    ),
    "moved behind __getattr__": (top(F), top(LAZY), ["deprecated: `pkg.f`, to be removed in 3.0."]),
    "a deprecated module": (
        top("", a=F),
        top("", a=f"{WARNS}\n{F}"),
        ["deprecated: `pkg.a`, to be removed in 3.0."],
    ),
    "deprecated before": (top(f"@deprecated('a')\n{F}"), top(f"@deprecated('b')\n{F}"), []),
}


@pytest.mark.parametrize(("old", "new", "expected"), ROWS.values(), ids=ROWS)
def test_notes(tmp_path, old, new, expected):
    with compared(
        WheelSpec(old).write(tmp_path / "old"), WheelSpec(new).write(tmp_path / "new")
    ) as comparison:
        notes = [each for source in release_note_sources() for each in source(comparison)]

    assert [f"{each.section}: {each.text}" for each in notes] == expected
