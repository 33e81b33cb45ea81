"""The probe on Windows, as far as Linux can stand in for it."""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.probe.probing import RUNNING, notes, probe
from tests.support.wheels import WheelSpec
from tests.support.workflows import OWN_WORKFLOWS, read_yaml
from wheelgate.execution.uv import Uv
from wheelgate.probe import pythons

AS_ON_WINDOWS = """
import sys
from wheelgate.execution import supervisor
sys.platform, supervisor.KILL_SECONDS = "win32", 1
supervisor.main()
"""


def test_taskkill_gets_no_pending_stdin_and_a_time_limit(tmp_path):
    taskkill = tmp_path / "taskkill"
    taskkill.write_text("#!/bin/sh\nreadlink /proc/self/fd/0 > stdin\nexec sleep 600\n")
    taskkill.chmod(0o755)
    variables = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.defpath}"}
    command = [sys.executable, "-c", AS_ON_WINDOWS, "0.1", "sh", "-c", "echo started; exec sleep 600"]

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables) as process:
        assert process.wait(120) == 0
        assert json.load(process.stdout) == {"code": None, "output": "started\n"}

    assert Path("stdin").read_text().strip() == os.devnull


@pytest.fixture
def requests_on(monkeypatch):
    """Makes this a Windows machine, and lists the Pythons that uv is asked for. It gets the running one."""
    asked, create = [], Uv.create_environment

    def create_here(uv, python, folder):
        asked.append(python)
        create(uv, RUNNING, folder)

    def imitate(own, processor):
        monkeypatch.setattr(pythons, "platform_tags", lambda: [own])
        monkeypatch.setattr(platform, "machine", lambda: processor)
        monkeypatch.setattr(Uv, "create_environment", create_here)
        monkeypatch.setattr(Uv, "install", install_anywhere)
        return asked

    install = Uv.install

    def install_anywhere(uv, folder, *arguments):
        target = next(it for it in ("aarch64", "x86_64") if it in asked[-1])
        install(uv, folder, f"--python-platform={target}-pc-windows-msvc", *arguments)

    return imitate


def probed(tag, *flags):
    old = WheelSpec(tag=tag, requires_python=">=3.9")
    return probe(old, old.but(version="1.1"), *flags)


@pytest.mark.parametrize(
    ("own", "processor", "platform_tag", "python", "architecture"),
    [
        ("win_arm64", "ARM64", "win_arm64", "3.12", "aarch64"),
        ("win_amd64", "ARM64", "win_arm64", "3.12", "aarch64"),
        ("win_amd64", "ARM64", "win_amd64", "3.9", "x86_64"),
        ("win_amd64", "AMD64", "win_amd64", "3.12", "x86_64"),
        ("win_amd64", "AMD64", "any", "3.12", "x86_64"),
        ("win_arm64", "ARM64", "any", "3.12", "aarch64"),
        ("win_arm64", "ARM64", "any", "3.9", "x86_64"),
    ],
)
def test_uv_is_asked_for_the_wheels_architecture(
    own, processor, platform_tag, python, architecture, requests_on
):
    asked = requests_on(own, processor)

    ran = probed(f"py3-none-{platform_tag}", f"--python={python}")

    assert (ran.code, set(asked)) == (0, {f"cpython-{python}-windows-{architecture}"})
    assert "imported 1 of 1" in notes(ran)


@pytest.mark.parametrize(
    ("tag", "flags", "used"),
    [
        ("cp310-abi3", [], "3.11"),
        ("cp310-abi3", ["--python=3.10", "--python=3.12"], "3.12"),
        ("cp310-cp310", [], None),
    ],
)
def test_a_python_that_windows_on_arm_lacks_is_left_out_with_a_note(tag, flags, used, requests_on):
    asked = requests_on("win_arm64", "ARM64")

    ran = probed(f"{tag}-win_arm64", *flags)

    assert ran.code == 0
    assert min(asked, default=None) == (used and f"cpython-{used}-windows-aarch64")
    assert "uv has no Python 3.10 for the architecture of" in notes(ran)
    assert "No wheel" not in notes(ran)


def test_uv_offers_each_python_that_is_asked_for(monkeypatch):
    def is_offered(request):
        listing = [
            "python",
            "list",
            "--offline",
            "--only-downloads",
            "--all-platforms",
            "--all-arches",
            request,
        ]
        return bool(subprocess.check_output([find_uv_bin(), *listing]))

    monkeypatch.delenv("UV_PYTHON_DOWNLOADS")
    for own in ("win32", "win_amd64", "win_arm64"):
        monkeypatch.setattr(pythons, "platform_tags", lambda own=own: [own])
        assert all(is_offered(pythons.request_for(each)) for each in ("3.8", "3.10", "3.11", "3.14t"))
    assert not is_offered("cpython-3.10-windows-aarch64")


def test_our_own_workflow_probes_on_every_system():
    jobs = [job for path in OWN_WORKFLOWS for job in read_yaml(path)["jobs"].values()]
    probing = [job for job in jobs if any(step.get("uses") == "./actions/probe" for step in job["steps"])]

    systems = {name for job in probing for name in job.get("strategy", {}).get("matrix", {}).get("os", ())}

    assert systems >= {"macos-latest", "windows-latest", "windows-11-arm"}
