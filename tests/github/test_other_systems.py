"""What differs on Windows and macOS, as far as Linux can stand in for it."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path, PureWindowsPath

from tests.github.job import BROKEN, OLD
from tests.support.workflows import ROOT
from wheelgate.cli import output
from wheelgate.github import workspace
from wheelgate.net.cache import Cache

# Runs the entry point as a system that cannot fork does, and fails unless another process gave a result.
SPAWNING = """
import runpy, sys
from concurrent.futures import Future
from wheelgate import workers

workers._can_fork, workers.usable_cores, workers._WORTHWHILE = lambda: False, lambda: 2, {"fork": 0, "spawn": 0}
set_result = Future.set_result
def announce(self, result):
    if isinstance(result, list):  # A batch of files.
        print("spawned")
    set_result(self, result)
Future.set_result = announce
runpy.run_path(sys.argv[1], run_name="__main__")
"""


def test_the_host_entry_point_with_spawned_workers(job):
    def modules(value):
        return {f"pkg/m{n}.py": f"def f{n}({value}): ...\n" + "# padding\n" * 9000 for n in range(6)}

    job.build(OLD.but(files={**OLD.files, **modules("")}), "old")
    job.build(BROKEN.but(files={**OLD.files, **modules("required")}))
    job.run()
    expected = job.report
    variables = {name.replace("-", "_"): value for name, value in job.variables(report_dir="out").items()}

    command = [sys.executable, "-I", "-c", SPAWNING, ROOT / "actions/host/run.py"]
    ran = subprocess.run(command, env=os.environ | variables, capture_output=True, encoding="utf-8")

    assert (ran.returncode, ran.stderr, "spawned" in ran.stdout) == (1, "", True)
    os.replace(job.workspace / "out/report.json", job.workspace / "wheelgate-report/report.json")
    assert job.report == expected


def test_there_may_be_no_chown(job, monkeypatch):
    monkeypatch.delattr(os, "chown", raising=False)
    assert job.run().outputs["verdict"] == "fail"


def test_a_windows_path_in_the_workspace_becomes_relative(monkeypatch):
    monkeypatch.setattr(workspace, "PurePath", PureWindowsPath)
    monkeypatch.setenv("GITHUB_WORKSPACE", r"D:\a\pkg\pkg")
    assert workspace.container_path(r"D:\a\pkg\pkg/ci\gate.yml") == "ci/gate.yml"
    assert workspace.container_path(r"C:\wheels\*.whl") == r"C:\wheels\*.whl"


def test_a_download_is_closed_before_it_is_renamed(monkeypatch):
    written, replace = [], Path.replace

    def replace_unless_open(path, target):
        if not written[0].closed:
            raise PermissionError
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", replace_unless_open)
    with Cache().add("a" * 64, lambda file: (written.append(file), file.write(b"wheel"))) as entry:
        assert entry.read() == b"wheel"
    assert os.listdir(Cache().folder) == ["a" * 64]


def test_the_windows_console(monkeypatch):
    class Console(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdout", Console())
    monkeypatch.setattr(sys, "platform", "win32")
    for name in ("WT_SESSION", "TERM", "TERM_PROGRAM"):
        monkeypatch.delenv(name, raising=False)
    assert not output.wants_colour(None)
    monkeypatch.setenv("WT_SESSION", "1")
    assert output.wants_colour(None)
    assert output.is_broken_pipe(OSError(errno.EINVAL, "Invalid argument"))
