"""Finds the constants that version a protocol, a schema or a format, for the policy to watch."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from wheelgate.python.index.index import index_of
from wheelgate.python.summary.model import Assignment, Binding
from wheelgate.roles.generated import is_generated
from wheelgate.wheel.contents import Contents

_INTERFACE = frozenset({"API", "ABI", "PROTOCOL", "SCHEMA", "FORMAT", "WIRE", "RPC"})
# The release's own version and its parts, and versions that mark a fixed point.
_OTHER = frozenset(
    {"MAJOR", "MINOR", "MICRO", "PATCH", "RELEASE", "BUILD", "APP", "PACKAGE", "DEV", "PYTHON", "PY"}
    | {"INITIAL", "FIRST", "LEGACY", "OLD", "UNKNOWN"}
)
_COUNTER = re.compile(r"""['"]?\d+['"]?""")
_ANY_VERSION = re.compile(r"""b?['"(]?v?\d[\w.,\- ]*['")]?""")


def version_constants(contents: Contents, modules: Mapping[str, str], others: Collection[str]) -> list[str]:
    """Dotted names, the most used first. `modules` are paths by name, and `others` the names of other software."""
    summaries = {module: index_of(contents).summary(path) for module, path in modules.items()}
    found = [
        (module, name)
        for module, summary in summaries.items()
        for name, bindings in summary.bound.items()
        if _is_version(bindings[0], others) and not is_generated(contents, modules[module])
    ]
    names = {name for _, name in found}
    uses = Counter(name for summary in summaries.values() for name in names.intersection(summary.uses.names))
    found.sort(key=lambda each: (-uses[each[1]], each))
    return [f"{module}.{name}" for module, name in found if not _marks_a_feature(name, names)]


def _is_version(binding: Binding, others: Collection[str]) -> bool:
    *words, last = binding.name.upper().removesuffix("_INFO").lstrip("_").split("_")
    if not (isinstance(binding, Assignment) and words and last == "VERSION"):
        return False
    if _OTHER.intersection(words) or words[0].lower() in others:
        return False
    if _INTERFACE.intersection(words):
        return bool(_ANY_VERSION.fullmatch(binding.value))
    # A tool's version has dots, and one of the project's own is mostly a number that counts up.
    return binding.name.isupper() and binding.name[0] != "_" and bool(_COUNTER.fullmatch(binding.value))


def _marks_a_feature(name: str, names: Collection[str]) -> bool:
    """`MIN_SEARCH_API_VERSION` is the `API_VERSION` that brought a feature, so it never moves."""
    # `STORE_API_VERSION` is a version of its own, so only a longer name counts as another's ending.
    is_derived = name.lstrip("_").startswith(("MIN_", "MAX_")) or any(
        name.endswith(f"_{other}") and other.count("_") > 1 for other in names
    )
    return is_derived and not re.search("COMPAT|SUPPORTED", name)
