"""The programs that a wheel plugs into, and that it may leave to its users to install."""

import re
from typing import NamedTuple

from wheelgate.checks.probe.questions import probed_apps, public_modules
from wheelgate.memo import once
from wheelgate.python.index.index import index_of
from wheelgate.settings import DjangoSettings
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.entry_points import entry_points_of
from wheelgate.wheel.modules import lineage

_OWN_NAMES = (
    *("django", "wagtail", "flask", "fastapi", "pyramid", "celery", "scrapy"),
    *("pytest", "tox", "flake8", "pylint", "mdformat", "poetry", "pdm", "setuptools"),
    *("sphinx", "mkdocs", "pelican", "markdown", "pygments", "babel", "ipython"),
    *("sqlalchemy", "datasette", "fsspec", "keyring", "certbot"),
)
# The project for the word that stands for it in a classifier, or opens a group of entry points. No other name is
# guessed, since anyone can register one.
_PROJECTS = {each: each for each in _OWN_NAMES} | {
    "django cms": "django-cms",
    "robot framework": "robotframework",
    "pylsp": "python-lsp-server",
    "hatch": "hatchling",
    "distutils": "setuptools",
    "setuptools plugin": "setuptools",
}


class Host(NamedTuple):
    """`cap` leaves out the releases after the last that a classifier names. `modules` are those that it loads."""

    project: str
    word: str
    cap: str
    modules: frozenset[str]

    def is_served_by(self, contents: Contents, module: str) -> bool:
        """Whether the module is of no use without the host."""
        names = f"{contents.metadata.project} {module.lower()}"
        return self.word.split()[0] in names or not self.modules.isdisjoint(lineage(module))

    def is_needed_by(self, contents: Contents) -> bool:
        """False for a library that merely comes with a plugin."""
        scripts = [each.module for each in entry_points_of(contents) if each.is_script]
        modules = (each for each in (*public_modules(contents), *scripts) if each in contents.modules)
        spaces = (index_of(contents).namespace(it) for it in modules if not self.is_served_by(contents, it))
        return not any(
            each.opaque or each.summary.stars or any(name[0] != "_" for name in each.summary.bound)
            for each in spaces
        )


@once
def hosts_of(contents: Contents) -> list[Host]:
    modules: dict[str, set[str]] = {}
    versions: dict[str, list[tuple[int, ...]]] = {}
    for line in contents.metadata.all("Classifier"):
        if found := re.match(r"framework :: ([a-z][\w ]*\w)(?: :: (\d{1,4}(?:\.\d{1,4})?)$)?", line.lower()):
            modules.setdefault(found[1], set())
            versions.setdefault(found[1], []).extend(
                [tuple(map(int, found[2].split(".")))] if found[2] else []
            )
    for entry in entry_points_of(contents):
        word = re.sub(r"11$|[._].*", "", entry.group.lower())
        modules.setdefault(word, set()).add(entry.module)
    if probed_apps(contents) or contents.settings.probe.django != DjangoSettings():
        modules.setdefault("django", set()).update(probed_apps(contents))
    return [
        Host(_PROJECTS[word], word, _cap(versions.get(word, [])), frozenset(modules[word]))
        for word in sorted(modules.keys() & _PROJECTS.keys())
    ]


def _cap(versions: list[tuple[int, ...]]) -> str:
    if not versions:
        return ""
    *major, last = max(versions)
    return "<" + ".".join(map(str, [*major, last + 1]))
