"""The page as written. tests/rig/test_html/ opens it in a browser."""

from html.parser import HTMLParser

import pytest
from msgspec.structs import replace

from tests.support.diffing import MARKUP, diffed, numbered
from tests.support.reports import finding, report, result
from tests.support.wheels import WheelSpec
from wheelgate.diff.model import FolderSize
from wheelgate.model import AppliedWaiver, StaleWaiver
from wheelgate.policy.verdict import could_not_check
from wheelgate.report import html_diff
from wheelgate.report.html import render_diff_html, render_html
from wheelgate.report.html_overview import bars_of

OLD = WheelSpec(
    requires=("Py_Yaml", "other"),
    files={"pkg/api.py": f"{numbered('x')}# See gone.\ndef gone():\n    pass\n", "pkg/sub/a.py": "a = 1\n"},
)
NEW = WheelSpec(
    requires=("Py_Yaml>=6", "other"), files={"pkg/api.py": numbered("x").replace("= 4", "= four")}
)


class Page(HTMLParser):
    """The elements with their attributes, and the text that follows each id."""

    def __init__(self, source):
        super().__init__()
        self.elements, self.text, self._starts = [], "", {}
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        if anchor := dict(attrs).get("id"):
            assert anchor not in self._starts
            self._starts[anchor] = len(self.text)

    def handle_data(self, data):
        self.text += data if self.lasttag not in ("style", "script") else ""

    def having(self, name):
        return [attrs for _, attrs in self.elements if name in attrs.get("class", "").split()]

    def first_line_at(self, link):
        return self.text[self._starts[link.removeprefix("#")] :].strip().splitlines()[0]

    def broken_links(self):
        return [a["href"] for _, a in self.elements if "href" in a and a["href"][1:] not in self._starts]


@pytest.mark.parametrize(
    ("about", "target"),
    [
        (finding("pkg.api.x_4", path="pkg/api.py", line=5), "x_4 = four"),
        (finding("pkg.api.x_9", path="pkg/api.py", line=10), "x_4 = 4"),
        (finding("pkg.api.gone", path="pkg/api.py"), "def gone():"),
        (finding("pkg.api.alias", path="pkg/api.py", line=5, baseline_line=22), "def gone():"),
        (finding("py-yaml", path=".dist-info/METADATA"), "Requires-Dist: Py_Yaml"),
        (finding("pkg/api.py", path="pkg/api.py"), "pkg/api.py"),
        (finding("pkg.sub", path="pkg/sub"), "pkg/sub/a.py"),
    ],
    ids=[
        "its-line",
        "nearest-change",
        "removed-name",
        "baseline-line",
        "requirement",
        "whole-file",
        "folder",
    ],
)
def test_a_finding_links_to_its_hunk(tmp_path, about, target):
    page = Page(render_html(report(result(about)), [diffed(tmp_path, OLD, NEW)]))
    (place,) = page.having("to-hunk")
    assert page.first_line_at(place["href"]) == target
    assert not page.broken_links()


def test_a_finding_in_an_unchanged_file_names_it_without_a_link(tmp_path):
    page = Page(
        render_html(report(result(finding(path="pkg/same.py", line=3))), [diffed(tmp_path, OLD, NEW)])
    )
    assert "pkg/same.py:3" in page.text
    assert not page.having("to-hunk")


def test_a_report_without_diffs_says_everything_else():
    waived = finding("pkg.b", status="waived", waiver=AppliedWaiver(reason="Nobody used it."))
    findings = finding("pkg.a", details=("A detail.",)), waived, finding("pkg.c", status="inherited")
    stale = StaleWaiver(state="unused", rule="extra-removed", subject="gpu")
    page = Page(render_html(report(result(*findings), notes=("A note.",), stale_waivers=(stale,))))
    for said in (
        *("Failed: 1 error, 1 waived, 1 inherited", "pkg 1.0 → 1.1", "2 files changed", "pkg.a is gone."),
        *("A detail.", "Put it back.", "fingerprint: ", "Waived: Nobody used it.", "Inherited from"),
        *("A note.", "The waiver of extra-removed for gpu is unused."),
    ):
        assert said in page.text
    assert not page.broken_links()


def test_a_check_that_could_not_be_made_gives_its_cause():
    text = Page(render_html(could_not_check("The index is down."))).text
    assert ("Could not check" in text, "The index is down." in text, "assed" in text) == (True, True, False)


def test_platform_wheels_show_a_shared_finding_and_change_once(tmp_path):
    tags = ["cp312-abi3-linux_x86_64", "cp312-abi3-win_amd64"]
    diffs = [diffed(tmp_path, OLD.but(tag=tag), NEW.but(tag=tag)) for tag in tags]
    shared, own = finding(path="pkg/api.py"), finding("pkg.api.x_4", path="pkg/api.py", line=5)
    page = Page(render_html(report(result(shared, tag=tags[0]), result(shared, own, tag=tags[1])), diffs))
    # The finding stands in the top table too.
    assert (page.text.count("pkg.gone is gone."), page.text.count("x_4 = four")) == (2, 1)
    assert page.first_line_at(page.having("to-hunk")[1]["href"]) == "x_4 = four"
    assert not page.broken_links()


def test_markup_from_a_wheel_stays_text(tmp_path):
    diff = diffed(
        tmp_path, {}, {f"{MARKUP}/{MARKUP}.py": f"{MARKUP}\n\x1b\u202e##[error]\n".encode() + b"\xff"}
    )
    diff = replace(diff, new=replace(diff.new, name=MARKUP, version=MARKUP))
    about = finding(
        MARKUP, MARKUP, path=diff.files[-1].path, details=(MARKUP,), effect=MARKUP, fix=MARKUP, cause=MARKUP
    )
    for source in (
        render_html(
            report(result(about, replace(about, rule="other")), notes=(MARKUP,), policy=MARKUP), [diff]
        ),
        render_diff_html(diff),
    ):
        page = Page(source)
        assert f"{MARKUP}\n\\x1b\\u202e##[error]\n\\xff" in page.text
        assert [tag for tag, _ in page.elements if tag in ("script", "img")] == ["script"]
        assert not [name for _, attrs in page.elements for name in attrs if name.startswith("on")]
        assert "##[" not in source


def test_the_page_refers_to_nothing_outside_itself(tmp_path):
    source = render_html(report(result(finding())), [diffed(tmp_path, OLD, NEW)])
    assert not [needle for needle in ("://", "src=", "url(", "@import", "unsafe-") if needle in source]
    assert "default-src 'none'" in Page(source).elements[3][1]["content"]


def test_the_words_that_changed_are_marked(tmp_path):
    source = render_diff_html(
        diffed(tmp_path, {"a.py": "limit = 10 * size\nold\n"}, {"a.py": "limit = 12 * size\nnew\n"})
    )
    assert "limit = <mark>12</mark> * size" in source
    assert "<code>new</code>" in source


def test_a_full_page_keeps_the_files_with_findings_and_owns_up_to_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(html_diff, "MAX_ROWS", 30)
    monkeypatch.setattr(html_diff, "MAX_FILES", 3)
    diff = diffed(tmp_path, {}, {f"{name}.py": numbered(name) for name in "abz"})
    page = Page(render_html(report(result(finding(path="z.py"))), [diff]))
    assert ("z_1 = 1" in page.text, "a_1 = 1" in page.text) == (True, False)
    assert "no room for these lines" in page.text
    assert "no room for 2 more files" in page.text
    assert not page.broken_links()


def test_a_very_deep_path(tmp_path):
    assert "d/" * 300 in render_diff_html(
        diffed(tmp_path, {}, {"d/" * depth + "f": "x" for depth in range(400)})
    )


def test_the_chart_keeps_a_small_folder_that_grew_and_sums_the_rest():
    folders = [*(FolderSize(f"f{number}", 1000, 1000) for number in range(12)), FolderSize("small", 0, 30)]
    *_, small, rest = bars_of(folders)
    assert (small, rest[:-1]) == (("small/", 0, 30, 0, 1, ()), ("3 other folders", 3000, 3000, 100, 100))
    assert [bar.label for bar in rest.parts] == ["f9/", "f10/", "f11/"]


def test_the_chart_sums_the_smallest_of_very_many_folders():
    parts = bars_of([FolderSize(f"f{number}", 1, 1) for number in range(600)])[-1].parts
    assert (len(parts), parts[-1][:3]) == (501, ("90 smaller folders", 90, 90))
