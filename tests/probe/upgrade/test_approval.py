"""What the gate makes of a rehearsal."""

import json
from pathlib import Path

import pytest

from tests.probe.probing import findings, severities, text_of
from tests.probe.upgrade.apps import COMMANDS, JOBS, SECOND, gate, rehearse_sql, sql_app
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec

ADD = "ALTER TABLE jobs ADD size INT;"
UNLESS = {"migrations": {"approval": "unless-rehearsed"}}
EVIDENCE = (
    "Rehearsed on SQLite with rows in 1 of 1 table: the upgrade passes, and 1.0 still reads and writes."
)


def test_it_fails_by_default_and_passes_under_the_key_that_the_comment_names():
    probed = rehearse_sql(ADD)

    blocked, comment = gate(probed), gate(probed, "--format=markdown").out
    Path("wheelgate.yml").write_text(json.dumps(UNLESS | {"fail-on": "warning"}))
    passed, unprobed = gate(probed), wheelgate("check", "new", "--baseline", "old")

    assert (blocked.code, passed.code, unprobed.code) == (1, 0, 1)
    assert comment.count(EVIDENCE) == 1
    assert "`migrations.approval: unless-rehearsed`" in comment
    assert severities(passed) == {("migration-added", SECOND): "notice"}
    assert EVIDENCE in text_of(passed, SECOND)
    assert findings(passed)[0]["fingerprint"] == findings(blocked)[0]["fingerprint"]


@pytest.mark.rig
def test_a_new_table_needs_no_rows():
    second = "CREATE TABLE tags (name TEXT); CREATE INDEX by_name ON tags (name);"

    assert gate(rehearse_sql(second, policy=UNLESS)).code == 0


@pytest.mark.rig
@pytest.mark.parametrize(
    ("second", "options", "reason"),
    [
        ("CREATE UNIQUE INDEX one ON jobs (name);", {}, "the upgrade did not pass"),
        (
            ADD + "SAVEPOINT a; PRAGMA writable_schema = 1; ATTACH ':memory:' AS b;",
            {},
            "not every step was read",
        ),
        (ADD, {"after": ["app run 'SELECT 1'"]}, "it was not seen to run"),
        (
            "CREATE INDEX a ON jobs (absent);",
            {"after": ["app run 'ALTER TABLE jobs ADD b'"]},
            "not seen to run",
        ),
        (ADD, {"after": ["app run nonsense"]}, "the upgrade was not rehearsed"),
        (
            ADD,
            {"first": JOBS.replace("note TEXT", "note TEXT, CHECK (name = 'a')")},
            "there were no rows in `jobs`",
        ),
        (ADD, {"rollback": []}, "the previous version was not tried"),
        (ADD, {"rollback": ["app run \"INSERT INTO jobs VALUES (9, 'a', '')\""]}, "version no longer works"),
        (
            "ALTER TABLE jobs DROP note;",
            {"rollback": ["app run 'SELECT 1'"]},
            "a finding of `migration-destructive`",
        ),
    ],
)
def test_each_condition_keeps_the_error(second, options, reason):
    # Neither job's levels can hide a fault.
    off = dict.fromkeys(("upgrade-failed", "old-version-broken", "migration-destructive"), "off")
    probed = rehearse_sql(second, policy=UNLESS | {"rules": off}, **options)

    ran = gate(probed)
    Path("wheelgate.yml").write_text(json.dumps({"probe": {"upgrade": COMMANDS}}))

    assert severities(ran)["migration-added", SECOND] == "error"
    assert reason in text_of(ran, SECOND)
    assert "unless-rehearsed" not in gate(probed).out


@pytest.mark.rig
def test_another_baseline_of_the_same_version_does_not_count():
    probed = rehearse_sql(ADD, policy=UNLESS)
    WheelSpec(sql_app() | {"pkg/data.txt": ""}).write(Path("rebuilt"))

    ran = gate(probed, baseline="rebuilt")

    assert severities(ran)["migration-added", SECOND] == "error"
    assert "the probe had another baseline" in text_of(ran, SECOND)
