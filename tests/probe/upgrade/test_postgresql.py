"""A rehearsal on a real PostgreSQL, with the drivers of the real index."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.probe.probing import notes, package, probe, severities, text_of, written
from tests.probe.upgrade.apps import NEXT, django_app, rehearsal_of, with_field
from tests.support.postgres import postgres
from tests.support.published import INDEX
from tests.support.wheels import WheelSpec

pytestmark = pytest.mark.rig

VARIABLE = "WHEELGATE_DATABASE_URL"
PASSWORD = "hunter/ two"


def policy(**commands):
    return {"probe": {"upgrade": {"database": "postgresql", **commands}}}


@pytest.fixture
def real_index(index, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", INDEX)


@pytest.fixture
def users_server(monkeypatch):
    """Gives a function that lists its databases, and the tables of the user's own."""
    with postgres() as url:
        engine = sa.create_engine(url, poolclass=sa.NullPool)
        with engine.begin() as connection:
            connection.exec_driver_sql("CREATE TABLE precious (name TEXT)")
        named = url.set(password=PASSWORD).update_query_dict({"dbname": "postgres"}).render_as_string(False)
        monkeypatch.setenv(VARIABLE, named)
        monkeypatch.setenv("DATABASE_URL", named)

        def contents():
            query = """
                SELECT datname FROM pg_database WHERE NOT datistemplate UNION SELECT name FROM precious
                UNION SELECT tablename FROM pg_tables WHERE schemaname = 'public'
            """
            with engine.connect() as connection:
                return set(connection.exec_driver_sql(query).scalars())

        yield contents


@pytest.mark.usefixtures("real_index")
def test_a_server_of_its_own_refuses_what_sqlite_lets_through_and_is_stopped():
    requires = ("django==5.2.1",)
    shorter = with_field("name", "models.CharField(max_length=5)", "AlterField", requires=requires)

    ran = probe(django_app(requires=requires), shorter.but(version="1.1"), policy=policy())

    assert severities(ran) == {("upgrade-failed", NEXT): "error"}
    assert "value too long" in text_of(ran, NEXT)
    assert rehearsal_of(ran)["database"].startswith("PostgreSQL 1")


@pytest.mark.usefixtures("real_index")
def test_alembic_on_the_users_server_with_the_driver_of_an_old_sqlalchemy(users_server):
    def app(version, *bodies):
        run = """
            import os, pathlib, sys
            from alembic import command, config
            settings = config.Config()
            settings.set_main_option("script_location", str(pathlib.Path(__file__).parent / "db"))
            command.upgrade(settings, "head")
        """
        env = """
            import os, sqlalchemy
            from alembic import context
            with sqlalchemy.create_engine(os.environ["DATABASE_URL"]).begin() as connection:
                context.configure(connection)
                context.run_migrations()
        """
        files = package(__main__=run) | {"pkg/db/env.py": env}
        for number, body in enumerate(bodies):
            files[f"pkg/db/versions/{number}_step.py"] = (
                f"import os, sqlalchemy as sa\nfrom alembic import op\nrevision = 'r{number}'\n"
                f"down_revision = {f'r{number - 1}' if number else None!r}\ndef upgrade():\n    {body}\n"
            )
        return WheelSpec(files, version=version, requires=("alembic==1.13.1", "sqlalchemy==2.0.36"))

    first = "op.create_table('jobs', sa.Column('size', sa.Integer))"
    wider = "op.alter_column('jobs', 'size', type_=sa.BigInteger)"
    leak = "raise RuntimeError(os.environ['DATABASE_URL'] + ' ' + op.get_bind().engine.url.password)"
    commands = policy(before="python -m pkg", after="python -m pkg")

    sound = probe(app("1.0", first), app("1.1", first, wider), policy=commands)
    broken = probe(app("1.0", first), app("1.1", first, leak), policy=commands)

    assert (
        "with rows in 1 of 1 table: the upgrade passes, and 1.0 was not tried on it. It rewrote `jobs`."
        in notes(sound)
    )
    assert severities(broken) == {("upgrade-failed", "pkg/db/versions/1_step.py"): "error"}
    assert "hunter" not in broken.out + broken.err
    assert users_server() == {"postgres", "precious"}


def test_a_driver_that_does_not_install_is_named(index):
    index.add(WheelSpec({"sqlalchemy/__init__.py": ""}, name="sqlalchemy", version="1.4"))
    app = WheelSpec(package(), requires=("sqlalchemy",))

    ran = probe(app, app, policy=policy(before="python -V", after="python -V"))

    assert ran.code == 2
    assert "the driver for PostgreSQL does not install" in ran.json["error"]
    assert "psycopg2-binary" in ran.json["error"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("is_own", [True, False])
def test_an_interrupted_rehearsal_leaves_no_database(stop, is_own, users_server, monkeypatch, tmp_path):
    if is_own:
        monkeypatch.delenv(VARIABLE)
    seen = tmp_path / "url"
    wait = f"""
        import os, pathlib, time
        pathlib.Path({str(seen)!r}).write_text(os.environ["DATABASE_URL"])
        time.sleep(99)
    """
    words = written(package(__main__=wait), package(), policy(before="python -m pkg", after="python -m pkg"))
    with subprocess.Popen(
        [sys.executable, "-m", "wheelgate", "probe", *words],
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (seen.exists() and seen.read_text()):
            time.sleep(0.05)
        url = sa.make_url(seen.read_text().strip()).set(drivername="postgresql+psycopg")
        # An open connection must not keep the database alive.
        connection = sa.create_engine(url, poolclass=sa.NullPool).connect()
        folder = Path(connection.exec_driver_sql("SHOW data_directory").scalar())
        for _ in range(2):  # The second comes while it cleans up.
            process.send_signal(stop)
            time.sleep(0.02)

    connection.invalidate()
    assert process.returncode in (128 + stop, -stop)
    assert users_server() == {"postgres", "precious"}
    assert folder.exists() != is_own
    with pytest.raises(sa.exc.OperationalError):
        connection.engine.connect()


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("postgresql://me:hun@ter2@localhost/db", "written as %40"),
        ("postgresql://me:hun/ter2@localhost/db", "written as %40"),
        ("mysql://me:hunter2@localhost/db", "must look like postgresql://"),
        ("postgres://me:hunter2@/db?host={folder}", "cannot rehearse on PostgreSQL"),
    ],
)
def test_an_address_that_does_not_work_is_exit_2_without_its_password(url, said, monkeypatch):
    monkeypatch.setenv(VARIABLE, url.format(folder=os.getcwd()))

    ran = probe(package(), package(), policy=policy(before="python -V", after="python -V"))

    assert (ran.code, said in ran.json["error"]) == (2, True)
    assert "ter2" not in ran.out + ran.err
