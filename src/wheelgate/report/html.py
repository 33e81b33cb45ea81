"""The report, or a diff alone, as one HTML file that needs no network."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import jinja2

from wheelgate.diff.model import WheelDiff
from wheelgate.model import Report
from wheelgate.plaintext import byte_size, count
from wheelgate.report import diff_phrases, phrases
from wheelgate.report.grouping import SharedFinding, by_rule, sections_of
from wheelgate.report.html_diff import DiffView, views_of
from wheelgate.report.html_overview import bars_of, tree_of


class _Item(NamedTuple):
    """A finding on the page. `link` is the anchor of its hunk, if the page has that."""

    shared: SharedFinding
    anchor: str
    link: str


def render_html(report: Report, diffs: Sequence[WheelDiff] = ()) -> str:
    """Findings link to those of `diffs` that are about their wheel."""
    views = views_of(diffs, {finding.path for finding in report.findings if finding.path})
    sections = sections_of(report)
    items = _Linker(views)
    blocking = [shared.finding for shared in sections.leading if shared.blocking]
    return _page(
        "report.html",
        views,
        report=report,
        sections={
            name: [list(items.linked(group)) for group in by_rule(findings)]
            for name, findings in sections._asdict().items()
        },
        waivers=phrases.waiver_snippet(report, blocking)[1] if blocking else [],
    )


def render_diff_html(diff: WheelDiff) -> str:
    return _page("diff.html", views_of([diff]))


class _Linker:
    def __init__(self, views: list[DiffView]) -> None:
        self._views = views
        self._count = 0

    def linked(self, findings: list[SharedFinding]) -> Iterator[_Item]:
        for shared in findings:
            self._count += 1
            anchor = f"finding-{self._count}"
            wheels = {wheel.filename for wheel in shared.wheels}
            path = shared.finding.path
            places = (view.file_at(path) for view in self._views if path and view.diff.new.filename in wheels)
            if file := next(filter(None, places), None):
                file.findings.append((anchor, shared.finding))
            yield _Item(shared, anchor, file.link(shared.finding) if file else "")


def _page(template: str, views: list[DiffView], **context: object) -> str:
    style = "".join(map(_asset, ("page.css", "findings.css", "changes.css")))
    script = _asset("page.js")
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
        bars_of=bars_of,
        tree_of=tree_of,
    )
    return environment
