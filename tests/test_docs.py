"""The manual's links lead somewhere, and the product takes its commands and policies."""

import re
import shlex
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

from wheelgate.cli.main import COMMANDS, build_parser
from wheelgate.policy.loading import load_policy

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
# A command ends at a comment, a pipe, a redirection or the end of a substitution.
COMMAND = re.compile(r"(?:^|^\$ |\()wheelgate ([^\n#|>)]*)", re.MULTILINE)


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = (text.content for opening, text in pairwise(tokens_of(page)) if opening.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def blocks(*languages):
    fences = (token for page in PAGES for token in tokens_of(page) if token.type == "fence")
    return [fence.content for fence in fences if fence.info in languages]


def is_policy(text):
    """The steps of a workflow are a list, and another tool's file starts with its name."""
    return isinstance(yaml.safe_load(text), dict) and not text.startswith("# .")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    html = MarkdownIt().enable("table").render(page.read_text(encoding="utf-8"))
    for link in re.findall(r'(?:href|src)="([^":]+)"', html):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")

    assert [page for page in PAGES[1:] if f"]({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_commands_parse():
    parser = build_parser(list(COMMANDS))
    commands = [each for text in blocks("sh", "console") for each in COMMAND.findall(text)]

    assert {parser.parse_args(shlex.split(each)).command for each in commands} == set(COMMANDS)


def test_policies_load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    policies = [text for text in blocks("yaml") if is_policy(text)]

    assert policies
    for text in policies:
        Path("wheelgate.yml").write_text(text, encoding="utf-8")
        assert load_policy().path == "wheelgate.yml"
