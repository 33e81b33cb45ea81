import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

import wheelgate as package
from tests.support.running import NEW, OLD, pair, wheelgate


def with_policy(text, *more):
    Path("wheelgate.yml").write_text(text)
    return wheelgate("check", *pair(), "--format", "json", *more)


def test_json_follows_the_contract():
    ran = wheelgate("check", *pair(), "--format", "json")

    assert (ran.code, ran.err, ran.json["schema_version"], ran.json["verdict"]) == (1, "", 1, "fail")
    (comparison,) = ran.json["comparisons"]
    assert comparison["baseline"].keys() >= {"name", "version", "filename", "sha256", "source"}
    assert (comparison["baseline"]["version"], comparison["candidate"]["version"]) == ("1.0", "1.1")
    assert [(each["rule"], each["severity"], each["subject"]) for each in comparison["findings"]] == [
        ("dependency-unpinned", "error", "loose"),
        ("extra-removed", "error", "gpu"),
        ("dependency-changed", "notice", "tight"),
    ]


@pytest.mark.parametrize(
    ("policy", "flags", "code"),
    [
        ("fail-on: never", [], 0),
        ("fail-on: never", ["--fail-on", "error"], 1),
        ("rules: {dependency-unpinned: warning, extra-removed: off}", [], 0),
        ("rules: {dependency-unpinned: warning, extra-removed: off}", ["--fail-on", "warning"], 1),
        ("rules: {dependency-unpinned: notice, extra-removed: off}", ["--fail-on", "warning"], 0),
    ],
)
def test_threshold(policy, flags, code):
    assert with_policy(policy, *flags).code == code


@pytest.mark.parametrize("baseline", ["old", "{Pkg: old, other: elsewhere}"])
def test_the_policy_names_the_baseline(baseline):
    Path("wheelgate.yml").write_text(f"baseline: {baseline}")
    candidate = pair()[0]

    assert wheelgate("check", candidate).code == 1
    assert wheelgate("check", candidate, "--baseline", candidate).code == 0


@pytest.mark.parametrize(
    ("waiver", "status", "stale"),
    [
        ("rule: dependency-*, subject: 'lo*'", "waived", []),
        ("rule: dependency-unpinned, subject: LOOSE, project: PKG, expires: 2999-01-01", "waived", []),
        ("rule: dependency-unpinned, subject: loose, expires: 2001-01-01", "active", ["expired"]),
        ("rule: dependency-unpinned, subject: loose, fingerprint: abc", "active", ["unused"]),
        ("rule: dependency-unpinned, subject: loose, project: other", "active", []),
        ("rule: dependency-changed, subject: loose", "active", ["unused"]),
    ],
)
def test_waivers(waiver, status, stale):
    ran = with_policy(f"waivers: [{{{waiver}, reason: Meant.}}]")

    assert ran.statuses == {"loose": status, "gpu": "active", "tight": "active"}
    assert [each["state"] for each in ran.json["stale_waivers"]] == stale


@pytest.mark.parametrize("output_format", ["text", "markdown", "json"])
def test_a_waiver_shows_its_reason(output_format):
    ran = with_policy("waivers: [{rule: '*', subject: '*', reason: We mean it}]", "--format", output_format)

    assert ran.code == 0
    assert "We mean it" in ran.out


@pytest.mark.parametrize("output_format", ["text", "markdown"])
@pytest.mark.parametrize("policy", ["wheelgate.yml", "pyproject.toml"])
def test_the_suggested_waivers_can_be_pasted(output_format, policy):
    start, opening = ("", "waivers:") if policy.endswith("yml") else ("[tool.wheelgate]\n", "[[tool")
    Path(policy).write_text(start)
    out = wheelgate("check", *pair(), "--format", output_format).out

    snippet = out[out.index(opening) :].split("```")[0].split("wheelgate failed")[0]
    Path(policy).write_text(start + snippet.replace('""', '"Meant."'))

    assert wheelgate("check", *pair()).code == 0


def test_what_the_base_shows_too_is_inherited():
    base = OLD.but(version="1.0.dev0", requires=("kept", "loose", "tight==2")).write(Path("base"))

    ran = wheelgate("check", *pair(), "--base", base, "--format", "json")

    assert (ran.code, ran.statuses) == (1, {"loose": "inherited", "gpu": "active", "tight": "active"})
    assert wheelgate("check", *pair(), "--base", NEW.write(Path("base"))).code == 0


def test_a_watch_that_guards_nothing_is_pointed_out():
    notes = with_policy("watch: [{constant: pkg.NOPE}, {paths: [pkg/*.py, nope/**]}]").json["notes"]

    assert [note.split("`")[1] for note in notes if "policy" in note] == ["nope/**", "pkg.NOPE"]


def test_output_goes_to_a_file():
    ran = wheelgate("check", *pair(), "--format", "markdown", "--output", "sub folder/é.md")

    assert (ran.code, ran.out) == (1, "")
    assert Path("sub folder/é.md").read_text(encoding="utf-8").startswith("### ❌ wheelgate failed: 2 errors")


def test_could_not_check_leaves_no_earlier_pass():
    Path("report.json").write_text('{"verdict": "pass"}')

    ran = with_policy("fail-of: never", "--output", "report.json")

    assert (ran.code, ran.out) == (2, "")
    assert "wheelgate.yml, line 1: unknown key `fail-of`; did you mean `fail-on`?" in ran.err
    assert wheelgate("report", "report.json", "--format", "json").json["verdict"] == "error"


@pytest.mark.parametrize(
    "words",
    ["check --no-such-flag", "check --allow nothing", "probe --before", "report", "chek", "check --format"],
)
def test_a_usage_error_leaves_no_earlier_pass(words):
    Path("report.json").write_text('{"verdict": "pass"}')
    command, *rest = words.split()

    assert wheelgate(command, "--format=json", "--output", "report.json", *rest).code == 2
    assert "the run did not finish" in Path("report.json").read_text()


@pytest.mark.parametrize("words", ["check --help", "diff --no-such-flag", "dif a b"])
def test_what_gives_no_verdict_leaves_the_output_alone(words):
    Path("out").write_text("mine")

    wheelgate(*words.split(), "--output=out")

    assert Path("out").read_text() == "mine"


def test_a_failed_write_leaves_no_earlier_pass(monkeypatch):
    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("report.json").write_text('{"verdict": "pass"}')
    monkeypatch.setattr("os.fsync", no_space)

    ran = wheelgate("check", *pair(), "--format=json", "--output=report.json")

    assert (ran.code, Path("report.json").read_text()) == (2, "")
    assert "cannot write report.json: No space left" in ran.err


def test_an_unexpected_exception_is_exit_2(monkeypatch):
    monkeypatch.setattr("wheelgate.engine.checker.run_rules", lambda *_: 1 / 0)

    ran = wheelgate("check", *pair())

    assert (ran.code, ran.out) == (2, "")
    assert "internal error (ZeroDivisionError" in ran.err
    assert "Traceback" not in ran.err
    monkeypatch.setenv("WHEELGATE_DEBUG", "1")
    assert "Traceback" in wheelgate("check", *pair()).err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--before", "01/02/2027"], "ambiguous"),
        (["--fail-on", "always"], "invalid choice"),
        (["--index_url", "https://me:secret@example.com/"], "--index_url https://example.com/"),
        (["--output", "/dev/full"], "No space left"),
        (["--output", "old"], "cannot write old"),
    ],
)
def test_bad_flags_are_exit_2(flags, cause):
    ran = wheelgate("check", *pair(), *flags)

    assert ran.code == 2
    assert cause in ran.err


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_console_that_is_not_utf8(encoding):
    ran = wheelgate("check", *pair(new=NEW.but(extras=("gpu",), requires=("ünï; 日本",))), encoding=encoding)

    assert "pkg 1.0 -> 1.1" in ran.out


def test_colour_only_when_wanted(monkeypatch):
    assert "\x1b" not in wheelgate("check", *pair()).out
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[1;31merror: extra-removed" in wheelgate("check", *pair()).out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in wheelgate("check", *pair()).out


def test_a_closed_pipe_keeps_the_verdict():
    reader, writer = os.pipe()
    os.close(reader)

    ran = subprocess.run(
        [sys.executable, "-m", "wheelgate", "check", *pair()], stdout=writer, stderr=subprocess.PIPE
    )

    os.close(writer)
    assert (ran.returncode, ran.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["--help"], {"msgspec", "packaging", "zipfile"}),
        (
            ["check", "new", "--baseline", "old"],
            {"requests", "pypi_simple", "rich", "jinja2", "sqlglot", "yaml"},
        ),
    ],
)
def test_libraries_load_only_where_they_are_needed(words, unwanted):
    pair()

    ran = subprocess.run([sys.executable, "-X", "importtime", "-m", "wheelgate", *words], capture_output=True)

    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.decode().splitlines()}
    assert "argparse" in loaded
    assert not loaded & unwanted


def test_python_api():
    new, _, old = pair()

    report = package.check(new, old)

    assert isinstance(report, package.Report)
    assert (report.verdict, report.exit_code, report.findings[0].subject) == ("fail", 1, "loose")
    assert package.check([new], baseline=old, fail_on="never").verdict == "pass"
    assert not hasattr(package, "run_check")


@pytest.mark.parametrize("options", [{"baseline": "gone.whl"}, {"fail_on": "always"}, {"before": "soon"}])
def test_python_api_raises_where_the_command_exits_2(options):
    new, _, old = pair()

    with pytest.raises(package.WheelgateError, match=next(iter(options.values()))):
        package.check(new, **{"baseline": old, **options})


def test_a_pass_with_errors_says_why():
    assert (
        "passed: 2 errors, 1 notice (fail-on is never)"
        in wheelgate("check", *pair(), "--fail-on", "never").out
    )


@pytest.mark.parametrize(("candidate", "code"), [("old", 0), ("./missing", 2)])
def test_a_full_stderr_leaves_the_exit_code_alone(candidate, code):
    pair()
    command = [sys.executable, "-m", "wheelgate", "check", candidate, "--baseline", "old", "--output", "out"]
    with open("/dev/full", "w") as full:
        assert subprocess.run(command, stderr=full, check=False).returncode == code
