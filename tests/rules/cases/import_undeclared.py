from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

RULE = "import-undeclared"
INIT, A = "pkg/__init__.py", "pkg/a.py"
EXTRA = 'pyyaml; extra == "yaml"'
TOML = "import sys\nif sys.version_info >= (3, 11):\n    import tomllib\nelse:\n    import tomli\n"
WINDOWS = "Classifier: Operating System :: Microsoft :: Windows"


def wheel(files="", *requires, **more):
    files = {INIT: files} if isinstance(files, str) else {INIT: "", **files}
    return WheelSpec(files, requires=requires, **{"requires_python": ">=3.9", **more})


def lacking(title, files, subject, *requires, says=(), **more):
    return fires(
        RULE, title, wheel("", *requires, **more), wheel(files, *requires, **more), subject, says=says
    )


def fine(title, files, *requires, policy=None, **more):
    return quiet(RULE, title, wheel("", *requires, **more), wheel(files, *requires, **more), policy)


def withdrawn(title, files, before, after, subject, says=()):
    return fires(RULE, title, wheel(files, *before), wheel(files, *after), subject, says=says)


CASES = [
    lacking("new", "import yaml.cyaml", "yaml", "requests", says=["no requirement provides", "top-level"]),
    lacking("in a module of its own", {A: "from packaging import version"}, "packaging"),
    lacking(
        "an extra, at the top",
        {INIT: "from . import a", A: "import yaml"},
        "yaml",
        EXTRA,
        says="extra `yaml`",
    ),
    lacking("only its stubs", "import requests", "requests", "types-requests"),
    lacking(
        "too new a library",
        {A: "import tomllib"},
        "tomllib",
        says="on Python 3.9 and 3.10, where the standard",
    ),
    lacking("too old a library", "from distutils.version import X", "distutils", says="3.12 to 3.15"),
    lacking(
        "too new a submodule", "from importlib import metadata", "importlib.metadata", requires_python=">=3.7"
    ),
    lacking("a backport", TOML, "tomli"),
    lacking("a fallback", "try:\n    import tomllib\nexcept ImportError:\n    import tomli", "tomli"),
    lacking(
        "too narrow a marker", TOML, "tomli", 'tomli; python_version < "3.10"', says="3.10, where a marker"
    ),
    lacking(
        "one system's", "import colorama", "colorama", 'colorama; os_name == "nt"', says="Linux and macOS"
    ),
    lacking("a claimed system", "import fcntl", "fcntl", metadata=[WINDOWS]),
    lacking("a namespace", "from google.protobuf import message", "google.protobuf", "google-auth"),
    lacking("explained, at the top", "try:\n    import yaml\nexcept ImportError:\n    raise", "yaml"),
    withdrawn("dropped", {A: "import os, six"}, ["six"], [], "six", says="`six` was dropped"),
    withdrawn("dropped, another name", "from PIL import Image", ["Pillow"], [], "PIL"),
    withdrawn("dropped with its carrier", "import botocore", ["boto3"], [], "botocore"),
    withdrawn("moved to an extra", "import yaml", ["pyyaml"], [EXTRA], "yaml"),
    withdrawn("dropped beside an addition", "import odd", ["odd"], ["obscure"], "odd"),
    withdrawn("narrowed", "import six", ["six"], ['six; python_version < "3.10"'], "six"),
    fires(
        RULE,
        "the top newly reaches an optional module",
        wheel({A: "from . import b", "pkg/b.py": "import yaml"}, EXTRA),
        wheel({INIT: "import pkg.a", A: "from . import b", "pkg/b.py": "import yaml"}, EXTRA),
        "yaml",
    ),
    fires(
        RULE,
        "the claim widens",
        wheel("import tomllib", requires_python=">=3.11"),
        wheel("import tomllib"),
        "tomllib",
    ),
    fires(RULE, "beside another addition", wheel(), wheel("import yaml", "obscure"), "yaml"),
    fires(
        RULE,
        "a namespace's sibling",
        {"ns/a/__init__.py": ""},
        {"ns/a/__init__.py": "from ns import b"},
        "ns.b",
    ),
    fine(
        "the standard library", "import os.path, winreg, fcntl, __main__\nfrom __future__ import annotations"
    ),
    fine("no claim", "import tomllib", requires_python=None),
    fine("capped", "import imp", requires_python=">=3.9,<3.12"),
    fine("by its tag", "import tomllib", tag="cp312-cp312-win32"),
    fine("setuptools", "import distutils, pkg_resources", "setuptools"),
    fine("a backport", TOML, 'tomli; python_version < "3.11"'),
    fine("a system's branch", "if sys.platform == 'win32':\n    import win32api", 'pywin32; os_name == "nt"'),
    fine("a system's module", {A: "import win32api"}, 'pywin32; sys_platform == "win32"'),
    fine("a processor's", "import mlx", 'mlx; platform_machine == "arm64"'),
    fine(
        "known names", "import yaml, sklearn, cv2, attr", "PyYAML", "scikit_learn", "opencv-python", "attrs"
    ),
    fine("guessed names", "import a_b, Slug, nats, jose", "A.B", "python-slug", "nats-py", "pyjose3"),
    fine(
        "inseparable", "import botocore, starlette, google.protobuf", "boto3", "fastapi", "google-cloud-kms"
    ),
    fine("a requirement's extra", "import redis", "celery[redis]"),
    fine("an extra's module", {A: "import yaml"}, EXTRA),
    fine("an extra, loaded late", {INIT: "def f():\n    from . import a", A: "import yaml"}, EXTRA),
    fine(
        "only ever tried",
        {INIT: "try:\n    from . import a\nexcept ImportError:\n    pass", A: "import yaml"},
    ),
    fine(
        "explained", {A: "try:\n    import a\nexcept ImportError:\n    raise ImportError('get a')\nimport b"}
    ),
    fine(
        "named for it", {"pkg/contrib/django.py": "import django", "pkg/plugins/flask_app.py": "import flask"}
    ),
    fine("a tool's plugin", {"pkg/plugin.py": "import pytest"}),
    fine("an unknown condition", "if HAVE_YAML:\n    import yaml"),
    fine("loaded on a condition", {INIT: "if has_yaml():\n    from . import a", A: "import yaml"}),
    fine("a bundled copy", {INIT: "sys.path.append(VENDOR)\nimport six", "pkg/_vendor/six.py": ""}),
    fine("a tool beside the package", {"pkgd/__init__.py": "import yaml"}, EXTRA),
    fine(
        "for type checkers",
        {INIT: "if TYPE_CHECKING:\n    import pkg._types", "pkg/_types.py": "import yaml"},
    ),
    lacking(
        "for a program",
        {A: "if __name__ == '__main__':\n    import pkg._cli", "pkg/_cli.py": "import yaml"},
        "yaml",
    ),
    fine("tests", {"tests/test_a.py": "import hypothesis"}),
    fine("named by the policy", "import odd", "obscure", policy={"imports": {"names": {"Obscure": ["odd"]}}}),
    fine("ignored", "import maya.cmds", policy={"imports": {"ignore": ["maya"]}}),
    quiet(RULE, "arrives with a requirement", wheel(), wheel("import odd", "obscure")),
    quiet(RULE, "as before", wheel("import six"), wheel({INIT: "import six", A: "import six"})),
    quiet(
        RULE, "dropped and unused", wheel("import os  # import six", "six"), wheel("import os  # import six")
    ),
    quiet(
        RULE,
        "a namespace's requirement",
        {"ns/a.py": ""},
        WheelSpec({"ns/a.py": "import ns.b"}, requires=["ns-b"]),
    ),
]
