"""`--allow RULE`."""

from tests.support.running import pair, wheelgate

BOTH = ["--allow", "dependency-unpinned", "--allow", "Extra_Removed"]


def test_it_waives_the_named_rule_alone():
    ran = wheelgate("check", *pair(), "--allow", "extra-removed", "--format", "json")
    assert (ran.code, ran.statuses["gpu"], ran.statuses["loose"]) == (1, "waived", "active")


def test_the_report_says_what_was_allowed():
    ran = wheelgate("check", *pair(), *BOTH)
    assert ran.code == 0
    assert "Waived: Allowed by `--allow extra-removed`." in ran.out


def test_it_applies_to_saved_reports():
    assert wheelgate("check", *pair(), "--format", "json", "--output", "saved.json").code == 1
    assert wheelgate("report", "saved.json", *BOTH).code == 0
    assert wheelgate("report", "saved.json", "--expect", 2, *BOTH).code == 2


def test_it_does_not_excuse_a_check_that_could_not_be_made():
    assert wheelgate("check", "missing.whl", *BOTH).code == 2


def test_an_unknown_rule_is_refused_with_a_suggestion():
    ran = wheelgate("check", *pair(), "--allow", "extra-gone")
    assert (ran.code, ran.out) == (2, "")
    assert "did you mean `extra-removed`" in ran.err
