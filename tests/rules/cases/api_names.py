from functools import partial

from tests.rules.cases.api_exports import F, G, top
from tests.rules.table import fires, quiet

gone, kept = partial(fires, "name-removed"), partial(quiet, "name-removed")

RUN = "    def run(self): ...\n"
EMPTY = "class A: ...\n"
STRICT = {"rules": {"name-removed": "error"}}
THREAD = "import threading\nclass A(threading.Thread):"
POINT = "from collections import namedtuple\nA = namedtuple('A', "
KEYS = "from typing import TypedDict\nA = TypedDict('A', {"
REVISION = "revision = 'a'\ndown_revision = None\n"


def module(source):
    return top("", a=source)


def sets(statement, head="class A:", after=""):
    return module(f"{head}\n    def __init__(self, x):\n        {statement}\n{after}")


def subpackage(source):
    return top("", other=G) | {"pkg/sub/__init__.py": source, "pkg/sub/a.py": F}


def heirs(base_module, body):
    return top(
        "",
        **{base_module: f"class Base:\n{body}"},
        a=f"from .{base_module} import Base\nclass A(Base): ...\nclass B(A): ...",
        c=f"from pkg import {base_module}\nclass C({base_module}.Base): ...\nclass D(C):\n{RUN}",
    )


def loses_member(title, body, name, head="class A:", **expected):
    return gone(title, module(f"{head}\n{body}"), module(f"{head} ..."), f"pkg.a.A.{name}", **expected)


def may_lose_member(title, body, head="class A:"):
    return kept(title, module(f"{head}\n{body}"), module(f"{head} ..."))


def perhaps_supplied(head, body=" ..."):
    before, after = module(f"{head}\n{RUN}"), module(head + body)
    return gone(head + body, before, after, "pkg.a.A.run", says="may still come", policy=STRICT)


CASES = [
    kept(
        "a test that a public module passes on",
        *(
            {
                "pkg/testing/suite/__init__.py": "from .test_a import *",
                "pkg/testing/suite/test_a.py": f"def test(): ...\n{text}",
            }
            for text in ("class A:\n" + RUN, EMPTY)
        ),
    ),
    kept(
        "a generated name that a plain module passes on, and that may still be there",
        *(
            {"pkg/api.py": "from .api_pb2 import *", "pkg/api_pb2.py": text}
            for text in ("Job = make('Job')", "build(globals())")
        ),
    ),
    gone("a function", module(F), module(""), "pkg.a.f"),
    gone("a constant", module("LIMIT: int = 1"), module(""), "pkg.a.LIMIT", says="constant"),
    gone("a class, without its members", module(f"class A:\n{RUN}"), module(""), "pkg.a.A", says="class"),
    gone(
        "left out of the top level's __all__",
        top("__all__ = []\n" + F),
        top("__all__ = []"),
        "pkg.f",
        severity="notice",
    ),
    gone(
        "in a class left out of __all__",
        module(f"__all__ = []\nclass A:\n{RUN}"),
        module("__all__ = []\n" + EMPTY),
        "pkg.a.A.run",
        severity="notice",
        says="`pkg.a.__all__` leaves `A` out",
    ),
    gone(
        "left out of __all__, but exported elsewhere",
        top("from .a import A", a=f"__all__ = []\nclass A:\n{RUN}"),
        top("from .a import A", a="__all__ = []\n" + EMPTY),
        "pkg.a.A.run",
    ),
    gone(
        "__all__ is filled by a decorator",
        module("__all__ = []\n@export\n" + F),
        module("__all__ = []"),
        "pkg.a.f",
    ),
    gone(
        "a namesake is no move",
        top("", a="class A:\n    host = port = 1", b=""),
        top("", a="", b="class A:\n    colour = 2"),
        "pkg.a.A",
        says="is gone. It",
    ),
    gone(
        "an edited class moved",
        top("", a="class A:\n    host = port = 1", b=""),
        top("", a="", b="class A:\n    host = port = user = 2"),
        "pkg.a.A",
        says="moved to `pkg.b.A`",
    ),
    gone("an attribute on self", sets("self.x = x"), sets("self.y = x"), "pkg.a.A.x", says="The attribute"),
    gone("an attribute on self, unpacked", sets("(self.x,\n self.y) = x"), sets("self.y = x"), "pkg.a.A.x"),
    gone("an attribute on self, made private", sets("self.x: int = 1"), sets("self._x = 1"), "pkg.a.A.x"),
    gone("a slot", sets("self.x = 1", "class A:\n    __slots__ = ('x',)"), sets("pass"), "pkg.a.A.x"),
    gone(
        "an attribute of a private base",
        sets("self.x = 1", "class _B:", "class A(_B): ..."),
        sets("pass", "class _B:", "class A(_B): ..."),
        "pkg.a.A.x",
    ),
    gone(
        "a setting for an outside base",
        sets("self.x = 1", THREAD),
        sets("pass", THREAD),
        "pkg.a.A.x",
        severity="notice",
    ),
    gone(
        "pickling supplies no attribute",
        sets("self.x = 1"),
        sets("log('x')", after="    def __setstate__(self, state):\n        self.__dict__.update(state)"),
        "pkg.a.A.x",
    ),
    kept(
        "attributes are now set from a list",
        sets("self.x = 1"),
        sets("for name in ['x']: setattr(self, name, 1)"),
    ),
    kept("a private attribute on self", sets("self._x = 1"), sets("pass")),
    kept(
        "now set in another method",
        sets("self.x = 1"),
        sets("pass", after="    def reset(self):\n        self.x = 2"),
    ),
    kept(
        "an attribute is now a property",
        sets("self.x = 1"),
        sets("pass", after="    @property\n    def x(self): ..."),
    ),
    kept("now set by a base", sets("self.x = 1"), sets("self.x = 1", "class B:", "class A(B): ...")),
    kept("an attribute of something else", sets("x.y = self.z"), sets("pass")),
    gone("a field of namedtuple()", module(POINT + "'x, y')"), module(POINT + "['x'])"), "pkg.a.A.y"),
    gone(
        "a field of a namedtuple() base",
        module("import typing\nclass A(typing.NamedTuple('A', [('x', int), ('y', int)])): ..."),
        module("import typing\nclass A(typing.NamedTuple):\n    x: int"),
        "pkg.a.A.y",
    ),
    kept("computed fields", module(POINT + "'x y')"), module(POINT + "other.FIELDS)")),
    loses_member("an attrs field", "    x = attr.ib()", "x", "import attr\n@attr.s\nclass A:"),
    gone(
        "a key of TypedDict()",
        module(KEYS + "'x': int, 'y': int})"),
        module(KEYS + "'x': int})"),
        "pkg.a.A.y",
    ),
    gone("__version__", top("__version__ = '1'"), top(""), "pkg.__version__"),
    gone("a subpackage's re-export", subpackage("from .a import f\nf()"), subpackage(""), "pkg.sub.f"),
    gone("a facade's re-export", top("", a="from .b import f", b=F), top("", a="", b=F), "pkg.a.f"),
    gone(
        "a marked re-export",
        top("", a="from .b import f  # noqa: F401\n" + G, b=F),
        top("", a=G, b=F),
        "pkg.a.f",
    ),
    gone("raised by policy", module(F), module(""), "pkg.a.f", severity="error", policy=STRICT),
    gone(
        "private but included",
        module("class A:\n    def _hook(self): ..."),
        module(EMPTY),
        "pkg.a.A._hook",
        policy={"public": {"include": ["pkg.a.A._hook"]}},
    ),
    gone(
        "generated but included",
        top("", a_pb2=F),
        top("", a_pb2=""),
        "pkg.a_pb2.f",
        policy={"public": {"include": ["pkg.a_pb2"]}},
    ),
    gone("a generator is not generated", module(f"{F}MARK = '# @generated'"), module("MARK = 1"), "pkg.a.f"),
    loses_member("a method", RUN, "run", says="method"),
    loses_member("a property", "    @property\n" + RUN, "run", says="property"),
    loses_member("a special method", "    def __enter__(self): ...", "__enter__"),
    loses_member("an enum member", "    RED = 1", "RED", "import enum\nclass A(enum.Enum):"),
    loses_member("a field", "    size: int", "size", "@dataclass\nclass A:"),
    loses_member("certain below a known base", RUN, "run", "class A(dict):", severity="error", policy=STRICT),
    gone(
        "in a nested class",
        module("class A:\n    class B:\n        X = 1"),
        module("class A:\n    class B: ..."),
        "pkg.a.A.B.X",
    ),
    gone(
        "once, where it is defined",
        top("from .a import A", a=f"class A:\n{RUN}"),
        top("from .a import A", a=EMPTY),
        "pkg.a.A.run",
    ),
    gone(
        "by the shortest public path",
        top("from .b import A", b="from ._a import A", _a=f"class A:\n{RUN}"),
        top("from .b import A", b="from ._a import A", _a=EMPTY),
        "pkg.A.run",
    ),
    gone("once, on a public base", heirs("base", RUN), heirs("base", "    pass"), "pkg.base.Base.run"),
    gone(
        "on the unchanged heirs of a private base",
        heirs("_base", RUN),
        heirs("_base", "    pass"),
        "pkg.a.A.run",
        "pkg.c.C.run",
        says="inherited from `Base`",
    ),
    gone(
        "a base is imported from elsewhere",
        top("", a="from .b import B as Base\nclass A(Base): ...", b=f"class B:\n{RUN}", c="class B: ..."),
        top("", a="from .c import B as Base\nclass A(Base): ...", b=f"class B:\n{RUN}", c="class B: ..."),
        "pkg.a.A.run",
    ),
    gone(
        "on the heir of a private class's inner class",
        module("class _B:\n    class C:\n        X = 1\nclass A(_B.C): ..."),
        module("class _B:\n    class C: ...\nclass A(_B.C): ..."),
        "pkg.a.A.X",
    ),
    gone(
        "through an alias", module(f"class _B:\n{RUN}A = _B"), module("class _B: ...\nA = _B"), "pkg.a.A.run"
    ),
    gone(
        "a base is dropped",
        module(f"class B:\n{RUN}class A(B): ..."),
        module(f"class B:\n{RUN}{EMPTY}"),
        "pkg.a.A.run",
    ),
    perhaps_supplied("from other import B\nclass A(B):"),
    perhaps_supplied("class A(make()):"),
    perhaps_supplied("class A(metaclass=Magic):"),
    perhaps_supplied("class A:", "\n    def __getattr__(self, name): ..."),
    perhaps_supplied("class A:", "\n    for name in NAMES:\n        locals()[name] = 1"),
    perhaps_supplied("class A:", " ...\nsetattr(A, name, 1)"),
    kept("private", module("def _f(): ...\nclass A:\n    _x = 1"), module(EMPTY)),
    kept("in a removed module", module(F), top("")),
    kept("in test code", top("", test_a="def test_f(): ..."), top("", test_a="")),
    kept("in a migration", top("", a=REVISION + F), top("", a=REVISION)),
    kept("in protobuf code", top("", a_pb2=F), top("", a_pb2="")),
    kept("in generated code", module("# Code generated by tool. DO NOT EDIT.\n" + F), module("")),
    kept(
        "an import for the module's own use", top("", a="from ._b import f\nf()", _b=F), top("", a="", _b=F)
    ),
    kept("an unused import", top("", a="from .b import f\n" + G, b=F), top("", a=G, b=F)),
    kept("a star import for its own use", top("", a="from .b import *\n" + G, b=F), top("", a=G, b=F)),
    kept("a subpackage's own use", subpackage("from pkg.other import g\ng()"), subpackage("")),
    kept("moved to a base", module(f"class A:\n{RUN}"), module(f"class _B:\n{RUN}class A(_B): ...")),
    kept(
        "moved to an outside base", module(f"class A:\n{RUN}"), module("import other\nclass A(other.B): ...")
    ),
    kept("now a slot", module("class A:\n    x = 1"), module("class A:\n    __slots__ = ('x',)")),
    kept(
        "now set in __init__",
        module(f"class A:\n    @property\n{RUN}"),
        module("class A:\n    def __init__(self):\n        self.run, self.other = pair()"),
    ),
    kept(
        "now set by a class decorator",
        module(f"class A:\n{RUN}    def __le__(self, other): ..."),
        module("@total_ordering\n@delegate('run')\nclass A: ..."),
    ),
    kept(
        "now made from a list",
        module("class A:\n    def visit_Add(self): ..."),
        module(
            "def add(cls):\n    for n in ['Add']:\n        setattr(cls, f'visit_{n}', f)\n@add\nclass A: ..."
        ),
    ),
    kept(
        "Python falls back on another",
        module("class A:\n    def __add__(self, x): ...\n    def __iadd__(self, x): ..."),
        module("class A:\n    def __add__(self, x): ..."),
    ),
    may_lose_member("object has it", "    def __repr__(self): ...\n    def __init__(self): ..."),
    may_lose_member("a standard base has it", "    def get(self, key): ...", "class A(dict):"),
    may_lose_member(
        "an override", "    def run(self):\n        super().run()", "from other import B\nclass A(B):"
    ),
    may_lose_member("an outside base's option", "    ordering = ['name']", "import other\nclass A(other.B):"),
    may_lose_member("machinery", "    __slots__ = ()\n    def __del__(self): ...\n    class Meta: ..."),
    may_lose_member("an annotation alone", "    x: int"),
    loses_member(
        "a TypedDict's key",
        "    keys: int",
        "keys",
        "from typing import TypedDict\nclass A(TypedDict):",
        says="The key",
    ),
]
