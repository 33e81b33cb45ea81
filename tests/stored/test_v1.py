"""What users stored with a release keeps its meaning. The files in `v1/` are never edited."""

import json
from pathlib import Path

import pytest

from tests.rules.test_tables import CASES
from tests.support.comparing import findings_between
from tests.support.running import pair, wheelgate
from wheelgate.rules.registry import all_rules

STORED = Path(__file__).with_name("v1")
FINGERPRINTS = {
    name: fingerprint
    for path in STORED.glob("*fingerprints.json")
    for name, fingerprint in json.loads(path.read_text(encoding="utf-8")).items()
}


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_a_stored_policy_still_waives():
    ran = wheelgate("check", pair()[0], "--policy", STORED / "wheelgate.yml", "--format", "json")

    assert (ran.code, ran.statuses) == (1, {"loose": "waived", "gpu": "waived", "tight": "active"})


def test_a_stored_report_opens_whole():
    ran = wheelgate("report", STORED / "report.json", "--format", "json")

    assert ran.code == 1
    assert holds(ran.json, json.loads((STORED / "report.json").read_text()))


def rule_of(name):
    return all_rules()[name.partition(":")[0]]


def test_every_rule_has_a_stored_fingerprint():
    assert {rule_of(name).id for name in FINGERPRINTS} == set(all_rules())


# The probe's are checked in tests/probe/test_cases.py.
@pytest.mark.parametrize("name", sorted(name for name in FINGERPRINTS if not rule_of(name).needs_probe))
def test_a_stored_fingerprint_still_matches(name, tmp_path):
    case = next(case for case in CASES if f"{case.rule}: {case.title}" == name and case.subjects)

    found = findings_between(case.old.write(tmp_path / "old"), case.new.write(tmp_path / "new"), case.policy)

    assert FINGERPRINTS[name] in [finding.fingerprint for finding in found]
