"""A route is reported exactly when the real framework answers an old client's request differently."""

import asyncio
import json
import re
from urllib.parse import urlsplit

import pytest

from tests.support.comparing import findings_between
from tests.support.wheels import WheelSpec

FASTAPI = """\
import os
from typing import Annotated
from fastapi import APIRouter, Body, Depends, FastAPI, Header, Path, Query, Request
from fastapi.security import APIKeyHeader
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator
from starlette.responses import JSONResponse
"""
POLICY = {"rules": {"route-changed": "error"}}


def call_asgi(app, method, target, headers, body):
    url, sent = urlsplit(target), []
    fields = {"host": "example.com", "content-type": "application/json", **headers}
    scope = {"type": "http", "method": method, "path": url.path, "query_string": url.query.encode()}
    scope["headers"] = [(name.encode(), value.encode()) for name, value in fields.items()]

    async def receive():
        return {"type": "http.request", "body": json.dumps(body).encode()}

    async def send(message):
        sent.append(message)

    asyncio.run(app(scope, receive, send))
    if location := dict(sent[0]["headers"]).get(b"location"):
        return call_asgi(app, method, location.decode(), headers, body)
    return sent[0]["status"], sent[1]["body"]


def answer(source, request, headers=(), body=None):
    exec(source, names := {"__name__": "server"})
    (method, target), app = request.split(), names["app"]
    if hasattr(app, "test_client"):
        reply = app.test_client().open(target, method=method, follow_redirects=True)
        return reply.status_code, reply.data
    return call_asgi(app, method, target, dict(headers), body)


@pytest.fixture
def judged(tmp_path):
    """The worst level that the change gets, once the framework has agreed that there is or is no break."""

    def judge(old, new, request, **parts):
        wheels = [
            WheelSpec({"pkg/__init__.py": it}).write(tmp_path / n) for n, it in (("a", old), ("b", new))
        ]
        found = [each for each in findings_between(*wheels, POLICY) if each.rule == "route-changed"]
        level = min((each.severity for each in found if each.severity != "notice"), default=None)
        before, after = answer(old, request, **parts), answer(new, request, **parts)
        assert before[0] == 200
        assert (before != after) == bool(level), (before, after, [each.message for each in found])
        return level

    return judge


def fastapi(*lines, made=""):
    return "\n".join([FASTAPI, f"app = FastAPI({made})", *lines])


def get(path, name="jobs", owner="app", verb="get"):
    return f"@{owner}.{verb}({path!r})\ndef {name}(): return {name!r}"


def flask(*lines):
    return "\n".join(["from flask import Blueprint, Flask", "app = Flask(__name__)", *lines])


def rule(path, more="", owner="app"):
    return f"@{owner}.route({path!r}, {more})\ndef jobs(): return 'jobs'"


OFF, LENIENT = "redirect_slashes=False", "strict_slashes=False"
ALL_LENIENT = "app.url_map.strict_slashes = False"
CATCH_ALL = get("/{rest:path}", "page")
MAYBE_PAGES = "if os.sep: app.mount('/', JSONResponse('page'))"


def included(path, inner="", **keywords):
    return fastapi(
        f"inner = APIRouter({inner})", get(path, owner="inner"), "app.include_router(inner)", **keywords
    )


def mounted(path, inner="", **keywords):
    return fastapi(
        f"inner = FastAPI({inner})", get(path, owner="inner"), "app.mount('/a', inner)", **keywords
    )


def blueprint(path, before=""):
    return flask(
        "inner = Blueprint('b', 'b')", rule(path, owner="inner"), before, "app.register_blueprint(inner)"
    )


@pytest.mark.parametrize(
    ("old", "new", "path", "level"),
    [
        (fastapi(get("/jobs")), fastapi(get("/jobs/")), "/jobs", None),
        (fastapi(get("/jobs"), made=OFF), fastapi(get("/jobs/"), made=OFF), "/jobs", "error"),
        (fastapi(get("/jobs/"), made=OFF), fastapi(get("/jobs"), made=OFF), "/jobs/", "error"),
        (fastapi(get("/jobs"), made=OFF), fastapi(get("/jobs/")), "/jobs", None),
        (fastapi(get("/jobs")), fastapi(f"app.router.{OFF}", get("/jobs/")), "/jobs", "error"),
        (fastapi(get("/jobs")), fastapi(get("/jobs"), made=OFF), "/jobs/", "warning"),
        (fastapi(get("/jobs")), fastapi("@app.get('/jobs/')", get("/jobs"), made=OFF), "/jobs/", None),
        (
            fastapi("@app.get('/jobs/')", get("/jobs"), made=OFF),
            fastapi(get("/jobs"), made=OFF),
            "/jobs/",
            "error",
        ),
        (fastapi(get("/jobs")), fastapi(get("/{name}/"), made=OFF), "/jobs", "error"),
        (fastapi(get("/jobs")), fastapi(get("/jobs/"), get("/jobs", "add", verb="post")), "/jobs", "error"),
        (fastapi(get("/jobs"), CATCH_ALL), fastapi(get("/jobs/"), CATCH_ALL), "/jobs", "error"),
        (*(fastapi(get(it), MAYBE_PAGES) for it in ("/jobs", "/jobs/")), "/jobs", "warning"),
        (included("/jobs"), included("/jobs/", OFF), "/jobs", None),
        (included("/jobs"), included("/jobs/", made=OFF), "/jobs", "error"),
        (mounted("/jobs"), mounted("/jobs/", made=OFF), "/a/jobs", None),
        (mounted("/jobs"), mounted("/jobs/", OFF), "/a/jobs", "error"),
        (flask(rule("/jobs")), flask(rule("/jobs/")), "/jobs", None),
        (flask(rule("/jobs/")), flask(rule("/jobs")), "/jobs/", "error"),
        (flask(rule("/jobs/")), flask(rule("/jobs", LENIENT)), "/jobs/", None),
        (flask(rule("/jobs/")), flask(ALL_LENIENT, rule("/jobs")), "/jobs/", None),
        (flask(rule("/jobs/")), flask(rule("/jobs"), ALL_LENIENT), "/jobs/", "error"),
        (flask(rule("/jobs/")), flask(ALL_LENIENT, rule("/jobs", "strict_slashes=True")), "/jobs/", "error"),
        (flask(rule("/jobs", LENIENT)), flask(rule("/jobs")), "/jobs/", "error"),
        (flask(rule("/jobs/", LENIENT)), flask(rule("/jobs/")), "/jobs", None),
        (blueprint("/jobs/"), blueprint("/jobs", ALL_LENIENT), "/jobs/", None),
        (blueprint("/jobs", ALL_LENIENT), blueprint("/jobs"), "/jobs/", "error"),
    ],
)
def test_a_trailing_slash(old, new, path, level, judged):
    assert judged(old, new, f"GET {path}") == level


MINE = get("/jobs/mine", "mine")
PAGES = "app.mount('$', JSONResponse('page'))"


@pytest.mark.parametrize(
    ("lines", "level"),
    [
        ([get("/jobs/{name}"), MINE], "error"),
        ([MINE, get("/jobs/{name}")], None),
        ([get("/{kind}/{name}"), MINE], "error"),
        ([get("/jobs/{number:int}"), MINE], None),
        ([get("/jobs/{name}/"), MINE], None),
        ([get("/jobs/{name}", verb="post"), MINE], None),
        ([CATCH_ALL, MINE], "error"),
        ([get("/jobs/mine/{rest:path}"), MINE], None),
        ([PAGES.replace("$", "/"), MINE], "error"),
        ([PAGES.replace("$", "/jobs"), MINE], "error"),
        ([PAGES.replace("$", "/jobs/mine"), MINE], None),
        ([MINE, PAGES.replace("$", "/")], None),
        (["if os.path.isdir('.'): " + PAGES.replace("$", "/"), MINE], "warning"),
        (
            [
                "inner = APIRouter()",
                get("/{name}", owner="inner"),
                "app.include_router(inner, prefix='/jobs')",
                MINE,
            ],
            "error",
        ),
        ([get("/jobs/mine", "other"), MINE], "warning"),
        ([f"def ui():\n    if not os.sep: return\n    {PAGES.replace('$', '/')}\nui()", MINE], "warning"),
        (
            [CATCH_ALL, MINE, "app.routes.sort(key=id)\napp.routes.sort(key=lambda it: -len(it.path))"],
            "warning",
        ),
        ([MINE, get("/jobs/mine", "other")], None),
        ([MINE.replace("\n", "\n@app.get('/jobs/{name}')\n")], None),
    ],
)
def test_an_earlier_route(lines, level, judged):
    assert judged(fastapi(MINE), fastapi(*lines), "GET /jobs/mine") == level


def test_flask_tries_the_most_specific_route_first(judged):
    earlier = "app.add_url_rule('/<name>', 'any', lambda name: name)"
    assert judged(flask(rule("/jobs")), flask(earlier, rule("/jobs")), "GET /jobs") is None


def takes(parameter, *fields, path="/stop"):
    """The handler names each field, and replies with the values that it was given."""
    name = parameter.partition(":")[0]
    model = "\n    ".join(["class Stop(BaseModel):", *fields, "pass"])
    values = ", ".join(f"{name}.{found[1]}" for each in fields if (found := re.match(r"(\w+):", each)))
    reply = f"[{values}]" if "Stop" in parameter else f"[{name or None}]"
    return fastapi(model, f"@app.post({path!r})\ndef stop({parameter}): return {reply}")


def body(*fields):
    return takes("body: Stop", *fields)


PURGE, FORCE = "purge: bool = False", "force: bool = False"


def as_dataclass(field):
    source = takes("fields: Stop = Depends()", field)
    return source.replace("class Stop(BaseModel)", "import dataclasses\n@dataclasses.dataclass\nclass Stop")


MAPS = "@model_validator(mode='before')\n    def mapped(cls, data): return {'force': data['purge']}"


@pytest.mark.parametrize(
    ("old", "new", "level"),
    [
        (body(PURGE), body(FORCE), "error"),
        (body("purge: bool"), body(FORCE), "error"),
        (body(PURGE), body("force: bool"), "error"),
        (body(PURGE), body(), "warning"),
        (body(PURGE), body("name: str = ''"), "warning"),
        (body(PURGE), takes(""), "warning"),
        (body(PURGE), body("purge: bool = Field(False, alias='force')"), "error"),
        (body(PURGE), body("force: bool = Field(False, alias='purge')"), None),
        (
            body(PURGE),
            body("force: bool = Field(False, validation_alias=AliasChoices('force', 'purge'))"),
            None,
        ),
        (body(PURGE), body(FORCE, MAPS), None),
        (body(PURGE), body(FORCE, "model_config = ConfigDict(extra='allow')"), "warning"),
        (
            body("force: bool = Field(False, validation_alias=AliasChoices('force', 'purge'))"),
            body(FORCE),
            "warning",
        ),
        (takes(PURGE), takes(FORCE), "error"),
        (*(takes(f"{it}, cwd=Depends(os.getcwd)") for it in (PURGE, FORCE)), "warning"),
        (takes(PURGE), takes("query: Stop = Query()", "force: bool = Query(False, alias='purge')"), None),
        (takes(PURGE), as_dataclass("force: bool = Query(False, alias='purge')"), None),
        (takes(PURGE), takes(""), "warning"),
        (takes(PURGE), takes("force: bool = Query(False, validation_alias='purge')"), None),
        (takes(PURGE), takes("force: bool = Query(False, alias='force', validation_alias='purge')"), None),
        (
            takes(PURGE),
            takes("force: bool = Query(False, validation_alias=AliasChoices('force', 'purge'))"),
            None,
        ),
        (takes(PURGE), takes("purge: bool = Query(False, validation_alias='force')"), "error"),
        (takes(PURGE), takes("purge: bool = Query(False, serialization_alias='force')"), None),
        (takes(PURGE), takes("query: Annotated[Stop, Query()]", PURGE), None),
        (
            takes(PURGE),
            takes("request: Request").replace("[request]", "['purge' in request.query_params]"),
            None,
        ),
        (body(PURGE), takes("force: bool = Body(False, embed=True, validation_alias='purge')"), None),
    ],
)
def test_an_old_clients_field(old, new, level, judged):
    assert judged(old, new, "POST /stop?purge=true", body={"purge": True}) == level


KEEPS = "convert_underscores=False"


@pytest.mark.parametrize(
    ("old", "new", "header", "level"),
    [
        (takes("x_id: str = Header()"), takes(f"x_id: str = Header({KEEPS})"), "x-id", "error"),
        (takes(f"x_id: str = Header('', {KEEPS})"), takes("x_id: str = Header('')"), "x_id", "error"),
        (takes(f"x_id: str = Header({KEEPS})"), takes("a: str = Header(alias='X_Id')"), "x_id", None),
        (takes("x_id: str = Header()"), takes(f"a: str = Header(alias='x-id', {KEEPS})"), "x-id", None),
        (takes("x_id: str = Header()"), takes("a: str = Header(validation_alias='x-id')"), "x-id", None),
        (takes("x_id: str = Header()"), takes("a: Stop = Header()", "x_id: str"), "x-id", None),
        (takes("x_id: str = Header()"), as_dataclass("x_id: str = Header()"), "x-id", None),
        (
            takes("x_id: str = Header('')"),
            takes("a: str = Depends(APIKeyHeader(name='X-Id')), b: str = ''"),
            "x-id",
            None,
        ),
        (takes("x_id: str = Header()"), takes(f"a: Stop = Header({KEEPS})", "x_id: str"), "x-id", "error"),
        (
            takes("x_id: str = Header()"),
            takes("a: Stop = Header()", "b: str = Field(alias='x_id')"),
            "x-id",
            "error",
        ),
    ],
)
def test_underscores_in_a_header(old, new, header, level, judged):
    assert judged(old, new, "POST /stop", headers={header: "7"}) == level


def test_a_path_parameter_under_its_validation_alias(judged):
    old, new = (takes(it, path="/{job}") for it in ("job: int", "number: int = Path(validation_alias='job')"))
    assert judged(old, new, "POST /7") is None
