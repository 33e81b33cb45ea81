import pytest

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.python.index.presence import presence

NATIVE = "pkg/_native.cpython-311-x86_64-linux-gnu.so"


def presence_in(tmp_path, files, module, name):
    wheel = WheelSpec(files).write(tmp_path)
    with compared(wheel, wheel) as comparison:
        return presence(comparison.new, module, name)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def x(): ...", "yes"),
        ("a, (b, *x) = 1, (2, 3)", "yes"),
        ("for x in range(3): pass", "yes"),
        ("with open(f) as x: pass", "yes"),
        ("if (x := f()): pass", "yes"),
        ("while f():\n    x = 1", "yes"),
        ("match f():\n    case 1: x = 1", "yes"),
        ("try:\n    import x\nexcept ImportError:\n    pass", "yes"),
        ("from os import path as x", "yes"),
        ("import x.y", "yes"),
        ("if TYPE_CHECKING:\n    pass\nelse:\n    x = 1", "yes"),
        ("if not typing.TYPE_CHECKING:\n    x = 1", "yes"),
        ("x = 1\nif f():\n    del x", "yes"),
        ("", "no"),
        ("x: int", "no"),
        ("x = 1\ndel x", "no"),
        ("__all__ = ['x']", "no"),
        ("from . import x", "no"),
        ("def f():\n    x = 1", "no"),
        ("if TYPE_CHECKING:\n    x = 1", "no"),
        ("if __name__ == '__main__':\n    x = 1", "no"),
        ("def f(name):\n    return name in globals() and globals()[name]", "no"),
        ("def f(code):\n    exec(code, {})", "no"),
        ("from os import *", "maybe"),
        ("def __getattr__(name): ...", "maybe"),
        ("globals().update(f())", "maybe"),
        ("for n in names:\n    globals()[n] = 1", "maybe"),
        ("setattr(sys.modules[__name__], n, 1)", "maybe"),
        ("sys.modules[__name__] = Lazy()", "maybe"),
        ("def add(kind):\n    import pkg\n    setattr(pkg, kind.__name__, kind)", "maybe"),
        ("exec(code)", "maybe"),
        ("install(__name__)", "maybe"),
        ("def f():\n    global a, x\n    x = 1", "maybe"),
        ("import pkg\npkg.x = 1", "maybe"),
        ("__path__ = extend_path(__path__, __name__)", "maybe"),
        ("def broken(:", "maybe"),
    ],
)
def test_a_name_in_one_file(tmp_path, source, expected):
    assert presence_in(tmp_path, {"pkg/__init__.py": source}, "pkg", "x") == expected


@pytest.mark.parametrize(
    ("init", "others", "expected"),
    [
        ("", {"pkg/x.py": ""}, "yes"),
        ("from . import x", {"pkg/x/y.py": ""}, "yes"),
        ("from .a import x", {"pkg/a.py": "x = 1"}, "yes"),
        ("from .a import x", {"pkg/a.py": ""}, "no"),
        ("from .a import x", {"pkg/a.py": "from pkg import x"}, "no"),
        ("from .a import *", {"pkg/a.py": "from .b import *", "pkg/b.py": "x = 1"}, "yes"),
        ("from .a import *", {"pkg/a.py": "from pkg import *"}, "no"),
        ("from .a import *\nfrom .b import *", {"pkg/a.py": "x = 1", "pkg/b.py": "from pkg import x"}, "yes"),
        ("class x: ...\nfrom pkg import x", {}, "maybe"),
        ("from .a import *", {"pkg/a.py": "__all__ = ['y']\nx = y = 1"}, "no"),
        ("from .a import *", {"pkg/a.py": "__all__ = ['y']\n__all__ += ['x']\nx = y = 1"}, "yes"),
        ("from .a import *", {"pkg/a.py": "__all__ = f()\nx = 1"}, "yes"),
        ("from .a import *", {"pkg/a.py": "__all__ = ['y']\ndef e(f):\n    __all__.append(f)\nx = 1"}, "yes"),
        ("from .a import *", {"pkg/a.py": "from os import *"}, "maybe"),
        ("from ._native import *", {NATIVE: b""}, "maybe"),
        ("from ._native import x", {NATIVE: b"", "pkg/_native.pyi": ""}, "maybe"),
        ("from ._native import x", {NATIVE: b"", "pkg/_native.pyi": "x: int"}, "yes"),
        ("from ._native.inner import x", {NATIVE: b""}, "maybe"),
        ("__getattr__ = f()", {"pkg/__init__.pyi": "from .a import x as x", "pkg/a.py": "x = 1"}, "yes"),
    ],
)
def test_a_name_from_another_file(tmp_path, init, others, expected):
    assert presence_in(tmp_path, {"pkg/__init__.py": init, **others}, "pkg", "x") == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("class A:\n    def run(self): ...", "yes"),
        ("class B:\n    def run(self): ...\nclass A(B): ...", "yes"),
        ("class A: ...\nA.run = f", "maybe"),
        ("class A: ...", "no"),
        ("class A(Exception): ...", "no"),
        ("class A(A): ...", "maybe"),
        ("import click\nclass A(click.Group): ...", "maybe"),
        ("class A(metaclass=Meta): ...", "maybe"),
        ("A = make()", "maybe"),
    ],
)
def test_a_member(tmp_path, source, expected):
    assert presence_in(tmp_path, {"pkg/__init__.py": source}, "pkg", "A.run") == expected


@pytest.mark.parametrize(
    ("module", "name", "expected"),
    [
        ("space.pkg", "", "yes"),
        ("space.pkg", "__file__", "maybe"),
        ("space.pkg.gone", "x", "no"),
        ("space", "other", "maybe"),
        ("space.other", "x", "maybe"),
        ("elsewhere", "x", "maybe"),
    ],
)
def test_a_namespace_package_may_be_shared(tmp_path, module, name, expected):
    assert presence_in(tmp_path, {"space/pkg/__init__.py": ""}, module, name) == expected


def test_a_long_chain_of_imports_ends_in_doubt(tmp_path):
    files = {f"pkg/m{n}.py": f"from .m{n + 1} import x" for n in range(500)}
    assert presence_in(tmp_path, {"pkg/__init__.py": "", **files}, "pkg.m0", "x") == "maybe"
