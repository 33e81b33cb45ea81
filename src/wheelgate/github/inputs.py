"""The action's inputs. They are validated late, so that a bad input can be reported in the comment."""

import os
from typing import Literal, cast, get_args

from wheelgate.dates import parse_moment
from wheelgate.engine.run import DEFAULT_CANDIDATE, Request
from wheelgate.errors import SourceError, WheelgateError
from wheelgate.github.workspace import container_path
from wheelgate.model import FailOn
from wheelgate.policy.schema import IfNoBaseline
from wheelgate.redaction import remember_secret
from wheelgate.settings import Profile
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.parse_source import parse_source

CommentMode = Literal["always", "on-failure", "never"]

# The defaults in action.yml apply neither to an input that is set to nothing, nor to a `docker://` step.
DEFAULTS = {
    "candidate": DEFAULT_CANDIDATE,
    "baseline": "",
    "base": "",
    "if-no-base": "fail",
    "before": "",
    "index-url": "",
    "index-username": "",
    "index-password": "",
    "policy": "",
    "policy-ref": "",
    "profile": "",
    "fail-on": "",
    "if-no-baseline": "",
    "comment": "always",
    "comment-key": "",
    "pr-number": "",
    "github-token": "",
    "reports": "",
    "expect-reports": "",
    "probe-report": "",
    "report-dir": "wheelgate-report",
}
_CHOICES = {
    "profile": get_args(Profile),
    "fail-on": get_args(FailOn),
    "if-no-baseline": get_args(IfNoBaseline),
    "if-no-base": get_args(IfNoBaseline),
    "comment": get_args(CommentMode),
}
_NUMBERS = ("pr-number", "expect-reports")


def _given(name: str) -> str:
    """The runner keeps the hyphens in a variable's name, and the host action writes underscores."""
    variable = f"INPUT_{name.upper()}"
    return os.environ.get(variable, os.environ.get(variable.replace("-", "_"), ""))


class Inputs:
    def __init__(self) -> None:
        self._values = {name: _given(name).strip() or default for name, default in DEFAULTS.items()}
        # The runner masks secrets in the log and the summary, but not in comments or files.
        remember_secret(self.text("github-token"))
        remember_secret(self.text("index-password"))

    def validate(self) -> None:
        for name, choices in _CHOICES.items():
            if self.text(name) and self._choice(name) is None:
                raise WheelgateError(
                    f"the input {name} is one of {', '.join(choices)}, not {self.text(name)!r}"
                )
        for name in _NUMBERS:
            if self.text(name) and self.number(name) is None:
                raise WheelgateError(f"the input {name} is a whole number, not {self.text(name)!r}")
        if self.text("probe-report") and self.text("reports"):
            raise WheelgateError(
                "the input probe-report joins a check of wheels, so it cannot go with reports"
            )
        if self.text("expect-reports") and not self.text("reports"):
            raise WheelgateError("the input expect-reports needs reports, which names the files to merge")

    def text(self, name: str) -> str | None:
        return self._values[name] or None

    def source(self, name: str) -> str | None:
        return container_path(self._values[name]) or None

    def sources(self, name: str) -> list[str]:
        return [container_path(line.strip()) for line in self._values[name].splitlines() if line.strip()]

    def number(self, name: str) -> int | None:
        digits = self._values[name].removeprefix("#")
        return int(digits) if digits.isdecimal() and len(digits) < 19 else None

    @property
    def fail_on(self) -> FailOn | None:
        return cast(FailOn | None, self._choice("fail-on"))

    @property
    def comment(self) -> CommentMode:
        # With a misspelled mode, an existing comment is still updated.
        return cast(CommentMode, self._choice("comment") or "on-failure")

    @property
    def lacks_base(self) -> bool:
        """Whether `base` names files that are not there, and the check is to go on without them."""
        if (base := self.source("base")) and self._choice("if-no-base") == "pass":
            try:
                parse_source(base)
            except SourceError:
                return True
        return False

    def request(self, *, lacks_secrets: bool = False) -> Request:
        try:
            before = parse_moment(text) if (text := self.text("before")) else None
        except ValueError as error:
            raise WheelgateError(f"the input before: {error}") from error
        return Request(
            candidates=self.sources("candidate"),
            baseline=self.source("baseline"),
            base=None if self.lacks_base else self.source("base"),
            fail_on=self.fail_on,
            if_no_baseline=cast(IfNoBaseline | None, self._choice("if-no-baseline")),
            profile=cast(Profile | None, self._choice("profile")),
            probe_reports=self.sources("probe-report"),
            sources=SourceOptions(
                index_url=self.text("index-url"),
                index_username=self.text("index-username"),
                index_password=self.text("index-password"),
                github_token=self.text("github-token"),
                before=before,
                lacks_secrets=lacks_secrets,
            ),
        )

    def _choice(self, name: str) -> str | None:
        spelled = self._values[name].lower().replace("_", "-")
        return spelled if spelled in _CHOICES[name] else None
