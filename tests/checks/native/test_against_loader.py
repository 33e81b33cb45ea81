"""gcc builds the libraries, and the system's own loader says whether they load."""

import platform
import subprocess
import sys

import pytest

from tests.support.comparing import findings_between
from tests.support.wheels import WheelSpec

pytestmark = pytest.mark.rig
RPATH, RUNPATH = "-Wl,--disable-new-dtags,-rpath,", "-Wl,--enable-new-dtags,-rpath,"
LIBS = "$ORIGIN/../pkg.libs"


def build(folder, module_flags, library_flags=(), remove=None):
    """A module that needs libfoo, which needs libbar."""
    libs, module = folder / "pkg.libs", folder / "pkg/_x.abi3.so"
    for path, flags in (
        (libs / "libbar.so", []),
        (libs / "libfoo.so", ["-lbar", *library_flags]),
        (module, ["-lfoo", *module_flags]),
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        command = [
            "gcc",
            "-shared",
            "-fPIC",
            "-xc",
            "-",
            "-o",
            path,
            f"-L{libs}",
            "-Wl,--no-as-needed",
            *flags,
        ]
        subprocess.run(command, input=b"void f(void) {}", check=True)
    if remove:
        (libs / remove).unlink()
    load = [sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", module]
    loads = subprocess.run(load, capture_output=True, check=False).returncode == 0
    files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.so")}
    return WheelSpec(files, tag=f"cp39-abi3-manylinux_2_34_{platform.machine()}").write(folder), loads


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    wheel, loads = build(tmp_path_factory.mktemp("baseline"), [RPATH + LIBS])
    assert loads
    return wheel


@pytest.mark.parametrize(
    ("module_flags", "library_flags", "remove"),
    [
        ([RUNPATH + LIBS], [], None),
        ([RUNPATH + LIBS, "-lbar"], [], None),
        ([RUNPATH + LIBS], [RUNPATH + "${ORIGIN}"], None),
        ([RPATH + LIBS], [RUNPATH + "$ORIGIN/elsewhere"], None),
        ([RPATH + f"/nonexistent:{LIBS}/."], [], None),
        ([RPATH + "$ORIGIN"], [], None),
        ([], [], None),
        ([RPATH + LIBS], [], "libbar.so"),
    ],
)
def test_an_error_is_a_failure_to_load(tmp_path, baseline, module_flags, library_flags, remove):
    wheel, loads = build(tmp_path, module_flags, library_flags, remove)

    found = [(each.rule, each.severity) for each in findings_between(baseline, wheel)]

    assert found == ([] if loads else [("library-missing", "error")])
