"""A loopback stand-in for the few GitHub endpoints that wheelgate calls, after GitHub's REST documentation.

It is laid out like GitHub Enterprise Server, under /api/v3, and serves downloads from a second origin.
"""

import base64
import hashlib
import itertools
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

REPOSITORY = "acme/pkg"
TOKEN = "ghs_a-token-for-tests"
ACTIONS_BOT = {"login": "github-actions[bot]", "type": "Bot"}


@dataclass
class Seen:
    method: str
    path: str
    query: dict
    headers: dict
    content: object = None


@dataclass
class Answer:
    """A status of None hangs up."""

    status: int | None
    body: object = field(default_factory=dict)
    headers: dict = field(default_factory=dict)


# Keeps the connection open until the client gives up.
SILENCE = Answer(None, b"")
NOT_FOUND = Answer(404, {"message": "Not Found"})
FORBIDDEN = Answer(403, {"message": "Resource not accessible by integration"})


def serve(answer_to):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url = urlsplit(self.path)
            sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            query, content = dict(parse_qsl(url.query)), json.loads(sent or "null")
            answer = answer_to(Seen(self.command, unquote(url.path), query, dict(self.headers), content))
            if answer is SILENCE:
                self.rfile.read()
            if answer.status is None:
                return
            body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
            self.send_response(answer.status)
            for name, value in {"Content-Length": len(body), **answer.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PATCH = do_DELETE = respond

        def log_message(self, *_arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    return server


class FakeGitHub:
    def __init__(self):
        self.account = ACTIONS_BOT
        self.read_only = False
        self.requests, self.storage_requests = [], []
        self.pulls, self.comments, self.refs = {}, [], {"main": {}}
        self.releases, self.runs = {}, []
        # The ancestors of each commit that can be compared.
        self.history = {}
        # Storage refuses any other, as it does a link that has expired.
        self.signature = "a-signed-link"
        self._faults, self._blobs, self._ids = [], {}, itertools.count(1000)
        self._servers = serve(self._answer), serve(self._answer_from_storage)
        self.origin, self.storage = (f"http://127.0.0.1:{each.server_port}" for each in self._servers)
        self.api_url = f"{self.origin}/api/v3"

    def close(self):
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def fail(self, route, answer, times=1, *, after_acting=False):
        """Give `answer` to the next requests whose "METHOD path" matches the regular expression."""
        self._faults.extend([(route, answer, after_acting)] * times)

    def seen(self, route):
        return [each for each in self.requests if re.search(route, f"{each.method} {each.path}")]

    def add_pull(self, number, *, head="head", base="main", home=REPOSITORY, labels=(), files=(), **more):
        merged_at = more.get("merged_at")
        self.pulls[number] = {
            "number": number,
            "state": "closed" if merged_at else "open",
            "updated_at": merged_at or "2025-01-01T00:00:00Z",
            "head": {"sha": head, "ref": "topic", "repo": {"full_name": home}},
            "base": {"sha": f"tip-of-{base}", "ref": base},
            "labels": [{"name": name} for name in labels],
            "files": [{"filename": each} if isinstance(each, str) else each for each in files],
            **more,
        }
        return self.pulls[number]

    def add_comment(self, number, body, user=None):
        self.comments.append(
            {"id": next(self._ids), "on": number, "body": body, "user": user or self.account}
        )
        return self.comments[-1]

    def add_release(self, tag, files, created_at="2025-09-25T03:00:00Z"):
        assets = [
            {
                **self._stored(name, content, created_at),
                "size": len(content),
                "browser_download_url": f"{self.origin}/{REPOSITORY}/releases/download/{tag}/{name}",
            }
            for name, content in files.items()
        ]
        for asset in assets:
            asset["url"] = f"{self.api_url}/repos/{REPOSITORY}/releases/assets/{asset['id']}"
        self.releases[tag] = {"assets": assets}
        return assets

    def add_run(self, created_at, artifacts, **more):
        run = {
            "id": next(self._ids),
            "created_at": created_at,
            "event": "schedule",
            "conclusion": "success",
            "head_branch": "main",
            "repository": {"full_name": REPOSITORY},
            "head_repository": {"full_name": REPOSITORY},
            "artifacts": [self._stored(name, content, created_at) for name, content in artifacts.items()],
            **more,
        }
        self.runs.append(run)
        return run

    def _stored(self, name, content, created_at):
        self._blobs[number := next(self._ids)] = content
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        return {"id": number, "name": name, "digest": digest, "created_at": created_at}

    def _answer_from_storage(self, request):
        self.storage_requests.append(request)
        content = self._blobs.get(int(request.path.strip("/")))
        if request.query.get("signature", self.signature) != self.signature:
            return Answer(403, b"Signature not valid in the specified time frame")
        if content is None:
            return NOT_FOUND
        if span := re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("Range", "")):
            served = {"Content-Range": f"bytes {span[1]}-{span[2]}/{len(content)}"}
            return Answer(206, content[int(span[1]) : int(span[2]) + 1], served)
        return Answer(200, content)

    def _answer(self, request):
        self.requests.append(request)
        for fault in self._faults:
            route, answer, after_acting = fault
            if re.search(route, f"{request.method} {request.path}"):
                self._faults.remove(fault)
                if after_acting:
                    self._route(request)
                return answer
        return self._route(request)

    def _route(self, request):
        if request.headers.get("Authorization", f"Bearer {TOKEN}") != f"Bearer {TOKEN}":
            return Answer(401, {"message": "Bad credentials"})
        if request.path == "/api/graphql" and self.account.get("type"):
            return Answer(200, {"data": {"viewer": {"login": self.account["login"]}}})
        if request.path == "/api/v3/user":
            return Answer(200, self.account) if self.account.get("type") == "User" else FORBIDDEN
        if request.method != "GET" and self.read_only:
            return FORBIDDEN
        line = f"{request.method} {request.path.removeprefix(f'/api/v3/repos/{REPOSITORY}/')}"
        for pattern, handler in self._ROUTES.items():
            if found := re.fullmatch(pattern, line):
                try:
                    return handler(self, request, *found.groups())
                except LookupError:
                    break
        return NOT_FOUND

    def _paged(self, request, items, key=None):
        size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        following = f"{self.origin}{request.path}?{urlencode({**request.query, 'page': page + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if len(items) > page * size else {}
        chosen = items[(page - 1) * size : page * size]
        return Answer(200, {key: chosen} if key else chosen, headers)

    def _list_pulls(self, request):
        def wanted(pull):
            head = f"{pull['head']['repo']['full_name'].split('/')[0]}:{pull['head']['ref']}"
            facts = {"state": pull["state"], "base": pull["base"]["ref"], "head": head}
            return all(request.query.get(name, fact) == fact for name, fact in facts.items())

        pulls = sorted(filter(wanted, self.pulls.values()), key=lambda pull: pull["updated_at"], reverse=True)
        return self._paged(request, pulls)

    def _pulls_of_commit(self, request, sha):
        pulls = [
            each for each in self.pulls.values() if sha in (each["head"]["sha"], each.get("merge_commit_sha"))
        ]
        return self._paged(request, pulls)

    def _post_comment(self, request, number):
        if len(request.content["body"]) > 65_536:
            return Answer(422, {"message": "Validation Failed"})
        return Answer(201, self.add_comment(self.pulls[int(number)]["number"], request.content["body"]))

    def _change_comment(self, request, number):
        comment = {each["id"]: each for each in self.comments}[int(number)]
        if request.method == "DELETE":
            self.comments.remove(comment)
            return Answer(204, b"")
        comment.update(request.content)
        return Answer(200, comment)

    def _contents(self, request, path):
        if (ref := request.query["ref"].removeprefix("tip-of-")) not in self.refs:
            return Answer(404, {"message": f"No commit found for the ref {ref}"})
        if not path:
            return Answer(200, [])
        if names := [each.removeprefix(f"{path}/") for each in self.refs[ref] if each.startswith(f"{path}/")]:
            return Answer(200, [{"name": name} for name in names])
        content = base64.encodebytes(self.refs[ref][path].encode()).decode()
        return Answer(200, {"type": "file", "encoding": "base64", "content": content})

    def _list_runs(self, request):
        runs = [
            run
            for run in sorted(self.runs, key=lambda run: run["created_at"], reverse=True)
            if request.query.get("branch", run["head_branch"]) == run["head_branch"]
            and request.query.get("status", run["conclusion"]) == run["conclusion"]
            # Filtered lists come from a search index, which lags.
            and not (run.get("is_unindexed") and request.query.keys() & {"branch", "status", "created"})
        ]
        return self._paged(request, runs, "workflow_runs")

    def _list_artifacts(self, request, run):
        return self._paged(
            request, {each["id"]: each for each in self.runs}[int(run)]["artifacts"], "artifacts"
        )

    def _download(self, request, number):
        if "/assets/" in request.path and request.headers["Accept"] != "application/octet-stream":
            return Answer(200, {"id": number})
        return Answer(302, b"", {"Location": f"{self.storage}/{number}?signature={self.signature}"})

    _ROUTES = {  # noqa: RUF012
        r"GET pulls": _list_pulls,
        r"GET pulls/(\d+)": lambda self, _, n: Answer(200, self.pulls[int(n)]),
        r"GET pulls/(\d+)/files": lambda self, request, n: self._paged(request, self.pulls[int(n)]["files"]),
        r"GET issues/(\d+)/labels": lambda self, request, n: self._paged(
            request, self.pulls[int(n)]["labels"]
        ),
        r"GET commits/([^/]+)/pulls": _pulls_of_commit,
        r"GET issues/(\d+)/comments": lambda self, request, n: self._paged(
            request, [each for each in self.comments if each["on"] == int(n)]
        ),
        r"POST issues/(\d+)/comments": _post_comment,
        r"(?:PATCH|DELETE) issues/comments/(\d+)": _change_comment,
        r"GET compare/(.+)\.\.\.(.+)": lambda self, _, base, head: Answer(
            200, {"total_commits": int(head not in self.history[base])}
        ),
        r"GET contents/?(.*)": _contents,
        r"GET releases/tags/(.+)": lambda self, _, tag: Answer(200, self.releases[tag]),
        r"GET releases/latest": lambda self, _: Answer(200, list(self.releases.values())[-1]),
        r"GET releases/assets/(\d+)": _download,
        r"GET actions/workflows/nightly.yml/runs": _list_runs,
        r"GET actions/runs/(\d+)/artifacts": _list_artifacts,
        r"GET actions/artifacts/(\d+)/zip": _download,
    }
