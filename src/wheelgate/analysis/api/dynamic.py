"""Signs that code binds names which no statement shows. They are read from the text, bodies included."""

import re
from typing import NamedTuple

from wheelgate.analysis.source import Source

# Each pattern opens with a literal, which makes the search fast. They compile on first use.
_TRICKS = {
    "`globals()`": r"globals\(\)(?<!in globals\(\))(?!\.(?:get|keys|items|values|copy)\(|\[[^\n=]*(?:\n|==))",
    "`vars()`": r"vars\(\)(?<!\wvars\(\))(?:\.update|\.setdefault|\[[^\n=]*\] *=[^=])",
    "`locals()`": r"locals\(\)(?:\.update|\.setdefault|\[[^\n=]*\] *=[^=])",
    "`sys.modules`": r"modules(?:\[|\.get\()(?:__name__|__package__|__spec__)",
    "`import_module`": r"import_module\(__name__\)",
    "`exec`": r"exec(?<![\w.]exec)\((?![^\n]*, *(?!globals)[\w{])",
    "its caller's frame": r"f_globals(?:\.update|\[[^\n=]*\] *=[^=])",
    "`global_enum`": r"global_enum\b",
}
_SHARED_PATH = r"extend_path|declare_namespace|__path__ *(?:\+?=[^=]|\.(?:append|extend|insert))"


class Tricks(NamedTuple):
    """How a module may gain any name (`means`), and the names that its functions declare `global`."""

    means: str | None
    global_names: frozenset[str]
    extends_path: bool


def tricks_of(source: Source) -> Tricks:
    text = source.text
    means = next((means for means, pattern in _TRICKS.items() if re.search(pattern, text)), None)
    declared = re.findall(r"global(?<=\sglobal) +((?:[\w, ]|\\\n)+)", text)
    names = frozenset(re.findall(r"\w+", " ".join(declared)))
    extends_path = ("__path__" in text or "declare_namespace" in text) and re.search(_SHARED_PATH, text)
    return Tricks(means, names, bool(extends_path))


def quoted_names(source: Source) -> frozenset[str]:
    """The words that fill a string, or end one after a dot or colon, as the keys of a lazy table do."""
    return frozenset(re.findall(r"""["'](?:[\w.]*[.:])?(\w+)(?=["'])""", source.text))


def assigned_attributes(source: Source) -> frozenset[tuple[str, str]]:
    """`(owner, name)` for each `owner.name = …`, and `(owner, "*")` for each `setattr(owner, …)`."""
    text = source.text
    pairs = re.findall(r"\b(\w++)\.(\w++)(?=(?:, *[\w.]++){0,20}\)? *(?::[^=\n]{1,200})?=[^=])", text)
    for owner, name in re.findall(r"""setattr(?:__)?\(\s*(?:\w+\.)*(\w+),\s*(?:["'](\w+)["'],)?""", text):
        pairs.append((owner, name or "*"))
    pairs += [(owner, "*") for owner in re.findall(r"\b(\w++)\.__dict__(?:\.update|\[| = )", text)]
    return frozenset(pairs)
