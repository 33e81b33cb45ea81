"""Names that no source shows."""

import importlib
import sysconfig
from pathlib import Path

import pytest

from tests.probe.probing import probe, severities


def lazy(*listed, unlisted=()):
    return f"""
        def __dir__():
            return [name[::-1] for name in {[name[::-1] for name in listed]}]
        def __getattr__(name):
            if name in __dir__() or name[::-1] in {[name[::-1] for name in unlisted]}:
                return 1
            raise AttributeError(name)
    """


def test_lazy_modules():
    old = {"pkg/__init__.py": lazy("kept", "lost", "hidden", "_private"), "pkg/sub.py": lazy("lost")}
    new = {"pkg/__init__.py": lazy("kept", unlisted=["hidden"]), "pkg/sub.py": lazy()}

    assert severities(probe(old, new)) == {
        ("export-removed", "pkg.lost"): "error",
        ("name-removed", "pkg.sub.lost"): "warning",
    }


@pytest.mark.rig
def test_a_name_that_may_never_have_been_api_stays_a_warning():
    filled = "import os, sys\nglobals().update(os.environ)\n"
    old = {"pkg.py": filled + "py2 = sys.version_info < (3,)\nif py2: pass\ndef lost(): pass"}
    new = {"pkg.py": filled}

    assert severities(probe(old, new)) == {
        ("export-removed", "pkg.lost"): "error",
        ("export-removed", "pkg.py2"): "warning",
    }


@pytest.mark.rig
def test_an_extension_without_a_stub():
    """It is borrowed from the running Python."""
    modules = map(importlib.import_module, ("resource", "mmap", "termios"))
    module = next(each for each in modules if hasattr(each, "__file__"))
    path = f"pkg/{module.__name__}"
    lost = next(name for name, value in vars(module).items() if name.isupper() and isinstance(value, int))
    others = [name for name in vars(module) if not name.startswith("_") and name != lost]
    top = {"pkg/__init__.py": ""}
    old = top | {path + sysconfig.get_config_var("EXT_SUFFIX"): Path(module.__file__).read_bytes()}
    new = top | {f"{path}.py": f"from {module.__name__} import {', '.join(others)}"}

    assert severities(probe(old, new)) == {("name-removed", f"pkg.{module.__name__}.{lost}"): "warning"}
