from functools import partial

from tests.rules.cases.api_exports import native, top
from tests.rules.cases.api_names import module
from tests.rules.table import fires, quiet

broken, kept = partial(fires, "signature-changed"), partial(quiet, "signature-changed")

STRICT = {"rules": {"signature-changed": "error"}}
DATA = "@dataclass\nclass A:"
ATTRS = "import attr\n@attr.s\nclass A:"
MODEL = "from pydantic import BaseModel\nclass A(BaseModel):"
OVERLOADS = "@overload\ndef f(a): ...\n@overload\ndef f(a, b): ...\n"
GETTER, SETTER = ("@property", "def f(self): ..."), ("@f.setter", "def f(self, v): ...")
SEND = "async def send(): ...\n"
RECORD = "class _Record:\n    def __init__(self, *args, **kwargs): ...\nclass A(_Record):\n"
CLIENT = """
class Factory:
    def get(self): return self.request()
    def request(self): ...
class Client(Factory):
    async def request(self): ...
"""


def function(parameters, above="", body="..."):
    return module(f"{above}\ndef f({parameters}):\n    {body}\n")


def klass(*lines, head="class A:"):
    return module("\n    ".join([head, *lines]))


def breaks(old, new, says):
    return broken(f"({old}) to ({new})", function(old), function(new), "pkg.a.f", says=says)


def works(old, new, above="", body="..."):
    return kept(f"{above} ({old}) to ({new})", function(old, above, body), function(new, above))


def member_breaks(old, new, says, name="f"):
    return broken(f"{old} to {new}", klass(*old), klass(*new), f"pkg.a.A.{name}", says=says)


def fields_break(head, old, new, says):
    old, new = klass(*old, head=head), klass(*new, head=head)
    return broken(f"fields: {says}", old, new, "pkg.a.A.__init__", says=says)


def fields_work(head, old, new):
    return kept(f"fields: {old} to {new}", klass(*old, head=head), klass(*new, head=head))


def behind(init, parameters):
    return top(init, b="from ._a import f", _a=f"def f({parameters}): ...")


CASES = [
    breaks(
        "a, b, c, name, password",
        "a, b, c, password, name",
        "`f(…, name, password)` now binds `name` to `password`",
    ),
    breaks("a, c=1", "a, b=1, c=1", ("now binds `c` to `b`", "Old: `f(a, c=…)`", "New: `f(a, b=…, c=…)`")),
    breaks("a, b", "a", "`f(a, b)` now fails: it takes at most 1 positional argument"),
    breaks("a, *, b=1", "a", "`f(a, b=…)` now fails: there is no parameter `b`"),
    breaks("a", "b", "`f(a=…)` now fails"),
    breaks("a=1", "b=1, **options", "binds `a` to `b`"),
    breaks("a=1", "a", "`f()` now fails: `a` is required"),
    breaks("a, c", "a, b, c", "`b` is required"),
    breaks("a", "*, a", ("no positional arguments", "New: `f(*, a)`")),
    breaks("a", "a, /", ("`a` is positional-only", "New: `f(a, /)`")),
    breaks("*items", "", "`f(items[0])`"),
    breaks("**options", "", "`f(other=…)`"),
    breaks("*items", "first=1, *items", "binds `items[0]` to `first`"),
    breaks("a, _b=1, c=1", "a, c=1", "binds `_b` to `c`"),
    broken("turns async", module("def f(): ..."), module("async def f(): ..."), "pkg.a.f", says="awaited"),
    broken(
        "turns sync", module("async def f(): ..."), module("def f(): ..."), "pkg.a.f", says="`await f(…)`"
    ),
    broken(
        "a context manager turns async",
        module("@contextmanager\ndef f(): ..."),
        module("@asynccontextmanager\nasync def f(): ..."),
        "pkg.a.f",
        says="needs `async with`",
    ),
    broken("turns into a constant", function(""), module("f = 3"), "pkg.a.f", says="an attribute"),
    broken("turns into a class", function("a"), module("class f: ..."), "pkg.a.f"),
    broken("a lambda", module("f = lambda a: a"), module("f = lambda: 1"), "pkg.a.f"),
    member_breaks(["def f(self): ..."], ["@property", "def f(self): ..."], "it is a property"),
    member_breaks(["@cached_property", "def f(self): ..."], ["def f(self): ..."], "gives a function"),
    member_breaks(["f = property(g)"], ["def f(self): ..."], "it was a property"),
    member_breaks(["def f(self): ..."], ["def __init__(self):", "    self.f = 0"], "it is an attribute"),
    member_breaks(["def __init__(self):", "    self.f = 0"], ["def f(self): ..."], "it was an attribute"),
    member_breaks(["@staticmethod", "def f(a): ..."], ["def f(self, a): ..."], "needs an instance"),
    member_breaks(["pass"], ["def __init__(self, a): ..."], "`A()` now fails", "__init__"),
    member_breaks(["def __init__(self, a): ..."], ["pass"], "`A(a)` now fails", "__init__"),
    member_breaks(["def __new__(cls, a): ..."], ["def __new__(cls): ..."], "`A(a)`", "__new__"),
    member_breaks(["def __call__(self, a): ..."], ["def __call__(self, b): ..."], "a=…", "__call__"),
    fields_break(DATA, ["a: int", "b: int"], ["b: int", "a: int"], "binds `a` to `b`"),
    fields_break(DATA, ["a: int = field(default=1)"], ["a: int = field(repr=False)"], "`a` is required"),
    fields_break(DATA, ["a: int"], ["_: KW_ONLY", "a: int"], "New: `A(*, a)`"),
    fields_break(DATA, ["b: int"], ["b: int = field(kw_only=True)"], "New: `A(*, b)`"),
    fields_break(ATTRS, ["_a = attr.ib()"], ["_b = attr.ib()"], "no parameter `a`"),
    fields_break(MODEL, ["a: int = Field(1)"], ["a: int = Field(...)"], "New: `A(*, a, **data)`"),
    fields_break("import typing\nclass A(typing.NamedTuple):", ["a: int"], ["a: int", "b: int"], "`b` is"),
    broken(
        "a base's new field shifts those of an unchanged heir",
        top("", a=f"{DATA}\n    a: int = 1", b="from .a import A\n@dataclass\nclass B(A):\n    c: int = 1"),
        top(
            "",
            a=f"{DATA}\n    a: int = 1\n    b: int = 1",
            b="from .a import A\n@dataclass\nclass B(A):\n    c: int = 1",
        ),
        "pkg.b.B.__init__",
    ),
    broken(
        "an overload goes from a stub", native(OVERLOADS), native("def f(a): ..."), "pkg.f", says="`f(a, b)`"
    ),
    broken(
        "an overload goes from a vague implementation",
        function("*args", OVERLOADS),
        function("*args", "@overload\ndef f(a): ..."),
        "pkg.a.f",
    ),
    broken(
        "where it is defined",
        top("from .a import f", a="def f(a): ..."),
        top("from .a import f", a="def f(): ..."),
        "pkg.a.f",
        says="exported as `pkg.f`",
    ),
    broken("by its only public path", behind("", "a"), behind("", ""), "pkg.b.f"),
    broken("by its shortest path", behind("from .b import *", "a"), behind("from .b import *", ""), "pkg.f"),
    broken(
        "a re-export is pointed elsewhere",
        top("from .a import f", a="def f(a): ...", b="def f(): ..."),
        top("from .b import f", a="def f(a): ...", b="def f(): ..."),
        "pkg.f",
    ),
    broken(
        "inherited from a private base",
        module("class _B:\n    def f(self, a): ...\nclass A(_B): ...\nclass Another(_B): ..."),
        module("class _B:\n    def f(self): ...\nclass A(_B): ...\nclass Another(_B): ..."),
        "pkg.a.A.f",
    ),
    broken(
        "the most exported first",
        top("from .z import f", a="def g(a): ...", z="def f(a): ..."),
        top("from .z import f", a="def g(): ...", z="def f(): ..."),
        "pkg.z.f",
        "pkg.a.g",
    ),
    broken(
        "under the same decorator",
        function("a", "@log"),
        function("", "@log"),
        "pkg.a.f",
        severity="error",
        policy=STRICT,
    ),
    broken(
        "an old decorator is no shim", function("a", "@retry(a=1)"), function("", "@retry(a=1)"), "pkg.a.f"
    ),
    broken("under a new decorator", function("a"), function("db, a", "@with_db"), "pkg.a.f", policy=STRICT),
    broken("options are no longer passed on", function("**kw", body="g(**kw)"), function(""), "pkg.a.f"),
    works("a", "a, b=1, *rest, c=1, **options"),
    works("a=1, b: int = 2", "a=2, b: str = ''"),
    works("a, /", "b"),
    works("*, a, b", "b, a"),
    works("*args, **kwargs", "*items, **options"),
    works("a, *, b=1", "a, **options"),
    works("a, b", "*args, **kwargs"),
    works("a, __b, _c=1, *, _d=1", "a, b"),
    works("*args, **kwargs", "a, b=1, *, c", body="g(*args, **kwargs)"),
    works("a, **kwargs", "a, b=None", body="kwargs.get('b')"),
    works("a", "b, c", "@click.command()"),
    works("a", "b, c", "@cli.command('up')\n@timed"),
    works("a", "b, c", "@router.post('/up')"),
    works("a", "b, c", "@app.route('/up')"),
    works("a", "b, c", "@pytest.fixture"),
    works("a", "b, c", "@admin_command"),
    works("a=typer.Option(1)", "b=typer.Option(1)"),
    works("a", "b", "# Generated by a tool. Do not edit."),
    works("a, **kw", "a=None, **kw", body="g(**kw)"),
    kept("a keyword shim", function("a"), function("b=None, **kw", body="b = kw.pop('a', b)")),
    kept("a successor", function("a"), function("b=None, a=None", body="b = a")),
    kept("a positional shim", function("a, b=1"), function("a, *args, b=1", body="b = parse(args, b)")),
    broken("an unused *args is no shim", function("a, b=1"), function("a, *args, b=1"), "pkg.a.f"),
    broken(
        "a shim ends",
        function("a", "@delete_parameter('a')"),
        function(""),
        "pkg.a.f",
        severity="error",
        policy=STRICT,
    ),
    kept("a renaming decorator", function("a"), function("b", "@shim({'a': 'b'})")),
    kept("a deprecating decorator", function("a"), function("*, a", "@deprecate_positional_args")),
    kept(
        "it returned a coroutine",
        module(SEND + "def f(): return send()"),
        module(SEND + "async def f(): ..."),
    ),
    kept(
        "it returns a coroutine", module(SEND + "async def f(): ..."), module(SEND + "def f(): return send()")
    ),
    kept("an override made it a coroutine", module(CLIENT), module(CLIENT + "    async def get(self): ...")),
    broken(
        "it returned a coroutine only at times",
        module(SEND + "def f(a):\n    if a: return send()\n    return 1"),
        module(SEND + "async def f(a): ..."),
        "pkg.a.f",
    ),
    broken("it calls itself", module("def f(): return f()"), module("async def f(): ..."), "pkg.a.f"),
    broken(
        "awaited all along, with a new parameter",
        module(SEND + "def f(): return send()"),
        module(SEND + "async def f(a): ..."),
        "pkg.a.f",
        says="`a` is required",
    ),
    kept(
        "a constructor declared to type checkers",
        module(RECORD + "    name = ''"),
        module(RECORD + "    if TYPE_CHECKING:\n        def __init__(self, name): ..."),
    ),
    kept("still awaitable", module("async def f(): ..."), module("def f() -> Awaitable[int]: ...")),
    kept("now made by a call", function("a"), module("f = partial(g, 1)")),
    kept("overloads are merged", native(OVERLOADS), native("def f(a, b=...): ...")),
    kept("the implementation still takes it", function("a, b=1", OVERLOADS), function("a, b=1")),
    kept("its header is unreadable", function("a"), module("def f(a b): ...")),
    kept("private", module("def _f(a): ..."), module("def _f(): ...")),
    kept("the receiver", klass("def f(self, a): ..."), klass("@staticmethod", "def f(a): ...")),
    broken("a setter goes", klass(*GETTER, *SETTER), klass(*GETTER), "pkg.a.A.f", says="`A.f = …` now fails"),
    kept("a setter comes", klass(*GETTER), klass(*GETTER, *SETTER)),
    kept("a cached property can be set", klass(*GETTER, *SETTER), klass("@cached_property", GETTER[1])),
    kept("the class sets it", klass(*GETTER, *SETTER), klass(*GETTER, "def __setattr__(self, k, v): ...")),
    kept("a special method", klass("def __eq__(self, a): ..."), klass("def __eq__(self, b): ...")),
    kept(
        "attribute to property",
        klass("f = 1"),
        klass("@property", "def f(self): ...", "@f.setter", "def f(self, v): ..."),
    ),
    kept(
        "an unknown kind of property",
        klass("@property", "def f(self): ..."),
        klass("@lazy", "def f(self): ..."),
    ),
    kept(
        "__init__ to fields",
        klass("def __init__(self, a, b=1): ..."),
        klass("a: int", "b: int = 1", head=DATA),
    ),
    kept(
        "__init__ left to an outside base",
        klass("def __init__(self, a): ...", head="import other\nclass A(other.B):"),
        klass("pass", head="import other\nclass A(other.B):"),
    ),
    fields_work(DATA, ["a: int"], ["b: ClassVar[int]", "c: int = field(init=False)", "a: int", "d: int = 1"]),
    fields_work(ATTRS, ["a = attr.ib(1)"], ["a = attr.ib()", "@a.default", "def _a(self): ..."]),
    fields_work(MODEL, ["a: int", "b: int"], ["b: int", "c: Optional[int]", "d: int = Field(alias='a')"]),
]
