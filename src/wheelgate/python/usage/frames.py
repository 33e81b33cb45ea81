"""What a name means inside a function or class, where it can mean only one thing."""

import ast
from collections.abc import Iterator, Sequence
from functools import cached_property

from wheelgate.graphs import method_resolution_order
from wheelgate.memo import once_each
from wheelgate.python.index.classes import COMPUTED_BASE, MARKERS, Ancestor, ancestors_of
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition, Outside, OwnModule, Target
from wheelgate.python.nodes import DefinitionNode, dotted, last_part, unsubscripted
from wheelgate.python.source import Source
from wheelgate.python.summary.conditions import ALWAYS
from wheelgate.python.summary.model import Assignment, Binding, Block, Import
from wheelgate.python.summary.reader import BlockReader, FileState
from wheelgate.python.versions.stdlib import BUILT_IN
from wheelgate.python.walk import inner_parts, parameters_of
from wheelgate.wheel.modules import lineage, module_name, package_of

# What a failed import is replaced with.
_STAND_INS = ("None", "object")


class Frame:
    """A module, or with a `node` the function, class, lambda or comprehension that lies in `parent`."""

    def __init__(
        self, index: Index, path: str, node: ast.AST | None = None, parent: "Frame | None" = None
    ) -> None:
        self.index, self.path, self.node, self.parent = index, path, node, parent
        self.summary = index.summary(path)
        self._meanings: dict[str, Target] = {}

    @cached_property
    def source(self) -> Source:
        return self.parent.source if self.parent else self.index.files.source(self.path)

    @cached_property
    def block(self) -> Block:
        if not isinstance(self.node, DefinitionNode):
            return Block() if self.node else self.summary
        file = FileState("", is_stub=False)
        file.text = self.source.text
        return BlockReader(file).read(self.node.body, ALWAYS)

    @cached_property
    def parameters(self) -> set[str]:
        """With the loop variables of a comprehension."""
        if isinstance(self.node, DefinitionNode | None):
            return parameters_of(self.node)
        names = (each for part in inner_parts(self.node) for each in ast.walk(part))
        stored = {each.id for each in names if type(each) is ast.Name and type(each.ctx) is ast.Store}
        return parameters_of(self.node) | stored

    def outwards(self) -> Iterator["Frame"]:
        yield self
        yield from self.parent.outwards() if self.parent else ()

    def visible(self) -> list["Frame"]:
        """Those in which a name is looked up. A method does not see its class."""
        return [each for each in self.outwards() if each is self or type(each.node) is not ast.ClassDef]

    def split(self, name: str) -> tuple[Target, list[str]]:
        """As far as the wheel's own modules lead, and the parts that are then taken with a dot."""
        first, *rest = name.split(".")
        frames = self.visible()
        home = next((it for it in frames if first in it.parameters or it.block.rebindings(first)), frames[-1])
        stars = home.summary.stars
        if len(stars) == 1 and not (home.node or home.block.rebindings(first) or first in BUILT_IN):
            origin = self.index.module(stars[0].source(package_of(self.path)))
            if isinstance(origin, Outside):
                return origin, [first, *rest]
        return _through_modules(self.index, home.meaning(first), rest)

    def meaning(self, name: str) -> Target:
        """Of one of its own names. None if that may stand for several things."""
        if name not in self._meanings:
            self._meanings[name] = None  # Modules may import it from each other.
            is_fixed = name not in self.parameters and name not in self.summary.declared_global
            self._meanings[name] = self._sole_meaning(name) if is_fixed else None
        return self._meanings[name]

    def inherited(self, bases: Sequence[Target], member: str) -> tuple[str, bool] | None:
        """The first base from outside, unless a class of the wheel's has the member, and whether more follow."""
        lines: list[list[Ancestor]] = [
            ancestors_of(self.index, base)
            if isinstance(base, Definition) and base.as_class
            else [base if isinstance(base, Outside) else COMPUTED_BASE]
            for base in bases
            if not (isinstance(base, Outside) and last_part(base.dotted) in MARKERS)
        ]
        _, *order = method_resolution_order(COMPUTED_BASE, lines)
        for each in order:
            if isinstance(each, Outside):
                return each.dotted, each != order[-1]
            is_remade = each.class_decorators or each.metaclass or "__new__" in each.members
            if member in each.members or (is_remade and member == "__init__"):
                break
        return None

    def bases(self) -> list[Target]:
        """Of the class whose method this is."""
        owner = self.parent
        if not (owner and owner.parent and isinstance(owner.node, ast.ClassDef)):
            return []
        return [owner.parent.whole(dotted(unsubscripted(base)) or "?") for base in owner.node.bases]

    def whole(self, name: str) -> Target:
        return _joined(*self.split(name))

    def _sole_meaning(self, name: str) -> Target:
        history = self.block.rebindings(name)
        if not (self.node or history):
            return self.index.resolve(module_name(self.path) or "", name)
        bindings = [each for each in history if _counts(each)]
        if bindings and isinstance(first := bindings[0], Import) and first.condition.failure == "handled":
            # What its handlers bind stands in only where that import fails.
            fallbacks = [it for it in bindings[1:] if it.statement.outer is first.statement.outer]
            bindings = [it for it in bindings if not (first.condition.sure and it in fallbacks)]
        meanings = {self._bound_by(each) for each in bindings}
        return meanings.pop() if len(meanings) == 1 else None

    def _bound_by(self, binding: Binding) -> Target:
        if isinstance(binding, Import):
            if not binding.member:
                return self.index.module(binding.origin)
            return _joined(*_absolute(self.index, binding.target(package_of(self.path))))
        if isinstance(binding, Assignment):
            return self.whole(binding.alias) if binding.alias else None
        module = module_name(self.path) or ""
        return None if self.node else Definition(self.index, module, binding.name, self.path, (binding,))


@once_each
def frame_of(index: Index, path: str) -> Frame:
    return Frame(index, path)


def _counts(binding: Binding) -> bool:
    is_idle = isinstance(binding, Assignment) and (
        binding.value in _STAND_INS or binding.kind in ("declaration", "deletion")
    )
    return not is_idle and binding.condition.placement != "checker"


def _absolute(index: Index, name: str) -> tuple[Target, list[str]]:
    owner, _, last = name.rpartition(".")
    if index.modules.keys().isdisjoint(lineage(owner)):
        return Outside(name), []
    return _through_modules(index, index.module(owner), [last])


def _through_modules(index: Index, target: Target, rest: list[str]) -> tuple[Target, list[str]]:
    while rest and isinstance(target, OwnModule):
        space, name = index.namespace(target.dotted), f"{target.dotted}.{rest[0]}"
        if name in index.modules:
            target = OwnModule(name)
        elif space.is_shared and rest[0] not in space.summary.bound:
            return Outside(target.dotted), rest
        else:
            target = frame_of(index, space.path).meaning(rest[0]) if space.module.source else None
        rest = rest[1:]
    return target, rest


def _joined(target: Target, rest: list[str]) -> Target:
    if isinstance(target, Outside):
        return Outside(".".join([target.dotted, *rest]))
    return None if rest else target
