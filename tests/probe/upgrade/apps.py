"""Small applications with a database: one that runs SQL scripts, and one for Django."""

from pathlib import Path

from tests.probe.probing import probe
from tests.support.running import wheelgate
from tests.support.wheels import WheelSpec

_RUNNER = """
import os, pathlib, sqlite3, sys
def main():
    url = os.environ["DATABASE_URL"]
    db = sqlite3.connect(url.removeprefix("sqlite:///"), isolation_level=None)
    if sys.argv[1] == "run":
        return print(db.execute(sys.argv[2]).fetchall())
    assert sys.argv[2] == url
    db.execute("CREATE TABLE IF NOT EXISTS schema_migrations (name TEXT)")
    done = {name for name, in db.execute("SELECT name FROM schema_migrations")}
    for path in sorted(pathlib.Path(__file__).parent.glob("migrations/*.sql")):
        if path.name not in done:
            db.executescript(path.read_text())
            db.execute("INSERT INTO schema_migrations VALUES (?)", [path.name])
"""
JOBS = "CREATE TABLE jobs (id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL, note TEXT);"
SECOND = "pkg/migrations/002_next.sql"
COMMANDS = {
    "before": ["app migrate $DATABASE_URL"],
    "after": ["app migrate ${DATABASE_URL}"],
    "rollback": ["app run \"INSERT INTO jobs (name, note) VALUES ('a', NULL)\""],
}


def sql_app(second=None, first=JOBS):
    return {
        "pkg/__init__.py": _RUNNER,
        ".dist-info/entry_points.txt": "[console_scripts]\napp = pkg:main",
        "pkg/migrations/001_start.sql": first,
        **({SECOND: second} if second else {}),
    }


def rehearse_sql(second, *flags, first=JOBS, policy=None, **commands):
    policy = {"probe": {"upgrade": COMMANDS | commands}, **(policy or {})}
    return probe(sql_app(first=first), sql_app(second, first), *flags, policy=policy)


def gate(probed, *flags, baseline="old"):
    """Checks the wheels that were just probed."""
    Path("probe.json").write_text(probed.out)
    return wheelgate(
        "check", "new", "--baseline", baseline, "--probe-report=probe.json", "--format=json", *flags
    )


def rehearsal_of(ran):
    (rehearsal,) = ran.json["comparisons"][0]["probe"]["rehearsals"]
    return rehearsal


FIELDS = {"name": "models.CharField(max_length=20)", "note": "models.TextField(null=True)"}
NEXT = "pkg/migrations/0002_next.py"


def django_app(*operations, fields=None, code="", made=FIELDS, requires=("django",)):
    """`made` are the fields of the first migration, and `operations` those of a second."""

    def migration(dependencies, steps, code=""):
        return (
            f"from django.db import migrations, models\n{code}\nclass Migration(migrations.Migration):\n"
            f"    dependencies = {dependencies}\n    operations = [{', '.join(steps)}]\n"
        )

    columns = "".join(f"({name!r}, {field}), " for name, field in made.items())
    key = "('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID'))"
    model = "".join(f"    {name} = {field}\n" for name, field in (made | (fields or {})).items() if field)
    files = {
        "pkg/__init__.py": "",
        "pkg/models.py": f"from django.db import models\nclass Item(models.Model):\n{model}",
        "pkg/migrations/__init__.py": "",
        "pkg/migrations/0001_initial.py": migration(
            [], [f"migrations.CreateModel('Item', [{key}, {columns}])"]
        ),
        **({NEXT: migration([("pkg", "0001_initial")], operations, code)} if operations else {}),
    }
    return WheelSpec(files, requires=requires)


def with_field(name, field, operation="AddField", **options):
    return django_app(f"migrations.{operation}('item', {name!r}, {field})", fields={name: field}, **options)


def for_each_row(statement, **options):
    code = f"def forwards(apps, editor):\n    for row in apps.get_model('pkg', 'Item').objects.all(): {statement}"
    return django_app("migrations.RunPython(forwards)", code=f"import json, re\n{code}", **options)
