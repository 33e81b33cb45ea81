from tests.rules.cases.syntax import INIT, A, on
from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

INVALID, UNDEFINED = "source-invalid", "name-undefined"
FUTURE = "from __future__ import annotations\n"
LOGS = "def f(hot):\n    if hot:\n        logging.info(hot)\n"
CHECKING = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from os import PathLike\n"
PROMISED = CHECKING + "def f(p: PathLike): ...\n"
OWN = "class C:\n    def f(self) -> C: ...\n"
PLOT, RUN = "pkg/flow/plot.py", "print(job.input)\n"
BASE, HEIR = "class B: ...\n", "class C(B): ...\n"


def sides(text, old, more=()):
    return ({INIT: "", A: each, **dict(more)} for each in (old, text))


def script(path, text, old="", init=""):
    return ({INIT: init, "pkg/scripts/__init__.py": "", path: each} for each in (old, text))


def invalid(title, text, old="", **expected):
    return fires(INVALID, title, *sides(text, old), A, **expected)


def undefined(title, text, name, old="", **expected):
    return fires(UNDEFINED, title, *sides(text, old), f"pkg.a.{name}", **expected)


def defined(title, text, old="", more=()):
    return quiet(UNDEFINED, title, *sides(text, old, more))


CASES = [
    invalid("a late future import", "import os\n" + FUTURE, old=FUTURE, says="beginning of the file"),
    invalid("await in a plain function", "def f(a):\n    return await a\n", old="def f(a):\n    return a\n"),
    invalid("await in a method", "class C:\n    def f(a):\n        await a\n", old="class C:\n    x = 1\n"),
    invalid("return at the top", "if __debug__:\n    return\n"),
    invalid("a repeated parameter", "def f(a, a): ...\n"),
    invalid("nonlocal with nothing to refer to", "def f():\n    nonlocal n\n"),
    invalid("a script for a notebook", "import asyncio\nawait asyncio.sleep(1)\n", severity="warning"),
    quiet(INVALID, "a docstring comes first", *sides('"""Doc."""\n' + FUTURE + "x = 1\n", FUTURE)),
    quiet(INVALID, "break in an old loop", *sides("for x in ():\n    break\n", "for x in ():\n    pass\n")),
    quiet(INVALID, "it did not compile before", *sides("return 2\n", "return 1\n")),
    undefined("in a function", LOGS, "logging", says="in a function"),
    undefined("its import goes", LOGS, "logging", old="import logging\n" + LOGS),
    undefined("in a method", "class C:\n    n = 1\n    def f(self):\n        return n\n", "n"),
    undefined("an exception", "def f():\n    try:\n        f()\n    except Oops:\n        pass\n", "Oops"),
    undefined("in a lambda", "f = lambda: missing\n", "missing"),
    undefined("on load", "x = missing\n", "missing", severity="error", says="on load"),
    fires(
        UNDEFINED, "a template", {INIT: ""}, {INIT: "", A: "run({arguments})"}, "pkg.a.arguments", "pkg.a.run"
    ),
    undefined("a missing comma in __all__", "__all__ = ['a' 'b']\na = b = 1\n", "ab", says="`__all__`"),
    quiet(UNDEFINED, "__all__ lists a submodule", {INIT: "", A: ""}, {INIT: "__all__ = ['a']", A: ""}),
    undefined("a base", "class C(Base): ...\n", "Base", severity="error"),
    undefined("for type checkers only", CHECKING + "def f(p: PathLike): ...\n", "PathLike", severity="error"),
    undefined("under a condition", "import os\nif os.getenv('X'):\n    x = missing\n", "missing"),
    undefined("its own class", OWN, "C", severity="error", says="before that name is bound"),
    undefined("no longer postponed", OWN, "C", old=FUTURE + OWN, severity="error"),
    undefined("a field of its own class", "class C:\n    parent: C\n", "C", severity="error"),
    undefined("a base moves down", HEIR + BASE, "B", old=BASE + HEIR, severity="error"),
    undefined("a later constant", "def f(n=N): ...\nN = 1\n", "N", severity="error"),
    undefined("a later import", "x = os.sep\nimport os\n", "os", severity="error"),
    undefined(
        "a promise, no longer postponed", PROMISED, "PathLike", old=FUTURE + PROMISED, severity="error"
    ),
    defined("its own class, postponed", FUTURE + OWN),
    defined("its own class, quoted", OWN.replace("-> C", "-> 'C'")),
    defined("its own class, in a body", "class C:\n    def f(self):\n        return C()\n"),
    defined("it was too early before", OWN + "x = 1\n", old=OWN),
    defined("a later name in a lambda", "f = lambda: N\ng = (N for _ in ())\nN = 1\n"),
    defined("the class has its own", "class C:\n    N = 1\n    M = N\nN = 2\n"),
    defined("bound in an earlier round", "for i in (0, 1):\n    if i:\n        print(n)\n    n = i\n"),
    defined("bound if reloaded", "try:\n    n\nexcept NameError:\n    n = 1\n"),
    defined("bound by a call", "def f():\n    global n\n    n = 1\nf()\nm = n\nn = 2\n"),
    defined("a built-in of Python 2 is rebound", "def f(n=long): ...\nlong = int\n"),
    defined("a built-in is rebound", "_open = open\ndef open(): ...\n"),
    defined("rebound after a star import", "from math import *\nx = tau\ntau = 1\n"),
    defined("bound on the same line", "n = 1; m = n\nif (k := 1) and k:\n    j = k\n"),
    defined("a postponed annotation", FUTURE + PROMISED),
    defined("a local variable's annotation", CHECKING + "def f():\n    p: PathLike = 1\n"),
    defined("a local import", "def f():\n    import logging\n    logging.info(1)\n"),
    defined("a function called top", "def top(n):\n    return n\n"),
    quiet(
        UNDEFINED,
        "a branch for Python 2",
        *(
            WheelSpec({INIT: text}, tag="py2.py3-none-any", requires_python=">=2.7")
            for text in ("", "import sys\nif sys.version_info[0] == 2:\n    text = unicode\n")
        ),
    ),
    defined("a comprehension's variable", "x = [n for n, _ in ()]\ndef f():\n    return {m for m in x}\n"),
    defined("a closure", "def f(n):\n    def g():\n        return n\n    return g\n"),
    defined("declared global", "def f():\n    global n\n    n = 1\ndef g():\n    return n\n"),
    defined("a star import from outside", "from math import *\ndef f():\n    return tau\n"),
    defined("a star import from inside", "from .b import *\nx = n\n", more={"pkg/b.py": "n = 1"}),
    defined("globals()", "globals().update(n=1)\nx = n\n"),
    defined("the error is caught", "try:\n    missing\nexcept NameError:\n    pass\n"),
    defined("a caught exception", "try:\n    pass\nexcept OSError as e:\n    print(e)\n"),
    defined("a deleted name", "import os\nx = os.sep\ndel os\n"),
    defined("Python 2 in a function", "def f(x):\n    return unicode(x)\n"),
    defined(
        "set on builtins", "def f():\n    return N\n", more={"pkg/b.py": "import builtins\nbuiltins.N = 1"}
    ),
    *(
        quiet(UNDEFINED, f"a runner's name in {path}", *script(path, f"def f(): ...\n{RUN}"))
        for path in ("pkg/flow/steps/plot.py", "pkg/scripts/plot.py")
    ),
    undefined("a script among modules", RUN, "job"),
    quiet(UNDEFINED, "a script that only binds", *script("pkg/scripts/plot.py", "rows = job.read()")),
    quiet(UNDEFINED, "a script that calls a method", *script(PLOT, "with job.open() as f:\n    f.write('')")),
    undefined("a script with a function among modules", "def f(a): ...\nf(job)", "job"),
    undefined("a module that acts on load", "print()\nclass C(Base): ...", "Base", severity="error"),
    fires(UNDEFINED, "__main__", *script("pkg/__main__.py", "mian()"), "pkg.__main__.mian", severity="error"),
    *(
        fires(UNDEFINED, title, *script(PLOT, *rest), f"pkg.flow.plot.{name}", severity="error")
        for title, name, *rest in [
            ("a script forgets a standard module", "os", "print(os.sep)"),
            ("a script loses its import", "job", RUN, f"import job\n{RUN}"),
            ("a script that is imported", "job", RUN, "", "import pkg.flow.plot"),
            ("a promise to type checkers", "PathLike", CHECKING + "print(PathLike)"),
            ("definitions alone are no script", "Base", "class C(Base): ..."),
        ]
    ),
    *(
        quiet(UNDEFINED, f"Python 3.14 defers {text}", *(on(">=3.14", {A: each}) for each in ("", text)))
        for text in (PROMISED, OWN, CHECKING + "class C:\n    p: PathLike\n")
    ),
    fires(
        UNDEFINED,
        "Python 3.13 does not",
        *(on(">=3.13", {A: each}) for each in ("", PROMISED)),
        "pkg.a.PathLike",
        severity="error",
    ),
    defined("the baseline had it", LOGS + "def g():\n    logging.info(1)\n", old=LOGS),
    quiet(
        UNDEFINED,
        "a submodule that an import binds",
        {INIT: "", A: "n = 1"},
        {INIT: "from .a import n\nx = a.n\n", A: "n = 1"},
    ),
]
