"""Turns a SQL script into steps. Each statement is known by its opening words."""

import re
from collections.abc import Callable, Iterator

from wheelgate.checks.database import steps
from wheelgate.checks.database.sql import text
from wheelgate.checks.database.sql.expressions import is_literal
from wheelgate.checks.database.sql.tables import (
    IF_EXISTS,
    NULLS_CLASH,
    alter_table,
    bare,
    column_list,
    create_table,
    match,
    table_name,
)
from wheelgate.checks.database.sql.text import NAME, clauses, has, name_parts, outer, parenthesised
from wheelgate.checks.database.steps import Step
from wheelgate.python.evaluator.values import HOLE

_NO_EFFECT = (
    r"(?:BEGIN|START TRANSACTION|COMMIT|END|ROLLBACK|SAVEPOINT|RELEASE|SET|RESET|PRAGMA|USE|SHOW|DESCRIBE"
    r"|LOCK|UNLOCK|ANALY[SZ]E|DECLARE|PRINT|DEALLOCATE|PREPARE|VALUES)\b"
)
_CHANGING = r"(?i)\b(?:CREATE|ALTER|DROP|TRUNCATE|DELETE|INSERT|UPDATE|MERGE|CALL|EXEC(?:UTE)?)\b"
_OBJECT = (
    r"MATERIALIZED VIEW|VIEW|TRIGGER|FUNCTION|PROCEDURE|SEQUENCE|TYPE|DOMAIN|EXTENSION|SCHEMA|DATABASE|INDEX"
    r"|POLICY|RULE|ROLE|USER|STATISTICS|COLLATION|AGGREGATE|EVENT|PUBLICATION"
)
_STANDALONE = frozenset(
    {"view", "function", "procedure", "sequence", "type", "domain", "extension", "schema", "collation"}
)
_VERBS = {"CREATE": "creates", "ALTER": "alters", "DROP": "drops", "REFRESH": "refreshes"}
_BUILT_IN = (
    r"(?:pg_\w+|currval|set_config|current_\w+|version|exists|to_reg\w+|jsonb?_\w+|\w+_agg|distinct|not"
    r"|count|min|max|sum|avg|coalesce|nullif|cast|concat|format|lower|upper|length|trim|substr(?:ing)?|now)$"
)
# psql's other commands count as comments.
_PSQL_RUNS = r"(?m)^\\(?:ir?|include\w*|copy|gexec)\b.*"
# What may stand before a statement in a PL/pgSQL block, and the statements there that change nothing.
_CONTROL = (
    r"(?: ?(?:BEGIN|ELSE|LOOP|EXCEPTION|(?:IF|ELSIF|WHEN)\b.*?\bTHEN|(?:FOR|FOREACH|WHILE)\b.*?\bLOOP)\b)*"
)
_PLPGSQL_ONLY = r"(?:NULL|RAISE|RETURN|EXIT|CONTINUE|ASSERT|GET|OPEN|FETCH|CLOSE)\b|$"


def read_sql(script: str, dialect: str = "") -> list[Step]:
    dialect = dialect or text.guess_dialect(script)
    found = [step for statement in text.statements(script, dialect) for step in _read(statement, dialect)]
    return found + [steps.Unread("", command) for command in re.findall(_PSQL_RUNS, script)]


def _read(statement: str, dialect: str) -> Iterator[Step]:
    # SQL Server needs no semicolon between a guard and what it guards.
    if match(r"(?:IF|ELSE|BEGIN|END)\b", statement) and (guarded := re.search(_CHANGING, outer(statement))):
        statement = re.sub(r"(?i) END$", "", statement[guarded.start() :])
    if match(_NO_EFFECT, statement) and not re.search(_CHANGING, outer(statement)):
        return
    for pattern, reader in _READERS:
        if found := match(pattern, statement):
            yield from reader(found, statement[found.end() :], dialect)
            return
    yield steps.Unread("", "SQL built at run time" if statement.startswith(HOLE) else statement)


def _select(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    called = match(rf" ?(?:\* FROM )?({NAME}) ?\(", rest)
    # `SELECT f()` is how a script calls a function for its effect.
    if called and match(r"(?:set|next)val$", bare(called[1])):
        yield steps.Other("", "moves a sequence on")
    elif called and not match(_BUILT_IN, bare(called[1])):
        yield steps.Unread("", found.string)
    elif into := re.search(r"(?i)\bINTO (?:TEMP(?:ORARY)? |UNLOGGED )?(?:TABLE )?(?!@)", outer(rest)):
        yield from map(steps.CreateTable, _tables(rest[into.end() :])[:1])


def _with(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    for inner in parenthesised(rest):
        if match(r" ?(?:INSERT|UPDATE|DELETE)\b", inner):
            yield from _read(inner.strip(), dialect)
    main = re.search(r"(?i)\b(?:SELECT|INSERT|UPDATE|DELETE|MERGE)\b", outer(rest))
    yield from _read(rest[main.start() :], dialect) if main else [steps.Unread("", found.string)]


def _insert(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    table = table_name(found[1])
    selected = match(r"(?>.*?\bSELECT\b).*?\bFROM\b", outer(rest))
    whole = selected and match(rf" ({NAME})(?: ORDER BY [^()]*)?$", rest[selected.end() :])
    if whole and not has("DISTINCT|LIMIT", rest) and not has("IGNORE|REPLACE", found[0]):
        listed = column_list(rest) if rest.lstrip().startswith("(") else ()
        yield steps.CopyRows(table, table_name(whole[1]), listed)
    else:
        yield steps.ChangeRows(table, "inserts")


def _update(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    listed = re.search(r"(?is)\bSET\b(.*?)(?:\b(?:WHERE|FROM)\b|$)", outer(rest))
    written = clauses(rest[listed.start(1) : listed.end(1)]) if listed else []
    targets = [match(rf"({NAME}) ?=(.*)", clause) for clause in written]
    columns = tuple(bare(each[1]) if each else HOLE for each in targets)
    is_constant = bool(targets) and all(each and is_literal(each[2]) for each in targets)
    yield steps.ChangeRows(table_name(found[1]), "rewrites", columns, is_constant)


def _delete(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    rest = re.sub(r"(?i) WHERE (?:TRUE|1|1 ?= ?1)$", "", rest)
    table = table_name(found[1])
    if has("WHERE|JOIN|LIMIT", rest):
        is_narrowed = re.search(r"(?i)\b(?:AND|NOT|LIMIT|SELECT|JOIN)\b", rest)
        tested = [] if is_narrowed else re.findall(rf"(?i)({NAME}) IS NULL\b", rest)
        yield steps.ChangeRows(table, "deletes", null_columns=tuple(name_parts(each)[-1] for each in tested))
    else:
        yield steps.Unread(table, found.string) if HOLE in rest else steps.DeleteAllRows(table)


def _truncate(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    yield from map(steps.DeleteAllRows, _tables(rest))


def _drop_table(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    for table in _tables(rest):
        yield steps.DropTable(table, bool(found[2]), found[1].lower())


def _replace_table(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    yield steps.DropTable(table_name(found[1]), if_exists=True)
    yield from create_table(table_name(found[1]), rest, dialect)


def _drop_schema(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    if found[1].upper() == "DATABASE" or dialect == "mysql" or has("CASCADE", rest):
        yield from _drop_table(found, rest, dialect)
    else:  # PostgreSQL refuses unless it is empty.
        yield from (steps.Other("", f"drops the empty schema `{name}`") for name in _tables(rest))


def _tables(listed: str) -> list[str]:
    named = (match(rf"(?:ONLY )?({NAME})", clause) for clause in clauses(listed))
    return [table_name(found[1]) if found else HOLE for found in named]


def _rename_tables(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    for clause in clauses(rest):
        pair = match(rf"({NAME}) TO ({NAME})$", clause)
        yield (
            steps.RenameTable(table_name(pair[1]), table_name(pair[2])) if pair else steps.Unread("", clause)
        )


def _create_index(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    table, name = table_name(found["table"]), bare(found["name"])
    blocks = not found["concurrently"] and dialect in ("", "postgres")
    if found["unique"]:
        yield steps.AddUnique(
            table, name, column_list(rest), blocks, has("WHERE", rest), has(NULLS_CLASH, rest)
        )
    else:
        yield steps.AddIndex(table, name, column_list(rest), blocks)


def _drop_index(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    on = re.search(rf"(?i) ON ({NAME})", rest)
    for name in _tables(rest):
        yield steps.DropConstraint(table_name(on[1]) if on else "", name.rpartition(".")[2], "index")


def _object(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    verb, noun, name = _VERBS[found[1].upper()], found[2].lower(), table_name(found[3])
    if verb == "drops" and noun in ("type", "domain", "extension") and has("CASCADE", rest):
        yield steps.Unread("", found.string)  # It takes with it whichever columns use it.
    elif value := match(rf" ADD VALUE {IF_EXISTS}('[^']*')", rest):
        yield steps.Other("", f"adds the value `{value[1]}` to {noun} `{name}`")
    else:
        is_standalone = verb == "creates" and noun in _STANDALONE and not has("REPLACE|ALTER", found[0])
        yield steps.Other("", f"{verb} {noun} `{name}`", is_standalone and not has("TABLE", found.string))


def _block(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    """Every branch of a DO block counts, since any may be taken."""
    declaring = False
    for statement in text.statements(found["body"]):
        declaring = (declaring or bool(match(r"DECLARE\b", statement))) and not has("BEGIN", statement)
        control = match(r"(?:DECLARE )?" + _CONTROL, outer(statement))
        inner = statement[control.end() if control else 0 :].strip()
        # Here, INTO names a variable.
        if into := re.match(r"(?i)SELECT\b.*?\b(INTO)\b", outer(inner)):
            inner = inner[: into.start(1)] + inner[into.end(1) :]
        inner = re.sub(r"^[\w.]+ ?:?= ?", "SELECT ", inner)
        if not declaring and not match(_PLPGSQL_ONLY, inner):
            yield from _read(inner, "postgres")


def _execute(found: re.Match[str], rest: str, dialect: str) -> Iterator[Step]:
    """Dynamic SQL, as far as its literal parts tell."""
    if template := match(r"format ?\( ?'((?:[^']|'')*)' ?[,)]", rest):
        script = re.sub(r"%(?:\d+\$)?[IsL]", HOLE, template[1])
    else:
        parts = (rest[part.start() : part.end()].strip() for part in re.finditer(r"[^|]+", outer(rest)))
        script = "".join(part[1:-1] if match(r"'(?:[^']|'')*'$", part) else HOLE for part in parts)
    if script.lstrip().startswith(HOLE):
        yield steps.Unread("", found.string)
    else:
        yield from read_sql(script.replace("''", "'"), dialect)


def _says(words: str) -> "_Reader":
    return lambda found, rest, dialect: iter([steps.Other("", words)])


_Reader = Callable[[re.Match[str], str, str], Iterator[Step]]
_READERS: tuple[tuple[str, _Reader], ...] = (
    (r"\(? ?(?:SELECT|PERFORM)\b", _select),
    (rf"(?:UPDATE(?: OR \w+| ONLY| IGNORE)?|MERGE INTO) ({NAME})", _update),
    (rf"(?:INSERT|REPLACE)(?: OR \w+| IGNORE)?(?: INTO)? ({NAME})", _insert),
    (rf"DELETE (?:(?:{NAME} )?FROM )?(?:ONLY )?({NAME})", _delete),
    (r"WITH\b", _with),
    (rf"CREATE OR REPLACE TABLE ({NAME})", _replace_table),
    (
        rf"CREATE (?:\w+ ){{0,2}}?TABLE {IF_EXISTS}({NAME})",
        lambda found, rest, dialect: create_table(table_name(found[1]), rest, dialect),
    ),
    (
        rf"ALTER TABLE {IF_EXISTS}(?:ONLY )?({NAME}) ",
        lambda found, rest, dialect: alter_table(table_name(found[1]), rest, dialect),
    ),
    (
        rf"CREATE (?P<unique>UNIQUE )?(?:\w+ )?INDEX (?P<concurrently>CONCURRENTLY )?{IF_EXISTS}"
        rf"(?:(?P<name>{NAME}) )?(?:USING \w+ )?ON (?:ONLY )?(?P<table>{NAME})",
        _create_index,
    ),
    (r"DROP (TABLE) (IF EXISTS )?", _drop_table),
    (r"DROP (SCHEMA|DATABASE) (IF EXISTS )?", _drop_schema),
    (rf"DROP INDEX (?:CONCURRENTLY )?{IF_EXISTS}", _drop_index),
    (r"DROP TEMP(?:ORARY)? TABLE ", _says("drops a temporary table")),
    (r"TRUNCATE (?:TABLE )?", _truncate),
    (r"RENAME TABLE ", _rename_tables),
    (rf"({'|'.join(_VERBS)}) (?:\S+ ){{0,4}}?({_OBJECT}) (?:CONCURRENTLY )?{IF_EXISTS}({NAME})", _object),
    (r"DO (?:LANGUAGE \w+ )?(?P<tag>\$\w*\$)(?P<body>.*)(?P=tag)", _block),
    (r"EXECUTE ", _execute),
    (r"COMMENT ON ", _says("sets a comment")),
    (r"(?:GRANT|REVOKE|ALTER DEFAULT PRIVILEGES) ", _says("changes privileges")),
    (r"(?:VACUUM|REINDEX|CLUSTER|OPTIMIZE)\b", _says("reorganises storage")),
)
