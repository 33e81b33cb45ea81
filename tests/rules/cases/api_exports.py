from functools import partial

from tests.rules.table import fires, quiet

gone, kept = partial(fires, "export-removed"), partial(quiet, "export-removed")

INIT = "pkg/__init__.py"
F = "def f(): ...\n"
G = "def g(): ...\n"
NATIVE = "pkg/_native.cpython-311-x86_64-linux-gnu.so"
HOOK = "def __getattr__(name):\n    return load(name)\n"
SHIM = "def __getattr__(name):\n    if name == 'f':\n        return g\n    raise AttributeError(name)\n"


def top(source, **modules):
    """`pkg/__init__.py`, and modules beside it."""
    return {INIT: source} | {f"pkg/{name}.py": text for name, text in modules.items()}


def native(stub, binary=b"", init="from ._native import *"):
    return {INIT: init, NATIVE: binary, "pkg/_native.pyi": stub}


def lazy(*names):
    imports = "".join(f"    from ._a import {name}\n" for name in names)
    return top(f"if TYPE_CHECKING:\n{imports}sys.modules[__name__] = Lazy({list(names)})", _a=F + G)


def listed_by(statements):
    return gone(statements, top("", a=f"{statements}\n{F}"), top("", a=""), "pkg.a.f")


TABLE_HOOKS = {
    "a lookup": "return getattr(import_module(TABLE[name], __name__), name)",
    "a test": "if name not in TABLE:\n        raise E\n    globals()[name] = x = load(name)\n    return x",
    "a KeyError": "try:\n        m = TABLE[name]\n    except KeyError:\n        raise E\n    return load(m)",
    "get": "if (m := TABLE.get(name)) is None:\n        raise AttributeError\n    return load(m)",
    "a loop": "for key in TABLE:\n        if key == name:\n            return load(key)\n    raise AttributeError",
}


def tabled(hook, *names, code=F + G):
    table = dict.fromkeys(names, "._a")
    return top(
        f"from importlib import import_module\nTABLE = {table}\ndef __getattr__(name):\n    {hook}", _a=code
    )


def by_module(*names):
    loop = "for module, names in TABLE.items():\n        if name in names:\n            return load(module)"
    table = {"._a": [*names], "._b": ["h"]}
    return top(f"TABLE = {table}\n__all__ = {[*names]}\ndef __getattr__(name):\n    {loop}\n    raise E")


CASES = [
    gone("from a table of names by module", by_module("f", "g"), by_module("g"), "pkg.f"),
    kept("still in a table of names by module", by_module("f", "g"), by_module("g", "f")),
    gone("beside a chain of other names", top(G + "def h(): ...\n" + SHIM), top(G + SHIM), "pkg.h"),
    gone(
        "refused by an open function",
        top(F),
        top("def __getattr__(name):\n    if name == 'f':\n        raise E\n    return load(name)"),
        "pkg.f",
    ),
    gone("from a chain", top(G + SHIM), top(G + SHIM.replace("'f'", "'e'")), "pkg.f"),
    gone(
        "from a match",
        top("def __getattr__(n):\n    match n:\n        case 'f' | 'g': return 1\n        case _: raise E"),
        top("def __getattr__(n):\n    match n:\n        case 'g': return 1\n        case _: raise E"),
        "pkg.f",
    ),
    *(
        gone(f"from a table, by {how}", tabled(hook, "f", "g"), tabled(hook, "g"), "pkg.f")
        for how, hook in TABLE_HOOKS.items()
    ),
    *(kept(f"in a table, by {how}", top(F), tabled(hook, "f")) for how, hook in TABLE_HOOKS.items()),
    gone(
        "in a table, but not there",
        tabled(TABLE_HOOKS["a lookup"], "f"),
        tabled(TABLE_HOOKS["a lookup"], "f", code=G),
        "pkg.f",
    ),
    gone(
        "from a table that a function fills",
        top(F),
        top("T = {'g': 1}\ndef add(k):\n    T[k] = 1\ndef __getattr__(name):\n    return T[name]"),
        "pkg.f",
        severity="warning",
    ),
    kept(
        "forwarded",
        top(F),
        top("from . import _a\ndef __getattr__(name):\n    return getattr(_a, name)", _a=F),
    ),
    gone(
        "not forwarded",
        top(F),
        top("from . import _a\ndef __getattr__(name):\n    return getattr(_a, name)", _a=G),
        "pkg.f",
    ),
    gone(
        "from lazy_loader's stub",
        top("__getattr__, _, __all__ = lazy.attach_stub(__name__, __file__)", a=F)
        | {"pkg/__init__.pyi": "from .a import f as f"},
        top("__getattr__, _, __all__ = lazy.attach_stub(__name__, __file__)", a=F) | {"pkg/__init__.pyi": ""},
        "pkg.f",
    ),
    *(
        gone(
            f"beside a helper that {does} its caller's globals",
            top(F),
            top("from ._a import install\ninstall()", _a=f"def install():\n    {code}"),
            "pkg.f",
            severity=severity,
        )
        for does, code, severity in [
            ("fills", "names = sys._getframe(1).f_globals\n    names.update(TABLE)", "warning"),
            ("reads", "print(sys._getframe(1).f_globals['__name__'])", "error"),
        ]
    ),
    gone("beside a logger's set-up", top(F), top("import logging\nlogging.getLogger(__name__)"), "pkg.f"),
    kept(
        "imported by a module beside a folder of its name",
        top("", x=f"__all__ = ['f']\n{F}") | {"pkg/x/sample.py": ""},
        top("", x="__all__ = ['f']\nfrom .y import f", y=F) | {"pkg/x/sample.py": ""},
    ),
    kept("bound by a nested `:=`", top("A = 1"), top("_x = [(A := n) for n in (1,)]")),
    kept("bound by a default's `:=`", top("A = 1"), top("def _f(a=(A := 1)):\n    pass")),
    kept("bound by a pattern", top("A = B = 1"), top("match load():\n    case [A, *B]: pass")),
    kept("bound by a bare `:=`", top("A = 1"), top("(A := 1)")),
    gone("defined at the top", top(F), top(""), "pkg.f", says="The function `pkg.f` is gone."),
    gone("in a top-level module", {"solo.py": "LIMIT = 1"}, {"solo.py": ""}, "solo.LIMIT"),
    gone("a re-export", top("from .a import f", a=F), top("", a=F), "pkg.f", says="still at `pkg.a.f`"),
    gone("moved", top(F), top("", a=F), "pkg.f", says="moved to `pkg.a.f`"),
    gone("a module under another name", top("from .a import b") | {"pkg/a/b.py": ""}, top("", a=""), "pkg.b"),
    gone("an explicit re-export", top("from other import f as f"), top(""), "pkg.f"),
    gone("with its __init__.py", top(F, a=""), {"pkg/a.py": ""}, "pkg.f"),
    gone("still listed", top("__all__ = ['f']\n" + F), top("__all__ = ['f']"), "pkg.f"),
    gone("deleted", top(F), top(F + "del f"), "pkg.f"),
    gone("now for type checkers only", top(F), top(f"if TYPE_CHECKING:\n    {F}"), "pkg.f"),
    gone(
        "bound under try",
        top("try:\n    from ._fast import f\nexcept ImportError:\n    from ._slow import f", _slow=F),
        top("", _slow=F),
        "pkg.f",
    ),
    gone(
        "through unchanged star imports",
        top("from ._a import *", _a="from ._b import *", _b=F + G),
        top("from ._a import *", _a="from ._b import *", _b=G),
        "pkg.f",
    ),
    gone(
        "dropped from the __all__ behind a star import",
        top("from ._a import *", _a="__all__ = ['f', 'g']\n" + F + G),
        top("from ._a import *", _a="__all__ = ['g']\n" + F + G),
        "pkg.f",
    ),
    gone(
        "hidden by a first __all__",
        top("from ._a import *", _a=F + G),
        top("from ._a import *", _a="__all__ = ['g']\n" + F + G),
        "pkg.f",
    ),
    gone("a star import goes", top("from ._a import *", _a=F), top("", _a=F), "pkg.f"),
    gone("its private module goes", top("from ._a import f", _a=F), top("from ._a import f"), "pkg.f"),
    gone(
        "renamed on the way",
        top("from ._a import g as f", _a=G),
        top("from ._a import g as f", _a=""),
        "pkg.f",
    ),
    gone(
        "by way of a module that only used it",
        top("from .a import f", a="from .b import f\nf()", b=F),
        top("from .a import f", a="", b=F),
        "pkg.f",
    ),
    listed_by("__all__ = ('f',)"),
    listed_by("__all__: list[str] = ['g']; __all__ += ['f']"),
    listed_by("__all__ = []; __all__.extend(['f'])"),
    listed_by("__all__ = []; __all__.append('f')"),
    listed_by("NAMES = ['g']; NAMES += ['f']; __all__ = sorted([*NAMES] + ['h'])"),
    listed_by("__all__ = 'f g'.split()"),
    gone(
        "listed through another module's __all__",
        top(
            "",
            a="from . import _b\nfrom ._b import *\n__all__ = _b.__all__.copy()",
            _b="__all__ = ['f']\n" + F,
        ),
        top("", a="from . import _b\nfrom ._b import *\n__all__ = _b.__all__.copy()", _b="__all__ = []"),
        "pkg.a.f",
    ),
    gone(
        "listed through an imported __all__",
        top("", a="from ._b import *\nfrom ._b import __all__", _b="__all__ = ['f']\n" + F),
        top("", a="", _b="__all__ = ['f']\n" + F),
        "pkg.a.f",
    ),
    gone(
        "the most exported first",
        top("from .a import z", a="__all__ = ['b', 'z']\nb = z = 1"),
        top("", a=""),
        "pkg.z",
        "pkg.a.z",
        "pkg.a.b",
    ),
    gone("from a compiled module's stub", native(F + G), native(G), "pkg.f"),
    gone("a stub may be incomplete", native(F + G), native(G, b"\0f\0"), "pkg.f", severity="warning"),
    gone("a deprecation shim ends", top(G + SHIM), top(G), "pkg.f"),
    gone(
        "a table of old names ends",
        top("_OLD = {'f': 1}\ndef __getattr__(name):\n    return _OLD[name]"),
        top(""),
        "pkg.f",
    ),
    gone("a __getattr__ may supply it", top(F), top(HOOK), "pkg.f", severity="warning", says="`__getattr__`"),
    gone("a lazy module drops it", lazy("f", "g"), lazy("g"), "pkg.f", severity="warning"),
    gone(
        "lazy_loader drops it",
        top("__getattr__, __dir__ = lazy.attach(__name__, submod_attrs={'a': ['f', 'g']})", a=F + G),
        top("__getattr__, __dir__ = lazy.attach(__name__, submod_attrs={'a': ['g']})", a=F + G),
        "pkg.f",
    ),
    gone(
        "the stub of a lazy package drops it",
        top(HOOK, a=F) | {"pkg/__init__.pyi": "from .a import f as f"},
        top(HOOK, a=F) | {"pkg/__init__.pyi": ""},
        "pkg.f",
        severity="warning",
    ),
    gone(
        "an old star import may supply it",
        top("from os import *\n" + F),
        top("from os import *"),
        "pkg.f",
        severity="warning",
    ),
    gone("tricks in a class do not count", top(F), top("class A:\n    locals()['x'] = 1"), "pkg.f"),
    gone(
        "a working variable",
        top("here = f()\nDATA = g(here)"),
        top("DATA = 1"),
        "pkg.here",
        severity="warning",
    ),
    gone(
        "a helper that the package used",
        top("from .compat import f\nf()", compat=F),
        top("", compat=F),
        "pkg.f",
        severity="warning",
    ),
    gone("a generated package", top("# @generated\n" + F), top("# @generated"), "pkg.f", severity="warning"),
    kept("moved and re-exported", top(F), top("from ._a import f", _a=F)),
    kept("moved to another distribution", top(F), top("from other import f")),
    kept("moved behind an outside star import", top(F), top("from other import *")),
    kept("moved into a compiled module", top(F), {INIT: "from ._native import *", NATIVE: b""}),
    kept("now bound under if", top(F), top(f"if sys.platform == 'linux':\n    {F}")),
    kept("a module turns into a package", {"pkg.py": F}, top(F)),
    kept("a name turns into a submodule", top(F), top("", f="")),
    kept("a submodule is no longer imported", top("from . import a", a=""), top("", a="")),
    kept("a removed submodule has its own rule", top("from . import a\n__all__ = ['a']", a=""), top("")),
    gone(
        "a star import's last name unlisted",
        *(top("from .a import *", a=f"__all__ = {names}\n{F}") for names in (["f"], [])),
        "pkg.f",
    ),
    kept(
        "listed by a decorator instead",
        *(top("from .a import *", a=start + F) for start in ("__all__ = ['f']\n", "__all__ = []\n@export\n")),
    ),
    kept("only unlisted", top("__all__ = ['f']\n" + F), top("__all__ = []\n" + F)),
    kept("listed but never bound", top("__all__ = ['f']"), top("__all__ = []")),
    kept("never listed", top("__all__ = ['f']\n__all__.remove('f')\n" + F), top("__all__ = []")),
    kept("incidental imports", top("import re, pkg.a\nfrom typing import Any", a=""), top("", a="")),
    kept("incidental behind a star", top("from .a import *", a="import re"), top("from .a import *", a="")),
    kept("a fallback for an import", top("try:\n    import x\nexcept ImportError:\n    x = None"), top("")),
    kept(
        "plumbing", top("log = get()\nT = TypeVar('T')\nout = logging.getLogger()\n__author__ = ''"), top("")
    ),
    kept("by-products", top("for n in x:\n    m = n\nwith open(p) as file:\n    pass"), top("")),
    kept("for old Pythons", top(f"if sys.version_info < (3, 8):\n    {F}if not PY3:\n    {G}"), top("")),
    kept("for __main__", top("if __name__ == '__main__':\n    ARGS = 1"), top("")),
    kept("for type checkers", top("if TYPE_CHECKING:\n    from .a import f", a=F), top("", a=F)),
    kept("a deprecation shim", top(F), top(G + SHIM)),
    kept("made lazy", top("from ._a import f", _a=F + G), lazy("f")),
    kept("set by a function", top(F), top("def setup():\n    global f\n    f = 1")),
    kept("set by another module", top(F), top("", a="import pkg\npkg.f = 1")),
    kept("the candidate is unreadable", top(F), top("def broken(:")),
    kept("the origin is unreadable", top("from ._a import *", _a=F), top("from ._a import *", _a="(")),
    kept("the baseline is unreadable", top(F + "("), top("")),
    kept("a private module's __all__", top("", _a="__all__ = ['f']\n" + F), top("", _a="")),
    kept("excluded by policy", top(F), top(""), policy={"public": {"exclude": ["pkg.f"]}}),
]
