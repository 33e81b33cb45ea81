"""Tells from the bytes alone whether code may define a table."""

from wheelgate.analysis.source import Source

DDL_WORDS = ("create table", "alter table", "create index", "create unique index", "create virtual table")
_ORM_WORDS = ("column(", "mapped[", "table=true")
_DJANGO_WORDS = ("field(", "foreignkey(")


def mentions_tables(text: str, with_django: bool = True) -> bool:
    lowered = text.lower()
    return any(word in lowered for word in (*DDL_WORDS, *_ORM_WORDS, *(_DJANGO_WORDS if with_django else ())))


def may_define_tables(source: Source) -> bool:
    return mentions_tables(source.content.decode("latin-1"), with_django=b"django" in source.content)
