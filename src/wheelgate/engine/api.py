"""`wheelgate.check`."""

import os
from collections.abc import Iterable
from datetime import date
from typing import get_args

from wheelgate.dates import parse_moment
from wheelgate.engine.run import Request, run_check
from wheelgate.errors import WheelgateError, cause_of
from wheelgate.model import FailOn, Report
from wheelgate.policy.loading import load_policy
from wheelgate.policy.schema import IfNoBaseline
from wheelgate.settings import Profile
from wheelgate.sources.options import SourceOptions

StrPath = str | os.PathLike[str]


def check(
    candidates: StrPath | Iterable[StrPath],
    baseline: StrPath | None = None,
    *,
    base: StrPath | None = None,
    before: str | date | None = None,
    index_url: str | None = None,
    policy: StrPath | None = None,
    fail_on: FailOn | None = None,
    if_no_baseline: IfNoBaseline | None = None,
    profile: Profile | None = None,
) -> Report:
    """Do what `wheelgate check` does, and return the report.

    Raises WheelgateError where the command would exit 2.
    """
    for name, value, kind in (
        ("fail_on", fail_on, FailOn),
        ("if_no_baseline", if_no_baseline, IfNoBaseline),
        ("profile", profile, Profile),
    ):
        if value is not None and value not in get_args(kind):
            raise WheelgateError(f"{name} is one of {', '.join(get_args(kind))}, not {value!r}")
    try:
        moment = parse_moment(str(before)) if before else None
    except ValueError as error:
        raise WheelgateError(f"before: {error}") from error
    sources = [candidates] if isinstance(candidates, str | os.PathLike) else candidates
    request = Request(
        candidates=[os.fspath(source) for source in sources],
        baseline=_as_text(baseline),
        base=_as_text(base),
        fail_on=fail_on,
        if_no_baseline=if_no_baseline,
        profile=profile,
        sources=SourceOptions(index_url=index_url, before=moment, may_build=True),
    )
    try:
        report = run_check(request, load_policy(_as_text(policy)))
    except OSError as error:
        raise WheelgateError(cause_of(error)) from error
    if report.error:
        raise WheelgateError(report.error)
    return report


def _as_text(path: StrPath | None) -> str | None:
    return None if path is None else os.fspath(path)
