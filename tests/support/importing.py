"""Generates small packages, and asks a real interpreter which of their modules import."""

import json
import subprocess

MODULES = ["pkg", "pkg.a", "pkg.b", "pkg.sub", "pkg.sub.c"]
_PATHS = ["pkg/__init__.py", "pkg/a.py", "pkg/b.py", "pkg/sub/__init__.py", "pkg/sub/c.py"]

_IMPORTER = """
import importlib, json, sys, warnings, zipimport
warnings.simplefilter("ignore")
wheels, modules = json.load(sys.stdin)
failures = []
for wheel in wheels:
    sys.path.insert(0, wheel)
    failures.append({})
    for module in modules:
        for name in [name for name in sys.modules if name.partition(".")[0] == "pkg"]:
            del sys.modules[name]
        try:
            importlib.import_module(module)
        except Exception as error:
            failures[-1][module] = type(error).__name__
    del sys.path[0]
json.dump(failures, sys.stdout)
"""


def import_failures(python, wheels, modules=MODULES):
    """For each wheel, the exception's name by module, with each module as the first to be imported."""
    request = json.dumps([list(map(str, wheels)), modules])
    ran = subprocess.run(
        [python, "-Ic", _IMPORTER], input=request, capture_output=True, text=True, check=True
    )
    return json.loads(ran.stdout)


def plain_package():
    return dict.fromkeys(_PATHS, "def f(): ...\n")


def tangled_package(random):
    """Each module binds `f` somewhere among its imports of the others."""
    files = {}
    for path, module in zip(_PATHS, MODULES, strict=True):
        others = [each for each in MODULES if each != module]
        lines = [_import(random, random.choice(others), number) for number in range(random.randint(0, 2))]
        lines.insert(random.randint(0, len(lines)), "def f(): ...")
        files[path] = "\n".join(["import typing", *lines, ""])
    return files


def _import(random, module, number):
    parent, _, last = module.rpartition(".")
    taken = f"from {module} import f as f{number}"
    return random.choice(
        [
            taken,
            taken,
            f"import {module}",
            f"import {module}\nx = {module}.f",
            f"import {module} as m{number}\nclass C{number}:\n    x = m{number}.f",
            f"import {module}\ndef g():\n    return {module}.f",
            f"from {parent} import {last}" if parent else taken,
            f"from {parent} import {last}\n{last}.f()" if parent else taken,
            f"from {module} import *",
            f"try:\n    {taken}\nexcept ImportError:\n    pass",
            f"if typing.TYPE_CHECKING:\n    {taken}",
            f"def g():\n    {taken}",
            f"def g():\n    import {module}\ng()",
            f"__import__('{module}')",
        ]
    )
