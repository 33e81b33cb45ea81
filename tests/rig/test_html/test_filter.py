"""What the filter takes, and what it leaves of the page, in headless Chromium."""

import tomllib

import pytest
import yaml

from tests.rig.test_html.looking import is_uncovered, shown_paths, shown_subjects, texts
from tests.support.diffing import diffed
from tests.support.reports import finding, report, result
from tests.support.wheels import WheelSpec
from wheelgate.report.html import render_html

pytestmark = pytest.mark.rig

OLD = {"pkg/core.py": "a = 1\nb = 1\n", "pkg/web/view.py": "a = 1\n", "pkg/was.txt": "moved\n" * 9}
NEW = {"pkg/core.py": "a = 1\nb = 2\n", "pkg/web/view.py": "a = 2\n", "pkg/now.txt": "moved\n" * 9}


def about(subject, *rule_and_level, **fields):
    return finding(subject, *rule_and_level, fingerprint=subject, **fields)


FINDINGS = (
    about("pkg.one", path="pkg/core.py"),
    about("pkg.two", "extra-removed", cause="A move."),
    about("pkg.two_a", "name-removed", "warning", cause="A move."),
    about("pkg.two_b", "name-removed", "warning", cause="A move."),
    about("pkg.bad", "import-missing"),
    about("pkg.core.b", "type-changed", "warning", path="pkg/core.py", line=2),
    about("pkg.view", "type-changed", "warning", path="pkg/web/view.py"),
    *(about(f"pkg.inner{number}", "type-changed", "warning", exported=False) for number in range(6)),
    about("pkg.minor", "dependency-changed", "notice"),
    about("pkg.older", status="inherited"),
    about("1.1", "version-understated", follows=("pkg.view",)),
)


@pytest.fixture
def opened_with(shown, tmp_path):
    def open_page(**fields):
        source = render_html(report(result(*FINDINGS), **fields), [diffed(tmp_path, OLD, NEW)])
        return shown(source, permissions=["clipboard-read", "clipboard-write"])

    return open_page


@pytest.fixture
def page(opened_with):
    return opened_with()


def test_an_error_in_the_top_table_leads_to_its_waiver(page):
    page.locator(".rules .error").get_by_role("link", name="module-removed").click()
    assert is_uncovered(page.locator("#waivers"))
    assert [each["subject"] for each in yaml.safe_load(page.inner_text("#waivers"))["waivers"]] == ["pkg.one"]


def test_remedies_are_shown_with_the_findings_that_they_concern(page):
    page.get_by_text("Intended?").click()
    for query, has_waiver, has_fix in [
        ("pkg.one", True, False),
        ("pkg.bad", False, True),
        ("pkg.minor", False, False),
        ("is:error", True, True),
    ]:
        page.get_by_role("searchbox").fill(query)
        assert (page.is_visible("#waivers"), page.is_visible(".fix-first")) == (has_waiver, has_fix), query


@pytest.mark.parametrize(
    ("policy", "read"),
    [
        ("wheelgate.yml", yaml.safe_load),
        ("pyproject.toml", lambda text: tomllib.loads(text)["tool"]["wheelgate"]),
    ],
)
def test_copy_takes_the_waivers_that_are_shown(opened_with, policy, read):
    page = opened_with(policy=policy)
    for query, subjects in [
        ("pkg.two", ["pkg.two"]),
        ("rule:version-understated", ["pkg.view"]),
        ("", ["pkg.one", "pkg.two", "pkg.view"]),
    ]:
        page.get_by_role("searchbox").fill(query)
        page.locator("#copy").click()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert [each["subject"] for each in read(copied)["waivers"]] == subjects


def test_each_file_of_a_waiver_folder_is_copied_alone(opened_with):
    page = opened_with(waiver_folder="wheelgate.d")
    page.get_by_role("searchbox").fill("pkg.two")
    page.get_by_role("button", name="Copy").click()
    assert yaml.safe_load(page.evaluate("navigator.clipboard.readText()"))["subject"] == "pkg.two"
    assert "In wheelgate.d/extra-removed-pkg-two-" in page.inner_text("#waive")


def test_counts_say_what_the_filter_shows(page):
    headings = ":is(.fold:not(#waive) > summary, .kind > h3, #tree .pill)"
    unfiltered = texts(page, headings)
    for query, said in [
        ("two_a", ["error extra-removed 1 of 3 findings", "A move. 1 of 3 findings"]),
        (
            "pkg.core.b",
            ["Warnings 1 of 8 findings", "warning type-changed 1 of 8 findings", "1 of 2", "Code 1 of 2"],
        ),
        ("RECORD", ["Folded as noise 1"]),
        ("", unfiltered),
    ]:
        page.get_by_role("searchbox").fill(query)
        assert texts(page, headings) == said, query
    page.get_by_role("searchbox").fill("inner3")
    assert page.inner_text(".unexported > summary").startswith("1 of 6 ")


def test_headings_with_nothing_under_them_go(shown, tmp_path):
    tags = {"cp312-abi3-linux_x86_64": "pkg/linux.txt", "cp312-abi3-win_amd64": "pkg/windows.txt"}
    diffs = [
        diffed(tmp_path, WheelSpec(tag=tag), WheelSpec(tag=tag, files={path: "new"}))
        for tag, path in tags.items()
    ]
    page = shown(render_html(report(*(result(finding(), tag=tag) for tag in tags)), diffs))
    page.get_by_role("searchbox").fill("windows")
    assert ["win_amd64" in each for each in texts(page, ":is(.wheel, .wheel-link)")] == [True, True]
    assert (texts(page, "h2"), shown_paths(page)) == (["Changes"], ["pkg/windows.txt"])
    page.get_by_role("searchbox").fill("rule:module-removed")
    assert (texts(page, ":is(h2, h3, .letters, #tree)"), shown_subjects(page)) == (["Findings"], ["pkg.gone"])


def test_a_bare_level_or_status_filters(page):
    for query, subjects, paths in [
        ("error", ["pkg.bad", "pkg.one", "pkg.two", "1.1"], ["pkg/core.py"]),
        ("Warnings core", ["pkg.core.b"], ["pkg/core.py"]),
        ("notice", ["pkg.minor"], []),
        ("inherited", ["pkg.older"], []),
        ("renamed", [], ["pkg/was.txt → pkg/now.txt"]),
    ]:
        page.get_by_role("searchbox").fill(query)
        assert (shown_subjects(page), shown_paths(page)) == (subjects, paths), query


def test_a_path_filters_as_it_is_pasted(page):
    def filtered(query):
        page.get_by_role("searchbox").fill(query)
        return page.locator(".file:visible").evaluate_all("(all) => all.map((each) => each.dataset.path)")

    for start in ("./", "a/", "b/", "src/", "/venv/lib/site-packages/", "/home/pkg/"):
        assert filtered(f"{start}pkg/core.py") == ["pkg/core.py"], start
        assert shown_subjects(page) == ["pkg.one", "pkg.core.b"], start
    for query in ("./pkg/core.py:2", r"C:\work\pkg\core.py:2:5:", "`pkg/core.py:2`,", "b/pkg/core.py#L2-L4"):
        assert (filtered(query), texts(page, ".wanted")) == (["pkg/core.py"], ["b = 2"]), query
    for query, paths in [
        (r".\pkg\web", ["pkg/web/view.py"]),
        ('"b/pkg/*/*.py"', ["pkg/web/view.py"]),
        ("a/pkg/was.txt", ["pkg/now.txt"]),
        ("b/pkg-1.1.dist-info/METADATA", [".dist-info/METADATA"]),
        ("other/core.py", []),
    ]:
        assert filtered(query) == paths, query
