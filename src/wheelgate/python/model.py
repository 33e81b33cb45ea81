"""The one model of Python code: a block's bindings in order, each with its condition and its expression."""

import ast
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct

from wheelgate.python.conditions import Condition
from wheelgate.python.environments import Environments
from wheelgate.python.mentions import WordSearch
from wheelgate.python.nodes import DefinitionNode, FunctionNode, assignments_in, dotted, last_part, own_nodes
from wheelgate.python.outline import end_of_header, outline_of
from wheelgate.python.signatures import Decorator, Header, decorator_of, header_of
from wheelgate.python.source import Source, Statement
from wheelgate.wheel.modules import absolute

# Decorators whose function adds to an earlier one of the same name.
_ADDITIONS = frozenset({"setter", "getter", "deleter", "register", "expression", "comparator"})


class Binding(Struct, eq=False, dict=True):
    """What one statement does to one name."""

    name: str
    statement: Statement

    @property
    def condition(self) -> Condition:
        return self.statement.condition

    @property
    def line(self) -> int:
        return self.statement.line

    @property
    def key(self) -> object:
        """Equal keys mean an unchanged binding. Unequal ones may only be spelled differently."""
        return self.statement.text

    @property
    def header(self) -> Header | None:
        """None unless it plainly binds a function."""
        return None


class Import(Binding, eq=False):
    """`import module`, or `from module import member`. `module` keeps its leading dots.

    `name` is `*` for a star import, and empty for a call of `import_module`. `explicit` is `x as x`.
    """

    module: str
    member: str = ""
    is_renamed: bool = False
    explicit: bool = False
    is_lazy: bool = False

    @property
    def key(self) -> object:
        return self.module, self.member, self.is_renamed, self.explicit

    @property
    def origin(self) -> str:
        """The module that the name stands for, or is taken from. `import a.b` binds `a`."""
        return self.module if self.member or self.is_renamed else self.module.partition(".")[0]

    def source(self, package: str) -> str:
        """The absolute name of `module`, for a file in `package`."""
        return absolute(self.module, package)

    def target(self, package: str) -> str:
        return f"{self.source(package)}.{self.member}" if self.member else self.source(package)


class Assignment(Binding, eq=False):
    """A `declaration` is an annotation alone, and an `amendment` changes a value in place, as `append` does.

    A `by-product` is the likes of a loop variable. `alias` is the dotted name that is assigned, and `callee`
    the qualified one that is called. A `literal` cannot be called.
    """

    kind: Literal["value", "literal", "lambda", "declaration", "amendment", "by-product", "deletion"]
    alias: str | None = None
    callee: str | None = None

    @property
    def expression(self) -> ast.expr | None:
        """None unless this name has a value of its own in the statement."""
        match self.statement.parse():
            case ast.Assign(targets, value):
                pairs = (pair for each in targets for pair in assignments_in(each, value))
                return next((part for target, part in pairs if dotted(target) == self.name), None)
            case ast.AnnAssign(value=optional):
                return optional
            case ast.Expr(ast.NamedExpr(ast.Name(self.name), value)):
                return value
        return None

    @property
    def annotation(self) -> ast.expr | None:
        return getattr(self.statement.parse(), "annotation", None)

    @cached_property
    def header(self) -> Header | None:
        value = self.expression if self.kind == "lambda" else None
        return header_of(value, self.statement.source) if isinstance(value, ast.Lambda) else None


class Nested(Binding, eq=False):
    """A function or class. Its statement starts with its decorators, and its keyword is on `keyword_line`."""

    keyword_line: int
    # Qualified, so that nothing needs parsing to learn of an overload or a property.
    decorator_names: tuple[str, ...]
    read_body: "Callable[[Nested], Block]"

    @property
    def line(self) -> int:
        return self.keyword_line

    @cached_property
    def head(self) -> str:
        """Its text without the body, or all of it if the body cannot be told apart."""
        statement, starts = self.statement, self.statement.source.line_starts
        end = end_of_header(statement.source.text, starts[self.keyword_line])
        if end is None or end >= starts[statement.end_line + 1]:
            return statement.text
        return statement.source.text[starts[statement.line] : end]

    @cached_property
    def node(self) -> DefinitionNode | None:
        """Without its body. None if it does not parse."""
        text = self.head + " ..." * self.head.endswith(":")
        node = next(iter(self.statement.source.parse(text, self.statement.line)), None)
        return node if isinstance(node, DefinitionNode) else None

    @cached_property
    def decorators(self) -> tuple[Decorator, ...]:
        listed = self.node.decorator_list if self.decorator_names and self.node else ()
        return tuple(decorator_of(each, self.statement.source) for each in listed)

    @property
    def outline(self) -> str:
        """Its text, with the definitions inside it emptied."""
        text = self.statement.text
        return outline_of(text, text.index("\n", len(self.head) - 1) + 1)

    @cached_property
    def block(self) -> "Block":
        return self.read_body(self)


class Function(Nested, eq=False):
    @property
    def key(self) -> object:
        return self.head

    @cached_property
    def header(self) -> Header | None:
        return header_of(self.node, self.statement.source) if isinstance(self.node, FunctionNode) else None

    @property
    def body(self) -> list[ast.stmt]:
        node = self.statement.parse()
        return node.body if isinstance(node, FunctionNode) else []

    @property
    def returns_value(self) -> bool:
        return any(isinstance(node, ast.Return) and node.value for node in own_nodes(self.body))


class Class(Nested, eq=False):
    def parse(self) -> ast.stmt:
        """The class as a statement of its own, apart from those in its body."""
        return self.node or ast.Pass()

    @property
    def bases(self) -> list[ast.expr]:
        return self.node.bases if isinstance(self.node, ast.ClassDef) else []

    @property
    def keywords(self) -> list[ast.keyword]:
        return self.node.keywords if isinstance(self.node, ast.ClassDef) else []

    @property
    def metaclass(self) -> str | None:
        """`?` if it is computed."""
        given = next((each.value for each in self.keywords if each.arg == "metaclass"), None)
        return (self.statement.source.qualified(given) or "?") if given else None


# The bindings that a name may have at the end of a block, the one for current versions first.
Alternatives = tuple[Binding, ...]


class Block:
    """The body of a module, a class or a function.

    `statements` holds what it runs, in order, with branches flattened and definitions left whole.
    `refused` is where it raises or exits of its own accord before its end.
    """

    def __init__(
        self, source: Source, statements: list[Statement], bindings: list[Binding], refused: Environments = 0
    ) -> None:
        self.source = source
        self.statements = statements
        self.bindings = bindings
        self.refused = refused
        # What `except … as` binds, for the length of its clause.
        self.exception_names: set[str] = set()
        self.opening_string: Statement | None = None

    @property
    def docstring(self) -> str:
        body = [self.opening_string.parse()] if self.opening_string else []
        return ast.get_docstring(ast.Module(body, [])) or ""

    @cached_property
    def history(self) -> dict[str, list[Binding]]:
        history: dict[str, list[Binding]] = {}
        for binding in self.bindings:
            history.setdefault(binding.name, []).append(binding)
        return history

    @cached_property
    def nested(self) -> dict[Statement, Nested]:
        return {each.statement: each for each in self.bindings if isinstance(each, Nested)}

    @cached_property
    def imports_by_statement(self) -> dict[Statement, list[Import]]:
        found: dict[Statement, list[Import]] = {}
        for each in self.bindings:
            if isinstance(each, Import):
                found.setdefault(each.statement, []).append(each)
        return found

    def may_bind(self, name: str) -> bool:
        """Whether some run binds it, if only for a while or as `__main__`."""
        runs = (self._runs(each) or each.condition.placement == "main" for each in self.bindings_of(name))
        return name in self.exception_names or any(runs)

    def bindings_of(self, name: str) -> list[Binding]:
        """Its history without the amendments, which bind nothing."""
        return [each for each in self.history.get(name, ()) if getattr(each, "kind", "") != "amendment"]

    @cached_property
    def bound(self) -> dict[str, Alternatives]:
        """The names that running it leaves behind. A stub's are all that it declares."""
        found = ((name, self._alternatives(history)) for name, history in self.history.items())
        return {name: alternatives for name, alternatives in found if alternatives and name != "*"}

    @cached_property
    def declared(self) -> dict[str, Alternatives]:
        """The names that are only promised: by an annotation alone, or to a type checker."""
        declared: dict[str, Alternatives] = {}
        for each in self.bindings:
            if each.name != "*" and not self._runs(each) and each.condition.placement != "main":
                declared[each.name] = (*declared.get(each.name, ()), each)
        return declared

    def star_imports(self, *, promised: bool = False) -> list[Import]:
        if "*" not in self.history:
            return []
        stars = (each for each in self.history["*"] if each.condition.placement != "main")
        return [each for each in stars if isinstance(each, Import) and self._runs(each) != promised]

    def enclosing(self, line: int) -> Nested | None:
        """The definition of this block whose body or header holds the line."""
        position = bisect_right(self._definitions, line, key=lambda each: each.keyword_line + 1)
        around = self._definitions[position - 1] if position else None
        return around if around and line <= around.statement.end_line else None

    @cached_property
    def _definitions(self) -> list[Nested]:
        return sorted(self.nested.values(), key=lambda each: each.line)

    def search(self, name: str) -> Iterator["Statement | Class"]:
        """The statements that may use `name`, so that no other needs parsing. A class counts part by part."""
        for statement in self._words.find(name):
            if not isinstance(nested := self.nested.get(statement), Class):
                yield statement
                continue
            if name in nested.head:
                yield nested
            yield from nested.block.search(name)

    @cached_property
    def _words(self) -> WordSearch[Statement]:
        return WordSearch(self.statements, lambda each: each.text.encode(errors="replace"))

    def _runs(self, binding: Binding) -> bool:
        placement = binding.condition.placement
        is_promise = placement == "checker" or (type(binding) is Assignment and binding.kind == "declaration")
        return placement != "main" and (self.source.is_stub or not is_promise)

    def _alternatives(self, history: list[Binding]) -> Alternatives:
        kept: list[Binding] = []
        for binding in filter(self._runs, history):
            is_top = binding.condition.placement == "top"
            if kept and _leaves_as_it_is(binding):
                continue
            if isinstance(binding, Assignment) and binding.kind in ("deletion", "amendment"):
                # A name that may have been deleted is there by accident at best.
                kept = [binding] if binding.kind == "deletion" and not is_top else []
            elif is_top and not (kept and _is_overload(kept[-1])):
                kept = [binding]
            else:
                kept.append(binding)
        if len(kept) > 1:
            kept.sort(key=lambda each: each.condition.placement == "legacy")
        return tuple(kept)


def is_by_product(binding: Binding) -> bool:
    """Nobody relies on a name that only a loop binds, or only a branch for old versions."""
    is_incidental = isinstance(binding, Assignment) and binding.kind in ("by-product", "deletion")
    return is_incidental or binding.condition.placement in ("loop", "legacy")


def keys_of(alternatives: Alternatives | None) -> list[object]:
    return [(each.key, is_by_product(each)) for each in alternatives or ()]


def _is_overload(binding: Binding) -> bool:
    return isinstance(binding, Function) and "overload" in map(last_part, binding.decorator_names)


def _leaves_as_it_is(binding: Binding) -> bool:
    if isinstance(binding, Assignment):
        return binding.kind in ("amendment", "declaration") or binding.alias == binding.name
    return isinstance(binding, Function) and any(
        name.partition(".")[0] == binding.name and last_part(name) in _ADDITIONS
        for name in binding.decorator_names
    )
