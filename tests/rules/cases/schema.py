from tests.rules.table import fires, quiet
from tests.support.migrations import django_migration, revision

RULE = "schema-changed"
PATH, APP = "pkg/db.py", "pkg/shop/models.py"
AGE = "sa.Column('age', sa.Integer)"


def core(*extra, size=50, path=PATH):
    columns = ", ".join([f"sa.Column('name', sa.String({size}))", *extra])
    return {path: f"import sqlalchemy as sa\nusers = sa.Table('users', sa.MetaData(), {columns})\n"}


def mapped(*lines, top="", bases="Base"):
    imports = "from sqlalchemy import *\nfrom sqlalchemy.orm import Mapped, mapped_column, relationship\n"
    return {
        PATH: f"{imports}{top}\nclass User({bases}):\n    "
        + "\n    ".join(["__tablename__ = 'users'", *lines])
    }


def heir(base, name="Token"):
    imports = "from sqlalchemy import Column, Integer\nfrom sqlalchemy.orm import *\n"
    return {PATH: f"{imports}{base}\nclass {name}(Base):\n    id = Column(Integer, primary_key=True)\n"}


def model(*lines, base="models.Model"):
    body = "\n    ".join(["id = models.AutoField(primary_key=True)", *lines])
    return {APP: f"from django.db import models\nclass Item({base}):\n    {body}\n"}


def ddl(*statements):
    return {PATH: "def setup(db):\n" + "".join(f"    db.execute({each!r})\n" for each in statements)}


def alembic(code):
    return {"pkg/versions/a.py": revision("a", up=code)}


def django(*operations):
    return {"pkg/shop/migrations/0002_a.py": django_migration(*operations)}


def sqlmodel(line):
    return {
        PATH: f"from sqlmodel import SQLModel\nclass Hero(SQLModel, table=True):\n    id: int\n    {line}\n"
    }


KEY = "id = Column(Integer, primary_key=True)"
NAME = "name = Column(String(50))"
JOBS = "CREATE TABLE IF NOT EXISTS jobs (id INTEGER, name TEXT)"
ABSTRACT = "class Meta: abstract = True"
FIELD = "n = models.IntegerField()"

TO_ID = "ForeignKey('users.id')"


def retyped(rest, old="Integer", new="BigInteger", maker="Column"):
    sides = (mapped(KEY, f"n = {maker}({kind}, {rest})") for kind in (old, new))
    return fires(RULE, f"{maker}({old}, {rest}) is retyped", *sides, PATH, says="changes column `users.n`")


def address(top, arguments=""):
    return {APP: f"{top}\n" + model(f"ip = IP({arguments})")[APP]}


GENERIC, PLAIN = (f"from django.db.models import {each}IPAddressField as IP" for each in ("Generic", ""))
TRIED = f"try:\n    {GENERIC}\nexcept ImportError:\n    from django.db.models import TextField as IP"

BARE = {APP: "from django.db import models\nclass Item(models.Model):\n    pass\n"}

CASES = [
    fires(RULE, "a model's last field", model(), BARE, APP, says="removes column `Item.id`"),
    fires(RULE, "a table gains a column", core(), core(AGE), PATH, says="adds column `users.age`"),
    fires(RULE, "loses one", core(AGE), core(), PATH, says="removes column `users.age`"),
    fires(RULE, "a length changes", core(), core(size=60), PATH, says="changes column `users.name`"),
    fires(RULE, "through a constant", {PATH: "SIZE = 5\n" + core(size="SIZE")[PATH]},
          {PATH: "SIZE = 6\n" + core(size="SIZE")[PATH]}, PATH),
    fires(RULE, "a constraint", core(), core("sa.UniqueConstraint('name')"), PATH, says="constraints"),
    fires(RULE, "a new table", {}, core(), PATH, says="adds table `users`"),
    fires(RULE, "a table is gone", core(), {PATH: ""}, PATH, says="removes table `users`"),
    fires(RULE, "a mapped class", mapped(KEY), mapped(KEY, NAME), PATH, says="`users.name`"),
    *map(retyped, ("Identity()", "Sequence('s')", "Computed('1')", "CheckConstraint('n')", "k()", TO_ID)),
    retyped(f"{TO_ID}, primary_key=True", new="String(9)", maker="mapped_column"),
    retyped(TO_ID, "'n', Integer", "'n', Text"),
    fires(RULE, "a table's foreign key is retyped", core("sa.Column('n', sa.Integer, sa.ForeignKey('a.b'))"),
          core("sa.Column('n', sa.Text, sa.ForeignKey('a.b'))"), PATH, says="`users.n`"),
    *(quiet(RULE, f"a foreign key repeats its target's type{more}", mapped(f"n = Column({TO_ID}{more})"),
            mapped(f"n = Column(Integer, {TO_ID}{more})")) for more in ("", ", primary_key=True")),
    quiet(RULE, "a column gets its name", mapped("n = Column(Integer, Identity())"),
          mapped("n = Column('n', Integer, Identity())")),
    quiet(RULE, "a type moves into the annotation", mapped("n = Column(Integer, Identity(), nullable=False)"),
          mapped("n: Mapped[int] = mapped_column(Identity())")),
    quiet(RULE, "a field class moves out of a try", address(TRIED), address(GENERIC)),
    quiet(RULE, "a field class moves into a try", address(PLAIN), address(TRIED)),
    quiet(RULE, "the fallback stays", address(TRIED), address("from django.db.models import TextField as IP")),
    fires(RULE, "a field from a try changes", address(TRIED), address(TRIED, "null=True"), APP, says="`Item.ip`"),
    fires(RULE, "an annotation alone", mapped("n: Mapped[int]"), mapped("n: Mapped[int | None]"), PATH),
    fires(RULE, "a server default", mapped("n = Column(Text, server_default='a')"),
          mapped("n = Column(Text, server_default='b')"), PATH),
    fires(RULE, "SQLModel", sqlmodel("pass"), sqlmodel("age: int = 0"), PATH, says="`Hero.age`"),
    fires(RULE, "a Django field", model(), model(FIELD), APP, says="adds column `Item.n`"),
    fires(RULE, "an abstract model", model(ABSTRACT), model(FIELD, ABSTRACT), APP),
    fires(RULE, "a Django index", model(), model("class Meta: indexes = [models.Index(fields=['id'])]"), APP),
    fires(RULE, "DDL in a string", ddl(JOBS), ddl(JOBS.replace(")", ", pid INT)")), PATH, says="`jobs.pid`"),
    fires(RULE, "a new ALTER",
          ddl(JOBS), ddl(JOBS, "alter table jobs drop column name"), PATH, says="`jobs.name`"),
    fires(RULE, "DDL in an f-string", {PATH: "T = 'a'\nSQL = f'CREATE TABLE {T} (x INT)'"},
          {PATH: "T = 'a'\nSQL = f'CREATE TABLE {T} (x TEXT)'"}, PATH, says="`a.x`"),
    fires(RULE, "DDL at the margin", {PATH: "'''Doc.'''\n\nSQL = '''\nCREATE TABLE a (\nx INT\n)'''"},
          {PATH: "'''Doc.'''\n\nSQL = '''\nCREATE TABLE a (\nx TEXT\n)'''"}, PATH, says="`a.x`"),
    fires(RULE, "a schema file", {"pkg/schema.sql": JOBS}, {"pkg/schema.sql": JOBS.replace("TEXT", "INT")},
          "pkg/schema.sql"),
    fires(RULE, "a migration for another column", core(),
          core(AGE) | alembic("op.add_column('users', sa.Column('x', sa.Text))"), PATH),
    fires(RULE, "a migration for another table",
          core(), core(AGE) | alembic(f"op.add_column('pets', {AGE})"), PATH),
    fires(RULE, "a migration for another field", model(),
          model(FIELD) | django("AddField('item', 'x', models.TextField(null=True))"), APP),
    quiet(RULE, "covered by Alembic", core(), core(AGE) | alembic(f"op.add_column('users', {AGE})")),
    quiet(RULE, "covered by SQL", core(), core(AGE) | {"pkg/migrations/1.sql": "ALTER TABLE users ADD age int"}),
    quiet(RULE, "covered by Django",
          model(), model(FIELD) | django("AddField('item', 'n', models.IntegerField())")),
    quiet(RULE, "a new model that is covered", {}, model() | django("CreateModel('Item', [])")),
    quiet(RULE, "covered by create_all", {}, core() | alembic("sa.MetaData().create_all(op.get_bind())")),
    quiet(RULE, "named by a step that cannot be read", core(), core(AGE) | alembic("op.grow('users', 'age')")),
    quiet(RULE, "moved to another file", core(), core(path="pkg/tables.py")),
    quiet(RULE, "a new mixin with a key, on a plain base", {}, heir("class Base: ...", "TokenMixin")),
    *(fires(RULE, f"a new table that {base} names", {}, heir(base), PATH) for base in (
        "class Base(DeclarativeBase): ...", "Base = declarative_base()", "@as_declarative()\nclass Base: ...")),
    quiet(RULE, "moved to a mixin",
          mapped(KEY, NAME), mapped(KEY, top=f"class Named:\n    {NAME}", bases="Named")),
    quiet(RULE, "the annotated style", mapped(KEY, NAME), mapped(
        "name: Mapped[str | None] = mapped_column(String(50))",
        "id: Mapped[int] = mapped_column(primary_key=True)")),
    quiet(RULE, "what only Python sees", mapped(NAME), mapped(
        "name = Column(String(50), default='x', doc='y')", "pets: Mapped[list['Pet']] = relationship()")),
    quiet(RULE, "help text", model(FIELD), model("n = models.IntegerField(help_text='x', default=1, choices=[])")),
    quiet(RULE, "an unmanaged model", {}, model("class Meta: managed = False")),
    quiet(RULE, "a form",
          {}, {APP: "from django import forms\nclass F(forms.Form):\n    n = forms.IntegerField()"}),
    quiet(RULE, "another library's tables", {}, {PATH: "from rich.table import *\nt = Table('a', Column('b'))"}),
    quiet(RULE, "restyled DDL", ddl(JOBS), ddl('create table jobs(\n  "id" integer, -- key\n  name text\n);')),
    quiet(RULE, "an old ALTER is dropped", ddl(JOBS, "ALTER TABLE jobs ADD name TEXT"), ddl(JOBS)),
    quiet(RULE, "prose and temporary tables", ddl("SELECT 1"),
          ddl("Create table name (optional)", "could not ALTER TABLE x", "CREATE TEMP TABLE t (a INT)")),
    quiet(RULE, "a docstring", {PATH: ""}, {PATH: repr(JOBS)}),
    quiet(RULE, "test code", {}, core(path="pkg/tests/tables.py")),
    quiet(RULE, "a file that does not parse", core(), {PATH: "sa.Column("}),
]  # fmt: skip
