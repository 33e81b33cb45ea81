from textwrap import dedent

from tests.rules.cases.routes import STOP, breaks, route, same, takes


def flask(text):
    return {"pkg/web.py": f"from flask import Flask, Blueprint, views\napp = Flask(__name__)\n{dedent(text)}"}


def starlette(routes):
    head = "from starlette.applications import Starlette\nfrom starlette.routing import Mount, Route"
    return {"pkg/web.py": f"{head}\ndef f(request): ...\napp = Starlette(routes=[{routes}])"}


BLUEPRINT = """
    jobs = Blueprint('jobs', __name__, url_prefix='/jobs')
    @jobs.post('/stop')
    def stop(): ...
    app.register_blueprint(jobs$)
"""
VIEW = """
class Item(views.MethodView):
    def get(self): ...
    $
app.add_url_rule('/stop', view_func=Item.as_view('item'))
"""

CASES = [
    breaks(
        "Starlette: a method",
        *(
            starlette(f"Mount('/a', routes=[Route('/b', f, methods=[{e}])])")
            for e in ("'GET', 'POST'", "'GET'")
        ),
        subject="POST /a/b",
    ),
    breaks(
        "Flask: a method", *(flask(route(f"route('/stop'{e})")) for e in (", methods=['GET', 'POST']", ""))
    ),
    breaks(
        "Flask: a blueprint's prefix",
        *(flask(BLUEPRINT.replace("$", e)) for e in ("", ", url_prefix='/v2'")),
        subject="POST /jobs/stop",
    ),
    breaks("Flask: a view's method", *(flask(VIEW.replace("$", e)) for e in ("def post(self): ...", ""))),
    breaks(
        "Flask: a converter", *(flask(route(f"get('/<{e}>')")) for e in ("a", "int:a")), subject="GET /<a>"
    ),
    breaks("Flask: a slash lost", flask(route("post('/stop/')")), flask(STOP), subject="POST /stop/"),
    same(
        "Flask: implied methods",
        *(flask(route(f"route('/'{e})")) for e in (", methods=['GET', 'HEAD', 'OPTIONS']", "")),
    ),
    same("Flask: a slash gained", flask(STOP), flask(route("post('/stop/')"))),
    same("Flask: a renamed parameter", *(flask(route(f"get('/<{e}>')")) for e in ("int:a", "b"))),
    same("Flask to FastAPI", flask(route("post('/<a>')")), takes("b", path="/{b}")),
]
