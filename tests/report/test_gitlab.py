import json
from pathlib import Path

from tests.support.reports import finding, report, result
from tests.support.running import pair, wheelgate
from wheelgate.model import AppliedWaiver
from wheelgate.report.gitlab import render_gitlab


def issues_of(*results):
    return json.loads(render_gitlab(report(*results)))


def test_each_finding_is_an_issue_at_a_file_of_the_repository():
    Path("pyproject.toml").touch()
    ran = wheelgate("check", *pair(), "--format", "gitlab")
    severities = {issue["check_name"]: issue["severity"] for issue in ran.json}
    assert ran.code == 1
    assert (severities["dependency-unpinned"], severities["extra-removed"]) == ("major", "major")
    assert len({issue["fingerprint"] for issue in ran.json}) == len(ran.json) == 3
    for issue in ran.json:
        assert issue["location"] == {"path": "pyproject.toml", "lines": {"begin": 1}}


def test_what_does_not_count_is_only_information():
    waived = finding("a", status="waived", waiver=AppliedWaiver(reason="Unused."))
    warned, excused = issues_of(result(waived, finding("b", severity="warning", cause="One cause.")))
    assert (warned["severity"], excused["severity"]) == ("minor", "info")
    assert "Cause: One cause." in warned["description"]
    assert "Waived: Unused." in excused["description"]


def test_a_fingerprint_outlasts_a_moved_line_and_tells_projects_apart():
    (moved,) = issues_of(result(finding(path="a.py", line=9)))
    first, other = issues_of(result(finding(path="a.py", line=1)), result(finding(), name="other"))
    assert moved["fingerprint"] == first["fingerprint"] != other["fingerprint"]
    assert moved["location"] == {"path": "a.py", "lines": {"begin": 9}}


def test_only_a_clean_check_is_an_empty_list():
    ran = wheelgate("check", "missing.whl", "--format", "gitlab")
    assert (ran.code, [issue["severity"] for issue in ran.json]) == (2, ["blocker"])
    assert "missing.whl" in ran.json[0]["description"]
    assert issues_of(result()) == []
