"""Whether an edit to a shipped migration stays within the code that handles rows."""

import ast
import re
from collections import Counter

from wheelgate.checks.database import steps
from wheelgate.checks.database.code_digest import REVISION_IDS
from wheelgate.checks.database.sql import text
from wheelgate.checks.database.sql.script import read_sql
from wheelgate.checks.database.steps import Reading, Step
from wheelgate.python.nodes import dotted
from wheelgate.python.parsing import decode, parse
from wheelgate.python.walk import code_of
from wheelgate.wheel.contents import Contents

_SCHEMA_CALL = re.compile(
    r"(?:\w+\.)?(?:add|alter|batch_alter|create|delete|drop|remove|rename)_\w+"
    r"|(?:\w+\.)*(?:Add|Alter|Create|Delete|Remove|Rename)[A-Z]\w+"
)
_DDL = re.compile(r"(?im)(?:^|;)[ \t]*(?:CREATE|ALTER|DROP)\s")
# They give a migration its place in the chain.
_LINKS = frozenset({*REVISION_IDS, "__depends__", "dependencies", "replaces", "run_before"})


def differs_only_in_rows(old: tuple[Contents, str, Reading], new: tuple[Contents, str, Reading]) -> bool:
    """The steps leave out the rollback and many arguments, so the code that shapes tables is compared too."""
    every_step = [*old[2].steps, *new[2].steps]
    if not any(map(_handles_rows, every_step)) or any(map(_may_hide_ddl, every_step)):
        return False
    return _apart_from_rows(*old) == _apart_from_rows(*new)


def _apart_from_rows(contents: Contents, path: str, reading: Reading) -> object:
    code = contents.fact(path, _python_schema_code if path.endswith(".py") else _sql_schema_code)
    return code, [step for step in reading.steps if not _handles_rows(step)]


def _handles_rows(step: Step) -> bool:
    is_quiet_function = isinstance(step, steps.Unread) and step.what.endswith("() changes")
    return is_quiet_function or isinstance(step, steps.ChangeRows | steps.CopyRows | steps.Remark)


def _may_hide_ddl(step: Step) -> bool:
    """A call that was not followed is known by its name, and computed SQL or a custom operation by nothing."""
    return isinstance(step, steps.Unread) and "()" not in step.what


def _python_schema_code(content: bytes) -> Counter[object]:
    tree = parse(decode(content))
    found: list[ast.AST] = []
    for node in ast.walk(tree):
        match node:
            case ast.Call(function) if _SCHEMA_CALL.fullmatch(dotted(function) or ""):
                found.append(node)
            case ast.Constant(str(value)) if _DDL.search(value):
                found.append(node)
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) if name in _LINKS:
                found.append(node)
    used = {each.id for node in found for each in ast.walk(node) if isinstance(each, ast.Name)}
    constants = (
        node for node in tree.body if isinstance(node, ast.Assign) and dotted(node.targets[0]) in used
    )
    return Counter(map(code_of, [*found, *constants]))


def _sql_schema_code(content: bytes) -> list[list[str]]:
    statements = (each for part in text.sections(text.decoded(content)) for each in text.statements(part))
    return [text.normal_form(each) for each in statements if not _only_handles_rows(read_sql(each))]


def _only_handles_rows(found: list[Step]) -> bool:
    """A statement with no step, such as `SET search_path`, may decide what the others do."""
    return bool(found) and all(map(_handles_rows, found))
