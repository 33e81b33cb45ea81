"""Compares two wheel files, with a policy given as plain data."""

from contextlib import ExitStack, closing, contextmanager

import msgspec

from wheelgate.engine.runner import run_rules
from wheelgate.policy.schema import Policy
from wheelgate.rules.comparison import Comparison
from wheelgate.settings import Settings
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.contents import Contents


@contextmanager
def compared(old_path, new_path, policy=None):
    """The policy's `dependents` are WheelSpecs."""
    policy = dict(policy or {})
    paths = [
        old_path,
        new_path,
        *(each.write(new_path.parent / "users") for each in policy.pop("dependents", ())),
    ]
    with ExitStack() as cleanup:
        old, new, *dependents = (cleanup.enter_context(closing(Wheel.open(each))) for each in paths)
        comparison = Comparison(old, new, msgspec.convert(policy, Policy))
        comparison.dependents = [Contents(each, Settings(), comparison.new.cache) for each in dependents]
        yield comparison


def findings_between(old_path, new_path, policy=None):
    with compared(old_path, new_path, policy) as comparison:
        return run_rules(comparison, comparison.settings.rules)
