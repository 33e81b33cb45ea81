"""Cases of one rule that do more or less harm than is usual for it."""

from tests.rules.table import fires, quiet
from tests.support.migrations import django_migration, revision
from tests.support.wheels import WheelSpec

INIT = {"pkg/__init__.py": ""}
LIBRARY = {"profile": "library"}


def loses(title, severity, *paths, code="", later=None, kept=("pkg/kept.json",), **fields):
    stays = {**INIT, **dict.fromkeys(kept, "kept")}
    old = {**stays, "pkg/views.py": code, **{path: path for path in paths}}
    new = WheelSpec({**stays, "pkg/views.py": code if later is None else later}, **fields)
    return fires("file-removed", title, old, new, *paths, severity=severity)


PAGE = "pkg/templates/pkg/page.html"
# fmt: off
FILES = [
    loses("a template that is still named", "error", PAGE, code="render('pkg/page.html')"),
    loses("one named without its folder", "error", "pkg/templates/page.html", code="render('page.html')"),
    loses("a file beside the code", "error", "pkg/a.yml", code="files('pkg') / 'a.yml'"),
    loses("a path that is joined", "error", "pkg/data/a.yml", code="join(HERE, 'data', 'a.yml')"),
    loses("a folder in a constant", "error", "pkg/data/a.yml", code="DATA_DIR / 'a.yml'"),
    loses("the end of an f-string", "error", "pkg/data/a.yml", code="open(f'{HERE}/data/a.yml')"),
    loses("an asset specification", "error", "pkg/data/a.yml", code="load('pkg:data/a.yml')"),
    loses("a library that is still loaded", "error", "pkg/libz.so", code="CDLL(HERE / 'libz.so')"),
    loses("the code let it go", "warning", PAGE, code="render('pkg/page.html')", later="render()"),
    loses("only a comment names it", "warning", PAGE, code="'''pkg/page.html'''  # pkg/page.html"),
    loses("a user's file has its name", "warning", "pkg/sample/a.yml", code="open('a.yml')"),
    loses("another file has its name", "warning", "pkg/a.yml", code="load('a.yml')", kept=["pkg/x/a.yml"]),
    loses("a new requirement may ship it", "warning", PAGE, code="render('pkg/page.html')",
          requires=["pkg-data==1"]),
    loses("the only template", "error", PAGE, kept=[]),
    loses("all the data", "error", "pkg/x/a.json", "pkg/x/b.json", kept=["pkg/py.typed"]),
    loses("all the data of a subpackage", "error", "pkg/sub/a.json", "pkg/sub/b.json",
          kept=["pkg/kept.json", "pkg/sub/__init__.py"]),
    loses("a folder that is still listed", "error", "pkg/x/a.json", code="listdir(HERE / 'x')", kept=[]),
    loses("all the data, and the code that read it", "warning", "pkg/x/a.json", "pkg/x/b.json",
          code="glob('x/*.json')", later="DATA = {}", kept=[]),
    loses("one stray file", "warning", "pkg/todo.txt", kept=[]),
    loses("only sources and prose", "warning", "pkg/a.h", "pkg/guide.rst", kept=[]),
    fires("file-removed", "all the data, with a module",
          {**INIT, "pkg/_a.py": "", "pkg/a.js": "a", "pkg/b.js": "b"},
          INIT, "pkg/a.js", "pkg/b.js"),
    fires("file-removed", "moved, and named at its old path",
          {**INIT, "pkg/a.py": "load('old/a.yml')", "pkg/old/a.yml": "a"},
          {**INIT, "pkg/a.py": "load('old/a.yml')", "pkg/new/a.yml": "a"}, "pkg/old/a.yml", severity="error"),
]
# fmt: on

NOTE = "CreateModel('Note', [('id', models.AutoField(primary_key=True)), ('text', models.TextField())])"
TEXT, TITLE = "    text = models.TextField()\n", "    title = models.TextField(null=True)\n"
MODEL = f"from django.db import models\nclass Note(models.Model):\n{TEXT}"
ABSTRACT = (
    "from django.db import models\nclass Base(models.Model):\n    class Meta:\n        abstract = True\n"
)
APP = {"shop/__init__.py": "", "shop/migrations/0001_a.py": django_migration(NOTE)}
CREATE = "op.create_table('note', sa.Column('id', sa.Integer, primary_key=True))"
ALEMBIC = {"shop/__init__.py": "", "shop/versions/a.py": revision("a", None, CREATE)}
TABLE = (
    "import sqlalchemy as sa\nclass {0}(Base):\n    __tablename__ = '{1}'\n"
    "    id = sa.Column(sa.Integer, primary_key=True)\n"
)
MAPPED, COLUMN = TABLE.format("Note", "note"), "    title = sa.Column(sa.Text)\n"


def models(title, severity, files, old, new):
    sides = ({**files, "shop/models.py": text} for text in (old, new))
    return fires("schema-changed", title, *sides, "shop/models.py", severity=severity)


def after_note(*operations):
    return {**APP, "shop/migrations/0002_b.py": django_migration(*operations, after=["0001_a"])}


ADD_TITLE = "AddField('Note', 'title', models.TextField(null=True))"
# fmt: off
SCHEMAS = [
    models("a field with no migration", "error", APP, MODEL, MODEL + TITLE),
    models("a field of an abstract base", "error", APP,
           f"{ABSTRACT}{TEXT}class Note(Base): ...", f"{ABSTRACT}{TEXT}{TITLE}class Note(Base): ..."),
    models("an abstract model for users", "warning", APP, ABSTRACT + TEXT, ABSTRACT + TEXT + TITLE),
    models("a model with no migration", "error", APP, MODEL, f"{MODEL}class Tag(models.Model):\n{TEXT}"),
    models("an earlier release migrated it", "warning", after_note(ADD_TITLE), MODEL, MODEL + TITLE),
    models("an earlier release removed it", "error", after_note(ADD_TITLE, "RemoveField('Note', 'title')"),
           MODEL, MODEL + TITLE),
    models("an app with no migrations", "warning", {}, MODEL, MODEL + TITLE),
    models("a field that only changed", "warning", APP, MODEL, MODEL.replace("Field()", "Field(null=True)")),
    models("a column with no revision", "error", ALEMBIC, MAPPED, MAPPED + COLUMN),
    models("a table with no revision", "error", ALEMBIC, MAPPED, MAPPED + TABLE.format("Tag", "tag")),
    models("the code creates missing tables", "warning", {**ALEMBIC, "shop/db.py": "meta.create_all(engine)"},
           MAPPED, MAPPED + TABLE.format("Tag", "tag")),
    models("the code adds the column", "warning", {**ALEMBIC, "shop/db.py": "add_column('note', 'title')"},
           MAPPED, MAPPED + COLUMN),
    models("revisions name no column", "warning",
           {"shop/versions/a.py": revision("a", None, "Base.metadata.create_all(op.get_bind())")},
           MAPPED, MAPPED + COLUMN),
    *(fires("schema-changed", f"a model in a new file: {severity}", {**APP, "shop/models/note.py": MODEL},
            {**APP, "shop/models/note.py": MODEL, "shop/models/tag.py": MODEL.replace("Note", "Tag"),
             "shop/models/__init__.py": code}, "shop/models/tag.py", severity=severity)
      for code, severity in [("from .tag import Tag", "error"), ("", "warning")]),
]
# fmt: on


def edit(title, severity, path, text, before, after):
    assert before in text
    old, new = ({**APP, path: each} for each in (text, text.replace(before, after)))
    return fires("migration-edited", title, old, new, path, severity=severity)


FILL = "def fill(apps, editor):\n    for it in apps.get_model('shop', 'Note').objects.all():\n        it.save()\n"
RUN = (
    "shop/migrations/0002_b.py",
    django_migration(ADD_TITLE, "RunPython(fill)", after=["0001_a"], top=FILL),
)
UP = "op.create_index('i', 'note', ['id'], postgresql_using='hash')\nop.execute('UPDATE note SET a = 1')"
REVISION = "shop/versions/b.py", revision("b", None, UP, "op.drop_index('i')")
SCRIPT = "shop/migrations/V1__a.sql", "CREATE TABLE a (b int DEFAULT 1);\nINSERT INTO a VALUES (5);"
EDITS = [
    edit("how rows are walked", "warning", *RUN, ".all()", ".iterator(chunk_size=100)"),
    edit("a rollback for rows", "warning", *RUN, "RunPython(fill)", "RunPython(fill, RunPython.noop)"),
    edit("a field beside row code", "error", *RUN, "null=True", "null=True, help_text='x'"),
    edit("the parent of row code", "error", *RUN, "('shop', '0001_a')", ""),
    edit("DDL in row code", "error", *RUN, "it.save()", "editor.execute('DROP INDEX i')"),
    edit("computed SQL in row code", "error", *RUN, "it.save()", "it.save(); editor.execute(it.sql)"),
    edit("an UPDATE in a revision", "warning", *REVISION, "a = 1", "a = 2 WHERE b"),
    edit("an index's option beside it", "error", *REVISION, "hash", "gin"),
    edit("the rollback beside it", "error", *REVISION, "op.drop_index('i')", "pass"),
    edit("an INSERT in a script", "warning", *SCRIPT, "(5)", "(6)"),
    edit("a setting beside it", "error", *SCRIPT, "CREATE", "SET search_path = other;\nCREATE"),
    edit("a default beside it", "error", *SCRIPT, "DEFAULT 1", "DEFAULT 2"),
]


def returns(title, severity, old, new, path="pkg/a.py"):
    return fires("type-changed", title, {path: old}, {path: new}, "pkg.a.f", severity=severity)


BYTES = "def f(x: str) -> bytes:\n    return str(x)"
TYPES = [
    returns("the same body", "notice", BYTES, "def f(x: str) -> str:\n    'Doc.'\n    return (str(x))"),
    returns("another body", "warning", BYTES, "def f(x: str) -> str:\n    return x"),
    returns("a parameter too", "warning", BYTES, "def f(x: int) -> str:\n    return str(x)"),
    returns("no body to tell by", "warning", "def f() -> bytes: ...", "def f() -> str: ..."),
]


def with_twin(old, new, tag="py3-none-any"):
    return WheelSpec({**INIT, old: ""}, tag=tag), WheelSpec({**INIT, old: "", new: ""}, tag=tag)


SHADOWED = "module-shadowed"
# fmt: off
CASE_CLASHES = [
    fires(SHADOWED, "modules that differ by case", *with_twin("pkg/A.py", "pkg/a.py"), "pkg.a", severity="error"),
    fires(SHADOWED, "folders that differ by case", *with_twin("pkg/a/x.py", "pkg/A/y.py", "py3-none-win_amd64"),
          "pkg.A", severity="error"),
    quiet(SHADOWED, "case matters on Linux", *with_twin("pkg/A.py", "pkg/a.py", "py3-none-linux_x86_64")),
    quiet(SHADOWED, "a module and a package by case", *with_twin("pkg/A.py", "pkg/a/__init__.py")),
    quiet(SHADOWED, "renamed by case", {**INIT, "pkg/A.py": ""}, {**INIT, "pkg/a.py": ""}),
]
# fmt: on


def shipping(package, code="", name="pkg", **more):
    files = {"pkg/__init__.py": code, f"{package}/__init__.py": "", **more}
    return WheelSpec({**files, f"{package}/a.py": ""}, name=name), WheelSpec(files, name=name)


REMOVED = "module-removed"
SCRIPTS = {".dist-info/entry_points.txt": "[console_scripts]\na = demo_app:main"}
# fmt: off
EXAMPLES = [
    *(quiet(REMOVED, f"from {name}", *shipping(name)) for name in ("sample_app", "demo_app", "example_site")),
    fires(REMOVED, "an example that is imported", *shipping("demo_app", "def f(): import demo_app"), "demo_app.a"),
    fires(REMOVED, "one that settings name", *shipping("demo_app", "APPS = ['demo_app']"), "demo_app.a"),
    fires(REMOVED, "one that a command runs", *shipping("demo_app", **SCRIPTS), "demo_app.a"),
    fires(REMOVED, "one named as the project", *shipping("demo_app", name="demo-app"), "demo_app.a"),
    fires(REMOVED, "one that the policy includes", *shipping("demo_app"), "demo_app.a",
          policy={"public": {"include": ["demo_app"]}}),
    fires(REMOVED, "the only package", {"demo_x/__init__.py": "", "demo_x/a.py": ""}, {"demo_x/__init__.py": ""},
          "demo_x.a"),
]
# fmt: on


def releases(old, new, version):
    return WheelSpec({**INIT, "pkg/a.py": old}), WheelSpec({**INIT, "pkg/a.py": new}, version=version)


BREAKS = {
    "a public name": ("def f(): ...", ""),
    "a public call": ("def f(a): ...", "def f(a, b): ..."),
    "a built-in base": ("class A(tuple): ...", "class A: ..."),
}
NO_BREAKS = {
    "a name that __all__ leaves out": ("__all__ = []\ndef f(): ...", "__all__ = []"),
    "a base of the wheel's": ("class B: ...\nclass A(B): ...", "class B: ...\nclass A: ..."),
    "a name that may be supplied": ("def f(): ...", "globals().update(x)"),
}
SMALL = "version-too-small"
# fmt: off
VERSIONS = [
    *(fires(SMALL, f"a patch loses {it}", *releases(*BREAKS[it], "1.0.1"), "1.0.1", policy=LIBRARY)
      for it in BREAKS),
    *(quiet(SMALL, f"a minor release loses {it}", *releases(*BREAKS[it], "1.1"), LIBRARY) for it in BREAKS),
    *(quiet(SMALL, f"a patch loses {it}", *releases(*NO_BREAKS[it], "1.0.1"), LIBRARY) for it in NO_BREAKS),
]
# fmt: on

CASES = [*FILES, *SCHEMAS, *EDITS, *TYPES, *CASE_CLASHES, *EXAMPLES, *VERSIONS]
