"""How code may bind names at run time, and what it does to the import system."""

import ast
import sys
from collections.abc import Iterator, Sequence

from wheelgate.python.nodes import Aliases, FunctionNode, dotted, last_part, string_of
from wheelgate.python.summary.model import Filler, Statement
from wheelgate.python.walk import Nodes

_OWN_MODULE = ("__name__", "__package__", "__spec__")
_READING_METHODS = ("get", "keys", "items", "values", "copy")
_READING_FUNCTIONS = frozenset(
    {"eval", "get_type_hints", "__import__", "getattr", "hasattr", "getmembers", "dir"}
    | {"list", "set", "sorted", "tuple", "dict"}
)
_SEARCH_PATHS = ("sys.path", "sys.meta_path", "site.addsitedir")
# Only code that uses one of these can get hold of its own module's namespace.
_NAMESPACE_WORDS = ("globals", "modules", "import_module", "f_globals", "global_enum")


def fillers_in(node: ast.AST, aliases: Aliases) -> Iterator[Filler]:
    """How one statement of a module or class may bind further names in it."""
    match node:
        case ast.Expr(ast.Call() as call) | ast.Assign([ast.Subscript(ast.Call() as call), *_]):
            if means := _filler_in(call):
                callee = (aliases.qualified(call.func) or "") if "__name__" in means else ""
                if callee.partition(".")[0] not in sys.stdlib_module_names - {"enum"}:
                    yield Filler(means, callee)
        case ast.FunctionDef() | ast.AsyncFunctionDef():  # As in `def export(name, value, to=vars())`.
            defaults = (*node.args.defaults, *node.args.kw_defaults)
            calls = (each for each in defaults if isinstance(each, ast.Call) and _is_namespace(each))
            yield from (Filler(f"`{dotted(call.func)}()`", "") for call in calls)


def _filler_in(call: ast.Call) -> str | None:
    match call:
        case ast.Call(ast.Name("exec"), [_] | [_, ast.Call()]):
            return "`exec`"
        case ast.Call(ast.Name(name)) if _is_namespace(call):
            return f"`{name}()`"
        case ast.Call(ast.Attribute(ast.Call() as inner, "update" | "setdefault")):
            return _filler_in(inner)
    for argument in [*call.args, *(keyword.value for keyword in call.keywords)]:
        match argument:
            case ast.Name("__name__"):
                return "a call that is given `__name__`"
            case ast.Call() if _is_namespace(argument):
                return _filler_in(argument)
            case ast.Call(called, []) if (dotted(called) or "").endswith(("current_module", "this_module")):
                return "a call that is given the module"
    return None


def _is_namespace(call: ast.Call) -> bool:
    return dotted(call.func) in ("locals", "vars") and not call.args


def namespace_writer(
    parts: Sequence[tuple[Statement, ast.AST]], used: set[str], aliases: Aliases
) -> str | None:
    """How any of a module's code gets hold of its namespace, other than to read it."""
    renamed = [local for local, origin in aliases.items() if last_part(origin) in _NAMESPACE_WORDS]
    for word in filter(used.__contains__, (*_NAMESPACE_WORDS, *renamed)):
        for statement, root in parts:
            names = statement.uses.names
            if word in names and ("module" not in word or any(own in names for own in _OWN_MODULE)):
                handles = (_handle(child, parent, aliases) for parent, child in _written(root))
                if handle := next(filter(None, handles), None):
                    return handle
    return None


def writes_to_frame(function: FunctionNode) -> bool:
    return any(getattr(child, "attr", "") == "f_globals" for _, child in _written(function))


def _written(root: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each expression that its parent may write to, with that parent."""
    pairs = ((parent, child) for parent in ast.walk(root) for child in ast.iter_child_nodes(parent))
    return (pair for pair in pairs if isinstance(pair[1], ast.expr) and not _only_reads(*pair))


def _handle(node: ast.AST, parent: ast.AST, aliases: Aliases) -> str | None:
    named = aliases.original
    match node:
        case ast.Call(ast.Name("globals"), []):
            return "`globals()`"
        case ast.Subscript(table, key) | ast.Call(ast.Attribute(table, "get"), [key, *_]):
            if named(table) == "modules" and (dotted(key) or "").startswith(_OWN_MODULE):
                return "`sys.modules`"
        case ast.Call(called, [ast.Name("__name__")]) if named(called) == "import_module":
            return "`import_module`"
        case ast.Attribute(attr="f_globals") if isinstance(parent, ast.Subscript | ast.Attribute):
            return "`f_globals`"
        case ast.Name() | ast.Attribute() if named(node) == "global_enum":
            return "`global_enum`"
    return None


def _only_reads(parent: ast.AST, handle: ast.AST) -> bool:
    match parent:
        case ast.Attribute(attr=method):
            return method in _READING_METHODS
        case ast.Subscript(ctx=context):
            return isinstance(context, ast.Load)
        case ast.Call(called):
            return last_part(dotted(called)) in _READING_FUNCTIONS
        case ast.keyword(arg=keyword):
            return keyword is None
        case ast.For(iter=looped) | ast.comprehension(iter=looped):
            return looped is handle
    return isinstance(parent, ast.Compare | ast.BinOp | ast.Dict | ast.Starred)


def amended_names(nodes: Nodes) -> list[ast.Name]:
    """The variables whose values may be changed in place."""
    owners = [node.value for node in nodes[ast.Subscript] if type(node.ctx) is ast.Store]
    owners += [node.target for node in nodes[ast.AugAssign]]
    methods = [node.func for node in nodes[ast.Call] if type(node.func) is ast.Attribute]
    owners += [node.value for node in methods if node.attr not in _READING_METHODS]
    return [node for node in owners if type(node) is ast.Name]


def module_table_uses(nodes: Nodes, aliases: Aliases) -> tuple[bool, frozenset[str]]:
    """Whether the code may write to `sys.modules`, and the modules that it deletes from there."""

    def is_table(node: ast.expr) -> bool:
        return (aliases.qualified(node) or "").endswith(".modules")

    items = [node for node in nodes[ast.Subscript] if is_table(node.value)]
    methods = (node for node in nodes[ast.Attribute] if node.attr in ("setdefault", "update", "__setitem__"))
    deleted = (string_of(node.slice) for node in items if isinstance(node.ctx, ast.Del))
    is_stored = any(isinstance(node.ctx, ast.Store) for node in items)
    return is_stored or any(is_table(node.value) for node in methods), frozenset(filter(None, deleted))


def edits_search_path(nodes: Nodes, aliases: Aliases) -> bool:
    named = [node for node in nodes[ast.Attribute] if node.attr in ("path", "meta_path", "addsitedir")]
    return any(name in _SEARCH_PATHS for name in (*aliases.values(), *map(aliases.qualified, named)))
