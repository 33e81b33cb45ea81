"""Photographs the action's comment on a real pair of nightlies. Run as a module, it retakes docs/comment.png."""

import shutil
import tempfile
from pathlib import Path

from tests.rig.forge import URL
from tests.rig.image import built_container
from tests.rig.project import Project
from tests.rig.stage import running_stage
from tests.support.published import nightly
from tests.support.workflows import ACTION, ROOT

_WORKFLOW = f"""\
on: pull_request
jobs:
  wheelgate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: {ACTION}
"""
_BROWSER_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def photograph(stage, folder, picture):
    """Returns the text that a reviewer sees before unfolding anything."""
    # Not at the top: `make test` collects this module without installing the rig's libraries.
    from playwright.sync_api import sync_playwright

    clone = folder / "clone"
    clone.mkdir()
    project = Project(stage.network, stage.forge, "skypilot", clone)
    number = project.open_pull_request({})
    event = project.check_out_merge(number)
    (clone / "dist").mkdir()
    shutil.copy(nightly(20250927), clone / "dist")
    shutil.copy(nightly(20250925), stage.packages)
    (folder / "workflow.yml").write_text(_WORKFLOW)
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
        with running_stage(built_container(folder / "images"), folder) as stage:
            photograph(stage, folder, ROOT / "docs/comment.png")
