"""The folder of report files that a run leaves for later steps."""

from collections.abc import Sequence
from pathlib import Path

from wheelgate.atomic import write_atomically
from wheelgate.diff.model import WheelDiff
from wheelgate.errors import WheelgateError
from wheelgate.github.workspace import chown_to_runner, escapes_workspace
from wheelgate.model import Report
from wheelgate.plaintext import encodable
from wheelgate.report.html import render_html
from wheelgate.report.json import render_json
from wheelgate.report.locations import RepositoryFiles
from wheelgate.report.markdown import render_markdown
from wheelgate.report.sarif import render_sarif

_NAMES = ("report.md", "report.sarif", "report.html", "report.json")
_MAX_MARKDOWN_BYTES = 10_000_000


def clear_reports(folder: Path) -> None:
    """So that a crash leaves no earlier report behind, and no committed symlink is written through."""
    if escapes_workspace(folder):
        raise WheelgateError(f"the report-dir {folder} is a link to somewhere outside the workspace")
    try:
        for name in _NAMES:
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise WheelgateError(f"cannot use {folder} as the report-dir: {error.strerror}") from error


def write_reports(folder: Path, report: Report, diffs: Sequence[WheelDiff], files: RepositoryFiles) -> None:
    clear_reports(folder)
    texts = (
        render_markdown(report, limit=_MAX_MARKDOWN_BYTES),
        render_sarif(report, files.locate),
        render_html(report, diffs),
        render_json(report),
    )
    new_folders = [each for each in (folder, *folder.parents) if not each.exists()]
    try:
        # The JSON, which other jobs act on, goes last: it is there only if all went well.
        for name, text in zip(_NAMES, texts, strict=True):
            write_atomically(folder / name, encodable(text).encode())
            chown_to_runner(folder / name)
    finally:
        for each in new_folders:
            chown_to_runner(each)
