"""Gitea, which answers the parts of GitHub's API that hold comments, labels and releases."""

import json
from contextlib import contextmanager

URL = "http://127.0.0.1:3300"
API = f"{URL}/api/v1"
OWNER, BOT, OUTSIDER = "demo", "ci-bot", "outsider"

_SETTINGS = """\
WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = 3300
ROOT_URL = {url}
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
"""


class Forge:
    def __init__(self, network, gitea):
        self._network = network
        self._gitea = gitea
        self._run("migrate")
        for user in (OWNER, BOT):
            account = [f"--username={user}", f"--email={user}@example.com", "--must-change-password=false"]
            self._run("admin", "user", "create", *account, "--random-password")
        self.owner_token = self._token(OWNER, "all")
        # Like GITHUB_TOKEN, these get a 403 from /user. The second is what a fork's run is given.
        self.write_token = self._token(BOT, "write:issue,read:repository")
        self.read_token = self._token(BOT, "read:issue,read:repository")

    def api(self, method, path, body=None):
        content = ["--json", json.dumps(body)] if body is not None else []
        return self._request("--request", method, *content, API + path)

    def upload(self, path, file):
        return self._request("--form", f"attachment=@{file}", API + path)

    def _request(self, *arguments):
        answer = self._network.curl("--header", f"Authorization: token {self.owner_token}", *arguments)
        return json.loads(answer) if answer else None

    def _token(self, user, scopes):
        options = [f"--username={user}", f"--token-name={scopes}", f"--scopes={scopes}", "--raw"]
        return self._run("admin", "user", "generate-access-token", *options).splitlines()[-1]

    def _run(self, *arguments):
        return self._network.run(*self._gitea, *arguments)


@contextmanager
def running_forge(network, folder):
    settings = folder / "app.ini"
    settings.write_text(_SETTINGS.format(folder=folder, url=URL))
    gitea = ["gitea", f"--config={settings}", f"--work-path={folder}"]
    forge = Forge(network, gitea)
    with network.serving(*gitea, "web", url=f"{API}/version", log=folder / "gitea.log"):
        forge.api("POST", "/orgs", {"username": OUTSIDER})
        yield forge
