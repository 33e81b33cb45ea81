from tests.rules.cases.syntax import CLASSIFIER, INIT, A, on
from tests.rules.table import fires, quiet

TOO_NEW, UNPORTABLE = "feature-too-new", "import-unportable"
UNION = "def f(x: int | None = None): ...\n"
POSTPONED = "from __future__ import annotations\n"
TRY = "try:\n    {}\nexcept ImportError:\n    pass\n"
PERMISSIONS = (
    "from host import Admin, Base, Meta\nclass Owner(Base): ...\nclass Heir(Owner): ...\n"
    "class Plain: ...\nclass Made(metaclass=Meta): ...\n"
)
NEWEST = (f"{CLASSIFIER}3.8", f"{CLASSIFIER}3.14")


def too_new(title, text, old="", **expected):
    return fires(TOO_NEW, title, on(">=3.8", {A: old}), on(">=3.8", {A: text}), A, **expected)


def fine(title, text, old=""):
    return quiet(TOO_NEW, title, on(">=3.8", {A: old}), on(">=3.8", {A: text}))


def removed(title, text, metadata=NEWEST, **expected):
    old, new = (on(">=3.8", {A: each}, metadata=metadata) for each in ("", text))
    return fires(TOO_NEW, title, old, new, A, **expected)


def portable(title, text, old="", **more):
    return quiet(UNPORTABLE, title, on(">=3.8", {INIT: old}, **more), on(">=3.8", {INIT: text}, **more))


def unportable(title, text, name, **expected):
    return fires(UNPORTABLE, title, on(">=3.8"), on(">=3.8", {INIT: text}), name, **expected)


CASES = [
    too_new("a union in a signature", UNION, says=["needs Python 3.10", "allows 3.8"]),
    too_new("a union in a field", "class C:\n    x: str | None = None\n"),
    too_new("slots", "from dataclasses import dataclass\n@dataclass(slots=True)\nclass C: ...", says="3.10"),
    too_new(
        "kw_only", "import dataclasses as d\nclass C:\n    x: int = d.field(kw_only=True)", says="kw_only"
    ),
    too_new("a strict zip", "PAIRS = dict(zip('a', 'b', strict=True))", says="`zip(strict=…)`"),
    fine("an old keyword", "from dataclasses import dataclass\n@dataclass(frozen=True, **NEW)\nclass C: ..."),
    fine("another dataclass", "from .b import dataclass\n@dataclass(slots=True)\nclass C: ..."),
    too_new("a union of own classes", "class B: ...\nclass C: ...\nEither = B | C\n"),
    too_new(
        "a union in a method", "class C:\n    def f(self) -> 'int': ...\n    def g(self) -> C | None: ..."
    ),
    too_new("an alias, though annotations are postponed", POSTPONED + "Maybe = int | None\n"),
    too_new("annotations are no longer postponed", UNION, old=POSTPONED + UNION),
    too_new("a generic built-in", "def f() -> tuple[int, int]: ...\n", says="3.9"),
    too_new("a generic base", POSTPONED + "class C(dict[str, int]): ...\n"),
    too_new("a generic abstract class", "from collections.abc import Mapping\nx: Mapping[str, int]\n"),
    too_new(
        "the same words, from another module",
        "from collections.abc import Mapping\nx: Mapping[str, int]\n",
        old="from typing import Mapping\nx: Mapping[str, int]\n",
    ),
    too_new("an imported name", "from typing import Self\n", says=["`typing.Self`", "3.11"]),
    too_new("an attribute", "import datetime as dt\nZONE = dt.UTC\n", says="`datetime.UTC`"),
    too_new("after a call", "import datetime\ndatetime.time()\nZONE = datetime.UTC\n"),
    too_new("a decorator", "import functools\n@functools.cache\ndef f(): ...\n"),
    too_new("a module", "import tomllib\n", says="the module `tomllib`"),
    too_new("a built-in", "class E(ExceptionGroup): ...\n"),
    too_new(
        "too weak a guard", "import sys\nif sys.version_info >= (3, 9):\n    import tomllib\n", says="3.9"
    ),
    too_new("a try for another error", "try:\n    X = int | None\nexcept ImportError:\n    pass\n"),
    fires(TOO_NEW, "the floor is lowered", on(">=3.10", {A: UNION}), on(">=3.9", {A: UNION}), A),
    removed("a removed module", "import imp\n", says="3.12 removed"),
    removed("a removed name", "from ast import Num\n", says="3.14 removed"),
    removed("an abstract class at its old place", "from collections import Mapping\n"),
    removed("no classifier names that Python", "from ast import Num\n", metadata=(), severity="warning"),
    too_new("behind an optional package", "import torch\n" + UNION, severity="warning"),
    fine("postponed", POSTPONED + UNION),
    fine("postponed under another name", "from __future__ import annotations as _annotations\n" + UNION),
    quiet(
        TOO_NEW,
        "a module for Python 3 in a wheel for both",
        *(
            on(">=2.7, !=3.0.*, !=3.1.*, !=3.2.*, !=3.3.*", {A: each}, tag="py2.py3-none-any")
            for each in ("", "import asyncio")
        ),
    ),
    fine("quoted", "def f(x: 'int | None'): ...\n"),
    fine("in a function", "def f():\n    from typing import Self\n    return int | None\n"),
    fine("flags and sets", "import re\nF = re.I | re.M\nS = {1} | {2}\nN = F | 1\n"),
    fine(
        "values in Annotated",
        "import re\nfrom typing_extensions import Annotated\nx: Annotated[int, re.I | re.M]",
    ),
    fine("a version guard", "import sys\nif sys.version_info >= (3, 11):\n    from typing import Self\n"),
    fine("a try", "try:\n    from typing import Self\nexcept ImportError:\n    Self = None\n"),
    fine("a try for the error", "try:\n    X = int | None\nexcept TypeError:\n    X = None\n"),
    fine("a test for it", "import datetime\nZONE = datetime.UTC if hasattr(datetime, 'UTC') else None\n"),
    fine("for type checkers", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    X = list[int]\n"),
    fine("a backport of a built-in", "from exceptiongroup import ExceptionGroup\nE = ExceptionGroup\n"),
    fine("its own `list`", "from typing import List as list\nx: list[int]\n"),
    fine("it patches the module", "import datetime\ndatetime.UTC = 1\nZONE = datetime.UTC\n"),
    fine("it patches what it imports", "import typing as t\nt.Self = object\nfrom typing import Self\n"),
    *(
        quiet(TOO_NEW, f"the package patches it in: {use}", on(">=3.8"), on(">=3.8", {INIT: patch, A: use}))
        for patch, use in [
            ("import typing\ntyping.Self = object", "from typing import Self"),
            ("import datetime as d\nsetattr(d, 'UTC', 1)", "import datetime\nZONE = datetime.UTC"),
            ("import builtins\nbuiltins.ExceptionGroup = Exception", "class E(ExceptionGroup): ..."),
            ("import sys\nsys.modules['tomllib'] = sys", "import tomllib"),
        ]
    ),
    too_new("another name is patched in", "import typing\ntyping.Never = 1\nfrom typing import Self\n"),
    *(
        fine(f"a metaclass may define {union}", f"{PERMISSIONS}X = [{union}]")
        for union in ("Owner | Admin", "Owner | Heir", "Plain | Admin", "Made | Made")
    ),
    too_new("no metaclass takes None", f"{PERMISSIONS}X = Owner | None", severity="warning"),
    too_new("heirs of a plain class", "class B(dict): ...\nclass C(B): ...\nX = B | C\n"),
    *(
        fine(f"after {first}", f"import types\ntry:\n    {first}\n    {rest}\nexcept {error}:\n    pass")
        for first, rest, error in [
            ("from types import UnionType", "X = int | float", "ImportError"),
            ("import tomllib", "class C:\n        x: int | None", "ModuleNotFoundError"),
            ("from ._new import x", "X = int | float", "ImportError"),
            ("types.UnionType", "X = int | float", "AttributeError"),
        ]
    ),
    too_new(
        "after an import that works on 3.9", TRY.format("import zoneinfo\n    X = int | None"), says="3.9"
    ),
    too_new("before the import", TRY.format("X = int | None\n    import tomllib")),
    too_new("after the try", TRY.format("import tomllib") + TRY.format("X = int | None")),
    fine("the baseline failed there too", UNION + "y: str | None\n", old=UNION),
    quiet(TOO_NEW, "new enough", on(">=3.10"), on(">=3.10", {A: UNION})),
    quiet(TOO_NEW, "no claim", on(None), on(None, {A: UNION})),
    quiet(TOO_NEW, "a test", on(">=3.8"), on(">=3.8", {"pkg/tests/test_a.py": UNION + "def test_a(): ..."})),
    quiet(
        TOO_NEW,
        "a requirement provides the module",
        on(">=3.8"),
        on(">=3.8", {A: "import graphlib"}, requires=["graphlib-backport; python_version < '3.9'"]),
    ),
    unportable("a Unix module", "import fcntl\n", "fcntl", says="Windows"),
    unportable("a Windows module", "from winreg import OpenKey\n", "winreg", says="Linux"),
    unportable("a Unix name", "import signal\nRELOAD = signal.SIGHUP\n", "signal.SIGHUP"),
    portable("guarded", "import sys\nif sys.platform != 'win32':\n    import fcntl\n"),
    portable("in a try", "try:\n    import fcntl\nexcept ImportError:\n    fcntl = None\n"),
    portable("in a function", "def f():\n    import fcntl\n"),
    portable("it failed there before", "import pwd\nimport fcntl\n", old="import pwd\n"),
    portable("a wheel for Linux", "import fcntl\n", tag="py3-none-manylinux2014_x86_64"),
]
