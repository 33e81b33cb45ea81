import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.diffing import built, minified, numbered
from tests.support.published import nightly
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec

OLD = WheelSpec(
    requires=("a", "b", "pinned"),
    files={
        "pkg/core.py": "def run():\n    return 1\n",
        "pkg/old_name.py": numbered("x"),
        "pkg/logo.png": bytes(1000),
        "pkg/app-0a1b2c3d.js": minified("a"),
    },
)
NEW = WheelSpec(
    requires=("b", "a", "pinned==2"),
    files={
        "pkg/core.py": "def run():\n    return 2",
        "pkg/new_name.py": numbered("x"),
        "pkg/logo.png": bytes(1500),
        "pkg/app-9f8e7d6c.js": minified("b"),
        "pkg/py.typed": "",
    },
)
ESCAPES = {"pkg/\x1b[31m.txt": b"\x1b]0;title\x07\x1b[2J\n\xc2\x9b1m \x9b \xe2\x80\xae\nover\rwritten\n"}
COMMAND = [sys.executable, "-m", "wheelgate", "diff"]


def diff(*flags, old=OLD, new=NEW, **options):
    return wheelgate("diff", *built(Path(), old, new), *flags, **options)


def on_terminal(*words, **environment):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "PAGER": "", **environment}
    with subprocess.Popen([*COMMAND, *words], stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # How Linux ends a terminal's output.
            while piece := os.read(ours, 1 << 16):
                shown += piece
    os.close(ours)
    assert process.returncode == 0, shown
    return shown.decode().replace("\r\n", "\n")


def test_the_summary_comes_first_and_counts_what_is_folded():
    ran = diff()
    lines = ran.out.splitlines()
    assert (ran.code, ran.err, lines[0]) == (0, "", "pkg 1.0 → 1.1")
    assert lines[1].startswith("7 files differ, 1 unchanged; wheel ")
    assert lines[3:12] == [
        "  requirements and metadata  1 changed             +2 -2",
        "  code                       1 renamed, 1 changed  +1 -1",
        "  data                       1 added",
        "  binaries                   1 changed",
        "",
        "Folded (--stat lists the files; --raw folds nothing)",
        "  RECORD: 8 lines added, 7 removed",
        "  1 reordered requirement line in METADATA",
        "  1 hash-renamed bundle, 1 with changed contents",
    ]


def test_each_file_follows_in_the_order_of_its_kind():
    out = diff().out
    assert "\nchanged {pkg-1.0.dist-info → pkg-1.1.dist-info}/METADATA  [1 reordered line folded]\n" in out
    assert out.endswith(
        "-Requires-Dist: pinned\n+Requires-Dist: pinned==2\n\n"
        "changed pkg/core.py\n--- a/pkg/core.py\n+++ b/pkg/core.py\n"
        "@@ -1,2 +1,2 @@ def run():\n def run():\n-    return 1\n+    return 2\n\\ No newline at end of file\n\n"
        "renamed pkg/old_name.py → pkg/new_name.py  [same contents]\n\n"
        "added pkg/py.typed  [empty]\n\n"
        "changed pkg/logo.png  [binary, 1.0 kB → 1.5 kB (+500 B)]\n"
    )


def test_stat_lists_folded_files_too():
    out = diff("--stat").out
    assert "  changed  pkg/core.py  +1 -1\n" in out
    assert "  renamed  pkg/app-0a1b2c3d.js → pkg/app-9f8e7d6c.js  +1 -1  [folded, contents changed" in out
    assert "@@" not in out


@pytest.mark.parametrize("flags", [[], ["--raw"], ["--stat"], ["--format", "html"]])
def test_path_narrows_every_form(flags):
    out = diff("--path", "core.py", "--path", "*.png", *flags).out
    assert ("pkg/core.py" in out, "pkg/logo.png" in out, "new_name" in out) == (True, True, False)


def test_a_path_that_matches_nothing_says_so():
    assert diff("--path", "nowhere").out == "pkg 1.0 → 1.1\nNo file differs under nowhere\n"


def test_a_wheel_against_itself():
    path = OLD.write(Path())
    assert wheelgate("diff", path, path).out.splitlines()[1].startswith("No file differs, 7 unchanged")


def test_both_names_are_given_when_they_differ():
    assert diff(old=OLD.but(name="pkg-nightly")).out.startswith("pkg-nightly 1.0 → pkg 1.1\n")


@pytest.mark.parametrize("flags", [["--stat"], ["--format", "html"]])
def test_raw_folds_nothing_in_the_other_forms(flags):
    assert "folded" not in diff("--raw", *flags).out.lower().partition("<script>")[0]


def test_a_file_whose_lines_are_left_out_says_why(monkeypatch):
    new = {"huge.txt": b"a" * 16_000_001}
    assert "added huge.txt  [not compared: over 16.0 MB or 500,000 lines, 16.0 MB]" in diff(new=new).out
    monkeypatch.setattr("wheelgate.diff.build.MAX_DIFF_CHARACTERS", 1)
    assert "changed pkg/core.py  [not compared: the diff is full, so ask for it with --path" in diff().out


def test_line_endings_are_shown_only_where_they_differ():
    assert "-b\n+c\n" in diff(old={"a.txt": b"a\r\nb\r\n"}, new={"a.txt": b"a\r\nc\r\n"}).out
    assert "-a\n+a\\r\n" in diff(old={"a.txt": b"a\n"}, new={"a.txt": b"a\r\n"}).out


def test_a_log_gets_no_escape_code_and_no_workflow_command():
    old = {"log.txt": "::error::kept\n1\n"}
    out = diff(old=old, new={**ESCAPES, "log.txt": "::error::kept\n##[error]2\n"}).out
    assert "+\\x1b]0;title\\x07\\x1b[2J\n+\\x9b1m \\x9b \\u202e\n+over\\rwritten\n" in out
    assert "added pkg/\\x1b[31m.txt" in out
    assert "##[" not in out
    assert not any(line.lstrip().startswith("::") for line in out.splitlines())


def test_a_console_that_is_not_utf_8():
    ran = diff(new={"café.txt": "é\n"}, encoding="ascii")
    assert (ran.code, ran.out.splitlines()[0]) == (0, "pkg 1.0 -> 1.1")


def test_the_patch_is_exact_in_a_file_and_in_a_pipe():
    assert diff("--raw", "--output", "out.patch", new=ESCAPES).out == ""
    piped = subprocess.run([*COMMAND, *built(Path(), OLD, ESCAPES), "--raw"], capture_output=True, check=True)
    assert piped.stdout == Path("out.patch").read_bytes()
    assert b"+\x1b]0;title\x07\x1b[2J\n+\xc2\x9b1m \x9b \xe2\x80\xae\n" in piped.stdout


@pytest.mark.parametrize("flags", [[], ["--raw"]])
def test_a_terminal_gets_our_colours_and_none_of_the_wheel_s_codes(flags):
    wheels = built(Path(), OLD, ESCAPES)
    assert "\x1b[32m+\\x1b]0;title\\x07\\x1b[2J\x1b[0m\n" in on_terminal(*wheels, *flags)
    plain = on_terminal(*wheels, *flags, NO_COLOR="1")
    assert "+over\\rwritten\n" in plain
    assert not set(plain) & set("\x1b\x07\r\x9b\u202e")


def test_a_terminal_gets_the_pager_and_a_pipe_does_not(monkeypatch):
    monkeypatch.delenv("LESS", raising=False)
    assert on_terminal(*built(Path(), OLD, NEW), PAGER="cat > paged; echo $LESS") == "FRX\n"
    assert "pkg/core.py" in Path("paged").read_text()
    monkeypatch.setenv("PAGER", "false")
    assert "pkg/core.py" in diff().out


@pytest.mark.parametrize("pager", ["no-such-pager", "'unclosed"])
def test_a_pager_that_cannot_run_is_done_without(pager):
    assert "pkg/core.py" in on_terminal(*built(Path(), OLD, NEW), PAGER=pager)


def test_quitting_the_pager_early_is_quiet():
    assert on_terminal(*built(Path(), {}, {"long.py": numbered("x", 20_000)}), PAGER="true") == ""


@pytest.mark.parametrize("flags", [[], ["--raw"]])
def test_a_closed_pipe_is_quiet(flags):
    words = [*COMMAND, *built(Path(), {}, {"long.py": numbered("x", 20_000)}), *flags]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_what_cannot_be_done_is_exit_2_with_the_cause():
    Path("broken-1.0-py3-none-any.whl").write_text("not a zip")
    ran = wheelgate("diff", "broken-1.0-py3-none-any.whl", NEW.write(Path()))
    assert (ran.code, ran.out, "not a zip" in ran.err) == (2, "", True)
    ran = diff("--stat", "--format", "html")
    assert (ran.code, "--stat is for text" in ran.err) == (2, True)


@pytest.mark.published
def test_two_nightlies_open_with_what_matters():
    lines = wheelgate("diff", nightly(20250925), nightly(20250927)).out.splitlines()
    assert lines[0] == "skypilot-nightly 1.0.0.dev20250925 → 1.0.0.dev20250927"
    requirements = [line for line in lines if line.startswith(("+Requires-Dist", "-Requires-Dist"))]
    assert requirements == ["-Requires-Dist: bcrypt", "+Requires-Dist: bcrypt==4.0.1"]
    assert "+def upgrade():" in lines[:80]
    assert "  16 pages that differ only by build ids" in lines
    assert not any("sky/dashboard" in line or len(line) > 501 for line in lines)


@pytest.mark.parametrize("flags", [(), ("--format", "html")])
def test_only_raw_shows_secrets(flags):
    old = WheelSpec(requires=("lib @ https://me:hunter1@example.com/lib.zip",))
    new = WheelSpec(
        requires=("lib @ https://me:hunter2@example.com/lib.zip",),
        files={"pkg/.env": "KEY=hunter3", "pkg/tls.pem": "-----BEGIN PRIVATE KEY-----\nhunter4"},
    )
    shown = diff(*flags, old=old, new=new).out
    assert "hunter" not in shown
    assert shown.count("https://example.com/lib.zip [login or query") == 2
    assert shown.count("may hold a secret") == 2
    assert diff(*flags, "--raw", old=old, new=new).out.count("hunter") == 4


@pytest.mark.parametrize("flags", [(), ("--format", "html")])
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pkg/web/.npmrc", "//example.com/:_authToken=hunter2-{}"),
        ("pkg/project.npmrc", "_password=hunter2-{}"),
        ("pkg/setup.sh", "npm config set //example.com/:_authToken=hunter2-{}"),
        ("pkg/requirements.txt", "--index-url https://hunter2-token-{}@example.com/simple"),
        ("pkg/.yarnrc.yml", "npmAuthToken: hunter2-{}"),
        ("pkg/requirements.txt", "--index-url https://me:hunter2-{}@example.com/simple"),
        ("pkg/settings.py", "KEY = 'hunter2-{}'"),
        ("pkg/settings.py", "KEY = 'glpat-hunter2xxxxxxxxxxxxxxxx{}'"),
    ],
)
def test_a_changed_secret_shows_as_a_change_and_no_more(monkeypatch, flags, path, text):
    if "KEY = 'hunter" in text:
        monkeypatch.setenv("OLD_API_KEY", "hunter2-1")
        monkeypatch.setenv("CLOUD_SECRET", "hunter2-2")

    shown = diff(*flags, old=WheelSpec({path: text.format(1)}), new=WheelSpec({path: text.format(2)})).out

    assert "hunter" not in shown
    assert "may hold a secret" in shown or "hidden]" in shown


def test_a_patch_in_an_actions_log_is_no_command_and_still_applies(monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    patch = diff("--raw", "--path", "pkg/a.txt", new=OLD.but(files={"pkg/a.txt": "##[error]x\n"})).out
    first, *_, last = patch.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::"
    subprocess.run(["git", "apply"], input=patch, text=True, check=True)
    assert Path("pkg/a.txt").read_text() == "##[error]x\n"
