"""Photographs the action's comment on a real pair of nightlies. Run as a module, it retakes docs/comment.png."""

import json
import shutil
import tempfile
from pathlib import Path

from tests.rig.forge import URL
from tests.rig.image import built_container
from tests.rig.project import Project
from tests.rig.stage import running_stage
from tests.support.published import nightly
from tests.support.running import wheelgate
from tests.support.workflows import ACTION, ROOT

_WORKFLOW = f"""\
on: pull_request
jobs:
  wheelgate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: {ACTION}
        with:
          base: base/*.whl
          probe-report: PROBE_REPORT
"""
# The nightly keeps its database in its home, and migrates it on first use.
_USE = (
    'python -c "from sky import global_user_state as s, models;'
    " s.add_or_update_user(models.User('u', 'u')); s.get_all_users()\""
)
_POLICY = json.dumps({"probe": {"upgrade": dict.fromkeys(("before", "after", "rollback"), _USE)}})
_BROWSER_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def rehearsed(folder):
    """The probe's report. It needs the index, which the stage's network does not reach."""
    policy, saved = folder / "policy.yml", folder / "probe.json"
    policy.write_text(_POLICY)
    flags = [
        "--python=3.11",
        "--before=2025-09-28",
        "--format=json",
        f"--policy={policy}",
        f"--output={saved}",
    ]
    ran = wheelgate("probe", nightly(20250927), "--baseline", nightly(20250925), *flags)
    assert ran.code == 0, ran.err
    return saved


def photograph(stage, folder, picture, probe_report=None):
    """Returns the text that a reviewer sees before unfolding anything."""
    # Not at the top: `make test` collects this module without installing the rig's libraries.
    from playwright.sync_api import sync_playwright

    clone = folder / "clone"
    clone.mkdir()
    project = Project(stage.network, stage.forge, "skypilot", clone)
    number = project.open_pull_request({})
    event = project.check_out_merge(number)
    for name, day in (("dist", 20250927), ("base", 20250925)):
        (clone / name).mkdir()
        shutil.copy(nightly(day), clone / name)
    shutil.copy(nightly(20250925), stage.packages)
    if probe_report:
        shutil.copy(probe_report, clone)
    (folder / "workflow.yml").write_text(
        _WORKFLOW.replace("PROBE_REPORT", probe_report.name if probe_report else '""')
    )
    stage.runner.run(folder / "workflow.yml", project, "pull_request", event, token=stage.forge.write_token)
    (comment,) = project.comments(number)

    with sync_playwright() as playwright:
        chromium = stage.network.launcher(shutil.which("chromium"), folder / "chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=_BROWSER_FLAGS)
        page = browser.new_page(viewport={"width": 1280, "height": 1400}, device_scale_factor=1.5)
        page.set_default_timeout(120_000)
        page.goto(f"{URL}/{project.full_name}/pulls/{number}")
        box = page.locator(f"#issuecomment-{comment['id']} .comment-container")
        box.screenshot(path=picture)
        return box.inner_text()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        probe_report = rehearsed(folder)
        with running_stage(built_container(folder / "images"), folder) as stage:
            photograph(stage, folder, ROOT / "docs/comment.png", probe_report)
