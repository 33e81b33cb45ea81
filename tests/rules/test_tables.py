import pkgutil
from importlib import import_module

import pytest

from tests.rules import cases
from tests.support.comparing import findings_between
from wheelgate.rules.registry import all_rules

ALL_CASES = [
    case
    for family in pkgutil.iter_modules(cases.__path__)
    for case in import_module(f"{cases.__name__}.{family.name}").CASES
]
# The others take an install, and run in tests/probe.
CASES = [case for case in ALL_CASES if not all_rules()[case.rule].needs_probe]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.rule}: {case.title}")
def test_case(case, tmp_path):
    old, new = case.old.write(tmp_path / "old"), case.new.write(tmp_path / "new")

    found = [finding for finding in findings_between(old, new, case.policy) if finding.rule == case.rule]

    assert tuple(finding.subject for finding in found) == case.subjects
    assert all(finding.severity == (case.severity or all_rules()[case.rule].severity) for finding in found)
    for words in case.says:
        assert words in "\n".join(line for finding in found for line in (finding.message, *finding.details))
    assert findings_between(old, old, case.policy) == []
    assert findings_between(new, new, case.policy) == []


@pytest.mark.parametrize("rule", all_rules())
def test_every_rule_has_a_firing_and_a_quiet_case(rule):
    assert {bool(case.subjects) for case in ALL_CASES if case.rule == rule} == {True, False}


def test_every_case_names_a_real_rule():
    assert {case.rule for case in ALL_CASES} <= set(all_rules())
