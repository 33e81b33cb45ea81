"""Signs that code binds names which no statement shows. They are read from the text, bodies included."""

import re
from typing import NamedTuple

from wheelgate.analysis.source import Source

# Each pattern opens with a literal, which makes the search fast. They compile on first use.
_TRICKS = {
    "`globals()`": r"globals\(\)(?!\.(?:get|keys|items|values|copy)\(|\[[^\n=]*(?:\n|==))",
    "`sys.modules`": r"modules(?:\[|\.get\()(?:__name__|__package__|__spec__)",
    "`import_module`": r"import_module\(__name__\)",
    "`f_globals`": r"f_globals(?:\.update|\[[^\n=]*\] *=[^=])",
    "`global_enum`": r"global_enum\b",
}
# What precedes a trick on its line if it only reads the namespace.
_READING = (
    r"#|>>>|(?:\bin |% |\*\*|`)$|\b(?:eval|get_type_hints|__import__)\("
    r"|\b(?:getattr|hasattr|getmembers|dir|list|set|sorted|tuple|dict)\((?:_?sys\.)?$"
)
_DATA_ASSIGNMENT = (
    r"""self\.(\w+) *(?::[^=\n]+)?= *(?:[-\d"'\[{]|(?!None)\w+\n|(?:len|int|str|list|dict)\()"""
)
_ASSIGNED_NAME = r"__dict__(?:\.update|\[| = )|(\w++)(?:, *[\w.]++){0,20}+\)? *(?::[^=\n]++)?=[^=]"
_SETATTR = r"""setattr(?:__)?\(\s*(?:\w+\.)*(\w+),\s*(?:["'](\w+)["'],)?"""
_SHARED_PATH = r"extend_path|declare_namespace|__path__ *(?:\+?=[^=]|\.(?:append|extend|insert))"


class Tricks(NamedTuple):
    """How a module may gain any name (`means`), and the names that its functions declare `global`."""

    means: str | None
    global_names: frozenset[str]
    extends_path: bool


def tricks_of(source: Source) -> Tricks:
    text = source.text
    means = next((means for means, pattern in _TRICKS.items() if _writes(text, pattern)), None)
    declared = re.findall(r"global(?<=\sglobal) +((?:[\w, ]|\\\n)+)", text)
    names = frozenset(re.findall(r"\w+", " ".join(declared)))
    extends_path = ("__path__" in text or "declare_namespace" in text) and re.search(_SHARED_PATH, text)
    return Tricks(means, names, bool(extends_path))


def _writes(text: str, trick: str) -> bool:
    starts = (found.start() for found in re.finditer(trick, text))
    leads = (text[max(start - 200, 0) : start].rpartition("\n")[2] for start in starts)
    return any(not re.search(_READING, lead) for lead in leads)


def quoted_names(source: Source) -> frozenset[str]:
    """The words that fill a string, or end one after a dot or colon, as the keys of a lazy table do."""
    return frozenset(re.findall(r"""["'](?:[\w.]*[.:])?(\w+)(?=["'])""", source.text))


def assigned_attributes(source: Source, owner: str) -> frozenset[str]:
    """Each `name` in an `owner.name = …`, and `*` if a name is computed."""
    return _assigned(source.text, owner)


def outside_assignments(source: Source) -> list[str]:
    """`owner.name` for each statement that sets an attribute of anything but `self`."""
    text = f"\n{source.text}"
    targets = re.findall(r"\n[ \t]*+(?!self\.)(\w++\.[\w.]++) *+(?::[^=\n]++)?=[^=]", text)
    targets += [f"{owner}.{name}" for owner, name in re.findall(_SETATTR, text) if name]
    return [".".join(each.split(".")[-2:]) for each in targets]


def instance_attributes(source: Source) -> list[tuple[int, dict[str, bool]]]:
    """What each method, by line, sets on `self`, and whether that is plainly data and not a callable."""
    outline, functions = source.split
    methods = [(each.line, each.text) for each in functions if "self" in each.text or "cls" in each.text]
    methods += [(n, f"{line}\n") for n, line in enumerate(outline.split("\n"), 1) if "self." in line]
    called = set(re.findall(r"\.(\w++)\(", source.text))
    found = []
    for line, text in sorted(methods):
        if names := _assigned(text, "self") | _assigned(text, "cls"):
            data = set(re.findall(_DATA_ASSIGNMENT, text)) - called
            found.append((line, {name: name in data for name in names}))
    return found


def _assigned(text: str, owner: str) -> frozenset[str]:
    names, pattern, prefix = set(), re.compile(_ASSIGNED_NAME), f"{owner}."
    start = -1
    while (start := text.find(prefix, start + 1)) >= 0:
        is_whole_word = not f"_{text[start - 1]}".isidentifier()
        if is_whole_word and (found := pattern.match(text, start + len(prefix))):
            names.add(found[1] or "*")
    return frozenset(
        names.union(name or "*" for target, name in re.findall(_SETATTR, text) if target == owner)
    )
