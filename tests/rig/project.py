"""A project's repository on the forge, and the clone that a workflow runs in."""

from tests.rig.commands import wait_until
from tests.rig.forge import BOT, OUTSIDER, OWNER, URL

_PYPROJECT = """\
[build-system]
requires = ["flit_core"]
build-backend = "flit_core.buildapi"

[project]
name = "mypkg"
version = "1.5.0.dev0"
description = "A project to gate"
"""
_MAKEFILE = "NIGHTLY_NAME = mypkg-nightly\n"
PACKAGE = {"mypkg/__init__.py": "", "mypkg/client.py": "def connect(): ...\n", "mypkg/legacy.py": "OLD = 1\n"}


class Project:
    def __init__(self, network, forge, name, folder):
        self.full_name = f"{OWNER}/{name}"
        self.folder = folder
        self._network = network
        self._forge = forge
        forge.api("POST", "/user/repos", {"name": name, "default_branch": "main"})
        self.api("PUT", f"/collaborators/{BOT}", {"permission": "write"})
        self.git("init", "--initial-branch=main")
        self.git("remote", "add", "origin", f"{URL}/{self.full_name}.git")
        self.push("main", {"pyproject.toml": _PYPROJECT, "Makefile": _MAKEFILE, **PACKAGE})

    def api(self, method, path, body=None):
        return self._forge.api(method, f"/repos/{self.full_name}{path}", body)

    def git(self, *arguments):
        settings = {
            "user.name": OWNER,
            "user.email": f"{OWNER}@example.com",
            "commit.gpgSign": "false",
            "core.hooksPath": "/dev/null",
            "http.extraHeader": f"Authorization: token {self._forge.owner_token}",
        }
        options = [word for name, value in settings.items() for word in ("-c", f"{name}={value}")]
        return self._network.run("git", "-C", self.folder, *options, *arguments)

    def push(self, branch, files, start=None):
        """Commits `files`, of which None deletes one, to `branch`. With `start`, the branch is new."""
        if start:
            self.git("switch", "--create", branch, start)
        elif self.git("branch", "--list", branch):
            self.git("switch", branch)
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if content is None else path.write_text(content)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Change the package")
        self.git("push", "origin", branch)
        # Gitea takes note of a first push in the background.
        wait_until(lambda: not self.api("GET", "")["empty"], "the forge has seen the push")

    def open_pull_request(self, files, base="main", *, from_fork=False):
        head = "change"
        self.push(head, files, start=base)
        if from_fork:
            self.api("POST", "/forks", {"organization": OUTSIDER})
            head = f"{OUTSIDER}:{head}"
        return self.api("POST", "/pulls", {"title": "Change the package", "head": head, "base": base})[
            "number"
        ]

    def check_out_merge(self, number):
        """As GitHub does for a pull request. Returns the event's payload."""
        pull = self.api("GET", f"/pulls/{number}")
        # Gitea catches up with a push in the background.
        pull["head"]["sha"] = self.git("rev-parse", pull["head"]["ref"])
        self.git("switch", "--detach", pull["base"]["ref"])
        self.git("merge", "--no-ff", "--no-edit", pull["head"]["ref"])
        return {"action": "synchronize", "number": number, "pull_request": pull}

    def merge(self, number):
        """Merges on the forge, and checks out the result."""
        # Gitea refuses until it has found out in the background that there is no conflict.
        wait_until(lambda: self.api("GET", f"/pulls/{number}")["mergeable"], "the forge can merge")
        self.api("POST", f"/pulls/{number}/merge", {"Do": "merge"})
        self.git("switch", "main")
        self.git("pull", "--ff-only", "origin", "main")

    def label(self, number, name):
        label = self.api("POST", "/labels", {"name": name, "color": "#ededed"})
        self.api("POST", f"/issues/{number}/labels", {"labels": [label["id"]]})

    def comments(self, number):
        return self.api("GET", f"/issues/{number}/comments")

    def release(self, tag, wheel):
        release = self.api("POST", "/releases", {"tag_name": tag, "target_commitish": "main"})
        self._forge.upload(f"/repos/{self.full_name}/releases/{release['id']}/assets", wheel)
