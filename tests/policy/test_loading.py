from datetime import date
from pathlib import Path

import pytest

from wheelgate.errors import PolicyError
from wheelgate.policy.loading import POLICY_PATHS, load_policy
from wheelgate.policy.schema import Policy, Waiver
from wheelgate.settings import DependencySettings

PLAIN = """\
fail-on: warning
rules: {size-grew: "off"}
dependencies: {pin: exact, ignore: ["types-*"]}
waivers:
  - rule: migration-added
    subject: pkg/[x]/1.sql
    reason: Café closed.
    expires: 2027-01-31
"""
MEANING = Policy(
    fail_on="warning",
    rules={"size-grew": "off"},
    dependencies=DependencySettings(pin="exact", ignore=("types-*",)),
    waivers=(
        Waiver(
            rule="migration-added", subject="pkg/[x]/1.sql", reason="Café closed.", expires=date(2027, 1, 31)
        ),
    ),
)
TOML = """\
[project]
name = "pkg"

[tool.wheelgate]
fail_on = "warning"
rules = {size-grew = false}
dependencies = {pin = "exact", ignore = "types-*"}

[[tool.wheelgate.waivers]]
rule = "migration-added"
subject = "pkg/[x]/1.sql"
reason = "Café closed."
expires = 2027-01-31
"""
WAIVER = "waivers:\n  - rule: size-grew\n    subject: pkg\n    reason: Fine.\n"


def load(content, name="wheelgate.yml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return load_policy().policy


@pytest.mark.parametrize("path", POLICY_PATHS)
def test_found_in_each_place(path):
    assert load(TOML if path.endswith(".toml") else PLAIN, path) == MEANING
    assert load_policy().path == path


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_however_it_is_saved(encoding, newline):
    assert load(PLAIN.replace("\n", newline).encode(encoding)) == MEANING


@pytest.mark.parametrize(
    ("usual", "variant"),
    [
        ("fail-on: warning", "Fail_On: WARNING"),
        ("fail-on: warning", "---\nfail-on: warn\nbaseline:\npublic:"),
        ('size-grew: "off"', "Size_Grew: off"),
        ('"off"', "false"),
        ('["types-*"]', "types-*"),
        ("migration-added", "MIGRATION_ADDED"),
        ("  - rule", "    rule"),
        ("- rule: migration-added", "- <<: {rule: migration-added, reason: Overridden.}"),
        *[
            ("2027-01-31", spelling)
            for spelling in (
                '"2027-01-31"',
                "2027/1/31",
                "31/01/2027",
                "1/31/2027",
                "31.01.2027",
                "20270131",
                "31 Jan 2027",
                "January 31st, 2027",
                "2027-01-31T12:00:00Z",
            )
        ],
    ],
)
def test_however_it_is_spelled(usual, variant):
    assert usual in PLAIN
    assert load(PLAIN.replace(usual, variant)) == MEANING


@pytest.mark.parametrize(
    "text", ["", "\n", "# Nothing yet.\n", "---\n", "{}", "\ufeff", "waivers:\nrules: []\n"]
)
def test_an_empty_policy_is_the_defaults(text):
    assert load(text) == Policy()


def test_no_policy_is_the_defaults():
    assert load("not = toml = at all", "pyproject.toml") == Policy()
    assert load("[project]\nname = 'wheelgate'\n", "pyproject.toml") == Policy()
    assert load_policy().path is None


def test_no_break_spaces_from_a_web_page_are_spaces():
    assert load(PLAIN.replace(" ", "\xa0")) == MEANING


def test_reading_stops_at_the_limit_of_values(monkeypatch):
    monkeypatch.setattr("wheelgate.policy.document.MAX_VALUES", 5)
    with pytest.raises(PolicyError, match="more than the limit of 5 values"):
        load("files: {ignore: [a, b, c, d]} and never read")


def test_scalars_take_the_type_that_the_schema_gives_them():
    policy = load(
        "labels: no\nsize: {percent: 10%, megabytes: 0.5}\nbaseline: {My_Pkg: other}\n"
        "waivers: [{rule: '*', subject: 1.10, fingerprint: 0012345678901234, reason: on}]"
    )

    assert (policy.labels, policy.size.percent, policy.size.megabytes) == (False, 10, 0.5)
    assert policy.baseline == {"my-pkg": "other"}
    assert policy.waivers == (Waiver(rule="*", subject="1.10", fingerprint="0012345678901234", reason="on"),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\nwaiver: []", "wheelgate.yml, line 2: unknown key `waiver`; did you mean `waivers`?"),
        ("dependencies: {pins: exact}", "unknown key `pins` in `dependencies`; did you mean `pin`?"),
        ("zzz: 1", "expected one of: profile, dependencies, "),
        ("rules:\n  extra-remove: off", "line 2: unknown rule `extra-remove`; did you mean `extra-removed`?"),
        ("waivers:\n- reason: x\n  subject: y\n  rule: extra-gone", "line 4: unknown rule `extra-gone`"),
        ("rules: {extra-removed: eror}", "unknown value `eror`; did you mean `error`?"),
        ("fail-on: error\n\nFail_On: never", "line 3: the key `Fail_On` is repeated (first on line 1)"),
        (WAIVER + "    expires: 01/02/2027", "line 5: `waivers.expires`: '01/02/2027' is ambiguous"),
        (WAIVER + "    expires: 2027-02-30", "is not a date"),
        (WAIVER.replace("Fine.", '" "'), "line 2: each of `waivers` needs a `reason`"),
        (WAIVER.replace("    subject: pkg\n", ""), "needs a `subject`"),
        ("watch: [{bump: a.B}]", "needs a `constant` or `paths`"),
        ("watch: [{rules: [route-changed]}]", "needs the constant to `bump`"),
        ("watch: [{rules: [route-change], bump: a.B}]", "`route-changed`"),
        ("watch: [{rules: [bump-missing], bump: a.B}]", "cannot follow the rule `bump-missing`"),
        ("labels: perhaps", "neither true nor false"),
        ("size: {percent: -1}", "is not a number"),
        ("size: {percent: '1,5'}", "is not a number"),
        ("fail-on: [error]", "`fail-on` takes one value"),
        ("- a\n- b", "a policy takes keys with values"),
        ("? [a]\n: b", "a key must be a name"),
        ("rules:\n\tsize-grew: off", "line 2: not valid YAML"),
        ("files:\n  ignore: [*.js]", "put a glob that starts with * in quotes"),
        ("```yaml\nlabels: no\n```", "remove the Markdown fence"),
        ("a: \x07", "line 1: not valid YAML"),
        ("labels: no\n---\nlabels: yes", "line 3: a second YAML document"),
        (b"\x81\x8d\x8f", "is not text"),
        pytest.param("#" * 1_000_001, "larger than the limit", id="too large"),
        pytest.param("[" * 5000 + "]" * 5000, "nests deeper", id="too deep"),
        ("a: &a [*a]", "nests deeper"),
        pytest.param(
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12)),
            "aliases expand past the limit",
            id="alias expansion",
        ),
    ],
)
def test_refusal_names_the_cause(text, cause):
    with pytest.raises(PolicyError) as refusal:
        load(text)

    assert cause in str(refusal.value)
    assert "wheelgate.yml" in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[tool.wheelgate]\nlabels = true\nlabels = false", "line 3"),
        ("[tool.wheelgate]\nlabel = true", "line 2: unknown key `label`; did you mean `labels`?"),
        (
            "a = ['wheelgate']\nrule = 1\n"
            "[[tool.wheelgate.waivers]]\nrule = '*'\nsubject = 'a'\nreason = 'It expires.'\n"
            "[[tool.wheelgate.waivers]]\n# expires = 0\nexpires = '01/02/2027'",
            "pyproject.toml, line 9: `waivers.expires`: '01/02/2027' is ambiguous",
        ),
        ("[tool.wheelgate]\n[tool.Wheelgate]", "twice"),
        pytest.param("[tool.wheelgate]\na = " + "[" * 5000 + "]" * 5000, "nest", id="too deep"),
        pytest.param("[tool.wheelgate]\n" + "a . 'b'." * 100_000 + "c = 1", "nest", id="too many dots"),
    ],
)
def test_toml_refusal_names_the_cause(text, cause):
    with pytest.raises(PolicyError) as refusal:
        load(text, "pyproject.toml")

    assert cause in str(refusal.value)


def test_two_policies_are_refused_unless_one_is_named():
    load(PLAIN)

    with pytest.raises(PolicyError, match=r"wheelgate\.yml and pyproject\.toml"):
        load(TOML, "pyproject.toml")
    assert load_policy("pyproject.toml").policy == MEANING


@pytest.mark.parametrize(
    ("path", "cause"),
    [("missing.yml", "does not exist"), (".", "cannot read"), ("pyproject.toml", r"no \[tool.wheelgate\]")],
)
def test_a_named_policy_must_be_there(path, cause):
    Path("pyproject.toml").write_text("[project]\n")

    with pytest.raises(PolicyError, match=cause):
        load_policy(path)
