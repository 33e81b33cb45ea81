"""Wheels of several projects that are checked together resolve imports against each other."""

import pytest

import wheelgate
from tests.support.wheels import WheelSpec

CORE = WheelSpec({"core/__init__.py": "", "core/_once.py": "class Once: ..."}, name="core")
RENAMED = CORE.but(files={"core/__init__.py": "", "core/_once.py": "class Single: ..."})
SDK = WheelSpec({"sdk/__init__.py": "from core._once import Once"}, name="sdk", requires=["core>=1,<2"])


def missing(tmp_path, old, new, rule="import-missing"):
    for spec in old:
        spec.write(tmp_path / "old")
    candidates = [spec.but(version="1.1").write(tmp_path / "new") for spec in new]
    report = wheelgate.check(candidates, tmp_path / "old", if_no_baseline="pass")
    return [(each.subject, each.severity) for each in report.findings if each.rule == rule]


def test_a_private_name_that_the_other_wheel_imports_is_renamed(tmp_path):
    assert missing(tmp_path, [CORE, SDK], [RENAMED, SDK]) == [("core._once.Once", "error")]


def test_a_module_that_the_other_wheel_imports_is_gone(tmp_path):
    emptied = CORE.but(files={"core/__init__.py": ""})

    assert missing(tmp_path, [CORE, SDK], [emptied, SDK]) == [("core._once", "error")]


def test_the_wheels_share_a_namespace_package(tmp_path):
    api = WheelSpec({"ns/util/_once.py": "class Once: ..."}, name="ns-api")
    sdk = WheelSpec(
        {"ns/sdk/__init__.py": "from ns.util._once import Once"}, name="ns-sdk", requires=["ns-api"]
    )
    renamed = api.but(files={"ns/util/_once.py": "class Single: ..."})

    assert missing(tmp_path, [api, sdk], [renamed, sdk]) == [("ns.util._once.Once", "error")]


@pytest.mark.parametrize(
    "sdk",
    [SDK.but(files={"sdk/__init__.py": "from core._once import Single"}), SDK.but(requires=["core==1.0"])],
    ids=["both change together", "pinned to the old version"],
)
def test_no_installation_meets_the_fault(tmp_path, sdk):
    assert missing(tmp_path, [CORE, SDK], [RENAMED, sdk]) == []


def test_a_floor_above_the_candidate_excuses_nothing(tmp_path):
    sdk = SDK.but(requires=["core>=2"])

    assert missing(tmp_path, [CORE, SDK], [RENAMED, sdk]) == [("core._once.Once", "error")]


def test_members_that_pin_each_other_at_a_placeholder(tmp_path):
    for spec in (CORE, SDK):
        spec.write(tmp_path / "old")
    new = [
        each.but(version="0.0.0").write(tmp_path / "new")
        for each in (RENAMED, SDK.but(requires=["core==0.0.0"]))
    ]

    assert "import-missing" in [each.rule for each in wheelgate.check(new, tmp_path / "old").findings]


def test_an_import_on_load_is_reported_once(tmp_path):
    assert missing(tmp_path, [CORE, SDK], [RENAMED, SDK], "dependent-broken") == []


@pytest.mark.parametrize(
    "code", ["def f():\n    from core._once import Once", "import core._once\nclass A(core._once.Once): ..."]
)
@pytest.mark.parametrize("is_released", [True, False])
def test_any_other_use_breaks_a_dependent(tmp_path, code, is_released):
    sdk = SDK.but(files={"sdk/__init__.py": code})

    found = missing(tmp_path, [CORE, *[sdk] * is_released], [RENAMED, sdk], "dependent-broken")

    assert found == [("sdk: core._once.Once", "error")]


def test_a_version_test_covers_an_import(tmp_path):
    code = "import core\nif core.__version__ < '1.1':\n    from core._once import Once"
    old, new = (it.but(files=it.files | {"core/__init__.py": "__version__ = ''"}) for it in (CORE, RENAMED))
    sdk = SDK.but(files={"sdk/__init__.py": code})

    assert missing(tmp_path, [old, sdk], [new, sdk]) == []


EXPORT = WheelSpec({"kit/export/version/__init__.py": ""}, name="kit-export")
COMMON = WheelSpec({"kit/export/common/__init__.py": "X = 1"}, name="kit-common")
HTTP = WheelSpec({"kit/export/http/__init__.py": ""}, name="kit-http")
USE = "from kit.export.common import X"
USER = HTTP.but(files={"kit/export/http/__init__.py": USE})


@pytest.mark.parametrize("old", [[EXPORT, COMMON, HTTP], [EXPORT, HTTP]], ids=["released", "first release"])
def test_a_third_wheel_ships_the_module(tmp_path, old):
    assert missing(tmp_path, old, [EXPORT, COMMON, USER]) == []


def test_a_wheel_named_after_the_namespace_imports_from_another(tmp_path):
    user = EXPORT.but(files={"kit/export/version/__init__.py": USE})

    assert missing(tmp_path, [EXPORT, COMMON], [user, COMMON]) == [("kit.export.common", "error")]
    assert missing(tmp_path, [EXPORT, COMMON], [user.but(requires=["kit-common"]), COMMON]) == []


@pytest.mark.parametrize(
    ("requires", "found"), [(["kit-common"], []), ([], [("kit.export.common", "error")])]
)
def test_a_module_moves_to_a_third_wheel(tmp_path, requires, found):
    whole, user = EXPORT.but(files=EXPORT.files | COMMON.files), USER.but(requires=["kit-export"])
    other = COMMON.but(files={"kit/other.py": ""})

    assert missing(tmp_path, [whole, other, user], [EXPORT.but(requires=requires), COMMON, user]) == found
