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


def test_the_action_is_clean():
    run("check-jsonschema", "--builtin-schema", "vendor.github-actions", ROOT / "action.yml")
    run(*LINTERS["zizmor"], ROOT / "action.yml")


@pytest.mark.parametrize("linter", LINTERS)
def test_a_workflow_from_init_is_clean_with_every_option_in_play(linter, monkeypatch):
    workflow = WORKFLOW.resolve()
    git("init")
    lay_out({"py thon/setup.py": "", ".gitmodules": ""})
    monkeypatch.chdir("py thon")
    init(
        {}, "--offline", f"--action=some-org/gate@{'a' * 40}", "--index-url=https://me:pw@example.com/simple"
    )

    run(*LINTERS[linter], workflow)
