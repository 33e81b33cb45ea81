import pytest

from tests.checks.api.violations import violations
from tests.rules.cases.api_exports import top

HELPERS = """
import functools, warnings
NEXT = "3.0"
class RemovedInPkg31Warning(PendingDeprecationWarning): ...
class Sunset(DeprecationWarning): ...
def warn_old(name, when):
    warnings.warn(f"{name} will be removed in version {when}.", Sunset)
def warn_deprecated(value):
    if value is not None:
        warnings.warn("no more", DeprecationWarning)
def retired(version):
    def decorate(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            warnings.warn("It will be removed from version '{}'.".format(version), FutureWarning)
            return function(*args, **kwargs)
        return wrapper
    return decorate
def renamed(old):
    def decorate(function):
        def wrapper(*args, **kwargs):
            if old in kwargs:
                warnings.warn("deprecated", DeprecationWarning)
        return wrapper
    return decorate
class Client:
    def __init__(self, proxies=None):
        if proxies:
            warnings.warn("It will be removed in 2.5", DeprecationWarning)
"""
IMPORTS = "import warnings\nfrom ._helpers import *\n"
WARN = "warnings.warn('use g', DeprecationWarning)"
NO, YES = (False, None), (True, None)


def package(source="", **modules):
    return top(IMPORTS + source, _helpers=HELPERS, **{name: IMPORTS + text for name, text in modules.items()})


def body(*lines):
    return "\n    ".join(["def f(a=None):", *lines])


def read(violation):
    return violation.deprecated, violation.promised


NAMES = [
    (body("pass"), NO),
    *(
        (f"class _B:\n    def __init__(self): {WARN}\nclass f(_B):\n    def __init__(self): {code}", read_as)
        for code, read_as in [("super().__init__()", YES), ("_B.__init__(self)", YES), ("pass", NO)]
    ),
    (body(WARN), YES),
    (body("from warnings import warn as w", "w('x', category=PendingDeprecationWarning)"), YES),
    (body("warnings.warn('slow', RuntimeWarning)"), NO),
    (body("warnings.warn('the default will change', FutureWarning)"), NO),
    (body("warnings.filterwarnings('ignore', category=DeprecationWarning)"), NO),
    (body("log.warning('f is deprecated')"), YES),
    (body("warnings.warn('x', Sunset)"), YES),
    (body("warnings.warn(Sunset('To be removed in v4.'))"), (True, "4")),
    (body("warnings.warn('x', RemovedInPkg31Warning)"), (True, "3.1")),
    (
        body("text = f'Deprecated in 1.2, and will be removed in Pkg {NEXT}'", "warnings.warn(text)"),
        (True, "3.0"),
    ),
    (body("warnings.warn('Deprecated since 1.2.')"), YES),
    (body("warnings.warn('It will be removed in a future release. Use 2.0 of g.')"), YES),
    (body("warnings.warn('It will be removed in Python 3.14')"), YES),
    (body("warnings.warn('It will be removed in 2 releases, or removed after 2025-01-01')"), YES),
    (body("warn_old('f', '2.9')"), (True, "2.9")),
    (body("if a:", f"    {WARN}"), NO),
    (body("if a is None:", "    return", WARN), NO),
    (body("warn_deprecated(a)"), NO),
    (body("try: new()", f"except TypeError: {WARN}"), NO),
    (body("if not seen:", "    warnings.warn('`f()` is deprecated')"), YES),
    (body("if settings.OLD:", "    warnings.warn('OLD is deprecated')"), NO),
    (body("warnings.warn(a, DeprecationWarning)"), NO),
    (body("def inner():", f"    {WARN}"), NO),
    (body('"""Mixes.', "", ".. deprecated:: 0.8", '   Will be removed in 3.0."""'), (True, "3.0")),
    (body('""".. deprecated-removed:: 1.0 4.0"""'), (True, "4.0")),
    (body('"""Deprecated: use g."""'), YES),
    (body('"""Lists the', 'deprecated names."""'), NO),
    (body('"""Mixes.', "", "a : int", '    .. deprecated:: 0.8"""'), NO),
    (body('"""Mixes.', "", ".. deprecated:: 0.8", '   The `a` parameter."""'), NO),
    ("from typing_extensions import deprecated as d\n@d('removed in 3')\ndef f(): ...", (True, "3")),
    ("@other.deprecated(since='1.0', removal='3.0')\nclass f: ...", (True, "3.0")),
    ("@other.deprecated(version='1.0')\ndef f(): ...", YES),
    ("@retired(version='2.6')\ndef f(): ...", (True, "2.6")),
    ("@renamed('a')\ndef f(b): ...", NO),
    ("@other.deprecate_kwarg('a', 'b')\ndef f(b): ...", NO),
    ("@other.deprecated_alias(a='b')\ndef f(b): ...", NO),
    ("@overload\n@deprecated('x')\ndef f(a): ...\ndef f(a=1): ...", NO),
    ("f = other.deprecated('x')(g)", YES),
    ("f = retired('5.0')(g)", (True, "5.0")),
    (f"class f:\n    def __init__(self):\n        {WARN}", YES),
    (f"class f:\n    def run(self):\n        {WARN}", NO),
    (
        f"def __getattr__(name):\n    if name == 'f':\n        {WARN}\n        return 1\n    raise AttributeError",
        YES,
    ),
    (
        "_OLD = {'f': '3.2', 'g': '9'}\ndef __getattr__(name):\n    if name in _OLD:\n"
        "        warn_old(name, _OLD[name])\n        return 1\n    raise AttributeError",
        (True, "3.2"),
    ),
    (
        f"def __getattr__(name):\n    if name == 'f':\n        return 1\n    if name == 'g':\n        {WARN}\n"
        "        return 2\n    raise AttributeError",
        NO,
    ),
    *(
        (
            f"_OLD = {table!r}\ndef __getattr__(name):\n    if name in _OLD:\n        {WARN}\n"
            "    if name in ('f', 'g'):\n        return 1\n    raise AttributeError",
            read_as,
        )
        for name, read_as in [("f", YES), ("g", NO)]
        for table in ({name}, [name], {name: 1})
    ),
]


@pytest.mark.parametrize(("source", "expected"), NAMES)
def test_a_name(tmp_path, source, expected):
    assert read(violations(tmp_path, package(a=source), package(a=""))["pkg.a.f"]) == expected


MODULES = [
    ("def f(): ...", NO),
    ("", NO),
    (f"{WARN}\ndef f(): ...", YES),
    (f"{WARN}\n@retired('3')\ndef f(): ...", (True, "3")),
    ("warn_old(__name__, NEXT)", (True, "3.0")),
    (f"if sys.version_info < (3, 9):\n    {WARN}", NO),
    ("LIMIT = 1\n@retired('3')\ndef f(): ...\n@retired('4')\nclass A: ...", (True, "4")),
    ("@retired('3')\ndef f(): ...\ndef g(): ...", NO),
]


@pytest.mark.parametrize(("source", "expected"), MODULES)
def test_a_module(tmp_path, source, expected):
    assert read(violations(tmp_path, package(a=source), package())["pkg.a"]) == expected


def test_a_module_by_its_docstring(tmp_path):
    assert read(violations(tmp_path, top("", a='""".. deprecated:: 1.0"""'), top(""))["pkg.a"]) == YES


def test_a_module_by_what_its_package_passes_on(tmp_path):
    old = package("from .a import A", a="def helper(): ...\n@retired('3')\nclass A: ...")

    found = violations(tmp_path, old, package())

    assert read(found["pkg.a"]) == read(found["pkg.A"]) == (True, "3")


def test_a_package_by_its_modules(tmp_path):
    old = package() | {"pkg/sub/__init__.py": "", "pkg/sub/a.py": f"import warnings\n{WARN}\ndef f(): ..."}

    assert read(violations(tmp_path, old, package())["pkg.sub"]) == YES


def test_what_lies_in_a_deprecated_class_or_module(tmp_path):
    old = package(a="@retired('3')\nclass A:\n    def run(self): ...", b=f"{WARN}\nX = 1")

    found = violations(tmp_path, old, package(a="@retired('3')\nclass A: ...", b=WARN))

    assert (read(found["pkg.a.A.run"]), read(found["pkg.b.X"])) == ((True, "3"), YES)


def test_an_attribute_goes_with_its_parameter(tmp_path):
    old = package(a=f"class A:\n    def __init__(self, x=None):\n        if x: {WARN}\n        self.x = x")

    assert read(violations(tmp_path, old, package(a="class A: ..."))["pkg.a.A.x"]) == YES


PARAMETERS = [
    (body("pass"), "", NO),
    (body("if a:", f"    {WARN}"), "", YES),
    (body("if a:", f"    {WARN}"), "b, a=None", (None, None)),
    (body("return Client(proxies=a)"), "", (True, "2.5")),
    (f"def f(a=1, b=1):\n    if b:\n        {WARN}", "", NO),
    ("@other.deprecate_kwarg('a', removal='3')\ndef f(a=1): ...", "", (True, "3")),
    ("@other.deprecate_positional_args\ndef f(a=1): ...", "*, a=1", YES),
]


@pytest.mark.parametrize(("source", "parameters", "expected"), PARAMETERS)
def test_a_parameter(tmp_path, source, parameters, expected):
    found = violations(tmp_path, package(a=source), package(a=f"def f({parameters}): ..."))

    assert read(found["pkg.a.f"]) == expected


@pytest.mark.parametrize(
    ("source", "candidate", "says", "advises"),
    [
        ("def f(): ...", "2.5.0", "It was not deprecated.", "`DeprecationWarning`"),
        (body(WARN), "2.5.0", "It was deprecated.", "release notes"),
        ("@retired('3')\ndef f(): ...", "2.5.0", "to be removed in 3.", "until 3,"),
        ("@retired('3.0.0')\ndef f(): ...", "3.0rc1", "to be removed in 3.0.0.", "release notes"),
    ],
)
def test_the_message_and_advice(tmp_path, source, candidate, says, advises):
    found = violations(tmp_path, package(source), package(), ("2.4.0", candidate))["pkg.f"]

    assert says in found.message
    assert advises in found.fix


@pytest.mark.parametrize(
    ("default", "code", "is_deprecated"),
    [
        ("None", "if a is not None: {}", True),
        ("None", "if a: {}", True),
        ("'auto'", "if a != 'auto': {}", True),
        ("None", "if a is None: pass\n    else: {}", True),
        ("None", "if a is None: return\n    {}", True),
        ("True", "if not a: {}", True),
        ("True", "if a is False: {}", True),
        ("None", "if a is None: {}", False),
        ("None", "if not a: {}", False),
        ("None", "if a == 'old': {}", False),
        ("None", "if a in ('x', 'y'): {}", False),
        ("None", "if a is not None and a < 0: {}", False),
        ("None", "if isinstance(a, str): {}", False),
        ("DEFAULT", "if np.array_equal(a, DEFAULT): {}", False),
        ("None", "if a != 'old': return\n    {}", False),
        ("None", "if a != 'old': pass\n    else: {}", False),
        ("None", "match a:\n        case 'old': {}", False),
    ],
)
def test_a_warning_for_one_value_deprecates_no_call(tmp_path, default, code, is_deprecated):
    old = package(f"def f(a={default}):\n    {code.format(WARN)}")
    assert violations(tmp_path, old, package("def f(): ..."))["pkg.f"].deprecated is is_deprecated
    assert violations(tmp_path, old, package())["pkg.f"].deprecated is False


def test_the_python_twin_of_a_compiled_function_speaks_for_it(tmp_path):
    fallback = "try:\n    from ._fast import f\nexcept ImportError:\n    from ._slow import f"
    old = package(fallback, _slow=body("warnings.warn('f will be removed in 2.5', DeprecationWarning)"))
    old |= {"pkg/_fast.pyi": "def f(a=...): ...", "pkg/_fast.abi3.so": "f"}
    assert read(violations(tmp_path, old, package())["pkg.f"]) == (True, "2.5")
