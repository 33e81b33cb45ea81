"""A rehearsal by the policy's commands."""

from pathlib import Path

import pytest

from tests.probe.probing import findings, notes, package, probe, severities, text_of
from tests.probe.upgrade.apps import COMMANDS, JOBS, rehearsal_of, rehearse_sql, sql_app
from tests.support.wheels import WheelSpec

AFTER, ROLLBACK = COMMANDS["after"][0], COMMANDS["rollback"][0]
UNIQUE = "CREATE UNIQUE INDEX one ON jobs (name);"
rig = pytest.mark.rig


def test_a_sound_migration_and_a_table_that_cannot_be_filled(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{Path('users.db').absolute()}")

    ran = rehearse_sql(
        "ALTER TABLE jobs ADD size INT;", first=JOBS + "CREATE TABLE odd (a INT NOT NULL CHECK (0));"
    )

    assert findings(ran) == []
    assert (
        "Rehearsed on SQLite with rows in 1 of 2 tables: the upgrade passes, and 1.0 still reads and writes. "
        "`odd` could not be filled."
    ) in ran.json["notes"]
    assert not Path("users.db").exists()


@rig
def test_a_waiver_of_one_failure_does_not_cover_the_commands_next():
    first, second = (findings(rehearse_sql(each))[0] for each in (UNIQUE, "DROP TABLE absent;"))

    assert first["subject"] == second["subject"]
    assert first["fingerprint"] != second["fingerprint"]


@rig
def test_a_failure_from_generated_text_names_its_table_and_hides_no_other():
    first = JOBS + "CREATE TABLE a (x TEXT); CREATE TABLE blobs (body TEXT); CREATE TABLE z (x TEXT);"
    decode = "UPDATE blobs SET body = json(body);"

    ran = rehearse_sql(decode, first=first)

    assert severities(ran) == {("upgrade-failed", AFTER): "warning"}
    assert "Seed `blobs` in `probe.upgrade.before`." in text_of(ran, AFTER)
    assert severities(rehearse_sql(decode + UNIQUE, first=first)) == {("upgrade-failed", AFTER): "error"}
    seed = "app run \"INSERT INTO blobs VALUES ('{}')\""
    assert findings(rehearse_sql(decode, first=first, before=[*COMMANDS["before"], seed])) == []


@rig
@pytest.mark.parametrize(
    ("value", "severity"), [("name", "error"), ("substr(name, 1, instr(name, ':'))", "warning")]
)
def test_a_clash_of_computed_values_is_an_error_if_it_takes_the_duplicate(value, severity):
    second = f"""
        ALTER TABLE jobs ADD slug TEXT; UPDATE jobs SET slug = {value}; CREATE UNIQUE INDEX one ON jobs (slug);
    """

    assert severities(rehearse_sql(second)) == {("upgrade-failed", AFTER): severity}


@rig
def test_a_syntax_error_is_an_error_once_the_database_is_named():
    assert severities(rehearse_sql("CREATE EXTENSION a;")) == {("upgrade-failed", AFTER): "warning"}
    assert severities(rehearse_sql("CREATE EXTENSION a;", database="sqlite")) == {
        ("upgrade-failed", AFTER): "error"
    }


@rig
def test_the_previous_version_breaks_and_the_rewritten_table_is_named():
    rebuild = """
        CREATE TABLE next (id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL);
        INSERT INTO next SELECT id, name FROM jobs; DROP TABLE jobs; ALTER TABLE next RENAME TO jobs;
    """

    ran = rehearse_sql(rebuild)

    assert severities(ran) == {("old-version-broken", ROLLBACK): "warning"}
    assert "1.0 no longer works. It rewrote `jobs`." in notes(ran)


@rig
def test_a_rollback_that_chokes_on_generated_rows_is_tried_without_them():
    read = "app run 'SELECT json(name), note FROM jobs'"

    assert (
        rehearsal_of(rehearse_sql("ALTER TABLE jobs ADD size INT;", rollback=[read]))["previous"] == "works"
    )


@rig
def test_an_edited_migration_leaves_upgrades_unlike_fresh_installs():
    new = sql_app(first=JOBS.replace("note TEXT", "note TEXT DEFAULT '', size INT").replace("20", "30"))

    ran = probe(sql_app(), new, policy={"probe": {"upgrade": COMMANDS}})

    assert severities(ran) == {("schema-drift", "jobs"): "warning"}
    assert text_of(ran, "jobs").endswith(
        "the column `name` is `varchar(20) not null`, and `varchar(30) not null` in a fresh install and only a "
        "fresh install has the column `size`."
    )


@rig
def test_what_fails_with_the_baseline_too_is_subtracted():
    ran = rehearse_sql(UNIQUE, after=["app run nonsense"])

    assert (ran.code, findings(ran)) == (0, [])
    assert "not rehearsed, since `app run nonsense` fails with the baseline too" in notes(ran)
    assert ran.json["comparisons"][0]["probe"]["rehearsals"] == []
    assert rehearsal_of(rehearse_sql("SELECT 1;", rollback=["app run nonsense"]))["previous"] == "untried"


@rig
def test_a_file_in_the_home_that_the_candidate_cannot_read():
    def app(key):
        code = f"""
            import json, pathlib
            path = pathlib.Path.home() / "app.json"
            path.exists() or path.write_text('{{"{key}": 1}}')
            json.loads(path.read_text())["{key}"]
        """
        return package(__main__=code)

    commands = dict.fromkeys(("before", "after"), "python -m pkg")

    ran = probe(app("size"), app("colour"), policy={"probe": {"upgrade": commands}})

    assert severities(ran) == {("upgrade-failed", "python -m pkg"): "error"}
    assert "`KeyError: 'colour'`" in text_of(ran, "python -m pkg")


@rig
def test_a_failure_of_the_target_branch_is_inherited():
    WheelSpec(sql_app(UNIQUE)).write(Path("base"))

    assert rehearse_sql(UNIQUE, "--base", "base").statuses == {AFTER: "inherited"}


@rig
@pytest.mark.parametrize(
    ("upgrade", "said"),
    [
        (
            COMMANDS | {"before": ["app run nonsense"]},
            "cannot rehearse the upgrade, since `app run nonsense` fails",
        ),
        (COMMANDS | {"before": ["absent"]}, "`absent` fails: the command is not installed"),
        (COMMANDS | {"after": ["absent"]}, "which neither wheel installs"),
        (COMMANDS | {"before": []}, "`probe.upgrade.after` needs `before`"),
        (COMMANDS | {"after": []}, "the wheel has no Django app"),
        (COMMANDS | {"rollback": ["app 'open"]}, "`probe.upgrade.rollback` has `app 'open`"),
        ({"database": "mysql"}, "unknown value `mysql`"),
        ("on", "unknown value `on`"),
    ],
)
def test_a_rehearsal_that_was_asked_for_and_cannot_be_made(upgrade, said):
    ran = probe(sql_app(), sql_app(UNIQUE), policy={"probe": {"upgrade": upgrade}})

    assert ran.code == 2
    assert said in ran.json["error"]


@rig
def test_without_commands_a_note_asks_for_them_unless_it_is_off():
    assert "Give the commands" in notes(probe(sql_app(), sql_app(UNIQUE)))
    for off in ("off", False):
        assert "ehears" not in notes(probe(sql_app(), sql_app(UNIQUE), policy={"probe": {"upgrade": off}}))
