import shutil
from pathlib import Path

import pytest

from tests.support.diffing import built
from tests.support.running import wheelgate

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def shown(browser, tmp_path):
    """Opens a page, given as its source.

    Any error, dialog, refusal by the page's policy or further request fails the test.
    """
    path, trouble, pages = tmp_path / "report.html", [], []

    def open_page(source, **options):
        path.write_text(source, "utf-8")
        pages.append(page := browser.new_page(**options))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture
def opened(shown, tmp_path):
    """Opens the report on two wheels."""
    path = tmp_path / "written.html"

    def open_report(old, new, **options):
        if not isinstance(old, Path):
            old, new = built(tmp_path, old, new)
        assert wheelgate("check", new, "--baseline", old, "--format", "html", "--output", path).code == 1
        return shown(path.read_text("utf-8"), **options)

    return open_report
