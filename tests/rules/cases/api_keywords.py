"""`signature-changed` beyond the header: `**kwargs`, overrides, records, and what is only a notice."""

from tests.rules.cases.api_names import KEYS, POINT, module
from tests.rules.cases.api_signatures import MODEL, STRICT, broken, function, kept, klass

USES = function("a, b=1", body="return a + b")
PICKS = function("a, **kw", body="return kw.pop('b', 1)")
HEAT = "def heat(self, a{}): ..."
LABELS = (
    "from typing import Annotated\nfrom pydantic import Field\nLabels = Annotated[dict, Check(), Field({})]"
)


def forwards(inner, call="_g(a, **kw)"):
    return function("a, **kw", inner, f"return {call}")


def boils(parameters, call):
    return klass(HEAT.format(parameters), f"def boil(self): {call}")


def labelled(arguments, *fields):
    return klass("a: int", *fields, head=f"from ._f import Labels\n{MODEL}") | {
        "pkg/_f.py": LABELS.format(arguments)
    }


def notice(title, old, new, subject, says):
    return broken(title, old, new, subject, severity="notice", says=says)


CASES = [
    broken(
        "a keyword is swallowed",
        USES,
        function("a, *args, **kw", body="return a"),
        "pkg.a.f",
        says="`f(b=…)` now has no effect",
    ),
    broken(
        "a keyword is no longer popped",
        PICKS,
        function("a, **kw", body="return kw.get('c')"),
        "pkg.a.f",
        says="no effect",
    ),
    broken(
        "the rest is rejected",
        PICKS,
        function("a, **kw", body="if kw: raise TypeError(kw)"),
        "pkg.a.f",
        says="it takes no `b`",
    ),
    broken(
        "a popped keyword is not spelled out", PICKS, function("a, *, c=1"), "pkg.a.f", says="it takes no `b`"
    ),
    broken(
        "forwarded to a refusal",
        PICKS,
        forwards("def _g(a): ..."),
        "pkg.a.f",
        says="`_g`, to which it is passed on, takes no `b`",
    ),
    broken("a private callee lost it", forwards("def _g(a, b=1): b"), forwards("def _g(a): ..."), "pkg.a.f"),
    broken(
        "a public callee speaks for itself",
        forwards("def g(a, b=1): b", "g(a, **kw)"),
        forwards("def g(a): ...", "g(a, **kw)"),
        "pkg.a.g",
    ),
    broken(
        "forwarded to a base",
        module("class B:\n    def __init__(self): ...\nclass A(B):\n    def __init__(self, *, b): b"),
        module(
            "class B:\n    def __init__(self): ...\n"
            "class A(B):\n    def __init__(self, **kw): super().__init__(**kw)"
        ),
        "pkg.a.A.__init__",
        says="`B.__init__`",
    ),
    broken(
        "a method no longer pops",
        klass("def f(self, **kw): kw['b']"),
        klass("def f(self, **kw): 1"),
        "pkg.a.A.f",
    ),
    kept(
        "a framework supplies the keywords",
        *(function(f"{each}, **kw", "@click.command()", each) for each in "ab"),
    ),
    broken(
        "no longer kept from an outside call",
        function("**kw", body="g(kw.pop('b'), **kw)"),
        function("**kw", body="g(**kw)"),
        "pkg.a.f",
        says="may now fail",
        policy=STRICT,
    ),
    kept(
        "it was passed on anyway",
        function("**kw", body="g(b=kw.pop('b'), **kw)"),
        function("**kw", body="g(**kw)"),
    ),
    kept(
        "it was only looked at",
        function("**kw", body="g(kw.get('b'), **kw)"),
        function("**kw", body="g(**kw)"),
    ),
    kept("a popped keyword is spelled out", PICKS, function("a, *, b=1")),
    kept("popped by the callee", PICKS, forwards("def _g(a, **kw): return kw['b']")),
    kept("taken by the callee", PICKS, forwards("def _g(a, b=1): ...")),
    kept("forwarded out of the wheel", PICKS, forwards("from other import _g")),
    kept("forwarded to a decorated function", PICKS, forwards("@magic\ndef _g(a): ...")),
    kept("forwarded to an argument", PICKS, forwards("def a(): ...", "a(**kw)")),
    kept("forwarded in a circle", PICKS, forwards("", "f(a, **kw)")),
    kept("kwargs is kept", PICKS, function("a, **kw", body="return dict(kw)")),
    kept("the wrapper gave it itself", forwards("def _g(a): a"), forwards("def _g(c): c")),
    kept(
        "forwarded by a mixin",
        klass("def __init__(self, *, b): b"),
        klass("def __init__(self, **kw): super().__init__(**kw)"),
    ),
    notice(
        "a new keyword for overrides",
        boils("", "self.heat(1)"),
        boils(", b=0", "self.heat(1, b=2)"),
        "pkg.a.A.heat",
        "passes `b`",
    ),
    notice(
        "a new position for overrides",
        boils("", "self.heat(1)"),
        boils(", b=0", "self.heat(1, 2)"),
        "pkg.a.A.heat",
        "passes `b`",
    ),
    kept("a new parameter that is not passed", boils("", "self.heat(1)"), boils(", b=0", "self.heat(1)")),
    kept("overrides take any keyword", boils(", **kw", "1"), boils(", *, b=0, **kw", "self.heat(1, b=2)")),
    kept(
        "keyword-only is no receiver",
        klass("def f(*, a, b): ..."),
        klass("@staticmethod", "def f(*, a, b): ..."),
    ),
    kept("no longer marked static", klass("@staticmethod", "def f(*, a): ..."), klass("def f(*, a): ...")),
    kept("only marked static", klass("def f(a, b): ..."), klass("@staticmethod", "def f(a, b): ...")),
    notice(
        "it only raised",
        function("a", body="raise NotImplementedError('x')"),
        function("a, b"),
        "pkg.a.f",
        "only raised",
    ),
    notice(
        "the argument only raised",
        function("a=None", body="if a is not None: raise NotImplementedError"),
        function(""),
        "pkg.a.f",
        "only raised",
    ),
    broken(
        "an abstract method",
        function("a", "@abstractmethod", "raise NotImplementedError"),
        function("a, b"),
        "pkg.a.f",
    ),
    notice(
        "an unused parameter gains an underscore", function("a, b"), function("a, _b"), "pkg.a.f", "unused"
    ),
    broken("a used parameter gains an underscore", USES, function("a, _b=1"), "pkg.a.f"),
    broken("an underscore, and more", function("a, b"), function("a, _b, c"), "pkg.a.f"),
    notice(
        "left out of __all__",
        function("a", "__all__ = []"),
        function("", "__all__ = []"),
        "pkg.a.f",
        "leaves `f` out",
    ),
    kept("a default in an imported alias", labelled("default=1"), labelled("default=1", "b: Labels")),
    broken(
        "an alias without a default",
        labelled("title='x'"),
        labelled("title='x'", "b: Labels"),
        "pkg.a.A.__init__",
    ),
    kept("Optional is respelled", klass("a: Optional[int]", head=MODEL), klass("a: int | None", head=MODEL)),
    broken(
        "namedtuple() gains a field",
        module(POINT + "'x y')"),
        module(POINT + "'x z y')"),
        "pkg.a.A.__init__",
        says="`z`",
    ),
    notice(
        "namedtuple() gains an optional field",
        module(POINT + "'x')"),
        module(POINT + "'x y', defaults=[0])"),
        "pkg.a.A.__init__",
        "2 fields, not 1",
    ),
    kept(
        "namedtuple() becomes a class",
        module(POINT + "'x')"),
        klass("x: int", head="import typing\nclass A(typing.NamedTuple):"),
    ),
    kept(
        "a tuple's own __new__",
        *(
            klass(
                "def __new__(cls): ...",
                head=f"import collections as c\nclass A(c.namedtuple('A', '{each}')):",
            )
            for each in ("x y", "y x")
        ),
    ),
    broken(
        "a TypedDict needs a key",
        module(KEYS + "'x': int})"),
        module(KEYS + "'x': int, 'y': int})"),
        "pkg.a.A.__init__",
        says="needs the key `y`",
    ),
    kept(
        "a TypedDict may have a key",
        module(KEYS + "'x': int})"),
        module(KEYS + "'x': int, 'y': NotRequired[int]})"),
    ),
    kept(
        "a TypedDict is not total",
        *(
            klass(each, head="import typing\nclass A(typing.TypedDict, total=False):")
            for each in ("x: int", "y: int")
        ),
    ),
]
