import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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


@settings(max_examples=1500)
@given(
    st.lists(st.sampled_from(["a", "b", "/", "?", "*a", "*/", "**b", "/**/"]), max_size=5),
    st.text("ab/", max_size=7),
)
def test_agrees_with_a_backtracking_matcher(parts, text):
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pattern = "".join(parts)
    plain = re.sub(r"\*\*/|\*\*|\*|\?", lambda found: wildcards[found[0]], pattern)

    assert matches(text, pattern) == bool(re.fullmatch(plain, text))


@pytest.mark.parametrize("wildcard", ["*", "**"])
def test_many_wildcards_get_an_answer(wildcard):
    assert not matches("a" * 300, f"{wildcard}a" * 40 + "b")
