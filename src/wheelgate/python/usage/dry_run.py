"""Goes through one file as it would run against the upstream, and keeps the failures that nothing covers."""

import ast

from wheelgate.python.calls.binding import TrialCall
from wheelgate.python.calls.refusals import WrittenCall
from wheelgate.python.index.targets import Definition, Outside, Target
from wheelgate.python.nodes import DefinitionNode, FunctionNode, dotted, last_part, string_of
from wheelgate.python.parsing import parse
from wheelgate.python.summary.conditions import ALWAYS, Condition
from wheelgate.python.summary.evaluation import Evaluation
from wheelgate.python.summary.file import IMPORTERS
from wheelgate.python.summary.flow import FlowStep, imports_in
from wheelgate.python.summary.model import Import, Statement
from wheelgate.python.usage.frames import Frame
from wheelgate.python.usage.handling import FailedUse, HandlingFlow
from wheelgate.python.usage.origins import import_reference, origins_in
from wheelgate.python.usage.references import Reference, Upstream, lies_in
from wheelgate.python.usage.release_tests import ReleaseGuards
from wheelgate.python.walk import SCOPES, inner_parts
from wheelgate.wheel.modules import lineage


class DryRun:
    """A quick one takes every test to go both ways, which is enough to learn what is `faulty`.

    It is not whole if some function is nested too deeply to follow.
    """

    def __init__(self, frame: Frame, upstream: Upstream, *, is_quick: bool = False) -> None:
        tree, summary = parse(frame.source.text.text), frame.summary
        self._tests = ReleaseGuards(frame, tree, None if is_quick else upstream)
        self._flow = HandlingFlow(self._tests, self._evaluate)
        self._upstream, self._is_quick = upstream, is_quick
        self._evaluation = Evaluation(self._tests, summary.imports)
        imports = (each for each in summary.all_imports if each.condition.possible)
        self._modules = {name for each in imports if not each.member for name in lineage(each.module)}
        # Working out what a name means is slow, so only those that may lead to the upstream are looked up.
        self._leads = {
            *origins_in(frame.index, upstream.packages),
            *(each.name for each in summary.deferred_imports),
        }
        self._bodies = [(frame, tree.body, ALWAYS)]
        self.faulty: set[Reference] = set()
        self.failures = self._flow.failures
        # Where it names each thing and in which holders, unless it is quick, and by line where it imports.
        self.mentions: dict[str, list[tuple[Condition, tuple[str, ...]]]] = {}
        self.imports: dict[int, Condition] = {}
        self.is_whole = True

        for place, body, condition in self._bodies:
            self._tests.frame = place
            if not any(getattr(place.node, "lineno", 0) in each for each in self._flow.skipped):
                try:
                    self._flow.run(body, condition._replace(caught=frozenset()))
                except RecursionError:
                    self.is_whole = False

    def _evaluate(self, step: FlowStep) -> None:
        frame, root = self._tests.frame, step.node
        if isinstance(root, ast.Import | ast.ImportFrom):
            for each in imports_in(root, Statement(step.condition, "simple", root.lineno)):
                self._import(each)
            return
        if isinstance(root, ast.Assign) and not self._leads.isdisjoint(
            (dotted(root.value) or "?").split(".")
        ):
            self._leads.update(filter(None, map(dotted, root.targets)))
        # A variable's annotation in a function is never evaluated.
        has_annotations = isinstance(root, FunctionNode) or not isinstance(frame.node, FunctionNode)
        inner: set[ast.AST] = set()
        for node, condition, _ in self._evaluation.nodes(root, step.condition, has_annotations):
            if type(node) in SCOPES:
                self._scope(node, condition)
            elif type(node) is ast.Call:
                inner.add(node.func)
                self._call(node, condition)
            elif type(node) in (ast.Name, ast.Attribute) and type(node.ctx) is ast.Load:
                inner.add(getattr(node, "value", node.ctx))
                self._mention(getattr(node, "attr", None) or node.id, condition)
                if node not in inner and (name := dotted(node)):
                    self._use(name, None, node.lineno, condition)

    def _scope(self, node: ast.stmt | ast.expr, condition: Condition) -> None:
        """A function's body waits for its turn. That of a class or comprehension runs now."""
        outer = self._tests.frame
        frame = Frame(outer.index, outer.path, node, outer)
        body = [each if isinstance(each, ast.stmt) else ast.Expr(each) for each in inner_parts(node)]
        if isinstance(node, FunctionNode | ast.Lambda):
            self._bodies.append((frame, body, condition))
            return
        self._tests.frame = frame
        for loop in getattr(node, "generators", ()):
            condition = self._tests.branches(ast.BoolOp(ast.And(), loop.ifs), condition)[0]
        self._flow.run(body, condition)
        self._tests.frame = outer

    def _import(self, binding: Import) -> None:
        frame = self._tests.frame
        self.imports[binding.line] = binding.condition
        if reference := import_reference(frame.index, frame.path, binding):
            self._ask(reference, binding.line, binding.condition, is_lazy=binding.is_lazy)

    def _call(self, node: ast.Call, condition: Condition) -> None:
        given = [each for each in node.args if not isinstance(each, ast.Starred)]
        keywords = tuple(each.arg for each in node.keywords if each.arg)
        is_spread = len(given) + len(keywords) < len(node.args) + len(node.keywords)
        call, frame = WrittenCall(TrialCall(len(given), keywords), is_spread), self._tests.frame
        match node.func:
            case ast.Attribute(ast.Call(ast.Name("super"), [] | [ast.Name(), _] as spelled), member):
                if [*map(dotted, spelled[:1])] in ([], [*self._holders()[1:2]]):
                    self._inherit(frame.bases(), member, call, node.lineno, condition)
            case callee if last_part(self._tests.qualified(callee)) in IMPORTERS:
                if given and (module := string_of(given[0])):
                    self._import(Import("", Statement(condition, "simple", node.lineno), module))
            case callee if name := dotted(callee):
                self._use(name, call, node.lineno, condition)

    def _use(self, name: str, call: WrittenCall | None, line: int, condition: Condition) -> None:
        if self._leads.isdisjoint(name.split(".")) and not self._tests.frame.summary.stars:
            return
        match self._tests.frame.split(name):
            case Outside(origin), rest if rest or call:
                self._ask(Reference(".".join([origin, *rest]), call=call), line, condition, origin)
            case Definition() as heir, [] if call and heir.as_class:
                self._inherit([heir], "__init__", call, line, condition)

    def _inherit(
        self, bases: list[Target], member: str, call: WrittenCall, line: int, condition: Condition
    ) -> None:
        if found := self._tests.frame.inherited(bases, member):
            base, has_rivals = found
            name = base if member == "__init__" else f"{base}.{member}"
            self._ask(Reference(name, "use", call._replace(is_bound=True), has_rivals), line, condition, base)

    def _ask(
        self,
        reference: Reference,
        line: int,
        condition: Condition,
        origin: str = "",
        *,
        is_lazy: bool = False,
    ) -> None:
        """A use is not blamed if its `origin` is missing, or a module that the file imports: that statement is."""
        if not lies_in(reference.dotted, self._upstream.packages):
            return
        self._flow.asked += 1
        if (fault := self._upstream.fault(reference)) is None:
            return
        self.faulty.add(reference)
        if not condition.possible:
            return
        if origin and not fault.refusal and (fault.name in lineage(origin) or fault.name in self._modules):
            return
        frame = self._tests.frame
        on_load = not (
            is_lazy or any(isinstance(it.node, FunctionNode | ast.Lambda) for it in frame.outwards())
        )
        self.failures.append(
            FailedUse(reference, fault, frame.path, line, condition, on_load, self._holders())
        )

    def _holders(self) -> tuple[str, ...]:
        nodes = (each.node for each in self._tests.frame.outwards())
        return tuple(node.name for node in nodes if isinstance(node, DefinitionNode))

    def _mention(self, name: str, condition: Condition) -> None:
        if not self._is_quick and condition.placement not in ("main", "checker"):
            self.mentions.setdefault(name, []).append((condition, self._holders()))
