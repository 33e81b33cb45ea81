"""Merges saved reports into one verdict. A part that is missing or broken never merges into a pass."""

import glob
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from wheelgate.errors import WheelgateError
from wheelgate.model import FailOn, Report, StaleWaiver
from wheelgate.plaintext import count, encodable
from wheelgate.policy.verdict import could_not_check, judged
from wheelgate.report.json import load_report
from wheelgate.report.masking import without_secrets
from wheelgate.report.not_run import noting_what_was_not_run

MAX_REPORTS = 1000


def merge_files(
    patterns: Sequence[str],
    *,
    expect: int | None = None,
    fail_on: FailOn | None = None,
    output: Path | None = None,
) -> Report:
    """`patterns` are files, folders or globs. Without `fail_on`, each report keeps its own.

    `output` is where the result will go. What lies there never counts towards `expect`, nor does an
    earlier merge among jobs' reports.
    """
    paths, problems = find_reports(patterns, output)
    reports, counted = [], {path for path in paths if not _is_same_file(path, output)}
    merges = set()
    for path in paths[:MAX_REPORTS]:
        try:
            reports.append(_validated(load_report(path), path))
            merges |= {path} if reports[-1].merged else set()
        except WheelgateError as error:
            problems.append(str(error))
    if len(paths) > MAX_REPORTS:
        problems.append(f"more than the limit of {MAX_REPORTS:,} reports")
    arrived = len(counted - merges or counted)
    if expect is not None and arrived < expect:
        problems.insert(
            0, f"expected {count(expect, 'report')} but found {arrived}; a job crashed or did not run"
        )
    report = merge([*reports, *(could_not_check(encodable(problem)) for problem in problems)], fail_on)
    report = noting_what_was_not_run(report) if len(reports) > 1 else report
    return without_secrets(replace(report, merged=output is not None))


def merge(reports: Sequence[Report], fail_on: FailOn | None = None) -> Report:
    if not reports:
        return could_not_check("no reports to merge")
    checked = [report for report in reports if report.comparisons]
    common = fail_on or (checked or reports)[0].fail_on
    comparisons = [
        replace(each, fail_on=None if fail_on or own == common else own)
        for report in checked
        for each in report.comparisons
        for own in [each.fail_on or report.fail_on]
    ]
    return judged(
        Report(
            verdict="error",
            comparisons=tuple(comparisons),
            error="; ".join(dict.fromkeys(report.error for report in reports if report.error)) or None,
            fail_on=common,
            policy=next((report.policy for report in reports if report.policy), None),
            waiver_folder=next((report.waiver_folder for report in reports if report.waiver_folder), None),
            stale_waivers=_stale_in_all(checked),
            notes=tuple(dict.fromkeys(note for report in reports for note in report.notes)),
        )
    )


def find_reports(patterns: Sequence[str], output: Path | None = None) -> tuple[list[Path], list[str]]:
    """A folder or glob does not yield what an earlier merge wrote to `output`."""
    found: dict[Path, Path] = {}
    problems = []
    for pattern in patterns:
        matched = [pattern] if Path(pattern).exists() else sorted(glob.glob(pattern, recursive=True))
        paths = [
            path
            for each in map(Path, matched)
            for path in (sorted(each.rglob("*.json")) if each.is_dir() else [each])
            if path == Path(pattern) or not (_is_same_file(path, output) and _is_earlier_output(path))
        ]
        if not paths:
            problems.append(f"no report at {pattern}")
        for path in paths:
            found.setdefault(path.resolve(), path)
    return list(found.values()), problems


def _is_same_file(path: Path, other: Path | None) -> bool:
    return other is not None and path.resolve() == other.resolve()


def _is_earlier_output(path: Path) -> bool:
    """Anything but a job's own report, which is merged before it is written over."""
    try:
        return load_report(path).merged
    except WheelgateError:
        return True


def _validated(report: Report, path: Path) -> Report:
    """Refuses a report whose failure would be lost when its verdict is recomputed from the findings."""
    if report.verdict == "error":
        return replace(report, error=report.error or f"{path} could not check, and gives no cause")
    if not report.comparisons:
        raise WheelgateError(f"{path} holds no comparison")
    if report.verdict == "fail" and judged(report).verdict == "pass":
        if judged(stricter := replace(report, fail_on="warning")).verdict == "pass":
            raise WheelgateError(f"{path} says fail, but holds no finding that blocks")
        return stricter
    return report


def _stale_in_all(reports: Sequence[Report]) -> tuple[StaleWaiver, ...]:
    """A waiver that one platform's wheel needs is in use."""
    mentioned = dict.fromkeys(waiver for report in reports for waiver in report.stale_waivers)
    everywhere = set(mentioned).intersection(*(report.stale_waivers for report in reports))
    return tuple(waiver for waiver in mentioned if waiver.state == "expired" or waiver in everywhere)
