"""What a source tree says about its distribution. Nothing is built or run, so some of it may stay unknown."""

import ast
import configparser
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import InvalidName, canonicalize_name

from wheelgate.errors import WheelgateError
from wheelgate.policy.document import decode

BUILD_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_CAPS = frozenset({"<", "<=", "==", "===", "~="})


class Declared(NamedTuple):
    name: str | None
    # The backend's import name, such as `hatchling`.
    backend: str
    pythons: SpecifierSet
    requirements: list[Requirement]
    has_scripts: bool

    @property
    def is_library(self) -> bool:
        """It installs no command, and leaves most of its requirements uncapped."""
        capped = sum(any(each.operator in _CAPS for each in line.specifier) for line in self.requirements)
        return not self.has_scripts and capped * 2 < len(self.requirements)


def read_declared(folder: Path) -> Declared:
    pyproject = _pyproject(folder / "pyproject.toml")
    project, poetry = _table(pyproject, "project"), _table(pyproject, "tool", "poetry")
    # Each source in setup()'s words, the one that wins first.
    sources = [
        {
            "name": project.get("name") or poetry.get("name"),
            "python_requires": project.get("requires-python"),
            "install_requires": project.get("dependencies"),
            "scripts": project.get("scripts") or project.get("gui-scripts") or poetry.get("scripts"),
        },
        _setup_arguments(folder / "setup.py"),
        _setup_cfg(folder / "setup.cfg"),
    ]

    def field(key: str) -> object:
        return next((source[key] for source in sources if source.get(key)), None)

    return Declared(
        name=_name(field("name")),
        backend=str(_table(pyproject, "build-system").get("build-backend", "setuptools")).partition(".")[0],
        pythons=_specifier(field("python_requires")),
        requirements=_requirements(field("install_requires")),
        has_scripts=bool(field("scripts")) or "_scripts" in str(field("entry_points")),
    )


def _text(path: Path) -> str:
    return decode(path.read_bytes(), path.name) if path.is_file() else ""


def _pyproject(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(_text(path))
    except tomllib.TOMLDecodeError as error:
        raise WheelgateError(f"{path.name}: not valid TOML: {error}") from error


def _table(data: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        data = inner if isinstance(inner := data.get(key), dict) else {}
    return data


def _setup_cfg(path: Path) -> dict[str, object]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(_text(path), path.name)
    except configparser.Error as error:
        raise WheelgateError(f"{path.name} cannot be read: {error.message}") from error
    sections = {name: dict(parser[name]) for name in parser.sections()}
    return {
        **sections.get("metadata", {}),
        **sections.get("options", {}),
        "entry_points": sections.get("options.entry_points"),
    }


def _setup_arguments(path: Path) -> dict[str, object]:
    """The arguments of setup() that are literals, or names for literals."""
    try:
        tree = ast.parse(_text(path))
    except (SyntaxError, ValueError):
        return {}
    assigned = {
        ast.unparse(node.targets[0]): node.value for node in tree.body if isinstance(node, ast.Assign)
    }
    arguments: dict[str, object] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == "setup":
            for keyword in node.keywords:
                with suppress(ValueError, TypeError):
                    value = assigned.get(ast.unparse(keyword.value), keyword.value)
                    arguments[keyword.arg or ""] = ast.literal_eval(value)
    return arguments


def _name(value: object) -> str | None:
    try:
        return canonicalize_name(value, validate=True) if isinstance(value, str) else None
    except InvalidName:
        return None


def _specifier(value: object) -> SpecifierSet:
    try:
        return SpecifierSet(str(value or ""))
    except InvalidSpecifier:
        return SpecifierSet()


def _requirements(value: object) -> list[Requirement]:
    requirements = []
    for line in value if isinstance(value, list | tuple) else str(value or "").splitlines():
        with suppress(InvalidRequirement):
            requirements.append(Requirement(str(line)))
    return requirements
