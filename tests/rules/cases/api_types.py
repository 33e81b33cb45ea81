from tests.rules.cases.api_exports import top
from tests.rules.cases.api_names import module
from tests.rules.table import fires, quiet

TYPES = """
import collections.abc, enum, other, typing as t
from pathlib import Path
from typing import *
from typing import Any, Iterable, List, Literal, Optional, Protocol, Sequence, TypeVar, Union
if t.TYPE_CHECKING:
    from ._b import Hidden
T = TypeVar("T")
Number = Union[int, float]
Tree = Union[int, List["Tree"]]
class Base: ...
class Heir(Base): ...
class Shaped(Protocol): ...
class Colour(str, enum.Enum): ...
"""
ERRORS = "class Usage(Exception): ...\nclass Narrow(Usage): ...\nclass _Own(Exception): ...\n"
ERRORS += "import other, typing, collections.abc as abc\n"


def typed(line):
    return top("", a=f"{TYPES}{line}", _b="class Hidden: ...")


def row(rule, template, old, new, subject=None, says=()):
    sides = (f"{template}: {old} to {new}", typed(template.format(old)), typed(template.format(new)))
    return fires(rule, *sides, subject, says=says) if subject else quiet(rule, *sides)


def takes(old, new, subject=None, says=()):
    return row("type-changed", "def f(a: {}): ...", old, new, subject, says)


def returns(old, new, subject=None, says=()):
    return row("type-changed", "def f() -> {}: ...", old, new, subject, says)


def defaults(old, new, subject=None, says=()):
    return row("default-changed", "def f(a, *, b={}): ...", old, new, subject, says)


def based(old, new, *subjects, says=(), after=""):
    sides = (
        f"{old} to {new} {after}",
        *(module(f"{ERRORS}class A({each}): ...\n{after}") for each in (old, new)),
    )
    return fires("base-removed", *sides, *subjects, says=says) if subjects else quiet("base-removed", *sides)


F, A = "pkg.a.f", "pkg.a.A"
FIELD = "@dataclass\nclass A:\n    x: {}"

CASES = [
    based("Usage", "Exception", A, says="no longer descends from `pkg.a.Usage`."),
    based("Usage, ValueError", "Usage", A, says="`ValueError`"),
    based("KeyError", "LookupError", A),
    based("dict", "", A),
    based("typing.NamedTuple", "", A, says="from `tuple`"),
    based("other.Model", "", A, says="`other.Model`"),
    based("Usage", "Exception", A, after="class B(A):\n    def f(self, **kw): ..."),
    based("Usage", "Narrow"),
    based("PendingDeprecationWarning", "DeprecationWarning"),
    based(
        "Usage",
        "Exception",
        after="class _M(type):\n    def __instancecheck__(c, x): ...\nclass Usage(metaclass=_M): ...",
    ),
    based("Exception", "Usage"),
    based("LookupError", "KeyError"),
    based("IOError", "OSError"),
    based("_Own", "Exception"),
    based("abc.Mapping", "dict"),
    based("abc.Iterable", ""),
    based("abc.Mapping", "", after="abc.Mapping.register(A)"),
    based("ValueError", "other.Error"),
    based("Usage", "make()"),
    quiet(
        "base-removed",
        "the base moved",
        top("", a="class B: ...\nclass A(B): ..."),
        top("", a="from .b import B\nclass A(B): ...", b="class B: ..."),
    ),
    fires(
        "base-removed",
        "an exported base in a private module",
        top("from ._a import A, B", _a="class B: ...\nclass A(B): ..."),
        top("from ._a import A, B", _a="class B: ...\nclass A: ..."),
        "pkg.A",
    ),
    returns("bytes", "str", F, "`pkg.a.f` now returns `str`, not `bytes`."),
    returns("str", "Optional[str]", F),
    returns("Heir", "Base", F),
    returns("List[str]", "list[int]", F),
    returns("'Hidden'", "Base", F),
    returns("str", "Colour"),
    returns("t.Generator[str, None, None]", "Iterable[str]"),
    returns("Iterable[str]", "Iterable[int]", F),
    returns("Optional[str]", "str"),
    returns("Base", "'Heir'"),
    returns("None", "int"),
    returns("Iterable[str]", "list[str]"),
    returns("Iterable[str]", "Base"),
    returns("Base", "t.Self"),
    returns("str", "t.Text"),
    returns("str", "other.Name"),
    takes("Union[int, str]", "int", F, "takes `a` as `int`, not `Union[int, str]`"),
    takes("Optional[other.Client]", "other.Client", F),
    takes("Sequence[str]", "list[str]", F),
    takes("Number", "int", F),
    takes("dict", "Base", F),
    takes("Literal['a', 'b']", "Literal['a']", F),
    takes("Optional[int]", "int | None"),
    takes("Optional[int] = None", "int = None"),
    takes("Optional[T]", "T"),
    takes("Union[float, int]", "Number"),
    takes("int", "float"),
    takes("int", "t.Annotated[int, 'x']"),
    takes("str", "Union[str, Path]"),
    takes("str", "Literal['a']"),
    takes("List[str]", "collections.abc.Sequence[str]"),
    takes("Base", "Shaped"),
    takes("Any", "int"),
    takes("int", "Tree"),
    takes("int", "'not valid ['"),
    row("type-changed", FIELD, "int | str", "int", "pkg.a.A.x", "The field"),
    row("type-changed", "class A:\n    @property\n    def x(self) -> {}: ...", "int", "str", "pkg.a.A.x"),
    defaults("True", "False", F, "now defaults `b` to `False`, not `True`."),
    defaults("None", "(1, -2)", F),
    defaults("'x'", '"x"'),
    defaults("1", "1.0"),
    defaults("[]", "()"),
    defaults("10", "LIMIT"),
    defaults("...", "1"),
    row("default-changed", FIELD, "int = 1", "int = field(default=2)", "pkg.a.A.x"),
    row("default-changed", "class A:\n    def __init__(self, a={}): ...", "1", "2", "pkg.a.A.__init__"),
    row("default-changed", "class A:\n    x: int = {}", "1", "2"),
]
