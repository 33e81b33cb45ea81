"""The limits on source, policies and reports. Those on the zip and the index are tested beside their readers."""

from pathlib import Path

import pytest

from tests.support.running import NEW, capped, pair
from wheelgate.policy.document import MAX_POLICY_BYTES
from wheelgate.python.parsing import MAX_LINES, MAX_TOKENS, parse
from wheelgate.report.json import MAX_REPORT_BYTES
from wheelgate.wheel.contents import MAX_SOURCE_BYTES

SOURCES = {
    "bytes": lambda: b"#" * (MAX_SOURCE_BYTES + 1),
    "tokens": lambda: b"x = [" + b"a," * MAX_TOKENS + b"]",
    "lines": lambda: b"def f():\n a\n" * MAX_LINES,
    "dots": lambda: b"import a" + b".a" * 200_000,
    "brackets": lambda: b"x = " + b"(" * 100_000 + b")" * 100_000,
    "operators": lambda: b"x = 1" + b"+1" * 100_000,
    "blocks": lambda: b"".join(b" " * depth + b"if x:\n" for depth in range(500)) + b" " * 500 + b"pass",
}
POLICIES = {
    "bytes": lambda: "#" * (MAX_POLICY_BYTES + 1),
    "nesting": lambda: "[" * 100_000 + "]" * 100_000,
    "aliases": lambda: (
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12))
    ),
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_source_over_a_limit_is_not_analysed_and_the_other_findings_stand(source):
    new = NEW.but(files={"pkg/__init__.py": source()})

    ran = capped("check", *pair(new=new), "--format", "json")

    assert (ran.code, ran.err) == (1, "")
    found = {(each["rule"], each["subject"]) for each in ran.json["comparisons"][0]["findings"]}
    assert found >= {("not-analysed", "pkg/__init__.py"), ("extra-removed", "gpu")}


@pytest.mark.parametrize("policy", POLICIES.values(), ids=POLICIES)
def test_a_policy_over_a_limit_is_refused(policy):
    Path("wheelgate.yml").write_text(policy())

    ran = capped("check", *pair())

    assert (ran.code, "limit" in ran.err) == (2, True)


def test_a_report_over_the_limit_is_refused():
    Path("report.json").write_text(" " * (MAX_REPORT_BYTES + 1))

    ran = capped("report", "report.json")

    assert (ran.code, "limit" in ran.err) == (2, True)


def test_the_words_of_a_docstring_are_no_tokens():
    assert parse(f"def f():\n    '''It's\n{'a b ' * MAX_TOKENS}'''\n").body[0].name == "f"
