"""Tells copies of other projects from the wheel's own code in a folder of a like name."""

from wheelgate.memo import once_each
from wheelgate.python.index.index import index_of
from wheelgate.roles.django_apps import is_django_app
from wheelgate.roles.file_kinds import is_note
from wheelgate.roles.tests import files_under
from wheelgate.wheel.contents import Contents

_ALWAYS = frozenset({"vendored", "_vendor", "_vendored", "3rdparty"})
_USUALLY = frozenset({"vendor", "extern", "externals", "bundled", "third_party", "thirdparty"})
# A shop has these.
_SELDOM = frozenset({"vendors"})
_FOLDERS = _ALWAYS | _USUALLY | _SELDOM


def is_vendored(contents: Contents, path: str) -> bool:
    parts = path.split("/")
    named = (depth for depth, part in enumerate(parts[1:], 2) if part in _FOLDERS)
    return any(_holds_copies(contents, "/".join(parts[:depth])) for depth in named)


@once_each
def _holds_copies(contents: Contents, folder: str) -> bool:
    name, inside = folder.rpartition("/")[2], files_under(contents, folder)
    if name in _ALWAYS or any(is_note(path) or ".dist-info/" in path for path in inside):
        return True
    tops = [path for path in inside if path.endswith(".py") and path.count("/") <= folder.count("/") + 2]
    modules = [path for path in tops if path != f"{folder}/__init__.py"]
    if any("__version__" in index_of(contents).summary(path).bound for path in modules):
        return True
    if name in _SELDOM or is_django_app(contents, folder):
        return False
    # A copy may be patched to call its host, but most of its modules do not.
    return sum(_imports_host(contents, path, folder) for path in modules) * 2 <= len(modules)


def _imports_host(contents: Contents, path: str, folder: str) -> bool:
    package, own = folder.replace("/", "."), folder.partition("/")[0]
    targets = (f"{site.target}." for site in index_of(contents).graph.imports_of(path))
    return any(each.startswith(f"{own}.") and not each.startswith(f"{package}.") for each in targets)
