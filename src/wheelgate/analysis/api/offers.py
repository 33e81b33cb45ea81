"""Which of the names in a module it offers to its users, and which are there by accident."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from wheelgate.analysis.api.expressions import last_part
from wheelgate.analysis.api.facts import Binding, Class, Deferred, Function, Import, Value
from wheelgate.analysis.api.namespaces import Namespace
from wheelgate.analysis.api.resolver import Resolver
from wheelgate.analysis.api.targets import Outside, OwnModule
from wheelgate.analysis.source import Source
from wheelgate.analysis.visibility import is_private

# `listed` is in `__all__`, and `top` is offered by a top-level package or module.
Standing = Literal["listed", "top", "plain"]

_PLUMBING_NAMES = frozenset({"logger", "log", "LOGGER", "LOG", "TYPE_CHECKING", "MYPY"})
_PLUMBING_CALLS = frozenset({"TypeVar", "ParamSpec", "TypeVarTuple"})
_HELPER_MODULE = r"(?:^|[._])(?:compat|six|utils?|helpers?|typing|vendor)(?:[._]|$)"
_NOT_USE = (
    r"(?ms)^[ \t]*(?:from +[\w.]+ +)?import +(?:\([^)]*\)|(?:\\\n|[^\n;])*)|#[^\n]*"
    r'''|""".*?"""|'{3}.*?'{3}'''
)


class Offer(NamedTuple):
    """`doubt` is a reason to think that the module may only have kept the name for itself."""

    standing: Standing
    doubt: str | None = None


def offer_of(resolver: Resolver, module: str, name: str, follows_stars: bool = True) -> Offer | None:
    """None for a name such as an incidental import, a loop variable or a logger."""
    space, listing = resolver.namespace(module), resolver.listing(module)
    if name in resolver.listed(module):
        return Offer("listed")
    if name.startswith("__") and name.endswith("__"):
        return Offer("plain") if name == "__version__" and "." not in module else None
    is_closed = listing is not None and listing.complete
    offer = Offer("plain" if is_closed or "." in module else "top")
    bound = space.bound(name) or space.promised(name)
    if bound is None:
        passes_on = follows_stars and not is_closed and (space.module.is_package or _is_facade(space))
        inner = _starred(resolver, module, name) if passes_on else None
        return inner and Offer(offer.standing, inner.doubt)
    if imports := [each for each in bound.bindings if isinstance(each, Import)]:
        if imports[0].explicit:
            return offer
        if bound.path.endswith(".pyi") or (is_closed and "." in module):
            return None
        return _imported(resolver, space, name, imports[0], offer)
    if name in _PLUMBING_NAMES or all(map(_is_plumbing, bound.bindings)):
        return None
    is_variable = name.islower() and all(isinstance(each, Value) for each in bound.bindings)
    if offer.standing == "top" and is_variable and _uses(space).get(name, 0) > 1:
        return Offer("top", "It may have been only a working variable.")
    return offer


def _starred(resolver: Resolver, module: str, name: str) -> Offer | None:
    """A star import passes on what its origin offers. The origins already reach through further stars."""
    tables = [
        each for each in (resolver.stars(module), resolver.promised_stars(module)) if name in each.names
    ]
    origins = [origin for each in tables for origin in each.origins[name]]
    return next(
        filter(None, (offer_of(resolver, origin, name, follows_stars=False) for origin in origins)), None
    )


def _imported(resolver: Resolver, space: Namespace, name: str, binding: Import, offer: Offer) -> Offer | None:
    module, origin = space.module.name, space.module.absolute(binding.module)
    if isinstance(resolver.module(origin), Outside) or (binding.name is None and name == origin):
        return None
    is_module = binding.name is None or f"{origin}.{binding.name}" in resolver.modules
    is_module = is_module and isinstance(resolver.lookup(module, name), OwnModule)
    if not space.module.is_package:
        is_meant = _is_facade(space) or any(map(is_private, origin.split("."))) or _excuses_imports(space)
        return offer if is_meant and not is_module and name not in _uses(space) else None
    if name not in _uses(space):
        return offer
    if is_module:
        return None
    if not f"{origin}.".startswith(f"{module}."):
        return None
    if name in space.scope.bindings and re.search(_HELPER_MODULE, origin.removeprefix(module)):
        doubt = "It may have been imported only for the package's own use."
        return Offer("top", doubt) if offer.standing == "top" else None
    return offer


def _is_plumbing(binding: Binding) -> bool:
    if not isinstance(binding, Value):
        return False
    callee = last_part(binding.callee)
    return binding.form == "scratch" or callee in _PLUMBING_CALLS or callee.lower().endswith("logger")


def _is_facade(space: Namespace) -> bool:
    """A module that defines nothing exists to pass names on."""
    public = (each for name, each in space.scope.bindings.items() if not name.startswith("_"))
    return not any(isinstance(bindings[0], Function | Class | Deferred) for bindings in public)


def _excuses_imports(space: Namespace) -> bool:
    return bool(space.contents.containing(re.compile(rb"F401|unused-import|# noqa\s*\n"), [space.path]))


def _uses(space: Namespace) -> dict[str, int]:
    return space.contents.fact(space.path, _word_counts) or {}


def _word_counts(source: Source) -> dict[str, int]:
    """How often each name is written outside imports, comments and docstrings."""
    return Counter(re.findall(r"\.?\w+", re.sub(_NOT_USE, " ", source.text)))
