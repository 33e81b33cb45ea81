"""What tells users that a function, class, parameter or module is deprecated.

Each answer is the list of the notices' texts, and is empty if there is none.
"""

import ast
import re

from msgspec.structs import replace

from wheelgate.memo import once, once_each
from wheelgate.python.evaluator.issued_warnings import IssuedWarning, WarningListener, announces_deprecation
from wheelgate.python.evaluator.library import ExactTables
from wheelgate.python.index.classes import declared_member, owners_of
from wheelgate.python.index.index import Index
from wheelgate.python.index.targets import Definition
from wheelgate.python.nodes import flags_of, last_part
from wheelgate.python.parsing import parse_expression
from wheelgate.python.summary.model import Assignment, Binding, Class, Function, Nested
from wheelgate.python.summary.signatures import TRANSPARENT, Decorator, decorator_of

# The start of a line that is not indented, with the rest of its paragraph or its indented block.
_DOCUMENTED = re.compile(
    r"^(?:\.\. deprecated(?:-removed)?::|!!! [^\n]*deprecated|[*_\[( ]{0,3}(?<! )deprecated\b"
    r"|this \w+ (?:is|has been) (?:now )?deprecated)[^\n]*(?:\n\S[^\n]*|\n+ [^\n]*)*",
    re.IGNORECASE | re.MULTILINE,
)
_ABOUT_ARGUMENTS = re.compile(r"(?i)\b(?:parameters?|arguments?|keywords?|kwargs?|passing)\b")
_TELLING = re.compile(r"(?i:deprecat|obsolete|be removed|removal|warn_|_warn|^warn$)|[a-z\d]Warning\b")
_CONSTRUCTORS = ("__new__", "__init__", "__post_init__", "__init_subclass__")


@once
def _listener(index: Index) -> WarningListener:
    return WarningListener(index.stars)


@once
def _access_listener(index: Index) -> WarningListener:
    return WarningListener(index.stars, ExactTables())


@once_each
def module_deprecation(index: Index, module: str) -> list[str]:
    """By its docstring, or by a warning on import."""
    space = index.namespace(module)
    heard = _listener(index).on_import(index.files.source(space.path), space.path)
    return [*_about_the_whole(heard, module), *_documented(space.summary.notice)]


def deprecation_hints(binding: Binding) -> set[str]:
    """Its words that may tell of deprecation, with those of a class's constructors."""
    uses = binding.statement.uses
    is_telling = "warn" in uses.names or _TELLING.search(uses.text)
    words = [*(uses.words if is_telling else ()), *getattr(binding, "decorator_names", ())]
    hints = {word for word in words if _TELLING.search(word)}
    if isinstance(binding, Nested) and binding.notice:
        hints.add(binding.notice)
    constructors = (each for name in _CONSTRUCTORS for each in getattr(binding, "members", {}).get(name, ()))
    return hints.union(*map(deprecation_hints, constructors))


def access_deprecation(index: Index, module: str, name: str) -> list[str]:
    """By the module's `__getattr__`."""
    space = index.namespace(module)
    if not space.lazy or name in space.summary.bound:
        return []
    heard = _access_listener(index).on_access(index.files.source(space.path), space.path, name)
    return [warning.text for warning in heard]


@once_each
def deprecation_of(index: Index, definition: Definition) -> list[str]:
    """Each of its alternatives must say so. Overloads only speak where there is no implementation."""
    real = [each for each in definition.bindings if not (each.header and each.header.has("overload"))]
    notices = [_Notices(index, definition, each).whole() for each in real or definition.bindings]
    return [text for each in notices for text in each] if all(notices) else []


def parameter_deprecation(index: Index, function: Definition, name: str) -> list[str]:
    """`*` asks about passing arguments by position."""
    return _Notices(index, function, function.bindings[-1]).parameter(name)


class _Notices:
    def __init__(self, index: Index, definition: Definition, binding: Binding) -> None:
        self._index = index
        self._definition = definition
        self._binding = binding
        self._listener = _listener(index)
        self._path = definition.path
        self._source = definition.source

    def whole(self) -> list[str]:
        binding = self._binding
        if isinstance(binding, Assignment):
            value = parse_expression(binding.value)
            return self._wrapped(value, decorates=False) if isinstance(value, ast.Call) else []
        found = [text for each in self._decorators for text in self._wrapped(each, decorates=True)]
        found += _about_the_whole(self._heard(), self._definition.name.removesuffix(".__init__"))
        if isinstance(binding, Class):
            methods = (declared_member(self._index, self._definition, name) for name in _CONSTRUCTORS)
            found += [text for each in methods if each for text in deprecation_of(self._index, each)]
            found = found or self._inherited_constructor()
            metaclass = self._source.summary.aliases.expand(binding.metaclass)
            found += [metaclass] if announces_deprecation(metaclass) else []
        return found + _documented(self._docstring)

    def parameter(self, name: str) -> list[str]:
        word = "positional|nonkeyword|keyword.only" if name == "*" else rf"\b{re.escape(name)}\b"
        heard = ((each, name == "*" and re.search(word, each.text)) for each in self._heard(name))
        found = [
            each.text for each, is_worded in heard if is_worded or name in each.parameters - each.for_values
        ]
        for node in self._decorators:
            decorator = self._decorator(node)
            is_named = name in decorator.words or (name == "*" and re.search(word, decorator.last))
            if is_named and re.search("(?i)deprecat|renam|delet|remov|make_keyword", decorator.last):
                found.append(self._listener.arguments_text(self._source, self._path, node))
        directives = (each[0] for each in _DOCUMENTED.finditer(self._docstring))
        return found + [each for each in directives if re.search(word, _first_sentence(each))]

    def _inherited_constructor(self) -> list[str]:
        """A base's `__init__` warns the users of each subclass whose own always calls it."""
        for owner in owners_of(self._index, self._definition, "__init__"):
            method = owner.member("__init__")
            if (notices := deprecation_of(self._index, method)) or not _calls_base_constructor(method):
                return notices
        return []

    def _heard(self, tracked: str = "") -> list[IssuedWarning]:
        if isinstance(self._binding, Function):
            return self._listener.on_call(self._source, self._path, self._binding, tracked)
        return []

    @property
    def _decorators(self) -> list[ast.expr]:
        if isinstance(binding := self._binding, Nested) and binding.decorators:
            return self._source.header(binding).decorator_list
        return []

    def _decorator(self, node: ast.expr) -> Decorator:
        decorator = decorator_of(node)
        return replace(decorator, name=self._source.summary.aliases.expand(decorator.name))

    @property
    def _docstring(self) -> str:
        return self._binding.notice if isinstance(self._binding, Nested) else ""

    def _wrapped(self, node: ast.expr, *, decorates: bool) -> list[str]:
        """A decorator, or a call whose result is assigned, as in `old = deprecated("…")(new)`."""
        inner = node.func if isinstance(node, ast.Call) and isinstance(node.func, ast.Call) else node
        decorator, header = self._decorator(inner), self._binding.header
        names_parameter = header and decorator.words & {each.name for each in header.signature}
        is_flagged = isinstance(node, ast.Call) and flags_of(node.keywords).get("deprecated")
        is_announced = is_flagged or (announces_deprecation(decorator.last) and not names_parameter)
        if not is_announced and decorator.last in TRANSPARENT:
            return []
        heard = self._listener.through(self._source, self._path, node, decorates=decorates)
        if not is_announced and all(each.is_conditional for each in heard):
            return []
        return [self._listener.arguments_text(self._source, self._path, node), *(each.text for each in heard)]


def _calls_base_constructor(method: Definition) -> bool:
    for statement in method.body:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(attr="__init__"))):
                return True
    return False


def _about_the_whole(heard: list[IssuedWarning], name: str) -> list[str]:
    """A warning under a condition, such as being the first, must be free of the arguments and name its subject."""
    subject = rf"\b{re.escape(last_part(name))}\b\W*(?:\w+ )?(?:is|has been|will be)\b"
    named = [each for each in heard if not each.parameters and re.search(subject, each.text)]
    return [each.text for each in heard if not each.is_conditional or each in named]


def _documented(docstring: str) -> list[str]:
    found = (each[0] for each in _DOCUMENTED.finditer(docstring) if _starts_a_notice(each))
    return [each for each in found if not _ABOUT_ARGUMENTS.search(_first_sentence(each))]


def _starts_a_notice(found: re.Match[str]) -> bool:
    """Running text may wrap just before the word."""
    return found[0][0] in ".!" or found.start() == 0 or found.string[: found.start()].endswith("\n\n")


def _first_sentence(notice: str) -> str:
    return re.split(r"(?<=[^.\d])[.;,]\s|\b[Uu]se\b", notice, maxsplit=1)[0]
