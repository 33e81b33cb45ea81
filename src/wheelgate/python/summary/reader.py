"""Reads the body of a module or class into a `Block`: its statements, and what each does to which name."""

import ast
from collections import defaultdict
from typing import NamedTuple

from wheelgate.python.nodes import (
    Aliases,
    DefinitionNode,
    FunctionNode,
    assignments_in,
    captured_names,
    dotted,
    flags_of,
    last_part,
    string_of,
    unsubscripted,
    walrus_targets,
)
from wheelgate.python.source_text import SourceText, end_of
from wheelgate.python.summary import side_effects
from wheelgate.python.summary.bodies import instance_attributes, keyword_use, uses_in
from wheelgate.python.summary.conditions import Condition, Guards
from wheelgate.python.summary.flow import Flow, FlowStep, imports_in
from wheelgate.python.summary.model import (
    Alternatives,
    Assignment,
    Binding,
    Block,
    Class,
    Filler,
    Function,
    Import,
    Statement,
    is_decorated,
)
from wheelgate.python.summary.signatures import decorator_of, header_of
from wheelgate.python.versions.environments import EVERYWHERE
from wheelgate.python.walk import Nodes, outer_parts, walk

_LITERALS = (ast.JoinedStr, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp)
# It binds its keywords in the module that calls it.
_AT_PUBLIC = "public.public"
# Decorators whose function adds to an earlier one of the same name.
_ADDITIONS = frozenset({"setter", "getter", "deleter", "register", "expression", "comparator"})


class Part(NamedTuple):
    """A statement that runs on load, with its tree. `free` are the names that the scopes in it look up."""

    statement: Statement
    node: ast.stmt | ast.expr
    nodes: Nodes
    free: set[str]
    # The reader of the module or class that it lies in.
    owner: "BlockReader"


class FileState:
    """What the blocks of one file share while they are read."""

    def __init__(self, text: str, is_stub: bool) -> None:
        self.text = SourceText(text)
        self.is_stub = is_stub
        self.aliases = Aliases()
        self.guards = Guards(self.aliases.qualified)
        # In order, with those in classes.
        self.parts: list[Part] = []
        self.imports: list[Import] = []
        self.header_texts: set[str] = set()
        # The compound statements on load, which lie in no part.
        self.compounds: Nodes = defaultdict(list)


class BlockReader:
    """`outermost` is the module's class that holds this block, if it is not the module's own."""

    def __init__(self, file: FileState, outermost: ast.ClassDef | None = None) -> None:
        self._file = file
        self.outermost = outermost
        self.statements: list[Statement] = []
        self.bindings: list[Binding] = []
        self.fillers: list[Filler] = []
        # Each name that is ever bound, even if it is deleted later or bound only under `__main__`.
        self.ever_bound: set[str] = set()
        self.exception_names: set[str] = set()
        self.refused = 0

    def read(self, body: list[ast.stmt], condition: Condition) -> Block:
        flow = Flow(self._file.guards, self._visit)
        self.refused = EVERYWHERE & ~flow.run(body, condition).possible
        for node in flow.compounds:
            self._file.compounds[type(node)].append(node)
            if isinstance(node, ast.ExceptHandler) and node.name:
                self.exception_names.add(node.name)
        self.ever_bound |= self.exception_names
        bound: dict[str, Alternatives] = {}
        declared: dict[str, Alternatives] = {}
        for binding in self.bindings:
            name, runs = binding.name, self.runs(binding)
            if runs or binding.condition.placement == "main":
                if type(binding) is not Assignment or binding.kind != "amendment":
                    self.ever_bound.add(name)
                bound[name] = _after(binding, bound.get(name, ())) if runs else bound.get(name, ())
            else:
                declared[name] = (*declared.get(name, ()), binding)
        declared.pop("*", None)
        bound = {name: found for name, found in bound.items() if found and name != "*"}
        bound |= {name: tuple(sorted(found, key=_is_legacy)) for name, found in bound.items() if found[1:]}
        return Block(tuple(self.statements), tuple(self.bindings), bound, declared, tuple(self.fillers))

    def runs(self, binding: Binding) -> bool:
        """Whether importing the module may bind the name, rather than only promise it."""
        placement = binding.statement.condition.placement
        is_promise = placement == "checker" or (type(binding) is Assignment and binding.kind == "declaration")
        return placement != "main" and (self._file.is_stub or not is_promise)

    def _visit(self, step: FlowStep) -> None:
        node, text = step.node, self._file.text
        nodes, free = walk(outer_parts(node) if type(node) is ast.ClassDef else [node, *step.targets])
        if isinstance(node, DefinitionNode):
            nodes |= {ast.ClassDef: [node]} if type(node) is ast.ClassDef else {}
            place = ("block", text.first_line(node), 0)
        else:
            place = ("expression" if isinstance(node, ast.expr) else "simple", node.lineno, node.col_offset)
        call = node.value if type(node) is ast.Expr else None
        callee = (dotted(call.func) or "?") if type(call) is ast.Call else ""
        statement = Statement(step.condition, *place, *end_of(node), step.outer, uses_in(nodes), callee)  # type: ignore[arg-type]
        self.statements.append(statement)
        self._file.parts.append(Part(statement, node, nodes, free, self))

        if nodes.get(ast.NamedExpr):
            own = call if type(call) is ast.NamedExpr else None
            self._by_products(list(walrus_targets(own.value if own else node)), statement)
        for target in step.targets:
            parts = assignments_in(target, None) if isinstance(target, ast.expr) else ()
            names = [part.id for part, _ in parts if isinstance(part, ast.Name)]
            names += captured_names(target) if isinstance(target, ast.pattern) else ()
            self._by_products(names, statement)
        if isinstance(node, DefinitionNode):
            self._define(node, statement, nodes, free)
        elif isinstance(node, ast.stmt):
            self._bind(node, statement)
        if statement.uses.calls and statement.condition.placement != "main":
            self.fillers += side_effects.fillers_in(node, self._file.aliases)

    def _define(self, node: DefinitionNode, statement: Statement, nodes: Nodes, free: set[str]) -> None:
        file, first = self._file, node.body[0]
        header = header_of(node, file.text) if isinstance(node, FunctionNode) else None
        decorators = header.decorators if header else tuple(map(decorator_of, node.decorator_list))
        common = (
            node.name,
            statement,
            node.lineno,
            (file.text.first_line(first), first.col_offset),
            decorators,
            tuple([file.aliases.expand(decorator.name) for decorator in decorators]),
            notice_in(node),
        )
        if not isinstance(node, ast.ClassDef):
            assert header
            file.header_texts.update(header.annotations, [header.returns], [each.name for each in decorators])
            writes_to_frame = "f_globals" in statement.uses.names and side_effects.writes_to_frame(node)
            self.bindings.append(Function(*common, header, keyword_use(node, nodes, free), writes_to_frame))
            return
        start = len(file.parts)
        inside = statement.condition._replace(placement="top")
        block = BlockReader(file, self.outermost or node).read(node.body, inside)
        bases = (dotted(unsubscripted(base)) or file.text.expression(base) for base in node.bases)
        metaclass = next((dotted(it.value) or "?" for it in node.keywords if it.arg == "metaclass"), "")
        slots = {
            name: (Assignment(name, binding.statement, "declaration"),)
            for binding in block.bound.get("__slots__", ())
            for name in filter(None, binding.statement.uses.strings.split("\0"))
        }
        members = slots | block.declared | block.bound if slots or block.declared else block.bound
        attributes = instance_attributes((part.node, part.nodes) for part in file.parts[start:])
        flags = flags_of(node.keywords)
        self.bindings.append(Class(*common, tuple(bases), metaclass, flags, block, members, attributes))

    def _bind(self, node: ast.stmt, statement: Statement) -> None:
        file = self._file
        file.header_texts.add(written := file.text.expression(getattr(node, "annotation", None)))
        match node:
            case ast.ImportFrom() | ast.Import():
                imports = imports_in(node, statement)
                self.bindings += imports
                file.imports += imports
                for binding in () if self.outermost else imports:
                    dot = "." if binding.member and not binding.module.endswith(".") else ""
                    file.aliases.setdefault(binding.name, binding.origin + dot + binding.member)
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(target, value, statement)
            case ast.AnnAssign(ast.Name(name), _, None):
                self.bindings.append(Assignment(name, statement, "declaration", annotation=written))
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, value, statement, written)
            case ast.Expr(ast.NamedExpr(target, value)):
                self._assign(target, value, statement)
            case ast.Expr(ast.Call(called, [], keywords)) if file.aliases.qualified(called) == _AT_PUBLIC:
                self.bindings += [Assignment(it.arg, statement, "value") for it in keywords if it.arg]
            case ast.AugAssign(changed) | ast.Expr(ast.Call(ast.Attribute(changed))):
                self._amend(changed, statement)
            case ast.Delete(targets):
                for target, _ in (pair for whole in targets for pair in assignments_in(whole, None)):
                    if isinstance(target, ast.Name):
                        self.bindings.append(Assignment(target.id, statement, "deletion"))
                    else:
                        self._amend(target, statement)
            case _ if type(node).__name__ == "TypeAlias":  # New in Python 3.12.
                name, value = vars(node)["name"].id, vars(node)["value"]
                self.bindings.append(Assignment(name, statement, "value", value=file.text.expression(value)))

    def _assign(
        self, whole: ast.expr, assigned: ast.expr, statement: Statement, annotation: str = ""
    ) -> None:
        file = self._file
        for target, value in assignments_in(whole, assigned):
            if not isinstance(target, ast.Name):
                self._amend(target, statement)
                continue
            # None and `...` hold the place of something that is set later.
            is_constant = type(value) is ast.Constant and value.value not in (None, ...)
            binding = Assignment(
                target.id,
                statement,
                "literal" if is_constant or isinstance(value, _LITERALS) else "value",
                dotted(value),
                (file.aliases.qualified(value.func) or "?") if isinstance(value, ast.Call) else None,
                file.text.expression(value),
                annotation,
                header_of(value, file.text) if isinstance(value, ast.Lambda) else None,
            )
            self.bindings.append(binding)
            if not self.outermost:
                is_sure = statement.condition.sure == EVERYWHERE
                file.guards.assign(target.id, value if is_sure else None)
                if binding.alias and is_sure and binding.alias.partition(".")[0] in file.aliases:
                    file.aliases.setdefault(target.id, file.aliases.expand(binding.alias))

    def _amend(self, changed: ast.expr, statement: Statement) -> None:
        while isinstance(changed, ast.Subscript):
            changed = changed.value
        if isinstance(changed, ast.Name):
            self.bindings.append(Assignment(changed.id, statement, "amendment"))

    def _by_products(self, names: list[str], statement: Statement) -> None:
        self.bindings += [Assignment(name, statement, "by-product") for name in names]


def notice_in(node: DefinitionNode | ast.Module) -> str:
    """The docstring, if it speaks of deprecation."""
    text = string_of(node.body[0].value) if node.body and type(node.body[0]) is ast.Expr else None
    return (ast.get_docstring(node) or "") if text and "deprecated" in text.lower() else ""


def _after(binding: Binding, before: Alternatives) -> Alternatives:
    """What a name may stand for after one more statement has bound it."""
    is_top = binding.statement.condition.placement == "top"
    if before and _leaves_as_it_is(binding):
        return before
    if type(binding) is Assignment and binding.kind in ("deletion", "amendment"):
        # A name that may have been deleted is there by accident at best.
        return (binding,) if binding.kind == "deletion" and not is_top else ()
    is_overloaded = before and type(before[-1]) is Function and is_decorated(before[-1], "overload")
    return (binding,) if is_top and not is_overloaded else (*before, binding)


def _is_legacy(binding: Binding) -> bool:
    return binding.condition.placement == "legacy"


def _leaves_as_it_is(binding: Binding) -> bool:
    if isinstance(binding, Assignment):
        return binding.kind in ("amendment", "declaration") or binding.alias == binding.name
    return isinstance(binding, Function) and any(
        name.partition(".")[0] == binding.name and last_part(name) in _ADDITIONS
        for name in binding.decorator_names
    )
