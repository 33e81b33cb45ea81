from textwrap import dedent, indent

from tests.rules.table import fires, quiet

RULE = "route-changed"
HEAD = """
import enum
from typing import *
from fastapi import *
from pydantic import BaseModel, ConfigDict, Field, model_validator
"""
ERROR = {"rules": {RULE: "error"}}


def server(text, **others):
    modules = {
        f"pkg/{name}.py": HEAD + dedent(content) for name, content in {"server": text, **others}.items()
    }
    return {"pkg/__init__.py": "", **modules}


def app(text, **others):
    return server(f"app = FastAPI()\n{dedent(text)}", **others)


def route(decorator, owner="app"):
    return f"@{owner}.{decorator}\ndef handle(): ...\n"


def takes(parameters, before="", path="/stop", **others):
    return app(f"{dedent(before)}\n@app.post('{path}')\ndef stop({parameters}): ...", **others)


def model(*lines, name="Body"):
    return f"class {name}(BaseModel):\n" + indent("\n".join(lines or ["pass"]), "    ") + "\n"


def body(*lines, before=""):
    return takes("body: Body", dedent(before) + "\n" + model(*lines))


def replies(*lines, decorator="'/stop', response_model=list[Body]"):
    return app(f"{model(*lines)}@app.post({decorator})\ndef stop(): ...")


def included(prefix, path="/stop"):
    return app(
        f"from pkg import jobs\napp.include_router(jobs.router, prefix={prefix})",
        jobs=f"router = APIRouter(prefix='/jobs')\n{route(f'post({path!r})', 'router')}",
    )


def breaks(title, old, new, says=(), subject="POST /stop", **keywords):
    return fires(RULE, title, old, new, subject, says=says, **keywords)


def same(title, old, new):
    return quiet(RULE, title, old, new)


STOP = route("post('/stop')")
FORBID = "model_config = ConfigDict(extra='forbid')"
KEEP = "model_config = ConfigDict(extra='allow')"
MORE = f"from pkg.server import app\n{STOP}"
FILLS = "@model_validator(mode='before')\ndef fill(cls, data): ..."
FACTORY = (
    "def create():\n    app = FastAPI()\n    app.add_api_route('$', print, methods=['POST'])\n    return app"
)
SUBCLASS = """
    class App(FastAPI):
        def __init__(self):
            super().__init__()
            self.post('$')(print)
"""
UNKNOWN_PATH = """
    import lib
    def at(path):
        return $
    app.add_api_route(lib.PATH, print)
    app.add_api_route(at('/stop'), print)
"""
LOOSE = "router = APIRouter()\n@router.get('/')\ndef listing($): ..."
OWNER = """
    class Controller:
        def __init__(self, port):
            self._app = FastAPI()
        def run(self):
            @self._app.post('$')
            def handle(): ...
"""
PLUGINS = """
import importlib, os
for name in os.environ['PLUGINS'].split():
    app.include_router(importlib.import_module(name).router)
"""

CASES = [
    breaks(
        "another method and path",
        app(STOP),
        app(route("put('/clusters/stop')")),
        ("An old client fails on the new server", "`PUT /clusters/stop`"),
    ),
    breaks("an error by policy", app(STOP), app(""), severity="error", policy=ERROR),
    breaks("the whole application", app(STOP), {"pkg/__init__.py": ""}),
    breaks("a prefix", included("'/v1'"), included("'/v2'"), subject="POST /v1/jobs/stop"),
    breaks(
        "under a prefix from elsewhere",
        *(included("lib.PREFIX", e) for e in ("/stop", "/halt")),
        subject="POST …/jobs/stop",
    ),
    breaks(
        "a router no longer included",
        included("''"),
        {**included("''"), **app("")},
        subject="POST /jobs/stop",
    ),
    breaks(
        "a mounted application",
        *(
            app(
                f"inner = FastAPI()\n{route('post(`/stop`)', 'inner')}app.mount('{e}', inner)".replace(
                    "`", "'"
                )
            )
            for e in ("/a", "/b")
        ),
        subject="POST /a/stop",
    ),
    breaks("a subclass", *(server(SUBCLASS.replace("$", e)) for e in ("/stop", "/halt"))),
    breaks("a factory", *(server(FACTORY.replace("$", e)) for e in ("/stop", "/halt"))),
    breaks("a class that owns it", *(server(OWNER.replace("$", e)) for e in ("/stop", "/halt"))),
    breaks(
        "one of two applications",
        *(app(e, other=f"app = FastAPI()\n{STOP}") for e in (STOP, route("get('/')"))),
    ),
    breaks(
        "a module that registers itself",
        *(
            {**app("from pkg import more"), "pkg/more.py": f"from pkg.server import app\n{e}"}
            for e in (STOP, "")
        ),
    ),
    breaks("behind an older catch-all", *(app(e + route("post('/{rest:path}')")) for e in (STOP, ""))),
    breaks("beside plugins", app(STOP + PLUGINS), app(PLUGINS)),
    breaks("a websocket", app(route("websocket('/tty')")), app(""), subject="WEBSOCKET /tty"),
    same("a route added", app(""), app(STOP)),
    same("moved into a router", app(route("post('/jobs/stop')")), included("''")),
    same("moved into a factory", app(STOP), server(FACTORY.replace("$", "/stop"))),
    same("moved into plugins", app(STOP), app(PLUGINS)),
    same("a prefix now from elsewhere", included("'/v1'"), included("lib.PREFIX")),
    same("a renamed path parameter", takes("a: int", path="/{a}"), takes("b: int", path="/{b}")),
    same(
        "a converter for what the handler wanted",
        takes("a: int", path="/{a}"),
        takes("a: int", path="/{a:int}"),
    ),
    same(
        "one more path that is not known",
        *(app(UNKNOWN_PATH.replace("$", e)) for e in ("path", "lib.under(path)")),
    ),
    same(
        "out of a model with a constructor",
        takes("a: Body = Depends()", model("name: str", "def __init__(self, **data): ...")),
        takes("name: str"),
    ),
    same(
        "routers that nothing includes",
        server("", b=LOOSE.replace("$", "")),
        server("", a=LOOSE.replace("$", "n: int"), b=LOOSE.replace("$", "")),
    ),
    same(
        "a path is never empty",
        takes("a: str", path="/{a}"),
        takes("a: str = Path(min_length=1)", path="/{a}"),
    ),
    same("merged into a parameter", app(STOP), takes("action: str", path="/{action}")),
    same("a slash that is redirected", app(STOP), app(route("post('/stop/')"))),
    same(
        "an application in the tests",
        *({"pkg/tests/test_app.py": app(e)["pkg/server.py"]} for e in (STOP, "")),
    ),
    breaks(
        "a new query parameter",
        takes(""),
        takes("request: Request, name: str"),
        "query parameter `name` is new and required",
    ),
    breaks(
        "a query parameter's default",
        takes("a: int = Query(1)"),
        takes("a: int = Query(...)"),
        "now required",
    ),
    breaks(
        "a retyped path parameter",
        takes("a: str", path="/{a}"),
        takes("b: int", path="/{b}"),
        "`string` → `integer`",
        "POST /{a}",
    ),
    breaks(
        "a dependency's header",
        *(
            takes("user=Depends(auth)", f"def auth(x_token: Annotated[str, Header()]{e}): ...")
            for e in (" = ''", "")
        ),
        "header `x-token`",
    ),
    breaks("a limit", takes("a: int = Query(1, le=9)"), takes("a: int = Query(1, le=5)"), "`le=5`"),
    breaks("a new body", takes(""), body("a: int"), "now needs a body"),
    breaks(
        "an embedded body",
        *(
            takes(f"item: Annotated[Item, Body({e})]", model("a: int", name="Item"))
            for e in ("", "embed=True")
        ),
        "`item` is new and required",
    ),
    same("a query parameter widened", takes("a: int"), takes("a: Optional[str] = None")),
    same("a query parameter that was never null", takes("a: int | None = None"), takes("a: int = 1")),
    same("the same limit", takes("a: int = Query(1, gt=0)"), takes("a: Annotated[int, Query(ge=1)] = 1")),
    same("a third party's dependency", takes(""), takes("user: lib.User", "import lib")),
    same(
        "moved into a dependency",
        takes("a: int"),
        takes("paging: Annotated[Paging, Depends()]", "class Paging:\n  def __init__(self, a: int): ..."),
    ),
    breaks("a new field", body("a: int"), body("a: int", "force: bool"), "`Body.force` is new and required"),
    breaks(
        "a field's default", body("a: int = Field(1)"), body("a: int = Field(description='')"), "now required"
    ),
    breaks("a retyped field", body("a: int"), body("a: list[int]"), "`integer` → `array`"),
    breaks(
        "a field no longer null", body("a: 'int | None' = None"), body("a: int = 1"), "may no longer be null"
    ),
    breaks("a literal", body("a: Literal['x', 'y']"), body("a: Literal['x']"), "no longer accepts `y`"),
    breaks(
        "an enum",
        *(body("a: list[T]", before=f"class T(enum.Enum):\n  A = 'a'\n  {e}") for e in ("B = 'b'", "")),
        "no longer accepts `b`",
    ),
    breaks(
        "a nested model",
        *(
            body("a: Optional['Inner']", "again: list['Body']", before=model(*e, name="Inner"))
            for e in ([], ["b: int"])
        ),
        "`Inner.b`",
    ),
    breaks(
        "a base in another module",
        *(
            takes(
                "body: Body", "from pkg.base import Base\nclass Body(Base): ...", base=model(*e, name="Base")
            )
            for e in ([], ["b: int"])
        ),
        "`Base.b`",
    ),
    breaks(
        "a forbidden new field",
        body(FORBID),
        body(FORBID, "a: int = 1"),
        "A new client fails on an old server",
    ),
    breaks("a forbidden old field", body(FORBID, "a: int = 1"), body(FORBID), "An old client fails"),
    breaks("a required field gone", body("a: int"), body(), "A new client fails", severity="notice"),
    breaks("a validator may fill it in", body(FILLS), body("a: int", FILLS), policy=ERROR),
    breaks(
        "a reply's field", replies("a: int", "b: int"), replies("a: int"), "the reply no longer has `Body.b`"
    ),
    breaks(
        "a reply's field excluded", replies("a: int"), replies("a: int = Field(exclude=True)"), "`Body.a`"
    ),
    breaks(
        "a returned type's field",
        *(app(f"{model(*e)}@app.post('/stop')\ndef stop() -> Body: ...") for e in (["a: int"], [])),
        "`Body.a`",
    ),
    same(
        "optional fields",
        body(),
        body(
            "a: int = 1",
            "b: list = Field(default_factory=list)",
            "c: ClassVar[int]",
            "d: Annotated[int, Field(default=1)]",
            "_e: int",
        ),
    ),
    breaks("an optional field gone", body("a: int = 1"), body(), "`Body.a` is no longer read", policy=ERROR),
    breaks(
        "an optional field renamed",
        *(
            takes("body: Body", model(f"{e}: bool = False") + f"def run(body): body.{e}")
            for e in ("purge", "force")
        ),
        ("without a word", "The candidate has `force`"),
        severity="error",
        policy=ERROR,
    ),
    breaks("an idle field gave way", body("debug: bool = False"), body("notify: bool = False"), policy=ERROR),
    breaks(
        "a dropped field beside a refused one",
        body("a: int = 1", "b: str = ''"),
        body("b: str"),
        ("`Body.b` is now required", "`Body.a` is no longer read"),
    ),
    same("an optional field gone among extras", *(body(KEEP, e) for e in ("a: int = 1", ""))),
    same(
        "a catch-all in a module that is imported later",
        *(
            {
                **app(f"from pkg import jobs{e}"),
                "pkg/jobs.py": f"from fastapi import APIRouter\nAPIRouter()\n{MORE}",
                "pkg/spa.py": MORE.replace("/stop", "/{rest:path}") * bool(e),
            }
            for e in ("", ", spa")
        ),
    ),
    breaks(
        "shadowed within a module that registers itself",
        *(
            {
                **app(""),
                "pkg/more.py": MORE + route("post('/{a}')")
                if e
                else MORE.replace("@", route("post('/{a}')") + "@"),
                "pkg/main.py": "import pkg.more",
            }
            for e in (1, 0)
        ),
        "now go to `POST /{a}`",
    ),
    breaks(
        "a slash that middleware may trim",
        app(STOP),
        app(
            "app.router.redirect_slashes = False\ndef trim(scope):\n  scope['path'].rstrip('/')\n"
            + route("post('/stop/')")
        ),
        policy=ERROR,
    ),
    same(
        "a dependency's factory, twice",
        *(
            takes(
                f"{e}b=Depends(flag('purge'))",
                "def flag(name):\n  return lambda it=Query(False, alias=name): it",
            )
            for e in ("", "a=Depends(flag('force')), ")
        ),
    ),
    same("shadowed before too", *(app(route("post('/{a}')") + STOP + e) for e in ("", "x = 1"))),
    same(
        "a catch-all before routes that load in an unknown order",
        *(
            {**app(f"import importlib, os\nimportlib.import_module(os.name)\n{e}"), "pkg/more.py": MORE}
            for e in ("", route("post('/{rest:path}')"))
        ),
    ),
    breaks(
        "a websocket is not redirected",
        *(app(route(f"websocket('/tty{e}')")) for e in ("", "/")),
        subject="WEBSOCKET /tty",
    ),
    same("a field renamed behind its alias", body("a: int"), body("b: int = Field(alias='a')")),
    same(
        "a widened field",
        body("a: int", "b: List[Literal['x']]"),
        body("a: float | None", "b: Sequence[str]"),
    ),
    same("a renamed model", body("a: int"), takes("body: Stop", model("a: int", name="Stop"))),
    same(
        "a reply's field from a third party",
        replies("a: int"),
        app("import lib\nclass Body(lib.Base):\n  b: int\n@app.post('/stop')\ndef stop() -> list[Body]: ..."),
    ),
]
