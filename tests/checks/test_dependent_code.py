"""What `dependent-broken` says of a dependent's code, held against what the interpreter does with it."""

import subprocess
import sys
from textwrap import dedent

import pytest

from tests.support.comparing import findings_between
from tests.support.wheels import WheelSpec

SHARED = """
from dataclasses import dataclass
def kept(*args, **kwargs): ...
def _wrap(function): return function
class Plain: ...
"""
OLD = """
__version__ = "1.4.0"
VERSION = version_info = (1, 4, 0)
def old(): ...
def _hidden(): ...
def send(url, proxies=None, _retry=0): ...
def grow(a): ...
def relax(a=1): ...
class OldError(Exception): ...
class Client:
    LIMIT = 1
    def __init__(self, url="", proxies=None): ...
    def get(self, path, stream=False): ...
    def close(self): ...
    @classmethod
    def make(cls, a=1): ...
class Child(Client): ...
@dataclass
class Point:
    x: int
"""
NEW = """
__version__ = "2.1.0"
VERSION = version_info = (2, 1, 0)
def new(): ...
def send(url, proxy=None): ...
def grow(a, b): ...
def relax(**options): ...
class Client:
    def __init__(self, url="", proxy=None): ...
    def get(self, path): ...
    @classmethod
    def make(cls): ...
class Child(Client): ...
@dataclass
class Point:
    x: int
    y: int
"""
BASELINE = WheelSpec(
    {"lib/__init__.py": SHARED + OLD, "lib/gone.py": "x = 1", "lib/util.py": "def quote(): ..."},
    name="lib",
    version="1.4.0",
)
CANDIDATE = BASELINE.but(files={"lib/__init__.py": SHARED + NEW, "lib/util.py": ""}, version="2.1.0")
# It imports the dependent, and calls its `main`.
RUN = "import sys; sys.path[:0] = sys.argv[1:]; import app; getattr(app, 'main', int)()"


def main(body, top="import lib"):
    return f"{top}\ndef main():\n" + "".join(f"    {line}\n" for line in body.splitlines())


def tried(body, error, handler="pass", rest=""):
    return f"import lib, sys\ntry:\n    {body}\nexcept {error}:\n    {handler}\n{rest}"


def guarded(test, top=""):
    return f"import lib, sys\n{top}\nif {test}:\n    lib.old()"


def heir(body, bases="lib.Client", top=""):
    return f"import lib\n{top}\nclass Mine({bases}):\n    def __init__(self):\n        {body}\nMine()"


PARSE = "from packaging.version import Version, parse"
BREAKS = {
    "a name": ("from lib.util import quote", "lib.util.quote"),
    "a module": ("import lib.gone", "lib.gone"),
    "a module by from": ("from lib import gone", "lib.gone"),
    "a name in a lost module": ("from lib.gone import x\nprint(x)", "lib.gone"),
    "a private name in a function": (main("from lib import _hidden", ""), "lib._hidden"),
    "import_module": (main("import_module('lib.gone')", "from importlib import import_module"), "lib.gone"),
    "a dotted use": (main("lib.old()"), "lib.old"),
    "a renamed module": (main("u.quote()", "import lib.util as u"), "lib.util.quote"),
    "a module imported in the function": (main("import lib as l\nl.old()", ""), "lib.old"),
    "a star import": (main("old()", "from lib import *"), "lib.old"),
    "a class's member": (main("Client.LIMIT", "from lib import Client"), "lib.Client.LIMIT"),
    "a base": ("import lib\nclass Mine(lib.OldError): ...", "lib.OldError"),
    "a default": ("import lib\ndef f(a=lib.old): ...", "lib.old"),
    "a lambda": (main("(lambda: lib.old())()"), "lib.old"),
    "a comprehension": (main("[lib.old() for _ in 'a']"), "lib.old"),
    "an except clause": (tried("1 / 0", "(lib.OldError, ArithmeticError)"), "lib.OldError"),
    "an optional import": (
        tried("import lib", "ImportError", "lib = None", main("lib.old()", "")),
        "lib.old",
    ),
    "through its own module": (
        {"app/__init__.py": main("c.lib.old()", "from . import c"), "app/c.py": "import lib"},
        "lib.old",
    ),
    "a keyword": (main("lib.send('u', proxies=1)"), "lib.send"),
    "a private keyword": (main("lib.send('u', _retry=1)"), "lib.send"),
    "a keyword beside a spread": (main("lib.send(*'u', proxies=1, **{})"), "lib.send"),
    "too many arguments": (main("lib.send('u', 1, 2)"), "lib.send"),
    "a new required argument": (main("lib.grow(1)"), "lib.grow"),
    "a constructor": (main("lib.Client(proxies=1)"), "lib.Client"),
    "an inherited constructor": (main("lib.Child(proxies=1)"), "lib.Child"),
    "a dataclass": (main("lib.Point(1)"), "lib.Point"),
    "a class method": (main("lib.Client.make(2)"), "lib.Client.make"),
    "a call by another name": (main("s = lib.send\ns('u', proxies=1)"), "lib.send"),
    "a call of its own re-export": (
        {
            "app/__init__.py": main("C(proxies=1)", "from .c import C"),
            "app/c.py": "from lib import Client as C",
        },
        "lib.Client",
    ),
    "super": (heir("super().__init__(proxies=1)"), "lib.Client"),
    "super with arguments": (heir("super(Mine, self).get('p', True)"), "lib.Client.get"),
    "super of a lost method": (heir("super().close()"), "lib.Client.close"),
    "super past its own base": (
        heir("super().__init__(proxies=1)", "Mixin, Own", "class Mixin: ...\nclass Own(lib.Client): ..."),
        "lib.Client",
    ),
    "the base by name": (heir("lib.Client.__init__(self, proxies=1)"), "lib.Client.__init__"),
    "its own subclass": ("import lib\nclass Mine(lib.Client): ...\nMine(proxies=1)", "lib.Client"),
    "a name is no missing module": (tried("from lib import old", "ModuleNotFoundError"), "lib.old"),
    "nor is a module that from takes": (tried("from lib import gone", "ModuleNotFoundError"), "lib.gone"),
    "an attribute is no import": (tried("lib.old()", "ImportError"), "lib.old"),
    "a call is no attribute": (tried("lib.grow(1)", "AttributeError"), "lib.grow"),
    "the handler raises": (
        tried("from lib import old", "ImportError", "raise OSError('get lib')"),
        "lib.old",
    ),
    "the handler exits": (tried("lib.old()", "Exception", "sys.exit(1)"), "lib.old"),
    "the fallback is missing too": (
        tried("from lib import old", "ImportError", "from lib import older"),
        "lib.old",
    ),
    "the fallback is what runs": (tried("from lib import newer", "ImportError", "lib.old()"), "lib.old"),
    "a try around a definition": (tried("def main(): lib.old()", "AttributeError"), "lib.old"),
    "suppress of another error": (
        "from contextlib import suppress\nwith suppress(ModuleNotFoundError):\n    from lib import old",
        "lib.old",
    ),
    "re.error is one error": (tried("import re; lib.old()", "re.error"), "lib.old"),
    "a with that forgives nothing": (
        main("with open(sys.executable, errors='ignore'): lib.old()", "import lib, sys"),
        "lib.old",
    ),
    "a use beside a guarded import": (
        tried("from lib import old", "ImportError", rest="lib.old()"),
        "lib.old",
    ),
    "an import with a stand-in": (
        tried("from lib import grow", "ImportError", "def grow(a): ...", "grow(1)"),
        "lib.grow",
    ),
    "a base with a stand-in": (
        heir(
            "super().__init__(proxies=1)",
            "Client",
            tried("from lib import Client", "ImportError", "class Client: ..."),
        ),
        "lib.Client",
    ),
    "a floor": (guarded("lib.VERSION >= (1, 2)"), "lib.old"),
    "a cap beyond the candidate": (guarded("parse(lib.__version__) < Version('3')", PARSE), "lib.old"),
    "a test of Python's version": (guarded("sys.version_info >= (3, 8)"), "lib.old"),
    "a test for another name": (guarded("hasattr(lib, 'kept')"), "lib.old"),
    "a test for the package": (
        guarded("HAS", "try:\n    import lib\n    HAS = True\nexcept ImportError:\n    HAS = False"),
        "lib.old",
    ),
    "any other test": (guarded("len(sys.argv) and not isinstance(1, lib.Plain)"), "lib.old"),
    "a test of a value": (guarded("lib.kept() is None"), "lib.old"),
    "a flag that a loop sets": (
        main("seen = False\nfor _ in 'ab':\n  if seen: lib.old()\n  seen = True"),
        "lib.old",
    ),
}
SURVIVES = {
    "what is kept": main("lib.kept(1, a=2); lib.send('u'); lib.Client('u', 1); lib.Client.make()"),
    "a parameter of that name": "import lib\ndef f(lib): lib.old()",
    "a local of that name": main("lib = type('T', (), {'old': int})\nlib.old()"),
    "a loop variable of that name": main("[lib.old for lib in ()]"),
    "a postponed annotation": "from __future__ import annotations\nimport lib\ndef f(a: lib.OldError): ...",
    "a local's annotation": main("a: lib.OldError = 1"),
    "for type checkers": "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from lib import old",
    "a demo": guarded("__name__ == '__main__'"),
    "its tests": {"app/__init__.py": "", "app/tests/test_a.py": "from lib import old\ndef test_a(): ..."},
    "what the baseline lacked too": "import lib\ndef f(): lib.never(); lib.grow()",
    "arguments through a spread": main("lib.grow(*[1] * lib.grow.__code__.co_argcount); lib.Client(**{})"),
    "a signature that collects": main("lib.relax(a=2)"),
    "an override in between": heir(
        "super().__init__(proxies=1)", "Own", "class Own(lib.Client):\n    def __init__(self, proxies): ..."
    ),
    "a later base": heir(
        "super().get('p', True)", "lib.Child, Own", "class Own(lib.Client):\n    def get(self, *a): ..."
    ),
    "ImportError": tried("from lib import old", "ImportError", "old = int", "old()"),
    "a missing module": tried("import lib.gone", "ModuleNotFoundError", rest="def f(): lib.gone.x"),
    "AttributeError": tried("lib.old()", "(KeyError, AttributeError)"),
    "TypeError": tried("lib.send('u', proxies=1)", "TypeError", "lib.send('u', proxy=1)"),
    "any exception": tried("lib.old()", "Exception"),
    "suppress": "import contextlib, lib\nwith contextlib.suppress(AttributeError):\n    lib.old()",
    "the handler returns": main("try:\n  from lib import old\nexcept ImportError:\n  return\nlib._hidden()"),
    "the rest of the try": tried("from lib import old; lib._hidden()", "ImportError"),
    "the else of the try": tried("from lib import old", "ImportError", rest="else:\n    lib._hidden()"),
    "a fallback that is not needed": tried("from lib import new", "ImportError", "from lib import old"),
    "what follows a return": main("try:\n  return lib.new()\nexcept AttributeError:\n  pass\nlib.old()"),
    "a flag for the import": guarded(
        "not NEW", "try:\n    from lib import new\n    NEW = True\nexcept ImportError:\n    NEW = False"
    ),
    "None for the import": guarded(
        "new is None", "try:\n    from lib import new\nexcept ImportError:\n    new = None"
    ),
    "hasattr": guarded("hasattr(lib, 'old')"),
    "hasattr of the successor": guarded("not hasattr(lib, 'new')"),
    "getattr": guarded("getattr(lib, 'new', None) is None"),
    "a conditional expression": "import lib\nf = lib.new if hasattr(lib, 'new') else lib.old",
    "getattr or": "import lib\nf = getattr(lib, 'new', None) or lib.old",
    "the truth of the import": guarded(
        "not new", "try:\n    from lib import new\nexcept ImportError:\n    new = None"
    ),
    "find_spec": "from importlib.util import find_spec\nif find_spec('lib.gone'):\n    import lib.gone",
    "a flag for the call": guarded(
        "OLD", "try:\n    lib.Client(proxies=None)\n    OLD = True\nexcept TypeError:\n    OLD = False"
    ),
    "a return in a with": main(
        "with open(sys.executable):\n  if lib.VERSION > (2,): return\nlib.old()", "import lib, sys"
    ),
    "two contexts": "import contextlib as c\nwith c.nullcontext(), c.suppress(ImportError): import lib.gone",
    "a forgiving context": main(
        "with optional(): lib.old()",
        "import lib, contextlib\noptional = lambda: contextlib.suppress(Exception)",
    ),
    "a handler that returns first": main(
        "try: lib.old()\nexcept AttributeError:\n  if lib.new: return\n  raise"
    ),
    "a function of a module that is tried": {
        "app/__init__.py": tried("from .one import f", "ImportError"),
        "app/one.py": "import lib\nfrom lib import old\ndef f(): lib._hidden()",
    },
    "two functions for the old version": main(
        "if lib.VERSION < (2,):\n  _outer()", "import lib\ndef _inner(): lib.old()\ndef _outer(): _inner()"
    ),
    "a tuple": guarded("lib.VERSION[:2] < (2, 0)"),
    "version_info": guarded("lib.version_info < (2,)"),
    "a range": guarded("(1, 0) <= lib.VERSION < (2, 0)"),
    "text": guarded("lib.__version__.startswith('1.')"),
    "parsed": guarded("parse(lib.__version__) < Version('2.1')", PARSE),
    "the major": guarded("Version(lib.__version__).major == 1", PARSE),
    "split": guarded("tuple(map(int, lib.__version__.split('.')[:2])) <= (2, 0)"),
    "metadata": guarded("int(version('Lib').split('.')[0]) < 2", "from importlib.metadata import version"),
    "a helper": guarded("not at_least(2, 1)", "def at_least(*wanted): return lib.VERSION >= wanted"),
    "a local": main("major, minor, _ = lib.VERSION\nif major >= 2:\n  return\nlib.old()"),
    "an old Python": guarded("sys.version_info < (3,)"),
    "a flag from its own module": {
        "app/__init__.py": guarded("not V2", "from ._compat import V2"),
        "app/_compat.py": "from lib import __version__ as v\nV2 = v >= '2'",
    },
    "a module for the old version": {
        "app/__init__.py": "import lib\nif lib.VERSION < (2,):\n    from . import one",
        "app/one/__init__.py": "from . import inner",
        "app/one/inner.py": "from lib import old",
    },
    "a module that is tried": {
        "app/__init__.py": tried("from . import extra", "ImportError"),
        "app/extra.py": "from lib import old",
    },
    "a function for the old version": main(
        "if lib.VERSION < (2,):\n  _before()", "import lib\ndef _before(): lib.old()"
    ),
}
UNSURE = {
    "a test that is not understood": guarded("sorted([lib.__version__, '2'])[0] != '2'"),
    "a field": dedent("""
        import lib
        class A:
            def __init__(self): self.early = lib.VERSION < (2,)
            def run(self):
                if self.early: lib.old()
        A().run()
    """),
    "a look into the module": guarded("'old' in vars(lib)"),
    "a look at a signature": guarded(
        "'proxies' in P", "import inspect\nP = inspect.signature(lib.send).parameters"
    ),
    "a global": main(
        "if EARLY: lib.old()", "import lib\ndef f():\n  global EARLY\n  EARLY = lib.VERSION < (2,)\nf()"
    ),
    "a fallback for any exception": tried("lib.kept()", "Exception", "lib.old()"),
    "a caller that catches anything": tried("_f()", "Exception").replace("try", "def _f(): lib.old()\ntry"),
    "a private module that nothing imports": {"app/__init__.py": "", "app/_one.py": "from lib import old"},
    "a shim": "import lib\nlib.old = getattr(lib, 'old', int)\nlib.old()",
    "a handler that may raise": tried("lib.old()", "AttributeError", "if not sys.argv: raise"),
    "a fallback for another package": tried("import json", "ImportError", "from lib import old"),
    "a public function for the old version": guarded("0", "def f(): lib.old()\nif lib.VERSION < (2,): f()"),
}


@pytest.fixture
def outcome(tmp_path):
    """The findings, and whether the dependent really runs with the baseline and with the candidate."""

    def run(code, old=BASELINE, new=CANDIDATE):
        app = WheelSpec(code if isinstance(code, dict) else {"app.py": code}, name="app")
        wheels = [spec.write(tmp_path / name) for name, spec in (("old", old), ("new", new))]
        found = findings_between(*wheels, {"dependents": [app]})
        command = [sys.executable, "-c", RUN, app.write(tmp_path)]
        runs = [subprocess.run([*command, each], capture_output=True, check=False) for each in wheels]
        broken = [(each.subject, each.severity) for each in found if each.rule == "dependent-broken"]
        return broken, [each.returncode == 0 for each in runs]

    return run


@pytest.mark.parametrize(("code", "name"), BREAKS.values(), ids=BREAKS)
def test_what_breaks_is_an_error(outcome, code, name):
    assert outcome(code) == ([(f"app: {name}", "error")], [True, False])


@pytest.mark.parametrize("code", SURVIVES.values(), ids=SURVIVES)
def test_what_still_runs_is_quiet(outcome, code):
    assert outcome(code) == ([], [True, True])


@pytest.mark.parametrize("code", UNSURE.values(), ids=UNSURE)
def test_a_guard_that_cannot_be_worked_out_is_a_warning(outcome, code):
    assert outcome(code) == ([("app: lib.old", "warning")], [True, True])


def test_an_override_of_a_lost_method_may_never_be_called(outcome):
    code = "import lib\nclass Mine(lib.Client):\n    def close(self): super().close()"

    assert outcome(code) == ([("app: lib.Client.close", "warning")], [True, True])


@pytest.mark.parametrize(
    ("hook", "found", "runs"),
    [
        ("return getattr(__import__('builtins'), name, int)", [("app: lib.old", "warning")], True),
        ("if name == 'old': return kept\n    raise AttributeError(name)", [], True),
        (
            "if name == 'other': return kept\n    raise AttributeError(name)",
            [("app: lib.old", "error")],
            False,
        ),
    ],
    ids=["may serve any name", "serves it", "refuses it"],
)
def test_a_module_getattr(outcome, hook, found, runs):
    new = CANDIDATE.but(files={"lib/__init__.py": f"{SHARED}def __getattr__(name):\n    {hook}"})

    assert outcome("from lib import old", new=new) == (found, [True, runs])


@pytest.mark.parametrize(
    ("decorator", "found"),
    [("renamed(proxies='proxy')", []), ("lenient()", [("app: lib.send", "warning")])],
)
def test_a_new_decorator_may_take_the_old_call(outcome, decorator, found):
    shim = "def renamed(**_): return lambda f: lambda *a, **k: f(*a)\nlenient = lambda: renamed()\n"
    new = CANDIDATE.but(files={"lib/__init__.py": f"{shim}@{decorator}\ndef send(url, proxy=None): ..."})

    assert outcome(main("lib.send('u', proxies=1)"), new=new) == (found, [True, True])


ALIAS = "import sys\nfrom . import moved\nsys.modules['lib.gone'] = moved"
SHADOW = {"lib/__init__.py": "from .f import f"}


@pytest.mark.parametrize(
    ("code", "old", "new", "found"),
    [
        ("from lib.gone import x", BASELINE.files, {"lib/__init__.py": ALIAS, "lib/moved.py": "x = 1"}, []),
        (
            "import lib\nlib.f(1)",
            SHADOW | {"lib/f.py": "def f(a): ..."},
            SHADOW | {"lib/f.py": "def f(): ..."},
            [("app: lib.f", "error")],
        ),
        (
            "import lib\nlib.A.x",
            {"lib.py": "class A: x = 1"},
            {"lib.py": "def add(c):\n    c.x = 1\n    return c\n@add\nclass A: ..."},
            [("app: lib.A.x", "warning")],
        ),
    ],
    ids=["an alias of a module", "a function that hides its module", "a member that a decorator sets"],
)
def test_other_upstreams(outcome, code, old, new, found):
    breaks = any(level == "error" for _, level in found)

    assert outcome(code, BASELINE.but(files=old), CANDIDATE.but(files=new)) == (found, [True, not breaks])


@pytest.mark.parametrize("version", ["0.0.0", "1.4.0", "1.4.1.dev3+gabc"])
@pytest.mark.parametrize(
    ("test", "levels"), [("< (1, 3)", []), ("< (2,)", ["warning"]), (">= (1, 3)", ["error"])]
)
def test_a_placeholder_stands_for_any_later_version(outcome, version, test, levels):
    found, _ = outcome(guarded(f"lib.VERSION {test}"), new=CANDIDATE.but(version=version))

    assert [level for _, level in found] == levels
