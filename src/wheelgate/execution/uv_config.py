"""Moves the indexes and their credentials from variables into a file for uv, so that no build inherits them."""

import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import tomlkit

from wheelgate.errors import WheelgateError
from wheelgate.redaction import remember_index

Table = dict[str, Any]


def uv_config(index_url: str) -> str:
    """uv reads no other file once it is given one, so this holds the user's own settings too."""
    variable = os.environ.get
    default = index_url or variable("UV_DEFAULT_INDEX") or variable("UV_INDEX_URL", "")
    config: Table = {
        "index": [*_indexes(default, default=True), *_indexes(variable("UV_INDEX", ""))],
        "extra-index-url": (variable("UV_EXTRA_INDEX_URL") or variable("PIP_EXTRA_INDEX_URL", "")).split(),
        "find-links": re.findall(r"[^,\s][^,]*", variable("UV_FIND_LINKS", "")),
    }
    for path in _config_files():
        config = _merged(config, _read(path))
    config["index"] = [*_first_of_each(config["index"])]
    for url in re.findall(r"\w+://[^\s\"']+", text := tomlkit.dumps(config)):
        remember_index(url)
    return text


def _indexes(text: str, *, default: bool = False) -> Iterator[Table]:
    """Each is `URL` or `NAME=URL`."""
    for each in filter(None, [text.strip()] if default else text.split()):
        named = re.fullmatch(r"([\w.-]+)=(.+)", each)
        yield ({"name": named[1], "url": named[2]} if named else {"url": each}) | {"default": default}


def _first_of_each(indexes: list[Table]) -> Iterator[Table]:
    """uv refuses a file that has a name twice, or two defaults."""
    names: set[str] = set()
    has_default = False
    for each in indexes:
        if each.get("name") not in names and not (has_default and each.get("default")):
            has_default |= bool(each.get("default"))
            names |= {each["name"]} if "name" in each else set()
            yield _with_login(each)


def _with_login(index: Table) -> Table:
    prefix = "UV_INDEX_" + re.sub(r"[^A-Z0-9]", "_", str(index.get("name", "")).upper())
    login = [os.environ.get(f"{prefix}_{part}", "") for part in ("USERNAME", "PASSWORD")]
    if not any(login):
        return index
    parts, userinfo = urlsplit(index.get("url", "")), ":".join(quote(each, safe="") for each in login)
    return index | {"url": parts._replace(netloc=f"{userinfo}@{parts.netloc.rpartition('@')[2]}").geturl()}


def _config_files() -> list[Path]:
    """Those that uv would read outside any project, the one that wins first."""
    variable = os.environ.get
    if named := variable("UV_CONFIG_FILE"):
        return [Path(named)]
    if os.name == "nt":
        user, system = variable("APPDATA", ""), [variable("PROGRAMDATA", "")]
    else:
        user = variable("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        system = [*(variable("XDG_CONFIG_DIRS") or "/etc/xdg").split(":"), "/etc"]
    places = [] if _is_on("UV_NO_CONFIG") else [[user]] if _is_on("UV_NO_SYSTEM_CONFIG") else [[user], system]
    files = ([Path(folder, "uv", "uv.toml") for folder in folders if folder] for folders in places)
    return [path for paths in files for path in [*filter(os.path.isfile, paths)][:1]]


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "t", "yes", "y", "on")


def _read(path: Path) -> Table:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise WheelgateError(f"cannot read uv's settings in {path}: {error}") from error


def _merged(first: Table, second: Table) -> Table:
    """As uv merges its files: lists are joined, and otherwise the first wins."""
    merged = second | first
    for key in first.keys() & second.keys():
        if isinstance(first[key], list) and isinstance(second[key], list):
            merged[key] = first[key] + second[key]
        elif isinstance(first[key], dict) and isinstance(second[key], dict):
            merged[key] = _merged(first[key], second[key])
    return merged
