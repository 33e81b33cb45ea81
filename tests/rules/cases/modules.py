from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

RULE = "module-removed"
BARE = {"pkg/__init__.py": ""}
CODE = "def clone(): ...\nclass Repo: ...\nTIMEOUT = 3\n"
REVISION = "revision = 'a'\ndown_revision = None\n"
ADDING = "from ._table import MOVED\ndef add(name):\n    MOVED[name] = 'c'"
SO = ".cpython-311-x86_64-linux-gnu.so"


def having(*paths, text=CODE):
    return BARE | dict.fromkeys(paths, text)


def loses(title, path, subject, **expected):
    return fires(RULE, title, having(path), BARE, subject, **expected)


def may_lose(title, *paths, **expected):
    tests = {path: "def test_it(): ..." for path in paths if "test" in path.rpartition("/")[2]}
    return quiet(RULE, title, having(*paths) | tests, BARE, **expected)


def despite(title, init, **expected):
    """`pkg.a` goes, beside code that registers modules."""
    files = {"pkg/__init__.py": f"import sys\nfrom . import _new\n{init}", "pkg/_new.py": ""}
    return fires(RULE, title, files | {"pkg/a.py": CODE}, files, "pkg.a", **expected)


def hooked(title, old, new, severity=None):
    """`pkg.a` goes, while the files that register modules go from `old` to `new`."""
    return fires(RULE, title, old | {"pkg/a.py": CODE}, new, "pkg.a", severity=severity)


def hook(table="{'b': 'c'}", top="", doc=""):
    return {
        "pkg/__init__.py": f"import sys\nfrom ._hook import Finder\n{top}\nsys.meta_path.append(Finder())",
        "pkg/_hook.py": f"import pkg\nclass Finder:\n    {doc}\n    def find_spec(self, name, status):\n"
        "        from ._table import MOVED\n        return pkg.__version__, status, MOVED.get(name)",
        "pkg/_table.py": f"MOVED = {table}",
    }


def loop(names="found()", test="name", top=""):
    body = f"    if {test}:\n        sys.modules[f'pkg.{{name}}'] = sys\n"
    return {"pkg/__init__.py": f"import sys\n{top}\nNAMES = {names}\nfor name in NAMES:\n{body}del NAMES"}


def lazy_with_hook(names):
    body = f"    sys.modules[__name__] = Lazy({names})\n    sys.meta_path.append(Finder())"
    return {"pkg/__init__.py": f"import sys\nif TYPE_CHECKING:\n    pass\nelse:\n{body}"}


def aliased(title, init, **others):
    files = {"pkg/__init__.py": init, "pkg/_new.py": CODE} | {
        f"pkg/{name}.py": text for name, text in others.items()
    }
    return [
        quiet(RULE, title, having("pkg/old.py"), files),
        fires(RULE, f"{title}, then no more", files, having("pkg/_new.py"), "pkg.old", says="alias"),
    ]


CASES = [
    despite("an alias for another name", "sys.modules[__name__ + '.b'] = _new\nNAMES = ['a']"),
    despite("an alias in a comment", "# sys.modules['pkg.a'] = _new"),
    despite("a blocked import", "sys.modules['pkg.a'] = None"),
    despite("an alias outside the package", "sys.modules['sqlite3'] = sys.modules.pop('pysqlite3')"),
    despite("a plugin loader", "def load(name, module):\n    sys.modules[name] = module"),
    despite("computed aliases elsewhere", "for name in found():\n    sys.modules[f'pkg.ext.{name}'] = _new"),
    despite("computed aliases here", "for name in found():\n    sys.modules[f'pkg.{name}'] = _new"),
    hooked("an unchanged hook", hook(), hook()),
    hooked("a hook beside a new version", hook(top="__version__ = '1'"), hook(top="__version__ = '2'")),
    hooked("a hook beside other changes", hook(), hook(top="def status(): ...")),
    hooked("a hook that is only restyled", hook(), hook('{"b":"c",}  # Why.', doc="'Finds.'")),
    hooked("a hook beside a lazy table", lazy_with_hook("['a', 'x']"), lazy_with_hook("['y']")),
    hooked("a new hook", BARE, hook(), "warning"),
    hooked("a hook whose table changes", hook(), hook("{'a': 'c'}"), "warning"),
    hooked("a hook that is handed the name", hook(), hook(top=f"{ADDING}\nadd('a')"), "warning"),
    hooked("a hook beside a word that is the name", hook(), hook(top="LEVEL = 'a'\nprint('a')")),
    hooked("a loop beside other changes", loop(), loop(top="X = 1")),
    hooked("a loop over other names", loop(), loop("found() + more()"), "warning"),
    hooked("a loop with another test", loop(), loop(test="name.islower()"), "warning"),
    fires(
        "import-missing",
        "an unchanged hook excuses no import of a removed module",
        hook() | {"pkg/_a.py": "", "pkg/b.py": "import pkg._a"},
        hook() | {"pkg/b.py": "import pkg._a"},
        "pkg._a",
    ),
    hooked("its parent was compiled before", {f"pkg/__init__{SO}": b"1"}, {f"pkg/__init__{SO}": b"2"}),
    *aliased("aliases in a loop", "import sys as s\nfor n in ['old']:\n    s.modules[f'{__name__}.{n}'] = s"),
    *aliased("an alias by update", "from sys import modules\nmodules.update({'pkg.old': modules})"),
    *aliased(
        "an alias by a helper",
        "from ._alias import alias\nalias('pkg.old')",
        _alias="import sys\ndef alias(name):\n    sys.modules.setdefault(name, sys)",
    ),
    *aliased(
        "an alias in an imported file", "from . import _c", _c="import sys\nsys.modules['pkg.old'] = sys"
    ),
    loses("named like a test", "pkg/stats/t_test.py", "pkg.stats"),
    loses("a module", "pkg/git.py", "pkg.git", says="The module `pkg.git` is gone."),
    loses("a compiled module", f"pkg/fast{SO}", "pkg.fast"),
    loses("__main__", "pkg/__main__.py", "pkg.__main__"),
    loses("a top-level module", "extra.py", "extra"),
    loses("a folder without __init__.py", "pkg/a/b/c.py", "pkg.a", says="package `pkg.a`"),
    loses("a test package of helpers", "pkg/test/client.py", "pkg.test"),
    loses("examples below the top level", "pkg/examples/a.py", "pkg.examples"),
    loses("included by policy", "pkg/_abi.py", "pkg._abi", policy={"public": {"include": ["pkg._abi"]}}),
    fires(
        RULE,
        "only the topmost",
        having("pkg/a/__init__.py", "pkg/a/b.py", "pkg/a/c/d.py", "pkg/a/_e.py"),
        BARE,
        "pkg.a",
        says="with 2 public modules",
    ),
    fires(RULE, "everything", having("pkg/a.py"), {}, "pkg"),
    fires(RULE, "a package turns into a module", having("pkg/a/b.py"), having("pkg/a.py"), "pkg.a.b"),
    fires(RULE, "only the stub is left", having("pkg/a.py"), having("pkg/a.pyi"), "pkg.a", says="its stub"),
    fires(RULE, "only data is left", having("pkg/a/b.py"), having("pkg/a/b.txt"), "pkg.a"),
    fires(RULE, "an unreadable module", having("pkg/a.py", text=b"\xff("), having("pkg/b.py"), "pkg.a"),
    fires(
        RULE,
        "carved out of an exclusion",
        having("pkg/inner/__init__.py", "pkg/inner/api.py", "pkg/inner/other.py"),
        BARE,
        "pkg.inner.api",
        policy={"public": {"exclude": ["pkg.inner"], "include": ["pkg.inner.api"]}},
    ),
    fires(RULE, "moved", having("pkg/a.py"), having("pkg/b/c.py"), "pkg.a", says="moved to `pkg.b.c`"),
    fires(
        RULE,
        "moved and edited into a module that was there",
        having("pkg/a.py") | {"pkg/b.py": "def other(): ..."},
        BARE | {"pkg/b.py": "def other(): ...\ndef clone(url): ...\nclass Repo: ..."},
        "pkg.a",
        says="moved to `pkg.b`",
    ),
    fires(
        RULE,
        "a package moved",
        BARE | {"pkg/a/__init__.py": "", "pkg/a/x.py": "def x(): ...", f"pkg/a/y{SO}": b"1"},
        BARE | {"pkg/b/__init__.py": "", "pkg/b/x.py": "def x(n): ...", f"pkg/b/y{SO}": b"2"},
        "pkg.a",
        says="moved to `pkg.b`",
    ),
    fires(
        RULE,
        "one shared name is no move",
        having("pkg/a.py"),
        BARE | {"pkg/b.py": "TIMEOUT = 9"},
        "pkg.a",
        says="`pkg.a` is gone.",
    ),
    fires(
        RULE,
        "a new requirement may hold it",
        WheelSpec(having("pkg/a.py"), requires=("click",)),
        WheelSpec(BARE, requires=("click", "pkg-core==1.0", "pytest; extra == 'test'")),
        "pkg.a",
        says="the new requirement `pkg-core`.",
    ),
    fires(
        RULE,
        "its package registers modules",
        having("pkg/a.py"),
        {"pkg/__init__.py": "for name in NAMES:\n    sys.modules[name] = shim"},
        "pkg.a",
        severity="warning",
        says="may still be importable",
    ),
    fires(
        RULE,
        "its parent is now compiled",
        having("pkg/a/b.py"),
        having(f"pkg/a{SO}"),
        "pkg.a.b",
        severity="warning",
    ),
    fires(
        RULE,
        "a lazy package cannot supply a submodule",
        having("pkg/a.py"),
        {"pkg/__init__.py": "def __getattr__(name): ...\nsys.modules[__name__] = Lazy()"},
        "pkg.a",
    ),
    quiet(RULE, "a module turns into a package", having("pkg/a.py"), having("pkg/a/__init__.py")),
    quiet(RULE, "a module is compiled", having("pkg/a.py"), having(f"pkg/a{SO}")),
    quiet(RULE, "another extension suffix", having(f"pkg/a{SO}"), having("pkg/a.abi3.so")),
    quiet(RULE, "only __init__.py goes", having("pkg/a/__init__.py", "pkg/a/b.py"), having("pkg/a/b.py")),
    quiet(RULE, "moved into purelib", having("pkg/a.py"), having(".data/purelib/pkg/a.py")),
    quiet(
        RULE,
        "an alias in sys.modules",
        having("pkg/old.py"),
        having("pkg/new.py") | {"pkg/__init__.py": "sys.modules[f'{__name__}.old'] = new"},
    ),
    quiet(
        RULE,
        "migrations and their folders",
        BARE | {"pkg/db/__init__.py": "", "pkg/db/versions/001_a.py": REVISION},
        BARE,
    ),
    may_lose("private", "pkg/_a.py", "pkg/_b/c.py", "pkg/d/_e.py"),
    may_lose("tests", "pkg/test_a.py", "pkg/a_test.py", "pkg/conftest.py", "tests/helpers.py"),
    may_lose("a folder that holds tests", "pkg/test/unit/test_a.py", "pkg/test/helpers.py"),
    may_lose("vendored", "pkg/vendor/six.py", "pkg/third_party/a/b.py"),
    may_lose("side material", "docs/conf.py", "examples/a.py", "benchmarks/b.py"),
    may_lose("not modules", "pkg/a.pyi", "pkg/libz.so", "pkg/my-scripts/a.py", ".data/scripts/a.py"),
    may_lose("mypyc's helpers", f"0a1b2c__mypyc{SO}", f"pkg/a__mypyc{SO}"),
    may_lose("excluded by policy", "pkg/a/b.py", policy={"public": {"exclude": ["pkg.a.*"]}}),
]
