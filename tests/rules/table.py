"""The rows of the before/after tables in `cases/`. A side is a WheelSpec, or just its files."""

from dataclasses import dataclass

from tests.support.wheels import WheelSpec


@dataclass(frozen=True)
class Case:
    rule: str
    title: str
    old: WheelSpec
    new: WheelSpec
    subjects: tuple = ()
    severity: str | None = None
    says: tuple = ()
    policy: dict | None = None


def fires(rule, title, old, new, subject, *more_subjects, severity=None, says=(), policy=None):
    """The rule reports exactly these subjects, in this order, at its default severity unless told."""
    says = (says,) if isinstance(says, str) else tuple(says)
    return Case(rule, title, _spec(old), _spec(new), (subject, *more_subjects), severity, says, policy)


def quiet(rule, title, old, new, policy=None):
    return Case(rule, title, _spec(old), _spec(new), policy=policy)


def _spec(side):
    return WheelSpec(side) if isinstance(side, dict) else side
