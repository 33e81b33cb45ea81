"""A rehearsal with the real Django, and no configuration."""

import pytest

from tests.probe.probing import findings, notes, probe, severities, text_of
from tests.probe.test_django import real_django  # noqa: F401
from tests.probe.upgrade.apps import FIELDS, NEXT, django_app, for_each_row, gate, rehearsal_of, with_field

pytestmark = pytest.mark.rig

FORGETS_NAME = "migrations.SeparateDatabaseAndState([], [migrations.RemoveField('item', 'name')])"
SIZE = "models.IntegerField(null=True)"


def with_files(spec, **files):
    return spec.but(files=spec.files | {f"pkg/{name}.py": code for name, code in files.items()})


def rehearse(new, old=None, policy=None):
    return probe(old or django_app(), new.but(version="1.1"), policy=policy)


def test_a_sound_migration_passes_unless_rehearsed_and_the_users_database_is_not_used(tmp_path):
    databases = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": str(tmp_path / "users.db")}}
    policy = {
        "migrations": {"approval": "unless-rehearsed"},
        "probe": {"django": {"settings": {"DATABASES": databases}}},
    }

    ran = rehearse(with_field("size", SIZE), policy=policy)

    assert findings(ran) == []
    assert rehearsal_of(ran)["empty"] == []
    assert severities(gate(ran)) == {("migration-added", NEXT): "notice"}
    assert not (tmp_path / "users.db").exists()


def test_a_backfill_is_approved_unless_a_step_is_unread():
    policy = {"migrations": {"approval": "unless-rehearsed"}}
    backfill = for_each_row("row.note = json.dumps(row.name); row.save()")
    unread = django_app("migrations.RunPython(lambda *_: exec('1'))")

    assert gate(rehearse(backfill, policy=policy)).code == 0
    assert "not every step was read" in text_of(gate(rehearse(unread, policy=policy)), NEXT)


def test_only_a_change_that_reaches_the_models_is_rehearsed():
    def app(limit, views=""):
        models = django_app().files["pkg/models.py"].replace("20", "LIMIT")
        code = f"from pkg.limits import LIMIT\n{models}"
        return with_files(django_app(), models=code, limits=f"LIMIT = {limit}", views=views)

    assert "ehears" not in notes(rehearse(app(20, "x = 1"), app(20)))
    ran = rehearse(app(30), app(20))
    assert severities(ran) == {("schema-drift", "pkg_item"): "error"}
    assert "(type: `varchar(20)` → `varchar(30)`)" in text_of(ran, "pkg_item")


@pytest.mark.parametrize(
    ("new", "severity", "said"),
    [
        (with_field("code", "models.CharField(max_length=9, default='', unique=True)"), "error", "UNIQUE"),
        (for_each_row("row.note.upper()"), "error", "'NoneType' object has no attribute 'upper'"),
        (for_each_row("row.title"), "error", "'Item' object has no attribute 'title'"),
        (for_each_row("apps.get_model('pkg', 'Itme')"), "error", "doesn't have a 'Itme' model"),
        (for_each_row("row.name = {'a': 'b'}.get(row.name); row.save()"), "warning", "NOT NULL constraint"),
        (for_each_row("getattr(re, row.name.upper())"), "warning", "Seed `pkg_item`"),
        (for_each_row("json.loads(row.note)"), "warning", "Seed `pkg_item` in `probe.upgrade.before`"),
        (for_each_row("re.match('v', row.name).group()"), "warning", "Seed `pkg_item`"),
        (django_app("migrations.RunPython(lambda *_: __import__('redis'))"), "warning", "`probe.requires`"),
        (django_app("migrations.RunSQL('CREATE EXTENSION hstore')"), "warning", "It may need PostgreSQL"),
    ],
)
def test_a_migration_that_fails(new, severity, said):
    ran = rehearse(new)

    assert severities(ran) == {("upgrade-failed", NEXT): severity}
    assert said in text_of(ran, NEXT)


def test_a_seed_and_a_fields_choices_give_rows_that_decode():
    made = FIELDS | {"name": "models.CharField(max_length=20, choices=[('1', 'a'), ('2', 'b')])"}
    seed = "django-admin shell -c \"from pkg.models import Item; Item.objects.create(note='{}')\""

    assert findings(rehearse(for_each_row("int(row.name)", made=made), django_app(made=made))) == []
    seeded = rehearse(for_each_row("json.loads(row.note)"), policy={"probe": {"upgrade": {"before": seed}}})
    assert (findings(seeded), rehearsal_of(seeded)["upgrade"]) == ([], "passed")


@pytest.mark.parametrize(
    "new",
    [
        with_field("size", "models.IntegerField(default=0)"),
        with_field("note", "models.TextField(default='')", "AlterField"),
    ],
)
def test_the_baseline_can_no_longer_insert(new):
    ran = rehearse(new)

    assert severities(ran) == {("old-version-broken", "pkg_item"): "warning"}
    assert "NOT NULL constraint failed" in text_of(ran, "pkg_item")


@pytest.mark.parametrize(
    ("new", "severity", "said"),
    [
        (django_app(fields={"size": SIZE}), "error", "it lacks the column `size`"),
        (django_app(FORGETS_NAME, fields={"name": None}), "error", "it refuses the model's rows"),
        (
            django_app(fields={"note": None, "text": "models.TextField(null=True, db_column='note')"}),
            "warning",
            "Remove field note",
        ),
        (django_app(made=FIELDS | {"size": SIZE}), "error", "only a fresh install has the column `size`"),
        (
            django_app(fields={"note": "models.TextField(null=True, help_text='a')"}),
            "warning",
            "Alter field note",
        ),
    ],
)
def test_models_that_differ_from_the_schema(new, severity, said):
    ran = rehearse(new)

    assert severities(ran)["schema-drift", "pkg_item"] == severity
    assert severities(gate(ran))["schema-drift", "pkg_item"] == severity
    assert said in text_of(ran, "pkg_item")


def test_the_baselines_own_drift_and_the_type_of_an_automatic_key_are_no_finding():
    old = django_app(fields={"name": "models.CharField(max_length=30)"})
    config = """
        from django.apps import AppConfig
        class Config(AppConfig):
            name, default_auto_field = "pkg", "django.db.models.BigAutoField"
    """

    ran = rehearse(with_files(old, apps=config), old)

    assert (findings(ran), rehearsal_of(ran)["upgrade"]) == ([], "passed")


def test_a_shipped_migration_that_no_longer_makes_a_new_database():
    files = django_app().files
    first = "pkg/migrations/0001_initial.py"
    edited = files[first].replace("operations = [", "operations = [migrations.RunSQL('DROP TABLE absent'), ")

    ran = rehearse(django_app().but(files=files | {first: edited}))

    assert severities(ran) == {("upgrade-failed", first): "error"}
    assert "fails on a new database" in text_of(ran, first)


def test_a_baseline_that_cannot_be_set_up_is_a_note_unless_the_policy_asked():
    old, new = (
        with_files(each, apps="import django.conf; django.conf.settings.OWN")
        for each in (django_app(), with_field("size", SIZE))
    )

    ran = rehearse(new, old)
    asked = rehearse(new, old, {"probe": {"upgrade": {"database": "sqlite"}}})

    assert "not rehearsed, since the baseline's app `pkg` does not start" in notes(ran)
    assert "`probe.django`" in notes(ran)
    assert ran.json["comparisons"][0]["probe"]["rehearsals"] == []
    assert (asked.code, "cannot rehearse the upgrade" in asked.json["error"]) == (2, True)
