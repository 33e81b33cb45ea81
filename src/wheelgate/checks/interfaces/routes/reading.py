"""Finds the wheel's web applications, and reads their routes."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from wheelgate.checks.interfaces.differences import Doubt
from wheelgate.checks.interfaces.framework import Framework
from wheelgate.checks.interfaces.routes import routers
from wheelgate.checks.interfaces.routes.dispatch import Route, dispatched
from wheelgate.checks.interfaces.routes.requests import ExchangeReader
from wheelgate.checks.interfaces.routes.routers import Inherited, Router, Served
from wheelgate.checks.interfaces.routes.shapes import Shapes
from wheelgate.checks.interfaces.sources import ROUTES, uses_framework
from wheelgate.python.evaluator.scopes import BlockScope
from wheelgate.python.evaluator.values import HOLE, UNKNOWN, ClassValue, Closure, Link, Term, Value
from wheelgate.python.index.index import Index
from wheelgate.python.summary.model import Block, Class, Function
from wheelgate.roles.auxiliary import is_auxiliary_file
from wheelgate.wheel.modules import module_name

_APPLICATION = re.compile(r"(?:FastAPI|Starlette|Flask)")
_TRIMMING = frozenset({"endswith", "removesuffix", "rstrip"})
_CONSTRUCTS = re.compile(r"(?:FastAPI|Starlette|Flask|Router|Blueprint)")


class RouteReader(Framework):
    """`hidden` has each doubt with the prefix under which it may hide routes."""

    packages = frozenset({"fastapi", "starlette", "flask"})
    markers = ROUTES
    keeps_type_arguments = True

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self.routes: list[Route] = []
        self.hidden: set[tuple[str, Doubt]] = set()
        self._unnamed: Counter[str] = Counter()
        self._routers: list[Router] = []
        self._shapes = Shapes(self.interpreter)

    @cached_property
    def apps(self) -> set[str]:
        """The files that make one. To be asked after reading."""
        return {each.place[0] for each in self._routers if each.is_app}

    @cached_property
    def rewrites_slashes(self) -> bool:
        """Whether some code beside the framework's, such as middleware, may trim a path's last slash."""
        summaries = (each for each in self.index.files.summaries.values() if uses_framework(each, ROUTES))
        uses = (statement.uses for each in summaries for statement in each.all_statements())
        return any({"path", "/"} <= it.words and not _TRIMMING.isdisjoint(it.calls) for it in uses)

    def construct(self, term: Term) -> Value:
        if isinstance(made := routers.construct(self, term), Router):
            self._routers.append(made)
        return made

    def follows(self, function: Closure, call: Link, depth: int) -> bool:
        """What other code makes of a factory's unknown arguments is no part of a route."""
        is_idle = any(each is UNKNOWN for each in call.given)
        is_idle = is_idle and not self.handles_parts(call) and not self.builds(function.scope.path)
        return not is_idle and super().follows(function, call, depth)

    def read(self) -> None:
        summaries = self.index.files.summaries
        paths = [it for it in summaries if self.builds(it) and not is_auxiliary_file(self.contents, it)]
        for path in (each for each in paths if uses_framework(summaries[each], ROUTES)):
            if (name := module_name(path)) and any(map(_CONSTRUCTS.search, summaries[path].uses.names)):
                with self.running():
                    self.interpreter.run_module(name)
        if self._routers:
            self.run_unreached()
        for wanted in (_APPLICATION, _CONSTRUCTS):
            for scope in [each for each in self.interpreter.modules_run.values() if each.path in paths]:
                self._run_factories(scope, wanted)
        included = {each for router in self._routers for each in router.included()}
        # A factory that we called may also be called by one whose application includes the result.
        parts = {each.place for each in included if each.is_app}
        for router in (each for each in self._routers if each not in included and each.place not in parts):
            with self.running():
                self._collect(router)

    def _run_factories(self, scope: BlockScope, wanted: re.Pattern[str]) -> None:
        """Calls the functions and classes that make an application, if nothing else did."""
        for each in scope.block.nested.values():
            statements = each.block.all_statements() if isinstance(each, Class) else [each.statement]
            is_maker = any(wanted.search(name) for statement in statements for name in statement.uses.calls)
            if isinstance(each, Function) and is_maker and self._is_idle(scope, each):
                with self.running():
                    self.interpreter.call(scope.get(each.name), (), {})
            elif isinstance(each, Class) and (is_maker or any(map(wanted.search, each.bases))):
                with self.running():
                    if isinstance(kind := scope.get(each.name), ClassValue):
                        self._run_methods(kind, scope, each.block)

    def _run_methods(self, kind: ClassValue, scope: BlockScope, body: Block) -> None:
        methods = [it for it in body.nested.values() if isinstance(it, Function) and self._is_idle(scope, it)]
        building = [each.name for each in methods if ROUTES.builds(each.statement.uses)]
        if building or kind not in self.instantiated:
            instance = self.interpreter.call(kind, (), {})
            for each in (each for each in methods if each.name in building and self._is_idle(scope, each)):
                with self.running():
                    self.interpreter.call(self.interpreter.attribute(instance, each.name), (), {})

    def _is_idle(self, scope: BlockScope, function: Function) -> bool:
        return (scope.path, function.name) not in self.interpreter.followed

    def _collect(self, router: Router) -> None:
        found = list(router.walk(Inherited(), "include"))
        located = {each.endpoint for each in found if isinstance(each, Served) and HOLE not in each.path}
        routes: list[Route] = []
        for each in found:
            if not isinstance(each, Served):
                self.hidden.add(each)
            elif HOLE not in each.path or each.endpoint not in located:
                routes += self._routes_of(router, each)
        self.routes += dispatched(routes)

    def _routes_of(self, root: Router, served: Served) -> Iterator[Route]:
        endpoint = served.endpoint
        if HOLE in endpoint.methods or served.path.endswith(HOLE):
            name = endpoint.name
            self._unnamed[name] += 1
            doubt = Doubt("some of its routes are named at run time", False, f"{name} {self._unnamed[name]}")
            self.hidden.add((served.path, doubt))
            return
        exchange = (
            ExchangeReader(self.interpreter, self._shapes, served).read() if endpoint.is_typed else None
        )
        for method in endpoint.methods:
            yield Route(root.place[0], root.is_app, method, served.path, exchange, served)
