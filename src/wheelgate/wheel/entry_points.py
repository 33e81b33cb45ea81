"""The commands and plugins that a wheel registers."""

from typing import NamedTuple

from wheelgate.memo import once
from wheelgate.wheel.archive import DATA, DIST_INFO
from wheelgate.wheel.contents import Contents, UnreadableError

ENTRY_POINTS = DIST_INFO + "entry_points.txt"
SCRIPTS = DATA + "scripts/"

_SCRIPT_GROUPS = ("console_scripts", "gui_scripts")
_WINDOWS_SUFFIXES = (".exe", ".bat", ".cmd", ".ps1")


class EntryPoint(NamedTuple):
    """`target` is `module` or `module:attribute`, and empty for a script that ships as a file."""

    group: str
    name: str
    target: str = ""
    path: str = ENTRY_POINTS

    @property
    def module(self) -> str:
        return self.target.partition(":")[0]

    @property
    def is_script(self) -> bool:
        return self.group in _SCRIPT_GROUPS

    @property
    def key(self) -> tuple[str, str]:
        """What its users ask for. A command is the same command however it is made."""
        return self.name, "" if self.is_script else self.group

    @property
    def title(self) -> str:
        return f"command `{self.name}`" if self.is_script else f"`{self.group}` entry point `{self.name}`"


def entry_points_text(contents: Contents) -> str:
    return contents.read(ENTRY_POINTS).decode("utf-8-sig", "replace") if ENTRY_POINTS in contents else ""


@once
def entry_points_of(contents: Contents) -> list[EntryPoint]:
    """Read as `importlib.metadata` reads them. Empty if the file is too large, which `unreadable` notes."""
    try:
        text = entry_points_text(contents)
    except UnreadableError as error:
        contents.unreadable[ENTRY_POINTS] = error
        return []
    found = []
    group = None
    for line in map(str.strip, text.splitlines()):
        if line.startswith("[") and line.endswith("]"):
            group = line.strip("[]").strip()
        elif group and "=" in line and not line.startswith(("#", ";")):
            name, _, value = line.partition("=")
            found.append(
                EntryPoint(group, name.strip(), ":".join(map(str.strip, value.partition("[")[0].split(":"))))
            )
    for path in contents.paths:
        if path.startswith(SCRIPTS) and "/" not in (name := path.removeprefix(SCRIPTS)):
            command = name.rpartition(".")[0] if name.endswith(_WINDOWS_SUFFIXES) else name
            if not name.endswith((".dll", ".pyc", ".pdb")):
                found.append(EntryPoint(_SCRIPT_GROUPS[0], command, path=path))
    return sorted(found)
