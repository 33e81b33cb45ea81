from tests.rules.cases.syntax import INIT, A, guarded, on
from tests.rules.table import fires, quiet

UNREAD = "not-analysed"
BROKEN, PYTHON_2 = "def f(:\n", 'print "hello"\n'


def unread(title, files, path=A, old=(), **expected):
    return fires(UNREAD, title, on(">=3.7", old), on(">=3.7", files), path, **expected)


def read(title, files, old=()):
    return quiet(UNREAD, title, on(">=3.7", old), on(">=3.7", files))


CASES = [
    unread(
        "a new file", {A: BROKEN}, says=["`pkg/a.py` could not be read", "run wheelgate on a newer Python"]
    ),
    unread("a body", {A: "def f():\n    x = = 1\n"}, old={A: "def f():\n    x = 1\n"}),
    unread("a private module", {"pkg/_a.py": BROKEN}, "pkg/_a.py"),
    unread("undecodable", {A: b"x = '\xff'\n"}, says="cannot be decoded"),
    unread("a null byte", {A: b"x = 1\0\n"}),
    unread("too large", {A: b"#" * 16_000_001}, says="larger than the limit"),
    unread("as before", {A: PYTHON_2 * 2}, old={A: PYTHON_2}, severity="warning", says="Neither could"),
    unread("mended", {A: "x = 1"}, old={A: PYTHON_2}, severity="warning", says="The baseline's"),
    unread("needed now", {INIT: "from .a import x", A: PYTHON_2}, old={A: PYTHON_2}, severity="warning"),
    unread(
        "for a later Python",
        {INIT: guarded("sys.version_info >= (3, 15, 100)"), A: BROKEN},
        severity="warning",
    ),
    unread(
        "a loose template", {"pkg/_model.py": "class {{ name }}: ..."}, "pkg/_model.py", severity="warning"
    ),
    fires(
        UNREAD,
        "with other rules off",
        on(None),
        on(None, {A: BROKEN}),
        A,
        policy={"rules": {"import-missing": "off", "import-undeclared": "off", "syntax-too-new": "off"}},
    ),
    unread(
        "a compiled module's stub",
        {"pkg/a.pyi": BROKEN, "pkg/a.abi3.so": ""},
        "pkg/a.pyi",
        {"pkg/a.pyi": "x: int", "pkg/a.abi3.so": ""},
    ),
    fires(
        UNREAD,
        "written for a later Python",
        on(">=3.99"),
        on(">=3.99", {A: BROKEN, "pkg/b.py": BROKEN}).but(tag="py399-none-any"),
        A,
        says="the wheel needs 3.99, so 2 files could not be read",
    ),
    read("unchanged", {A: PYTHON_2, "pkg/b.py": "x = 1"}, old={A: PYTHON_2}),
    read("test data and templates", {"pkg/tests/bad.py": BROKEN, "pkg/{{name}}/a.py": BROKEN}),
    read("a byte order mark and CRLF", {A: b"\xef\xbb\xbfdef f():\r\n    return 1\r\n"}, old={A: ""}),
    read("a coding line", {A: b"# coding: latin-1\nx = '\xe9'\n"}, old={A: ""}),
    quiet(UNREAD, "ignored", on(None), on(None, {A: BROKEN}), {"files": {"ignore": [A]}}),
]
