"""The HTML report, used in headless Chromium."""

import pytest

from tests.rig.test_html.looking import is_uncovered, shown_paths, shown_subjects
from tests.support.diffing import MARKUP, minified, numbered
from tests.support.published import nightly
from tests.support.wheels import WheelSpec
from wheelgate.report import html_diff

pytestmark = pytest.mark.rig

OLD = WheelSpec(files={"pkg/core.py": numbered("x"), "pkg/web/view.py": numbered("y", 200)})
NEW = WheelSpec(
    requires=("loose",),
    files={
        "pkg/core.py": numbered("x").replace("x_9 = 9", "x_9 = 'nine'"),
        "pkg/web/view.py": numbered("y", 400),
        f"pkg/{MARKUP}.txt": f"{MARKUP}\n{'wide' * 100}\n",
    },
)


def test_markup_in_names_and_contents_is_shown_as_text(opened):
    page = opened(OLD, NEW)
    assert f"pkg/{MARKUP}.txt" in shown_paths(page)
    assert MARKUP in page.locator(".add").all_inner_texts()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_the_policy_lets_no_other_script_run(browser, opened):
    page = browser.new_page()
    page.set_content(
        opened(OLD, NEW).content().replace("</main>", "</main><script>window.ran = true</script>")
    )
    assert page.evaluate("window.ran") is None
    page.close()


def test_a_finding_leads_to_its_line_even_if_that_is_collapsed_and_filtered_out(opened):
    page = opened(OLD, NEW)
    page.get_by_role("button", name="Collapse all").click()
    page.get_by_role("searchbox").fill("core")
    page.goto(page.url + page.locator(".finding", has_text="loose").locator("a").get_attribute("href"))
    assert page.locator(":target").inner_text() == "Requires-Dist: loose"
    assert is_uncovered(page.locator(":target"))


def test_the_filter_narrows_the_tree_and_the_files(opened):
    page = opened(OLD, NEW)
    page.get_by_role("searchbox").fill("WEB .py")
    assert shown_paths(page) == ["pkg/web/view.py"]
    assert page.locator("nav .name:visible").all_inner_texts() == ["view.py"]
    assert page.get_by_role("status").get_by_role("link").inner_text() == "1 of 5 files"


def test_side_by_side_puts_a_line_beside_its_replacement(opened):
    page = opened(OLD, NEW)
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

    page = opened(OLD, NEW, color_scheme="dark")
    assert brightness() < 50
    page.get_by_role("button", name="Light").click()
    assert brightness() > 200


def test_the_keyboard_reaches_and_toggles_each_file(opened):
    page = opened(OLD, NEW)
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Skip to the changes"
    page.keyboard.type("/.py\n")
    assert "pkg/core.py" in page.locator(":focus").inner_text()
    page.keyboard.type("jkj")
    assert "pkg/web/view.py" in page.locator(":focus").inner_text()
    assert is_uncovered(page.locator(":focus"))
    page.keyboard.press("Enter")
    assert not page.locator(".add", has_text="y_399").is_visible()


def test_a_phone_shows_one_column_and_never_scrolls_sideways(opened):
    page = opened(OLD, NEW)
    page.get_by_role("button", name="Side by side").click()
    page.set_viewport_size({"width": 320, "height": 640})
    core = page.locator(".file", has_text="x_9")
    assert core.locator(".del").bounding_box()["width"] == core.locator(".add").bounding_box()["width"] > 280
    assert core.locator(".same:visible").count() == 6
    page.get_by_role("searchbox").fill("e")
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_chart_label_breaks_only_after_a_slash(opened):
    folders = ["administration_interface/internationalization", "administration_interface/authentication"]
    new = NEW.but(files={f"{folder}/a.py": numbered("a") for folder in folders})
    page = opened(OLD, new, viewport={"width": 320, "height": 640})
    lines_per_word = """(labels) => labels.flatMap((label) => [...label.childNodes])
        .filter((node) => node.data?.includes("_"))
        .map((word) => {
            const range = new Range();
            range.selectNode(word);
            return new Set([...range.getClientRects()].map((box) => box.y)).size;
        })"""
    for width in (320, 1000):
        page.set_viewport_size({"width": width, "height": 640})
        assert set(page.locator(".chart th").evaluate_all(lines_per_word)) == {1}


@pytest.mark.parametrize(("start", "kept"), [(".same:not(.twin)", "x_9 = 9"), (".twin", "x_9 = 'nine'")])
def test_copying_side_by_side_takes_one_column(opened, start, kept):
    page = opened(OLD, NEW, permissions=["clipboard-read"])
    page.get_by_role("button", name="Side by side").click()
    page.get_by_role("searchbox").fill("core.py")
    column = page.locator(f".file:visible {start} code")
    column.last.scroll_into_view_if_needed()
    column.first.hover(position={"x": 8, "y": 8})
    page.mouse.down()
    column.last.hover()
    page.mouse.up()
    page.keyboard.press("Control+c")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.splitlines() == [*numbered("x").splitlines()[6:9], kept, *numbered("x").splitlines()[10:13]]


def test_the_copy_button_copies_and_then_resets(opened):
    page = opened(OLD, NEW, permissions=["clipboard-read", "clipboard-write"])
    button = page.locator("#copy")
    button.evaluate(
        """(button) => new MutationObserver(() => (button.title += `${button.innerText};`))
            .observe(button, {childList: true})"""
    )
    button.click()
    page.locator('#copy[title="Copied;Copy;"]').wait_for()
    assert "subject: loose" in page.evaluate("navigator.clipboard.readText()")


def test_a_removed_method_leads_to_its_deleted_definition(opened):
    def module(limit, method):
        return {"pkg/a.py": f"class Case:\n    limit = {limit}\n{numbered('    x')}{method}"}

    page = opened(module(1, "    def check(self):\n        pass\n"), NEW.but(files=module(2, "")))
    page.locator(".finding", has_text="Case.check").get_by_role("link").click()
    assert page.locator(".del:target").inner_text() == "    def check(self):"


def test_findings_with_one_cause_unfold_and_the_filter_looks_inside(opened):
    built_site = {
        "pkg/__init__.py": "",
        **{f"pkg/site/page{number}.html": f"{number}" for number in range(6)},
    }
    page = opened(built_site, NEW.but(files={"pkg/__init__.py": ""}))
    assert shown_subjects(page) == ["loose"]
    page.get_by_role("searchbox").fill("page4")
    assert shown_subjects(page) == ["pkg/site/page4.html"]
    page.get_by_role("searchbox").fill("")
    page.locator(".shared-cause > summary").click()
    assert len(shown_subjects(page)) == 7


def test_a_page_folded_for_its_build_ids_opens_at_them(opened):
    def site(digest):
        return {
            f"app-{digest}.js": minified(),
            "index.html": f"{'<p>text</p>' * 100}<script src=app-{digest}.js>",
        }

    page = opened(site("0a1b2c3d4e"), NEW.but(files=site("9f8e7d6c5b")))
    page.get_by_role("link", name="1 page that differs only by build ids").click()
    assert shown_paths(page) == ["index.html"]
    page.locator(".file:visible summary").click()
    assert page.locator("mark:visible").all_inner_texts() == ["0a1b2c3d4e", "9f8e7d6c5b"]


def test_files_without_room_say_so_before_they_are_opened(opened, monkeypatch):
    monkeypatch.setattr(html_diff, "MAX_FILE_ROWS", 100)
    page = opened(OLD, NEW)
    page.locator(".overview p", has_text="no room for the lines").get_by_role("link", name="1 file").click()
    assert shown_paths(page) == ["pkg/web/view.py"]
    assert "no room for its lines" in page.locator(".file:visible summary").inner_text()
    assert page.locator("nav").get_by_role("img", name="no room for its lines").is_visible()


def test_the_legend_explains_each_status_letter(opened):
    letters = (
        opened(OLD, NEW)
        .locator(".letters > span")
        .evaluate_all(
            "(all) => all.map((each) => getComputedStyle(each.firstChild, '::before').content + each.innerText)"
        )
    )
    assert letters == ['"A" added', '"D" removed', '"M" changed', '"R" renamed']


def test_the_page_can_be_read_without_its_script(opened):
    page = opened(OLD, NEW, java_script_enabled=False)
    assert page.locator(".add", has_text="'nine'").is_visible()
    assert page.locator("button:visible, input:visible").count() == 0


@pytest.mark.published
def test_two_nightlies(opened):
    page = opened(nightly(20250925), nightly(20250927))
    assert "Failed: 1 error" in page.locator("h1").inner_text()
    page.locator(".rule", has_text="migration-added").get_by_role("link").click()
    assert is_uncovered(page.locator(".path", has_text="009_last_activity_and_launched_at.py"))
    for link in page.locator(".to-hunk, #tree li a:visible").all()[::5]:
        link.click()
        assert is_uncovered(page.locator(":target > :first-child"))
    assert len(page.content()) < 1_000_000
