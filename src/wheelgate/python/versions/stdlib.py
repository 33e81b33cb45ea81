"""The standard library of every Python, whichever one is running."""

import builtins
import sys
from functools import cache, lru_cache

from wheelgate.python.versions.environments import (
    EVERYWHERE,
    LINUX,
    MACOS,
    WINDOWS,
    Environments,
    on_pythons,
    on_systems,
)
from wheelgate.wheel.tags import PYTHONS

# The built-ins that some Python 3 lacks.
LATER_BUILTINS = frozenset(
    {"aiter", "anext", "breakpoint", "BaseExceptionGroup", "EncodingWarning", "ExceptionGroup", "frozendict"}
    | {"ImportCycleError", "ModuleNotFoundError", "PythonFinalizationError", "RecursionError", "sentinel"}
)
# What the import system and the module type give every module.
IMPLICIT_NAMES = frozenset(
    {"__name__", "__doc__", "__file__", "__path__", "__package__", "__spec__", "__loader__", "__dict__"}
    | {"__class__", "__builtins__", "__cached__", "__annotations__"}
)
# Those of any Python 3, those that `site`, a shell or `gettext` add, and those of a class body.
BUILT_IN = frozenset(
    {*vars(builtins), *LATER_BUILTINS, *IMPLICIT_NAMES, "WindowsError", "exit", "quit", "help", "copyright"}
    | {"credits", "license", "_", "get_ipython", "display", "__IPYTHON__", "reveal_type", "__module__"}
    | {"__qualname__", "__conditional_annotations__", "__compiled__", "__firstlineno__"}
)
PYTHON_2_BUILT_IN = frozenset(
    {"basestring", "buffer", "cmp", "execfile", "file", "intern", "long", "raw_input", "reduce", "reload"}
    | {"StandardError", "unichr", "unicode", "xrange"}
)
# The callables that gained keywords and commonly run on load.
GAINED_KEYWORDS = ("dataclasses.dataclass", "dataclasses.field", "zip")

_FIRST, _LAST = PYTHONS[0], PYTHONS[-1]
# Every module that some Python lacks, by the first and last version to have it.
_LIFETIMES = {
    (_FIRST, (2, 7)): """BaseHTTPServer CGIHTTPServer ConfigParser Cookie DocXMLRPCServer HTMLParser Queue
        SimpleHTTPServer SimpleXMLRPCServer SocketServer StringIO Tkinter UserDict UserList UserString
        __builtin__ _winreg anydbm cPickle cStringIO commands cookielib copy_reg dummy_thread exceptions
        future_builtins htmlentitydefs htmllib httplib markupbase md5 mimetools new popen2 repr rfc822
        robotparser sets sgmllib sha thread tkFileDialog tkFont tkMessageBox ttk urllib2 urlparse whichdb
        xmlrpclib""",
    (_FIRST, (3, 7)): "macpath",
    (_FIRST, (3, 8)): "dummy_threading _dummy_thread",
    (_FIRST, (3, 9)): "formatter parser symbol",
    (_FIRST, (3, 10)): "binhex",
    (_FIRST, (3, 11)): "asynchat asyncore distutils imp smtpd",
    (_FIRST, (3, 12)): """aifc audioop cgi cgitb chunk crypt imghdr lib2to3 mailcap msilib nis nntplib
        ossaudiodev pipes sndhdr spwd sunau telnetlib tkinter.tix uu xdrlib""",
    (_FIRST, (3, 14)): "sre_compile sre_constants sre_parse",
    ((3, 0), _LAST): """asyncio builtins concurrent configparser copyreg dbm enum faulthandler html http
        ipaddress lzma pathlib queue reprlib selectors socketserver statistics tkinter tracemalloc
        turtledemo typing venv winreg xmlrpc zipapp""",
    ((3, 6), _LAST): "secrets",
    ((3, 7), _LAST): "contextvars dataclasses importlib.resources",
    ((3, 8), _LAST): "importlib.metadata multiprocessing.shared_memory",
    ((3, 9), _LAST): "asyncio.threads graphlib zoneinfo",
    ((3, 10), _LAST): "asyncio.mixins importlib.readers",
    ((3, 11), _LAST): """asyncio.taskgroups asyncio.timeouts importlib.resources.abc
        importlib.resources.readers importlib.resources.simple importlib.simple tomllib wsgiref.types""",
    ((3, 13), _LAST): "dbm.sqlite3 importlib.metadata.diagnose",
    ((3, 14), _LAST): """annotationlib asyncio.graph asyncio.tools compression concurrent.futures.interpreter
        concurrent.interpreters pathlib.types string.templatelib""",
    ((3, 15), _LAST): "math.integer profiling xml.utils",
}
# Internals come and go with the interpreter, and code that imports them knows it.
_INTERNALS = """__main__ __pypy__ _aix_support _android_support _apple_support _ast_unparse _bootlocale
    _bootsubprocess _colorize _compression _crypt _hmac _interpchannels _interpqueues _interpreters
    _ios_support _math_integer _msi _opcode_metadata _py_warnings _pydatetime _pylong _pyrepl
    _remote_debugging _sha2 _sha256 _sha512 _suggestions _sysconfig _testcapi _testinternalcapi _types _wmi
    _xxsubinterpreters _zstd test"""
_SYSTEM_MODULES = {
    (LINUX, MACOS): "fcntl grp posix pty pwd resource syslog termios tty",
    (WINDOWS,): "_winapi msvcrt nt winreg winsound",
}


@cache
def _exceptions() -> dict[str, Environments]:
    table = dict.fromkeys(_INTERNALS.split(), EVERYWHERE)
    for (first, last), names in _LIFETIMES.items():
        table |= dict.fromkeys(names.split(), on_pythons(each for each in PYTHONS if first <= each <= last))
    return table


@lru_cache(1 << 14)
def standard_name(module: str) -> str | None:
    """The part of a dotted name that decides whether Python has it. None if no Python does."""
    name = module
    while "." in name and name not in _exceptions():
        name = name.rpartition(".")[0]
    return name if name in _exceptions() or name in sys.stdlib_module_names else None


def standard_environments(name: str) -> Environments:
    """The Pythons that have what `standard_name` returned."""
    return _exceptions().get(name, EVERYWHERE)


def system_environments(name: str) -> Environments:
    """The systems that have it."""
    systems = next((each for each, names in _SYSTEM_MODULES.items() if name in names.split()), None)
    return on_systems(systems) if systems else EVERYWHERE
