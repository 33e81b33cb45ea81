import re
from datetime import UTC, datetime
from functools import cache
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.reports import finding, report, result, wheel_info
from wheelgate.model import AppliedWaiver, ReleaseNote, StaleWaiver
from wheelgate.policy.verdict import could_not_check
from wheelgate.report.markdown import render_markdown
from wheelgate.report.text import render_text

HOSTILE = [
    "@octocat",
    "#12",
    "GH-12",
    "[a](b)",
    "![a](b)",
    "<img src=x>",
    "</details>",
    "<!--",
    "https://example.com/x",
    "www.example.com",
    "**",
    "_",
    "~~",
    "`",
    "``",
    "```",
    "\\",
    "&amp;",
    "&#64;",
    "# ",
    "- ",
    "1. ",
    "> ",
    "---",
    "| a |",
    "\n",
    "\r",
    "\n\n    ",
    "\x1b[2J",
    "\u202e",
    "::error::x",
    "##[error]x",
    " ",
    "a",
]
hostile_text = st.lists(st.sampled_from(HOSTILE), min_size=1, max_size=6).map("".join).filter(str.strip)


class Page(HTMLParser):
    """The elements of rendered Markdown, code spans aside, and the text outside code."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.prose, self._in_code = [], "", False
        self.feed(MarkdownIt("gfm-like", {"linkify": False}).render(markdown))

    def handle_starttag(self, tag, attrs):
        self._in_code = tag == "code"
        self.tags += [] if self._in_code else [tag]

    def handle_endtag(self, tag):
        self._in_code = False

    def handle_data(self, data):
        self.prose += " " if self._in_code else data

    def handle_comment(self, data):
        self.tags.append("comment")


def report_full_of(text):
    texts = dict.fromkeys(("fingerprint", "message", "effect", "fix", "path"), text)
    waived = finding(text, text, status="waived", waiver=AppliedWaiver(reason=text), **texts)
    comparison = result(
        finding(text, text, details=(text,), line=1, **texts),
        finding(text, text, "warning", line=1, **texts),
        waived,
        *(finding(f"{n}{text}", text, line=1, cause=text, **texts) for n in range(2)),
        release_notes=(ReleaseNote(section="added", area=text, text=text),),
        candidate=wheel_info(text, text),
        baseline_reason=text,
    )
    stale = (StaleWaiver(state="unused", rule=text, subject=text),)
    return report(comparison, error=text, notes=(text,), policy=text, stale_waivers=stale)


@cache
def plain_tags():
    return Page(render_markdown(report_full_of("plain"), label_hint=True, title="plain")).tags


@given(hostile_text)
def test_text_adds_no_markup_mention_or_link(text):
    page = Page(render_markdown(report_full_of(text), label_hint=True, title=text))

    assert page.tags == plain_tags()
    assert not re.search(r"@|#\d|GH-\d|://|www\.", page.prose)


@given(hostile_text)
@pytest.mark.parametrize("render", [render_markdown, render_text, lambda each: render_text(each, width=20)])
def test_text_gives_no_command_to_a_runner_or_terminal(render, text):
    output = render(report_full_of(text))

    assert not re.search(r"^\s*::|##\[|[\x1b\r\u202e]", output, re.MULTILINE)


@pytest.mark.parametrize("text", [each for each in HOSTILE if each.strip()])
def test_text_adds_no_markup_to_the_overview_or_a_folded_cause(text):
    def tags(text):
        findings = [finding(f"{text}{n}", cause=text * (n < 4), severity="warning") for n in range(10)]
        return Page(render_markdown(report(result(*findings, finding(text, text, message=text))))).tags

    assert tags(text) == tags("plain")


def test_errors_lead_and_details_of_the_rest_are_folded():
    text = render_markdown(
        report(
            result(
                finding("pkg.b", "name-removed", "warning"),
                finding("pkg.a"),
                finding("c", status="inherited"),
            )
        ),
        label_hint=True,
        run_url="https://example.com/run",
    )

    shown, _, folded = text.partition("<details>")
    assert shown.startswith("### ❌ wheelgate failed: 1 error, 1 warning, 1 inherited\n\n`pkg 1.0` → `1.1`")
    for part in ("`pkg.a` is gone.", "Imports of it fail.", "Put it back.", "wheelgate:allow:module-removed"):
        assert part in shown
    assert "subject: pkg.a" in shown
    assert shown.index("subject: pkg.a") < shown.index("**1 warning, `name-removed`:** `pkg.b` is gone.")
    assert shown.count("Put it back.") == 1
    for part in ("pkg.b", "inherited from the target branch", "(https://example.com/run)"):
        assert part in folded


def test_a_pass_is_a_few_lines_and_says_what_the_baseline_was():
    baseline = wheel_info(
        version="1.0", published=datetime(2025, 9, 25, tzinfo=UTC), age_days=2, verified=True
    )

    text = render_markdown(report(result(baseline=baseline, baseline_reason="the last nightly")))

    assert len([line for line in text.splitlines() if line]) <= 5
    assert "Baseline: the last nightly; published 2025-09-25, 2 days ago; digest verified." in text


def test_could_not_check_says_so():
    assert "could not check\n\nthe index is down" in render_markdown(could_not_check("the index is down"))


@pytest.mark.parametrize("render", [render_markdown, render_text])
def test_a_finding_of_many_wheels_shows_once(render):
    tags = [f"cp31{n}-abi3-win32" for n in range(5)]
    results = [result(finding(), *([finding("pkg.odd")] if tag == tags[0] else []), tag=tag) for tag in tags]

    text = render(report(*results, result(finding("other.gone"), name="other")))

    assert text.count("`pkg.gone` is gone. (in `pkg`)") == 1
    assert "`pkg.odd` is gone. (in `pkg`, `cp310-abi3-win32`)" in text
    assert "(5 wheels)" in text
    assert "3 errors" in text


@pytest.mark.parametrize("limit", [60_000, 5000, 300])
def test_never_over_the_limit(limit):
    findings = [
        finding(f"pkg.m{n}", f"rule-{n % 7}", message="é" * 900, details=("x",) * 30) for n in range(900)
    ]

    text = render_markdown(report(result(*findings)), limit=limit)

    assert len(text.encode()) <= limit
    assert "900 errors" in text
    assert text.count("<details>") == text.count("</details>")
    assert "more" in text or "too long" in text
