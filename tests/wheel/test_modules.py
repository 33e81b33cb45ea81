import pytest

from wheelgate.wheel.modules import Module, module_name


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("a/b.py", "a.b"),
        ("a/b/__init__.py", "a.b"),
        ("a/b.pyi", "a.b"),
        ("a/b.so", "a.b"),
        ("a/b.abi3.so", "a.b"),
        ("a/b.cpython-313t-darwin.so", "a.b"),
        ("a/b.cp311-win_amd64.pyd", "a.b"),
        ("a/0001_initial.py", "a.0001_initial"),
        ("__init__.py", None),
        ("a/libz.so", None),
        ("a/libz.so.1", None),
        ("a.libs/z-1f2e.so", None),
        ("a/b.c.py", None),
        ("a-b/c.py", None),
        ("a/b__mypyc.abi3.so", None),
    ],
)
def test_module_name(path, expected):
    assert module_name(path) == expected


@pytest.mark.parametrize(
    ("is_package", "imported", "expected"),
    [
        (False, "c", "c"),
        (False, ".", "a"),
        (False, ".c", "a.c"),
        (True, ".c", "a.b.c"),
        (True, "..c", "a.c"),
        (False, "..c", "..c"),
    ],
)
def test_a_relative_import_starts_at_the_package(is_package, imported, expected):
    assert Module("a.b", is_package).absolute(imported) == expected
