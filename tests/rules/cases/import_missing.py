from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

RULE = "import-missing"
INIT, A, B = "pkg/__init__.py", "pkg/a.py", "pkg/b.py"
REGISTRY = {"pkg/c.py": "from pkg import b\ndef register(kind):\n    setattr(b, kind.__name__, kind)"}
GONE = "from . import gone"


def wheel(files=(), **more):
    return WheelSpec({INIT: "", **dict(files)}, **{"requires_python": ">=3.9", **more})


def missing(title, files, subject="pkg.gone", old=(), **expected):
    return fires(RULE, title, wheel(old), wheel(files), subject, **expected)


def fine(title, files, old=(), **more):
    return quiet(RULE, title, wheel(old), wheel(files, **more))


def loses(title, kept, before, after, subject, **expected):
    """The files in `kept` are unchanged."""
    return missing(title, {**kept, **after}, subject, {**kept, **before}, **expected)


def under(header, statement=GONE, rest=""):
    return {A: f"import sys\n{header}:\n    {statement}\n{rest}"}


def unbound(title, files, subject="pkg.b.y", old=(), **expected):
    return missing(title, files, subject, old, severity="warning", **expected)


def taking(use, module="x = 1"):
    return {A: f"from pkg import b\n{use}\n", B: module}


CASES = [
    unbound("an attribute", taking("y = b.y"), "pkg.b.y", says="`pkg/a.py` uses `pkg.b.y` on load, which is"),
    unbound("an attribute as a base", taking("class C(b.Base): ..."), "pkg.b.Base"),
    unbound("an attribute in a class", taking("class C:\n    def f(a=b.y.z): ..."), "pkg.b.y"),
    unbound("an attribute by its whole path", {A: "import pkg.b\n@pkg.b.y\ndef f(): ...", B: ""}, "pkg.b.y"),
    unbound("an attribute of a renamed module", {A: "import pkg.b as c\nc.y()", B: ""}, "pkg.b.y"),
    loses("a private attribute", {A: "from . import b\ny = b._y"}, {B: "_y = 1"}, {B: "_z = 1"}, "pkg.b._y"),
    loses(
        "a module as an attribute",
        {A: "import pkg\npkg.b.x"},
        {INIT: "from . import b", B: "x = 1"},
        {},
        "pkg.b",
    ),
    unbound(
        "an attribute that is no longer postponed",
        taking("def f(a: b.Y): ..."),
        "pkg.b.Y",
        {A: "from __future__ import annotations\nfrom pkg import b\ndef f(a: b.Y): ...\n", B: "x = 1"},
    ),
    fine(
        "filled through a default",
        {A: "from .b import y", B: "def put(k, to=vars()):\n    to[k] = 1\nput('y')"},
    ),
    fine("filled by a helper", {A: "from .b import y", B: "import lib\nlib.fill(lib.current_module())"}),
    fine("bound by atpublic", {A: "from .b import y", B: "from public import public\npublic(y=1)"}),
    fine("a blank that others fill", {**taking("b.y", ""), "pkg/b.pyi": "x: int"}),
    fine("replaced on load", taking("b.y", "import sys\ndel sys.modules['pkg.b']\nimport installer")),
    fine("filled by a registry", {**taking("b.y"), **REGISTRY}),
    loses(
        "perhaps filled by a registry",
        {A: "from .b import y", **REGISTRY},
        {B: "y = 1"},
        {B: ""},
        "pkg.b.y",
        severity="warning",
    ),
    fine("an attribute that is there", taking("y = b.x.anything, b.__name__")),
    fine("an attribute that was missing before", taking("z = b.y"), taking("y = b.y")),
    fine("an attribute in a function", taking("def f():\n    return b.y")),
    fine("an attribute that is asked for", taking("if hasattr(b, 'y'):\n    b.y")),
    fine("an attribute that is tried", taking("try:\n    b.y\nexcept AttributeError:\n    pass")),
    fine("an attribute that is served", taking("b.y", "def __getattr__(name):\n    return 1")),
    fine("an attribute that is set first", {A: "from pkg import b as c\nc.y = 1\nc.y", B: ""}),
    fine("an attribute that a loop sets", taking("for name in 'xy':\n    setattr(b, name, 1)\nb.y")),
    fine("an attribute of something else", taking("b = b.x\nb.real")),
    fine("an attribute of a class's own name", taking("class C:\n    b = 1\n    b.real")),
    fine(
        "a module that its function hides", {**taking("b.__call__", "def b(): ..."), INIT: "from .b import b"}
    ),
    missing("relative", {A: "from .gone import x"}, says="`pkg/a.py` imports `pkg.gone`, which is not in"),
    missing("absolute, the topmost part", {A: "import pkg.gone.deep"}),
    missing("from the parent", {"pkg/sub/a.py": "from ..gone import *"}),
    missing("above the top", {A: "from ..gone import x"}, "..gone", says="above the top-level package"),
    missing("a name", {A: "from .b import x, y", B: "x = 1"}, "pkg.b.y"),
    missing(
        "a name for type checkers", {A: "from .b import x", B: "if TYPE_CHECKING:\n    x = 1"}, "pkg.b.x"
    ),
    missing("listed for a star", {A: "from .b import *", B: "__all__ = ['x']"}, "pkg.b.x"),
    missing(
        "several importers", {INIT: GONE, "pkg/c.py": "import pkg.gone"}, says=["top-level", "1 other file"]
    ),
    missing("only the root of a chain", {INIT: "from .b import x", A: "from pkg import x", B: ""}, "pkg.b.x"),
    missing("a class body", under("class C")),
    missing("a try for other errors", under("try", rest="except ValueError:\n    pass")),
    missing("a try that raises again", under("try", rest="except ImportError:\n    raise SystemExit(1)")),
    missing("the other side of TYPE_CHECKING", under("if TYPE_CHECKING", "pass", f"else:\n    {GONE}")),
    missing("a supported Python", under("if sys.version_info < (3, 10)"), says="on Python 3.9,"),
    missing("a supported system", under("if sys.platform.startswith('win')"), says="on Windows,"),
    missing("a flag", {A: f"NEW = sys.version_info >= (3, 14)\nif NEW:\n    {GONE}"}, says="3.14 and 3.15"),
    missing("with warnings caught", under("with warnings.catch_warnings()")),
    missing("a stub is not enough", {A: GONE, "pkg/gone.pyi": ""}),
    missing("an unknown condition", under("if sys.argv"), severity="warning"),
    missing(
        "a fallback", under("try", "import fast", f"except ImportError:\n    {GONE}"), severity="warning"
    ),
    missing(
        "only ever tried",
        {INIT: "try:\n    from . import a\nexcept ImportError:\n    pass", A: GONE},
        severity="warning",
    ),
    quiet(
        "import-missing",
        "a package that replaces itself",
        {INIT: ""},
        {INIT: "import apipkg\napipkg.initpkg(__name__, {'builtin': {}})", A: "from pkg.builtin import x"},
    ),
    quiet(
        "import-missing",
        "TYPE_CHECKING by another name",
        {INIT: ""},
        {INIT: "from typing import TYPE_CHECKING as TC\nif TC:\n    import pkg.gone"},
    ),
    missing(
        "an import hook",
        {INIT: "sys.meta_path.append(f)", "pkg/s/__init__.py": "import pkg.s.gone"},
        "pkg.s.gone",
        severity="warning",
    ),
    missing(
        "an old fault, now at the top",
        {INIT: "from . import a", A: "import pkg.gone"},
        old={A: "import pkg.gone"},
    ),
    loses("a module", {A: "import pkg.b"}, {B: ""}, {}, "pkg.b", says="no longer in the wheel"),
    loses("a private package", {A: "from ._s.m import x"}, {"pkg/_s/m.py": "x = 1"}, {}, "pkg._s"),
    loses("a name", {A: "from .b import (\n  # (why)\n  x as y,\n)"}, {B: "x = 1"}, {B: ""}, "pkg.b.x"),
    loses("an incidental import", {A: "from pkg.b import \\\n os"}, {B: "import os"}, {B: ""}, "pkg.b.os"),
    loses(
        "a name behind a star",
        {INIT: "from .b import *", A: "from . import x"},
        {B: "x = 1"},
        {B: ""},
        "pkg.x",
    ),
    loses(
        "a name in __all__",
        {INIT: "from .b import *", A: "from . import x"},
        {B: "x = 1"},
        {B: "x = y = 1\n__all__ = ['y']"},
        "pkg.x",
    ),
    loses(
        "an extension", {A: "from ._c import f", "pkg/_c.pyi": "f: int"}, {"pkg/_c.abi3.so": ""}, {}, "pkg._c"
    ),
    loses("a top-level module", {A: "import helper"}, {"helper.py": ""}, {}, "helper"),
    loses(
        "an __init__",
        {A: "from .s import x", "pkg/s/m.py": ""},
        {"pkg/s/__init__.py": "x = 1"},
        {},
        "pkg.s.x",
    ),
    loses(
        "all but data",
        {A: "from .s import x", "pkg/s/a.json": ""},
        {"pkg/s/__init__.py": "x = 1"},
        {},
        "pkg.s",
    ),
    loses(
        "a lazy package's module",
        {INIT: "def __getattr__(name): ...", A: "from . import b"},
        {B: ""},
        {},
        "pkg.b",
        severity="warning",
    ),
    fires(RULE, "no __init__ at all", {A: ""}, {A: "import pkg.gone"}, "pkg.gone"),
    fires(
        RULE, "in a namespace", {"ns/a.py": "import ns.b", "ns/b.py": ""}, {"ns/a.py": "import ns.b"}, "ns.b"
    ),
    fires(
        RULE,
        "a Python newly supported",
        wheel(under("if sys.version_info < (3, 9)")),
        wheel(under("if sys.version_info < (3, 9)"), requires_python=">=3.8"),
        "pkg.gone",
    ),
    fires(
        RULE,
        "perhaps for another platform",
        wheel(),
        wheel({"pkg/_c.abi3.so": "", A: "from ._metal import x"}),
        "pkg._metal",
        severity="warning",
    ),
    fires(
        RULE,
        "perhaps moved to a new requirement",
        wheel({A: "import odd", "odd.py": ""}),
        wheel({A: "import odd"}, requires=["obscure"]),
        "odd",
        severity="warning",
    ),
    fine("from itself", {A: "class X: ...\nfrom pkg.a import X"}),
    missing(
        "an example that an example in use imports",
        {
            INIT: "import pkg.examples.a",
            "pkg/examples/a.py": "from . import b",
            "pkg/examples/b.py": "import pkg.gone",
        },
    ),
    missing("in a match", under("match sys.argv", f"case _: {GONE}"), severity="warning"),
    fine(
        "tests that import each other",
        {"pkg/tests/a.py": "from . import b", "pkg/tests/b.py": "from . import a, gone"},
    ),
    loses("a deleted name", {A: "from .b import x"}, {B: "x = 1"}, {B: "x = 1\ndel x"}, "pkg.b.x"),
    loses("a function", {A: "from .b import f"}, {B: "@a\ndef f(): ..."}, {B: "@a\ndef g(): ..."}, "pkg.b.f"),
    fine("a function", under("def f()")),
    fine("TYPE_CHECKING", under("if typing.TYPE_CHECKING")),
    fine("TYPE_CHECKING set by hand", {A: f"TYPE_CHECKING = False\nif TYPE_CHECKING:\n    {GONE}"}),
    fine("never", under("if False")),
    fine("as a program", under("if __name__ == '__main__'")),
    fine("handled", under("try", rest="except (OSError, ImportError):\n    gone = None")),
    fine("handled by a bare except", under("try", rest="except:\n    pass")),
    fine("suppressed", under("with contextlib.suppress(ImportError)")),
    fine("an unsupported Python", under("if sys.version_info[:2] <= (3, 8) or six.PY2")),
    fine("after a refusal", under("if sys.version_info >= (3,)", "raise ImportError", GONE)),
    fine("another system", under("if os.name == 'nt'"), tag="py3-none-linux_x86_64"),
    fine(
        "a module for another system",
        {**under("if os.name == 'nt'", "import pkg.b"), B: GONE},
        tag="py3-none-linux_x86_64",
    ),
    fine("named for another system", {"pkg/_win32.py": GONE}, tag="py3-none-linux_x86_64"),
    fine(
        "an optional accelerator",
        {**under("try", "import pkg._fast", "except ImportError:\n    pass"), "pkg/_fast.py": GONE},
    ),
    fine(
        "a star that comes round again",
        {INIT: "from .a import *\nfrom .b import *", A: "x = 1", B: "from pkg import x"},
    ),
    fine("a submodule", {A: "from . import b", B: ""}),
    fine("a folder of data", {A: "from . import data\nimport pkg.data", "pkg/data/a.json": ""}),
    fine("a library as a module", {A: "from .libfast import f", "pkg/libfast.so": ""}),
    fine("inside an extension", {A: "from ._c.inner import f", "pkg/_c.abi3.so": ""}),
    fine("a virtual module", {A: "from .six.moves import f", "pkg/six.py": "sys.meta_path.append(f)"}),
    fine("__getattr__", {A: "from .b import x", B: "def __getattr__(name): ..."}),
    fine("a requirement's part", {A: "import pkg.plugins.x"}, requires=["pkg-plugins-x"]),
    fine("moved to a requirement", {A: "import six"}, {A: "import six", "six.py": ""}, requires=["six"]),
    fine(
        "a module becomes a package",
        {A: "from .b import x", "pkg/b/__init__.py": "x = 1"},
        {A: "from .b import x", B: "x = 1"},
    ),
    fine("as before", {A: f"{GONE}\nx = 1", B: GONE}, {A: GONE}),
    fine("as before, above the top", {A: "from .. import x\nfrom .. import y"}, {A: "from .. import x"}),
    fine("tests and templates", {"pkg/tests/test_a.py": "import pkg.gone", "pkg/templates/a.py": GONE}),
    quiet(RULE, "a namespace's sibling", {"ns/a.py": ""}, {"ns/a.py": "import ns.b\nfrom . import c"}),
    quiet(
        RULE,
        "an old-style namespace",
        wheel(),
        wheel({"ns/__init__.py": "__path__ = extend_path()", "ns/a.py": "import ns.b"}),
    ),
    quiet(RULE, "ignored", wheel(), wheel({A: GONE}), {"imports": {"ignore": ["pkg.g*"]}}),
]
