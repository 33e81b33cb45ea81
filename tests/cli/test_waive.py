from pathlib import Path

import pytest

from tests.support.running import NEW, pair, wheelgate
from wheelgate.policy.loading import load_policy

STALE = """\
# Ours.
waivers:
  - {rule: extra-removed, subject: cpu, reason: Unused.}
  - {rule: extra-removed, subject: gpu, reason: Used.}
  - {rule: dependency-unpinned, subject: loose, reason: Expired., expires: 2001-01-01}
  - {rule: extra-removed, subject: cpu, reason: Not checked here., project: other}
"""


def waived():
    return [waiver.subject for waiver in load_policy().policy.waivers]


def test_waives_exactly_the_current_change():
    ran = wheelgate("waive", *pair(), "--reason", "Meant: really.", "--expires", "2999-01-31")

    assert ran.code == 0
    assert ".github/wheelgate.yml: 2 waivers added" in ran.out
    assert wheelgate("check", *pair()).code == 0
    assert "Waived (until 2999-01-31): Meant: really." in wheelgate("check", *pair()).out
    assert wheelgate("check", *pair(new=NEW.but(requires=("kept", "loose>=2")))).code == 1


def test_twice_adds_nothing():
    wheelgate("check", *pair(), "--format", "json", "--output", "saved.json")
    wheelgate("waive", "saved.json", "--reason", "Meant.")

    assert wheelgate("waive", "saved.json", "--reason", "Again.").out == "Nothing to waive.\n"
    assert waived() == ["loose", "gpu"]


@pytest.mark.parametrize(
    ("flags", "subjects"), [(["--rule", "dependency-*"], ["loose", "tight"]), (["--subject", "g*"], ["gpu"])]
)
def test_selection(flags, subjects):
    wheelgate("waive", *pair(), "--reason", "Meant.", "--policy", "wheelgate.yml", *flags)

    assert waived() == subjects


def test_prunes_only_on_request():
    Path("wheelgate.yml").write_text(STALE)

    wheelgate("waive", *pair(), "--reason", "Renewed.")
    assert len(waived()) == 5
    wheelgate("waive", *pair(), "--prune")

    assert [each.reason for each in load_policy().policy.waivers] == [
        "Used.",
        "Not checked here.",
        "Renewed.",
    ]
    assert Path("wheelgate.yml").read_text().startswith("# Ours.\n")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "needs a reason"),
        (["--reason", " ", "--prune"], "needs a reason"),
        (["--reason", "x", "--expires", "2001-01-01"], "already passed"),
        (["--reason", "x", "--rule", "extra-remove"], "did you mean `extra-removed`"),
        (["--prune", "--baseline", "gone.whl"], "gone.whl"),
    ],
)
def test_a_refusal_changes_nothing(flags, cause):
    Path("wheelgate.yml").write_text(STALE)

    ran = wheelgate("waive", *pair(), *flags)

    assert ran.code == 2
    assert cause in ran.err
    assert Path("wheelgate.yml").read_text() == STALE


def test_a_failed_write_changes_nothing(monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    Path("wheelgate.yml").write_text(STALE)
    words = pair()
    monkeypatch.setattr("os.fsync", full)

    assert wheelgate("waive", *words, "--prune").code == 2
    assert Path("wheelgate.yml").read_text() == STALE
    assert not list(Path().glob("*.part"))


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        (["--rule=dependency-*"], ["cpu", "gpu", "cpu"]),
        (["--subject=cpu"], ["gpu", "loose", "cpu"]),
        (["--rule=extra-removed", "--subject=loose"], ["cpu", "gpu", "loose", "cpu"]),
    ],
)
def test_pruning_keeps_what_the_flags_leave_out(flags, kept):
    Path("wheelgate.yml").write_text(STALE)

    assert wheelgate("waive", *pair(), "--prune", *flags).code == 0
    assert waived() == kept
