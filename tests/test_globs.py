import pytest

from wheelgate.globs import matches


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("out/[cluster].html", "out/[cluster].html", True),
        ("out/[cluster].html", "out/c.html", False),
        ("a/*.py", "a/b.py", True),
        ("a/*.py", "a/b/c.py", False),
        ("a/**", "a/b/c.py", True),
        ("a/**/c.py", "a/c.py", True),
        ("**/c.py", "a/b/c.py", True),
        ("a?c", "abc", True),
        ("a?c", "a/c", False),
        ("a.*", "a.b.c", True),
        ("a.*", "ab", False),
    ],
)
def test_matches(pattern, text, expected):
    assert matches(text, pattern) == expected
