import ast
import sysconfig
import textwrap
import zipfile
from pathlib import Path

import pytest

from tests.support.published import nightly
from wheelgate.analysis.outline import without_tables
from wheelgate.analysis.source import Source, UnreadableError

AWKWARD = {
    "def in a string": 'x = """\ndef f():\n    pass\n"""\ndef g():\n    return 1\n',
    "dedented string": 'def f():\n    return """\nclass A:\n    pass\n"""\ny = 1\n',
    "dedented bracket": "def f():\n    return [\n1,\n]\ny = 1\n",
    "dedented comment": "def f():\n    a = 1\n# it's\n    b = 2\ny = 1\n",
    "dedented continuation": "def f():\n    a = 1 + \\\n2\ny = 1\n",
    "dedented docstring": 'def f():\n    """a\nb = 1\n"""\n    return 1\ny = 1\n',
    "dedented string after a docstring": 'def f():\n    """a"""\n    return """\nb = 1\n"""\ny = 1\n',
    "escaped quotes": 'def f():\n    """a\\"""\nb = 1\n"""\ny = 1\n',
    "one line": "def f(): return 1\nif x:\n    y = 1\n",
    "colons in the header": "def f(a={1: 2}, b=lambda: ':',  # ):\n) -> x[1:2]:\n    pass\n",
    "tabs": "class A:\n\tdef f(self):\n\t\tpass\n\tx = 1\n",
    "under if": "if x:\n    async def f():\n        pass\nelse:\n    f = None\n",
    "no final newline": "def f():\n    pass",
    "form feed": "def f():\n    pass\n\x0c\n\x0cdef g():\n    pass\n",
}


def assert_shortcut_is_faithful(content):
    """The outline, with each cut body put back, is the tree of a plain parse, line numbers included."""
    source, whole = Source(content), ast.parse(content)
    outline = Source(content).outline
    for node in list(ast.walk(outline)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and source.functions.get(node.lineno):
            node.body = source.body_of(node)

    assert ast.dump(outline) == ast.dump(whole)
    lines = [[getattr(node, "lineno", 0) for node in ast.walk(tree)] for tree in (outline, whole)]
    assert lines[0] == lines[1]


@pytest.mark.parametrize("text", AWKWARD.values(), ids=AWKWARD)
def test_outline_of_awkward_source(text):
    assert_shortcut_is_faithful(text.encode())


@pytest.mark.published
@pytest.mark.filterwarnings("ignore:.*invalid escape")
def test_outline_of_a_real_wheel():
    with zipfile.ZipFile(nightly("20250927")) as wheel:
        for name in [name for name in wheel.namelist() if name.endswith(".py")][::3]:
            assert_shortcut_is_faithful(wheel.read(name))


def test_outline_of_standard_library_modules():
    for name in ("typing", "tokenize", "dataclasses", "doctest"):
        assert_shortcut_is_faithful(Path(sysconfig.get_path("stdlib"), f"{name}.py").read_bytes())


def test_bodies_are_cut():
    text = "class A:\n    @property\n    def f(self):\n        return 1\n\n    x = 2\n"

    source = Source(text.encode())

    assert ast.unparse(source.outline) == ast.unparse(ast.parse(text.replace("return 1", "...")))
    assert textwrap.dedent(source.functions[3].text) == "def f(self):\n    return 1\n"


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfx = '\xc3\xa9'\r\n",
        b"# coding: latin-1\nx = '\xe9'\n",
        b"\rx = '\xc3\xa9'\r",
        b"#\xd6#\nx = '\xc3\xa9'  # Andr\xe9",
    ],
)
def test_decodes_as_python_would(content):
    assert Source(content).outline.body[0].value.value == "é"


@pytest.mark.parametrize(
    "content", [b"x = '\xe9'", b"# coding: nope\n", b"print 'x'", b"x\0", b"-" * 10**5 + b"1"]
)
def test_unreadable(content):
    with pytest.raises(UnreadableError):
        _ = Source(content).outline


TABLE = "rows: list = [\n" + "    (1, 'a'),  # Note\n" * 1000 + "]\n"


def test_a_huge_table_is_emptied_and_lines_stay_put():
    tree = ast.parse(without_tables(f"import a\n{TABLE}import b\n"))

    assert ast.unparse(tree) == "import a\nrows: list = [*_]\nimport b"
    assert tree.body[2].lineno == 1004


@pytest.mark.parametrize(
    "text", [TABLE + "__all__ = rows", TABLE.replace("'a'", "(a := 1)"), TABLE[:-1] + ".pop()"]
)
def test_a_table_that_may_matter_is_kept(text):
    assert without_tables(text) == text
