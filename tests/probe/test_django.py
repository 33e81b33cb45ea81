"""Django apps, probed with the real Django."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.probe.probing import findings, probe, severities, text_of, written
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
def django(index):
    for name in ("django-5.2.1", "asgiref-3.8.1", "sqlparse-0.5.3"):
        path = published(f"{name}-py3-none-any.whl")
        index.uploads[path.name] = Upload(path.read_bytes(), {}, None, False)


def app(requires=("django",), **modules):
    files = {f"pkg/{name}.py": code for name, code in ({"__init__": "", "models": MODELS} | modules).items()}
    return WheelSpec(files, requires=requires)


def notes(ran):
    return " ".join(ran.json["notes"])


def test_a_module_that_needs_django_set_up_and_the_command_that_reproduces_it():
    ran = probe(app(views=VIEWS), app(views=VIEWS + "Item.gone"))

    assert severities(ran) == {("import-failed", "pkg.views"): "error"}
    assert "with Django set up: imported 2 of 3 modules" in notes(ran)
    command = shlex.split(re.search("Reproduce: `uv (.*)`", text_of(ran, "pkg.views"))[1])
    reproduced = subprocess.run([find_uv_bin(), *command], capture_output=True, text=True)
    assert "'Item' has no attribute 'gone'" in reproduced.stderr


def test_an_app_that_does_not_require_django_gets_it_and_what_it_asks_for():
    config = """
        from django.apps import AppConfig
        from django.conf import settings
        class Config(AppConfig):
            name = "pkg"
            def ready(self):
                assert "pkg.web.OwnMiddleware" in settings.MIDDLEWARE, "Add pkg.web.OwnMiddleware to MIDDLEWARE"
    """
    spec = app((), apps=config, views=VIEWS, pages="from django.contrib.flatpages.models import FlatPage")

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


def test_a_new_demand_for_a_setting_is_a_warning():
    ran = probe(app(views=""), app(views="from django.conf import settings\nsettings.PKG_KEY"))

    assert severities(ran) == {("import-failed", "pkg.views"): "warning"}
    assert "probe.django" in text_of(ran, "pkg.views")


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
