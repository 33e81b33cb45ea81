import pytest

from tests.checks.database.reading import readings_of
from tests.support.migrations import django_migration, revision
from wheelgate.checks.database.wording import in_words
from wheelgate.python.evaluator.values import HOLE

UNREAD = "has a step that cannot be read"
HELPERS = {
    "pkg/__init__.py": "from .db import *",
    "pkg/broken.py": "def (",
    "pkg/db.py": """
        import contextlib, enum
        from alembic import op
        class Names(enum.Enum):
            USERS = 'users'
        @contextlib.contextmanager
        def editing(table):
            with op.batch_alter_table(table) as batch:
                yield batch
        class Dropper:
            def drop(self, *tables):
                for table in tables:
                    self.one(table)
            @staticmethod
            def one(table):
                op.drop_table(table)
    """,
}
TOP = """
import functools, logging, textwrap, elsewhere
import pkg
from pkg import broken
from sqlalchemy import orm
from ..db import Dropper
log = logging.getLogger(__name__)
t = sa.Table('t', sa.MetaData(), sa.Column('a', sa.Integer))
class Row(orm.DeclarativeBase):
    __tablename__ = 'rows'
TABLES = ['a']
TABLES += ['b']
"""
POSTGRES = "op.get_bind().dialect.name == 'postgresql'"
SESSION = "s = orm.Session(bind=op.get_bind())\n"


def words(folder, path, text):
    return "; ".join(map(in_words, readings_of(folder, HELPERS | {path: text})[path].steps))


def drops(*tables):
    return "; ".join(f"drops table `{table}`" for table in tables)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("log.info('x'); print('y'); op.get_bind().execute(sa.select(t))", ""),
        ("Dropper().drop(*TABLES)", drops("a", "b")),
        ("with pkg.editing(pkg.Names.USERS.value) as b: b.drop_column('x')", "drops column `users.x`"),
        ("[op.drop_table(x) for x in reversed(TABLES) if x not in ['a']]", drops("b")),
        (
            "for i, (x, y) in enumerate(zip(TABLES, 'c d'.split())): op.drop_table(x + y.upper())",
            drops("aC", "bD"),
        ),
        ("for x in TABLES:\n    if x == 'a': continue\n    op.drop_table(x)", drops("b")),
        ("for x in TABLES:\n    op.drop_table(x)\n    break", drops("a")),
        ("for x in TABLES[1:]: op.drop_table(x)", drops("b")),
        ("for n in range(2): op.drop_table('t%(n)d' % dict(n=n))", drops("t0", "t1")),
        (f"if {POSTGRES}: x = 'a'\nelse: x = 'b'\nop.execute(f'DROP TABLE {{x}}')", drops("a", "b")),
        (f"op.drop_table('a' if {POSTGRES} else None or 'b')", drops("a", "b")),
        (f"if {POSTGRES}: return\nwhile elsewhere.more: op.drop_table('a')", drops("a")),
        ("return\nop.drop_table('a')", ""),
        ("match op.get_bind().name:\n    case 'x': op.drop_table('a')", drops("a")),
        ("try: op.drop_table('a')\nexcept Exception: op.drop_table('b')", drops("a", "b")),
        ("op.drop_table({'x': 'a', **{'y': 'b'}}[op.get_bind().name])", drops("a", "b")),
        ("d = {}\nd['x'] = 'a'\nd.update(y='b')\nop.drop_table(d.get('x') + d.copy()['y'])", drops("ab")),
        (
            "x = []\nx.append('b')\nx.insert(0, 'a')\nx.extend(['c'])\nop.drop_table('_'.join(x))",
            drops("a_b_c"),
        ),
        ("op.execute(textwrap.dedent('DROP TABLE {x}').format(x='a-b'.replace('-', '_')))", drops("a_b")),
        ("functools.partial(lambda a, b: getattr(op, 'drop_table')(a + b), 'x')('y')", drops("xy")),
        (
            "def each():\n    yield 'a'\n    yield from ['b']\nfor x in each(): op.drop_table(x)",
            drops("a", "b"),
        ),
        ("op.drop_table('a', schema='s'); t.drop(op.get_bind())", drops("s.a", "t")),
        ("t.create(op.get_bind())", "creates table `t` (1 column)"),
        ("sa.Enum('a', name='e').create(op.get_bind())", "creates type `e`"),
        ("sa.Index('i', t.c.a).create(op.get_bind())", "indexes `t(a)` without CONCURRENTLY"),
        ("op.create_index(op.f('i'), 't', ['a'], postgresql_concurrently=True)", "indexes `t(a)`"),
        ("op.create_foreign_key(None, 't', 'u', ['a'], ['id'])", "adds a foreign key to `t`"),
        ("op.bulk_insert(t, [])", "inserts rows into `t`"),
        ("op.execute(sa.update(t).values(a=1))", "rewrites rows of `t`"),
        ("op.execute(sa.delete(Row))", "deletes every row of `rows`"),
        ("op.execute(t.delete().where(t.c.a == 1))", "deletes some rows of `t`"),
        ("op.execute(t.delete(t.c.a == 1))", "deletes some rows of `t`"),
        (
            f"{SESSION}s.query(Row).delete(); s.add(Row())",
            "deletes every row of `rows`; inserts rows into `rows`",
        ),
        (f"{SESSION}for row in s.query(Row).all(): row.a = 1", "rewrites rows of `rows`"),
        ("op.execute(open('x.sql').read())", f"{UNREAD} (SQL built at run time)"),
        ("op.execute(f'DELETE FROM t {elsewhere.clause}')", f"{UNREAD} (DELETE FROM t ?)"),
        ("op.create_view('v')", f"{UNREAD} (op.create_view())"),
        ("op.add_column('t', elsewhere.column)", f"{UNREAD} (add_column() on t)"),
        ("elsewhere.tidy()", f"{UNREAD} (elsewhere.tidy())"),
        ("x = elsewhere.tidy(op)", f"{UNREAD} (elsewhere.tidy())"),
        ("broken.tidy()", f"{UNREAD} (pkg.broken.tidy())"),
        ("getattr(op, elsewhere.name)('t')", f"{UNREAD} (a call that is chosen at run time)"),
    ],
)
def test_alembic(tmp_path, code, expected):
    assert words(tmp_path, "pkg/versions/a.py", revision("a", up=code, top=TOP)) == expected


def test_alembic_for_several_databases(tmp_path):
    text = revision("a", up="globals()['upgrade_x']()", top="def upgrade_x(): op.drop_table('a')")
    assert words(tmp_path, "pkg/versions/a.py", text) == drops("a")


@pytest.mark.parametrize(
    ("down", "reversible"),
    [("'''No.'''", False), ("raise NotImplementedError", False), ("op.drop_table('a')", True)],
)
def test_rollback(tmp_path, down, reversible):
    assert readings_of(tmp_path, {"pkg/a.py": revision("a", down=down)})["pkg/a.py"].reversible is reversible


def test_yoyo(tmp_path):
    text = """
        from yoyo import group, step
        def go(connection): connection.cursor().execute('DROP TABLE b')
        steps = [step('DROP TABLE a', 'CREATE TABLE a (x int)'), group([step(go)])]
    """
    assert words(tmp_path, "pkg/migrations/1.py", text) == drops("a", "b")


SUBCLASSES = """
import elsewhere
class Plain(DeleteModel): pass
class Skipped(DeleteModel):
    def database_forwards(self, app, editor, before, after): pass
class Guarded(DeleteModel):
    def database_forwards(self, app, editor, before, after):
        if editor.connection.vendor: super().database_forwards(app, editor, before, after)
def nothing(apps, editor): pass
def by_editor(apps, editor): editor.delete_model(apps.get_model('shop.A'))
"""


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        ("Plain('A'), Skipped('B'), Guarded('C')", drops("shop_a", "shop_c")),
        ("*[DeleteModel(name) for name in ('A', 'B')]", drops("shop_a", "shop_b")),
        ("RunPython(RunPython.noop), AlterModelOptions('a', {}), AlterModelManagers('a', [])", ""),
        ("AddIndex('a', models.Index(fields=['-x'], name='i'))", "indexes `shop_a(x)` without CONCURRENTLY"),
        (
            "RemoveIndex('a', 'i'), RenameIndex('a', 'j', 'k')",
            "drops index `i`; renames an index of `shop_a`",
        ),
        ("AddConstraint('a', models.CheckConstraint(name='c'))", "adds the check `c` to `shop_a`"),
        ("elsewhere.Magic()", f"{UNREAD} (the operation Magic)"),
        ("RunPython(elsewhere.go)", f"{UNREAD} (RunPython(elsewhere.go))"),
        ("RunPython(nothing)", f"(RunPython); {UNREAD} (what nothing() changes)"),
        ("RunPython(by_editor)", f"(RunPython); {UNREAD} (connection.delete_model())"),
        ("AlterField('a', 'x', models.TextField())", "whose earlier definition is unknown)"),
    ],
)
def test_django(tmp_path, operation, expected):
    found = words(tmp_path, "pkg/shop/migrations/0001_a.py", django_migration(operation, top=SUBCLASSES))
    assert found.endswith(expected) if "read" in found else found == expected


@pytest.mark.parametrize(
    "top",
    [
        "def go():\n    for a in range(99):\n        for b in range(99):\n            for c in range(99): pass",
        "def go():\n    s = 'x'\n    for a in range(99): s += s",
        "def go():\n    s = [1]\n    for a in range(99): s = s + s",
        "".join(f"def f{n}(): f{n + 1}()\n" for n in range(50)) + "go = f0",
        "".join(f"def f{n}(): [f{n + 1}() for _ in range(9)]\n" for n in range(9))
        + "def f9(): pass\ngo = f0",
    ],
    ids=["loops", "string", "list", "depth", "fan-out"],
)
def test_endless_work_is_named_and_hides_no_later_step(tmp_path, top):
    found = words(tmp_path, "pkg/a.py", revision("a", up="go()\nop.drop_table('a')", top=top))
    assert found.startswith(UNREAD)
    assert found.endswith(drops("a"))


def test_recursion_ends(tmp_path):
    text = revision("a", up="go()", top="def go():\n    go()\n    op.drop_table('a')")
    assert words(tmp_path, "pkg/a.py", text).endswith(drops("a"))


CUSTOM_TYPES = """
import elsewhere
from django.conf import settings
class Name(sa.TypeDecorator):
    impl = sa.String
class Code(models.SlugField): pass
"""


@pytest.mark.parametrize(
    ("kind", "spelling"),
    [
        ("sa.Numeric(8, scale=2)", "decimal(8,2)"),
        ("sa.DateTime(timezone=True)", "timestamptz"),
        ("sa.ARRAY(sa.BigInteger)", "array(bigint)"),
        ("sa.Text().with_variant(sa.JSON, 'mysql')", "text"),
        ("Name(9)", "varchar(9)"),
        ("Name", "varchar"),
        ("elsewhere.make()", HOLE),
    ],
)
def test_sqlalchemy_types(tmp_path, kind, spelling):
    text = revision("a", up=f"op.add_column('t', sa.Column('c', {kind}))", top=CUSTOM_TYPES)
    [step] = readings_of(tmp_path, {"pkg/a.py": text})["pkg/a.py"].steps
    assert step.column.type == spelling


@pytest.mark.parametrize(
    ("field", "name", "spelling"),
    [
        ("models.DecimalField(max_digits=8, decimal_places=2)", "c", "decimal(8,2)"),
        ("elsewhere.ArrayField(models.EmailField())", "c", "array(varchar(254))"),
        ("models.CharField(max_length=getattr(settings, 'SIZE', 9))", "c", "varchar(9)"),
        ("Code()", "c", "varchar(50)"),
        ("elsewhere.ParentalKey('shop.B', on_delete=models.CASCADE)", "c_id", "foreign key"),
        ("elsewhere.FIELD", "c", HOLE),
    ],
)
def test_django_types(tmp_path, field, name, spelling):
    path = "pkg/shop/migrations/0001_a.py"
    text = django_migration(f"AddField('a', 'c', {field})", top=CUSTOM_TYPES)
    [step] = readings_of(tmp_path, {path: text})[path].steps
    assert (step.column.name, step.column.type) == (name, spelling)
