from pathlib import Path

import pytest

import wheelgate as api
from tests.support.index import status
from tests.support.remote import index, offline  # noqa: F401
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec
from wheelgate.redaction import redact, remember_index
from wheelgate.report.formats import FORMATS

TOKEN = "Zk29fjQ0aXb71pLm"


@pytest.mark.parametrize(
    ("name", "value", "is_masked"),
    [
        *(
            (name, "s3cr3t-value", True)
            for name in ("PGPASSWORD", "CI_JOB_TOKEN", "OPENAI_API_KEY", "DB_PASS", "PAT", "SSH_KEY_B64")
        ),
        *(
            (name, "linux-3.12", False)
            for name in ("INPUT_COMMENT-KEY", "CACHE_KEY", "TOKEN_FILE", "SECRETS_ENV")
        ),
        ("POSTGRES_PASSWORD", "postgres", False),
        ("TWINE_PASSWORD", "xKqPzRtW", True),
    ],
)
def test_which_variables_are_secrets(monkeypatch, name, value, is_masked):
    monkeypatch.setenv(name, value)

    assert redact(f"a {value} b") == ("a *** b" if is_masked else f"a {value} b")


def test_the_password_in_any_variables_url_and_in_netrc_is_a_secret(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgresql://me:hunter%402@example.com/db")
    monkeypatch.setenv("NETRC", "netrc")
    Path("netrc").write_text("machine example.com login me password hunter3")

    assert redact("hunter@2 hunter%402 hunter3") == "*** *** ***"


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        (f"{TOKEN}/acme/python/simple", "***/acme/python/simple"),
        ("t/ab-01234567-89ab-cdef-0123-456789abcdef/simple", "t/***/simple"),
        ("lowercasetoken/simple", "***/simple"),
        ("api/v4/projects/12345678/packages/pypi/simple", None),
        ("artifactory/api/pypi/pypi-local/simple", None),
    ],
)
def test_what_is_shown_of_an_indexs_path(path, shown):
    remember_index(f"https://example.com/{path}/")

    assert redact(f"https://example.com/{path}/pkg/ lowercasetoken") == (
        f"https://example.com/{shown or path}/pkg/ lowercasetoken"
    )


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize("by_flag", [True, False])
def test_no_format_shows_the_token_of_an_index_that_fails(index, monkeypatch, format_name, by_flag):  # noqa: F811
    index.fail("/", status(403))
    url = f"{index.root}/{TOKEN}/simple/"
    monkeypatch.setenv("PIP_INDEX_URL", index.url if by_flag else url)
    words = [WheelSpec().write(Path("dist")), "--format", format_name, *["--index-url", url] * by_flag]

    ran = wheelgate("check", *words)

    assert f"{index.root}/***/simple/pkg/: HTTP 403" in ran.err
    assert TOKEN not in ran.out + ran.err


def test_a_misspelt_flag_does_not_echo_the_token():
    ran = wheelgate("check", f"--indx-url=https://example.com/{TOKEN}/simple/")

    assert "--indx-url=https://example.com/***/simple/" in ran.err


def test_a_secret_that_the_wheel_quotes_is_masked_and_keeps_its_fingerprint(monkeypatch):
    old = WheelSpec().write(Path("old"))
    new = WheelSpec(requires=(f"lib @ https://example.org/{TOKEN}/lib.zip",)).write(Path("new"))
    (plain,) = api.check(new, old).findings
    monkeypatch.setenv("PIP_INDEX_URL", f"https://example.com/{TOKEN}/simple/")

    report = api.check(new, old)

    assert [each.fingerprint for each in report.findings] == [plain.fingerprint]
    assert TOKEN not in repr(report)
    assert TOKEN not in wheelgate("check", new, "--baseline", old, "--format=html").out


def test_a_secret_that_a_message_cuts_short_is_masked(monkeypatch):
    monkeypatch.setenv("MY_TOKEN", TOKEN * 20)
    old, new = (WheelSpec({"pkg/__init__.py": f"def f(key={each!r}): ..."}) for each in ("", TOKEN * 20))

    report = api.check(new.write(Path("new")), old.write(Path("old")))

    assert "***" in report.findings[0].message
    assert TOKEN not in repr(report)
