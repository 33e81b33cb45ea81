"""What a build is handed, and what of its output reaches a report."""

import base64
import json
import os
from pathlib import Path

import pytest

from tests.probe.probing import findings, probe, severities, text_of
from tests.probe.projects import BACKEND, SdistSpec, project, upload
from tests.probe.test_build import lay_out
from tests.support.index import serving
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec

PASSWORD, IN_URL = "hunter2/ #x", "hunter2%2F%20%23x"
OTHERS = ["TWINE_PASSWORD", "AWS_SECRET_ACCESS_KEY", "UV_PUBLISH_TOKEN", "UNHEARD_OF"]
FORGES = ["GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "CI_JOB_TOKEN", "GITEA_TOKEN"]
FORGES += [
    "GITLAB_TOKEN",
    "CI_JOB_JWT_V2",
    "CI_REGISTRY_PASSWORD",
    "ACTIONS_RUNTIME_TOKEN",
    "UV_GITHUB_TOKEN",
]
USER, NEEDING = WheelSpec(name="user"), WheelSpec(name="user", version="2", requires=("pkg",))


@pytest.fixture(autouse=True)
def secrets(monkeypatch, tmp_path):
    for name in (*OTHERS, *FORGES):
        monkeypatch.setenv(name, f"value-of-{name}")
    monkeypatch.setenv("CI_REPOSITORY_URL", "https://ci:value-of-CI_JOB_TOKEN@example.com/a.git")
    monkeypatch.setenv("CFLAGS", "-O1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "cache"))


def recording(path):
    """A project whose build writes down its environment."""
    code = f"import json, os\njson.dump(dict(os.environ), open({str(path)!r}, 'w'))\n"
    return {"pkg/__init__.py": "", "backend.py": code + BACKEND}


def ask_for_login(index):
    login = "Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode()
    index.fail(
        "/", lambda asked: asked.serve() if asked.headers["Authorization"] == login else asked.answer(401)
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"--index-url": "{login}"},
        {"PIP_INDEX_URL": "{login}"},
        {"PIP_EXTRA_INDEX_URL": "{login}", "PIP_INDEX_URL": "{empty}"},
        {"UV_DEFAULT_INDEX": "{login}", "UV_INDEX_URL": "{empty}"},
        {"UV_INDEX_URL": "{login}"},
        {
            "UV_INDEX": "{empty} my-own={url}",
            "UV_DEFAULT_INDEX": "{empty}",
            "UV_INDEX_MY_OWN_PASSWORD": PASSWORD,
        },
        {"UV_NO_CONFIG": "0", "XDG_CONFIG_HOME": "{here}", "UV_INDEX_MY_OWN_PASSWORD": PASSWORD},
        {"UV_CONFIG_FILE": "uv/uv.toml", "UV_INDEX_MY_OWN_PASSWORD": PASSWORD},
        {"PIP_INDEX_URL": "{url}", "NETRC": "netrc"},
    ],
    ids=" ".join,
)
def test_a_dependencys_build_gets_no_secret_and_uv_still_logs_in(index, monkeypatch, tmp_path, settings):
    upload(index, SdistSpec(recording(tmp_path / "seen")))
    ask_for_login(index)
    own_settings = f'[[index]]\nname = "my-own"\nurl = "{index.url}"\ndefault = true'
    lay_out({"uv/uv.toml": own_settings, "netrc": f'machine 127.0.0.1 login me password "{PASSWORD}"'})
    monkeypatch.delenv("PIP_INDEX_URL")
    monkeypatch.setenv("UV_INDEX_MY_OWN_USERNAME", "me")
    with serving() as empty:
        places = {"url": index.url, "login": index.url.replace("//", f"//me:{IN_URL}@"), "empty": empty.url}
        given = {name: value.format(**places, here=Path.cwd()) for name, value in settings.items()}
        flags = [f"{name}={value}" for name, value in given.items() if name.startswith("--")]
        for name in (name for name in given if not name.startswith("--")):
            monkeypatch.setenv(name, given[name])

        assert findings(probe(USER, NEEDING, *flags)) == []

    seen = (tmp_path / "seen").read_text()
    assert json.loads(seen)["CFLAGS"] == "-O1"
    assert "hunter2" not in seen
    assert "value-of-" not in seen


def test_uvs_own_settings_can_give_a_build_a_variable(index, monkeypatch, tmp_path):
    upload(index, SdistSpec(recording(tmp_path / "seen")))
    Path("uv.toml").write_text('extra-build-variables = { pkg = { FLAVOUR = "plain" } }')
    monkeypatch.setenv("UV_CONFIG_FILE", "uv.toml")

    assert findings(probe(USER, NEEDING)) == []
    assert json.loads((tmp_path / "seen").read_text())["FLAVOUR"] == "plain"


def test_the_projects_own_build_loses_only_the_forges_tokens(tmp_path):
    lay_out(project(recording(tmp_path / "seen")), "source")

    assert wheelgate("check", "build:source", "--baseline", WheelSpec().write(Path("old"))).code == 0

    seen = json.loads((tmp_path / "seen").read_text())
    assert sorted(name for name, value in seen.items() if "value-of-" in value) == sorted(OTHERS)
    assert seen["CI_REPOSITORY_URL"] == "https://ci:@example.com/a.git"


def test_a_failed_build_cannot_quote_a_secret_that_it_found(index):
    found = f"{os.environ['TWINE_PASSWORD']} and {PASSWORD} and {IN_URL}"
    upload(index, SdistSpec({"backend.py": f"raise SystemExit('no luck with {found}')"}))

    ran = probe(USER, NEEDING, "--index-url", index.url.replace("//", f"//me:{IN_URL}@"))

    assert severities(ran) == {("install-failed", "pkg"): "error"}
    assert "no luck with *** and *** and ***" in text_of(ran, "pkg")


def test_nor_can_the_projects_own():
    lay_out(project({"backend.py": "import os\nraise SystemExit('no ' + os.environ['TWINE_PASSWORD'])"}))

    ran = wheelgate("check", "build:.", "--format=markdown")

    assert "no ***" in ran.err
    assert "value-of" not in ran.out + ran.err


def test_the_command_that_reproduces_a_failure_has_no_token(index):
    url = index.url.replace("/simple", "/Zk29fjQ0aXb71pLm/simple")

    ran = probe({"pkg/__init__.py": ""}, {"pkg/__init__.py": "1 / 0"}, "--index-url", url)

    assert f"{index.root}/***/simple/" in text_of(ran, "pkg")
    assert "Zk29" not in ran.out + ran.err


def test_a_requirement_that_does_not_install_keeps_its_login_to_itself(index):
    address = f"{index.root.replace('//', '//me:hunter2@')}/files/pkg-1.0.tar.gz"
    upload(index, SdistSpec(without=("VERSION",)))

    ran = probe(USER, NEEDING.but(requires=(f"pkg @ {address}",)))

    assert severities(ran) == {("install-failed", "pkg"): "error"}
    assert "hunter2" not in ran.out
