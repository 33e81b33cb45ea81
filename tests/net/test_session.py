import base64
import gzip
import os
import ssl
import time
from pathlib import Path

import pytest
import trustme

from tests.support.index import serving, status
from tests.support.remote import free_port
from wheelgate.errors import SourceError
from wheelgate.net.failures import display_url
from wheelgate.net.session import Session, read_body


@pytest.fixture
def session(offline):
    with Session() as opened:
        yield opened


def authorizations(server):
    return [headers.get("Authorization") for _, headers in server.requests]


def basic(login):
    return "Basic " + base64.b64encode(login.encode()).decode()


@pytest.mark.parametrize("given_as", ["login", "url", "header"])
def test_credentials_follow_a_redirect_only_on_their_own_host(session, index, elsewhere, given_as):
    index.fail("/one", status(302, Location=f"{index.root}/two"))
    index.fail("/two", status(302, Location=elsewhere.root))
    with_login = index.root.replace("//", "//me:secret@")
    if given_as == "login":
        assert session.log_in(with_login) == index.root
    headers = {"Authorization": basic("me:secret")} if given_as == "header" else {}
    session.get(f"{with_login if given_as == 'url' else index.root}/one", headers=headers).close()
    session.get(elsewhere.root).close()
    assert authorizations(index) == [basic("me:secret")] * 2
    assert authorizations(elsewhere) == [None] * 2


def test_netrc_never_replaces_a_header(session, index):
    Path(os.environ["NETRC"]).write_text("machine 127.0.0.1 login me password other")
    index.fail("/one", status(302, Location="/two"))
    session.get(f"{index.root}/one", headers={"Authorization": "Bearer token"}).close()
    session.get(index.root).close()
    assert authorizations(index) == ["Bearer token", "Bearer token", basic("me:other")]


def test_a_token_that_is_no_valid_header_is_not_echoed(session, index):
    with pytest.raises(SourceError, match="header") as raised:
        session.get(index.root, headers={"Authorization": "Bearer sec\nret"})
    assert "sec" not in str(raised.value)


def test_retry_after_is_obeyed_only_if_it_is_short(session, index, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    index.fail("/", status(429, Retry_After=7), times=1)
    index.fail("/", status(429, Retry_After=3600))
    with session.get(index.root) as response:
        assert (response.status_code, waits, len(index.requests)) == (429, [7], 2)


def test_waits_to_retry_are_bounded_together(session, index, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr(time, "monotonic", lambda: sum(waits))
    index.fail("/", status(429, Retry_After=9))
    with session.get(index.root) as response:
        assert (response.status_code, waits) == (429, [9, 9])


def test_a_password_that_breaks_the_address_is_named_as_the_cause(session, index):
    with pytest.raises(SourceError, match="percent-encode") as raised:
        session.log_in(index.url.replace("//", "//me:sec/ret@"))
    assert "sec" not in str(raised.value)


def test_a_body_is_bounded_after_decompression(session, index):
    index.fail("/", status(200, gzip.compress(bytes(10**7)), Content_Encoding="gzip"))
    with pytest.raises(SourceError, match=r"larger than 1\.0 MB"):
        read_body(session.get(index.root), 10**6)


def test_a_proxy_is_used_unless_excepted(session, index, elsewhere, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", elsewhere.root.replace("//", "//me:secret@"))
    session.get(index.url).close()
    assert (len(index.requests), elsewhere.requests[0][1]["Proxy-Authorization"]) == (0, basic("me:secret"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    session.get(index.url).close()
    assert len(index.requests) == 1


def test_a_proxy_that_is_down_is_named_as_the_cause(session, index, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://me:secret@127.0.0.1:{free_port()}")
    with pytest.raises(SourceError, match=r"the proxy failed \(connection refused\)$"):
        session.get(index.url)


@pytest.mark.parametrize("variable", ["PIP_CERT", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])
def test_a_private_ca(session, monkeypatch, tmp_path, variable):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with serving(tls=context) as server:
        monkeypatch.setenv(variable, str(tmp_path / "missing.pem"))
        with pytest.raises(SourceError, match="certificate is not trusted"):
            session.get(server.url)
        monkeypatch.setenv(variable, str(tmp_path / "ca.pem"))
        session.get(server.url).close()
        with pytest.raises(SourceError, match="certificate is not trusted"):
            session.get(server.url.replace("127.0.0.1", "localhost"))
        assert len(server.requests) == 1


@pytest.mark.parametrize("value", ["soon", "0", "nan"])
def test_a_bad_timeout(session, index, monkeypatch, value):
    monkeypatch.setenv("WHEELGATE_TIMEOUT", value)
    with pytest.raises(SourceError, match="number of seconds"):
        session.get(index.url)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://me:secret@example.com/a?sig=secret#sha256=0", "https://example.com/a"),
        ("https://secret@example.com:8/a", "https://example.com:8/a"),
        ("https://me:s/e c?r@et@example.com/a", "https://example.com/a"),
        ("https://example.com:8/@scope/a", "https://example.com:8/@scope/a"),
        ("https://me:secret@example.com/a?from=x@secret", "https://example.com/a"),
    ],
)
def test_shown(url, expected):
    assert display_url(url) == expected
