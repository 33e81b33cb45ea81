from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

CYCLE = "import-cycle"
INIT, A, B = "pkg/__init__.py", "pkg/a.py", "pkg/b.py"
LATE = {INIT: "from .a import f\nNAME = 1\n", A: "def f(): ...\n"}
TAKES = "from . import NAME\ndef f(): ...\n"
ONE_WAY = {INIT: "", A: "from pkg.b import B\nclass A(B): ...\n", B: "class B: ...\n"}


def harmless(title, changes, old=LATE):
    return quiet(CYCLE, title, old, {**old, **changes})


ANNOTATES = "from . import a\ndef f(x: a.A): ...\n"
MUTUAL = {INIT: "", A: "from . import b\nclass A: ...\n", B: ""}


def lazily(pythons, listed="['pkg.a']", more=""):
    files = {**LATE, INIT: f"__lazy_modules__ = {listed}\nfrom .a import f\n{more}NAME = 1\n", A: TAKES}
    return (WheelSpec(each, requires_python=pythons) for each in (LATE, files))


CASES = [
    quiet(CYCLE, "a lazy module", *lazily(">=3.15")),
    quiet(CYCLE, "a lazy module with a computed name", *lazily(">=3.15", "{f'{__package__}.a'}")),
    quiet(CYCLE, "lazy modules that are computed", *lazily(">=3.15", "'pkg.a'.split()")),
    fires(
        CYCLE, "a lazy module before Python 3.15", *lazily(">=3.14"), "pkg.NAME", says="has no effect before"
    ),
    fires(
        CYCLE, "another module is lazy, in a frozenset", *lazily(">=3.15", "frozenset({'json'})"), "pkg.NAME"
    ),
    fires(
        CYCLE,
        "a lazy module that nothing else imports",
        {**ONE_WAY, A: ""},
        {
            INIT: "",
            A: "__lazy_modules__ = ['pkg.b']\nfrom pkg.b import B\nclass A(B): ...",
            B: "from pkg.a import A\nclass B: ...",
        },
        "pkg.a.A",
        "pkg.b.B",
    ),
    fires(
        "feature-too-new",
        "in a lazy module",
        WheelSpec({INIT: "", A: ""}, requires_python=">=3.10"),
        WheelSpec(
            {INIT: "__lazy_modules__ = ['pkg.a']\nimport pkg.a", A: "import math.integer"},
            requires_python=">=3.10",
        ),
        A,
    ),
    fires(CYCLE, "another module is lazy", *lazily(">=3.15", "['pkg.b']"), "pkg.NAME"),
    fires(CYCLE, "a lazy module that is used at once", *lazily(">=3.15", more="f()\n"), "pkg.NAME"),
    fires(CYCLE, "in an annotation, before Python 3.14", MUTUAL, {**MUTUAL, B: ANNOTATES}, "pkg.a.A"),
    harmless("in a postponed annotation", {B: f"from __future__ import annotations\n{ANNOTATES}"}, MUTUAL),
    fires(
        CYCLE,
        "a name that the package binds later",
        LATE,
        {**LATE, A: TAKES},
        "pkg.NAME",
        says=["`import pkg` raises ImportError", "`pkg/__init__.py:1` → `pkg/a.py:1`"],
    ),
    fires(
        CYCLE,
        "the binding moves down",
        {INIT: "NAME = 1\nfrom .a import f\n", A: TAKES},
        {**LATE, A: TAKES},
        "pkg.NAME",
    ),
    fires(
        CYCLE,
        "an attribute of a loading module",
        LATE,
        {**LATE, A: "import pkg\ndef f(name=pkg.NAME): ...\n"},
        "pkg.NAME",
        says="AttributeError",
    ),
    fires(
        CYCLE,
        "two modules",
        ONE_WAY,
        {**ONE_WAY, B: "from pkg.a import A\nclass B: ...\n"},
        "pkg.a.A",
        "pkg.b.B",
    ),
    fires(
        CYCLE,
        "only one order fails",
        ONE_WAY,
        {**ONE_WAY, B: "class B: ...\nfrom pkg.a import A\n"},
        "pkg.a.A",
        says="`import pkg.a`",
    ),
    harmless("bound before the import", {INIT: "NAME = 1\nfrom .a import f\n", A: TAKES}),
    harmless("in a function", {A: "def f():\n    from . import NAME\n"}),
    harmless(
        "for type checkers", {A: "import typing\nif typing.TYPE_CHECKING:\n    from . import NAME\nf = 1"}
    ),
    harmless("caught", {A: "try:\n    from . import NAME\nexcept ImportError:\n    NAME = 0\nf = 1\n"}),
    harmless("modules, not names", {A: "from . import b\nf = 1\n", B: "from . import a\n"}),
    harmless("an attribute in a function", {A: "import pkg\ndef f():\n    return pkg.NAME\n"}),
    harmless(
        "the package settles the order",
        {INIT: "from . import b\n", B: "class B: ...\nfrom pkg.a import A\n"},
        old=ONE_WAY,
    ),
    harmless(
        "a call settles the order",
        {INIT: "def start():\n    from . import b\nstart()\n", B: "class B: ...\nfrom pkg.a import A\n"},
        old=ONE_WAY,
    ),
    fires(
        CYCLE,
        "computed imports may settle the order",
        ONE_WAY,
        {
            **ONE_WAY,
            INIT: "for n in 'b':\n    __import__('pkg.' + n)\n",
            B: "class B: ...\nfrom pkg.a import A\n",
        },
        "pkg.a.A",
        severity="warning",
    ),
    fires(
        CYCLE,
        "Django sets the order",
        ONE_WAY,
        {**ONE_WAY, "pkg/models.py": "import django.db, pkg.b", B: "class B: ...\nfrom pkg.a import A\n"},
        "pkg.a.A",
        severity="warning",
    ),
    harmless("the baseline had it", {A: TAKES + "x = 1\n"}, old={**LATE, A: TAKES}),
    harmless(
        "a private module that nobody imports first",
        {A: "class A: ...\nfrom ._c import C\n", "pkg/_c.py": "from .a import A\nclass C: ...\n"},
        old={INIT: "", A: "class A: ...\n"},
    ),
]
