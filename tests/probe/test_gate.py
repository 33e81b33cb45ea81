"""The gate's side: it joins a probe's report, and never builds."""

import pytest

from tests.github.job import CLEAN, PULL
from tests.support.running import wheelgate


def test_one_comment_holds_the_probes_finding_and_a_label_waives_it(job, github):
    old, new = (CLEAN.but(requires=(), version=version) for version in ("1.0", "1.1"))
    job.build(old, "old")
    wheel = job.build(new.but(files={"pkg/__init__.py": "raise OSError('boom')"}))
    report = job.workspace / "probe.json"
    wheelgate("probe", wheel, "--baseline", job.workspace / "old", "--format=json", "--output", report)

    assert job.run(probe_report="probe.json").outputs["verdict"] == "fail"
    assert "OSError: boom" in job.comment
    github.add_pull(PULL, labels=["wheelgate:allow:import-failed"])
    assert job.run(probe_report="probe.json").outputs["verdict"] == "pass"
    assert job.run(probe_report="missing.json").outputs["verdict"] == "error"


@pytest.mark.parametrize("name", ["candidate", "baseline", "base"])
@pytest.mark.parametrize("source", ["build:.", "git:HEAD"])
def test_the_gate_refuses_to_build(job, name, source):
    assert job.run(**{name: source}).code == 2
    assert "would run the project's code" in job.report["error"]
