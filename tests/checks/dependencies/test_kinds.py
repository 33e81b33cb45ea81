import pytest

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.checks.dependencies.rules import dependency_unpinned


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (["foo>=1,<2"], ["foo>=2"], "lost-cap"),
        ([], ["foo>=1"], "new"),
        (['foo>=1; extra == "a"'], ["foo>=1"], "new"),
        (["foo>=1"], ["foo>=2"], "moved-floor"),
        (["foo"], ["foo>=2"], "moved-floor"),
        (['foo<2; extra == "a"'], ['foo; extra == "a"', 'foo>=1; extra == "b"'], "lost-cap"),
    ],
)
def test_an_unpinned_requirement_says_how_it_came_about(tmp_path, old, new, kind):
    wheels = WheelSpec(requires=old).write(tmp_path / "old"), WheelSpec(requires=new).write(tmp_path / "new")

    with compared(*wheels) as comparison:
        assert [violation.kind for violation in dependency_unpinned(comparison)] == [kind]
