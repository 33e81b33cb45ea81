import os
from pathlib import Path

import pytest

from tests.github.job import CLEAN
from wheelgate.github.workspace import container_path, host_path

WORK = "/no-such-host/runner/_work"


@pytest.mark.parametrize("runner_workspace", [f"{WORK}/pkg", ""])
def test_host_paths_work_on_any_line(job, runner_workspace):
    job.build(CLEAN.but(tag="py2-none-any"), "more wheels")
    job.environment["RUNNER_WORKSPACE"] = runner_workspace
    result = job.run(
        candidate=f"{job.workspace}/dist/*.whl\r\n\n  {WORK}/pkg/pkg/more wheels",
        baseline=f"{WORK}/pkg/pkg/old",
        report_dir=f"{job.workspace}/out",
    )
    assert (result.code, result.outputs["report-dir"]) == (1, "out")
    assert (job.workspace / "out/report.json").read_text().count('"candidate"') == 2


def test_the_runners_temporary_folder_is_translated_both_ways(monkeypatch):
    monkeypatch.setenv("RUNNER_WORKSPACE", f"{WORK}/pkg")
    assert container_path(f"{WORK}/_temp/dist") == "/github/runner_temp/dist"
    assert host_path(Path("/github/runner_temp/out")) == f"{WORK}/_temp/out"


@pytest.mark.parametrize(
    "source", ["pkg==1.0", "https://example.com/work/a/a/b.whl", f"{WORK}/pkg/pkg2/a.whl"]
)
def test_other_sources_stay_as_they_are(monkeypatch, source):
    monkeypatch.setenv("RUNNER_WORKSPACE", f"{WORK}/pkg")
    assert container_path(source) == source


def test_a_missing_folder_does_not_become_a_project_name():
    assert container_path(f"{os.getcwd()}/old") == "./old"


def test_what_is_written_goes_to_the_workspaces_owner(job, monkeypatch):
    handed = {}
    monkeypatch.setattr(os, "chown", lambda path, *owner, **_: handed.update({str(path): owner}))
    (job.workspace / "out").mkdir()
    job.run(report_dir="out/a/b")
    status = job.workspace.stat()
    written = [str(path.relative_to(job.workspace)) for path in (job.workspace / "out").rglob("*")]
    assert len(written) == 6
    assert handed == dict.fromkeys(written, (status.st_uid, status.st_gid))


@pytest.mark.parametrize(("cache", "paths"), [("workspace/.cache", 4), ("elsewhere", 0)])
def test_a_cache_is_handed_over_only_in_the_runners_folders(job, github, monkeypatch, tmp_path, cache, paths):
    handed = []
    monkeypatch.setattr(os, "chown", lambda path, *_owner, **_: handed.append(path))
    wheel = job.build(CLEAN, "old")
    github.add_release("nightly", {wheel.name: wheel.read_bytes()})
    job.environment["XDG_CACHE_HOME"] = str(tmp_path / cache)
    job.run(baseline="github-release:acme/pkg@nightly")
    assert len([path for path in handed if path.is_relative_to(tmp_path / cache)]) == paths


def test_a_committed_link_is_not_written_through(job, tmp_path):
    (precious := tmp_path / "precious").write_text("kept")
    (job.workspace / "wheelgate-report").mkdir()
    (job.workspace / "wheelgate-report/report.md").symlink_to(precious)
    assert job.run().code == 1
    assert precious.read_text() == "kept"


def test_a_report_dir_that_links_out_of_the_workspace_is_refused(job, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (job.workspace / "wheelgate-report").symlink_to(elsewhere)
    result = job.run()
    assert (result.code, result.outputs["report-dir"], os.listdir(elsewhere)) == (2, "", [])
    assert job.run(report_dir=elsewhere).code == 1


def test_a_report_dir_that_is_a_file_is_refused(job):
    job.write("wheelgate-report", "")
    assert job.run().code == 2
    assert "report-dir" in job.comment
