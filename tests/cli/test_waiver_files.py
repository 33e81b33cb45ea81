"""Waivers that survive a team and reach the release."""

import re
import shutil
import textwrap
from pathlib import Path

import pytest

from tests.support.remote import index, offline
from tests.support.running import NEW, OLD, pair, wheelgate
from tests.support.wheels import WheelSpec
from wheelgate.policy.loading import load_policy

__all__ = ["index", "offline"]

FOLDER = Path(".github/wheelgate.d")
GPU, CPU = (f"{{rule: extra-removed, subject: {name}, reason: Meant.}}" for name in ("gpu", "cpu"))


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def subjects():
    return [waiver.subject for waiver in load_policy().policy.waivers]


def test_each_waiver_gets_a_file_and_the_policy_is_left_alone():
    write(FOLDER / "README.md", "Not: [a waiver")
    write("wheelgate.yml", "# Ours.\n")
    assert f"{FOLDER}: 2 waivers added" in wheelgate("waive", *pair(), "--reason=Meant: yes.").out
    assert len(list(FOLDER.glob("*.yml"))) == 2
    assert Path("wheelgate.yml").read_text() == "# Ours.\n"
    assert wheelgate("check", *pair()).code == 0
    assert wheelgate("waive", *pair(), "--reason=Again.").out == "Nothing to waive.\n"


def test_two_branches_never_write_different_files_under_one_name():
    FOLDER.mkdir(parents=True)
    names = []
    for reason in ("One.", "Other.", "One."):
        wheelgate("waive", *pair(), "--subject=gpu", f"--reason={reason}")
        (path,) = FOLDER.iterdir()
        names.append(path.name)
        path.unlink()
    assert names[0] == names[2] != names[1]


def test_a_project_in_a_subfolder_has_its_own_folder(monkeypatch):
    write("sub/wheelgate.yml", "")
    Path("sub/wheelgate.d").mkdir()
    words = [Path(word).absolute() if isinstance(word, Path) else word for word in pair()]
    with monkeypatch.context() as patch:
        patch.chdir("sub")
        wheelgate("waive", *words, "--reason=Meant.")
    assert wheelgate("check", *words, "--policy=sub/wheelgate.yml").code == 0
    assert wheelgate("check", *words).code == 1


@pytest.mark.parametrize("top", ["", "# Ours.\n", "# Ours.\n---\n"])
@pytest.mark.parametrize("indent", ["", "  "])
def test_a_pruned_list_keeps_its_comments_and_its_form(top, indent):
    kept = "# Agreed.\n- rule: extra-removed  # Why.\n  subject: gpu\n  # See the plan.\n  reason: Meant.\n"
    kept, stale = (textwrap.indent(each, indent) for each in (kept, f"- {CPU}  # Old.\n"))
    for text in (kept + stale, stale + kept):
        write(FOLDER / "a.yml", top + text)

        assert wheelgate("waive", *pair(), "--prune").code == 0
        assert (FOLDER / "a.yml").read_text() == top + kept


def test_a_pruned_list_in_brackets_keeps_its_comments():
    write(FOLDER / "a.yml", f"# Ours.\n[  # All.\n  {CPU},\n  {GPU},  # Why.\n]\n")

    assert wheelgate("waive", *pair(), "--prune").code == 0
    assert subjects() == ["gpu"]
    assert re.findall("#.*", (FOLDER / "a.yml").read_text()) == ["# Ours.", "# All.", "# Why."]


def test_pruning_reaches_every_file():
    write("wheelgate.yml", f"waivers: [{CPU}]")
    write(FOLDER / "a.yml", CPU)
    write(FOLDER / "b.yaml", f"# Why.\nwaivers:\n  - {CPU}\n  - {GPU}\n")
    write(FOLDER / "c.yml", f"- {CPU}\n- {GPU}\n")
    assert wheelgate("waive", *pair(), "--prune").code == 0
    assert subjects() == ["gpu", "gpu"]
    assert not (FOLDER / "a.yml").exists()
    assert (FOLDER / "b.yaml").read_text().startswith("# Why.\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"fail-on: never\nwaivers: [{GPU}]", "unknown key `fail-on`"),
        ("rule: extra-removed\nsubject: gpu", "needs a `reason`"),
        ("rule: [", "line 1"),
    ],
)
def test_a_bad_file_is_named(text, cause):
    write(FOLDER / "bad.yml", text)
    ran = wheelgate("check", *pair())
    assert ran.code == 2 and "wheelgate.d/bad.yml" in ran.err and cause in ran.err


@pytest.mark.parametrize(
    ("path", "start"),
    [("wheelgate.yml", ""), ("pyproject.toml", "[tool.wheelgate]\n")],
)
def test_a_pasted_waiver_is_refused_until_it_has_a_reason(path, start):
    write(path, start)
    comment = wheelgate("check", *pair(), "--format=markdown").out
    snippet = re.search(r"```\w+\n(.*?)```", comment, re.DOTALL)[1]
    assert f"`{path}`" in comment
    write(path, start + snippet)
    assert "needs a `reason`" in wheelgate("check", *pair()).err
    write(path, start + snippet.replace('""', '"Say why this is safe to ship."'))
    assert wheelgate("check", *pair()).code == 0


def test_the_comment_shows_the_files_that_waive_writes():
    FOLDER.mkdir(parents=True, exist_ok=True)
    comment = wheelgate("check", *pair(), "--format=markdown").out
    pasted = re.findall(r"(?s)`(\S+)`:\n\n```yaml\n(.*?)\"\" # Required", comment)
    wheelgate("waive", *pair(), "--reason=Meant.")
    written = sorted(FOLDER.iterdir())
    assert [text + "Meant.\n" for _, text in pasted] == [each.read_text() for each in written]
    assert [name.rpartition("-")[0] for name, _ in pasted] == [
        str(each).rpartition("-")[0] for each in written
    ]


def test_the_comment_on_a_workspace_names_the_project_as_waive_does():
    shutil.rmtree(FOLDER, ignore_errors=True)
    for name in ("one", "two"):
        pair(OLD.but(name=name), OLD.but(name=name, version="1.1", extras=()))
    comment = wheelgate("check", "new", "--baseline=old", "--format=markdown").out
    snippet = re.search(r"(?s)```yaml\n(.*?)```", comment)[1]
    wheelgate("waive", "new", "--baseline=old", "--reason=Meant.")
    assert "project: two" in snippet
    assert re.sub('"" # Required.*', "Meant.", snippet) in Path(".github/wheelgate.yml").read_text()


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_broken_import_is_offered_a_fix_and_no_waiver(form):
    said = wheelgate(
        "check", *pair(WheelSpec(), WheelSpec({"pkg/__init__.py": "import pkg.gone"})), f"--format={form}"
    ).out
    assert "first: the wheel is broken" in said and "Intended?" not in said


@pytest.mark.parametrize(("stable", "kept"), [(OLD, ["gpu"]), (NEW, []), (None, ["gpu", "cpu"])])
def test_pruning_can_keep_what_no_stable_release_has(index, stable, kept):
    index.add(NEW.but(name="pkg-nightly", version="2.dev1"))
    index.add(NEW.but(version="1.2rc1"))
    if stable:
        index.add(stable)
    NEW.but(version="1.2").write(Path("dist"))
    write("wheelgate.yml", f"baseline: pkg-nightly\nwaivers: [{GPU}, {CPU}]")
    assert wheelgate("waive", "--prune", "--keep-unreleased").code == 0
    assert subjects() == kept


def test_the_stable_release_can_be_named():
    write("wheelgate.yml", f"waivers: [{GPU}, {CPU}]")
    assert wheelgate("waive", *pair(NEW), "--prune", "--released=./gone").code == 2
    wheelgate("waive", *pair(NEW), "--prune", "--released", OLD.write(Path("stable")))
    assert subjects() == ["gpu"]
