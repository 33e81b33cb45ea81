"""The comment says when there is no wheel of the target branch."""

import pytest

from tests.github.job import BROKEN, CLEAN


@pytest.mark.parametrize(("wheel", "code"), [(BROKEN, 1), (CLEAN, 0)])
@pytest.mark.parametrize("base", ["dist/base", "empty", "empty/*.whl"])
def test_a_base_that_did_not_build(job, base, wheel, code):
    job.write("empty/log.txt", "")
    job.build(wheel)
    assert job.run(base=base).code == 2
    assert job.run(base=base, if_no_base="pass").code == code
    assert "The base is missing" in job.comment


def test_a_base_that_is_there_or_corrupt_is_not_missing(job):
    wheel = job.build(BROKEN, "base")
    assert job.run(base="base", if_no_base="pass").code == 0
    assert "counts against" not in job.comment
    wheel.write_bytes(b"PK")
    assert job.run(base="base", if_no_base="pass").code == 2


@pytest.mark.parametrize(("wheel", "is_said"), [(BROKEN, True), (CLEAN, False)])
def test_a_workflow_that_gives_no_base_hears_of_it_on_a_failure(job, wheel, is_said):
    job.build(wheel)
    job.run()
    assert ("No base wheel" in job.comment) == is_said


def test_merged_legs_say_it_once(job):
    job.run(base="dist/base", if_no_base="pass", comment="never", report_dir="leg")
    job.run(reports="leg")
    assert job.comment.count("counts against") == 1
