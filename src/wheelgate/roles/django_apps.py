"""Finds the packages that a Django project would list in INSTALLED_APPS."""

from wheelgate.memo import once
from wheelgate.python.index.index import index_of
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import lineage, parents_of

_APP_PARTS = ("apps", "migrations", "models", "templatetags", "management")


def is_django_app(contents: Contents, folder: str) -> bool:
    """Going by its layout alone."""
    return any(f"{folder}/{name}" in contents for name in ("apps.py", "models.py", "migrations/__init__.py"))


@once
def django_apps(contents: Contents) -> list[str]:
    """Those with a part that imports Django. Inside an app, it takes an AppConfig or migrations to be another."""
    parts: dict[str, set[str]] = {}
    for name, module in contents.modules.items():
        for each in lineage(name):
            package, _, part = each.rpartition(".")
            # A project may keep its apps in a package of that name.
            is_part = package and part in _APP_PARTS and (part != "apps" or each == name)
            if is_part and module.source and _imports_django(contents, module.source):
                parts.setdefault(package, set()).add(part)
    return sorted(
        package
        for package, found in parts.items()
        if found & {"apps", "migrations"} or parts.keys().isdisjoint(parents_of(package))
    )


def _imports_django(contents: Contents, path: str) -> bool:
    sites = index_of(contents).graph.imports_of(path)
    return any(each.target.startswith("django.") and each.statement.condition.sure for each in sites)
