"""The report, or a diff alone, as one HTML file that needs no network."""

import base64
import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import jinja2

from wheelgate.diff.model import WheelDiff
from wheelgate.model import Report
from wheelgate.plaintext import byte_size, count, some_of
from wheelgate.policy.remedies import is_defect
from wheelgate.report import diff_phrases, phrases, waiving
from wheelgate.report.grouping import (
    Sections,
    SharedFinding,
    blocking_findings,
    findings_in,
    sections_of,
)
from wheelgate.report.html_diff import DiffView, views_of
from wheelgate.report.html_overview import bars_of, tree_of
from wheelgate.report.releases import MAX_AT_TOP, counted, releases_of, title_of

_MORE = re.compile(r"(and [\d,]+ more)")


class _Links(NamedTuple):
    """A finding's anchor, and those of its file, its line and its wheel's chart if the page has them."""

    anchor: str
    file: str
    change: str
    chart: str


def render_html(report: Report, diffs: Sequence[WheelDiff] = ()) -> str:
    """Findings link to those of `diffs` that are about their wheel."""
    views = views_of(diffs, {finding.path for finding in report.findings if finding.path})
    sections = sections_of(report)
    links = _links(sections, views)
    blocking = blocking_findings(report)
    return _page(
        "report.html",
        views,
        report=report,
        releases=releases_of(report),
        sections=sections,
        links=links,
        fix_first=waiving.fix_first(blocking),
        broken=[links[shared].anchor for shared in blocking if is_defect(shared.finding)],
        snippets=waiving.snippets(report, waiving.waivable(report, blocking)),
        cleared_by=_cleared_by(links),
    )


def render_diff_html(diff: WheelDiff) -> str:
    return _page("diff.html", views_of([diff]))


def _links(sections: Sections, views: list[DiffView]) -> dict[SharedFinding, _Links]:
    """Also tells each file of its findings."""
    links = {}
    items = (item for group in sections.groups for item in group.items)
    for number, shared in enumerate(findings_in(items), 1):
        anchor, path = f"finding-{number}", shared.finding.path
        wheels = {wheel.filename for wheel in shared.wheels}
        own = [view for view in views if view.diff.new.filename in wheels]
        chart = f"{own[0].anchor}-sizes" if own and shared.finding.rule == "size-grew" else ""
        if file := next(filter(None, (view.file_at(path) for view in own if path)), None):
            file.findings.append((anchor, shared.finding))
            links[shared] = _Links(anchor, file.anchor, file.link(shared.finding), chart)
        else:
            links[shared] = _Links(anchor, "", "", chart)
    return links


def _cleared_by(links: dict[SharedFinding, _Links]) -> Callable[[Iterable[SharedFinding]], str]:
    """Gives the anchors of some findings and of those that follow from them, with which their waivers show."""
    anchors: dict[tuple[str, str], list[str]] = {}
    for shared, link in links.items():
        for fingerprint in (shared.finding.fingerprint, *shared.finding.follows):
            anchors.setdefault((shared.project, fingerprint), []).append(link.anchor)
    return lambda some: " ".join(" ".join(anchors[each.project, each.finding.fingerprint]) for each in some)


def _page(template: str, views: list[DiffView], **context: object) -> str:
    style = "".join(map(_asset, ("page.css", "findings.css", "changes.css")))
    script = "".join(map(_asset, ("filter.js", "place.js", "page.js")))
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    page = (
        _environment()
        .get_template(template)
        .render(views=views, style=style, script=script, policy=policy, **context)
    )
    # The page may go to an Actions log, where the runner obeys this anywhere in a line.
    return page.replace("##[", "##&#91;")


def _asset(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _finalize(value: object) -> object:
    """Autoescaping leaves control characters alone. Markup, a subclass of str, is already safe."""
    return diff_phrases.visible(value) if type(value) is str and not value.isprintable() else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        phrases=phrases,
        diff_phrases=diff_phrases,
        byte_size=byte_size,
        count=count,
        some_of=some_of,
        split_at_more=_MORE.split,
        is_defect=is_defect,
        findings_in=findings_in,
        MAX_AT_TOP=MAX_AT_TOP,
        counted_releases=counted,
        title_of=title_of,
        bars_of=bars_of,
        tree_of=tree_of,
    )
    return environment
