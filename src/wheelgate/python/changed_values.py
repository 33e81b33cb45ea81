"""Whether code that did not change may mean something else, because of a constant that it uses."""

from collections.abc import Iterator

from wheelgate.memo import once
from wheelgate.python.mentions import words_in
from wheelgate.python.model import Assignment, Binding, Block, Class, Import
from wheelgate.python.namespaces import namespace_of
from wheelgate.wheel.contents import Contents

# A module, and a name in it.
_Name = tuple[str, str]


def may_use_changed_value(new: Contents, module: str, text: str) -> bool:
    """For `text` in the candidate's `module`. It goes by the words in the code, so it errs towards yes."""
    old, unaffected = new.baseline or new, _unaffected(new)
    pending = list(dict.fromkeys(_names_in(new, module, text)))
    seen = set(pending)
    for owner, name in pending:  # It grows on the way.
        if (owner, name) in unaffected:
            continue
        now = namespace_of(new, owner).block.history[name]
        was = namespace_of(old, owner).block.history.get(name, []) if owner in old.modules else []
        if was is not now and list(map(_value, was)) != list(map(_value, now)):
            return True
        fresh = {each for binding in now for each in _used_by(new, owner, binding)} - seen
        seen |= fresh
        pending += fresh
    unaffected |= seen
    return False


def attributes_text(block: Block) -> str:
    """A class's body without its methods."""
    parts = (block.nested.get(each, each) for each in block.statements)
    return "\n".join(
        attributes_text(each.block)
        if isinstance(each, Class)
        else ""
        if isinstance(each, Binding)
        else each.text
        for each in parts
    )


@once
def _unaffected(_: Contents) -> set[_Name]:
    return set()


def _value(binding: Binding) -> object:
    if isinstance(binding, Class):
        return binding.head, attributes_text(binding.block).split()
    return binding.key if isinstance(binding, Assignment | Import) else None


def _used_by(contents: Contents, module: str, binding: Binding) -> Iterator[_Name]:
    if isinstance(binding, Assignment):
        yield from _names_in(contents, module, binding.statement.text)
    elif isinstance(binding, Import) and binding.member:
        yield from _names_in(contents, contents.modules[module].absolute(binding.module), binding.member)


def _names_in(contents: Contents, start: str, text: str) -> Iterator[_Name]:
    """Each word that the module binds, or that a module binds which the text names or star-imports."""
    words = [each.decode() for each in words_in(text)]
    modules = [start] if start in contents.modules else []
    for module in modules:
        space = namespace_of(contents, module)
        named = [f"{module}.{word}" for word in words] if space.module.is_package and module != start else []
        for word in filter(space.block.history.__contains__, words):
            yield module, word
            imports = (each for each in space.block.history[word] if isinstance(each, Import))
            named += [f"{space.module.absolute(each.origin)}.{each.member}".rstrip(".") for each in imports]
        found = (each for each in (*named, *space.star_imports()) if each in contents.modules)
        modules += [each for each in dict.fromkeys(found) if each not in modules]
