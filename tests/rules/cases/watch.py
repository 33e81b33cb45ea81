from tests.rules.table import fires, quiet

WATCHED, BUMP = "watched-changed", "bump-missing"
CONSTANT = {"watch": [{"constant": "pkg.API"}]}
TIED = {"watch": [{"paths": ["pkg/proto/**"], "bump": "pkg.API"}]}


def init(text, **others):
    return {"pkg/__init__.py": text, **{f"pkg/{name}.py": content for name, content in others.items()}}


def proto(text, constant="API = 1"):
    return {**init(constant), "pkg/proto/a.proto": text}


def went(title, old, new, says):
    return fires(WATCHED, title, old, new, "pkg.API", says=says, policy=CONSTANT)


CASES = [
    went("a number", init("API = 20"), init("API: int = 21"), "`pkg.API` went 20 → 21"),
    went("a string", init("API = 'a'"), init('API = "b"'), "`'a'` → `'b'`"),
    went("removed", init("API = 1"), init(""), "1 → undefined"),
    went("extended", init("API = [1]"), init("API = [1]\nAPI += [2]"), "`[1], then API + [2]`"),
    went("appended to", *(init(f"API = []\nAPI.append({n})") for n in (1, 2)), "API.append(2)"),
    went("an entry set", *(init(f"API = {{}}\nAPI['a'] = {n}") for n in (1, 2)), "{'a': 2}"),
    went("unpacked", init("API, x = 1, 5"), init("API, x = 2, 5"), "1 → 2"),
    went("re-exported", *(init("from .c import V as API", c=f"V = {n}") for n in (1, 2)), "1 → 2"),
    went("star-imported", *(init("from pkg.c import *", c=f"API = {n}") for n in (1, 2)), "1 → 2"),
    went(
        "built from others",
        *(init("import pkg.c as c\nAPI = (1, c.N)", c=f"N = {n}") for n in (1, 2)),
        "(1, 2)",
    ),
    fires(
        WATCHED,
        "a class attribute under if",
        *(init(f"class P:\n    if x:\n        V = {n}") for n in (1, 2)),
        "pkg.P.V",
        policy={"watch": [{"constant": "pkg.P.V"}]},
    ),
    fires(WATCHED, "a file", proto("a"), proto("b"), "pkg/proto/a.proto", policy=TIED),
    fires(WATCHED, "a file removed", proto("a"), init(""), "pkg/proto/a.proto", says="removed", policy=TIED),
    quiet(WATCHED, "reformatted", init("API = {'a':0x10}"), init('API = {\n"a": 16,  # Note\n}'), CONSTANT),
    quiet(WATCHED, "a set reordered", init("API = {1, 2}"), init("API = {2, 1}"), CONSTANT),
    quiet(WATCHED, "beside a huge number", init("API = 1"), init(f"API = 1\nP = 0x{'f' * 5000}"), CONSTANT),
    quiet(WATCHED, "moved", init("API = 1"), init("from .c import API", c="API = 1"), CONSTANT),
    quiet(WATCHED, "an import cycle", init("from .c import API", c="from . import API"), init(""), CONSTANT),
    quiet(WATCHED, "unreadable is not undefined", init("API = 1"), init("API = ("), CONSTANT),
    quiet(WATCHED, "nothing watched", init("API = 1"), init("API = 2")),
    fires(BUMP, "not bumped", proto("a"), proto("b"), "pkg.API", says="is still 1", policy=TIED),
    fires(BUMP, "a file added", init("API = 1"), proto("a"), "pkg.API", policy=TIED),
    fires(
        BUMP,
        "no such constant",
        proto("a", ""),
        proto("b", ""),
        "pkg.API",
        says="not in the wheel",
        policy=TIED,
    ),
    fires(
        BUMP,
        "in ignored files",
        proto("a"),
        proto("b"),
        "pkg.API",
        policy={**TIED, "files": {"ignore": ["**"]}},
    ),
    quiet(BUMP, "bumped", proto("a"), proto("b", "API = 2"), TIED),
    quiet(BUMP, "newly defined", proto("a", ""), proto("b"), TIED),
    quiet(BUMP, "other files changed", proto("a"), proto("a", "API = 1\nx = 2"), TIED),
]

UNCOMMENTED = {"watch": [{"paths": ["pkg/**"], "ignore-comments": True}]}
ON_ROUTES = {"watch": [{"rules": ["route-changed", "command-changed"], "bump": "pkg.API"}]}
MODEL = "class Body:\n    size: int = 1\n"


def served(path, version=1, fields="name: str"):
    server = f"""
        from fastapi import FastAPI
        from pydantic import BaseModel
        class Body(BaseModel):
            {fields}
        app = FastAPI()
        @app.post('{path}')
        def handle(body: Body): ...
    """
    return init(f"API = {version}", server=server)


CASES += [
    quiet(
        WATCHED,
        "Python comments",
        init(MODEL),
        init(f'"""Why."""\n\n# How\n{MODEL}    "Its size."'),
        UNCOMMENTED,
    ),
    quiet(
        WATCHED, "proto comments", proto("int32 a = 1;"), proto("/* A\nb */ int32 a=1; // Why"), UNCOMMENTED
    ),
    fires(
        WATCHED, "comments count unless told", proto("a"), proto("a // b"), "pkg/proto/a.proto", policy=TIED
    ),
    *(
        fires(WATCHED, f"not a comment: {title}", {path: old}, {path: new}, path, policy=UNCOMMENTED)
        for title, path, old, new in [
            ("an annotation", "pkg/a.py", MODEL, MODEL.replace("int", "str")),
            ("a number's type", "pkg/a.py", MODEL, MODEL.replace("1", "True")),
            ("an indent", "pkg/a.py", "if a:\n  b\n  c", "if a:\n  b\nc"),
            ("code that does not parse", "pkg/a.py", "(", "( # Why"),
            ("slashes in a string", "pkg/a.proto", 'a = "b//c";', 'a = "b//d";'),
            ("another kind of file", "pkg/a.txt", "a", "a # b"),
        ]
    ),
    fires(
        BUMP,
        "a route went",
        served("/stop"),
        served("/halt"),
        "pkg.API",
        says="`route-changed` fired on `POST /stop`, and `pkg.API` is still 1",
        policy=ON_ROUTES,
    ),
    quiet(BUMP, "a route went with a bump", served("/stop"), served("/halt", 2), ON_ROUTES),
    quiet(BUMP, "only a notice", served("/stop"), served("/stop", fields="size: int = 1"), ON_ROUTES),
]
