import ast
import sys
import sysconfig
import zipfile
from pathlib import Path
from unittest import mock

import pytest

from tests.support.published import nightly
from wheelgate.python import model, reader
from wheelgate.python.model import Nested
from wheelgate.python.outline import outline_of
from wheelgate.python.reader import read_module
from wheelgate.wheel.contents import UnreadableError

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
    "decorators": "@a\n# note\n@b(\n  1)\nclass A(\n    B,\n):\n    @c\n    def f(self): pass\n",
    "operator at the margin": "def f():\n    x = (\n1\n@y\n)\ndef g():\n    pass\n",
    "nested classes": "class A:\n    class B:\n        def f(self):\n            pass\n        x = 1\n    y = 2\n",
    "braces in strings": "def f():\n    return f'{{' f\"{x['}']:{w}}\" '{'\ny = 1\n",
    "not ASCII": "é = 'é'; b = 2\nclass É:\n    a = 'é'; c = (\n 'é')\n",
    "form feed": "def f():\n    pass\n\x0c\n\x0cdef g():\n    pass\n",
}


if sys.version_info >= (3, 12):
    AWKWARD["reused quotes"] = 'def f():\n    return f"{x["#"]}" + """\nclass A: pass\n"""\ny = 1\n'


def described(block):
    """All that the model says, with every body read."""
    assert block.source.error is None
    statements = [
        (each.line, each.end_line, each.condition, ast.dump(each.parse())) for each in block.statements
    ]
    bindings = [
        (type(each), each.name, each.line, each.key, isinstance(each, Nested) and described(each.block))
        for each in block.bindings
    ]
    return statements, bindings, block.refused


def assert_shortcut_is_faithful(content):
    quick = described(read_module(content))
    with (
        mock.patch.object(reader, "outline_of", str),
        mock.patch.object(model, "outline_of", lambda text, _: text),
    ):
        assert described(read_module(content)) == quick


@pytest.mark.parametrize("text", AWKWARD.values(), ids=AWKWARD)
def test_outline_of_awkward_source(text):
    assert_shortcut_is_faithful(text.encode())


@pytest.mark.published
@pytest.mark.filterwarnings("ignore:.*invalid escape")
def test_outline_of_a_real_wheel():
    with zipfile.ZipFile(nightly("20250927")) as wheel:
        for name in [name for name in wheel.namelist() if name.endswith(".py")][::9]:
            assert_shortcut_is_faithful(wheel.read(name))


def test_outline_of_standard_library_modules():
    for name in ("typing", "tokenize", "dataclasses", "doctest"):
        assert_shortcut_is_faithful(Path(sysconfig.get_path("stdlib"), f"{name}.py").read_bytes())


def test_definitions_are_emptied_and_keep_their_lines():
    text = "@decorated\nclass A(B):\n    def f(self):\n        return 1\n\nx = 2\n"

    assert outline_of(text) == "@decorated\nclass A(\n\n):...\n\nx = 2\n"


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfx = '\xc3\xa9'\r\n",
        b"# coding: latin-1\nx = '\xe9'\n",
        b"\rx = '\xc3\xa9'\r",
        # Python 3.15 refuses stray bytes in comments too.
        *[b"#\xd6#\nx = '\xc3\xa9'  # Andr\xe9"] * (sys.version_info < (3, 15)),
    ],
)
def test_decodes_as_python_would(content):
    assert read_module(content).bound["x"][0].expression.value == "é"


@pytest.mark.parametrize(
    "content", [b"x = '\xe9'", b"# coding: nope\n", b"print 'x'", b"x\0", b"-" * 10**5 + b"1"]
)
def test_unreadable(content):
    with pytest.raises(UnreadableError):
        read_module(content)
