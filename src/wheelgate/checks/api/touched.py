"""Which of its own names a change to a module may have affected."""

from wheelgate.python.bodies import collector_of, dropped_attributes, keyword_use, lost_lines
from wheelgate.python.exports import listed_in, listing_of
from wheelgate.python.mentions import words_in
from wheelgate.python.model import Alternatives, Class, Function, keys_of
from wheelgate.python.namespaces import Namespace
from wheelgate.python.on_load import run_alike
from wheelgate.python.resolver import Resolver
from wheelgate.roles.visibility import is_private


def touched_in(old: Resolver, new: Resolver, module: str) -> set[str]:
    """The baseline's names in a changed or removed module that may no longer mean what they did."""
    before = old.namespace(module)
    if module not in new.modules:
        return _every_name(old, before)
    after = new.namespace(module)
    # Its relative imports start elsewhere, or it has other ways to supply a name.
    if before.module.is_package != after.module.is_package or _laziness(before) != _laziness(after):
        return _every_name(old, before)
    names = _rebound(before.block.bound, after.block.bound) | _rebound(before.declared, after.declared)
    names |= forwarders(before.block.bound, names)
    if before.lazy and before.block is not after.block:  # Any statement may feed its tables.
        names |= before.declared.keys()
    names |= _rebound(before.companion.bound, after.companion.bound)
    if listing_of(old.contents, module) != listing_of(new.contents, module):
        names |= (listed_in(old.contents, module) or _every_name(old, before)) - listed_in(
            new.contents, module
        )
    if any(before.star_imports(promised) != after.star_imports(promised) for promised in (False, True)):
        names |= _every_name(old, before) - before.block.bound.keys()
    elif before.star_imports():
        names |= after.block.bound.keys() - before.block.bound.keys()
    return names


def _rebound(before: dict[str, Alternatives], after: dict[str, Alternatives]) -> set[str]:
    if before is after:
        return set()
    return {name for name, bindings in before.items() if _differ(bindings, after.get(name, ()))}


def _differ(before: Alternatives, after: Alternatives) -> bool:
    """New bodies only matter for what they do with `self` and `**kwargs`."""
    if keys_of(before) == keys_of(after):
        return may_lose_keyword(before, after)
    match before, after:
        case [Class() as old], [Class() as new] if old.head == new.head:
            if not run_alike(old.block, new.block) or dropped_attributes(old, new):
                return True
            methods = old.block.bound.items() if "**" in old.statement.text else ()
            return any(may_lose_keyword(each, new.block.bound.get(name, ())) for name, each in methods)
    return True


def may_lose_keyword(before: Alternatives, after: Alternatives) -> bool:
    """Whether a function with `**kwargs` lost a line, and uses that collector differently."""
    match before[-1:], after[-1:]:
        case [Function() as old], [Function() as new] if old is not new and "**" in old.head:
            lines = "".join(lost_lines(old, new))
            if (
                lines
                and (collector := collector_of(old))
                and collector in old.statement.text[len(old.head) :]
            ):
                was, now = keyword_use(old), keyword_use(new)
                return bool(was.picked - now.picked) or was.callees != now.callees
    return False


def forwarders(bound: dict[str, Alternatives], names: set[str]) -> set[str]:
    """The functions that may pass their `**kwargs` to a private one among `names`."""
    private = {name.encode() for name in names if is_private(name)}
    functions = (each[-1] for each in bound.values() if private and isinstance(each[-1], Function))
    return {
        each.name
        for each in functions
        if "**" in each.statement.text and private & words_in(each.statement.text)
    }


def _every_name(resolver: Resolver, space: Namespace) -> set[str]:
    module = space.module.name
    starred = [*resolver.stars.names(module), *resolver.stars.names(module, promised=True)]
    own = [*space.block.bound, *space.declared, *space.companion.bound]
    return {*own, *listed_in(resolver.contents, module), *starred}


def _laziness(space: Namespace) -> bool:
    """Searching the whole module for other means only pays for a package."""
    return "__getattr__" in space.block.bound or (space.module.is_package and bool(space.dynamic_means))
