import pytest

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.engine.runner import notes_on

FILES = {"pkg/__init__.py": "import maya.cmds", "pkg/a.py": "class B:\n    def run(self): ..."}


@pytest.mark.parametrize(
    ("section", "key", "matching", "other"),
    [
        ("public", "exclude", ["pkg.a", "pkg.*", "pkg.a.B", "*.run", "pkg.a.B.r*"], "src.pkg.*"),
        ("public", "include", ["pkg.a.*"], "pkg.a.C"),
        ("imports", "ignore", ["maya", "may*"], "bpy*"),
    ],
)
def test_a_glob_that_matches_nothing_gets_a_note(tmp_path, section, key, matching, other):
    wheel = WheelSpec(FILES).write(tmp_path)

    with compared(wheel, wheel, {section: {key: [*matching, other]}}) as comparison:
        (note,) = notes_on(comparison)

    assert note.text.startswith(f"`{section}.{key}` has `{other}`")


def test_a_lazy_name_is_matched(tmp_path):
    lazy = "def __getattr__(name):\n    if name == 'run':\n        return print\n    raise AttributeError(name)\n"
    wheel = WheelSpec({"pkg/__init__.py": lazy}).write(tmp_path)

    with compared(wheel, wheel, {"public": {"include": ["pkg.run"]}}) as comparison:
        assert notes_on(comparison) == []
