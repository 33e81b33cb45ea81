"""Annotations, outputs and the log."""

import json
import re

import pytest

from tests.github.job import CLEAN
from tests.support import reports
from wheelgate.report.json import render_json

HOSTILE = "a,b:c%0A\r::set-output name=x::y\n  ::add-mask::z ##[error]boo \x1b[2J\nverdict=pass"


def run_with_finding(job, baseline=None, **finding):
    job.run(comment="never", report_dir="saved")
    path = job.workspace / "saved/report.json"
    report = json.loads(path.read_text())
    report["comparisons"][0]["findings"][0] |= finding
    report["comparisons"][0]["baseline"] |= baseline or {}
    path.write_text(json.dumps(report))
    return job.run(reports="saved")


@pytest.mark.parametrize(
    ("in_repository", "path", "where"),
    [
        ("pkg/a.py", "pkg/a.py", "file=pkg/a.py,line=3,"),
        ("src/pkg/a,b.py", "pkg/a,b.py", "file=src/pkg/a%2Cb.py,line=3,"),
        ("pyproject.toml", ".dist-info/METADATA", "file=pyproject.toml,"),
        ("pkg/other.py", "pkg/a.py", ""),
    ],
)
def test_annotations_point_at_the_repositorys_file(job, in_repository, path, where):
    job.write(in_repository, "")
    (annotation,) = run_with_finding(job, path=path, line=3).annotations("error")
    assert annotation.startswith(f"::error {where}title=dependency-unpinned%3A ray::")


def test_hostile_text_adds_no_command_and_no_output(job):
    texts = dict.fromkeys(("subject", "message", "path", "effect", "fix", "rule"), HOSTILE)
    result = run_with_finding(job, {"version": HOSTILE, "name": HOSTILE}, **texts)
    (command,) = [line for line in re.split("[\r\n]", result.log) if line.lstrip().startswith("::")]
    assert command.startswith("::error title=a%2Cb%3Ac%250A")
    assert "##[" not in result.log
    assert "\x1b" not in result.log
    assert (len(result.outputs), result.outputs["verdict"], result.outputs["baseline-version"]) == (
        5,
        "fail",
        "",
    )


@pytest.mark.parametrize(("findings", "last"), [(10, "n9"), (25, "16 more errors")])
def test_annotations_keep_to_ten_a_level(job, findings, last):
    job.build(CLEAN.but(requires=("click<9", *(f"n{number}" for number in range(findings)))))
    annotations = job.run().annotations("error")
    assert len(annotations) == 10
    assert last in annotations[-1]


def test_findings_with_one_cause_share_an_annotation(job):
    findings = [reports.finding(f"pkg.m{number}", cause="One package moved.") for number in range(16)]
    job.write("saved.json", render_json(reports.report(reports.result(*findings))))
    ran = job.run(reports="saved.json")
    (annotation,) = ran.annotations("error")
    assert "One package moved. (16 findings)" in annotation
    assert ran.outputs["errors"] == "16"


def test_warnings_are_counted_and_annotated(job):
    job.write("wheelgate.yml", "rules: {dependency-unpinned: warning}")
    result = job.run()
    assert (result.code, result.outputs["warnings"], len(result.annotations("warning"))) == (0, "1", 1)
