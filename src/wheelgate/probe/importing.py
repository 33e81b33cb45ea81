"""Runs importer.py in an environment, and reads what it recorded."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct, field

from wheelgate.errors import WheelgateError
from wheelgate.plaintext import shorten
from wheelgate.probe.environment import Environment, top_of
from wheelgate.probe_results import PRELUDE, Failure, Observed, steps_to

ALL_IMPORTS_SECONDS = 1800

_IMPORTER = Path(__file__).with_name("importer.py")
_MAX_RESULT_BYTES = 100_000_000


class _Node(Struct):
    target: str
    lists_names: bool
    children: list["_Node"] = field(default_factory=list)


class _Frame(Struct):
    file: str
    line: int | None
    function: str
    uses: tuple[str, ...] = ()
    reads_settings: bool = False


class _Raised(Struct):
    kind: str
    message: str
    frames: list[_Frame]
    bases: tuple[str, ...] = ()
    missing: str = ""
    module: str = ""
    on_instances: bool | None = False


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
    files: list[str] = field(default_factory=list)


class ImportRunner:
    """`own` are the wheel's paths."""

    def __init__(self, environment: Environment, own: Collection[str]) -> None:
        self._environment = environment
        self._own = own

    def run(
        self,
        targets: Collection[str],
        into: Observed,
        prelude: str,
        listed: Collection[str] = (),
        *,
        forks: bool = False,
    ) -> Failure | None:
        """Runs the code `prelude`, and then loads each target. Returns what kept it from getting to them."""
        environment, exchange = self._environment, self._environment.workspace.new_folder()
        request = {
            "nodes": _tree(targets, listed),
            "seconds": environment.seconds,
            "forks": forks,
            "prelude": prelude,
            "packages": set(map(top_of, self._own)),
        }
        (exchange / "request.json").write_bytes(msgspec.json.encode(request))
        (exchange / "results").touch()
        limit = max(ALL_IMPORTS_SECONDS, 10 * environment.seconds)
        finished = environment.run_python(limit, _IMPORTER, exchange)
        if finished.code is None:
            raise WheelgateError(f"importing took over {limit:g} s; leave modules out with probe.ignore")
        events = _events(exchange / "results")
        if not events:  # A `.pth` file runs before the importer does.
            said = shorten(environment.public(finished.output).strip().rpartition("\n")[2], 300)
            message = f"Python {environment.ending(finished.code)[1]} as it starts. {said}"
            into.targets[PRELUDE] = Failure(kind="Exit", message=message)
        done = {each.target: each for each in events if each.done}
        codes = {each.target: each.code or finished.code for each in events}
        for target, stack in ((each.target, each.stack) for each in events if each.stack.isalnum()):
            event = done.get(target)
            if target.endswith(":*"):
                if event and not event.error:
                    into.names[target[:-2]] = event.names
                    into.with_all |= {target[:-2]} if event.has_all else set()
            elif event:
                into.targets[target] = self._failure(event.error, prelude) if event.error else None
                into.slow |= {target} if event.seconds > environment.seconds / 3 else set()
                into.files |= {path for path in map(self._installed_path, event.files) if path in self._own}
            else:
                into.targets[target] = self._failure(self._death(exchange / stack, codes[target]), prelude)
        if failure := into.targets.pop(PRELUDE, None):
            into.targets |= {steps_to(target)[0]: failure for target in targets}
        return failure

    def _death(self, stack: Path, code: int) -> _Raised:
        """From what faulthandler wrote, which lists the main thread last and its innermost frame first."""
        text = stack.read_text(encoding="ascii", errors="replace") if stack.exists() else ""
        main_thread = re.split(r"(?i)thread 0x", text)[-1]
        found = re.findall(r'File "(.*)", line (\d+) in (.*)', main_thread)
        kind, message = self._environment.ending(None if text.startswith("Timeout") else code)
        frames = [_Frame(file, int(line), function) for file, line, function in reversed(found)]
        return _Raised(kind, f"Python {message}", frames)

    def _installed_path(self, file: str) -> str:
        """Empty for a file of Python's own."""
        path, site = Path(file), self._environment.site
        return path.relative_to(site).as_posix() if path.is_relative_to(site) else ""

    def _failure(self, raised: _Raised, prelude: str) -> Failure:
        site, providers = self._environment.site, self._environment.providers
        frames = [(file, each) for each in raised.frames if (file := self._installed_path(each.file))]
        own = [index for index, (path, _) in enumerate(frames) if path in self._own]
        path, frame = frames[own[-1]] if own else (None, None)
        beyond = frames[own[-1] + 1 :] if own else frames
        lacking = re.findall(r"^module '([\w.]+)' has no attribute", raised.message)
        named = [each.partition(".")[0] for each in (raised.module, raised.missing, *lacking) if each]
        tops = [*named, *(top_of(each) for each, _ in beyond)]
        tops += frame.uses if frame and not named else ()
        parent = raised.missing.rpartition(".")[0].replace(".", "/")
        has_parent = any(os.path.exists(site / f"{parent}{end}") for end in (".py", "/__init__.py") if parent)
        return Failure(
            kind=shorten(raised.kind, 100),
            message=" ".join(self._environment.public(raised.message).split()),
            bases=raised.bases,
            missing=raised.missing,
            lacks_package=bool(raised.missing) and not has_parent,
            path=path,
            line=frame.line if frame else None,
            frames=tuple((each, it.line or 0) for each, it in frames[own[0] if own else 0 :]),
            in_dependency=any(each.function == "<module>" for _, each in beyond),
            projects=tuple(dict.fromkeys(each for top in tops for each in providers.get(top, ()))),
            prelude=prelude,
            reads_settings=bool(frames) and frames[-1][1].reads_settings,
            on_instances=raised.on_instances,
        )


def _tree(targets: Collection[str], listed: Collection[str]) -> list[_Node]:
    root = _Node("", False)
    nodes: dict[str, _Node] = {}
    for target in targets:
        parent = root
        for step in steps_to(target):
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
