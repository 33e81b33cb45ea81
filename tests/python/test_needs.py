import pytest

from tests.support.comparing import compared
from tests.support.published import nightly, published
from tests.support.wheels import WheelSpec
from wheelgate.python.syntax.needs import changed_need, whole_need

PATH = "pkg/__init__.py"
OLD = '''x = [(a := 1),
2]

@decorated
class C:
    def f(self):
        """
x[*a]
"""
        return x[*a]
'''


@pytest.mark.parametrize(
    ("new", "since"),
    [
        (f"import os\n{OLD}", (2, 7)),
        (OLD.replace("@decorated", "@table[0]"), (3, 9)),
        (f"{OLD}    def g(self):\n        return f'{{self}}'\n", (3, 6)),
        (f"{OLD}if x:\n    pass\nelse:\n    y: int\n", (3, 6)),
        (OLD.replace("2]", "3]"), (3, 8)),
        (f"{OLD}def g(:\n", None),
    ],
)
def test_only_what_changed_is_dated(new, since, tmp_path):
    wheels = [
        WheelSpec({PATH: text.encode()}).write(tmp_path / name) for name, text in (("a", OLD), ("b", new))
    ]

    with compared(*wheels) as comparison:
        form = changed_need(comparison.new, PATH)

    assert (form and form.since) == since


@pytest.mark.published
@pytest.mark.parametrize(
    "pair",
    [
        lambda: (nightly(20250925), nightly(20250927)),
        lambda: (published(f"api4jenkins-{each}-py3-none-any.whl") for each in ("1.15.0", "2.0.0")),
        lambda: (published(f"httpx-{each}-py3-none-any.whl") for each in ("0.27.2", "0.28.0")),
    ],
    ids=["skypilot", "api4jenkins", "httpx"],
)
def test_the_shortcut_agrees_with_a_whole_parse(pair):
    with compared(*pair()) as comparison:
        old, new = comparison.old, comparison.new
        paths = [path for path in comparison.changed if path.endswith(".py")]

        assert len(paths) > 5
        for path in paths:
            before, changed, whole = (
                whole_need(old, path),
                changed_need(new, path),
                whole_need(new, path),
            )
            assert changed.since <= whole.since <= max(before.since, changed.since), path
