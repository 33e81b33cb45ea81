import inspect
from importlib import import_module

import pytest

from wheelgate.analysis.api import reader
from wheelgate.analysis.source import Source

AWKWARD = [
    "@a(\n1,\n)\ndef f(\nx,\n): ...\nY = 1\n",
    "TEXT = '''\ndef f(): ...\n'''\nclass A:\n    '''\nclass B: ...\n'''\n# aside\n    x = 1\n",
    "X = (a\n@ b)\ndef f(): ...\n",
    "@overload\ndef f(a): ...\n@overload\ndef f(a, b): ...\ndef f(*args):\n    pass\n",
    "def f(a): ...\ndef f(b): ...\nif x:\n    f = 1\nclass g: ...\ng = 1\n",
    "class A: x = 1; y = 2\nasync  def f():\n\tpass\ndel A\n",
]
STANDARD = ["argparse", "dataclasses", "typing", "pathlib", "asyncio.tasks", "unittest.mock"]


def everything_in(source):
    scope = reader.scope_of(source, False)
    bindings = {name: reader.bindings_of(scope, name, False) for name in scope.bindings}
    return bindings, scope.listing, {name: scope.lines[name][0] for name in bindings}


@pytest.mark.parametrize("text", AWKWARD + STANDARD)
def test_deferring_definitions_changes_nothing(text, monkeypatch):
    source = Source((inspect.getsource(import_module(text)) if text in STANDARD else text).encode())
    deferred = everything_in(source)

    monkeypatch.setattr(reader, "skeleton_of", lambda _: (source.text, {}))

    assert deferred == everything_in(source)
