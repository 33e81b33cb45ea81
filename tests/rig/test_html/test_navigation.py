"""Filtering a large report in headless Chromium, and keeping one's place in it."""

import pytest

from tests.rig.test_html.looking import height_of, is_uncovered, shown_paths, shown_subjects
from tests.support.diffing import numbered
from tests.support.wheels import WheelSpec

pytestmark = pytest.mark.rig

# Enough rows that the browser lays the later files out only as they near the screen.
NAMES = [f"m{number:02}" for number in range(24)]
OLD = WheelSpec(
    files={
        "pkg/__init__.py": "",
        "pkg/sub/__init__.py": "",
        "pkg/sub/gone.py": "a = 1\n",
        "pkg/sub/notes.txt": "old\n",
        **{f"pkg/{name}.py": f"{numbered('_old', 25)}def {name}_run():\n    pass\n" for name in NAMES},
    }
)
NEW = WheelSpec(
    requires=("tight==1",),
    files={
        "pkg/__init__.py": "",
        "pkg/sub/__init__.py": "",
        "pkg/sub/notes.txt": "new\n",
        **{f"pkg/{name}.py": numbered("_new", 25) for name in NAMES},
    },
)


@pytest.fixture
def page(opened):
    return opened(OLD, NEW)


def file_named(page, name):
    return page.locator(f'.file[data-path="pkg/{name}.py"]')


def read(locator):
    """Scrolls a little way into the element, and gives where it then starts."""
    for _ in range(2):
        locator.evaluate(
            """(element) => new Promise((drawn) => {
                scrollBy(0, element.getBoundingClientRect().top - 20);
                requestAnimationFrame(() => requestAnimationFrame(drawn));
            })"""
        )
    return height_of(locator)


def test_the_first_screen_counts_each_rule_and_one_can_be_shown_alone(page):
    rows = page.locator(".rules tr")
    assert [row.split()[:3] for row in rows.all_inner_texts()] == [
        ["error", "module-removed", "1"],
        ["warning", "name-removed", "24"],
        ["notice", "dependency-changed", "1"],
    ]
    assert is_uncovered(rows.last)
    assert shown_subjects(page) == ["pkg.sub.gone", "tight"]
    rows.get_by_role("link", name="name-removed").click()
    assert shown_subjects(page) == [f"pkg.{name}.{name}_run" for name in NAMES]
    assert len(shown_paths(page)) == 24
    page.go_back()
    assert shown_subjects(page) == ["pkg.sub.gone", "tight"]


def test_the_filter_takes_globs_dotted_names_and_lines(page):
    for query, paths, subjects in [
        ("*.txt", ["pkg/sub/notes.txt"], []),
        ("pkg/m?7.py", ["pkg/m07.py", "pkg/m17.py"], ["pkg.m07.m07_run", "pkg.m17.m17_run"]),
        ("pkg/**/g*.py", ["pkg/sub/gone.py"], ["pkg.sub.gone"]),
        ("pkg.sub", ["pkg/sub/gone.py", "pkg/sub/notes.txt"], ["pkg.sub.gone"]),
        ("pkg.m05.m05_run", ["pkg/m05.py"], ["pkg.m05.m05_run"]),
        ("pkg.m05._new_3", ["pkg/m05.py"], []),
        ("pkg.*.m05_*", ["pkg/m05.py"], ["pkg.m05.m05_run"]),
        ("(*[\\", [], []),
        ("pkg/m22.py:2", ["pkg/m22.py"], []),
    ]:
        page.get_by_role("searchbox").fill(query)
        assert (shown_paths(page), shown_subjects(page)) == (paths, subjects), query
    assert page.locator(".wanted").inner_text() == "_new_1 = 1"
    assert is_uncovered(page.locator(".wanted"))


def test_a_count_of_files_leads_to_those_files(page):
    page.get_by_role("link", name="1 removed").click()
    assert shown_paths(page) == ["pkg/sub/gone.py"]
    assert is_uncovered(page.locator(".file:visible .path"))


def test_back_returns_to_the_finding_each_time(page):
    page.locator(".rule > summary", has_text="name-removed").click()
    finding = page.locator(".finding", has_text="m20_run")
    height = read(page.locator(".finding", has_text="m18_run")) and height_of(finding)
    for _ in range(2):
        finding.get_by_role("link").click()
        assert is_uncovered(page.locator(".del", has_text="m20_run"))
        page.go_back()
        assert (height_of(finding), is_uncovered(finding)) == (height, True)
    page.go_forward()
    assert is_uncovered(page.locator(".del", has_text="m20_run"))


def test_a_reload_keeps_the_view(page):
    page.locator("nav").get_by_role("link", name="m03.py").click()
    page.get_by_role("button", name="Dark").click()
    page.get_by_role("button", name="Side by side").click()
    page.get_by_role("searchbox").fill("m2")
    file_named(page, "m21").locator("summary").click()
    height = read(file_named(page, "m22"))
    page.reload()
    assert page.locator('[aria-pressed="true"]').all_inner_texts() == ["Dark", "Side by side"]
    assert page.get_by_role("searchbox").input_value() == "m2"
    assert shown_paths(page) == [f"pkg/m2{number}.py" for number in range(4)]
    assert not file_named(page, "m21").locator(".hunks").is_visible()
    assert height_of(file_named(page, "m22")) == height


def test_filtering_and_clearing_keep_the_place(page):
    height = read(file_named(page, "m21"))
    page.keyboard.type("/m2")
    assert height_of(file_named(page, "m21")) == height
    page.keyboard.type("3")
    assert is_uncovered(file_named(page, "m23").locator(".path"))
    for _ in "m23":
        page.keyboard.press("Backspace")
    assert height_of(file_named(page, "m21")) == height


def test_clearing_the_filter_stays_on_the_file_that_it_found(page):
    page.get_by_role("searchbox").fill("m22")
    height = read(file_named(page, "m22"))
    page.get_by_role("searchbox").fill("")
    # The findings above it come back at a fraction of a pixel, and the page scrolls by whole ones.
    assert height_of(file_named(page, "m22")) == pytest.approx(height, abs=1)


def tabbed_to(page):
    """Presses Tab. What takes the focus must be on screen without any scrolling."""
    scrolled = page.evaluate("scrollY")
    page.keyboard.press("Tab")
    assert page.evaluate("scrollY") == scrolled
    return page.locator(":focus")


def test_focus_comes_back_to_the_finding_and_goes_forward_to_the_change(page):
    page.locator(".rule > summary", has_text="name-removed").click()
    read(page.locator(".finding", has_text="m09_run"))
    page.locator(".finding", has_text="m10_run").get_by_role("link").press("Enter")
    page.go_back()
    assert "m11_run" in tabbed_to(page).locator("xpath=../..").inner_text()
    page.go_forward()
    assert "m10_run" in page.locator(":focus").inner_text()
    page.keyboard.press("Tab")
    assert "pkg/m11.py" in page.locator(":focus").inner_text()


@pytest.mark.parametrize(
    ("link", "following"),
    [
        (".rules a:text('name-removed')", "Warnings"),
        (".kinds a:text('1 removed')", "Files"),
        (".kinds a:text-is('Data')", "pkg/sub/notes.txt"),
        ("#tree a:has-text('m07.py')", "pkg.m07.m07_run"),
        (".flags a:has-text('m07_run')", "Show the change"),
    ],
)
def test_focus_follows_a_link_and_the_history(page, link, following):
    page.locator(link).press("Enter")
    page.go_back()
    assert page.locator(f"{link}:focus").count() == 1
    page.go_forward()
    assert following in tabbed_to(page).inner_text()
    page.go_back()
    page.keyboard.press("Enter")
    assert following in tabbed_to(page).inner_text()


def test_a_file_collapsed_from_its_stuck_heading_stays_on_screen(page):
    file = file_named(page, "m10")
    read(file.locator(".add").first)
    heading = file.locator("summary")
    height = height_of(heading)
    page.mouse.click(heading.bounding_box()["x"] + 100, height + 10)
    assert not file.locator(".hunks").is_visible()
    assert (height_of(heading), is_uncovered(heading)) == (pytest.approx(height, abs=1), True)


def press_in_place(page, name):
    """Playwright's own click may scroll first, to where a stuck control would lie."""
    box = page.locator(f":is(button, summary):text-is('{name}')").bounding_box()
    page.mouse.click(box["x"] + 10, box["y"] + 10)


def test_a_file_that_was_jumped_to_stays_through_changes_of_layout(page):
    page.locator("#tree").get_by_role("link", name="m15.py").click()
    heading = file_named(page, "m15").locator("summary")
    height = height_of(heading)
    for control in ("Side by side", "Unified", "Files", "Collapse all", "Expand all"):
        press_in_place(page, control)
        assert (height_of(heading), is_uncovered(heading)) == (pytest.approx(height, abs=2), True), control


def test_a_line_being_read_stays_through_changes_of_layout(page):
    row = file_named(page, "m15").locator(".add").nth(10)
    read(row)
    following = file_named(page, "m15").locator(".add").nth(12)
    height = height_of(following)
    for control in ("Side by side", "Unified"):
        press_in_place(page, control)
        assert height_of(following) == pytest.approx(height, abs=1), control
    press_in_place(page, "Collapse all")
    assert is_uncovered(file_named(page, "m15").locator("summary"))


def test_a_filter_that_matches_nothing_stays_on_a_phones_screen(opened):
    page = opened(OLD, NEW, viewport={"width": 320, "height": 400})
    read(file_named(page, "m10"))
    page.get_by_role("searchbox").fill("absent")
    assert is_uncovered(page.get_by_role("searchbox"))


def test_filtering_from_the_chart_starts_at_the_first_file(opened):
    page = opened(OLD, NEW, viewport={"width": 320, "height": 400})
    read(page.get_by_role("heading", name="Size by folder"))
    page.get_by_role("searchbox").fill("m10")
    assert is_uncovered(file_named(page, "m10").locator(".path"))
