"""Generates pairs of migrations: one that ships the table `shop_item`, and one that changes it."""

import random
from typing import NamedTuple

from tests.support.migrations import django_migration, revision


class Type(NamedTuple):
    sql: str
    alembic: str
    django: str | None
    # As SQL: two that need all of the type, and a modest one.
    values: tuple[str, str, str]


def _text(sql, alembic, django, length):
    return Type(sql, alembic, django, (repr("a" * length), repr("b" * length), "'c'"))


def _time(sql, alembic, django, fraction):
    return Type(sql, alembic, django, tuple(f"'2020-01-0{day} 10:00:00{fraction}'" for day in "123"))


FAMILIES = [
    [
        Type("smallint", "sa.SmallInteger()", "SmallIntegerField(", ("-30000", "30000", "1")),
        Type("int", "sa.Integer()", "IntegerField(", ("-2000000000", "2000000000", "1")),
        Type("bigint", "sa.BigInteger()", "BigIntegerField(", ("-9000000000", "9000000000", "1")),
    ],
    [
        _text("varchar(5)", "sa.String(5)", "CharField(max_length=5, ", 5),
        _text("varchar(80)", "sa.String(length=80)", "CharField(max_length=80, ", 80),
        _text("varchar", "sa.String()", "CharField(", 300),
        _text("text", "sa.Text()", "TextField(", 300),
    ],
    [
        Type(
            f"numeric({whole + scale}, {scale})",
            f"sa.Numeric({whole + scale}, {scale})",
            f"DecimalField(max_digits={whole + scale}, decimal_places={scale}, ",
            (*(f"{digit * whole}.{digit * scale}" for digit in "12"), "1"),
        )
        for whole, scale in [(3, 2), (6, 2), (3, 4), (6, 4)]
    ],
    [
        _time("timestamptz", "sa.DateTime(timezone=True)", "DateTimeField(", ".123456"),
        _time("timestamptz(6)", "pg.TIMESTAMP(timezone=True, precision=6)", None, ".123456"),
        _time("timestamptz(3)", "pg.TIMESTAMP(timezone=True, precision=3)", None, ".123"),
        _time("timestamptz(0)", "pg.TIMESTAMP(timezone=True, precision=0)", None, ""),
    ],
]


class Spec(NamedTuple):
    type: Type
    null: bool
    unique: bool
    # Where it has one: `python` or `server`.
    default: str


class Trial(NamedTuple):
    tool: str
    shipped: str
    new: str
    # The column `x` of the shipped table.
    column: Spec

    def files(self, folder):
        """Those of the baseline, and those that the candidate adds."""
        paths = {
            "django": (f"{folder}/shop/migrations/0001_a.py", f"{folder}/shop/migrations/0002_b.py"),
            "alembic": (f"{folder}/versions/a.py", f"{folder}/versions/b.py"),
            "sql": (f"{folder}/migrations/1.sql", f"{folder}/migrations/2.sql"),
        }[self.tool]
        return {paths[0]: self.shipped}, {paths[1]: self.new}


class Sql:
    def column(self, name, spec):
        default = f" DEFAULT {spec.type.values[2]}" * (spec.default == "server")
        return f"{name} {spec.type.sql}{' NOT NULL' * (not spec.null)}{default}{' UNIQUE' * spec.unique}"

    def shipped(self, spec):
        return f"CREATE TABLE shop_item (id int PRIMARY KEY, {self.column('x', spec)})"

    def new(self, steps):
        return ";\n".join(steps)

    def execute(self, sql):
        return sql

    def add(self, spec):
        return f"ALTER TABLE shop_item ADD {self.column('y', spec)}"

    def alter(self, name, old, new):
        default = f"SET DEFAULT {new.type.values[2]}" if new.default == "server" else "DROP DEFAULT"
        changes = [f"TYPE {new.type.sql}"] * (old.type != new.type)
        changes += [default] * ((old.default == "server") != (new.default == "server"))
        changes += [f"{'DROP' if new.null else 'SET'} NOT NULL"] * (old.null != new.null)
        return "; ".join(f"ALTER TABLE shop_item ALTER {name} {each}" for each in changes) or "SELECT 1"

    def unique(self, names, nulls_clash):
        return f"ALTER TABLE shop_item ADD UNIQUE{' NULLS NOT DISTINCT' * nulls_clash} ({', '.join(names)})"

    def others(self, name):
        clauses = [f"DROP {name}", f"RENAME {name} TO z", f"ADD CHECK ({name} IS NOT NULL)"]
        return [
            f"CREATE INDEX i ON shop_item ({name})",
            *(f"ALTER TABLE shop_item {each}" for each in clauses),
        ]


class Alembic:
    TOP = "from sqlalchemy.dialects import postgresql as pg"

    def default(self, spec):
        value = f"sa.text({spec.type.values[2]!r})"
        return {"python": f"default={value}", "server": f"server_default={value}", "": ""}[spec.default]

    def column(self, name, spec):
        options = f"nullable={spec.null}, unique={spec.unique}, {self.default(spec)}"
        return f"sa.Column({name!r}, {spec.type.alembic}, {options})"

    def shipped(self, spec):
        key = "sa.Column('id', sa.Integer, primary_key=True)"
        return revision(
            "a", up=f"op.create_table('shop_item', {key}, {self.column('x', spec)})", top=self.TOP
        )

    def new(self, steps):
        return revision("b", "a", "\n".join(steps), top=self.TOP)

    def batch(self, call):
        return (
            f"with op.batch_alter_table('shop_item', naming_convention={{'uq': 'one'}}) as b:\n    b.{call}"
        )

    def execute(self, sql):
        return f"op.execute({sql!r})"

    def add(self, spec):
        """A batch on SQLite takes only constraints that have names."""
        added = self.batch(f"add_column({self.column('y', spec._replace(unique=False))})")
        return added + "\n    b.create_unique_constraint('y', ['y'])" * spec.unique

    def alter(self, name, old, new):
        default = self.default(new) if new.default == "server" else "server_default=None"
        changes = [f"type_={new.type.alembic}"] * (old.type != new.type)
        changes += [default] * ((old.default == "server") != (new.default == "server"))
        changes += [f"nullable={new.null}"] * (old.null != new.null)
        return self.batch(f"alter_column({name!r}, {', '.join(changes)})")

    def unique(self, names, nulls_clash):
        option = "postgresql_nulls_not_distinct=True" * nulls_clash
        return self.batch(f"create_unique_constraint('u', {names}, {option})")

    def others(self, name):
        calls = [f"create_index('i', [{name!r}])", f"drop_column({name!r})"]
        calls += [
            f"alter_column({name!r}, new_column_name='z')",
            f"create_check_constraint('c', '{name} NOTNULL')",
        ]
        return list(map(self.batch, calls))


class Django:
    KEY = "('id', models.AutoField(primary_key=True))"

    def field(self, spec):
        default = {"python": "default", "server": "db_default"}.get(spec.default)
        options = f", {default}={spec.type.values[2]}" if default else ""
        return f"models.{spec.type.django}null={spec.null}, unique={spec.unique}{options})"

    def shipped(self, spec):
        return django_migration(f"CreateModel('Item', [{self.KEY}, ('x', {self.field(spec)})])")

    def new(self, steps):
        return django_migration(*steps, after=["0001_a"], top="import uuid")

    def execute(self, sql):
        return f"RunSQL({sql!r})"

    def add(self, spec):
        return f"AddField('item', 'y', {self.field(spec)})"

    def alter(self, name, old, new):
        return f"AlterField('item', {name!r}, {self.field(new)})"

    def unique(self, names, nulls_clash):
        option = "nulls_distinct=False" * nulls_clash
        return f"AddConstraint('item', models.UniqueConstraint(fields={names}, name='u', {option}))"

    def others(self, name):
        check = f"models.CheckConstraint(condition=models.Q({name}__isnull=False), name='c')"
        return [
            f"AddIndex('item', models.Index(fields=[{name!r}], name='i'))",
            f"RemoveField('item', {name!r})",
            f"RenameField('item', {name!r}, 'z')",
            f"AddConstraint('item', {check})",
        ]


WRITERS = {"sql": Sql(), "alembic": Alembic(), "django": Django()}


def generated(tool, seed):
    """It may add a column, may fill one in, and then may change or constrain it."""
    chance, writer = random.Random(f"{tool}{seed}"), WRITERS[tool]
    types = [each for each in chance.choice(FAMILIES) if each.django or tool != "django"]

    def spec():
        default = chance.choice(["", "", "python", "server"])
        return Spec(chance.choice(types), chance.random() < 0.6, chance.random() < 0.25, default)

    shipped, added, other = spec(), spec(), spec()
    name, column = chance.choice([("x", shipped), ("y", added)])
    steps = [writer.add(added)] * (name == "y")
    if chance.random() < 0.25 and not column.unique:
        steps.append(
            writer.execute(f"UPDATE shop_item SET {name} = {column.type.values[2]} WHERE {name} IS NULL")
        )
    changed = {key: getattr(other, key) for key in chance.sample(["type", "null", "default"], 2)}
    endings = [
        *[[writer.alter(name, column, column._replace(**changed))]] * 4,
        [writer.unique([name], chance.random() < 0.5)],
        [writer.unique(sorted({name, "x", chance.choice(["id", "x"])}), chance.random() < 0.5)],
        [chance.choice(writer.others(name))],
        *[[]] * (2 * bool(steps)),
    ]
    return Trial(tool, writer.shipped(shipped), writer.new(steps + chance.choice(endings)), shipped)


_NUMBER = Spec(FAMILIES[0][1], null=True, unique=False, default="")
_RELATED = (
    f"CreateModel('Tag', [{Django.KEY}], {{'db_table': 'tags'}})",
    f"CreateModel('Word', [{Django.KEY}])",
    f"""CreateModel('Item', [{Django.KEY}, ('x', models.IntegerField(null=True)),
        ('tags', models.ManyToManyField('Tag')), ('peers', models.ManyToManyField('self', db_table='peers'))])""",
)
_KEY_TO = "models.ForeignKey('shop.Word', models.CASCADE, null=True, {})".format
DJANGO_ONLY = [
    Trial("django", django_migration(*_RELATED), WRITERS["django"].new([operations]), _NUMBER)
    for operations in [
        "AlterField('item', 'x', models.IntegerField(null=True, help_text='x', default=1, choices=[(1, 'a')]))",
        "AlterField('item', 'x', models.IntegerField(null=True, db_default=1))",
        "AlterField('item', 'x', models.IntegerField(null=True, db_comment='x'))",
        "AlterField('item', 'x', models.IntegerField(null=True, db_column='z'))",
        "AlterField('item', 'x', models.IntegerField(null=True, unique=True))",
        "AlterField('item', 'x', models.PositiveIntegerField(null=True))",
        f"AlterField('item', 'x', {_KEY_TO('db_column=' + repr('x'))})",
        "AlterField('item', 'tags', models.ManyToManyField('shop.tag', blank=True, related_name='all'))",
        "AlterField('item', 'tags', models.ManyToManyField('shop.Tag', db_table='other'))",
        "AlterField('item', 'tags', models.ManyToManyField('shop.Word'))",
        "AddField('item', 'y', models.UUIDField(default=uuid.uuid4, unique=True))",
        "AddField('item', 'y', models.UUIDField(default=uuid.uuid4, unique=True, null=True))",
        "AddField('item', 'y', models.TextField(blank=True))",
        "AddField('item', 'y', models.DateField(auto_now=True))",
        "AddField('item', 'y', models.ManyToManyField('shop.Word'))",
        f"AddField('item', 'y', {_KEY_TO('')})",
        f"AddField('item', 'y', {_KEY_TO('default=7')})",
        "RenameField('item', 'tags', 'labels')",
        "RenameField('item', 'peers', 'others')",
        "RenameModel('Tag', 'Label')",
        "RenameModel('Word', 'Term')",
        "AlterModelTable('tag', 'tags')",
        "AlterModelTable('tag', None)",
        "AlterModelTableComment('item', 'x')",
        "AlterModelManagers('item', [])",
        "AlterModelOptions('item', {'ordering': ['x']})",
        "AlterModelOptions('item', {'managed': False}), RemoveField('item', 'x')",
        "AlterModelOptions('item', {'managed': False}), AlterModelOptions('item', {}), RemoveField('item', 'x')",
        "AlterOrderWithRespectTo('item', 'x')",
        "AlterUniqueTogether('item', {('x', 'id')})",
        "SeparateDatabaseAndState([], [RemoveField('item', 'x')])",
    ]
]
