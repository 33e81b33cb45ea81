"""The commands that describe the product, and the documents that come from the same text."""

import subprocess

import jsonschema
import pytest
import yaml

from tests.generated import DOCS, generated_files
from tests.policy.test_loading import PLAIN
from tests.support.running import pair, wheelgate
from wheelgate import __version__
from wheelgate.cli.main import COMMANDS
from wheelgate.rules.registry import all_rules


def test_generated_docs_are_current():
    for path, text in generated_files().items():
        assert path.read_text(encoding="utf-8") == text, "run `make docs`"


@pytest.mark.parametrize("rule", all_rules())
def test_every_rule_is_explained_as_in_the_manual(rule):
    explanation = wheelgate("rules", rule).out

    assert all_rules()[rule].check.__doc__
    assert explanation.startswith(f"## {rule}\n")
    assert explanation in (DOCS / "reference/rules.md").read_text(encoding="utf-8")


def test_rules_lists_them_all():
    assert [line.split()[0] for line in wheelgate("rules").out.splitlines()] == list(all_rules())


def test_rules_on_a_terminal(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")

    out = wheelgate("rules", "Extra_Removed").out

    assert "no longer provided" in out
    assert "**" not in out


def test_an_unknown_rule_gets_a_suggestion():
    ran = wheelgate("rules", "extra-gone")

    assert ran.code == 2
    assert "did you mean `extra-removed`" in ran.err


def test_version():
    assert wheelgate("--version") == (0, f"wheelgate {__version__}\n", "")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_flag_is_in_the_manual(command):
    page, usage = (DOCS / "reference/cli.md").read_text(encoding="utf-8"), wheelgate(command, "--help").out
    flags = {
        word.strip("[],") for word in usage.partition("\n\n")[0].split() if word.lstrip("[").startswith("--")
    }

    assert f"wheelgate {command}" in page
    assert {flag for flag in flags if flag not in page} == set()


def test_completion_is_a_bash_script_that_knows_the_flags():
    script = wheelgate("completion", "bash").out

    assert "--if-no-baseline" in script
    assert subprocess.run(["bash", "-n"], input=script, text=True).returncode == 0


@pytest.mark.parametrize("flags", [[], ["--baseline", "gone.whl"]])
def test_reports_fit_their_schema(flags):
    schema, report = (
        wheelgate("schema", "report").json,
        wheelgate("check", *pair(), "--format", "json", *flags).json,
    )

    jsonschema.validate(report, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report | {"verdict": "fine"}, schema)


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        (PLAIN.replace("2027-01-31", "'2027-01-31'"), True),
        (
            "rules: {size-grew: off}\nfiles: {ignore: a.txt}\nwaivers: [{rule: '*', subject: a, reason: b}]",
            True,
        ),
        ("", True),
        ("rules: {size-grow: off}", False),
        ("fail-on: always", False),
        ("waivers: [{rule: size-grew, subject: a}]", False),
        ("public: {excludes: [a]}", False),
    ],
)
def test_the_policy_schema_agrees_with_the_reader(text, is_valid, tmp_path):
    (tmp_path / "policy.yml").write_text(text, encoding="utf-8")
    validator = jsonschema.Draft202012Validator(wheelgate("schema", "policy").json)

    assert validator.is_valid(yaml.safe_load(text)) == is_valid
    assert (wheelgate("check", *pair(), "--policy", tmp_path / "policy.yml").code != 2) == is_valid
