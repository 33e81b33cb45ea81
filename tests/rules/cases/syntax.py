from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

TOO_NEW = "syntax-too-new"
INIT, A = "pkg/__init__.py", "pkg/a.py"
WALRUS, MATCH = "if (n := 1):\n    pass\n", "match 1:\n    case _:\n        pass\n"
GUARDED_MATCH = "if compat.PY310:\n    match mode:\n        case 1:\n            from . import a"
DEEP = {INIT: "from . import b", "pkg/b.py": "from . import c", "pkg/c.py": WALRUS}
CLASSIFIER = "Classifier: Programming Language :: Python :: "


def on(specifier, files=(), **more):
    return WheelSpec({INIT: "", **dict(files)}, requires_python=specifier, **more)


def too_new(title, files, path=A, old=(), **expected):
    return fires(TOO_NEW, title, on(">=3.7", old), on(">=3.7", files), path, **expected)


def fine(title, files, old=()):
    return quiet(TOO_NEW, title, on(">=3.7", old), on(">=3.7", files))


def guarded(test):
    return f"import sys\nif {test}:\n    from . import a\n"


CASES = [
    too_new(
        "a new file",
        {A: WALRUS},
        says=["(`:=`), which needs Python 3.8", "`Requires-Python: >=3.7` allows 3.7"],
    ),
    too_new("in a function", {A: "def f():\n    return x[*a]\n"}, old={A: "def f():\n    return x\n"}),
    too_new("newer still", {A: WALRUS + MATCH}, old={A: WALRUS}, says="allows 3.8"),
    too_new("too weak a guard", {INIT: guarded("sys.version_info >= (3, 8)"), A: MATCH}, says="allows 3.8"),
    too_new("another kind of guard", {INIT: guarded("sys.argv"), A: MATCH}),
    too_new(
        "a try for other errors", {INIT: "try:\n    from . import a\nexcept ImportError:\n    pass", A: MATCH}
    ),
    too_new(
        "one import is bare",
        {INIT: guarded("sys.version_info > (3, 10)"), A: MATCH, "pkg/b.py": "import pkg.a"},
    ),
    too_new("the guard goes", {INIT: "from . import a", A: MATCH}, old={INIT: guarded("PY310"), A: MATCH}),
    too_new(
        "modules that import each other", {A: "from . import b\n" + MATCH, "pkg/b.py": "from . import a"}
    ),
    too_new(
        "an example in use", {INIT: "import pkg.examples.a", "pkg/examples/a.py": MATCH}, "pkg/examples/a.py"
    ),
    too_new(
        "a migration",
        {"pkg/db/1-a.py": f"revision = 'a'\ndown_revision = None\ndef upgrade(): ...\n{WALRUS}"},
        "pkg/db/1-a.py",
    ),
    too_new("unusable before", {INIT: WALRUS, A: WALRUS}, old={INIT: WALRUS}, severity="warning"),
    too_new(
        "unusable before, further down",
        {**DEEP, A: WALRUS},
        old=DEEP,
        severity="warning",
        says="could not be imported there either",
    ),
    too_new("another old fault", {"pkg/c.py": WALRUS, A: WALRUS}, old={"pkg/c.py": WALRUS}),
    fires(TOO_NEW, "the claim is lowered", on(">=3.10", {A: MATCH}), on(">=3.9", {A: MATCH}), A),
    fires(
        TOO_NEW,
        "classifiers",
        on(None),
        on(None, {A: MATCH}, metadata=[CLASSIFIER + "3", CLASSIFIER + "3.10", CLASSIFIER + "3.9"]),
        A,
        says="a classifier allows 3.9",
    ),
    fires(TOO_NEW, "Python 2", on(">=2.7"), on(">=2.7", {A: "def f(*, a): pass"}, tag="py2.py3-none-any"), A),
    fires(
        TOO_NEW,
        "another wheel's",
        on(">=3.9"),
        on(">=3.9", {A: MATCH}, tag="cp312-cp312-win32"),
        A,
        severity="warning",
    ),
    quiet(TOO_NEW, "no claim", on(None), on(None, {A: MATCH})),
    quiet(TOO_NEW, "the claim is raised", on(">=3.7"), on(">=3.10", {A: MATCH})),
    quiet(TOO_NEW, "a patch floor", on(">=3.8.1"), on(">=3.8.1", {A: WALRUS})),
    quiet(TOO_NEW, "stale classifiers", on(">=3.8"), on(">=3.8", {A: WALRUS}, metadata=[CLASSIFIER + "3.6"])),
    quiet(
        TOO_NEW,
        "py3 only",
        on(None),
        on(None, {A: WALRUS}, metadata=[CLASSIFIER + "2.7", CLASSIFIER + "3.8"]),
    ),
    fine("as before", {A: WALRUS + "x = (y := 2)"}, old={A: WALRUS}),
    fine("renamed", {"pkg/b.py": WALRUS}, old={A: WALRUS}),
    fine("a guard", {INIT: guarded("sys.version_info >= (3, 10)"), A: MATCH}),
    fine(
        "a guard around a `match`",
        {INIT: GUARDED_MATCH, A: MATCH},
        old={INIT: GUARDED_MATCH.replace("from . import a", "pass")},
    ),
    fine("a guard by a flag", {INIT: guarded("compat.PY310"), A: MATCH}),
    fine(
        "a guard further up",
        {INIT: guarded("sys.version_info[1] > 9"), A: "from . import b", "pkg/b.py": MATCH},
    ),
    fine(
        "a guarded package",
        {INIT: guarded("sys.version_info.minor > 9"), "pkg/a/__init__.py": "", "pkg/a/b.py": MATCH},
    ),
    fine(
        "a package that refuses",
        {"pkg/a/__init__.py": "assert sys.version_info >= (3, 10)", "pkg/a/b.py": MATCH},
    ),
    fine(
        "a guard in a function",
        {
            INIT: "def f():\n    if sys.version_info < (3, 10):\n        return\n    import_module('pkg.a')",
            A: MATCH,
        },
    ),
    fine("a try", {INIT: "try:\n    from . import a\nexcept SyntaxError:\n    pass", A: MATCH}),
    fine("named for its Python", {"pkg/_py310.py": MATCH}),
    fine("stubs", {"pkg/a.pyi": "def f(a, /): ..."}),
    fine("test data", {"pkg/tests/data/a.py": MATCH}),
    fine("templates", {"pkg/templates/app/main.py": MATCH, "pkg/{{name}}/a.py": MATCH}),
    fine("unparsable", {A: WALRUS + "def f():\n    x = = 1\n"}, old={A: "def f():\n    x = 1\n"}),
]
