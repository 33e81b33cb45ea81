"""One fresh environment, and the commands that run in it."""

import os
import re
import shlex
import shutil
import signal
from contextlib import suppress
from functools import cached_property
from importlib.metadata import distributions
from pathlib import Path

from packaging.utils import canonicalize_name

from wheelgate.errors import WheelgateError
from wheelgate.execution.uv import STEP_SECONDS, Uv
from wheelgate.execution.workspace import Finished, Workspace
from wheelgate.plaintext import shorten
from wheelgate.probe_results import Failure
from wheelgate.redaction import redact

_PASSED_ON = re.compile(
    r"LANG|LC_\w+|TZ|USER|USERNAME|LOGNAME|(?:DY)?LD_LIBRARY_PATH|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT"
)
_HOMES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP")


class Environment:
    def __init__(self, workspace: Workspace, uv: Uv, python: str, seconds: float) -> None:
        """`seconds` is the limit for one import or command."""
        self.workspace = workspace
        self.seconds = seconds
        self.folder = workspace.new_folder()
        uv.create_environment(python, self.folder)
        self._scripts = self.folder / ("Scripts" if os.name == "nt" else "bin")
        self.site = next(self.folder.glob("Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"))

    @cached_property
    def python_version(self) -> str:
        """With its patch level, which `pyvenv.cfg` lacks for a Python that uv manages."""
        code = "import sys; print('%d.%d.%d' % sys.version_info[:3])"
        said = self.run_python(STEP_SECONDS, "-S", "-c", code).output
        if not (found := re.search(r"(?m)^\d+\.\d+\.\d+", said)):
            raise WheelgateError(f"Python does not start: {shorten(self.public(said).strip(), 300)}")
        return found[0]

    @cached_property
    def versions(self) -> dict[str, str]:
        """To be asked once everything is installed."""
        found = (path.stem.partition("-") for path in self.site.glob("*.dist-info"))
        return {canonicalize_name(name): version for name, _, version in found}

    @cached_property
    def providers(self) -> dict[str, list[str]]:
        """The projects that install each top-level name."""
        providers: dict[str, list[str]] = {}
        for each in distributions(path=[str(self.site)]):
            for top in set(map(top_of, (each.read_text("RECORD") or "").splitlines())):
                providers.setdefault(top, []).append(canonicalize_name(each.name or ""))
        return providers

    def take_bytecode_from(self, other: "Environment") -> None:
        """Compiling is most of a first import. Only for files that uv linked from one copy in its cache."""
        for compiled in other.site.glob("**/__pycache__/*.pyc"):
            folder, source = compiled.parent.parent, compiled.name.partition(".")[0] + ".py"
            target = self.site / compiled.relative_to(other.site)
            with suppress(OSError):
                if not target.exists() and (folder / source).samefile(target.parent.parent / source):
                    target.parent.mkdir(exist_ok=True)
                    os.link(compiled, target)

    def run_python(self, seconds: float, *arguments: str | Path) -> Finished:
        return self._run(seconds, [self._scripts / "python", "-I", *arguments], None, {})

    def run_command(self, command: str) -> Failure | None:
        if not (finished := self.run_program(self.seconds, shlex.split(command))):
            return Failure(kind="Missing", message="is not installed")
        if finished.code == 0:
            return None
        kind, message = self.ending(finished.code)
        return Failure(kind=kind, message=message, output=last_lines(self.public(finished.output)))

    def run_program(
        self, seconds: float, words: list[str], home: Path | None = None, **variables: str
    ) -> Finished | None:
        """Without a shell. None unless this environment has it: the machine may have another copy."""
        program = shutil.which(words[0], path=self._scripts)
        return self._run(seconds, [program, *words[1:]], home, variables) if program else None

    def ending(self, code: int | None) -> tuple[str, str]:
        """The kind of failure that an exit status stands for, and the words for it."""
        if code is None:
            return "Timeout", f"does not finish in {self.seconds:g} s"
        if code < 0:
            return "Crash", f"is killed by signal {-code} ({signal.strsignal(-code)})"
        return "Exit", f"exits with status {code}"

    def public(self, text: str) -> str:
        return redact(self.without_folders(text))

    def without_folders(self, text: str) -> str:
        """Without the temporary folders, which differ from run to run."""
        text = text.replace(f"{self.site}{os.sep}", "").replace(f"{self.folder}{os.sep}", "")
        return re.sub(rf"{re.escape(str(self.workspace.root))}[/\\]\w+", "~", text)

    def _run(
        self, seconds: float, command: list[str | Path], home: Path | None, added: dict[str, str]
    ) -> Finished:
        home = home or self.workspace.new_folder()
        variables = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)} | added
        search = os.pathsep.join([str(self._scripts), os.environ.get("PATH", os.defpath)])
        variables |= dict.fromkeys(_HOMES, str(home)) | {"PATH": search, "VIRTUAL_ENV": str(self.folder)}
        return self.workspace.run(command, variables, home, seconds)


def last_lines(output: str) -> tuple[str, ...]:
    return tuple(shorten(line, 300) for line in output.splitlines() if line.strip())[-5:]


def top_of(path: str) -> str:
    return re.split(r"[/.]", path.lstrip('"'), maxsplit=1)[0]
