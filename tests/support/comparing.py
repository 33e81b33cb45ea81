"""Compares two wheel files, with a policy given as plain data."""

from contextlib import closing, contextmanager

import msgspec

from wheelgate.engine.runner import run_rules
from wheelgate.policy.schema import Policy
from wheelgate.rules.comparison import Comparison
from wheelgate.wheel.archive import Wheel


@contextmanager
def compared(old_path, new_path, policy=None):
    with closing(Wheel.open(old_path)) as old, closing(Wheel.open(new_path)) as new:
        yield Comparison(old, new, msgspec.convert(policy or {}, Policy))


def findings_between(old_path, new_path, policy=None):
    with compared(old_path, new_path, policy) as comparison:
        return run_rules(comparison, comparison.settings.rules)
