"""Table definitions written as SQL. They are compared as words, which needs no SQL parser."""

from wheelgate.checks.database.schema.definitions import CONSTRAINTS, Definitions
from wheelgate.checks.database.sql import text
from wheelgate.checks.database.sql.tables import CONSTRAINT, IF_EXISTS, bare, match, table_name
from wheelgate.checks.database.sql.text import NAME, NAME_PART
from wheelgate.python.evaluator.values import HOLE


def add_ddl(found: Definitions, script: str, line: int) -> None:
    for statement in text.statements(script, text.guess_dialect(script)):
        if statement.split()[0].istitle():  # "Create table name (optional)" is prose.
            continue
        if created := match(
            rf"CREATE (?:VIRTUAL |UNLOGGED )?TABLE {IF_EXISTS}({NAME})(?: USING \w+)? ?\(", statement
        ):
            _add_table(found, table_name(created[1]), statement, line)
        elif match(r"ALTER TABLE |CREATE (?:UNIQUE )?INDEX ", statement):
            words = tuple(word for word in _words(statement) if word not in ("if", "not", "exists", "column"))
            found.alterations[words] = (statement, line)


def _add_table(found: Definitions, name: str, statement: str, line: int) -> None:
    for clause in text.clauses(text.first_parenthesised(statement)):
        if match(CONSTRAINT, clause):
            found.table(name, line).add(CONSTRAINTS, _words(clause))
        elif (column := match(rf"({NAME_PART})(.*)", clause)) and HOLE not in column[1]:
            found.table(name, line).add(bare(column[1]), _words(column[2]))
            found.table(name, line).is_ddl = True


def _words(sql: str) -> tuple[str, ...]:
    return tuple(word.strip('"`').lower() if word[0] in '"`' else word for word in text.normal_form(sql))
