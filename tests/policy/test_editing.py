from datetime import date
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wheelgate.errors import PolicyError
from wheelgate.policy.editing import edit_waivers
from wheelgate.policy.loading import load_policy
from wheelgate.policy.schema import Waiver

NEW = Waiver(rule="extra-removed", subject="new", reason="Meant.", expires=date(2030, 1, 2))
BLOCK = "  - rule: extra-removed\n    subject: new\n    reason: Meant.\n    expires: 2030-01-02\n"
TABLE = """
[[tool.wheelgate.waivers]]
rule = "extra-removed"
subject = "new"
reason = "Meant."
expires = 2030-01-02
"""


def item(subject):
    return f"  - rule: extra-removed\n    subject: {subject}\n    reason: Old.  # Inline\n"


def table(subject):
    return f"\n[[tool.wheelgate.waivers]]\nrule = 'extra-removed'\nsubject = '{subject}'\nreason = 'Old.'\n"


def flow(subject, sign=":"):
    return f"{{rule{sign} 'extra-removed', subject{sign} '{subject}', reason{sign} 'Old }}.'}}"


def edited(content, add=(NEW,), remove=(), name="wheelgate.yml"):
    path = Path(name)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    policy_file = load_policy(name)
    edit_waivers(policy_file, add, [each for each in policy_file.policy.waivers if each.subject in remove])
    return path.read_bytes().decode() if isinstance(content, str) else path.read_bytes()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "waivers:\n" + BLOCK),
        ("# Top\nlabels: no", "# Top\nlabels: no\nwaivers:\n" + BLOCK),
        ("---\nlabels: no\n...\n", "---\nlabels: no\nwaivers:\n" + BLOCK + "...\n"),
        ("waivers:\nlabels: no\n", "waivers:\n" + BLOCK + "labels: no\n"),
        ("Waivers: []  # None\nlabels: no\n", "Waivers:  # None\n" + BLOCK + "labels: no\n"),
        (
            f"waivers:\n{item('a')}\n# Labels\nlabels: no\n",
            f"waivers:\n{item('a')}{BLOCK}\n# Labels\nlabels: no\n",
        ),
        (f"waivers:\n{item('a')}".rstrip(), f"waivers:\n{item('a')}{BLOCK}"),
    ],
)
def test_adding_keeps_the_rest(before, after):
    assert edited(before) == after


@pytest.mark.parametrize(
    "text",
    [
        "waivers:\n- rule: extra-removed\n  subject: a\n  reason: >\n    Long,\n    - and listed\n\nlabels: no\n",
        "  labels: no\n  waivers:\n      -   rule: extra-removed\n          subject: a\n          reason: x\n",
        "waivers:\n  rule: extra-removed\n  subject: a\n  reason: x\nlabels: no\n",
        f"waivers: {flow('a')}\nlabels: no\n",
        f"waivers: [{flow('a')}]\n",
        f"waivers: [\n  {flow('b')},  # Kept\n  {flow('a')},\n]\n",
        f"waivers:\n  - {flow('a')}\n",
        '{"labels": false}',
        '{"waivers": []}',
        "{}",
    ],
)
@pytest.mark.parametrize("remove", [(), ("a",)])
def test_other_layouts(text, remove):
    result = edited(text, remove=remove)

    subjects = [waiver.subject for waiver in load_policy().policy.waivers]
    assert subjects[-1] == "new"
    assert ("a" in subjects) == ("subject" in text and not remove)
    assert ("# Kept" in result) == ("# Kept" in text)


def test_pruning_keeps_comments_and_order():
    before = f"# Top\nwaivers:\n  # First\n{item('a')}  # Second\n{item('b')}\n{item('c')}# End\n"

    assert edited(before, (), "ac") == f"# Top\nwaivers:\n  # First\n  # Second\n{item('b')}# End\n"


def test_comments_stay_with_their_waivers():
    def noted(subject):
        return f"  # Above {subject}\n  - {flow(subject)}  # After {subject}\n"

    before = f"waivers: # Ours\n{noted('a')}{noted('b')}{noted('c')}"

    assert edited(before, remove="b") == f"waivers: # Ours\n{noted('a')}  # Above b\n{noted('c')}{BLOCK}"


def test_toml_tables():
    head, tail = "[tool.wheelgate]  # Ours\nlabels = false\n", "\n# Theirs\n[tool.other]\nx = 1\n"

    assert edited(head + tail, name="pyproject.toml") == head + TABLE + tail
    before = head + table("a") + table("b") + tail
    assert edited(before, remove="a", name="pyproject.toml") == head + table("b") + TABLE + tail


@pytest.mark.parametrize("array", ["[]", f"[{flow('a', ' =')}]", f"[\n  # Note\n  {flow('a', ' =')},\n]"])
def test_toml_inline_array(array):
    edited(f"[tool.wheelgate]\nwaivers = {array}\n", remove="a", name="pyproject.toml")

    assert load_policy().policy.waivers == (NEW,)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_keeps_encoding_and_line_ends(encoding):
    def saved(text):
        return text.replace("\n", "\r\n").encode(encoding)

    assert edited(saved("# Café\n")) == saved("# Café\nwaivers:\n" + BLOCK)


@pytest.mark.parametrize(("usual", "odd"), [("\n", "\r\n"), ("\r\n", "\n")])
def test_one_odd_line_end_stays_the_only_one(usual, odd):
    before = f"# One.{usual}# Two.{odd}# Three.{usual}"

    assert edited(before.encode()) == (before + f"waivers:\n{BLOCK}".replace("\n", usual)).encode()


def test_pruning_the_last_table_keeps_the_next_tool():
    head, tail = "[tool.wheelgate]\n", '\n[tool.poe.tasks."test:unit"]\ncmd = "pytest"\n'

    assert edited(head + table("a") + tail, (), "a", "pyproject.toml") == head + tail


def test_anchors_outlive_the_waiver_that_held_them():
    edited(
        "baseline: &name pkg\nwaivers:\n"
        "  - &first {rule: extra-removed, subject: a, reason: x}\n  - {<<: *first, subject: *name}\n",
        remove="a",
    )

    assert load_policy().policy.waivers == (Waiver(rule="extra-removed", subject="pkg", reason="x"), NEW)


def test_leaves_alone_what_it_cannot_edit_safely():
    text = "waivers:\n  - {rule: extra-removed, subject: &name a, reason: x}\nbaseline: *name\n"

    with pytest.raises(PolicyError, match="left as it is"):
        edited(text, remove="a")
    assert Path("wheelgate.yml").read_text() == text


@pytest.mark.parametrize(
    ("name", "text", "editor"),
    [
        ("pyproject.toml", "[tool.wheelgate]\n[tool.other]\nx = 1\n", "edit_toml"),
        ("wheelgate.yml", "size: {percent: 1}\n", "edit_yaml"),
    ],
)
def test_an_edit_that_changes_anything_else_is_not_written(name, text, editor, monkeypatch):
    module = import_module(f"wheelgate.policy.{editor}")
    edit = getattr(module, editor)
    monkeypatch.setattr(module, editor, lambda text, *rest: edit(text.replace("1", "2"), *rest))

    with pytest.raises(PolicyError, match="left as it is"):
        edited(text, name=name)
    assert Path(name).read_text() == text


@settings(max_examples=60)
@given(st.text(min_size=1).filter(lambda text: text == text.strip()), st.sampled_from(["w.yml", "w.toml"]))
def test_any_subject_survives(subject, name):
    waiver = Waiver(rule="extra-removed", subject=subject, reason=subject, fingerprint="0012345678901234")

    edited("[tool.wheelgate]\n" if name.endswith(".toml") else "", [waiver], name=name)

    assert load_policy(name).policy.waivers == (waiver,)
