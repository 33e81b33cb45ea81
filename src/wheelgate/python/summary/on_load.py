"""What a file's statements evaluate, and when: attributes, standard features and unbound names."""

import ast
import builtins
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any

from msgspec.structs import replace

from wheelgate.graphs import reachable
from wheelgate.python.nodes import DefinitionNode, FunctionNode, dotted, last_part, unsubscripted
from wheelgate.python.summary.conditions import Condition
from wheelgate.python.summary.evaluation import Evaluation
from wheelgate.python.summary.flow import steps_in_function
from wheelgate.python.summary.lazy_modules import LAZY_SINCE
from wheelgate.python.summary.model import (
    AttributeRead,
    Binding,
    Block,
    Class,
    Import,
    StandardUse,
    Statement,
    UnboundUse,
    UseKind,
)
from wheelgate.python.summary.reader import BlockReader, FileState, Part
from wheelgate.python.versions.environments import EVERYWHERE, Environments, before
from wheelgate.python.versions.stdlib import BUILT_IN, GAINED_KEYWORDS, LATER_BUILTINS, standard_name
from wheelgate.python.walk import SCOPES, walk


class UseFinder:
    """Each fact is kept with its first line."""

    def __init__(self, file: FileState, reader: BlockReader, module: Block) -> None:
        self._file = file
        self._aliases = file.aliases
        self._ever_bound = reader.ever_bound
        self._module = module
        self._evaluation = Evaluation(file.guards, file.imports)
        self._has_stars = any(map(reader.runs, module.history.get("*", ())))
        self._meanings: dict[str, list[tuple[str, Environments]]] = {}
        self._exception_names = reader.exception_names
        self.attribute_reads: dict[object, AttributeRead] = {}
        self.standard_uses: dict[object, StandardUse] = {}
        self.first_uses: dict[str, Statement] = {}
        self.unbound_uses: dict[object, UnboundUse] = {}

    def find(self) -> None:
        for binding in self._file.imports:
            if standard_name(binding.target("")) and not binding.is_lazy and binding.module != "__future__":
                condition = binding.condition
                if condition.failure != "raised":
                    condition = condition._replace(caught=condition.caught | {"ImportError"})
                place = (condition, binding.statement, binding.line)
                self.standard_uses[binding] = StandardUse("import", binding.module, binding.member, *place)
        for part in self._file.parts:
            if part.statement.condition.possible and part.statement.uses.names:
                self._read_part(part)

    def _read_part(self, part: Part) -> None:
        root, outermost = part.node, part.owner.outermost
        generic = [each.name for node in (root, outermost) for each in getattr(node, "type_params", ())]
        hidden = part.owner.ever_bound if outermost else set()
        hidden = hidden.union(generic) if generic else hidden
        unbound = part.free and part.free - self._ever_bound - BUILT_IN - (hidden if generic else set())
        for node, condition, is_type in self._evaluation.nodes(root, part.statement.condition):
            if (kind := type(node)) is ast.Name:
                if type(node.ctx) is ast.Load and node.id not in hidden:
                    self._name(node, condition, part)
            elif kind is ast.Attribute or kind is ast.Subscript or (kind is ast.Call and node.keywords):
                self._dotted(node, condition, part, hidden)
            elif kind is ast.BinOp and type(node.op) is ast.BitOr:
                key = ("union", condition, part.statement.outer)
                if key not in self.standard_uses and self._is_union(node, is_type):
                    use = StandardUse("union", "", "", condition, part.statement, node.lineno)
                    self.standard_uses[key] = use
            elif unbound:
                self._unbound_in(node, condition, unbound)

    def _name(self, node: ast.Name, condition: Condition, part: Part) -> None:
        name = node.id
        if name in LATER_BUILTINS:
            self._standard("builtin", name, "", node, condition, part)
        elif name in BUILT_IN:
            return
        elif name not in self._ever_bound:
            self._unbound(UnboundUse(name, node.lineno, condition, True))
        elif (history := self._module.history.get(name)) and name not in self._exception_names:
            if "__lazy_modules__" in self._module.history and condition.sure & ~before(LAZY_SINCE):
                self.first_uses.setdefault(name, replace(part.statement, condition=condition))
            # A definition binds its name last.
            first = history[0].statement
            is_definition = part.owner.outermost or part.statement.kind == "block"
            is_within = is_definition and first.kind == "block" and first.end_line >= node.lineno
            if first.line > node.lineno or is_within:
                self._unbound(UnboundUse(name, node.lineno, condition, True, is_early=True))

    def _dotted(self, node: Any, condition: Condition, part: Part, hidden: set[str]) -> None:
        """For an attribute, a subscript, or a call with keywords."""
        kind = type(node)
        name = dotted(node if kind is ast.Attribute else node.func if kind is ast.Call else node.value)
        if name is None or (first := name.partition(".")[0]) in hidden:
            return
        if kind is ast.Call:
            for keyword in node.keywords if self._aliases.expand(name) in GAINED_KEYWORDS else ():
                self._standard("keyword", name, keyword.arg or "", node, condition, part)
        elif type(node.ctx) is ast.Load:
            self._standard(
                "subscript" if kind is ast.Subscript else "attribute", name, "", node, condition, part
            )
            is_read = kind is ast.Attribute and first in self._aliases and condition.sure
            if is_read and (name, condition) not in self.attribute_reads:
                read = AttributeRead(tuple(name.split(".")), node.lineno, condition)
                self.attribute_reads[name, condition] = read

    def _standard(
        self, kind: UseKind, name: str, detail: str, node: ast.expr, condition: Condition, part: Part
    ) -> None:
        first, dot, rest = name.partition(".")
        if first not in self._meanings:
            self._meanings[first] = list(self._standard_meanings(first))
        for meaning, where in self._meanings[first]:
            key = (kind, meaning, rest, detail, condition, part.statement.outer)
            is_builtin_member = dot and meaning == first and first not in self._ever_bound
            if key not in self.standard_uses and not is_builtin_member:
                place = (condition.narrowed(where), part.statement, node.lineno)
                self.standard_uses[key] = StandardUse(kind, meaning + dot + rest, detail, *place)

    def _standard_meanings(self, name: str) -> Iterator[tuple[str, Environments]]:
        """The standard name that a global is sure to stand for, in each environment where it is sure to."""
        origins = [(_origin(binding), binding.condition) for binding in self._module.rebindings(name)]
        if not origins and not self._has_stars and name in BUILT_IN:
            yield name, EVERYWHERE
        for origin, condition in dict.fromkeys(origins):
            if standard_name(origin) and not origin.startswith("."):
                others = reduce(or_, (where.possible for other, where in origins if other != origin), 0)
                yield origin, condition.sure & ~others

    def _unbound(self, use: UnboundUse) -> None:
        if use.condition.possible and not use.condition.catches("NameError"):
            self.unbound_uses.setdefault((use.name, use.condition, use.on_load), use)

    def _unbound_in(self, scope: Any, condition: Condition, unbound: set[str]) -> None:
        """Finds where the code in a function, lambda or comprehension uses the `unbound` globals."""
        if type(scope) not in SCOPES:
            return
        unbound = unbound & walk([scope])[1]
        if not isinstance(scope, DefinitionNode):
            for name in sorted(unbound):
                self._unbound(UnboundUse(name, scope.lineno, condition, False))
            return
        for step in steps_in_function(scope.body, condition, self._file.guards) if unbound else ():
            # A variable's annotation in a function is never evaluated.
            is_function = isinstance(step.node, FunctionNode)
            for node, where, _ in self._evaluation.nodes(step.node, step.condition, is_function):
                if isinstance(node, ast.Name) and node.id in unbound and isinstance(node.ctx, ast.Load):
                    self._unbound(UnboundUse(node.id, node.lineno, where, False))
                self._unbound_in(node, where, unbound)

    def _is_union(self, node: ast.BinOp, is_type: bool) -> bool:
        """A metaclass may define `|`, and typing_extensions does so for its special forms."""
        kinds = [self._operand_kind(node.left), self._operand_kind(node.right)]
        if "own operator" in kinds or kinds in (["none", "none"], ["flag", "flag"]):
            return False
        may_have_operator = "named" in kinds and {*kinds} <= {"named", "plain class"}
        return is_type or ({"unknown", "flag"}.isdisjoint(kinds) and not may_have_operator)

    def _operand_kind(self, node: ast.expr) -> str:
        if isinstance(node, ast.Constant):
            return "none" if node.value is None else "own operator"
        if isinstance(node, ast.BinOp):
            return "own operator"  # The inner one is judged first, and fails first.
        is_subscript, named = isinstance(node, ast.Subscript), unsubscripted(node)
        qualified = self._aliases.qualified(named) or ""
        if not qualified or (qualified.startswith("typing_extensions.") and not is_subscript):
            return "own operator"
        bindings = self._module.rebindings(qualified)
        if classes := [binding for binding in bindings if isinstance(binding, Class)]:
            if any(getattr(part.node, "name", "") == "__or__" for part in self._file.parts):
                return "own operator"
            return "plain class" if all(map(self._is_plain, classes)) else "named"
        is_builtin = not bindings and isinstance(vars(builtins).get(qualified), type)
        if is_builtin or qualified.startswith("typing."):
            return "type"
        if isinstance(named, ast.Attribute) and named.attr.isupper() and not is_subscript:
            return "flag"
        return "named" if (last := last_part(qualified))[:1].isupper() and not last.isupper() else "unknown"

    def _is_plain(self, owner: Class) -> bool:
        """Whether all its ancestors are in sight or standard, so that no metaclass can give it `|`."""

        def own_classes(base: str) -> list[Class]:
            return [binding for binding in self._module.rebindings(base) if isinstance(binding, Class)]

        ancestors = [*reachable([owner], lambda heir: [c for base in heir.bases for c in own_classes(base)])]
        bases = (self._aliases.expand(base) for ancestor in ancestors for base in ancestor.bases)
        return all(self._aliases.expand(each.metaclass) in ("", "abc.ABCMeta") for each in ancestors) and all(
            own_classes(base) or standard_name(base) or base in vars(builtins) for base in bases
        )


def _origin(binding: Binding) -> str:
    return binding.bound_to("") if isinstance(binding, Import) else ""
