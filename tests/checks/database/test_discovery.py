import pytest

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.roles.migrations import migration_kinds

ALEMBIC = "revision = 'a'\ndown_revision = None\n"
DJANGO = "from django.db import migrations\nclass Migration(migrations.Migration):\n    operations = []\n"
DDL = "CREATE TABLE t (id int);"


def kinds(folder, files, policy=None):
    wheel = WheelSpec(files).write(folder)
    with compared(wheel, wheel, policy) as comparison:
        return migration_kinds(comparison.new)


@pytest.mark.parametrize(
    ("path", "content", "kind"),
    [
        ("pkg/schemas/db/state/009_x.py", ALEMBIC, "alembic"),
        ("pkg/v/a.py", "revision: str = 'a'\ndown_revision: str | None = None\n", "alembic"),
        ("pkg/v/a.py", "revision, down_revision = 'a', None\n", "alembic"),
        ("pkg/v/a_ab_test.py", ALEMBIC, "alembic"),
        ("pkg/v/a.py", ALEMBIC + "def upgrade(:\n", "alembic"),
        ("pkg/app/migrations/0001_initial.py", DJANGO, "django"),
        ("pkg/app/migrations/initial.py", DJANGO, "django"),
        ("pkg/migrations/0001.x.py", "from yoyo import step\nsteps = [step('SELECT 1')]\n", "yoyo"),
        ("pkg/migrations/001_x.sql", "", "sql"),
        ("pkg/migrations/sysdb/00001-x.sqlite.sql", "", "sql"),
        ("pkg/migrations/20250101_x/migration.sql", "", "sql"),
        ("pkg/schema/delta/80/x.sql.postgres", "", "sql"),
        ("pkg/res/V1_2__x.sql", "", "sql"),
        ("pkg/res/R__views.sql", "", "sql"),
        ("pkg/res/1_x.up.sql", "", "sql"),
        ("pkg/res/1_x.sql", "-- migrate:up\n", "sql"),
        ("pkg/migrations/users.sql", "-- depends: base\n", "sql"),
        ("pkg/sql/001_x.sql", DDL, "sql"),
        ("pkg/sql/001_x.sql", "DROP TABLE t;", "sql"),
        ("pkg/db/001_x.sql", "CREATE UNIQUE INDEX i ON t (a);", "sql"),
        ("pkg/sql/001_x.sql", "SELECT 1;", None),
        ("pkg/queries/01.sql", "SELECT 1", None),
        ("pkg/queries/01.sql", DDL, "sql"),
        ("pkg/migrations/schema.sql", DDL, None),
        ("pkg/migrations/env.py", "from alembic import context\n", None),
        ("pkg/migrations/script.py.mako", ALEMBIC, None),
        ("pkg/test_utils/project/app/migrations/0001_a.py", DJANGO, None),
        ("pkg/migrations/_base.py", DJANGO, None),
        ("pkg/migration_utils.py", "def f(s):\n    revision = down_revision = s\n", None),
        ("pkg/migrations/writer.py", f'TEMPLATE = """\n{ALEMBIC}{DJANGO}"""\n', None),
        (
            "pkg/migrations/record.py",
            "from django.db import models\nclass Migration(models.Model): ...",
            None,
        ),
        ("pkg/static/jquery-migrate.js", "", None),
        ("pkg/tests/app/migrations/0001_initial.py", DJANGO, None),
        ("pkg/test/app/migrations/0001_initial.py", DJANGO, None),
        ("pkg/fixtures/migrations/001_x.sql", DDL, None),
        ("pkg/project_template/home/migrations/0001_initial.py", DJANGO, None),
        ("examples/v/a.py", ALEMBIC, None),
    ],
)
def test_recognition(tmp_path, path, content, kind):
    assert kinds(tmp_path, {path: content}).get(path) == kind


def test_an_app_may_be_called_templates(tmp_path):
    files = {"pkg/templates/apps.py": "", "pkg/templates/migrations/0001_initial.py": DJANGO}
    assert list(kinds(tmp_path, files).values()) == ["django"]


def test_the_policy_has_the_last_word(tmp_path):
    files = {
        "pkg/steps/__init__.py": "",
        "pkg/steps/a.py": "",
        "pkg/tests/a.py": ALEMBIC,
        "pkg/b.py": ALEMBIC,
    }
    policy = {"migrations": {"paths": ["pkg/steps/*.py", "pkg/tests/*"], "ignore": ["pkg/b.py"]}}
    assert kinds(tmp_path, files, policy) == {"pkg/steps/a.py": "other", "pkg/tests/a.py": "alembic"}
