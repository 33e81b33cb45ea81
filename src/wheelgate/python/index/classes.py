"""A class's ancestors, and the members that it has through them."""

from importlib import import_module

from wheelgate.graphs import method_resolution_order
from wheelgate.memo import once
from wheelgate.python.index.index import Index
from wheelgate.python.index.records import TYPING, as_record, record_made_by
from wheelgate.python.index.targets import LIKELY, Definition, Outside, Target, Unknown, strength
from wheelgate.python.nodes import last_part
from wheelgate.python.summary.model import ANY_NAME, Alternatives, Assignment, Class, Summary
from wheelgate.python.summary.signatures import opaque

Ancestor = Definition | Outside

_MAX_DEPTH = 100
# Standard modules that are safe and quick to import, to ask what their classes supply.
_INSPECTED = frozenset(
    {"builtins", "abc", "argparse", "ast", "collections", "collections.abc", "contextlib", "datetime"}
    | {"enum", "io", "json", "logging", "logging.handlers", "threading", "typing", "types", "unittest"}
    | {"asyncio", "concurrent.futures", "configparser", "html.parser", "http.client", "http.server", "os"}
    | {"importlib.abc", "numbers", "optparse", "pathlib", "pickle", "queue", "socketserver", "string"}
)
# Bases that add no member worth knowing, and no constructor.
MARKERS = frozenset({"object", "ABC", "Generic", "Protocol"})
COMPUTED_BASE = Outside("?")
_ORDERING = frozenset({"__lt__", "__le__", "__gt__", "__ge__"})


@once
def _ancestries(index: Index) -> dict[Definition, list[Ancestor]]:
    return {}


def ancestors_of(index: Index, owner: Definition, depth: int = 0) -> list[Ancestor]:
    """The class and its ancestors in method resolution order."""
    known = _ancestries(index)
    if (ancestors := known.get(owner)) is None:
        known[owner] = [COMPUTED_BASE]  # What a base of the class's own name stands for.
        bases = _bases(index, owner) if depth < _MAX_DEPTH else [COMPUTED_BASE]
        lines: list[list[Ancestor]] = [
            ancestors_of(index, base, depth + 1) if isinstance(base, Definition) else [base] for base in bases
        ]
        ancestors = known[owner] = method_resolution_order(owner, lines)
    return ancestors


def _bases(index: Index, owner: Definition) -> list[Ancestor]:
    found: list[Ancestor] = []
    outer = owner.name.rpartition(".")[0]
    for base in owner.as_class.bases if owner.as_class else ():
        target = index.resolve(owner.module, f"{outer}.{base}") if outer else None
        if base.startswith(TYPING):
            target = Outside(base.replace(TYPING, "typing"))
        elif not base.replace(".", "_").isidentifier():
            target = record_made_by(index, (owner, base))
        elif not isinstance(target, Definition):
            target = index.resolve(owner.module, base)
        if isinstance(target := as_record(index, target), Outside):
            found += [] if last_part(target.dotted) in MARKERS else [target]
        else:
            found.append(target if isinstance(target, Definition) and target.as_class else COMPUTED_BASE)
    return found


def standard_class(base: Outside) -> type | None:
    module, _, name = base.dotted.replace("typing_extensions.", "typing.").rpartition(".")
    if module not in _INSPECTED:
        return None
    if name in ("NamedTuple", "TypedDict"):
        return tuple if name == "NamedTuple" else dict
    found = vars(import_module(module)).get(name)
    found = getattr(found, "__origin__", found)
    return found if isinstance(found, type) else None


def owners_of(index: Index, heir: Definition, name: str) -> list[Definition]:
    """Those of the wheel's classes among its ancestors whose bodies bind the name, the nearest first."""
    return [each for each in ancestors_of(index, heir) if type(each) is Definition and name in each.members]


def declared_member(index: Index, heir: Definition, name: str) -> Definition | None:
    return owners[0].member(name) if (owners := owners_of(index, heir, name)) else None


def class_around(index: Index, member: Definition) -> Definition | None:
    owner = index.resolve(member.module, member.name.rpartition(".")[0]) if "." in member.name else None
    return owner if isinstance(owner, Definition) else None


def members_in(ancestor: Ancestor) -> dict[str, Alternatives]:
    return ancestor.members if isinstance(ancestor, Definition) else {}


def member_of(index: Index, owner: Definition, name: str) -> Target:
    """What `owner().name` finds."""
    ancestors = ancestors_of(index, owner)
    candidates: list[Target] = []
    for ancestor in ancestors:
        if isinstance(ancestor, Definition):
            if name in ancestor.members:
                return ancestor.member(name)
        elif (standard := standard_class(ancestor)) is None:
            supplier = (
                "a computed base class" if ancestor == COMPUTED_BASE else f"its base `{ancestor.dotted}`"
            )
            candidates.append(Unknown("possible", supplier))
        elif any(name in vars(each) for each in standard.__mro__[:-1]):
            return Outside(f"{ancestor.dotted}.{name}")
    if hasattr(object, name) and name not in _ORDERING:
        return Outside(f"builtins.object.{name}")
    candidates += [_hidden(index, each, name) for each in ancestors if isinstance(each, Definition)]
    return max(candidates, key=strength)


def _hidden(index: Index, owner: Definition, name: str) -> Target:
    """How a class may have a member that its body does not bind."""
    code, summary = owner.as_class, index.summary(owner.path)
    if code is None:
        return LIKELY
    if attribute := code.attributes.get(name):
        is_literal = attribute.is_data and name not in summary.uses.calls
        return owner.inner(name, (Assignment(name, code.statement, "literal" if is_literal else "value"),))
    if any(name in _ORDERING or name in decorator.words for decorator in code.decorators):
        return LIKELY
    if (means := _dynamic_means(summary, owner, code, name)) is None:
        return None
    # A computed name is often a prefix and a listed word, as in `visit_Add`.
    return Unknown("possible", means) if summary.quoted.isdisjoint((name, name.partition("_")[2])) else LIKELY


def _dynamic_means(summary: Summary, owner: Definition, code: Class, name: str) -> str | None:
    if code.block.fillers:
        return code.block.fillers[0].means
    if last_part(owner.metaclass) not in ("", "ABCMeta"):
        return f"its metaclass `{last_part(owner.metaclass)}`"
    handles = [code.name, *(["cls"] if opaque(owner.class_decorators) else [])]
    if any((handle, ANY_NAME) in summary.attributes_set for handle in handles):
        return "`setattr`"
    if name.startswith("__"):  # Python looks special methods up on the class alone.
        return None
    if hook := next((each for each in ("__getattr__", "__getattribute__") if each in code.block.bound), None):
        return f"`{owner.name}.{hook}`"
    return "`setattr`" if ANY_NAME in code.attributes else None
