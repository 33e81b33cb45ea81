"""Each run takes a second, so one wheel holds many cases, and the rarer ones are left to `make rig`."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.probe.probing import findings, notes, package, probe, severities, text_of, written
from tests.support.wheels import WheelSpec
from wheelgate.probe import loader


def failed(ran):
    return {subject.removeprefix("pkg."): severity for (_, subject), severity in severities(ran).items()}


def daemon(pid_file):
    """Code that leaves a process in a session of its own."""
    return (
        "import pathlib, subprocess\n"
        "child = subprocess.Popen(['sleep', '600'], start_new_session=True)\n"
        f"pathlib.Path({str(pid_file)!r}).write_text(str(child.pid))\n"
    )


def is_running(pid_file):
    return Path("/proc", pid_file.read_text()).exists()


def test_no_module_hides_or_causes_the_failure_of_another(tmp_path):
    new = package(
        a_crashes="import os\nos.kill(os.getpid(), 11)",
        b_exits="import os; os._exit(0)",
        c_hangs="import time\n\ntime.sleep(600)",
        d_quits="raise SystemExit(0)",
        e_meddles="import builtins, os, sys; builtins.lent = 1; sys.modules['json'] = None; open('made', 'w')",
        f_needs_a_name="lent",
        g_needs_a_file="open('made')",
        h_fine="import json, os; print('::error::' * 10**5); os.closerange(0, 100)",
        h_patches="import builtins, os; builtins.open = os.open = os.write = os.getpid = None",
        i_reads="import sys; assert sys.stdin.read() == ''",
        j_forks="import os; os.fork()",
        k_leaves_a_daemon=daemon(tmp_path / "pid"),
        l_forgets_a_submodule="import importlib; import json.scanner as s; import xml; xml.dom",
    )

    ran = probe(dict.fromkeys(new, ""), new, policy={"probe": {"timeout": 1.5}})

    names = "a_crashes b_exits c_hangs d_quits f_needs_a_name g_needs_a_file l_forgets_a_submodule"
    assert failed(ran) == dict.fromkeys(names.split(), "error")
    assert "killed by signal 11" in text_of(ran, "pkg.a_crashes")
    assert "does not finish in 1.5 s" in text_of(ran, "pkg.c_hangs")
    assert [(each["path"], each["line"]) for each in findings(ran)[:2]] == [
        ("pkg/a_crashes.py", 2),
        ("pkg/c_hangs.py", 3),
    ]
    assert "::error::" not in ran.out + ran.err
    assert not is_running(tmp_path / "pid")


@pytest.mark.parametrize("can_fork", [True, False])
@pytest.mark.rig
def test_load_order_and_one_finding_for_each_cause(can_fork, monkeypatch):
    monkeypatch.setattr(loader, "CAN_FORK", can_fork)
    new = package(
        a="A = 1\nfrom pkg.b import B",
        b="from pkg.a import A\nB = 1",
        c="import pkg.core",
        core="\n1 / 0",
        d="import os; os._exit(3)",
    )

    ran = probe(dict.fromkeys(new, ""), new)

    assert failed(ran) == {"b": "error", "core": "error", "d": "error"}
    assert "1 other module too: `pkg.c`" in text_of(ran, "pkg.core")
    assert "exits with status 3" in text_of(ran, "pkg.d")


@pytest.mark.rig
def test_a_slow_baseline_makes_a_timeout_a_warning():
    old, new = (package(a=f"import time; time.sleep({seconds})") for seconds in (0.4, 600))

    assert failed(probe(old, new, policy={"probe": {"timeout": 1}})) == {"a": "warning"}


@pytest.mark.rig
def test_an_import_that_is_only_slow_once_is_no_finding(tmp_path):
    mark = str(tmp_path / "mark")
    slow_once = f"import os, time\nif not os.path.exists({mark!r}): os.mkdir({mark!r}); time.sleep(600)"

    ran = probe(package(a=""), package(a="1 / 0", __init__=slow_once), policy={"probe": {"timeout": 1}})

    assert failed(ran) == {"a": "error"}


@pytest.mark.rig
def test_what_only_fails_in_a_fork_is_no_finding():
    top = {"pkg/__init__.py": "import os; PID = os.getpid()"}
    new = {"pkg/a/__init__.py": "import os, pkg; assert pkg.PID == os.getpid()", "pkg/a/b.py": "1 / 0"}

    assert failed(probe(top | dict.fromkeys(new, ""), top | new)) == {"a.b": "error"}


def test_new_modules_and_those_that_are_left_out():
    setup = "class NotConfigured(Exception): pass"
    old = package(_setup=setup, models="from pkg._setup import *; raise NotConfigured", views="")
    new = old | package(
        views="from pkg._setup import *; raise NotConfigured",
        optional="import absent",
        explains="try: import other\nexcept ImportError: raise RuntimeError('install other')",
        asks="raise ImportError('install the extra')",
        windows="raise OSError",
        settings="import os; os.environ['NEEDED']",
        typo="nmae",
        own="import pkg.nowhere",
        syntax="def",
        __main__="1 / 0",
        _private="1 / 0",
        ignored="1 / 0",
    )
    new |= {"pkg/tests/test_a.py": "def test_a(): pass\n1 / 0", "pkg/templates/app.py": "{{ name }} = 1"}

    ran = probe(old, new, policy={"probe": {"ignore": ["pkg.ign*"]}})

    assert failed(ran) == {
        **dict.fromkeys(("typo", "own", "syntax"), "error"),
        **dict.fromkeys(("views", "settings"), "warning"),
        **dict.fromkeys(("optional", "explains", "asks", "windows"), "notice"),
    }
    assert "Neither wheel imports 1 module: `pkg.models`" in notes(ran)


def test_a_package_that_fails_in_both_beside_one_that_loads_is_a_warning():
    files = {"pkg/__init__.py": "import absent", "other.py": ""}

    ran = probe(files, files)

    assert (ran.code, failed(ran)) == (0, {"pkg": "warning"})
    assert "fails in the baseline too" in text_of(ran, "pkg")


def test_imports_see_no_secret_and_nothing_of_the_project(monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "secret")
    monkeypatch.setenv("PYTHONPATH", os.getcwd())
    Path("beside.py").touch()
    check = f"""
        import importlib.util, os
        assert not [name for name in os.environ if name.startswith(("SOME", "UV_", "PIP_"))]
        assert os.getcwd() == os.path.expanduser("~") != {os.path.expanduser("~")!r}
        assert os.listdir() == []
        assert not any(map(importlib.util.find_spec, ["beside", "pytest", "importer"]))
    """

    assert findings(probe(package(a=""), package(a=check))) == []


@pytest.mark.rig
def test_entry_points_and_commands():
    def wheel(check, entries):
        code = f"import sys\ndef main():\n    print('said', sys.argv[1:])\n    return {check}"
        return package(_cli=code) | {
            ".dist-info/entry_points.txt": f"[console_scripts]\ntool = pkg._cli:main\n{entries}"
        }

    old = wheel("'always' in sys.argv", "[host]\nplugin = pkg._cli:main\ndata = pkg:file.yaml")
    new = wheel(
        "'fine' not in sys.argv", "added = pkg:gone\n[host]\nplugin = pkg._cli:gone\ndata = pkg:file.yaml"
    )
    commands = ["tool fine", "tool always", "tool 'two words'", "sh -c true"]

    ran = probe(old, new, policy={"probe": {"commands": commands}})

    assert failed(ran) == {"added": "error", "plugin": "error", "tool": "error", "sh": "warning"}
    assert {each["rule"] for each in findings(ran)} == {"script-failed"}
    assert "said ['two words']" in text_of(ran, "tool")
    assert "does not work with the baseline either" in text_of(ran, "tool")


@pytest.mark.rig
def test_an_entry_point_fails_with_its_private_module():
    entries = {".dist-info/entry_points.txt": "[console_scripts]\none = pkg._cli:main\ntwo = pkg._cli:main"}

    ran = probe(package(_cli="main = 1") | entries, package(_cli="import absent") | entries)

    assert failed(ran) == {"one": "error", "two": "error"}
    assert len({each["cause"] for each in findings(ran)}) == 1


@pytest.mark.rig
def test_what_the_target_branch_breaks_too_is_inherited():
    WheelSpec(package(a="1 / 0", b="")).write(Path("base"))

    ran = probe(package(a="", b=""), package(a="1 / 0", b="nmae"), "--base", "base")

    assert ran.statuses == {"pkg.a": "inherited", "pkg.b": "active"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.rig
def test_an_interrupted_probe_leaves_nothing(stop, tmp_path):
    pid_file = tmp_path / "pid"
    words = written(package(), package(a=daemon(pid_file) + "child.wait()"))
    with subprocess.Popen(
        [sys.executable, "-m", "wheelgate", "probe", *words],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (pid_file.exists() and pid_file.read_text()):
            time.sleep(0.05)
        process.send_signal(stop)
        said = process.stderr.read()

    assert process.returncode == 128 + stop
    assert b"importing 2 modules" in said
    assert b"Traceback" not in said
    assert not is_running(pid_file)
