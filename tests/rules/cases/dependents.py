"""The dependent's code is in tests/checks/test_dependent_code.py. These rows are about its requirements."""

from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

RULE = "dependent-broken"
OLD = WheelSpec({"lib/__init__.py": "def _old(): ...\ndef f(a, b=1): ..."}, name="lib", version="2.3")
NEW = OLD.but(files={"lib/__init__.py": "def f(a): ..."}, version="3.0")
PLACEHOLDER = NEW.but(version="0.0.0")
IMPORT = "My_App 1.0` imports `lib._old` on load, at `app.py:2`"


def listing(*requires, code="\nfrom lib import _old", **policy):
    return {"dependents": [WheelSpec({"app.py": code}, name="My_App", requires=requires)], **policy}


def broken(title, *requires, new=NEW, **policy):
    return fires(RULE, title, OLD, new, "my-app: lib._old", says=IMPORT, policy=listing(*requires, **policy))


def skipped(title, *requires, new=NEW):
    return quiet(RULE, title, OLD, new, listing(*requires))


CASES = [
    broken("a private name is gone", "lib>=2"),
    fires(
        RULE,
        "a keyword is refused",
        OLD,
        NEW,
        "my-app: lib.f",
        says=("there is no parameter `b`", "Also at `app.py:3`"),
        policy=listing(code="import lib\nlib.f(1, b=2)\nlib.f(2, b=3)"),
    ),
    fires(
        RULE,
        "the whole package goes, and a requirement comes",
        OLD,
        NEW.but(files={"stub.txt": ""}, requires=["engine"]),
        "my-app: lib",
        severity="warning",
        policy=listing(),
    ),
    fires(
        RULE, "the whole package goes", OLD, NEW.but(files={"other.py": ""}), "my-app: lib", policy=listing()
    ),
    broken("a major release of a library", "lib", profile="library"),
    broken("the policy's globs are not about the dependent", files={"ignore": ["**"]}),
    broken("a cap beyond the candidate", "lib<4"),
    broken("a floor above the candidate", "lib>=5"),
    broken("a floor above a placeholder", "lib>=2,<3", new=PLACEHOLDER),
    broken("a compatible release and a placeholder", "lib~=2.1", new=PLACEHOLDER),
    broken("a wildcard and a placeholder", "lib==2.*", new=PLACEHOLDER),
    broken("the baseline is excluded, and a placeholder", "lib!=2.3", new=PLACEHOLDER),
    broken("a cap for some Pythons", "lib<3; python_version < '3.9'", "lib; python_version >= '3.9'"),
    broken("a cap in an extra only", "lib", "lib<3; extra == 'old'"),
    broken("a pin for its developers", "lib==2.3; extra == 'test'"),
    skipped("a cap", "lib>=2,<3"),
    skipped("a cap on a line of its own", "lib>=2", "lib<3"),
    skipped("a cap and a pre-release", "lib<3", new=NEW.but(version="3.0rc1")),
    skipped("a cap and a nightly", "lib<3", new=NEW.but(name="lib-nightly", version="3.1.dev1")),
    skipped("a cap below the baseline, and a placeholder", "lib<2", new=PLACEHOLDER),
    skipped("a pin", "Lib==2.3"),
    skipped("a compatible release", "lib~=2.1"),
    skipped("a wildcard", "lib==2.*"),
    skipped("an exclusion", "lib!=3.0.*"),
    skipped("a cap in the one extra that needs it", "lib<3; extra == 'lib'"),
]
