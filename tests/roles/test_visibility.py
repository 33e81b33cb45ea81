import pytest

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.roles.tests import is_test_code
from wheelgate.roles.vendored import is_vendored
from wheelgate.roles.visibility import is_public


def contents_answer(tmp_path, files, ask, policy=None):
    wheel = WheelSpec(files).write(tmp_path)
    with compared(wheel, wheel, policy) as comparison:
        return ask(comparison.new)


@pytest.mark.parametrize(
    ("path", "neighbour", "expected"),
    [
        ("pkg/test_a.py", "pkg/a.py", True),
        ("pkg/a.py", "pkg/a_test.py", False),
        ("pkg/tests/data/a.json", "pkg/a.py", True),
        ("tests/a.py", "pkg/a.py", True),
        ("pkg/test/client.py", "pkg/test/utils.py", False),
        ("pkg/test/client.py", "pkg/test/unit/test_a.py", True),
        ("pkg/smoke_tests/helpers.py", "pkg/smoke_tests/test_a.py", True),
        ("pkg/testing/helpers.py", "pkg/testing/test_a.py", True),
        ("pkg/testing/helpers.py", "pkg/testing/tests/test_helpers.py", False),
        ("pkg/checks/__init__.py", "pkg/checks/test_a.py", True),
        ("test_plus/runner.py", "test_plus/test_case.py", False),
        ("pkg/latest/a.py", "pkg/latest/test_a.py", False),
    ],
)
def test_test_code(tmp_path, path, neighbour, expected):
    files = {path: "", neighbour: "def test_it():\n    assert 1" if "test" in neighbour else "x = 1"}

    assert contents_answer(tmp_path, files, lambda contents: is_test_code(contents, path)) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pkg/t_test.py": "def t_test(a):\n    return a"}, False),
        ({"pkg/test_mean.py": "def test_mean(a):\n    assert a\n    return a"}, False),
        ({"pkg/a_test.py": "import unittest\nclass A(unittest.TestCase): ..."}, True),
        ({"pkg/test_a.py": "class TestA:\n    def test_a(self):\n        check()"}, True),
        ({"pkg/test_kit.py": "import pytest", "pkg/__init__.py": "from . import test_kit"}, False),
        ({"pkg/testing/fixtures.py": "x = 1", "pkg/testing/conftest.py": "import pytest"}, False),
        ({"pkg/ab_tests/models.py": "x = 1", "pkg/ab_tests/test_group.py": "class Group: ..."}, False),
        ({"pkg/tests/drift.py": "class TestDrift: ...", "pkg/run.py": "from pkg.tests import drift"}, False),
    ],
)
def test_content_and_use_decide(tmp_path, files, expected):
    assert (
        contents_answer(tmp_path, files, lambda contents: is_test_code(contents, next(iter(files))))
        == expected
    )


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pkg/vendors/acme.py": "x = 1"}, False),
        ({"pkg/vendors/six.py": "__version__ = '1'"}, True),
        ({"pkg/vendors/a/b.py": "", "pkg/vendors/a/LICENSE": ""}, True),
        ({"pkg/vendor/models.py": "x = 1"}, False),
        ({"pkg/third_party/slack.py": "from pkg.core import Plugin"}, False),
        ({"pkg/third_party/a.py": "from pkg.third_party import b"}, True),
    ],
)
def test_vendored_code(tmp_path, files, expected):
    assert (
        contents_answer(tmp_path, files, lambda contents: is_vendored(contents, next(iter(files))))
        == expected
    )


@pytest.mark.parametrize(
    ("name", "include", "exclude", "expected"),
    [
        ("pkg.a.B.__enter__", [], [], True),
        ("pkg._a.B", [], [], False),
        ("pkg.a.B", [], ["pkg.a"], False),
        ("pkg.a", [], ["pkg.a.*"], True),
        ("pkg._a.B", ["pkg._a"], [], True),
        ("pkg._a._b", ["pkg._a"], [], False),
        ("pkg._a.B", ["pkg._a.*"], [], True),
        ("pkg._a.B._c", ["pkg._a.*"], [], False),
        ("pkg._a._b", ["pkg._a._*"], [], True),
        ("pkg.a.b", ["pkg.a.b"], ["pkg.a.*"], True),
        ("pkg.a.b.c", ["pkg.a.b"], ["pkg.a.*"], True),
        ("pkg.a.b", ["pkg.*"], ["pkg.a.*"], False),
        ("pkg.a.b.c", ["pkg.*"], ["pkg.a"], False),
        ("pkg.a.b.c", ["pkg.a"], ["pkg.a.b"], False),
    ],
)
def test_the_policy_adjusts_what_is_public(tmp_path, name, include, exclude, expected):
    policy = {"public": {"include": include, "exclude": exclude}}

    def ask(contents):
        return is_public(contents, name, "pkg/a.py")

    assert contents_answer(tmp_path, {"pkg/a.py": ""}, ask, policy) == expected
