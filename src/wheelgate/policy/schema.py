"""The policy: the rules' settings, plus what decides the baseline and the verdict."""

from datetime import date
from typing import Literal

from msgspec import field

from wheelgate.model import FailOn, Level
from wheelgate.settings import Section, Settings

IfNoBaseline = Literal["fail", "pass"]


class Waiver(Section, frozen=True, kw_only=True):
    """Lets intended findings through. `rule`, `subject` and `project` are globs; `expires` is the last day."""

    rule: str
    subject: str = "**"
    reason: str
    project: str | None = None
    fingerprint: str | None = None
    expires: date | None = None


class Policy(Settings, frozen=True):
    """A wheelgate policy. Every key is optional."""

    baseline: str | dict[str, str] | None = None
    dependents: tuple[str, ...] = ()
    fail_on: FailOn = "error"
    if_no_baseline: IfNoBaseline = "fail"
    labels: bool = True
    rules: dict[str, Level] = field(default_factory=dict)
    waivers: tuple[Waiver, ...] = ()
