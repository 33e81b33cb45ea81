"""The action's inputs. Nothing is refused until it is used, so that a bad input can still be reported."""

import os
from collections.abc import Mapping
from datetime import datetime
from typing import Literal, cast, get_args

from wheelgate.dates import parse_moment
from wheelgate.errors import WheelgateError
from wheelgate.model import FailOn
from wheelgate.policy.schema import IfNoBaseline

CommentMode = Literal["always", "on-failure", "never"]

# An input that is set to nothing suppresses the default in action.yml, so the defaults are here too.
DEFAULTS = {
    "candidate": "dist/*.whl",
    "baseline": "",
    "base": "",
    "before": "",
    "index-url": "",
    "index-username": "",
    "index-password": "",
    "policy": "",
    "policy-ref": "",
    "fail-on": "",
    "if-no-baseline": "",
    "comment": "always",
    "comment-key": "",
    "pr-number": "",
    "github-token": "",
    "reports": "",
    "expect-reports": "",
    "report-dir": "wheelgate-report",
}
_CHOICES = {
    "fail-on": get_args(FailOn),
    "if-no-baseline": get_args(IfNoBaseline),
    "comment": get_args(CommentMode),
}
_NUMBERS = ("pr-number", "expect-reports")


class Inputs:
    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        self._values = {
            name: environment.get(f"INPUT_{name.upper()}", "").strip() or default
            for name, default in DEFAULTS.items()
        }

    def validate(self) -> None:
        for name, choices in _CHOICES.items():
            if self.text(name) and self._choice(name) is None:
                raise WheelgateError(
                    f"the input {name} is one of {', '.join(choices)}, not {self.text(name)!r}"
                )
        for name in _NUMBERS:
            if self.text(name) and self.number(name) is None:
                raise WheelgateError(f"the input {name} is a whole number, not {self.text(name)!r}")
        if self.text("expect-reports") and not self.text("reports"):
            raise WheelgateError("the input expect-reports needs reports, which names the files to merge")

    def text(self, name: str) -> str | None:
        return self._values[name] or None

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self._values[name].splitlines() if line.strip()]

    def number(self, name: str) -> int | None:
        digits = self._values[name].removeprefix("#")
        return int(digits) if digits.isdecimal() and len(digits) < 19 else None

    @property
    def fail_on(self) -> FailOn | None:
        return cast(FailOn | None, self._choice("fail-on"))

    @property
    def if_no_baseline(self) -> IfNoBaseline | None:
        return cast(IfNoBaseline | None, self._choice("if-no-baseline"))

    @property
    def comment(self) -> CommentMode:
        # A misspelled mode starts no comment on a pass, and still takes back an old pass.
        return cast(CommentMode, self._choice("comment") or "on-failure")

    @property
    def before(self) -> datetime | None:
        try:
            return parse_moment(text) if (text := self.text("before")) else None
        except ValueError as error:
            raise WheelgateError(f"the input before: {error}") from error

    def _choice(self, name: str) -> str | None:
        spelled = self._values[name].lower().replace("_", "-")
        return spelled if spelled in _CHOICES[name] else None
