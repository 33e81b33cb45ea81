from pathlib import Path

import pytest

from tests.support.reports import finding, report, result
from tests.support.running import wheelgate
from wheelgate.model import StaleWaiver
from wheelgate.policy.verdict import could_not_check
from wheelgate.report.json import render_json

PASS, FAIL = render_json(report(result())), render_json(report(result(finding())))
WARNED = result(finding(severity="warning"))


def merged(*texts, flags=()):
    for number, text in enumerate(texts):
        Path(f"legs/{number}").mkdir(parents=True, exist_ok=True)
        Path(f"legs/{number}/report.json").write_bytes(text.encode() if isinstance(text, str) else text)
    return wheelgate("report", "legs", "--format", "json", *flags)


@pytest.mark.parametrize(
    ("texts", "flags", "code"),
    [
        ([PASS, PASS], ["--expect", "2"], 0),
        ([PASS, FAIL], [], 1),
        ([PASS, FAIL], ["--fail-on", "never"], 0),
        ([PASS.encode("utf-16")], [], 0),
        ([FAIL.replace('"fail"', '"pass"')], [], 1),
        ([render_json(report(result(finding()), fail_on="never")), PASS], [], 0),
        ([render_json(report(result(), fail_on="never")), FAIL], [], 1),
        ([render_json(report(WARNED)), render_json(report(result(), fail_on="warning"))], [], 0),
        ([render_json(report(WARNED)).replace('"pass"', '"fail"')], [], 1),
    ],
)
def test_verdict(texts, flags, code):
    assert merged(*texts, flags=flags).code == code


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (PASS, ["--expect", "3"], "expected 3 reports but found 2"),
        (render_json(could_not_check("the index is down")), ["--fail-on", "never"], "the index is down"),
        (PASS.replace('"pass"', '"error"'), [], "gives no cause"),
        (PASS.replace('"pass"', '"fail"'), [], "holds no finding"),
        (PASS[:100], [], "not a wheelgate report"),
        ("", [], "not a wheelgate report"),
        (FAIL.replace('"active"', '"fine"'), [], "$.comparisons[0].findings[0].status"),
        (PASS.replace('"schema_version": 1', '"schema_version": 2'), [], "schema_version 2"),
        ('{"schema_version": 1, "verdict": "pass", "comparisons": []}', [], "holds no comparison"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_leg_never_merges_into_a_pass(text, flags, cause):
    ran = merged(PASS, text, flags=flags)

    assert (ran.code, ran.json["verdict"]) == (2, "error")
    assert cause in ran.err
    assert ran.json["comparisons"]


def test_a_missing_report_is_exit_2_and_a_repeated_one_counts_once():
    merged(PASS)

    assert wheelgate("report", "legs/*/report.json", "gone.json").code == 2
    assert wheelgate("report", "legs/*/report.json", "legs", "--expect", "2").code == 2
    assert wheelgate("report", "legs", "--expect", "0").code == 2


def test_a_waiver_is_unused_only_if_no_leg_uses_it():
    a, b = (StaleWaiver(state="unused", rule="size-grew", subject=subject) for subject in "ab")

    ran = merged(*(render_json(report(result(), stale_waivers=stale)) for stale in ((a, b), (b,))))

    assert [each["subject"] for each in ran.json["stale_waivers"]] == ["b"]


@pytest.mark.parametrize("named", [["legs"], ["legs/**/*.json"], ["legs/0/report.json", "legs/merged.json"]])
def test_an_earlier_merge_is_no_jobs_report(named):
    flags = ["--expect=2", "--format=json", "--output", Path("legs/merged.json").absolute()]
    assert merged(PASS, PASS, flags=flags).code == 0
    Path("legs/1/report.json").unlink()

    ran = wheelgate("report", *named, *flags)

    assert (ran.code, "expected 2 reports but found 1" in ran.err) == (2, True)


def test_an_earlier_merge_leaves_no_trace_in_the_next():
    flags = ["--output=legs/merged.json"]
    assert merged(FAIL, flags=flags).code == 1

    assert merged(PASS, flags=flags).code == 0
    Path("legs/0/report.json").unlink()
    assert merged(flags=flags).code == 2


def test_a_report_can_be_judged_again_in_place():
    Path("a.json").write_text(FAIL)

    assert wheelgate("report", "a.json", "--fail-on=never", "--format=json", "--output=./a.json").code == 0
    assert wheelgate("report", "a.json", "--format=json").statuses


def test_a_jobs_report_is_merged_before_it_is_written_over():
    assert merged(FAIL, PASS, flags=["--output=legs/0/report.json"]).code == 1


def test_an_earlier_merge_does_not_count_for_another_output_either():
    merged(PASS, PASS, flags=["--output=legs/merged.json"])
    Path("legs/1/report.json").unlink()

    assert wheelgate("report", "legs", "--expect=2").code == 2


def test_merges_can_be_merged():
    for name in "ab":
        merged(PASS, flags=[f"--output=parts/{name}.json"])

    assert wheelgate("report", "parts", "--expect=2").code == 0
