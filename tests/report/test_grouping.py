"""Findings that share a cause, unexported API, and the counts that open a long report."""

import pytest

from tests.report.test_html import Page
from tests.support.reports import finding, report, result
from wheelgate.model import ReleaseNote
from wheelgate.report.formats import render
from wheelgate.report.grouping import findings_in, overview_of, sections_of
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
    assert (text.count(CAUSE), text.count("Put it back.")) == (1, 1)
    assert text.index(CAUSE) < text.index("28 findings", text.index(CAUSE)) < text.index("web/0.js")
    assert "28 errors" in text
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


@pytest.mark.parametrize("format_name", ["markdown", "html"])
def test_counts_own_up_to_findings_that_stand_under_another_rule(format_name):
    joined = finding("pkg.Gone", "export-removed", cause=CAUSE), finding("a", severity="warning", cause=CAUSE)
    text = shown(report(result(*joined, DROPPED)), format_name)
    assert "1 finding, and 1 with the same causes" in text
    assert "(1 more above)" in text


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
def test_a_long_report_opens_with_its_rules(format_name):
    text = shown(report(result(*UNEXPORTED, DROPPED, finding())), format_name).replace("`", "")
    opening = text[: text.index("Put it back.")]
    assert opening.index("module-removed") < opening.index("python-support-") < opening.index("name-removed")
    assert "pkg.inner7 and 12 more." in opening
    assert "20 in API that is not exported" in text


@pytest.mark.parametrize(
    ("sharing", "deprecated", "expected"),
    [
        (4, True, "The dashboard was not built (4 of 20). All had been deprecated."),
        (2, False, "`pkg.m0`, `pkg.m1`, `pkg.m2`"),
    ],
)
def test_a_rule_is_summed_up_by_a_cause_only_if_that_explains_much(sharing, deprecated, expected):
    findings = [finding(f"pkg.m{n}", cause=CAUSE * (n < sharing), deprecated=deprecated) for n in range(20)]
    assert f"(20)\n    {expected}" in shown(report(result(*findings, DROPPED)), "text")


def test_many_findings_without_a_main_cause_are_summed_up_by_folder():
    findings = [finding(f"pkg.m{n}", path=f"pkg/{folder}/m{n}.py") for n, folder in enumerate("abbbbbcccdde")]
    text = shown(report(result(*findings, DROPPED)), "text")
    assert "In 5 folders, led by `pkg/b/` (5), `pkg/c/` (3) and `pkg/d/` (2)." in text


def test_the_counts_by_rule_add_up_whatever_the_causes():
    rules = ["export-removed"] * 2 + ["module-removed"] * 9
    checked = report(result(*(finding(f"pkg.m{n}", rule, cause=CAUSE) for n, rule in enumerate(rules))))
    counts = {group.first.rule: len(findings_in(group.items)) for group in overview_of(checked)}
    assert counts == {"export-removed": 2, "module-removed": 9}


@READABLE
def test_shared_advice_is_given_once_and_other_advice_beside_its_finding(format_name):
    text = shown(report(result(finding("a"), finding("b", fix="Alias it."), finding("cc"))), format_name)
    assert (text.count("Put it back."), text.count("Imports of it fail.")) == (1, 1)
    assert text.index("Alias it.") < text.replace("`", " ").index("cc ") < text.index("Put it back.")


@READABLE
def test_the_required_bump_is_shown(format_name):
    assert "needs a minor version bump" in shown(report(result(required_bump="minor")), format_name)
    assert "bump" not in shown(report(result()), format_name)


def test_the_comment_folds_the_start_of_the_release_notes():
    added = [ReleaseNote(section="added", area="API", text=f"`pkg.new{n}`") for n in range(500)]
    notes = (ReleaseNote(section="removed", area="API", text="@octocat <b>"), *added)
    checked = report(result(release_notes=notes), result(release_notes=notes, tag="cp313-abi3-any"))
    folded = render_markdown(checked).partition("<details><summary>Release notes: 500 added, 1 removed<")[2]
    assert "- `pkg.new7`\n- … and 492 more" in folded
    assert "- `@octocat` &lt;b&gt;" in folded


def test_release_notes_give_way_to_findings_in_a_full_comment():
    findings = [finding(f"pkg.m{n}", severity="warning") for n in range(50)]
    notes = tuple(ReleaseNote(section="added", area="API", text=f"{n}" * 200) for n in range(8))
    plain = render_markdown(report(result(*findings)))
    assert render_markdown(report(result(*findings, release_notes=notes)), limit=len(plain) + 100) == plain
