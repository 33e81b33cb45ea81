"""The names that the project's description shows. Its examples are fragments in prose, so they are not parsed."""

import re

from wheelgate.memo import once
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.metadata import description_of
from wheelgate.wheel.modules import lineage

_ITEM = r"\w++(?: +as +\w++)?"
_FROM_IMPORT = re.compile(rf"\bfrom +([\w.]++) +import +(\([^()]*+\)|{_ITEM}(?:, *{_ITEM})*+)")
_RENAMED_MODULE = re.compile(r"\bimport +([\w.]++) +as +(\w+)")
# A path or an address is no dotted name.
_DOTTED = re.compile(r"(?<![\w./@-])\w++(?:\.\w++)++(?![/@-])")
_MAX_PARTS = 20


@once
def described_names(contents: Contents) -> set[str]:
    """Each dotted name that it imports or spells out, with the modules on the way there."""
    text = description_of(contents.wheel)
    imported = [(alias, module) for module, alias in _RENAMED_MODULE.findall(text)]
    for module, items in _FROM_IMPORT.findall(text):
        for name, alias in re.findall(r"(\w+)(?: +as +(\w+))?", re.sub("#.*", "", items)):
            imported.append((alias or name, f"{module}.{name}"))
    meanings = dict(imported)
    shown = {dotted for _, dotted in imported}
    for dotted in _DOTTED.findall(text):
        first, _, rest = dotted.partition(".")
        shown |= {dotted, f"{meanings.get(first, first)}.{rest}"}
    return {name for dotted in shown if dotted.count(".") < _MAX_PARTS for name in lineage(dotted)}
