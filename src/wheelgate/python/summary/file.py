"""Makes the summary of a file."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from wheelgate.python.nodes import DefinitionNode, last_part, string_of
from wheelgate.python.parsing import decode, parse
from wheelgate.python.source_text import Located, end_of, start_of
from wheelgate.python.summary import side_effects
from wheelgate.python.summary.bodies import attribute_writes, merged_uses
from wheelgate.python.summary.conditions import ALWAYS, Condition
from wheelgate.python.summary.flow import imports_in, steps_in_function
from wheelgate.python.summary.lazy_modules import lazy_modules_in
from wheelgate.python.summary.model import Block, Import, Statement, Summary
from wheelgate.python.summary.on_load import UseFinder
from wheelgate.python.summary.reader import BlockReader, FileState, notice_in
from wheelgate.python.versions.environments import EVERYWHERE
from wheelgate.python.versions.forms import newest_form
from wheelgate.python.walk import Nodes

_Sites = list[ast.Import | ast.ImportFrom | ast.Call]

IMPORTERS = ("import_module", "__import__")
# They keep what they serve in the module's namespace, or list it.
_MODULE_HOOKS = ("__getattr__", "__dir__")


def summarise(content: bytes, is_stub: bool = False) -> Summary:
    """Raises UnreadableError."""
    text = decode(content)
    tree, file = parse(text), FileState(text, is_stub)
    reader = BlockReader(file)
    block = reader.read(tree.body, ALWAYS)
    nodes: Nodes = defaultdict(list, {kind: list(found) for kind, found in file.compounds.items()})
    for part in file.parts:
        for kind, found in part.nodes.items():
            nodes[kind] += found
    (finder := UseFinder(file, reader, block)).find()

    aliases, uses = file.aliases, merged_uses([part.statement.uses for part in file.parts])
    used, counts = set(uses.names), Counter([node.id for node in nodes[ast.Name]])
    starred = (each for each in block.history.get("*", ()) if isinstance(each, Import))
    stars = [binding for binding in starred if binding.condition.placement != "main"]
    reads = finder.attribute_reads.values()
    hooks = {binding.statement for name in _MODULE_HOOKS for binding in block.history.get(name, ())}
    trees = [(part.statement, part.node) for part in file.parts if part.statement not in hooks]
    has_table = "modules" in used
    may_register, unloads = (
        side_effects.module_table_uses(nodes, aliases) if has_table else (False, frozenset[str]())
    )
    declared_global = frozenset(name for node in nodes[ast.Global] for name in node.names)
    amended = side_effects.amended_names(nodes)
    tests = {node.test.lineno: file.guards.outcome(node.test) for node in file.compounds[ast.If]}
    summary = Summary(
        block.statements,
        block.bindings,
        block.bound,
        block.declared,
        block.fillers,
        size=len(text),
        aliases=aliases,
        uses=uses,
        notice=notice_in(tree),
        syntax=newest_form(nodes, file.text),
        refused=reader.refused,
        constant_tests={line: bool(outcome.true) for line, outcome in tests.items() if EVERYWHERE in outcome},
        imports=tuple(binding for binding in file.imports if not binding.is_lazy),
        deferred_imports=tuple(_deferred_imports(file, used)),
        lazy_modules=lazy_modules_in(block, file, finder.first_uses),
        stars=tuple(filter(reader.runs, stars)),
        promised_stars=tuple(binding for binding in stars if not reader.runs(binding)),
        listing=_plain_listing(block, file),
        excuses_imports="F401" in text or "unused-import" in text or bool(re.search(r"# noqa\s*\n", text)),
        attribute_reads=tuple(read for read in reads if not read.condition.catches("AttributeError")),
        standard_uses=tuple(finder.standard_uses.values()),
        unbound_uses=tuple(finder.unbound_uses.values()),
        name_counts={name: min(counts[name], 2) for name in block.history if name in counts},
        header_names=frozenset(re.findall(r"[^\W\d][\w.]*", " ".join(file.header_texts))),
        attributes_set=frozenset(each[:2] for each in attribute_writes(nodes) if each.owner != "self"),
        declared_global=declared_global,
        changed_later=declared_global.union(_amended_elsewhere(amended, block)),
        namespace_writer=side_effects.namespace_writer(trees, used, aliases),
        unloads=unloads,
        may_register_modules=may_register or "meta_path" in used or "sys.modules" in aliases.values(),
        edits_search_path=side_effects.edits_search_path(nodes, aliases),
        extends_path="__path__" in block.history
        or "declare_namespace" in used
        or ("__path__" in used and any(node.id == "__path__" for node in amended)),
    )
    file.parts.clear()  # They refer back to the file, and their trees should not wait for the collector.
    return summary


def _plain_listing(block: Block, file: FileState) -> tuple[str, ...] | None:
    if len(history := block.history.get("__all__", [])) != 1:
        return None
    node = next(part.node for part in file.parts if part.statement is history[0].statement)
    items = getattr(getattr(node, "value", None), "elts", [None])
    return tuple(item.value for item in items) if all(map(string_of, items)) else None


def _amended_elsewhere(amended: list[ast.Name], block: Block) -> Iterator[str]:
    """The globals that code outside their own bindings changes in place."""
    for node in (node for node in amended if node.id in block.history):
        places = (binding.statement for binding in block.history[node.id])
        if not any(place.line <= node.lineno <= place.end_line for place in places):
            yield node.id


def _deferred_imports(file: FileState, used: set[str]) -> Iterator[Import]:
    yield from (binding for binding in file.imports if binding.is_lazy)
    spellings = used if used.intersection(IMPORTERS) else ()
    importers = {name for name in spellings if last_part(file.aliases.expand(name)) in IMPORTERS}
    for part in file.parts:
        if not isinstance(part.node, (ast.Import, ast.ImportFrom, ast.ClassDef)):
            sites = [*part.nodes.get(ast.Import, ()), *part.nodes.get(ast.ImportFrom, ())]
            if not importers.isdisjoint(part.statement.uses.calls):
                named = ((call, file.aliases.original(call.func)) for call in part.nodes[ast.Call])
                sites += [call for call, name in named if name in IMPORTERS]
            yield from _imports_at(sites, part.node, part.statement.condition, file) if sites else ()


def _imports_at(sites: _Sites, root: Located, condition: Condition, file: FileState) -> Iterator[Import]:
    """The imports that those of `sites` which lie in `root` make, each under its own condition."""
    if not (sites := [site for site in sites if start_of(root) <= start_of(site) < end_of(root)]):
        return
    if isinstance(root, DefinitionNode):
        last_line = max(site.lineno for site in sites)
        body = [node for node in root.body if node.lineno <= last_line]
        for step in steps_in_function(body, condition, file.guards):
            yield from _imports_at(sites, step.node, step.condition, file)
        return
    for site in sites:
        statement = Statement(condition, "simple", site.lineno)
        if not isinstance(site, ast.Call):
            yield from imports_in(site, statement)
        elif site.args and (module := string_of(site.args[0])):
            yield Import("", statement, module)
