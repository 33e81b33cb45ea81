"""These rows run in tests/probe, with real installs."""

from tests.probe.projects import SdistSpec
from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec


def command(code):
    return {
        "pkg/__init__.py": "",
        "pkg/_cli.py": code,
        ".dist-info/entry_points.txt": "[console_scripts]\nrun = pkg._cli:main",
    }


CASES = [
    fires(
        "install-failed",
        "a requirement that the index lacks",
        WheelSpec(),
        WheelSpec(requires=("Nowhere_Found>=1",)),
        "nowhere-found",
        says=("does not install on Python", "was not found"),
    ),
    quiet(
        "install-failed",
        "a marker leaves it out",
        WheelSpec(),
        WheelSpec(requires=("absent; os_name == 'other'",)),
    ),
    fires(
        "import-failed",
        "the package raises",
        {"pkg/__init__.py": ""},
        {"pkg/__init__.py": "raise ValueError('boom')"},
        "pkg",
        says=("no longer imports", "ValueError: boom", "Reproduce: `uv run"),
    ),
    quiet(
        "import-failed",
        "it failed before",
        {"pkg/__init__.py": "", "pkg/plot.py": "import absent"},
        {"pkg/__init__.py": "", "pkg/plot.py": "import absent.more"},
    ),
    fires(
        "script-failed",
        "the function is gone",
        command("main = print"),
        command(""),
        "run",
        says="AttributeError",
    ),
    quiet(
        "script-failed", "it is loaded and not called", command("main = print"), command("def main(): 1 / 0")
    ),
    fires(
        "sdist-broken",
        "the build needs a file that was left out",
        SdistSpec(),
        SdistSpec(version="1.1", without=("VERSION",)),
        "pkg-1.1.tar.gz",
        says=("does not build", "No such file or directory: 'VERSION'"),
    ),
    quiet("sdist-broken", "it builds", SdistSpec(), SdistSpec(version="1.1")),
]
