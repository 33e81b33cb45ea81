import pytest

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.engine.runner import notes_on
from wheelgate.rules.registry import release_note_sources
from wheelgate.settings import DependencySettings

WHEEL = WheelSpec({"pkg/data/a.json": "{}"}, requires=("Foo_Bar", 'baz; extra == "ci-gpu"'))


def notes(tmp_path, policy, new=WHEEL):
    with compared(WHEEL.write(tmp_path / "old"), new.write(tmp_path / "new"), policy) as comparison:
        return [note.text for note in notes_on(comparison)]


@pytest.mark.parametrize(
    ("section", "key", "matching", "other"),
    [
        ("dependencies", "ignore", ["foo.bar", "b*"], "types-*"),
        ("dependencies", "ignore-extras", ["CI_*"], "test-*"),
        ("dependencies", "ignore-extras", DependencySettings().ignore_extras, "gpu"),
        ("files", "ignore", ["pkg/**", "**/*.json"], "src/pkg/**"),
    ],
)
def test_a_glob_that_matches_nothing_gets_a_note(tmp_path, section, key, matching, other):
    (note,) = notes(tmp_path, {section: {key: [*matching, other]}})

    assert note.startswith(f"`{section}.{key}` has `{other}`")


def test_the_defaults_get_no_note(tmp_path):
    assert notes(tmp_path, {}) == []


def test_an_ignored_folder_is_shown_its_glob(tmp_path):
    assert notes(tmp_path, {"files": {"ignore": ["pkg/data/"]}})[0].endswith("write `pkg/data/**`.")


def test_a_watched_glob_that_matches_nothing_gets_a_note(tmp_path):
    (note,) = notes(tmp_path, {"watch": [{"paths": ["pkg/data/*", "pkg/*.proto"]}]})

    assert "`pkg/*.proto`" in note


def test_markers_beyond_the_limit_are_said(tmp_path):
    variables = ("platform_machine", "platform_version", "sys_platform")
    marker = " or ".join(f'{variable} == "v{number}"' for variable in variables for number in range(12))

    (note,) = notes(tmp_path, {}, WHEEL.but(requires=(*WHEEL.requires, f"big<2; {marker}")))

    assert "`big` were compared on only 2,000 kinds" in note


def test_a_new_extra_for_users_is_a_release_note(tmp_path):
    new = WHEEL.but(extras=("aws", "test-slow"))

    with compared(WHEEL.write(tmp_path / "old"), new.write(tmp_path / "new")) as comparison:
        found = [each for source in release_note_sources() for each in source(comparison)]

    assert [(each.section, each.text) for each in found] == [("added", "The extra `pkg[aws]`.")]
