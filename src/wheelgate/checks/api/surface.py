"""The modules and members whose changes the API rules report."""

from wheelgate.python.index.index import Index
from wheelgate.roles.generated import is_generated
from wheelgate.roles.migrations import is_migration
from wheelgate.roles.tests import is_test_code
from wheelgate.roles.visibility import is_public, is_special, policy_on
from wheelgate.wheel.contents import Contents

CONSTRUCTORS = ("__init__", "__new__")
# Special names that no user calls or relies on: hooks for Python itself, and those of Python 2.
_MACHINERY = frozenset(
    f"__{name}__"
    for group in (
        "del post_init attrs_post_init attrs_pre_init init_subclass set_name subclasshook prepare missing",
        "getattr getattribute setattr delattr dir getstate setstate reduce reduce_ex getnewargs copy deepcopy",
        "unicode nonzero cmp div rdiv idiv long getslice setslice delslice",
    )
    for name in group.split()
)
# Inner classes and attributes by which a class configures its framework.
_CONFIGURATION = frozenset({"Meta", "Config", "Media", "model_config"})


def may_offer_api(index: Index, module: str) -> bool:
    contents, files = index.contents, index.modules[module]
    if is_migration(contents, files.path):
        return False
    return bool(contents.settings.public.include) or (
        is_public(contents, module, files.path)
        and (files.is_package or not is_incidental(contents, module, files.source or files.stub))
    )


def is_incidental(contents: Contents, name: str, path: str | None) -> bool:
    """Generated code and tests are no API, even if a public module passes them on."""
    is_exempt = path and (is_generated(contents, path) or is_test_code(contents, path))
    return bool(is_exempt) and not policy_on(contents, name)


def may_be_api_member(contents: Contents, name: str) -> bool:
    """A constructor is compared as the call of its class."""
    if is_special(name):
        return name not in CONSTRUCTORS and name not in _MACHINERY
    return name not in _CONFIGURATION and (bool(contents.settings.public.include) or not name.startswith("_"))
