"""Generates the settings with which Django starts in one environment."""

import re
from collections.abc import Callable, Iterable

from wheelgate.probe_results import Failure
from wheelgate.settings import DjangoSettings
from wheelgate.wheel.modules import lineage, module_name

_CONTRIB = "django.contrib."
# Those of a new project, and the others that have models.
_USUAL_APPS = [
    _CONTRIB + each
    for each in (
        "admin",
        "auth",
        "contenttypes",
        "flatpages",
        "messages",
        "redirects",
        "sessions",
        "sites",
        "staticfiles",
    )
]
_USUAL_SETTINGS = {
    "SECRET_KEY": "probe",
    "DATABASES": {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    "TEMPLATES": [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    "ROOT_URLCONF": "django.contrib.auth.urls",
    "STATIC_URL": "/static/",
    "STATIC_ROOT": "static",
    "SITE_ID": 1,
    "USE_TZ": True,
}
_MODEL_WITHOUT_APP = re.compile(r"Model class ([\w.]+?)(?:\.models(?:\.[\w.]+)?|\.\w+)\.\w+ doesn't declare")
_MIDDLEWARE = re.compile(r"(?:\w+\.)+\w*Middleware\b")


class DjangoProject:
    """`run` runs code in a new interpreter. `code` sets Django up, and is empty while that does not work."""

    def __init__(
        self, own: list[str], settings: DjangoSettings, run: Callable[[str], Failure | None]
    ) -> None:
        self.code = ""
        self._settings = _USUAL_SETTINGS | settings.settings
        self._run = run
        # Each app's entry in INSTALLED_APPS, which may name its AppConfig.
        self._entries: dict[str, str] = {}
        for entry in (*settings.apps, *_USUAL_APPS, *own):
            self._entries.setdefault(re.sub(r"(?:\.apps)?\.[A-Z]\w*$", "", entry), entry)
        self._failures: dict[str, Failure] = {}

    @property
    def settings(self) -> dict[str, object]:
        apps = [entry for app, entry in self._entries.items() if app not in self._failures]
        return {"INSTALLED_APPS": apps, **self._settings}

    def set_up(self) -> dict[str, Failure | None]:
        """Adds what is asked for, and leaves out the apps that fail. Returns the outcome of each app."""
        while apps := [app for app in self._entries if app not in self._failures]:
            arguments = ", ".join(f"{name}={value!r}" for name, value in self.settings.items())
            self.code = f"import django.conf; django.conf.settings.configure({arguments}); django.setup()"
            if (failure := self._run(self.code)) and (
                self.add_apps_for([failure]) or self._add_middleware(failure)
            ):
                continue
            # On a busy machine, a first import can use its time up in compiling.
            if not (failure := failure and self._run(self.code)):
                break
            self._failures |= dict.fromkeys(_at_fault(apps, failure), self.root_cause(failure))
            self.code = ""
        return {app: self._failures.get(app) for app in self._entries if app not in _USUAL_APPS}

    def _add_middleware(self, failure: Failure) -> bool:
        """Returns whether the failure asks for a class that was not listed."""
        listed = self._settings.get("MIDDLEWARE", [])
        named = _MIDDLEWARE.findall(failure.message) if "MIDDLEWARE" in failure.message else []
        if not named or not isinstance(listed, list) or named[0] in listed:
            return False
        self._settings["MIDDLEWARE"] = [*listed, named[0]]
        return True

    def lacks_app_for(self, failure: Failure) -> bool:
        return (app := _wanted_app(failure)) is not None and app not in self._entries

    def add_apps_for(self, failures: Iterable[Failure]) -> bool:
        """Returns whether there is a further app."""
        wanted = [_wanted_app(each) or "" for each in failures if self.lacks_app_for(each)]
        self._entries |= {app: app for app in wanted}
        return bool(wanted)

    def root_cause(self, failure: Failure) -> Failure:
        """The models of an app that was left out fail for the reason that it was."""
        return self._failures.get(_wanted_app(failure) or "", failure)


def _wanted_app(failure: Failure) -> str | None:
    found = _MODEL_WITHOUT_APP.match(failure.message)
    return found[1] if found else None


def _at_fault(apps: list[str], failure: Failure) -> list[str]:
    """A contrib app whose label is taken, else the app whose code Django called.

    Else the last that its message names, else all but Django's own.
    """
    others = [app for app in apps if not app.startswith(_CONTRIB)]
    passed = [app for path, _ in failure.frames for app in lineage(module_name(path) or "") if app in apps]
    # A contrib app only fails for want of another.
    called = [app for app in passed if app in others] or (passed if _wanted_app(failure) else [])
    words = {name for word in re.findall(r"\w[\w.]*\w", failure.message) for name in lineage(word)}
    clash = failure.message.partition("duplicates: ")[2].split(", ")
    named = [app for app in apps if app in words or app.rpartition(".")[2] in clash]
    replaced = [app for app in apps if app.removeprefix(_CONTRIB) in clash and app not in others]
    return replaced or called[:1] or named[-1:] or others or apps
