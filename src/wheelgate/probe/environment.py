"""One fresh environment, and the imports and commands that run in it."""

import os
import re
import shlex
import shutil
import signal
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from importlib.metadata import distributions
from pathlib import Path

import msgspec
from msgspec import Struct, field
from packaging.utils import canonicalize_name

from wheelgate.errors import WheelgateError
from wheelgate.execution.uv import STEP_SECONDS, Uv
from wheelgate.execution.workspace import Workspace
from wheelgate.plaintext import shorten
from wheelgate.probe_results import Failure, Observed
from wheelgate.redaction import redact
from wheelgate.wheel.modules import lineage

CAN_FORK = hasattr(os, "fork")
ALL_IMPORTS_SECONDS = 1800

_IMPORTER = Path(__file__).with_name("importer.py")
_MAX_RESULT_BYTES = 100_000_000
_PASSED_ON = re.compile(
    r"LANG|LC_\w+|TZ|USER|USERNAME|LOGNAME|(?:DY)?LD_LIBRARY_PATH|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT"
)
_HOMES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP")


class _Node(Struct):
    target: str
    lists_names: bool
    children: list["_Node"] = field(default_factory=list)


class _Frame(Struct):
    file: str
    line: int | None
    function: str
    uses: tuple[str, ...] = ()


class _Raised(Struct):
    kind: str
    message: str
    frames: list[_Frame]
    bases: tuple[str, ...] = ()
    missing: str = ""
    module: str = ""


class _Event(Struct):
    """A target starts with a `stack` file, is `done`, and its process ends with a `code`."""

    target: str
    stack: str = ""
    done: bool = False
    seconds: float = 0
    code: int | None = None
    error: _Raised | None = None
    names: list[str] = field(default_factory=list)
    has_all: bool = False


class Environment:
    def __init__(self, workspace: Workspace, uv: Uv, python: str, seconds: float) -> None:
        """`seconds` is the limit for one import or command."""
        self._workspace = workspace
        self._seconds = seconds
        self.folder = workspace.new_folder()
        uv.create_environment(python, self.folder)
        self._scripts = self.folder / ("Scripts" if os.name == "nt" else "bin")
        self.site = next(self.folder.glob("Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"))

    @cached_property
    def python_version(self) -> str:
        """With its patch level, which `pyvenv.cfg` lacks for a Python that uv manages."""
        home, code = self._workspace.new_folder(), "import sys; print('%d.%d.%d' % sys.version_info[:3])"
        command: list[str | Path] = [self._scripts / "python", "-I", "-S", "-c", code]
        said = self._workspace.run(command, self._variables(home), home, STEP_SECONDS).output
        if not (found := re.search(r"(?m)^\d+\.\d+\.\d+", said)):
            raise WheelgateError(f"Python does not start: {shorten(self._public(said).strip(), 300)}")
        return found[0]

    @cached_property
    def versions(self) -> dict[str, str]:
        """To be asked once everything is installed."""
        found = (path.stem.partition("-") for path in self.site.glob("*.dist-info"))
        return {canonicalize_name(name): version for name, _, version in found}

    def load(
        self, targets: Collection[str], own: Collection[str], into: Observed, listed: Collection[str] = ()
    ) -> None:
        """Loads each target as a new interpreter would. `own` are the wheel's paths.

        The modules in `listed` also give their public names.
        """
        if CAN_FORK and targets:
            self._import(targets, own, into, listed, forks=True)
        # What is left: a module may have ended more processes than its own.
        self.load_one_by_one(targets, own, into, listed)

    def load_one_by_one(
        self, targets: Collection[str], own: Collection[str], into: Observed, listed: Collection[str]
    ) -> None:
        """Those that have no outcome yet, each in a new process."""
        for target in sorted({step for each in targets for step in _steps(each)}):
            is_wanted = target not in into.targets or (not CAN_FORK and target in listed)
            if is_wanted and all(map(into.loaded, _steps(target)[:-1])):
                self._import([target], own, into, {target} & set(listed), forks=False)

    def load_again(self, target: str, own: Collection[str]) -> Failure | None:
        """In a process that is no fork, since a fork loses the threads of its parent."""
        observed = Observed()
        self._import([target], own, observed, (), forks=False)
        return next(filter(None, observed.targets.values()), None)

    def take_bytecode_from(self, other: "Environment") -> None:
        """Compiling is most of a first import. Only for files that uv linked from one copy in its cache."""
        for compiled in other.site.glob("**/__pycache__/*.pyc"):
            folder, source = compiled.parent.parent, compiled.name.partition(".")[0] + ".py"
            target = self.site / compiled.relative_to(other.site)
            with suppress(OSError):
                if not target.exists() and (folder / source).samefile(target.parent.parent / source):
                    target.parent.mkdir(exist_ok=True)
                    os.link(compiled, target)

    def run_command(self, command: str) -> Failure | None:
        """Without a shell, and only from this environment: the machine may have another copy."""
        name, *arguments = shlex.split(command)
        if not (program := shutil.which(name, path=self._scripts)):
            return Failure(kind="Missing", message="is not installed")
        home = self._workspace.new_folder()
        finished = self._workspace.run([program, *arguments], self._variables(home), home, self._seconds)
        if finished.code == 0:
            return None
        lines = [shorten(line, 300) for line in self._public(finished.output).splitlines() if line.strip()]
        kind, message = self._ending(finished.code)
        return Failure(kind=kind, message=message, output=tuple(lines[-5:]))

    def _import(
        self,
        targets: Collection[str],
        own: Collection[str],
        into: Observed,
        listed: Collection[str],
        *,
        forks: bool,
    ) -> None:
        exchange, home = self._workspace.new_folder(), self._workspace.new_folder()
        request = {"nodes": _tree(targets, listed), "seconds": self._seconds, "forks": forks}
        (exchange / "request.json").write_bytes(msgspec.json.encode(request))
        (exchange / "results").touch()
        command: list[str | Path] = [self._scripts / "python", "-I", _IMPORTER, exchange]
        limit = max(ALL_IMPORTS_SECONDS, 10 * self._seconds)
        finished = self._workspace.run(command, self._variables(home), home, limit)
        if finished.code is None:
            raise WheelgateError(f"importing took over {limit:g} s; leave modules out with probe.ignore")
        events = _events(exchange / "results")
        if not events:  # A `.pth` file runs before the importer does.
            said = shorten(self._public(finished.output).strip().rpartition("\n")[2], 300)
            failure = Failure(
                kind="Exit", message=f"Python {self._ending(finished.code)[1]} as it starts. {said}"
            )
            into.targets |= {_steps(target)[0]: failure for target in targets}
        done = {each.target: each for each in events if each.done}
        codes = {each.target: each.code for each in events}
        for target, stack in ((each.target, each.stack) for each in events if each.stack.isalnum()):
            event = done.get(target)
            if target.endswith(":*"):
                if event and not event.error:
                    into.names[target[:-2]] = event.names
                    into.with_all |= {target[:-2]} if event.has_all else set()
            elif event:
                into.targets[target] = self._failure(event.error, own) if event.error else None
                into.slow |= {target} if event.seconds > self._seconds / 3 else set()
            else:
                code = codes[target] if forks else finished.code
                into.targets[target] = self._failure(self._death(exchange / stack, code or 0), own)

    def _death(self, stack: Path, code: int) -> _Raised:
        """From what faulthandler wrote, which lists the main thread last and its innermost frame first."""
        text = stack.read_text(encoding="ascii", errors="replace") if stack.exists() else ""
        main_thread = re.split(r"(?i)thread 0x", text)[-1]
        found = re.findall(r'File "(.*)", line (\d+) in (.*)', main_thread)
        kind, message = self._ending(None if text.startswith("Timeout") else code)
        frames = [_Frame(file, int(line), function) for file, line, function in reversed(found)]
        return _Raised(kind, f"Python {message}", frames)

    def _ending(self, code: int | None) -> tuple[str, str]:
        if code is None:
            return "Timeout", f"does not finish in {self._seconds:g} s"
        if code < 0:
            return "Crash", f"is killed by signal {-code} ({signal.strsignal(-code)})"
        return "Exit", f"exits with status {code}"

    def _failure(self, raised: _Raised, own: Collection[str]) -> Failure:
        frames = [
            (Path(frame.file).relative_to(self.site).as_posix(), frame)
            for frame in raised.frames
            if Path(frame.file).is_relative_to(self.site)
        ]
        last_own = max((index for index, (path, _) in enumerate(frames) if path in own), default=-1)
        path, frame = frames[last_own] if last_own >= 0 else (None, None)
        beyond = frames[last_own + 1 :]
        named = [each.partition(".")[0] for each in (raised.module, raised.missing) if each]
        tops = [*named, *(_top_of(each) for each, _ in beyond)]
        tops += frame.uses if frame and not named else ()
        parent = raised.missing.rpartition(".")[0].replace(".", "/")
        has_parent = any(
            os.path.exists(self.site / f"{parent}{end}") for end in (".py", "/__init__.py") if parent
        )
        return Failure(
            kind=shorten(raised.kind, 100),
            message=" ".join(self._public(raised.message).split()),
            bases=raised.bases,
            missing=raised.missing,
            lacks_package=bool(raised.missing) and not has_parent,
            path=path,
            line=frame.line if frame else None,
            in_dependency=any(each.function == "<module>" for _, each in beyond),
            projects=tuple(dict.fromkeys(each for top in tops for each in self._providers.get(top, ()))),
        )

    @cached_property
    def _providers(self) -> dict[str, list[str]]:
        """The projects that install each top-level name."""
        providers: dict[str, list[str]] = {}
        for each in distributions(path=[str(self.site)]):
            for top in set(map(_top_of, (each.read_text("RECORD") or "").splitlines())):
                providers.setdefault(top, []).append(canonicalize_name(each.name or ""))
        return providers

    def _variables(self, home: Path) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
        search = os.pathsep.join([str(self._scripts), os.environ.get("PATH", os.defpath)])
        return kept | dict.fromkeys(_HOMES, str(home)) | {"PATH": search, "VIRTUAL_ENV": str(self.folder)}

    def _public(self, text: str) -> str:
        """Without the temporary folders, which differ from run to run."""
        text = text.replace(f"{self.site}{os.sep}", "").replace(f"{self.folder}{os.sep}", "")
        return redact(re.sub(rf"{re.escape(str(self._workspace.root))}[/\\]\w+", "~", text))


def _top_of(path: str) -> str:
    return re.split(r"[/.]", path.lstrip('"'), maxsplit=1)[0]


def _steps(target: str) -> list[str]:
    """`a`, `a.b` and `a.b:c` for `a.b:c`."""
    module, _, attribute = target.partition(":")
    return [*reversed(list(lineage(module))), *([target] if attribute else [])]


def _tree(targets: Collection[str], listed: Collection[str]) -> list[_Node]:
    root = _Node("", False)
    nodes: dict[str, _Node] = {}
    for target in targets:
        parent = root
        for step in _steps(target):
            if step not in nodes:
                nodes[step] = _Node(step, step in listed)
                parent.children.append(nodes[step])
            parent = nodes[step]
    return root.children


def _events(path: Path) -> list[_Event]:
    events = []
    with path.open("rb") as file:
        for line in file.read(_MAX_RESULT_BYTES).splitlines():
            with suppress(msgspec.DecodeError):  # A process may die within a line.
                events.append(msgspec.json.decode(line, type=_Event))
    return events
