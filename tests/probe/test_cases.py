import pytest

from tests.probe.probing import findings, probe, text_of
from tests.rules.cases.probe import CASES
from tests.stored.test_v1 import FINGERPRINTS


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.rule}: {case.title}")
def test_case(case):
    ran = probe(case.old, case.new)

    assert [(each["rule"], each["subject"]) for each in findings(ran)] == [
        (case.rule, each) for each in case.subjects
    ]
    assert ran.code == (1 if case.subjects else 0)
    if stored := FINGERPRINTS.get(f"{case.rule}: {case.title}"):
        assert findings(ran)[0]["fingerprint"] == stored
    for words in case.says:
        assert words in text_of(ran, case.subjects[0])
