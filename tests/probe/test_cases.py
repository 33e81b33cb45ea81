import pytest

from tests.probe.probing import findings, probe, text_of
from tests.rules.cases.probe import CASES
from tests.stored.test_v1 import FINGERPRINTS


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.rule}: {case.title}")
def test_case(case):
    ran = probe(case.old, case.new, policy=case.policy)

    assert [(each["rule"], each["subject"]) for each in findings(ran)] == [
        (case.rule, each) for each in case.subjects
    ]
    assert ran.code == any(each["severity"] == "error" for each in findings(ran))
    assert [each["severity"] for each in findings(ran)] == [case.severity or "error"] * len(case.subjects)
    if stored := FINGERPRINTS.get(f"{case.rule}: {case.title}"):
        assert findings(ran)[0]["fingerprint"] == stored
    for words in case.says:
        assert words in text_of(ran, case.subjects[0])
