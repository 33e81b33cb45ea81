"""These rows run in tests/probe, with real installs."""

from tests.probe.projects import SdistSpec
from tests.probe.upgrade.apps import COMMANDS, JOBS, sql_app
from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec


def command(code):
    return {
        "pkg/__init__.py": "",
        "pkg/_cli.py": code,
        ".dist-info/entry_points.txt": "[console_scripts]\nrun = pkg._cli:main",
    }


REHEARSED = {"probe": {"upgrade": COMMANDS}}
NEW_COLUMN = sql_app("ALTER TABLE jobs ADD size INT;")

CASES = [
    fires(
        "install-failed",
        "a requirement that the index lacks",
        WheelSpec(),
        WheelSpec(requires=("Nowhere_Found>=1",)),
        "nowhere-found",
        says=("does not install on Python", "was not found"),
    ),
    quiet(
        "install-failed",
        "a marker leaves it out",
        WheelSpec(),
        WheelSpec(requires=("absent; os_name == 'other'",)),
    ),
    fires(
        "import-failed",
        "the package raises",
        {"pkg/__init__.py": ""},
        {"pkg/__init__.py": "raise ValueError('boom')"},
        "pkg",
        says=("no longer imports", "ValueError: boom", "Reproduce: `uv run"),
    ),
    quiet(
        "import-failed",
        "it failed before",
        {"pkg/__init__.py": "", "pkg/plot.py": "import absent"},
        {"pkg/__init__.py": "", "pkg/plot.py": "import absent.more"},
    ),
    fires(
        "script-failed",
        "the function is gone",
        command("main = print"),
        command(""),
        "run",
        says="AttributeError",
    ),
    quiet(
        "script-failed", "it is loaded and not called", command("main = print"), command("def main(): 1 / 0")
    ),
    fires(
        "sdist-broken",
        "the build needs a file that was left out",
        SdistSpec(),
        SdistSpec(version="1.1", without=("VERSION",)),
        "pkg-1.1.tar.gz",
        says=("does not build", "No such file or directory: 'VERSION'"),
    ),
    quiet("sdist-broken", "it builds", SdistSpec(), SdistSpec(version="1.1")),
    fires(
        "upgrade-failed",
        "a unique index on duplicates",
        sql_app(),
        sql_app("CREATE UNIQUE INDEX one ON jobs (name);"),
        COMMANDS["after"][0],
        says="UNIQUE constraint failed: jobs.name",
        policy=REHEARSED,
    ),
    quiet("upgrade-failed", "a new column", sql_app(), NEW_COLUMN, policy=REHEARSED),
    fires(
        "schema-drift",
        "a shipped migration gains an index",
        sql_app(),
        sql_app(first=JOBS + "CREATE INDEX by_name ON jobs (name);"),
        "jobs",
        says="only a fresh install has the index on `name`",
        policy=REHEARSED,
        severity="warning",
    ),
    quiet(
        "schema-drift",
        "a default",
        sql_app(),
        sql_app(first=JOBS.replace("TEXT", "TEXT DEFAULT ''")),
        policy=REHEARSED,
    ),
    fires(
        "old-version-broken",
        "a renamed column",
        sql_app(),
        sql_app("ALTER TABLE jobs RENAME note TO remark;"),
        COMMANDS["rollback"][0],
        says="has no column named note",
        policy=REHEARSED,
        severity="warning",
    ),
    quiet(
        "old-version-broken",
        "a new table",
        sql_app(),
        sql_app("CREATE TABLE tags (a INT);"),
        policy=REHEARSED,
    ),
]
