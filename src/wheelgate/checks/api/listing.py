"""One wheel's names, each with the audience that the API rules would give it."""

from collections.abc import Iterator

from msgspec.structs import replace

from wheelgate.checks.api.compatibility import called_forms, shape_of
from wheelgate.checks.api.deprecated_names import deprecated_parameters
from wheelgate.checks.api.deprecation import Deprecation, of_definition, of_module, of_path
from wheelgate.checks.api.drifts import as_written
from wheelgate.checks.api.exporters import exported_path, is_reachable
from wheelgate.checks.api.exposure import export_reason, exposure_of, is_exported_module, offer_of
from wheelgate.checks.api.removed_modules import is_missed
from wheelgate.checks.api.surface import is_incidental, may_be_api_member, may_offer_api
from wheelgate.listing import ListedName
from wheelgate.plaintext import shorten
from wheelgate.python.calls.binding import spelled
from wheelgate.python.calls.constructors import constructor_of
from wheelgate.python.index.classes import ancestors_of, members_in
from wheelgate.python.index.index import Index
from wheelgate.python.index.records import as_record
from wheelgate.python.index.targets import Definition, OwnModule, Target
from wheelgate.python.summary.model import Import, is_by_product
from wheelgate.python.summary.signatures import Header, Parameter, Signature
from wheelgate.roles.visibility import is_private, is_public, is_special, policy_on

_REASONS = {
    "listed": "in `__all__`",
    "top-level": "offered at the top level",
    "re-exported": "re-exported on purpose",
    "described": "shown in the description",
    "included": "under `public.include`",
}


def listed_names(index: Index) -> list[ListedName]:
    """A class's members stand under one of its paths: the shortest of those that export it."""
    found: dict[str, ListedName] = {}
    classes: dict[Definition, list[ListedName]] = {}
    for module, files in index.modules.items():
        if is_missed(index.contents, files):
            found[module] = _module(index, module)
        found |= {each.name: each for each in _excluded(index, module)}
        for entry, target in _names_in(index, module) if may_offer_api(index, module) else ():
            found[entry.name] = entry
            if isinstance(target, Definition) and target.as_class:
                classes.setdefault(target, []).append(entry)
    for owner, paths in classes.items():
        paths.sort(key=lambda each: (each.audience != "exported", each.name.count("."), each.name))
        found |= {each.name: each for each in _members(index, owner, paths)}
    return [found[name] for name in sorted(found)]


def _excluded(index: Index, module: str) -> Iterator[ListedName]:
    """The topmost of the modules and names that `public.exclude` keeps out."""
    names = index.namespace(module).names if index.contents.settings.public.exclude else ()
    for dotted in (module, *(f"{module}.{name}" for name in names if exposure_of(index, module, name))):
        own, above = (policy_on(index.contents, each) for each in (dotted, dotted.rpartition(".")[0]))
        if own is False and above is not False and not any(map(is_private, dotted.split("."))):
            yield _as_excluded(dotted, "module" if dotted in index.modules else "name")


def _as_excluded(dotted: str, kind: str) -> ListedName:
    return ListedName(name=dotted, kind=kind, audience="excluded", why="under `public.exclude`")


def _module(index: Index, module: str) -> ListedName:
    entry = ListedName(name=module, kind="module", audience="public")
    if is_exported_module(index, module):
        why = "it or a name in it is exported" if "." in module else _REASONS["top-level"]
        entry = replace(entry, audience="exported", why=why)
    return _with_deprecation(entry, of_module(index, module, []))


def _names_in(index: Index, module: str) -> Iterator[tuple[ListedName, Target]]:
    space = index.namespace(module)
    for name in sorted({*space.names, *index.stars.names(module)}):
        dotted = f"{module}.{name}"
        if not (is_public(index.contents, dotted, space.module.path) and exposure_of(index, module, name)):
            continue
        target = index.lookup(module, name)
        if target is None or target == OwnModule(dotted):
            continue
        if not space.module.is_package and is_incidental(index.contents, dotted, space.path):
            continue
        why = _REASONS.get(export_reason(index, module, name) or "", "")
        if not why and (elsewhere := exported_path(index, module, name, target)):
            why = f"exported as `{elsewhere}`"
        entry = ListedName(name=dotted, kind="name", audience=offer_of(index, module, name), why=why)
        target = as_record(index, target)
        yield _with_deprecation(_with_shape(index, entry, target), of_path(index, module, name)), target


def _members(index: Index, owner: Definition, paths: list[ListedName]) -> Iterator[ListedName]:
    """Its own, and those of the bases that users have no name for. One is guarded if any of its paths is."""
    seen: set[str] = set()
    for base in ancestors_of(index, owner):
        names, seen = members_in(base).keys() - seen, seen | members_in(base).keys()
        if not isinstance(base, Definition) or (base != owner and is_reachable(index, base)):
            continue
        for name in (each for each in names if may_be_api_member(index.contents, each)):
            member = base.member(name)
            is_plumbing = isinstance(member.bindings[0], Import) or all(map(is_by_product, member.bindings))
            if is_plumbing or (is_special(name) and not member.functions):
                continue
            path = next(
                (it for it in paths if is_public(index.contents, f"{it.name}.{name}", owner.path)), None
            )
            if path is None:
                yield from () if is_private(name) else [_as_excluded(f"{paths[0].name}.{name}", "attribute")]
                continue
            why = "a member of an exported class" if path.audience == "exported" else ""
            entry = ListedName(name=f"{path.name}.{name}", kind="attribute", audience=path.audience, why=why)
            entry = _with_deprecation(_with_shape(index, entry, member), of_definition(index, member))
            yield entry
            yield from _members(index, member, [entry]) if member.as_class else ()


def _with_shape(index: Index, entry: ListedName, target: Target) -> ListedName:
    if not isinstance(target, Definition):
        return replace(entry, kind="module") if isinstance(target, OwnModule) else entry
    if not target.as_class and shape_of(target) != "function":
        return replace(entry, kind="property") if shape_of(target) == "property" else entry
    called = constructor_of(index, target) if target.as_class else target
    forms = called_forms(called) if called else []
    kind = "class" if target.as_class else "method" if "." in target.name else "function"
    return replace(
        entry,
        kind=f"async {kind}" if forms and forms[0][0].is_async else kind,
        signature=" or ".join(_signature(*form, has_result=not target.as_class) for form in forms),
        deprecated_parameters=tuple(deprecated_parameters(index, called)) if called else (),
    )


def _signature(function: Header, supplied: Signature, has_result: bool) -> str:
    annotations = dict(zip(function.signature, function.annotations, strict=False))
    defaults = dict(zip(function.signature, function.defaults, strict=False))
    parameters = []
    for each in supplied:
        annotation, default = annotations.get(each), " ".join(defaults.get(each, "").split())
        text = each.name + (f": {as_written(annotation)}" if annotation else "")
        text += f"{' = ' if annotation else '='}{shorten(default, 60)}" if default else ""
        parameters.append(Parameter(text, each.kind, each.optional and not default))
    result = f" -> {as_written(function.returns)}" if has_result and function.returns else ""
    return f"({spelled(tuple(parameters))}){result}"


def _with_deprecation(entry: ListedName, deprecation: Deprecation) -> ListedName:
    if not deprecation.deprecated:
        return entry
    why = entry.why if entry.audience == "exported" else "only API gets deprecated"
    return replace(entry, audience="exported", why=why, deprecated=True, promised=deprecation.promised)
