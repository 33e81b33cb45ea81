"""The action's inputs. Nothing is refused until it is used, so that a bad input can still be reported."""

import os
from typing import Literal, cast, get_args

from wheelgate.dates import parse_moment
from wheelgate.errors import WheelgateError
from wheelgate.gate.run import Request
from wheelgate.github.workspace import local
from wheelgate.model import FailOn
from wheelgate.plaintext import encodable, redact
from wheelgate.policy.schema import IfNoBaseline
from wheelgate.sources.options import SourceOptions

CommentMode = Literal["always", "on-failure", "never"]

# Those in action.yml apply neither to an input that is set to nothing, nor to a `docker://` step.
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
# Blanking out a shorter one would garble ordinary words.
_SHORTEST_SECRET = 6


class Inputs:
    def __init__(self) -> None:
        self._values = {
            name: os.environ.get(f"INPUT_{name.upper()}", "").strip() or default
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

    def source(self, name: str) -> str | None:
        return local(self._values[name]) or None

    def sources(self, name: str) -> list[str]:
        return [local(line.strip()) for line in self._values[name].splitlines() if line.strip()]

    def number(self, name: str) -> int | None:
        digits = self._values[name].removeprefix("#")
        return int(digits) if digits.isdecimal() and len(digits) < 19 else None

    @property
    def fail_on(self) -> FailOn | None:
        return cast(FailOn | None, self._choice("fail-on"))

    @property
    def comment(self) -> CommentMode:
        # A misspelled mode starts no comment on a pass, and still takes back an old pass.
        return cast(CommentMode, self._choice("comment") or "on-failure")

    def request(self) -> Request:
        try:
            before = parse_moment(text) if (text := self.text("before")) else None
        except ValueError as error:
            raise WheelgateError(f"the input before: {error}") from error
        return Request(
            candidates=self.sources("candidate"),
            baseline=self.source("baseline"),
            base=self.source("base"),
            fail_on=self.fail_on,
            if_no_baseline=cast(IfNoBaseline | None, self._choice("if-no-baseline")),
            sources=SourceOptions(
                index_url=self.text("index-url"),
                index_username=self.text("index-username"),
                index_password=self.text("index-password"),
                github_token=self.text("github-token"),
                before=before,
            ),
        )

    def without_secrets(self, text: str) -> str:
        """The runner masks secrets in the log and the summary, but not in comments or files."""
        variables = map(os.environ.get, ("GITHUB_TOKEN", "GH_TOKEN"))
        text = redact(text)
        for secret in (self.text("github-token"), self.text("index-password"), *variables):
            if secret and len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "***")
        return encodable(text)

    def _choice(self, name: str) -> str | None:
        spelled = self._values[name].lower().replace("_", "-")
        return spelled if spelled in _CHOICES[name] else None
