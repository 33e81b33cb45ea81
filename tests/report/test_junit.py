"""The JUnit report, as junitparser reads it."""

from hypothesis import example, given
from hypothesis import strategies as st
from junitparser import JUnitXml

from tests.support.reports import finding, report, result
from tests.support.running import pair, wheelgate
from wheelgate.model import AppliedWaiver
from wheelgate.policy.verdict import could_not_check
from wheelgate.report.junit import render_junit

MIXED = result(
    finding("broken", cause="One cause."),
    finding("warned", severity="warning"),
    finding("waived", status="waived", waiver=AppliedWaiver(reason="Unused.")),
    finding("inherited", status="inherited"),
)


def suite_of(xml):
    (suite,) = JUnitXml.fromstring(xml.encode())
    return suite


def outcomes(checked):
    return [
        (case.name, *(type(each).__name__ for each in case.result))
        for case in suite_of(render_junit(checked))
    ]


def test_only_what_blocks_fails():
    assert outcomes(report(MIXED))[1:] == [
        *(("broken", "Failure"), ("waived", "Skipped"), ("inherited", "Skipped"), ("warned",))
    ]
    assert ("warned", "Failure") in outcomes(report(MIXED, fail_on="warning"))
    assert ("broken",) in outcomes(report(MIXED, fail_on="never"))


def test_the_totals_and_the_texts():
    suite = suite_of(render_junit(report(MIXED, notes=("A note.",))))
    run, broken, waived, _, warned = suite
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (5, 1, 0, 2)
    assert broken.classname == "wheelgate.pkg.module-removed"
    assert broken.result[0].text.splitlines() == [
        *("error: `broken` is gone.", "Cause: One cause.", "Effect: Imports of it fail.", "Fix: Put it back.")
    ]
    assert waived.result[0].message == "Waived: Unused."
    assert warned.system_out.startswith("warning: `warned` is gone.")
    assert "A note." in run.system_out


def test_a_clean_check_has_a_test_and_a_failed_one_an_error():
    assert outcomes(report(result())) == [("compare pkg with the baseline",)]
    assert outcomes(could_not_check("Down.")) == [("compare the wheels with the baseline", "Error")]


def test_platform_wheels_share_a_case_unless_their_changes_differ():
    results = [result(finding(fingerprint=each), tag=f"cp31{n}-abi3-any") for n, each in enumerate("aab")]
    names = [name for name, _ in outcomes(report(*results))[1:]]
    assert len(names) == len(set(names)) == 2


@given(st.text(st.characters(exclude_categories=())))
@example("]]><a b='\"\x00\x1b\ud800\uffff&amp;##[error]\n::error::x")
def test_any_text_leaves_it_well_formed(text):
    odd = finding(text, text, path=text, details=(text,), cause=text)
    xml = render_junit(report(result(odd, name=text), notes=(text,), error=text))
    assert len(list(suite_of(xml))) == 2
    assert "##[" not in xml


def test_from_the_command_line():
    ran = wheelgate("check", *pair(), "--format", "junit")
    assert ran.code == 1
    assert {case.name for case in suite_of(ran.out) if not case.is_passed} == {"loose", "gpu"}
