"""The HTML report, used in headless Chromium."""

import shutil

import pytest

from tests.support.diffing import MARKUP, built, numbered
from tests.support.published import nightly
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec

pytestmark = pytest.mark.rig

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
OLD = WheelSpec(files={"pkg/core.py": numbered("x"), "pkg/web/view.py": numbered("y", 200)})
NEW = WheelSpec(
    requires=("loose",),
    files={
        "pkg/core.py": numbered("x").replace("x_9 = 9", "x_9 = 'nine'"),
        "pkg/web/view.py": numbered("y", 400),
        f"pkg/{MARKUP}.txt": f"{MARKUP}\n{'wide' * 100}\n",
    },
)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report. Any error, dialog, refusal by the page's policy or further request fails the test."""
    path, trouble, pages = tmp_path / "report.html", [], []

    def open_report(wheels=None, **options):
        old, new = wheels or built(tmp_path, OLD, NEW)
        assert wheelgate("check", new, "--baseline", old, "--format", "html", "--output", path).code == 1
        pages.append(page := browser.new_page(**options))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request))
        page.goto(path.as_uri())
        return page

    yield open_report
    for page in pages:
        page.close()
    assert trouble == []


def shown_paths(page):
    return page.locator(".file:visible .path").all_inner_texts()


def is_uncovered(locator):
    return locator.evaluate(
        """(element) => {
            const box = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
        }"""
    )


def test_markup_in_names_and_contents_is_shown_as_text(opened):
    page = opened()
    assert f"pkg/{MARKUP}.txt" in shown_paths(page)
    assert MARKUP in page.locator(".add").all_inner_texts()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_the_policy_lets_no_other_script_run(browser, opened):
    page = browser.new_page()
    page.set_content(opened().content().replace("</main>", "</main><script>window.ran = true</script>"))
    assert page.evaluate("window.ran") is None
    page.close()


def test_a_finding_leads_to_its_line_even_if_that_is_collapsed_and_filtered_out(opened):
    page = opened()
    page.get_by_role("button", name="Collapse all").click()
    page.get_by_role("searchbox").fill("core")
    page.locator(".finding", has_text="loose").get_by_role("link").click()
    assert page.locator(":target").inner_text() == "Requires-Dist: loose"
    assert is_uncovered(page.locator(":target"))


def test_the_filter_narrows_the_tree_and_the_files(opened):
    page = opened()
    page.get_by_role("searchbox").fill("WEB .py")
    assert shown_paths(page) == ["pkg/web/view.py"]
    assert page.locator("nav .name:visible").all_inner_texts() == ["view.py"]
    assert page.get_by_role("status").inner_text() == "1 of 5"


def test_side_by_side_puts_a_line_beside_its_replacement(opened):
    page = opened()
    core = page.locator(".file", has_text="x_9")
    page.get_by_role("button", name="Side by side").click()
    old, new = core.locator(".del").bounding_box(), core.locator(".add").bounding_box()
    assert old["y"] == new["y"]
    assert old["x"] + old["width"] <= new["x"]
    assert core.locator(".same:visible").count() == 12
    page.get_by_role("button", name="Unified").click()
    assert core.locator(".del").bounding_box()["x"] == core.locator(".add").bounding_box()["x"]
    assert core.locator(".same:visible").count() == 6


def test_the_theme_follows_the_system_until_it_is_chosen(opened):
    def brightness():
        return page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])")

    page = opened(color_scheme="dark")
    assert brightness() < 50
    page.get_by_role("button", name="Light").click()
    assert brightness() > 200


def test_the_keyboard_reaches_and_toggles_each_file(opened):
    page = opened()
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Skip to the changes"
    page.keyboard.type("/.py\n")
    assert "pkg/core.py" in page.locator(":focus").inner_text()
    page.keyboard.type("jkj")
    assert "pkg/web/view.py" in page.locator(":focus").inner_text()
    assert is_uncovered(page.locator(":focus"))
    page.keyboard.press("Enter")
    assert not page.locator(".add", has_text="y_399").is_visible()


def test_a_narrow_screen_never_scrolls_sideways(opened):
    page = opened(viewport={"width": 320, "height": 640})
    for layout in ("Unified", "Side by side"):
        page.get_by_role("button", name=layout).click()
        assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_page_can_be_read_without_its_script(opened):
    page = opened(java_script_enabled=False)
    assert page.locator(".add", has_text="'nine'").is_visible()
    assert page.locator("button:visible, input:visible").count() == 0


@pytest.mark.published
def test_two_nightlies(opened):
    page = opened((nightly(20250925), nightly(20250927)))
    assert "Failed: 1 error" in page.locator("h1").inner_text()
    page.locator(".rule", has_text="migration-added").get_by_role("link").click()
    assert is_uncovered(page.locator(".path", has_text="009_last_activity_and_launched_at.py"))
    for link in page.locator(".to-hunk, nav a:visible").all()[::5]:
        link.click()
        assert is_uncovered(page.locator(":target > :first-child"))
    assert len(page.content()) < 1_000_000
