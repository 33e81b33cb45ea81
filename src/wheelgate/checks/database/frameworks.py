"""What the evaluator needs to know of the database libraries."""

from collections.abc import Hashable

from wheelgate.memo import once
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.library import Library
from wheelgate.python.evaluator.values import HOLE, Scope, Term, Value, is_plain
from wheelgate.python.index.index import index_of
from wheelgate.wheel.contents import Contents


class DatabaseLibraries(Library):
    packages = frozenset({"alembic", "sqlalchemy", "sqlmodel", "django", "yoyo"})
    counts_filtered_items = True

    def exports(self, module: str, name: str) -> bool:
        return module.partition(".")[0] in self.packages and (name[0].isupper() or module == "alembic.op")

    def call(self, term: Term) -> Value:
        """A setting with a fallback is read as it is for those who leave it alone."""
        match term.root, term.last.name, term.last.args:
            case "builtins", "getattr", [Term() as owner, str(), fallback] if owner.last.name == "settings":
                return fallback
        return term


@once
def interpreter_of(contents: Contents) -> Interpreter:
    return Interpreter(index_of(contents).stars, DatabaseLibraries())


def global_of(interpreter: Interpreter, module: Scope, name: str, default: Value = None) -> Value:
    """What a tool finds under the name in a migration's module, where a star import may have put it."""
    value = interpreter.look_up(name, module)
    return default if isinstance(value, Term) and not module.has(name) else value


def plain_form(value: Value, depth: int = 4) -> Hashable:
    """A value without the names of the modules that its parts were imported from. Fingerprints hold it."""
    if is_plain(value) or not depth:
        return value if isinstance(value, Hashable) and depth else HOLE
    if isinstance(value, list | tuple):
        return tuple(plain_form(each, depth - 1) for each in value[:50])
    if not isinstance(value, Term):
        return HOLE
    keywords = {
        key: each for key, each in (value.last.kwargs or {}).items() if not key.startswith("violation_")
    }
    return (
        value.last.name,
        plain_form(value.last.args, depth),
        plain_form(tuple(sorted(keywords.items())), depth),
    )
