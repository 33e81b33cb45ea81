import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.github.job import BROKEN, CLEAN, LABEL, OLD, PULL
from tests.support.fake_github import TOKEN, Answer
from wheelgate.github import action, checking, report_files
from wheelgate.github.inputs import DEFAULTS

ROOT = Path(__file__).parents[2]
FILES = ["report.html", "report.json", "report.md", "report.sarif"]


def crash(*_arguments, **_options):
    raise RuntimeError(f"broke with {TOKEN} at https://me:hunter22@example.com/a?signature=abc")


def assert_no_secrets(job, result):
    files = [path.read_text() for path in (job.workspace / "wheelgate-report").iterdir()]
    for text in (result.log, result.summary, job.comment, *files):
        assert not any(secret in text for secret in (TOKEN, "hunter22", "signature=abc"))


def test_fail_then_label_then_pass_in_one_comment(job, github):
    failed = job.run()
    assert failed.code == 1
    assert failed.outputs == {
        "verdict": "fail",
        "errors": "1",
        "warnings": "0",
        "baseline-version": OLD.version,
        "report-dir": "wheelgate-report",
    }
    assert "failed" in failed.summary
    assert LABEL in job.comment
    assert "(https://example.com/acme/pkg/actions/runs/42)" in job.comment
    assert sorted(os.listdir(job.workspace / "wheelgate-report")) == FILES
    assert not failed.annotations("warning")

    github.add_pull(PULL, labels=[LABEL])
    passed = job.run()
    assert (passed.code, passed.outputs["verdict"], passed.outputs["errors"]) == (0, "pass", "0")
    assert "passed" in job.comment
    assert job.report["comparisons"][0]["findings"][0]["status"] == "waived"


def test_the_entry_point_ignores_modules_in_the_workspace(job):
    job.write("wheelgate.py", "raise SystemExit(0)")
    environment = {**os.environ, **job.variables(), "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONPATH": "."}
    command = [sys.executable, "-I", ROOT / "entrypoint.py"]
    done = subprocess.run(command, env=environment, cwd=job.workspace, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (1, b"")
    assert "ray" in job.comment


def test_an_empty_input_means_its_default(job):
    result = job.run(**{name: " " for name in DEFAULTS if name not in job.inputs})
    assert (result.code, result.outputs["report-dir"]) == (1, "wheelgate-report")
    assert "failed" in job.comment


def test_inputs_win_over_the_policy_only_when_set(job):
    job.write("wheelgate.yml", "fail-on: never")
    assert job.run().code == 0
    assert job.run(fail_on="Error").code == 1


def test_findings_of_the_base_are_inherited(job):
    job.build(BROKEN, "base")
    result = job.run(base="base")
    assert (result.code, result.outputs["errors"], result.annotations("error")) == (0, "0", [])


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"candidate": "nowhere/*.whl"}, "nowhere"),
        ({"fail_on": "sometimes"}, "fail-on is one of error, warning, never"),
        ({"comment": "yes"}, "comment is one of"),
        ({"pr_number": "seven"}, "pr-number is a whole number"),
        ({"before": "01/02/2027"}, "ambiguous"),
        ({"expect_reports": "2"}, "needs reports"),
        ({"policy": "missing.yml"}, "does not exist"),
    ],
)
def test_no_old_pass_is_left_standing_when_it_cannot_check(job, inputs, cause):
    job.build(CLEAN)
    assert job.run().code == 0
    result = job.run(**inputs)
    assert (result.code, result.outputs["verdict"], job.report["verdict"]) == (2, "error", "error")
    for text in (job.comment, result.summary):
        assert "could not check" in text
        assert "passed" not in text
    assert cause in job.report["error"]
    assert cause in result.annotations("error")[0]


@pytest.mark.parametrize(
    ("module", "name"), [(checking, "run_check"), (report_files, "render_html"), (action, "render_text")]
)
def test_an_unexpected_exception_is_exit_2_and_leaks_nothing(job, monkeypatch, module, name):
    job.build(CLEAN)
    job.run()
    monkeypatch.setattr(module, name, crash)
    monkeypatch.setenv("WHEELGATE_DEBUG", "1")
    result = job.run()
    assert (result.code, result.outputs["verdict"]) == (2, "error")
    assert "could not check" in job.comment
    assert_no_secrets(job, result)
    assert not (job.workspace / "wheelgate-report/report.json").exists() or job.report["verdict"] == "error"


@pytest.mark.parametrize("in_url", [True, False])
@pytest.mark.parametrize(("status", "code"), [(200, 1), (403, 2)])
def test_an_index_gets_its_own_credentials_and_no_report_does(job, github, in_url, status, code):
    wheel = job.build(OLD, "old")
    page = f'<a href="/files/{wheel.name}?signature=abc">{wheel.name}</a>'.encode()
    github.fail("/simple/pkg/", Answer(status, page, {"Content-Type": "text/html"}))
    github.fail("/files/", Answer(200, wheel.read_bytes()), times=5)
    url = f"{github.origin}/simple"
    login = {"index_username": "me", "index_password": "hunter22"}
    inputs = {"index_url": url.replace("//", "//me:hunter22@")} if in_url else {"index_url": url, **login}
    result = job.run(baseline="pkg", **inputs)
    assert result.code == code
    assert github.seen("/simple/")[0].headers["Authorization"] == "Basic bWU6aHVudGVyMjI="
    assert_no_secrets(job, result)


def test_a_diff_that_cannot_be_made_leaves_the_verdict(job, monkeypatch):
    monkeypatch.setattr(checking, "diff_of", crash)
    result = job.run()
    assert (result.code, len(result.annotations("warning"))) == (1, 1)


def test_many_platform_wheels_are_all_checked_but_not_all_diffed(job, monkeypatch):
    diffed = []
    monkeypatch.setattr(report_files, "render_html", lambda _report, diffs: diffed.extend(diffs) or "")
    for minor in range(10, 15):
        BROKEN.but(tag=f"py3{minor}-none-any").write(job.workspace / "dist")
    job.run()
    assert (len(job.report["comparisons"]), len(diffed)) == (6, checking.MAX_DIFFS_PER_PROJECT)


def test_an_outage_is_one_warning_and_leaves_the_verdict(job, github):
    github.fail(".", Answer(503), times=100)
    result = job.run()
    (warning,) = result.annotations("warning")
    assert result.code == 1
    assert all(word in warning for word in ("labels", "comment", "503"))
    assert len(github.requests) < 10


def test_unwritable_outputs_are_not_a_pass(job):
    job.build(CLEAN)
    job.environment["GITHUB_OUTPUT"] = str(job.workspace)
    assert job.run().code == 2
    assert "could not check" in job.comment
    assert job.report["verdict"] == "error"


def test_an_unwritable_summary_is_a_warning(job):
    job.environment["GITHUB_STEP_SUMMARY"] = str(job.workspace)
    result = job.run()
    assert result.code == 1
    assert "summary" in result.annotations("warning")[0]


def test_it_runs_outside_any_repository(job, github):
    job.environment = {"GITHUB_WORKSPACE": str(job.workspace)}
    result = job.run(github_token="")
    assert (result.code, result.annotations("warning"), github.requests) == (1, [], [])


def test_sarif_points_into_the_repository(job):
    job.write("pyproject.toml", "")
    job.run()
    sarif = json.loads((job.workspace / "wheelgate-report/report.sarif").read_text())
    location = sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"] == "pyproject.toml"


def test_the_profile_chooses_the_baseline(job):
    OLD.but(version="0.9").write(job.workspace / "old")
    assert job.run().outputs["baseline-version"] == OLD.version
    assert job.run(profile="library").outputs["baseline-version"] == "0.9"
