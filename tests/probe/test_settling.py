"""What `check --probe-report` makes of the findings that reading gives about loading."""

import json
import sys
from pathlib import Path

import pytest

from tests.probe.probing import RUNNING, findings, package, probe, severities, text_of, written
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec

DOUBTED = "import os\nif os.environ.get('{}'):\n    import pkg.gone"


def check(*flags, policy=None):
    Path("wheelgate.yml").write_text(json.dumps(policy or {}))
    return wheelgate("check", "new", "--baseline=old", "--format=json", *flags)


def joined(old, new, *flags, policy=None):
    Path("probe.json").write_text(probe(old, new, f"--python={RUNNING}", *flags, policy=policy).out)
    return check("--probe-report=probe.json", *flags, policy=policy)


def with_helper(index):
    """The requirement brings `helper`, which reading cannot know."""
    index.add(WheelSpec({"helper.py": ""}, name="helper"))
    index.add(WheelSpec({"dep.py": ""}, name="dep", requires=("helper",)))
    return (WheelSpec(package(a=code), requires=("dep",)) for code in ("", "import helper"))


def test_each_fault_that_both_see_is_one_finding_with_the_traceback():
    new = package(
        missing="from pkg.base import (\n    kept,\n    gone,\n)",
        base="kept = 1",
        user="import pkg.missing",
        undefined="x = nowhere",
        invalid="return",
        unparsed="def (",
        first="from pkg.second import b\na = 1",
        second="from pkg.first import a\nb = 1",
    )

    ran = joined(dict.fromkeys(new, ""), new)

    assert {rule for rule, _ in severities(ran)} == {
        *("import-missing", "name-undefined", "source-invalid", "not-analysed", "import-cycle")
    }
    assert all("Traceback: " in " ".join(each["details"]) for each in findings(ran))
    assert "ImportError: cannot import name 'gone'" in text_of(ran, "pkg.base.gone")
    assert "Reproduce: `uv run" in text_of(ran, "pkg.base.gone")
    assert {each["fingerprint"] for each in findings(ran)} == {
        each["fingerprint"] for each in findings(check())
    }


def test_a_confirmed_warning_is_the_probes_error():
    ran = joined(package(a=""), package(a="import absent"))

    assert severities(check()) == {("import-undeclared", "absent"): "warning"}
    assert (ran.code, severities(ran)) == (1, {("import-failed", "pkg.a"): "error"})
    assert "which no requirement provides" in text_of(ran, "pkg.a")


def test_a_broken_command_is_one_finding():
    old, new = (
        package(cli="def main(): pass")
        | {".dist-info/entry_points.txt": f"[console_scripts]\nrun = pkg.cli:{name}"}
        for name in ("main", "gone")
    )

    ran = joined(old, new)

    assert severities(ran) == {("entry-point-broken", "run"): "error"}
    assert "AttributeError" in text_of(ran, "run")


def test_one_waiver_is_enough_and_two_are_both_in_use():
    waivers = [{"rule": rule, "subject": "*", "reason": "r"} for rule in ("import-missing", "import-failed")]
    joined(package(a=""), package(a="import pkg.gone"))

    one, both = (check("--probe-report=probe.json", policy={"waivers": waivers[:end]}) for end in (1, 2))

    assert (one.code, len(findings(one))) == (0, 1)
    assert (both.code, both.json["stale_waivers"]) == (0, [])


def test_an_inherited_finding_hides_no_new_failure():
    base = package(a="import pkg.gone")
    WheelSpec(base, version="1.0.1").write(Path("base"))

    ran = joined(package(a=""), base | {"pkg/__init__.py": "import pkg.gone"}, "--base=base")

    assert [(each["rule"], each["status"]) for each in findings(ran)] == [("import-failed", "active")]


def test_an_inherited_error_is_not_folded_into_a_lesser_finding():
    broken, policy = package(a="import pkg.gone"), {"rules": {"import-failed": "notice"}}
    WheelSpec(broken, version="1.0.1").write(Path("base"))
    joined(package(a=""), broken)

    ran = check("--probe-report=probe.json", "--base=base", policy=policy)

    assert severities(ran) == {("import-missing", "pkg.gone"): "error", ("import-failed", "pkg.a"): "notice"}


def test_a_warning_that_the_probe_disproves_is_a_notice(index):
    ran = joined(*with_helper(index))

    assert severities(check()) == {("import-undeclared", "helper"): "warning"}
    assert severities(ran) == {("import-undeclared", "helper"): "notice"}
    assert f"But the probe loaded `pkg/a.py` on Python {RUNNING} on Linux." in text_of(ran, "helper")
    assert "with nothing added" in findings(ran)[0]["why"]


def test_a_report_lowers_no_error(index):
    policy = {"rules": {"import-undeclared": "error"}}

    assert severities(joined(*with_helper(index), policy=policy)) == {
        ("import-undeclared", "helper"): "error"
    }


def test_a_private_module_is_disproved_by_what_imports_it():
    ran = joined(package(a=""), package(a="import pkg._b", _b=DOUBTED.format("UNSET")))

    assert severities(ran) == {("import-missing", "pkg.gone"): "notice"}


@pytest.mark.parametrize(
    ("code", "policy"),
    [
        ("import helper", {"probe": {"requires": ["helper"]}}),
        (
            "import sys\nif sys.platform == 'win32':\n    import pkg.gone\n",
            {"rules": {"import-missing": "warning"}},
        ),
        (f"import sys\nif sys.version_info[:2] > {sys.version_info[:2]}:\n    import fcntl", {}),
        (DOUBTED.format("UNSET"), {"probe": {"ignore": ["pkg.a"]}}),
        ("def f():\n    return nowhere", {}),
    ],
    ids=["something was added", "another system", "another Python", "not tried", "not on load"],
)
def test_what_disproves_nothing(index, code, policy):
    index.add(WheelSpec({"helper.py": ""}, name="helper"))

    ran = joined(package(a=""), package(a=code), policy=policy)

    assert severities(ran) == severities(check(policy=policy))
    assert "notice" not in severities(ran).values()


def test_a_report_without_a_probe_says_so_once():
    line = "was read and not run"
    written(package(), package(a=""))

    assert sum(line in note for note in check().json["notes"]) == 1
    assert line in wheelgate("check", "new", "--baseline=old", "--format=markdown").out
    Path("read.json").write_text(check().out)
    assert line not in joined(package(), package(a="")).out
    assert line in wheelgate("report", "read.json").out
    assert line not in wheelgate("report", "read.json", "probe.json").out


BASES = """
class Plain: pass
class Supplies:
    def method(self): pass
class Sets:
    def __init__(self): self.method = print
class Refuses:
    def __getattr__(self, name): raise AttributeError(f"{self.__class__.__name__} has no {name}")
class Answers:
    def __getattr__(self, name): return print
class Told:
    def __init__(self, **given): vars(self).update(given)
class Forwards:
    def __getattr__(self, name): return getattr(self.inner, name)
"""


def test_a_suspected_removal_of_a_method_is_confirmed_or_dropped(index):
    index.add(WheelSpec({"dep.py": BASES}, name="dep"))
    names = ["Plain", "Supplies", "Sets", "Refuses", "Answers", "Forwards"]
    old, new = (
        WheelSpec(
            {
                "pkg/__init__.py": "import dep\n"
                + "".join(f"class {it}(dep.{it}):\n    {body}\n" for it in names)
            },
            requires=("dep",),
        )
        for body in ("def method(self): pass", "pass")
    )
    policy = {"rules": {"name-removed": "error"}}

    ran = joined(old, new, policy=policy)

    assert severities(check(policy=policy)) == {
        ("name-removed", f"pkg.{it}.method"): "warning" for it in names
    }
    assert {subject: level for (_, subject), level in severities(ran).items()} == {
        "pkg.Plain.method": "error",
        "pkg.Refuses.method": "error",
        "pkg.Sets.method": "warning",
        "pkg.Forwards.method": "warning",
    }
    assert text_of(ran, "pkg.Plain.method").endswith("Loading both wheels confirms it.")


def test_a_member_that_the_constructor_hands_to_a_base_stays_suspected(index):
    index.add(WheelSpec({"dep.py": BASES}, name="dep"))
    code = "import dep, json\nGIVEN = json.loads('{{\"title\": 1}}')\nclass View(dep.Told):\n    {}"
    old, new = (
        WheelSpec({"pkg/__init__.py": code.format(body)}, requires=("dep",))
        for body in ("def title(self): pass", "def __init__(self): super().__init__(**GIVEN)")
    )

    assert "may still come from" in text_of(joined(old, new), "pkg.View.title")


def test_the_metaclass_of_an_abstract_base_supplies_no_method(index):
    index.add(WheelSpec({"dep.py": "import abc\nclass Base(abc.ABC): pass"}, name="dep"))
    old, new = (
        WheelSpec(
            {"pkg/__init__.py": f"import dep\nclass Registry(dep.Base):\n    {body}"}, requires=("dep",)
        )
        for body in ("def register(self): pass", "pass")
    )

    assert "confirms it" in text_of(joined(old, new), "pkg.Registry.register")
