"""Reads a project's name and requirements from its source tree. Nothing is run, so some may be unknown."""

import ast
import configparser
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import InvalidName, canonicalize_name

from wheelgate.errors import WheelgateError
from wheelgate.policy.document import policy_text
from wheelgate.python.nodes import dotted
from wheelgate.python.parsing import parse_expression
from wheelgate.python.source import Source
from wheelgate.python.summary.file import summarise
from wheelgate.python.summary.model import Assignment
from wheelgate.sources.pyproject import read_pyproject, table_at
from wheelgate.wheel.contents import UnreadableError

_BUILD_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_CAPS = frozenset({"<", "<=", "==", "===", "~="})


class ProjectMetadata(NamedTuple):
    folder: Path
    name: str | None
    # The backend's import name, such as `hatchling`.
    backend: str
    pythons: SpecifierSet
    requirements: list[Requirement]
    has_scripts: bool
    has_build_file: bool

    @property
    def is_library(self) -> bool:
        """It installs no command, and leaves most of its requirements uncapped."""
        capped = sum(any(each.operator in _CAPS for each in line.specifier) for line in self.requirements)
        return not self.has_scripts and capped * 2 < len(self.requirements)


def read_project_metadata(folder: Path) -> ProjectMetadata:
    pyproject = read_pyproject(folder)
    project, poetry = table_at(pyproject, "project"), table_at(pyproject, "tool", "poetry")
    # Each file's values under setup()'s argument names, in order of precedence.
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

    return ProjectMetadata(
        folder=folder,
        name=_name(field("name")),
        backend=str(table_at(pyproject, "build-system").get("build-backend", "setuptools")).partition(".")[0],
        pythons=_specifier(field("python_requires")),
        requirements=_requirements(field("install_requires")),
        has_scripts=bool(field("scripts")) or "_scripts" in str(field("entry_points")),
        has_build_file=any((folder / name).is_file() for name in _BUILD_FILES),
    )


def _text(path: Path) -> str:
    return policy_text(path.read_bytes(), path.name) if path.is_file() else ""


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
        source = Source(content := _text(path).encode(), summary := summarise(content))
    except UnreadableError:
        return {}
    arguments: dict[str, object] = {}
    for node in (node for part in summary.statements for node in ast.walk(source.parse(part))):
        if isinstance(node, ast.Call) and summary.aliases.original(node.func) == "setup":
            for keyword in node.keywords:
                named = summary.bound.get(dotted(keyword.value) or "", ())
                value = next(
                    (parse_expression(each.value) for each in named if isinstance(each, Assignment)), None
                )
                with suppress(ValueError, TypeError):
                    arguments[keyword.arg or ""] = ast.literal_eval(value or keyword.value)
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
