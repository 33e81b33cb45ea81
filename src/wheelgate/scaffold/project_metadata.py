"""Reads a project's name and requirements from its source tree. Nothing is run, so some may be unknown."""

import ast
import configparser
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import InvalidName, canonicalize_name

from wheelgate.errors import WheelgateError
from wheelgate.policy.document import policy_text
from wheelgate.python.evaluator.interpreter import Interpreter
from wheelgate.python.evaluator.operations import TooMuchWorkError
from wheelgate.python.source import Source
from wheelgate.python.summary.file import summarise
from wheelgate.scaffold.declared_requirements import declared_requirements
from wheelgate.sources.pyproject import read_pyproject, table_at
from wheelgate.wheel.contents import UnreadableError

_BUILD_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_DATA = (str, list, tuple, dict)
_BASE_REQUIREMENTS = re.compile(
    r"(?:\./)?requirements(?:[-_/](?:base|common|core|default|install|main|prod|production|runtime))?\.(?:txt|in)"
)


class ProjectMetadata(NamedTuple):
    folder: Path
    name: str | None
    # The backend's import name, such as `hatchling`.
    backend: str
    pythons: SpecifierSet
    requirements: list[str]
    has_scripts: bool
    has_build_file: bool


def read_project_metadata(folder: Path) -> ProjectMetadata:
    pyproject = read_pyproject(folder)
    project, poetry = table_at(pyproject, "project"), table_at(pyproject, "tool", "poetry")
    # Each file's values under setup()'s argument names, in order of precedence.
    sources = [
        {
            "name": project.get("name") or poetry.get("name"),
            "python_requires": project.get("requires-python"),
            "install_requires": project.get("dependencies"),
            "extras_require": project.get("optional-dependencies"),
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
        requirements=declared_requirements(
            folder, pyproject, field("install_requires"), field("extras_require")
        ),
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
        "extras_require": sections.get("options.extras_require"),
        "entry_points": sections.get("options.entry_points"),
    }


def _setup_arguments(path: Path) -> dict[str, object]:
    """The arguments of setup() that can be worked out from that file alone."""
    try:
        source = Source(content := _text(path).encode(), summary := summarise(content))
    except UnreadableError:
        return {}
    interpreter = Interpreter()
    scope = interpreter.load(source)
    arguments: dict[str, object] = {}
    for node in (node for part in summary.statements for node in ast.walk(source.parse(part))):
        if isinstance(node, ast.Call) and summary.aliases.original(node.func) == "setup":
            for keyword in node.keywords:
                with suppress(TooMuchWorkError):
                    value = interpreter.evaluate(keyword.value, scope)
                    given = value if isinstance(value, dict) and not keyword.arg else {keyword.arg: value}
                    arguments |= {str(key): each for key, each in given.items() if isinstance(each, _DATA)}
    listed = arguments.get("install_requires", [None])
    if isinstance(listed, list) and not all(isinstance(each, str) for each in listed):
        # What is computed comes most often from a file that setup.py names.
        places = [place for word in sorted(summary.uses.words) for place in (word, f"requirements/{word}")]
        known = [each for each in listed if isinstance(each, str)]
        arguments["install_requires"] = [*known, *filter(_BASE_REQUIREMENTS.fullmatch, places)]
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
