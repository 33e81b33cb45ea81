"""Every workflow that the project ships is clean under the three usual linters."""

import pytest

from tests.rig.commands import run
from tests.scaffold.trees import WORKFLOW, git, init, lay_out
from tests.support.workflows import EXAMPLES, OWN_WORKFLOWS, ROOT

pytestmark = pytest.mark.rig

LINTERS = {
    "actionlint": ["actionlint"],
    "zizmor": ["zizmor", "--offline", "--persona", "pedantic", "--strict-collection"],
    "check-jsonschema": ["check-jsonschema", "--builtin-schema", "vendor.github-workflows"],
}


@pytest.mark.parametrize("linter", LINTERS)
def test_workflows_are_clean(linter):
    run(*LINTERS[linter], *EXAMPLES, *OWN_WORKFLOWS, cwd=ROOT)


def test_the_actions_are_clean():
    actions = [ROOT / "action.yml", *ROOT.glob("actions/*/action.yml")]
    run("check-jsonschema", "--builtin-schema", "vendor.github-actions", *actions)
    run(*LINTERS["zizmor"], *actions)
    run("shellcheck", *ROOT.glob("actions/*/*.sh"))


@pytest.mark.parametrize("tools", ["", "[tool.cibuildwheel]\nlinux.archs = 'all'"], ids=["plain", "matrix"])
@pytest.mark.parametrize("linter", LINTERS)
def test_a_workflow_from_init_is_clean_with_every_option_in_play(linter, tools, monkeypatch):
    workflow = WORKFLOW.resolve()
    git("init")
    lay_out({"py thon/pyproject.toml": tools, ".gitmodules": ""})
    monkeypatch.chdir("py thon")
    init(
        {}, "--offline", f"--action=some-org/gate@{'a' * 40}", "--index-url=https://me:pw@example.com/simple"
    )

    run(*LINTERS[linter], workflow)
