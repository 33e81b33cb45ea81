"""What a summary holds. Everything here is frozen, since all the wheels that ship a file share its summary."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct, field

from wheelgate.globs import matches_any
from wheelgate.python.nodes import Aliases, last_part
from wheelgate.python.summary.conditions import Condition
from wheelgate.python.summary.signatures import Decorator, Header, KeywordUse
from wheelgate.python.versions.environments import Environments
from wheelgate.python.versions.forms import Form
from wheelgate.wheel.contents import UnreadableError
from wheelgate.wheel.modules import absolute

# Stands for an attribute whose name is computed.
ANY_NAME = "*"
_QUOTED_NAME = re.compile(r"\0(?:[\w.]*[.:])?(\w++)(?=\0)")


class Uses(Struct, frozen=True, gc=False):
    """What some code mentions, function bodies included. Docstrings and comments do not count."""

    # Variables, attributes, keywords and imported names.
    names: tuple[str, ...] = ()
    # The last part of the name of each thing that is called.
    calls: tuple[str, ...] = ()
    decorators: tuple[str, ...] = ()
    # Its string literals, with a null character on both sides of each.
    strings: str = ""

    @property
    def words(self) -> set[str]:
        return {*self.names, *self.strings.split("\0")}

    @property
    def text(self) -> str:
        """Its names and strings, for a pattern to search."""
        return " ".join([*self.names, self.strings])


class Statement(Struct, frozen=True, eq=False, gc=False):
    """A place in a file, and when it runs.

    A `block` is a definition or a compound statement. An `expression` is what a compound statement
    evaluates before its body, such as the test of an `if`. `outer` is the outermost block around it.
    """

    condition: Condition
    kind: Literal["simple", "expression", "block"]
    line: int
    column: int = 0
    end_line: int = 0
    end_column: int = 0
    outer: "Statement | None" = None
    # For a class, only those of its header.
    uses: Uses = Uses()
    # What it calls, if it is a call whose result is not used. `?` if that is computed.
    callee: str = ""


class Binding(Struct, frozen=True, eq=False, gc=False):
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
    def header(self) -> Header | None:
        """None unless it plainly binds a function."""
        return None


class Import(Binding, frozen=True, eq=False):
    """`import module`, or `from module import member`. `module` keeps its leading dots.

    `name` is `*` for a star import, and empty for a call of `import_module`. `explicit` is `x as x`.
    """

    module: str
    member: str = ""
    is_renamed: bool = False
    explicit: bool = False
    is_lazy: bool = False

    @property
    def origin(self) -> str:
        """The module that the name stands for, or is taken from. `import a.b` binds `a`."""
        return self.module if self.member or self.is_renamed else self.module.partition(".")[0]

    def source(self, package: str) -> str:
        """The absolute name of `module`, for a file in `package`."""
        return absolute(self.module, package)

    def target(self, package: str) -> str:
        return f"{self.source(package)}.{self.member}" if self.member else self.source(package)

    def bound_to(self, package: str) -> str:
        """The dotted name of what its own name stands for."""
        return self.target(package) if self.member else self.origin


class Assignment(Binding, frozen=True, eq=False):
    """A `declaration` is an annotation alone, and an `amendment` changes a value in place, as `append` does.

    A `by-product` is the likes of a loop variable, and a `literal` cannot be called. `alias` is the dotted name
    that is assigned, and `callee` the qualified one that is called. `value` and `annotation` are expressions.
    """

    kind: Literal["value", "literal", "declaration", "amendment", "by-product", "deletion"]
    alias: str | None = None
    callee: str | None = None
    value: str = ""
    annotation: str = ""
    header: Header | None = None


class InstanceAttribute(NamedTuple):
    """`line` is where a method first sets it on `self`, and 0 if it is only set in other ways."""

    line: int
    # Its value plainly cannot be called.
    is_data: bool


class Nested(Binding, frozen=True, eq=False):
    """A function or class. Its statement starts with its decorators, and its keyword is on `keyword_line`."""

    keyword_line: int
    body_start: tuple[int, int]
    decorators: tuple[Decorator, ...]
    # As the file's imports qualify them.
    decorator_names: tuple[str, ...]
    # Its docstring, if that speaks of deprecation.
    notice: str

    @property
    def line(self) -> int:
        return self.keyword_line


class Function(Nested, frozen=True, eq=False):
    header: Header
    # None unless it takes `**kwargs`.
    keywords: KeywordUse | None
    # It writes to a frame's globals, such as its caller's.
    writes_to_frame: bool


class Class(Nested, frozen=True, eq=False):
    """`bases` are dotted names without their subscripts, or else whole expressions."""

    bases: tuple[str, ...]
    # `?` if it is computed.
    metaclass: str
    flags: dict[str, bool]
    block: "Block"
    # What its own body binds, declares, or lists in `__slots__`.
    members: "dict[str, Alternatives]"
    # What its methods set on `self` or `cls`, perhaps with ANY_NAME.
    attributes: dict[str, InstanceAttribute]


# The bindings that a name may have at the end of a block, the one for current versions first.
Alternatives = tuple[Binding, ...]


class Filler(NamedTuple):
    """`means` is worded for a reader. `callee` is the qualified function that is given `__name__`, if any."""

    means: str
    callee: str


class Block(Struct, frozen=True, eq=False, dict=True):
    """The body of a module or a class."""

    # What it runs, in order, with branches flattened and definitions left whole.
    statements: tuple[Statement, ...] = ()
    bindings: tuple[Binding, ...] = ()
    # The names that running it leaves behind. A stub's are all that it declares.
    bound: dict[str, Alternatives] = {}
    # The names that are only promised: by an annotation alone, or to a type checker.
    declared: dict[str, Alternatives] = {}
    # How its own statements may bind further names in it.
    fillers: tuple[Filler, ...] = ()

    @cached_property
    def history(self) -> dict[str, list[Binding]]:
        history: dict[str, list[Binding]] = {}
        for binding in self.bindings:
            history.setdefault(binding.name, []).append(binding)
        return history

    @cached_property
    def nested(self) -> dict[Statement, Nested]:
        return {binding.statement: binding for binding in self.bindings if isinstance(binding, Nested)}

    def rebindings(self, name: str) -> list[Binding]:
        """The name's history, without the changes in place."""
        return [each for each in self.history.get(name, ()) if getattr(each, "kind", "") != "amendment"]

    def all_statements(self) -> Iterator[Statement]:
        """Its own, and those in its classes."""
        for statement in self.statements:
            yield statement
            if isinstance(nested := self.nested.get(statement), Class):
                yield from nested.block.all_statements()

    def using(self, name: str) -> Iterator[Statement]:
        return (statement for statement in self.all_statements() if name in statement.uses.names)


class AttributeRead(NamedTuple):
    """A dotted name that loading is `sure` to take from an imported one, with nothing to catch its absence."""

    chain: tuple[str, ...]
    line: int
    condition: Condition


UseKind = Literal["import", "attribute", "builtin", "subscript", "keyword", "union"]


class StandardUse(NamedTuple):
    """Something that loading does with the standard library or the language, and that some Python may lack."""

    kind: UseKind
    name: str
    # The keyword that is passed, or the member that is imported.
    detail: str
    condition: Condition
    statement: Statement
    line: int


class UnboundUse(NamedTuple):
    """A use of a global that the module never binds, or only later, with nothing to catch the `NameError`."""

    name: str
    line: int
    condition: Condition
    on_load: bool
    is_early: bool = False


class LazyModules(Struct, frozen=True, eq=False):
    """The globs in `__lazy_modules__`, the lines that it can defer, and where loading first uses each name."""

    patterns: tuple[str, ...]
    lines: frozenset[int]
    first_uses: dict[str, Statement]

    def lists(self, module: str) -> bool:
        return matches_any(module, self.patterns)


class Summary(Block, frozen=True, eq=False):
    """One file. That of a file which cannot be read holds nothing but the `error`."""

    error: UnreadableError | None = None
    size: int = 0
    aliases: Aliases = field(default_factory=Aliases)
    uses: Uses = Uses()
    notice: str = ""
    # The first use of whatever syntax needs the newest Python.
    syntax: Form | None = None
    # Where it raises or exits of its own accord before its end.
    refused: Environments = 0
    # By line, the outcome of each test on load that is the same on every Python and system.
    constant_tests: dict[int, bool] = {}

    # Those that run on load, in class bodies too.
    imports: tuple[Import, ...] = ()
    # Those in functions, `lazy` ones, and calls of `import_module`.
    deferred_imports: tuple[Import, ...] = ()
    lazy_modules: LazyModules | None = None
    stars: tuple[Import, ...] = ()
    # The star imports that only a type checker sees.
    promised_stars: tuple[Import, ...] = ()
    # `__all__`, if it is one display of strings.
    listing: tuple[str, ...] | None = None
    # A comment tells linters that unused imports are meant.
    excuses_imports: bool = False

    attribute_reads: tuple[AttributeRead, ...] = ()
    standard_uses: tuple[StandardUse, ...] = ()
    unbound_uses: tuple[UnboundUse, ...] = ()
    # How often code outside import statements names each global, up to 2.
    name_counts: dict[str, int] = {}
    # The dotted names in the annotations and decorators of its definitions and variables.
    header_names: frozenset[str] = frozenset()

    # Each `owner.name` that is set outside its owner, by the last part of the owner's name.
    attributes_set: frozenset[tuple[str, str]] = frozenset()
    declared_global: frozenset[str] = frozenset()
    # The globals that code other than their own bindings changes.
    changed_later: frozenset[str] = frozenset()
    # How any of its code gets hold of its namespace, other than to read it. Worded for a reader.
    namespace_writer: str | None = None
    # The modules that it deletes from `sys.modules`.
    unloads: frozenset[str] = frozenset()
    # It may write to `sys.modules` or `sys.meta_path`.
    may_register_modules: bool = False
    edits_search_path: bool = False
    # Its submodules may lie in other folders too.
    extends_path: bool = False

    @property
    def all_imports(self) -> tuple[Import, ...]:
        return self.imports + self.deferred_imports

    @cached_property
    def quoted(self) -> frozenset[str]:
        """The words that fill a string, or end one after a dot or colon, as the keys of a lazy table do."""
        return frozenset(_QUOTED_NAME.findall(self.uses.strings))

    def times_named(self, name: str) -> int:
        """For one of its globals, up to 2. Import statements do not count, and strings do."""
        count = self.name_counts.get(name, 0)
        return count if count > 1 else count + (name in self.quoted)


def is_by_product(binding: Binding) -> bool:
    """Nobody relies on a name that only a loop binds, or only a branch for old versions."""
    is_incidental = isinstance(binding, Assignment) and binding.kind in ("by-product", "deletion")
    return is_incidental or binding.statement.condition.placement in ("loop", "legacy")


def is_decorated(binding: Binding, name: str) -> bool:
    return isinstance(binding, Nested) and name in map(last_part, binding.decorator_names)
