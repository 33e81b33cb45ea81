"""Findings that share a cause, unexported API, and the counts that open a long report."""

import re

import pytest

from tests.report.test_html import Page
from tests.support.reports import finding, report, result
from wheelgate.model import ReleaseNote
from wheelgate.report.formats import render
from wheelgate.report.grouping import sections_of
from wheelgate.report.markdown import render_markdown

CAUSE = "The dashboard was not built."
UNEXPORTED = [finding(f"pkg.inner{n}", "name-removed", "warning", exported=False) for n in range(20)]
DROPPED = finding("Requires-Python", "python-support-dropped", "warning")
READABLE = pytest.mark.parametrize("format_name", ["text", "markdown", "html"])


def shown(checked, format_name):
    text = render(checked, format_name)
    return Page(text).text if format_name == "html" else text


def subjects(items):
    return [[shared.finding.subject for shared in item.findings] for item in items]


@READABLE
def test_one_cause_is_one_item(format_name):
    files = [finding(f"web/{number}.js", "file-removed", cause=CAUSE) for number in range(28)]
    text = shown(report(result(*files)), format_name)
    # The page's top table has it too.
    assert (text.count(CAUSE), text.count("Put it back.")) == (1 + (format_name == "html"), 1)
    assert text.index(CAUSE) < text.index("28 findings", text.index(CAUSE)) < text.index("web/0.js")
    assert "28 errors with 1 cause" in text
    if format_name == "text":
        assert "… and 25 more" in text
        assert "`--format json` list every finding" in text
    else:
        assert all(each.subject in text for each in files)


@READABLE
def test_a_cause_joins_rules_under_the_gravest(format_name):
    inner = finding("pkg.a.Gone", "name-removed", "warning", cause=CAUSE)
    checked = report(result(inner, finding("pkg.Gone", "export-removed", cause=CAUSE)))
    (group,), *others = sections_of(checked)
    assert (group.first.rule, subjects(group.items)) == ("export-removed", [["pkg.Gone", "pkg.a.Gone"]])
    assert not any(others)
    text = shown(checked, format_name).replace("`", "")
    assert "pkg.a.Gone is gone. (warning: name-removed)" in text
    assert ("subject: pkg.Gone" in text, "subject: pkg.a.Gone" in text) == (True, False)


@READABLE
def test_a_warning_that_stands_with_an_error_is_not_counted_apart(format_name):
    joined = finding("pkg.Gone", "export-removed", cause=CAUSE), finding("a", severity="warning", cause=CAUSE)
    assert "failed: 1 error, 1 warning\n" in shown(report(result(*joined, DROPPED)), format_name)


def test_a_cause_joins_neither_projects_nor_what_is_waived():
    own = [finding("a", cause=CAUSE), finding("b", cause=CAUSE, status="waived")]
    sections = sections_of(report(result(*own), result(finding("c", cause=CAUSE), name="other")))
    assert subjects(sections.leading[0].items) == [["a"], ["c"]]
    assert subjects(sections.waived[0].items) == [["b"]]


def test_exported_api_comes_first_and_the_rest_is_folded_unless_it_blocks():
    exported = finding("pkg.outer", "name-removed", "warning", exported=True)
    (group,) = sections_of(report(result(*UNEXPORTED, exported))).warnings
    assert (subjects(group.shown), len(group.folded)) == ([["pkg.outer"]], 20)
    (few,) = sections_of(report(result(*UNEXPORTED[:2], exported))).warnings
    assert (few.shown[0].first, few.folded) == (exported, [])
    (blocking,) = sections_of(report(result(*UNEXPORTED), fail_on="warning")).leading
    assert blocking.folded == []


@READABLE
def test_a_long_report_has_a_line_on_each_rule(format_name):
    text = shown(report(result(*UNEXPORTED, DROPPED, finding())), format_name).replace("`", "")
    opening = text[: text.index("20 in API that is not exported")]
    assert opening.index("module-removed") < opening.index("python-support-") < opening.index("name-removed")
    assert re.search(r"pkg.inner0 is gone. Other findings: pkg.inner1, .* and 13 more", opening)


@pytest.mark.parametrize(
    ("sharing", "deprecated", "opening", "ending"),
    [
        (4, True, f"{CAUSE} Other findings: `pkg.m4`, `pkg.m5`", "more. All had been deprecated."),
        (2, False, "`pkg.m0` is gone. Other findings: `pkg.m1`, `pkg.m2`", "more."),
    ],
)
def test_a_rule_is_summed_up_by_a_cause_only_if_that_explains_much(sharing, deprecated, opening, ending):
    findings = [finding(f"pkg.m{n}", cause=CAUSE * (n < sharing), deprecated=deprecated) for n in range(20)]
    line = shown(report(result(*findings, DROPPED)), "text").partition("20 errors: module-removed\n    ")[2]
    assert line.startswith(opening) and line.partition("\n")[0].endswith(ending)


@READABLE
def test_shared_advice_is_given_once_and_other_advice_beside_its_finding(format_name):
    text = shown(report(result(finding("a"), finding("b", fix="Alias it."), finding("cc"))), format_name)
    assert (text.count("Put it back."), text.count("Imports of it fail.")) == (1, 1)
    assert text.index("Alias it.") < text.replace("`", " ").index("cc ") < text.index("Put it back.")


def test_the_comment_folds_the_start_of_the_release_notes():
    added = [ReleaseNote(section="added", area="API", text=f"`pkg.new{n}`") for n in range(500)]
    notes = (ReleaseNote(section="removed", area="API", text="@octocat <b>"), *added)
    checked = report(result(release_notes=notes), result(release_notes=notes, tag="cp313-abi3-any"))
    folded = render_markdown(checked).partition("release notes: 500 added, 1 removed<")[2]
    assert "- `pkg.new7`\n- … and 492 more" in folded
    assert "- `@octocat` &lt;b&gt;" in folded


def test_release_notes_give_way_to_findings_in_a_full_comment():
    findings = [finding(f"pkg.m{n}", severity="warning") for n in range(50)]
    notes = tuple(ReleaseNote(section="added", area="API", text=f"{n}" * 200) for n in range(8))
    plain = render_markdown(report(result(*findings)))
    assert render_markdown(report(result(*findings, release_notes=notes)), limit=len(plain) + 100) == plain
