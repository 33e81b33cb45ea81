"""What the API rules yield for two small wheels, before any policy."""

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.rules.registry import all_rules


def violations(folder, old, new, versions=("2.4.0", "2.5.0"), policy=None):
    """By subject."""
    wheels = [
        WheelSpec(files, version=version).write(folder)
        for files, version in zip((old, new), versions, strict=True)
    ]
    rules = [each for each in all_rules().values() if ".checks.api." in each.check.__module__]
    with compared(*wheels, policy) as comparison:
        return {found.subject: found for each in rules for found in each.check(comparison)}
