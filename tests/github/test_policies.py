import pytest

from tests.github.job import CLEAN, PULL, WAIVER
from tests.support.fake_github import FORBIDDEN, NOT_FOUND, Answer

POLICY = ".github/wheelgate.yml"


@pytest.mark.parametrize("on_main", [{}, {POLICY: "fail-on: error"}])
def test_a_pull_request_cannot_loosen_a_gate_with_policy_ref(job, github, on_main):
    github.refs["main"] = on_main
    github.add_pull(PULL, files=[POLICY])
    job.write(POLICY, WAIVER)
    assert job.run(policy_ref="main").code == 1
    assert "the one at `main` applies" in job.comment
    assert job.run().code == 0
    assert f"edits the policy, `{POLICY}`" in job.comment


def test_a_waiver_file_is_part_of_the_policy(job, github):
    path = ".github/wheelgate.d/meant.yml"
    github.refs["main"] = {}
    github.add_pull(PULL, files=[path])
    job.write(path, WAIVER)
    assert job.run().code == 0
    assert f"edits the policy, `{path}`" in job.comment
    assert job.run(policy_ref="main").code == 1
    github.refs["main"] = {path: WAIVER}
    assert job.run(policy_ref="main").code == 0


def test_a_named_policy_is_read_from_the_ref(job, github):
    github.refs["release/1.4"] = {"ci/my gate.yml": WAIVER}
    assert job.run(policy_ref="release/1.4", policy="./ci/my gate.yml").code == 0
    assert job.run(policy_ref="release/1.4", policy=job.workspace / "ci/my gate.yml").code == 0
    assert job.run(policy_ref="main", policy="ci/my gate.yml").code == 2


@pytest.mark.parametrize("ref", ["refs/heads/stable", "refs/tags/stable", "origin/stable"])
def test_a_ref_may_have_its_long_name(job, github, ref):
    github.refs["stable"] = {POLICY: WAIVER}
    assert job.run(policy_ref=ref).code == 0
    assert job.run(policy_ref=f"{ref}-typo").code == 2


def test_a_ref_without_a_policy_means_the_defaults(job, github):
    github.refs["v1"] = {}
    assert job.run(policy_ref="v1").code == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "No commit found"),
        (NOT_FOUND, "no such branch"),
        (FORBIDDEN, "contents: read"),
        (Answer(500), "500"),
        (Answer(200, {"encoding": "none", "content": ""}), "too large"),
    ],
)
def test_a_ref_that_cannot_be_read_is_never_the_defaults(job, github, answer, cause):
    job.build(CLEAN)
    github.fail("contents", answer, times=20 if answer else 0)
    assert job.run(policy_ref="mian").code == 2
    assert cause in job.report["error"]


@pytest.mark.parametrize(
    ("files", "is_told"),
    [
        (["src/pkg/wheelgate.yml", "README.md"], False),
        ([*(f"docs/{n}.md" for n in range(150)), "wheelgate.yaml"], True),
        ([{"filename": "attic.yml", "previous_filename": POLICY}], True),
    ],
)
def test_an_edit_to_the_policy_is_told(job, github, files, is_told):
    github.add_pull(PULL, files=files)
    job.run()
    assert ("edits the policy" in job.comment) == is_told


@pytest.mark.parametrize(
    ("new", "is_told"),
    [
        ("[project]\nname = 'pkg'\n[tool.wheelgate]\nfail-on = 'error'", False),
        ("[tool.wheelgate]\nfail-on = 'never'", True),
        ("[project]", True),
    ],
)
def test_only_our_table_in_pyproject_is_the_policy(job, github, new, is_told):
    github.add_pull(PULL, files=["pyproject.toml"])
    github.refs["main"] = {"pyproject.toml": "[tool.wheelgate]\nfail-on = 'error'"}
    github.refs["head"] = {"pyproject.toml": new}
    job.run()
    assert ("edits the policy" in job.comment) == is_told


def test_a_policy_that_links_out_of_the_workspace_is_not_read(job, tmp_path):
    (tmp_path / "private").write_text("a-private-word: 1")
    (job.workspace / "wheelgate.yml").symlink_to(tmp_path / "private")
    result = job.run()
    assert result.code == 2
    assert "a-private-word" not in result.log + job.comment
