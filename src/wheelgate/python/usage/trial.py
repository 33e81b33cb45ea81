"""Goes through one file as it would run against the upstream, and keeps the failures that nothing covers."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wheelgate.python.calls.binding import TrialCall
from wheelgate.python.calls.refusals import WrittenCall
from wheelgate.python.index.targets import Definition, Outside, Target
from wheelgate.python.nodes import DefinitionNode, FunctionNode, dotted, last_part, own_nodes, string_of
from wheelgate.python.parsing import parse
from wheelgate.python.summary.conditions import ALWAYS, Condition
from wheelgate.python.summary.evaluation import Evaluation
from wheelgate.python.summary.file import IMPORTERS
from wheelgate.python.summary.flow import Flow, Step, caught_by, imports_in
from wheelgate.python.summary.model import Import, Statement
from wheelgate.python.usage.frames import Frame
from wheelgate.python.usage.references import Fault, Reference, Upstream, lies_in
from wheelgate.python.usage.release_tests import ReleaseGuards
from wheelgate.python.versions.environments import EVERYWHERE
from wheelgate.python.walk import SCOPES, inner_parts
from wheelgate.wheel.modules import lineage, package_of

# A handler of these is a fallback for another release.
_FALLBACKS = frozenset({"ModuleNotFoundError", "ImportError", "AttributeError", "TypeError"})
_MAY_BE_CAUGHT = "An `except` may cover it."


class Failure(NamedTuple):
    """`holders` name the functions and classes around it."""

    reference: Reference
    fault: Fault
    path: str
    line: int
    condition: Condition
    on_load: bool
    holders: tuple[str, ...]
    # Why the code may not get there, as a sentence.
    doubt: str = ""


def catches(caught: frozenset[str] | set[str], error: str) -> bool:
    bases = ("ImportError",) if error == "ModuleNotFoundError" else ()
    return not caught.isdisjoint((error, *bases, "Exception", "BaseException"))


class Trial(Flow):
    """Without an `upstream`, it only collects the `references` into the `packages`.

    It passes over the functions for whose line `is_idle` holds.
    """

    def __init__(
        self,
        frame: Frame,
        packages: frozenset[str],
        upstream: Upstream | None = None,
        is_idle: Callable[[int], bool] = lambda _: False,
    ) -> None:
        self._tests = ReleaseGuards(frame, upstream)
        super().__init__(self._tests, self._evaluate)
        self._packages, self._upstream, self._is_idle = packages, upstream, is_idle
        summary = frame.summary
        self._evaluation = Evaluation(self._tests, summary.imports)
        targets = (each.target(package_of(frame.path)) for each in summary.imports + summary.deferred_imports)
        self._imported = {name for target in targets for name in lineage(target)}
        self._functions: list[tuple[Frame, Condition]] = []
        self._asked = 0
        self.references: set[Reference] = set()
        self.failures: list[Failure] = []
        # Where it names each thing, and by line where it imports.
        self.mentions: dict[str, list[Condition]] = {}
        self.imports: dict[int, Condition] = {}

        self.run(parse(frame.source.text.text).body, ALWAYS)
        for function, condition in self._functions:
            self._enter(function, condition._replace(failure="raised", caught=frozenset()))

    def _enter(self, frame: Frame, condition: Condition) -> None:
        outer, self._tests.frame = self._tests.frame, frame
        if isinstance(frame.node, DefinitionNode):
            self.run(frame.node.body, condition)
        else:
            for loop in getattr(frame.node, "generators", ()):
                condition = self._tests.branches(ast.BoolOp(ast.And(), loop.ifs), condition)[0]
            for part in inner_parts(frame.node):
                self._evaluate(Step(part, condition, None))
        self._tests.frame = outer

    def _evaluate(self, step: Step) -> None:
        frame, root = self._tests.frame, step.node
        if isinstance(root, ast.Import | ast.ImportFrom):
            for each in imports_in(root, Statement(step.condition, "simple", root.lineno)):
                self._import(each)
            return
        # A variable's annotation in a function is never evaluated.
        has_annotations = isinstance(root, FunctionNode) or not isinstance(frame.node, FunctionNode)
        inner: set[ast.AST] = set()
        for node, condition, _ in self._evaluation.nodes(root, step.condition, has_annotations):
            if type(node) in SCOPES:
                self._scope(Frame(frame.index, frame.path, node, frame), node, condition)
            elif type(node) is ast.Call:
                inner.add(node.func)
                self._call(node, condition)
            elif type(node) in (ast.Name, ast.Attribute) and type(node.ctx) is ast.Load:
                inner.add(getattr(node, "value", node.ctx))
                self._mention(getattr(node, "attr", None) or node.id, condition)
                if node not in inner and (name := dotted(node)):
                    self._use(name, None, node.lineno, condition)

    def _scope(self, frame: Frame, node: ast.stmt | ast.expr, condition: Condition) -> None:
        if not isinstance(node, FunctionNode | ast.Lambda):
            self._enter(frame, condition)
        elif isinstance(node, ast.Lambda) or not self._is_idle(node.lineno):
            self._functions.append((frame, condition))

    def _import(self, binding: Import) -> None:
        frame, package = self._tests.frame, package_of(self._tests.frame.path)
        self.imports[binding.line] = binding.condition
        source, target = binding.source(package), binding.target(package).removesuffix(".*")
        own = frame.index.modules
        if not (target in own or (source in own and own[source].source)):
            reference = Reference(target, "module" if target == source else "name")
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
        """A use is not blamed if its `origin` is missing, or what the file imports: that statement is."""
        if not lies_in(reference.dotted, self._packages):
            return
        self.references.add(reference)
        self._asked += 1
        fault = self._upstream.fault(reference) if self._upstream and condition.possible else None
        if fault is None or condition.failure == "handled":
            return
        if origin and not fault.refusal and (fault.name in lineage(origin) or fault.name in self._imported):
            return
        frame = self._tests.frame
        on_load = not (
            is_lazy or any(isinstance(it.node, FunctionNode | ast.Lambda) for it in frame.outwards())
        )
        self.failures.append(Failure(reference, fault, frame.path, line, condition, on_load, self._holders()))

    def _holders(self) -> tuple[str, ...]:
        nodes = (each.node for each in self._tests.frame.outwards())
        return tuple(node.name for node in nodes if isinstance(node, DefinitionNode))

    def _mention(self, name: str, condition: Condition) -> None:
        if self._upstream and condition.placement not in ("main", "checker") and name not in self._holders():
            self.mentions.setdefault(name, []).append(condition)

    def _compound(self, node: ast.stmt, condition: Condition) -> Condition:
        match node:
            case ast.With([ast.withitem(ast.Call(context, errors))], body) if (
                self._tests.qualified(context) == "contextlib.suppress"
            ):
                handler = ast.ExceptHandler(ast.Tuple(errors, ast.Load()), None, [ast.Pass()])
                return self._try(ast.Try(body, [handler], [], []), condition)
        return super()._compound(node, condition)

    def _stops(self, node: ast.stmt) -> bool:
        return isinstance(node, ast.Break | ast.Continue) or super()._stops(node)

    def _try(self, node: ast.Try | ast.TryStar, condition: Condition) -> Condition:
        first, asked = len(self.failures), self._asked
        covering = (caught_by(each) for each in node.handlers if not self._gives_up(each))
        inside = condition._replace(caught=condition.caught.union(*covering))
        completed = self.run(node.body, inside)._replace(caught=condition.caught)
        has_asked = self._asked > asked
        thrown, taker = next(self._caught(node, first), (None, None))
        ends = []
        if thrown and taker:
            ends.append(self._handle(node, taker, thrown, condition))
        is_thrown = bool(thrown and not thrown.fault.doubt)
        ends.append(self.run(node.orelse, _never(completed) if is_thrown else completed))
        has_imports = any(isinstance(each, ast.Import | ast.ImportFrom) for each in node.body)
        for clause in node.handlers:
            if clause.type:
                self._step(clause.type, condition.narrowed(0))
            start = condition.narrowed(0)
            if caught_by(clause) & _FALLBACKS or (has_imports and catches(caught_by(clause), "")):
                start = _never(start) if has_asked else start._replace(gated=True)
            ends += [] if clause is taker else [self.run(clause.body, start)]
        self.run(node.finalbody, condition)
        going_on = [each for each in ends if each.possible]
        if not going_on:
            return _never(condition)
        return condition._replace(gated=all(each.gated for each in going_on))

    def _caught(self, node: ast.Try | ast.TryStar, first: int) -> Iterator[tuple[Failure, ast.ExceptHandler]]:
        for each in self.failures[first:]:
            yield from ((each, it) for it in node.handlers if catches(caught_by(it), each.fault.error))

    def _handle(
        self, node: ast.Try | ast.TryStar, clause: ast.ExceptHandler, thrown: Failure, condition: Condition
    ) -> Condition:
        """The failure stands if the handler gives up, or fails too."""
        position, skipped = (
            self.failures.index(thrown),
            range(thrown.line + 1, (node.body[-1].end_lineno or 0) + 1),
        )
        rest, self.failures[position:] = self.failures[position:], []
        end = self.run(clause.body, condition._replace(gated=condition.gated or bool(thrown.fault.doubt)))
        if self._gives_up(clause) or any(not each.fault.doubt for each in self.failures[position:]):
            self.failures[position:position] = rest
            return condition
        if any(isinstance(each, ast.Raise) for each in own_nodes(clause.body)):
            self.failures.insert(position, thrown._replace(doubt=_MAY_BE_CAUGHT))
        self._functions[:] = [it for it in self._functions if getattr(it[0].node, "lineno", 0) not in skipped]
        return end

    def _gives_up(self, clause: ast.ExceptHandler) -> bool:
        last = clause.body[-1]
        return super()._stops(last) and not isinstance(last, ast.Return)


def _never(condition: Condition) -> Condition:
    return condition.narrowed(0, EVERYWHERE)
