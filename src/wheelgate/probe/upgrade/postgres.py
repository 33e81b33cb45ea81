"""A PostgreSQL server to rehearse on, and the databases that a run makes there."""

import os
import re
import secrets
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pg8000
import sqlalchemy as sa

from wheelgate.errors import WheelgateError
from wheelgate.plaintext import shorten
from wheelgate.redaction import redact, remember_secret

VARIABLE = "WHEELGATE_DATABASE_URL"

# With an `@` or `/` of its own, part of the password would be taken for the host, and shown.
_URL = re.compile(r"postgres(?:ql)?(?:\+\w+)?://(?:[^@/]*@)?[^@/:]*(?:[\w:.]*\])?(?::\d*)?(?:[/?][^@]*)?")
_SECONDS = 120


class PostgresServer:
    """`cleanup` drops each database that it makes, and stops the server if it started one."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        named = os.environ.get(VARIABLE, "").strip()
        self._url = _parsed(named) if named else _start(cleanup)

    def new_database(self) -> sa.URL:
        name = f"wheelgate_{secrets.randbits(64)}"
        self._execute("SELECT 1")  # A server that cannot be reached leaves nothing to drop.
        # Ctrl-C may come while the server is at work.
        self._cleanup.callback(self._execute, f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
        # `template1` may hold the user's tables.
        self._execute(f"CREATE DATABASE {name} TEMPLATE template0")
        return self._url.set(database=name)

    def _execute(self, statement: str) -> None:
        try:
            with postgres_engine(self._url).connect() as connection:
                connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql(statement)
        except (sa.exc.DBAPIError, OSError) as error:
            said = error.orig.args[0] if isinstance(error, sa.exc.DBAPIError) and error.orig else error
            cause = redact(str(said.get("M") if isinstance(said, dict) else said))
            raise WheelgateError(
                f"cannot rehearse on PostgreSQL: {shorten(cause, 300).rstrip('.')}. "
                f"{VARIABLE} must name a server, and a user that may create databases"
            ) from None


def postgres_engine(url: sa.URL) -> sa.Engine:
    """`url` is written for libpq, whose options pg8000 takes in another form."""
    options = {name: values[-1] for name, values in url.normalized_query.items()}
    arguments: dict[str, Any] = {"timeout": _SECONDS}
    host, port = options.get("host") or url.host or "localhost", int(options.get("port") or url.port or 5432)
    arguments |= {"unix_sock": f"{host}/.s.PGSQL.{port}"} if host[0] == "/" else {"host": host, "port": port}
    if (mode := options.get("sslmode", "")).startswith("verify"):
        authority = options.get("sslrootcert", "system")
        context = ssl.create_default_context(cafile=None if authority == "system" else authority)
        context.check_hostname = mode == "verify-full"
        arguments["ssl_context"] = context
    elif mode in ("require", "disable"):
        arguments["ssl_context"] = mode == "require"
    plain = sa.URL.create("postgresql+pg8000", url.username, url.password, database=url.database)
    return sa.create_engine(plain, module=pg8000, connect_args=arguments, poolclass=sa.NullPool)


def _parsed(text: str) -> sa.URL:
    if not _URL.fullmatch(text):
        raise WheelgateError(
            f"{VARIABLE} must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "with any `@` or `/` in the password written as %40 or %2F"
        )
    url = sa.make_url(re.sub(r":(?=[/?][^@]*$|$)(?!//)", "", text))
    options = {name: values[-1] for name, values in url.normalized_query.items()}
    user = options.pop("user", url.username) or "postgres"
    password = options.pop("password", url.password)
    # Left in the query, it would win over the name of our database.
    database = options.pop("dbname", options.pop("database", url.database)) or "postgres"
    if password not in ("postgres", "postgresql"):
        remember_secret(password)
    return sa.URL.create("postgresql", user, password, url.host, url.port, database, options)


def _start(cleanup: ExitStack) -> sa.URL:
    """On the loopback address, with a password, since other users of the machine can reach that."""
    debian = sorted(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: path.parts[-3].zfill(4)
    )
    if not (initdb := shutil.which("initdb") or (debian and str(debian[-1]))):
        raise WheelgateError(
            f"`probe.upgrade.database` is postgresql, so name a server in {VARIABLE}, "
            "or install PostgreSQL and put its `initdb` on PATH"
        )
    # PostgreSQL refuses to run as root, and another user may not enter root's own temporary folder.
    user: dict[str, Any] = {}
    if sys.platform != "win32" and os.geteuid() == 0:
        import pwd

        nobody = pwd.getpwnam("nobody")
        user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    temporary = tempfile.TemporaryDirectory(prefix="wheelgate-", dir="/tmp" if user else None)
    folder, password = Path(cleanup.enter_context(temporary)), secrets.token_hex(16)
    (folder / "password").write_text(password)
    for path in (folder, folder / "password") if user else ():
        shutil.chown(path, user["user"])
    remember_secret(password)

    def run(program: str, *arguments: str, check: bool = True) -> None:
        command = [str(Path(initdb).resolve().with_name(program)), "--pgdata=data", *arguments]
        # A pipe would stay open in the server.
        with (folder / "log").open("ab") as log:
            ran = subprocess.run(command, cwd=folder, stdout=log, stderr=log, timeout=_SECONDS, **user)
        if check and ran.returncode:
            said = " ".join((folder / "log").read_text(errors="replace").splitlines()[-4:])
            raise WheelgateError(f"cannot start PostgreSQL; name a server in {VARIABLE}. It says: {said}")

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    login = ("--username=wheelgate", "--pwfile=password", "--auth=scram-sha-256")
    run("initdb", "--no-sync", "--encoding=UTF8", "--locale=C", *login)
    cleanup.callback(run, "pg_ctl", "stop", "--mode=immediate", check=False)
    options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
    run("pg_ctl", "start", "--wait", f"--options={options}")
    return sa.URL.create("postgresql", "wheelgate", password, "127.0.0.1", port, "postgres")
