"""What the words of a SQL expression tell: whether it is a constant or a plain cast, and what it names."""

import re

from wheelgate.checks.database.sql.text import NAME, name_parts
from wheelgate.checks.database.steps import AddCheck, Filling, Other, Step
from wheelgate.python.evaluator.values import HOLE

_STRING = r"'(?:[^']|'')*'"
_CAST = r"::\s*(?:[\w.\"]+ ?)+(?:\([\d, ]*\))?[\w ]*(?:\[\])?"
_VOLATILE = r"\w*(?:uuid|random|ulid)\w*|rand|nextval|next_value|newid|newsequentialid"
# These give one value for a whole statement.
_STABLE = (
    r"now|current_\w+|(?:transaction|statement)_?\w+|localtime\w*|getdate|timezone|cast|value|true|false"
)


def _calls(expression: str) -> list[str]:
    bare = re.sub(rf"{_STRING}|{_CAST}", " ", expression)
    return [name_parts(name)[-1] for name in re.findall(rf"(?<![\w$])({NAME}) ?\(", bare)]


def filling_of(default: str) -> Filling:
    calls = _calls(default)
    if any(re.fullmatch(_VOLATILE, name, re.IGNORECASE) for name in calls):
        return "distinct"
    is_stable = HOLE not in default and all(re.fullmatch(_STABLE, name, re.IGNORECASE) for name in calls)
    return "same" if is_stable else "unknown"


def is_literal(expression: str) -> bool:
    return (
        re.fullmatch(rf"(?i) ?(?:{_STRING}|-?[\d.]+|true|false|null)(?:{_CAST})? ?", expression) is not None
        and HOLE not in expression
    )


def is_conversion(using: str, column: str) -> bool:
    """Whether the expression after USING does more than cast the column."""
    bare = re.sub(rf"(?i){_CAST}|\bCAST\b|\bAS\b.*", " ", using)
    return [part.lower() for part in name_parts(bare)] != [column.lower()]


def constraint_step(table: str, kind: str, condition: str, is_validated: bool) -> Step:
    """`kind` is `check`, `exclude` or `foreign key`, whose `condition` lists its columns."""
    noun = "an exclusion" if kind == "exclude" else f"a {kind}"
    words = f"adds {noun} to `{table}`"
    if not is_validated:
        return Other(table, words)
    return AddCheck(
        table,
        words,
        columns=tuple(dict.fromkeys(name_parts(re.sub(_STRING, " ", condition)))),
        is_foreign_key=kind == "foreign key",
        refuses_null=re.search(r"(?i)\bNOT ?NULL\b", condition) is not None,
    )
