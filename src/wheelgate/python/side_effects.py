"""What code does to names besides binding them: how it uses them, and how it may bind others at run time."""

import ast
import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from wheelgate.memo import once, once_each
from wheelgate.python.model import Block, Class, Function
from wheelgate.python.nodes import FunctionNode, dotted, last_part, string_of
from wheelgate.python.source import Source, Statement

ANY_NAME = "*"
_OWN_MODULE = ("__name__", "__package__", "__spec__")
_READING_METHODS = ("get", "keys", "items", "values", "copy")
_READING_FUNCTIONS = frozenset(
    {"eval", "get_type_hints", "__import__", "getattr", "hasattr", "getmembers", "dir"}
    | {"list", "set", "sorted", "tuple", "dict"}
)
_DATA = (
    ast.Name,
    ast.JoinedStr,
    ast.List,
    ast.ListComp,
    ast.Dict,
    ast.DictComp,
    ast.Set,
    ast.SetComp,
    ast.UnaryOp,
)
_TELLING = frozenset(
    {
        ast.Name,
        ast.Constant,
        ast.Assign,
        ast.AnnAssign,
        ast.AugAssign,
        ast.Attribute,
        ast.Subscript,
        ast.Global,
        ast.Call,
    }
)
_DATA_MAKERS = ("len", "int", "str", "list", "dict")
_QUOTED_NAME = re.compile(r"(?:[\w.]*[.:])?(\w+)")


class Filler(NamedTuple):
    """`means` is worded for a reader. `callee` is the qualified function that is given `__name__`, if any."""

    means: str
    callee: str


class _Usage(NamedTuple):
    """What one statement does, bodies included."""

    names: Counter[str]
    # The words that fill a string, or end one after a dot or colon, as the keys of a lazy table do.
    quoted: set[str]
    # Each `owner.name` that is set, and whether to something that plainly cannot be called.
    attributes: dict[tuple[str, str], bool]
    called_attributes: set[str]
    global_names: set[str]
    # The names whose values it changes in place.
    amended: set[str]


def _usages_of(block: Block, word: str) -> Iterator[tuple[Statement | Class, _Usage]]:
    return ((part, _usage(block.source, part)) for part in block.search(word))


@once_each
def _usage(_: Source, part: Statement | Class) -> _Usage:
    usage = _Usage(Counter(), set(), {}, set(), set(), set())
    for node in ast.walk(part.parse()):
        if type(node) in _TELLING:
            _note(usage, node)
    return usage


def _note(usage: _Usage, node: ast.AST) -> None:
    match node:
        case ast.Name(name):
            usage.names[name] += 1
        case ast.Constant(str(text)):
            if len(text) < 500 and (found := _QUOTED_NAME.fullmatch(text)):
                usage.quoted.add(found[1])
        case ast.Assign([ast.Attribute(owner, name), *_], value) | ast.AnnAssign(
            ast.Attribute(owner, name), _, value
        ):
            usage.attributes.setdefault(_attribute(owner, name), _is_data(value))
        case ast.Attribute(owner, name, ast.Store()):
            usage.attributes.setdefault(_attribute(owner, name), False)
        case ast.Subscript(ast.Attribute(owner, "__dict__"), _, ast.Store()):
            usage.attributes[_attribute(owner, ANY_NAME)] = False
        case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.AugAssign(ast.Name(name)):
            usage.amended.add(name)
        case ast.Global(names):
            usage.global_names.update(names)
        case ast.Call():
            _note_call(usage, node)


def _note_call(usage: _Usage, call: ast.Call) -> None:
    match call:
        case ast.Call(ast.Name("setattr") | ast.Attribute(attr="__setattr__"), [owner, name, _]):
            usage.attributes.setdefault(_attribute(owner, string_of(name) or ANY_NAME), False)
        case ast.Call(ast.Attribute(ast.Attribute(owner, "__dict__"), "update")):
            usage.attributes[_attribute(owner, ANY_NAME)] = False
        case ast.Call(ast.Attribute(owner, method)):
            usage.called_attributes.add(method)
            if isinstance(owner, ast.Name) and method not in _READING_METHODS:
                usage.amended.add(owner.id)


def _attribute(owner: ast.expr, name: str) -> tuple[str, str]:
    return getattr(owner, "attr", None) or dotted(owner) or "", ANY_NAME if name == "__dict__" else name


def _is_data(value: ast.expr | None) -> bool:
    if isinstance(value, ast.Call):
        return dotted(value.func) in _DATA_MAKERS
    return isinstance(value, _DATA) or (isinstance(value, ast.Constant) and value.value is not None)


def times_named(block: Block, name: str) -> int:
    """How often code outside import statements names it, up to 2."""
    total = 0
    for _, usage in _usages_of(block, name):
        if (total := total + usage.names[name] + (name in usage.quoted)) > 1:
            break
    return min(total, 2)


def is_quoted(block: Block, name: str) -> bool:
    return any(name in usage.quoted for _, usage in _usages_of(block, name))


def is_called_as_attribute(block: Block, name: str) -> bool:
    return any(name in usage.called_attributes for _, usage in _usages_of(block, name))


def declares_global(block: Block, name: str = ANY_NAME) -> bool:
    return name in _declared_global(block) or (name == ANY_NAME and bool(_declared_global(block)))


@once
def _declared_global(block: Block) -> set[str]:
    if not re.search(r"global[\s\\]", block.source.text):
        return set()
    return {name for _, usage in _usages_of(block, "global") for name in usage.global_names}


@once_each
def is_changed_by_functions(block: Block, name: str) -> bool:
    on_load = {each.statement for each in block.history.get(name, ())}
    if all(part in on_load for part in block.search(name)):
        return False
    usages = (usage for part, usage in _usages_of(block, name) if part not in on_load)
    return any(name in usage.amended or name in usage.global_names for usage in usages)


def attribute_set(block: Block, owner: str, name: str) -> bool | None:
    """None unless the block says `owner.name = …`. Else whether the first such value is plainly data."""
    return _attributes_set(block, name).get(owner)


@once_each
def _attributes_set(block: Block, name: str) -> dict[str, bool]:
    words = ("setattr", "__setattr__", "__dict__") if name == ANY_NAME else (name,)
    found = [
        each for word in words for _, usage in _usages_of(block, word) for each in usage.attributes.items()
    ]
    return {owner: is_data for (owner, attribute), is_data in reversed(found) if attribute == name}


@once
def fillers_of(block: Block) -> list[Filler]:
    """How the statements of a module or class body may bind further names in it."""
    found = []
    for statement in block.statements:
        text = (
            statement.text if statement.kind == "simple" and statement.condition.placement != "main" else ""
        )
        if isinstance(nested := block.nested.get(statement), Function):
            found += [Filler(f"`{name}()`", "") for name in _namespaces_in_defaults(nested)]
        elif any(word in text for word in ("exec", "locals", "vars", "__name__", "module()")):
            match statement.parse():
                case ast.Expr(ast.Call() as call) | ast.Assign([ast.Subscript(ast.Call() as call), *_]):
                    if means := _filler_in(call):
                        callee = block.source.qualified(call.func) if "__name__" in means else None
                        found.append(Filler(means, callee or ""))
    return [each for each in found if each.callee.partition(".")[0] not in sys.stdlib_module_names - {"enum"}]


def _namespaces_in_defaults(function: Function) -> list[str | None]:
    """As in `def export(name, value, to=vars())`."""
    may_hold = any(each in function.statement.text for each in ("vars()", "locals()"))
    nodes = ast.walk(function.node.args) if may_hold and isinstance(function.node, FunctionNode) else ()
    return [dotted(each.func) for each in nodes if isinstance(each, ast.Call) and _is_namespace(each)]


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


@once
def namespace_writer(block: Block) -> str | None:
    """How any of a module's code gets hold of its namespace, other than to read it."""
    hooks = {each.statement for name in ("__getattr__", "__dir__") for each in block.history.get(name, ())}
    for word in ("globals", "modules", "import_module", "f_globals", "global_enum"):
        for part in block.search(word) if word in block.source.text else ():
            if part in hooks:  # They keep what they serve there, or list it.
                continue
            is_about_others = "module" in word and not any(own in _text_of(part) for own in _OWN_MODULE)
            for parent in () if is_about_others else ast.walk(part.parse()):
                for child in ast.iter_child_nodes(parent):
                    if (handle := _handle(child, parent, block.source)) and not _only_reads(parent, child):
                        return handle
    return None


def imported_procedures(block: Block) -> Iterator[str]:
    """The qualified names of the imported functions that the module calls on load, for their effect alone."""
    for statement in block.statements:
        if statement.kind == "simple" and statement.text.partition("(")[0].strip() in block.bound:
            match statement.parse():
                case ast.Expr(ast.Call(called)):
                    yield block.source.qualified(called) or ""


def calls_for_effect(block: Block) -> bool:
    """Whether one of its own statements is a call whose result is not used."""
    nodes = (each.parse() for each in block.statements if each.kind == "simple")
    return any(isinstance(each, ast.Expr) and isinstance(each.value, ast.Call) for each in nodes)


def writes_to_frame(statement: Statement) -> bool:
    """Whether it gets hold of a frame's globals, such as its caller's, other than to read them."""
    return "f_globals" in statement.text and any(
        getattr(child, "attr", "") == "f_globals" and not _only_reads(parent, child)
        for parent in ast.walk(statement.parse())
        for child in ast.iter_child_nodes(parent)
    )


def _text_of(part: Statement | Class) -> str:
    return part.head if isinstance(part, Class) else part.text


def _handle(node: ast.AST, parent: ast.AST, source: Source) -> str | None:
    match node:
        case ast.Call(ast.Name("globals"), []):
            return "`globals()`"
        case ast.Subscript(table, key) | ast.Call(ast.Attribute(table, "get"), [key, *_]) if (
            last_part(source.qualified(table)) == "modules"
        ):
            return "`sys.modules`" if (dotted(key) or "").startswith(_OWN_MODULE) else None
        case ast.Call(called, [ast.Name("__name__")]) if (
            last_part(source.qualified(called)) == "import_module"
        ):
            return "`import_module`"
        case ast.Attribute(attr="f_globals") if isinstance(parent, ast.Subscript | ast.Attribute):
            return "`f_globals`"
        case ast.Name() | ast.Attribute() if last_part(source.qualified(node)) == "global_enum":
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


@once
def extends_path(block: Block) -> bool:
    """Whether a package's submodules may lie in other folders too."""
    if "__path__" in block.history:
        return True
    words = [word for word in ("declare_namespace", "__path__") if word in block.source.text]
    usages = [usage for word in words for _, usage in _usages_of(block, word)]
    return any(
        "__path__" in usage.amended or "declare_namespace" in (*usage.called_attributes, *usage.names)
        for usage in usages
    )
