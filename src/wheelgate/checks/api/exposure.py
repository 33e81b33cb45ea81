"""Which of the names in a module it offers to its users, and which are there by accident."""

import re
from typing import Literal, NamedTuple

from wheelgate.memo import once
from wheelgate.python.index.described import described_names
from wheelgate.python.index.index import Index
from wheelgate.python.index.namespaces import Namespace
from wheelgate.python.index.targets import Outside, OwnModule
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.model import Assignment, Binding, Import, Nested, Summary, is_by_product
from wheelgate.roles.visibility import is_private, is_special, policy_on
from wheelgate.rules.facts import Audience

# `listed` is in `__all__`, and `top` is offered by a top-level package or module.
Standing = Literal["listed", "top", "plain"]
ExportReason = Literal["listed", "top-level", "re-exported", "described", "included"]

_PLUMBING_NAMES = frozenset({"logger", "log", "LOGGER", "LOG", "TYPE_CHECKING", "MYPY"})
_PLUMBING_CALLS = frozenset({"TypeVar", "ParamSpec", "TypeVarTuple"})
_HELPER_MODULE = r"(?:^|[._])(?:compat|six|utils?|helpers?|typing|vendor)(?:[._]|$)"


class Exposure(NamedTuple):
    """`doubt` is a reason to think that the module may only have kept the name for itself."""

    standing: Standing
    doubt: str | None = None


def exposure_of(index: Index, module: str, name: str, follows_stars: bool = True) -> Exposure | None:
    """None for a name such as an incidental import, a loop variable or a logger."""
    space, listing = index.namespace(module), index.stars.listing(module)
    if name in index.stars.listed(module):
        return Exposure("listed")
    if is_special(name):
        return Exposure("plain") if name == "__version__" and "." not in module else None
    is_closed = listing is not None and listing.complete
    exposure = Exposure("plain" if is_closed or "." in module else "top")
    bound = space.bound(name) or space.promised(name)
    if bound is None:
        passes_on = follows_stars and not is_closed and (space.module.is_package or _is_facade(space))
        inner = _starred(index, module, name) if passes_on else None
        return inner and Exposure(exposure.standing, inner.doubt)
    if all(map(is_by_product, bound.bindings)):
        return None
    if imports := [each for each in bound.bindings if isinstance(each, Import)]:
        if imports[0].explicit:
            return exposure
        if bound.path.endswith(".pyi") or (is_closed and "." in module):
            return None
        return _imported(index, space, name, imports[0], exposure)
    if name in _PLUMBING_NAMES or all(map(_is_plumbing, bound.bindings)):
        return None
    is_variable = name.islower() and all(type(it) is Assignment and not it.header for it in bound.bindings)
    if exposure.standing == "top" and is_variable and space.summary.times_named(name) > 1:
        return Exposure("top", "It may have been only a working variable.")
    return exposure


def candidate_names(index: Index, module: str) -> list[str]:
    """Its names, less the imports that its own code uses. Those are most of them, and `exposure_of` is slow."""
    space, listed = index.namespace(module), index.stars.listed(module)
    own_needs = () if space.module.is_package else _used_imports(space.summary)
    return [name for name in space.names if name not in own_needs or name in listed]


@once
def _used_imports(summary: Summary) -> set[str]:
    firsts = (summary.bound[name][0] for name in summary.bound.keys() & summary.name_counts.keys())
    return {binding.name for binding in firsts if isinstance(binding, Import) and not binding.explicit}


def offer_of(index: Index, module: str, name: str) -> Audience:
    if export_reason(index, module, name):
        return "exported"
    exposure, listing = exposure_of(index, module, name), index.stars.listing(module)
    is_left_out = exposure and not exposure.doubt and listing and listing.closed and not is_special(name)
    return "internal" if is_left_out else "public"


def export_reason(index: Index, module: str, name: str) -> ExportReason | None:
    """Why the module offers the name on purpose, if it does."""
    exposure = exposure_of(index, module, name)
    if exposure and exposure.standing == "listed":
        return "listed"
    if exposure and not exposure.doubt and exposure.standing == "top":
        return "top-level"
    if exposure and not exposure.doubt and _is_passed_on(index, module, name):
        return "re-exported"
    if f"{module}.{name}" in described_names(index.contents):
        return "described"
    return "included" if policy_on(index.contents, f"{module}.{name}") else None


def _is_passed_on(index: Index, module: str, name: str) -> bool:
    space, listing = index.namespace(module), index.stars.listing(module)
    imports = [each for each in space.summary.bound.get(name, ()) if isinstance(each, Import)]
    if any(each.explicit for each in imports):
        return True
    if not space.module.is_package or (listing and listing.closed and not is_special(name)):
        return False
    # A subpackage with code of its own may import a name only for that code.
    is_own_need = imports and not _is_facade(space) and space.summary.times_named(name)
    return bool(imports or name not in space.summary.bound) and not is_own_need


def is_exported_module(index: Index, module: str) -> bool:
    """It is at the top, the description shows it, its package offers it, or it exports names of its own."""
    parent, _, name = module.rpartition(".")
    if not parent or policy_on(index.contents, module) or module in described_names(index.contents):
        return True
    if module not in index.modules:
        return False
    if exposure_of(index, parent, name) and export_reason(index, parent, name):
        return True
    names = (*index.stars.listed(module), *index.namespace(module).summary.bound)
    starred = index.stars.names(module) if index.modules[module].is_package else ()
    return any(export_reason(index, module, it) for it in (*names, *starred) if not is_private(it))


def _starred(index: Index, module: str, name: str) -> Exposure | None:
    """A star import passes on what its origin offers. The origins already reach through further stars."""
    origins = [*index.stars.origins(module, name), *index.stars.origins(module, name, promised=True)]
    exposures = (exposure_of(index, home, name, follows_stars=False) for home, is_sure in origins if is_sure)
    return next(filter(None, exposures), None)


def _imported(
    index: Index, space: Namespace, name: str, binding: Import, exposure: Exposure
) -> Exposure | None:
    module, origin = space.module.name, space.module.absolute(binding.origin)
    if isinstance(index.module(origin), Outside) or (not binding.member and name == origin):
        return None
    is_module = not binding.member or f"{origin}.{binding.member}" in index.modules
    is_module = is_module and isinstance(index.lookup(module, name), OwnModule)
    if not space.module.is_package:
        is_from_private = any(map(is_private, origin.split(".")))
        is_meant = _is_facade(space) or is_from_private or space.summary.excuses_imports
        return exposure if is_meant and not is_module and not space.summary.times_named(name) else None
    if not space.summary.times_named(name):
        return exposure
    if is_module or not f"{origin}.".startswith(f"{module}."):
        return None
    if name in space.summary.bound and re.search(_HELPER_MODULE, origin.removeprefix(module)):
        doubt = "It may have been imported only for the package's own use."
        return Exposure("top", doubt) if exposure.standing == "top" else None
    return exposure


def _is_plumbing(binding: Binding) -> bool:
    callee = last_part(binding.callee) if isinstance(binding, Assignment) else ""
    return is_by_product(binding) or callee in _PLUMBING_CALLS or callee.lower().endswith("logger")


@once
def _is_facade(space: Namespace) -> bool:
    """A module that defines nothing exists to pass names on."""
    public = (each for name, each in space.summary.bound.items() if not name.startswith("_"))
    return not any(isinstance(bindings[0], Nested) or bindings[0].header for bindings in public)
