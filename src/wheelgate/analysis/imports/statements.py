"""A file's import statements, each with the interpreters on which it runs."""

import ast
import re
from typing import Literal, NamedTuple

from wheelgate.analysis.api.expressions import dotted, last_part, string_of
from wheelgate.analysis.blocks import blocks_of, is_definition
from wheelgate.analysis.imports.conditions import Conditions, asks_about_version
from wheelgate.analysis.imports.stdlib import standard_name, standard_worlds
from wheelgate.analysis.imports.worlds import EVERYWHERE, Worlds
from wheelgate.analysis.outline import without_tables
from wheelgate.analysis.source import Source, UnreadableError, parse
from wheelgate.wheel.modules import absolute

# What happens to an ImportError: it propagates, it is reworded and raised again, or the code carries on.
Failure = Literal["raised", "explained", "handled"]

# No path is longer, and the work for a name grows with the square of its length.
_LONGEST_NAME = 1000
_CATCH_ALL = frozenset({"Exception", "BaseException"})
_IMPORT_ERRORS = _CATCH_ALL | {"ImportError", "ModuleNotFoundError"}
_SYNTAX_ERRORS = _CATCH_ALL | {"SyntaxError"}
_EXITS = frozenset({"sys.exit", "exit", "quit", "os._exit"})
_FORGIVING_CONTEXT = r"(?i)suppress|import|optional|lazy|ignore|raises|extra|depend"


class Reach(NamedTuple):
    """A statement runs for `sure` on some interpreters, and is `possible` on those and maybe more.

    `gated` means that it is kept from old Pythons in a way that could not be worked out.
    """

    sure: Worlds = EVERYWHERE
    possible: Worlds = EVERYWHERE
    failure: Failure = "raised"
    gated: bool = False

    def narrowed(self, sure: Worlds, impossible: Worlds = 0) -> "Reach":
        return self._replace(sure=self.sure & sure, possible=self.possible & ~impossible)


class Import(NamedTuple):
    """`import module`, or `from module import name`. `module` keeps its leading dots."""

    module: str
    name: str
    reach: Reach
    line: int

    def source(self, package: str) -> str:
        """The absolute name of `module`, for a file in `package`."""
        return absolute(self.module, package)

    def target(self, package: str) -> str:
        return f"{self.source(package)}.{self.name}" if self.name else self.source(package)


class Imports(NamedTuple):
    """`refused` is where the module raises or exits of its own accord before it has loaded."""

    statements: tuple[Import, ...] = ()
    refused: Worlds = 0


def package_of(path: str) -> str:
    return path.rpartition("/")[0].replace("/", ".")


def imports_on_load(source: Source) -> Imports:
    try:
        tree = parse(without_tables("".join(_blocks_that_matter(source))))
    except UnreadableError:
        tree = source.outline
    return imports_in(tree)


def imports_in(tree: ast.Module) -> Imports:
    return _Reader(deferred=False).imports(tree)


def import_text(source: Source) -> int:
    """Equal for two files whose imports on load are the same but for their line numbers."""
    return hash(tuple(filter(None, map(str.rstrip, _blocks_that_matter(source)))))


def _blocks_that_matter(source: Source) -> list[str]:
    """Up to the last import or exit, with blank lines for the definitions that hold no import."""
    blocks = [
        "\n" * block.count("\n") if is_definition(block) and "import" not in block else block
        for block in blocks_of(source)
    ]
    while blocks and not any(word in blocks[-1] for word in ("import", "raise", "exit", "assert")):
        blocks.pop()
    return blocks


def imports_anywhere(source: Source) -> Imports:
    """Those in functions too, `lazy` ones, and calls to `import_module` with a plain name."""
    return _Reader(deferred=True).imports(source.parse())


class _Reader:
    def __init__(self, *, deferred: bool) -> None:
        self._deferred = deferred
        self._conditions = Conditions()
        self._found: list[Import] = []
        if deferred:  # Running the file as a program is one more way in which an import may come about.
            self._conditions.assign("__name__", ast.Constant("__main__"))

    def imports(self, tree: ast.Module) -> Imports:
        after = self._block(tree.body, Reach())
        return Imports(tuple(self._found), EVERYWHERE & ~after.possible)

    def _block(self, body: list[ast.stmt], reach: Reach) -> Reach:
        """Returns the reach of whatever follows."""
        for node in body:
            reach = self._statement(node, reach)
        return reach

    def _statement(self, node: ast.stmt, reach: Reach) -> Reach:
        match node:
            case ast.Import() | ast.ImportFrom():
                self._import(node, reach)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                if self._deferred:
                    self._block(node.body, reach._replace(failure="raised"))
            case ast.ClassDef():
                self._block(node.body, reach)
            case ast.If():
                return self._if(node, reach)
            case ast.Try() | ast.TryStar():
                return self._try(node, reach)
            case ast.With() | ast.AsyncWith():
                self._with(node, reach)
            case ast.For() | ast.AsyncFor() | ast.While():
                self._block(node.body, reach.narrowed(0))
                self._block(node.orelse, reach.narrowed(0))
            case ast.Match(subject, cases):
                for case in cases:
                    self._block(case.body, reach.narrowed(0)._replace(gated=asks_about_version(subject)))
            case _:
                return self._simple(node, reach)
        return reach

    def _simple(self, node: ast.stmt, reach: Reach) -> Reach:
        for call in ast.walk(node) if self._deferred else ():
            if isinstance(call, ast.Call) and (module := _module_named_by(call)):
                self._found.append(Import(module[:_LONGEST_NAME], "", reach, call.lineno))
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=value):
                self._conditions.assign(name, value if reach.sure == EVERYWHERE else None)
            case ast.Assert(test):
                return reach.narrowed(~(false := self._conditions.outcome(test).false), false)
        return reach.narrowed(0, EVERYWHERE) if _stops(node) else reach

    def _import(self, node: ast.Import | ast.ImportFrom, reach: Reach) -> None:
        if getattr(node, "is_lazy", False) and not self._deferred:
            return
        for alias in node.names:
            if isinstance(node, ast.Import):
                self._found.append(Import(alias.name[:_LONGEST_NAME], "", reach, node.lineno))
            else:
                self._found.append(
                    Import(
                        "." * node.level + (node.module or "")[:_LONGEST_NAME], alias.name, reach, node.lineno
                    )
                )

    def _if(self, node: ast.If, reach: Reach) -> Reach:
        true, false = self._conditions.outcome(node.test)
        # A test for a Python that does not exist yet holds nowhere, and is a guard all the same.
        is_unclear = true | false != EVERYWHERE or not true
        gated = reach.gated or (is_unclear and asks_about_version(node.test))
        inside = reach._replace(gated=gated)
        taken = self._block(node.body, inside.narrowed(true, false))
        other = self._block(node.orelse, inside.narrowed(false, true))
        after = reach.narrowed(taken.possible | other.possible, ~(taken.possible | other.possible))
        stops = any(_stops(branch[-1]) for branch in (node.body, node.orelse) if branch)
        return after._replace(gated=gated) if stops else after

    def _try(self, node: ast.Try | ast.TryStar, reach: Reach) -> Reach:
        inside = reach
        handler = next((each for each in node.handlers if _catches(each, _IMPORT_ERRORS)), None)
        if handler and reach.failure != "handled":
            inside = inside._replace(failure="explained" if _stops(handler.body[-1]) else "handled")
        if any(_catches(each, _SYNTAX_ERRORS) and not _stops(each.body[-1]) for each in node.handlers):
            inside = inside._replace(gated=True)
        first = len(self._found)
        self._block(node.body, inside)
        tried = self._found[first:]
        # The standard library is the one thing known to be there, or not to be.
        failing = 0
        for each in tried:
            if name := standard_name(each.target("")):
                failing |= each.reach.sure & ~standard_worlds(name)
        for clause in node.handlers:
            self._block(clause.body, reach.narrowed(failing if clause is handler else 0))
        self._block(node.orelse, reach.narrowed(0, failing))
        self._block(node.finalbody, reach)
        # A module that explains a missing package is knowingly optional from there on.
        explains = tried and inside.failure == "explained"
        return reach._replace(failure="explained") if explains else reach

    def _with(self, node: ast.With | ast.AsyncWith, reach: Reach) -> None:
        contexts = " ".join(ast.unparse(item.context_expr) for item in node.items)
        if re.search(_FORGIVING_CONTEXT, contexts) and "warnings" not in contexts:
            reach = reach._replace(failure="handled", gated=reach.gated or "SyntaxError" in contexts)
        self._block(node.body, reach if "warnings" in contexts else reach.narrowed(0))


def _module_named_by(call: ast.Call) -> str | None:
    imports = last_part(dotted(call.func)) in ("import_module", "__import__")
    return string_of(call.args[0]) if imports and call.args else None


def _catches(handler: ast.ExceptHandler, errors: frozenset[str]) -> bool:
    """A name that is spelled like no exception class, such as `_import_errors`, may stand for any."""
    kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    names = [last_part(dotted(kind)) if kind else "" for kind in kinds]
    return any(name in errors or not re.fullmatch("[A-Z]+[a-z]\\w*", name) for name in names)


def _stops(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return dotted(node.value.func) in _EXITS
    return isinstance(node, ast.Raise | ast.Return)
