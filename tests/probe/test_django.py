"""Django apps, probed with the real Django."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.probe.probing import findings, notes, package, probe, severities, text_of, written
from tests.support.index import Upload
from tests.support.published import published
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec

pytestmark = pytest.mark.rig

MODELS = """
from django.conf import settings
from django.db import models
class Item(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
"""
VIEWS = "from django.contrib.auth.views import LoginView\nfrom pkg.models import Item\n"


@pytest.fixture(autouse=True)
def real_django(index):
    for name in ("django-5.2.1", "asgiref-3.8.1", "sqlparse-0.5.3"):
        path = published(f"{name}-py3-none-any.whl")
        index.uploads[path.name] = Upload(path.read_bytes(), {}, None, False)


def app(requires=("django",), **modules):
    return WheelSpec(package(**{"models": MODELS} | modules), requires=requires)


def test_a_module_that_needs_django_set_up_and_the_command_that_reproduces_it():
    ran = probe(app(views=VIEWS), app(views=VIEWS + "Item.gone"))

    assert severities(ran) == {("import-failed", "pkg.views"): "error"}
    assert "with Django set up: imported 2 of 3 modules" in notes(ran)
    command = shlex.split(re.search("Reproduce: `uv (.*)`", text_of(ran, "pkg.views"))[1])
    reproduced = subprocess.run([find_uv_bin(), *command], capture_output=True, text=True)
    assert "'Item' has no attribute 'gone'" in reproduced.stderr


def test_an_app_that_does_not_require_django_gets_it_and_what_it_asks_for(index):
    index.add(WheelSpec({"dep/__init__.py": "", "dep/models.py": MODELS}, name="dep"))
    config = """
        from django.apps import AppConfig
        from django.conf import settings
        class Config(AppConfig):
            name = "pkg"
            def ready(self):
                assert "pkg.web.OwnMiddleware" in settings.MIDDLEWARE, "Add pkg.web.OwnMiddleware to MIDDLEWARE"
    """
    spec = app(("dep",), apps=config, views=VIEWS, pages="import dep.models")

    ran = probe(spec, spec)

    assert findings(ran) == []
    assert "beside `django`, and with Django set up: imported 5 of 5 modules." in notes(ran)
    assert "without" not in notes(ran)


def test_an_app_that_no_longer_starts_is_one_error():
    ran = probe(app(views=VIEWS), app(views=VIEWS, models=MODELS.replace(", models.CASCADE", "")))

    assert severities(ran) == {("import-failed", "pkg.models"): "error"}
    assert "on_delete" in text_of(ran, "pkg.models")


def test_a_broken_app_does_not_keep_the_others_from_starting():
    spec = app(views=VIEWS, **{"extra/__init__": "", "extra/apps": "import django.apps, absent"})

    ran = probe(spec, spec)

    assert findings(ran) == []
    assert "Django was set up without `pkg.extra` (`absent` is not installed)" in notes(ran)
    assert "imported 4 of 5 modules" in notes(ran)


def test_a_contrib_app_gives_way_only_to_an_app_with_its_label():
    config = "from django.apps import AppConfig, apps\nclass Config(AppConfig):\n    name = 'pkg.{}'\n"
    relabelled = (
        config.format("admin") + "    label = 'own'\n    def ready(self): apps.get_app_config('admin')"
    )
    spec = app(**{"admin/apps": relabelled, "admin/__init__": ""})
    spec = spec.but(
        files=spec.files | {"pkg/sites/apps.py": config.format("sites"), "pkg/sites/__init__.py": ""}
    )

    ran = probe(spec, spec)

    assert "with Django set up" in notes(ran) and "without" not in notes(ran)


def test_a_new_demand_on_the_project_is_a_warning_and_a_fault_in_the_code_is_an_error():
    form = (
        "class M{0}(models.Model): to = models.ForeignKey('{0}.Tag', models.CASCADE)\n"
        "forms.modelform_factory(M{0}, fields=['to'])"
    )
    demands = {
        "setting": "settings.PKG_KEY",
        "database": "settings.DATABASES['replica']",
        "key": "if not hasattr(settings, 'PKG_KEY'): raise ValueError('PKG_KEY is required')",
        "relation": form.format("taggit"),
    }
    faults = {"typo": form.format("pkg"), "raises": "settings.DEBUG\nraise RuntimeError('no')"}
    imports = "from django import forms\nfrom django.conf import settings\nfrom django.db import models\n"
    modules = {name: imports + code for name, code in (demands | faults).items()}

    ran = probe(app(**dict.fromkeys(modules, "")), app(**modules))

    assert severities(ran) == {
        ("import-failed", f"pkg.{name}"): "warning" if name in demands else "error" for name in modules
    }
    assert "probe.django" in text_of(ran, "pkg.setting")


def test_an_app_may_use_any_contrib_model_and_offer_another_admin():
    admin = "from django.contrib import admin, flatpages\nfrom pkg.models import Item\nadmin.site.register(Item)\n"
    config = "from django.apps import AppConfig\nclass Config(AppConfig):\n    name = 'pkg.alt'"
    own = admin + "admin.site.unregister(flatpages.models.FlatPage)"
    other = {"alt/__init__": "", "alt/apps": config, "alt/admin": admin}

    assert findings(probe(app(admin=admin), app(admin=own))) == []
    assert probe(app(admin=admin), app(admin=admin, **other)).code == 0
    assert probe(app(admin=admin), app(admin=admin + "admin.site.register(Item)")).code == 1


def test_a_new_module_that_stops_the_app_is_not_blamed_on_its_models():
    ran = probe(app(), app(admin="raise OSError"))

    assert "Django no longer starts with the app `pkg`" in text_of(ran, "pkg")


@pytest.mark.parametrize(
    ("django", "cause"),
    [
        ({"apps": ["typo"]}, "No module named 'typo'"),
        ({"settings": {"AUTH_USER_MODEL": "a.B"}}, "AUTH_USER_MODEL"),
    ],
    ids=["app", "setting"],
)
def test_a_policy_with_which_django_does_not_start_cannot_check(django, cause):
    ran = probe(app(), app(), policy={"probe": {"django": django}})

    assert (ran.code, cause in ran.json["error"], "`probe.django`" in ran.json["error"]) == (2, True, True)


def test_the_policy_adds_apps_and_settings():
    demands = """
        from django.apps import apps
        from django.conf import settings
        assert (settings.LIMIT, settings.CODE, settings.OPTIONS) == (3, "3", {"On": True, "names": ["a"]})
        assert apps.is_installed("django.contrib.humanize")
    """
    spec = app(views=demands)
    unset = probe(spec, spec)
    Path("wheelgate.yml").write_text(
        "probe:\n  django:\n    apps: [django.contrib.humanize]\n"
        "    settings: {LIMIT: 3, CODE: '3', OPTIONS: {On: true, names: [a]}}"
    )

    ran = probe(spec, spec)

    assert "`probe.django` may supply what is missing" in notes(unset)
    assert "imported 3 of 3 modules" in notes(ran)


def test_a_library_that_no_longer_imports_without_settings_is_a_warning():
    old, new = (
        WheelSpec({"pkg/__init__.py": code}, requires=("django",))
        for code in ("", "from django.contrib.auth.models import User")
    )

    ran = probe(old, new)

    assert severities(ran) == {("import-failed", "pkg"): "warning"}
    assert "too late for a settings file" in text_of(ran, "pkg")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"INSTALLED_APPS": ["a"]}, "list them in `probe.django.apps`"), ({"A B": 1}, "no name of a setting")],
)
def test_settings_that_cannot_work(settings, cause):
    Path("wheelgate.yml").write_text(json.dumps({"probe": {"django": {"settings": settings}}}))

    ran = wheelgate("probe", *written(app(), app()))

    assert (ran.code, cause in ran.err) == (2, True)
