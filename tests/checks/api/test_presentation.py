"""What reports and profiles build on: whether it is exported, its cause, and its line in the baseline."""

import pytest

from tests.checks.api.violations import violations
from tests.rules.cases.api_exports import top
from tests.support.comparing import findings_between
from tests.support.wheels import WheelSpec

F, CHANGED = "def f(a): ...\n", "def f(): ...\n"
RUN = "    def run(self, a): ...\n"


@pytest.mark.parametrize(
    ("others", "head", "exported"),
    [
        ({}, "", False),
        ({}, "__all__ = ['f']\n", True),
        ({"pkg/__init__.py": "from .a import f"}, "", True),
        ({"pkg/__init__.py": "from .a import f as g"}, "", True),
        ({"pkg/sub/__init__.py": "from pkg.a import f"}, "", True),
        ({"pkg/api.py": "from .a import f\n__all__ = ['f']"}, "", True),
        ({"pkg/user.py": "from .a import f\nf(1)"}, "", False),
        ({"pkg/other.py": F + "__all__ = ['f']"}, "", False),
    ],
)
def test_a_signature_is_exported_by_any_path(tmp_path, others, head, exported):
    found = violations(tmp_path, top("", a=head + F) | others, top("", a=head + CHANGED) | others)

    assert (found["pkg.a.f"].audience == "exported") is exported


def test_the_policy_exports(tmp_path):
    policy = {"public": {"include": ["pkg.a"]}}

    assert violations(tmp_path, top("", a=F), top("", a=""), policy=policy)["pkg.a.f"].audience == "exported"


def test_a_removed_module_is_exported_if_it_or_its_names_were_offered(tmp_path):
    old = top("from . import a", a=F, b=F + "__all__ = ['f']", c=F) | {"solo.py": ""}

    found = violations(tmp_path, old, top(""))

    assert {name for name, each in found.items() if each.audience == "public"} == {"pkg.c"}
    assert len(found) == 4


def test_one_definition_lost_at_three_paths(tmp_path):
    old = top("from .a import f", a=F + "def g(): ...", b="from .a import f")

    found = violations(tmp_path, old, top("", a="", b=""))

    assert {
        name: (each.cause, each.audience == "exported", each.baseline_line) for name, each in found.items()
    } == {
        "pkg.f": ("`pkg.a.f` is gone.", True, 1),
        "pkg.a.f": ("`pkg.a.f` is gone.", False, 1),
        "pkg.b.f": ("`pkg.a.f` is gone.", False, 1),
        "pkg.a.g": ("", False, 2),
    }


def test_modules_of_one_package_and_the_names_from_them(tmp_path):
    found = violations(tmp_path, top("from .a import f", a=F, b=""), top(""))

    assert [each.cause for each in found.values()] == ["The package `pkg` lost the modules `a` and `b`."] * 3


@pytest.mark.parametrize(
    ("now", "cause"),
    [("    pass\n", "lost `run`."), ("    def run(self, a, b): ...\n", "changed `b` in `run`.")],
)
def test_a_method_and_its_overrides(tmp_path, now, cause):
    old, new = (top("", a=f"class A:\n{each}class B(A):\n{each}class C:\n{each}") for each in (RUN, now))

    found = violations(tmp_path, old, new)

    assert [each.cause for each in found.values()] == [f"Classes based on `pkg.a.A` {cause}"] * 2 + [""]


def test_a_field_that_shifts_those_of_subclasses(tmp_path):
    source = "@dataclass\nclass A:\n    {}: int\n@dataclass\nclass B(A):\n    c: int"

    found = violations(tmp_path, top("", a=source.format("a")), top("", a=source.format("b")))

    assert (
        found["pkg.a.A.__init__"].cause
        == found["pkg.a.B.__init__"].cause
        == "The fields of `pkg.a.A` changed."
    )


def test_a_removed_method_points_at_its_definition(tmp_path):
    old, new = top("", a=f"class A:\n    x = 1\n{RUN}"), top("", a="\n\n\nclass A:\n    x = 1")

    found = violations(tmp_path, old, new)["pkg.a.A.run"]

    assert (found.path, found.line, found.baseline_line) == ("pkg/a.py", 4, 3)


def test_an_inherited_method_points_at_its_base(tmp_path):
    heir = "from ._b import B\nclass A(B): ..."

    found = violations(
        tmp_path, top("", a=heir, _b=f"\n\nclass B:\n{RUN}"), top("", a=heir, _b="class B: ...")
    )

    assert (found["pkg.a.A.run"].path, found["pkg.a.A.run"].baseline_line) == ("pkg/_b.py", 4)


@pytest.mark.parametrize(
    ("requirement", "is_named"), [("anyio", False), ("pkg-extras", True), ("acme-mail", True)]
)
def test_only_a_related_requirement_is_suggested(tmp_path, requirement, is_named):
    old, new = WheelSpec(top("", mail=F)), WheelSpec(top(""), version="2", requires=(f"{requirement}<9",))

    found = findings_between(old.write(tmp_path), new.write(tmp_path))

    (removal,) = (each for each in found if each.rule == "module-removed")
    assert ("may now live in" in removal.message) is is_named


@pytest.mark.parametrize(
    ("head", "exported"),
    [("pass", False), ('"""Takes x."""', False), ('""":ivar x: Size."""', True), ("x: int", True)],
)
def test_an_attribute_on_self_is_exported_if_users_were_told_of_it(tmp_path, head, exported):
    old = top(f"class A:\n    {head}\n    def __init__(self):\n        self.x = 1")

    assert (violations(tmp_path, old, top("class A: ..."))["pkg.A.x"].audience == "exported") is exported


def test_a_field_of_a_made_class_points_at_the_call(tmp_path):
    old, new = (
        top(f"from collections import namedtuple\n\nA = namedtuple('A', '{each}')") for each in ("x y", "x")
    )

    assert violations(tmp_path, old, new)["pkg.A.y"].baseline_line == 3


def test_an_endless_annotation_is_not_judged(tmp_path):
    old, new = (top(f"def f(a: {'int | ' * 1500}{each}): ...") for each in ("str", "int"))

    assert violations(tmp_path, old, new) == {}
