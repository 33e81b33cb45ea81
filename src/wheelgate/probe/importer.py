"""A script that imports modules in the environment under test, on Python 3.6 or later.

Usage: importer.py FOLDER. It reads FOLDER/request.json, and appends a JSON line to FOLDER/results for each
event. A target is `module` or `module:attribute`. The request's `prelude` is code that runs first.

Importing `a.b` in a new interpreter imports `a` and then `a.b`. So a fork of a process that has imported only
`a` is as good as a new interpreter, and a package is loaded once for all its modules.
"""

import sys

_AT_START = set(sys.modules)

import faulthandler  # noqa: E402
import json  # noqa: E402
import os  # noqa: E402
import time  # noqa: E402
from types import CodeType, FunctionType, MethodType  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import TracebackType
    from typing import Any
else:
    # A private copy, since a module may patch `os`, as gevent does.
    os = type(sys)("os")
    vars(os).update(vars(sys.modules["os"]))

_MAX_TEXT = 1000
_MAX_FRAMES = 100


class Importer:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._home = os.getcwd()
        with open(os.path.join(folder, "request.json"), encoding="utf-8") as file:
            self._request = json.load(file)
        self._reported = set(sys.modules)

    def run(self) -> None:
        if self._attempt("(prelude)", self._run_prelude):
            self._visit_all(self._request["nodes"])

    def _run_prelude(self, _target: str) -> "dict[str, Any]":
        exec(self._request["prelude"], {})
        return self._new_files()

    def _load(self, target: str) -> "dict[str, Any]":
        module, _, attributes = target.partition(":")
        __import__(module)
        value: object = sys.modules.get(module)
        for name in filter(None, attributes.split(".")):
            try:
                value = _attribute(value, name)
            except AttributeError as error:
                if not isinstance(value, type):
                    raise
                return {"error": dict(_described(error), on_instances=_is_on_instances(value, name))}
        return self._new_files()

    def _new_files(self) -> "dict[str, Any]":
        """Those of the wheel. A module of another class may be waiting to be loaded lazily."""
        names, packages = set(sys.modules) - self._reported, self._request["packages"]
        self._reported |= names
        modules = [sys.modules.get(name) for name in names if str(name).split(".")[0] in packages]
        return {"files": [str(vars(each).get("__file__")) for each in modules if type(each) is type(sys)]}

    def _visit_all(self, nodes: "list[dict[str, Any]]") -> None:
        for node in nodes:
            if node["target"] in sys.modules:
                self._visit(node)
            else:
                self._isolated(node["target"], self._visit, node)

    def _visit(self, node: "dict[str, Any]") -> None:
        if self._attempt(node["target"], self._load):
            if node["lists_names"]:
                self._isolated(node["target"] + ":*", self._list_names, node)
            self._visit_all(node["children"])

    def _list_names(self, node: "dict[str, Any]") -> None:
        self._attempt(node["target"] + ":*", lambda _target: _public_names(node["target"]))

    def _attempt(self, target: str, work: "Callable[[str], dict[str, Any]]") -> bool:
        pid, start = os.getpid(), time.monotonic()
        stack = os.urandom(8).hex()
        self._record(target, stack=stack)
        descriptor = os.open(os.path.join(self._folder, stack), os.O_WRONLY | os.O_CREAT)
        # Its watchdog needs no interpreter lock, so it also ends a hang in compiled code.
        faulthandler.enable(descriptor)
        faulthandler.dump_traceback_later(self._request["seconds"], file=descriptor, exit=True)
        try:
            result = work(target)
        except BaseException as error:
            result = {"error": _described(error)}
        if os.getpid() != pid:  # The module forked.
            os._exit(0)
        faulthandler.cancel_dump_traceback_later()
        faulthandler.disable()
        self._record(target, done=True, seconds=time.monotonic() - start, **result)
        try:  # noqa: SIM105
            os.close(descriptor)
        except OSError:  # The module closed it.
            pass
        return "error" not in result

    def _isolated(self, target: str, work: "Callable[[Any], None]", node: "dict[str, Any]") -> None:
        if not self._request["forks"]:
            work(node)
            return
        before = set(self._files())
        pid = os.fork()
        if not pid:
            try:
                work(node)
            finally:
                os._exit(0)
        try:
            status = os.waitpid(pid, 0)[1]
            self._record(target, code=-os.WTERMSIG(status) if os.WIFSIGNALED(status) else status >> 8)
        except ChildProcessError:  # The package ignores SIGCHLD.
            pass
        for path in self._files():
            try:
                if path not in before:
                    (os.rmdir if os.path.isdir(path) and not os.path.islink(path) else os.remove)(path)
            except OSError:
                pass

    def _files(self) -> "list[str]":
        """What lies in the home folder, each folder after its content."""
        walk = os.walk(self._home, topdown=False)
        return [os.path.join(parent, name) for parent, folders, files in walk for name in files + folders]

    def _record(self, target: str, **fields: object) -> None:
        descriptor = os.open(os.path.join(self._folder, "results"), os.O_WRONLY | os.O_APPEND)
        os.write(descriptor, json.dumps(dict(fields, target=target)).encode() + b"\n")
        os.close(descriptor)


def _attribute(owner: object, name: str) -> object:
    """`register` of an abstract class is its metaclass's, and no method of its instances."""
    value = getattr(owner, name)
    if isinstance(owner, type) and type(value) is MethodType and value.__module__ == "abc":
        raise AttributeError(name)
    return value


def _is_on_instances(cls: type, name: str) -> "bool | None":
    """Whether instances have what their class lacks, or None if only a real one could tell."""
    own = [each for each in cls.__mro__ if each.__module__.split(".")[0] == cls.__module__.split(".")[0]]
    for base in cls.__mro__:
        words = _words_in([list(vars(base).values()), list(vars(base).get("__annotations__", ()))])
        # A base from elsewhere sets only the names that the wheel's constructor gives it.
        may_be_told = base in own or any("__init__" in vars(each) for each in own)
        if name in words or (may_be_told and words & {"setattr", "__setattr__", "__dict__", "vars"}):
            return None
        if isinstance(vars(base).get("__getattribute__"), FunctionType):
            return None
    fallback = next((vars(base)["__getattr__"] for base in cls.__mro__ if "__getattr__" in vars(base)), None)
    if fallback is None:
        return False
    used = []

    class StandIn:
        """An answer that depends on an instance's state is none."""

        def __getattribute__(self, attribute: str) -> type:
            if attribute == "__class__":
                return cls
            used.append(attribute)
            raise LookupError(attribute)

    try:
        fallback(StandIn(), name)
    except Exception as error:
        return False if isinstance(error, AttributeError) and name in str(error) and not used else None
    return None if used else True


def _words_in(value: "Any") -> "set[str]":
    """The names and strings in a function's code. It runs no code of the value, which may be a lazy proxy."""
    if type(value) is FunctionType:
        return _words_in([value.__code__, vars(value).get("__wrapped__")])
    if type(value) is CodeType:
        return _words_in([value.co_names, value.co_consts])
    if type(value) in (list, tuple, frozenset):
        return set().union(*map(_words_in, value))
    return {value} if type(value) is str else set()


def _public_names(name: str) -> "dict[str, Any]":
    """Lazy names are listed and not loaded."""
    module = sys.modules[name]
    bound, listed = vars(module), getattr(module, "__all__", None)
    names = [each for each in (dir(module) if listed is None else listed) if isinstance(each, str)]
    if listed is None:
        names = [each for each in names if not _is_imported(bound.get(each), name)]
    members = [
        each + "." + member
        for each in names
        if isinstance(bound.get(each), type) and not _is_imported(bound[each], name)
        for member in vars(bound[each])
    ]
    public = [each for each in names + members if not each.startswith("_") and "._" not in each]
    return {"names": public, "has_all": listed is not None}


def _is_imported(value: object, module: str) -> bool:
    if isinstance(value, type(sys)):
        return True
    home = _home_of(value)
    # An extension's classes often claim to be built in.
    return home in sys.modules and home != "builtins" and home.split(".")[0] != module.split(".")[0]


def _home_of(value: object) -> str:
    """It runs none of the value's own code, which may be a lazy proxy."""
    kind = type(value)
    if issubclass(kind, type(sys)):
        home = object.__getattribute__(value, "__dict__").get("__name__")
    elif issubclass(kind, (type, type(_home_of), type(len))):
        home = value.__module__
    else:
        home = kind.__module__
    return home if isinstance(home, str) else ""


def _described(error: BaseException) -> "dict[str, Any]":
    chain = [error]
    while len(chain) < 20 and (chain[-1].__cause__ or chain[-1].__context__):
        chain.append(chain[-1].__cause__ or chain[-1].__context__ or error)
    missing = [each.name for each in chain if isinstance(each, ModuleNotFoundError) and each.name]
    frames = _frames(error.__traceback__)
    if isinstance(error, SyntaxError) and error.filename:
        frames.append({"file": str(error.filename), "line": error.lineno or 1, "function": "<module>"})
    try:
        message = str(error)[:_MAX_TEXT]
    except Exception:
        message = ""
    return {
        "kind": type(error).__name__,
        "message": message.encode("utf-8", "backslashreplace").decode(),
        "bases": [each.__name__ for each in type(error).__mro__ if each.__module__ == "builtins"],
        "missing": str(missing[0]) if missing else "",
        "module": str(error.name or "") if isinstance(error, ImportError) else "",
        "frames": frames[-_MAX_FRAMES:],
    }


def _frames(trace: "TracebackType | None") -> "list[dict[str, Any]]":
    frames = []
    while trace:
        code, scope = trace.tb_frame.f_code, trace.tb_frame.f_globals
        uses = {_home_of(scope[name]).split(".")[0] for name in code.co_names if name in scope}
        frames.append(
            {
                "file": code.co_filename,
                "line": trace.tb_lineno,
                "function": code.co_name,
                "uses": sorted(uses),
                "reads_settings": "settings" in code.co_names,
            }
        )
        trace = trace.tb_next
    return frames


def main() -> None:
    importer = Importer(sys.argv[1])
    # A module that forgets to import `collections.abc` must not find it loaded.
    for name in set(sys.modules) - _AT_START:
        del sys.modules[name]
    sys.argv[:] = ["-c"]
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    importer.run()
    os._exit(0)  # Without waiting for threads that a module started.


if __name__ == "__main__":
    main()
