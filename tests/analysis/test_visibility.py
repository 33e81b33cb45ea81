import pytest

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.analysis.visibility import is_public, is_test_code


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
    files = {path: "", neighbour: "x = 1"}

    assert contents_answer(tmp_path, files, lambda contents: is_test_code(contents, path)) == expected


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
