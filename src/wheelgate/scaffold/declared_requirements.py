"""The requirements that a source tree declares, as the lines that its wheel's metadata would have."""

import re
from collections.abc import Iterator
from email.parser import HeaderParser
from pathlib import Path
from typing import Any

from wheelgate.decoding import decode
from wheelgate.sources.pyproject import table_at


def declared_requirements(folder: Path, pyproject: dict[str, Any], base: object, extras: object) -> list[str]:
    """`base` and `extras` are the values of `install_requires` and `extras_require`, or of their likes."""
    setuptools = table_at(pyproject, "tool", "setuptools", "dynamic")
    hatch = table_at(pyproject, "tool", "hatch", "metadata", "hooks", "requirements_txt")
    base = base or setuptools.get("dependencies") or hatch.get("files")
    extras = extras or setuptools.get("optional-dependencies") or hatch.get("optional-dependencies")
    groups = [("", base), *(extras.items() if isinstance(extras, dict) else ())]
    lines = [_in_extra(line, str(extra)) for extra, value in groups for line in _lines(folder, value, set())]
    if any(_lines(folder, base, set())):
        return lines
    # An sdist has the outcome of whatever computes them.
    built = HeaderParser().parsestr(_text(folder / "PKG-INFO")).get_all("Requires-Dist")
    return built or [*lines, *_of_poetry(table_at(pyproject, "tool", "poetry"))]


def _in_extra(line: str, extra: str) -> str:
    """In setup.py, an extra's name may be followed by `:` and a marker."""
    name = extra.partition(":")[0]
    return f'{line} {"and" if ";" in line else ";"} extra == "{name}"' if name else line


def _lines(folder: Path, value: object, seen: set[Path]) -> Iterator[str]:
    """From a list or a text, in which a line may name a requirements file."""
    if isinstance(value, dict):
        value = value.get("file")
    for item in value if isinstance(value, list | tuple) else [value]:
        for text in item.splitlines() if isinstance(item, str) else ():
            line = re.sub(r"(?:^|\s)(?:#|--hash).*|\\$", "", text).strip()
            if not (named := re.fullmatch(r"(?:file:|-r|--requirement)[ =]*(.+)|([^@]+\.(?:txt|in))", line)):
                yield from [line] if line[:1].isalnum() else []
                continue
            for path in ((folder / name.strip()).resolve() for name in (named[1] or named[2]).split(",")):
                if path not in seen:
                    seen.add(path)
                    yield from _lines(path.parent, _text(path), seen)


def _of_poetry(poetry: dict[str, Any]) -> Iterator[str]:
    for name, value in table_at(poetry, "dependencies").items():
        extras = [extra for extra, names in table_at(poetry, "extras").items() if name in names]
        for choice in value if isinstance(value, list) else [value]:
            constraint = choice.get("version", "") if isinstance(choice, dict) else choice
            if name != "python":
                yield from (_in_extra(name + _specifier(str(constraint)), extra) for extra in extras or [""])


def _specifier(constraint: str) -> str:
    """It has the same kinds of bound as Poetry's constraint, though not the same cap."""
    newest = constraint.rpartition("|")[2].strip()
    if series := re.match(r"[\^~] *(\d+)", newest):
        return f"=={series[1]}.*"
    return f"=={newest}" if newest[:1].isdigit() else newest.removeprefix("*")


def _text(path: Path) -> str:
    return decode(path.read_bytes()) if path.is_file() else ""
