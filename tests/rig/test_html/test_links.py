"""The ways to the size chart and to the rest of a shortened list, in headless Chromium."""

import re

import pytest

from tests.rig.test_html.looking import is_uncovered, shown_subjects, texts
from tests.support.diffing import diffed
from tests.support.reports import finding, report, result
from wheelgate.policy.remedies import DEFECTS
from wheelgate.report import phrases
from wheelgate.report.html import render_html

pytestmark = pytest.mark.rig

NAMES = [f"pkg.name{number}" for number in range(8)]
MORE = re.compile(r"and \d+ more")
with_and_without_script = pytest.mark.parametrize("script", [True, False], ids=["script", "no-script"])


def removals(**fields):
    return [finding(name, fingerprint=name, **fields) for name in NAMES]


@pytest.fixture
def opened_with(shown, tmp_path):
    def open_page(*findings, script=True):
        diff = diffed(tmp_path, {}, {f"folder{number}/a.txt": "a\n" * 30 for number in range(14)})
        return shown(render_html(report(result(*findings)), [diff]), java_script_enabled=script)

    return open_page


@with_and_without_script
def test_the_navigation_and_a_finding_about_size_lead_to_the_chart(opened_with, script):
    page = opened_with(*removals(), finding("pkg", "size-grew", "warning"), script=script)
    for place in (".masthead", "#tree", ".finding"):
        page.locator(place).get_by_role("link", name="Size").click()
        assert is_uncovered(page.get_by_role("heading", name="Size by folder")), place


def test_the_chart_is_reached_from_under_a_filter(opened_with):
    page = opened_with(*removals(), finding("pkg", "size-grew", "warning"))
    page.locator(".rules").get_by_role("link", name="size-grew").click()
    page.locator(".finding").get_by_role("link", name="Size").click()
    assert is_uncovered(page.get_by_role("heading", name="Size by folder"))


@with_and_without_script
def test_the_other_folders_of_the_chart_unfold(opened_with, script):
    page = opened_with(script=script)
    assert len(texts(page, ".chart th")) == 11
    page.get_by_text("other folders").click()
    assert {f"folder{number}/" for number in range(14)} <= set(texts(page, ".chart th"))


def test_the_rest_of_a_gist_is_a_link_to_all_its_findings(opened_with, monkeypatch):
    monkeypatch.setattr(phrases, "gist", lambda *_: "`a and 2 more`, `b` and 6 more.")
    page = opened_with(*removals(cause="A move."), finding("pkg.other", "extra-removed"))
    page.locator(".rules tr", has_text="module-removed").get_by_role("link", name=MORE).click()
    assert shown_subjects(page) == NAMES


@with_and_without_script
def test_the_rest_of_a_causes_subjects_looks_like_a_link_and_opens_it(opened_with, script):
    page = opened_with(*removals(cause="A move."), script=script)
    more, link = page.locator(".subjects").get_by_text(MORE), page.get_by_role("link", name="Changes").last
    colour = "(element) => getComputedStyle(element).color"
    assert more.evaluate(colour) == link.evaluate(colour)
    more.click()
    assert shown_subjects(page) == NAMES


@with_and_without_script
def test_a_finding_lists_all_that_it_follows_from(opened_with, script):
    page = opened_with(
        finding("1.1", "version-understated", follows=tuple(NAMES)), *removals(), script=script
    )
    follower = page.locator('.finding[data-subject="1.1"]')
    follower.get_by_text(MORE).click()
    assert follower.get_by_role("link").all_inner_texts() == NAMES
    follower.get_by_role("link").last.click()
    assert page.locator(":target").get_attribute("data-subject") == NAMES[-1]


def test_the_rest_of_what_to_fix_first_is_a_link(opened_with):
    page = opened_with(*removals(), *(finding(rule, rule) for rule in sorted(DEFECTS)))
    page.locator(".fix-first").get_by_role("link", name=MORE).click()
    assert shown_subjects(page) == sorted(DEFECTS)


def test_a_row_of_the_top_table_leads_to_all_that_shares_its_causes(opened_with):
    others = removals(rule="name-removed", cause="A move.")
    page = opened_with(
        finding(cause="A move."), *others, finding("pkg.alone", "name-removed", fingerprint="own")
    )
    page.locator(".rules").get_by_role("link", name="module-removed").click()
    page.locator(".shared-cause > summary").click()
    assert shown_subjects(page) == ["pkg.gone", *NAMES]
    assert page.inner_text("#waivers").count("subject:") == 9
