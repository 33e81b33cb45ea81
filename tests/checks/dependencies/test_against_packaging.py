"""`packaging` evaluates the markers on a grid of real machines, and the few that we sample must agree."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.checks.dependencies.changes import requirement_changes
from wheelgate.wheel.markers import allows, clauses_of, environments_for

PYTHONS = ["3.8.20", "3.9.0", "3.9.1", "3.9.2", "3.9.21", "3.10.0", "3.10.16", "3.13.1"]
SYSTEMS = [
    ("linux", "Linux", "posix", "x86_64", "6.8.0", "cpython"),
    ("linux", "Linux", "posix", "armv7l", "5.4.0", "pypy"),
    ("darwin", "Darwin", "posix", "arm64", "20.6.0", "cpython"),
    ("win32", "Windows", "nt", "AMD64", "10", "cpython"),
    ("freebsd13", "FreeBSD", "posix", "amd64", "13.2", "cpython"),
    ("haiku1", "Haiku", "posix", "x86_64", "1", "ironpython"),
]
NAMES = (
    "sys_platform",
    "platform_system",
    "os_name",
    "platform_machine",
    "platform_release",
    "implementation_name",
)
MACHINES = [
    dict(
        zip(NAMES, system, strict=True), python_full_version=python, python_version=python.rpartition(".")[0]
    )
    for python, system in product(PYTHONS, SYSTEMS)
]


def clause(variable, operators, *values):
    return st.sampled_from([f'{variable} {operator} "{value}"' for operator in operators for value in values])


ORDER, EQUALITY = ("<", "<=", "==", "!=", ">=", ">"), ("==", "!=")
MARKERS = st.recursive(
    st.one_of(
        clause("python_version", ORDER, "3.9", "3.10"),
        clause("python_full_version", (*ORDER, "~="), "3.9.1", "3.9.2", "3.10.0"),
        clause("sys_platform", EQUALITY, "linux", "darwin", "win32", "haiku1"),
        clause("sys_platform", ("in", "not in"), "linux darwin win32"),
        clause("os_name", EQUALITY, "nt", "posix"),
        clause("platform_machine", EQUALITY, "x86_64", "arm64"),
        clause("platform_release", ORDER, "6", "20"),
        clause("implementation_name", EQUALITY, "cpython", "pypy"),
        st.sampled_from(['"arm" in platform_machine', '"bsd" in sys_platform', 'platform_system == "Haiku"']),
        clause("extra", ("==",), "a", "dev"),
    ),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or"]), inner),
    max_leaves=3,
)
REQUIRES_PYTHON = st.sampled_from([">=3.8", ">=3.9.2", ">3.9.1,<3.10", "~=3.9,!=3.9.1"])
LINES = st.lists(
    st.builds("{}; {}".format, st.sampled_from(["foo", "foo<2", "foo>=1", "pkg[a]", "pkg[dev]"]), MARKERS),
    max_size=3,
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(MARKERS.map(Marker), min_size=1, max_size=3), REQUIRES_PYTHON.map(SpecifierSet))
def test_every_real_machine_is_like_one_that_we_sample(markers, pythons):
    def outcomes(machines):
        return {
            (allows(pythons, machine), *(marker.evaluate({**machine, "extra": "a"}) for marker in markers))
            for machine in machines
        }

    sampled = environments_for(frozenset().union(*map(clauses_of, markers)), pythons)

    assert outcomes(MACHINES) <= outcomes(sampled)


def installed(requirements, extra, machine):
    """The specifiers of `foo` that an installer would collect."""
    extras = {"", extra}
    for _ in range(3):
        applying = [
            r for r in requirements if any(r.marker.evaluate({**machine, "extra": e}) for e in extras)
        ]
        extras |= {name for each in applying if each.name == "pkg" for name in each.extras}
    return {str(each.specifier) for each in applying if each.name == "foo"}


@settings(max_examples=60, deadline=None, derandomize=True)
@given(LINES, LINES, REQUIRES_PYTHON)
def test_what_an_installer_would_see_is_reported(tmp_path_factory, old, new, pythons):
    folder = tmp_path_factory.mktemp("wheels")
    spec = WheelSpec(extras=("a", "dev"), requires_python=pythons)
    sides = [list(map(Requirement, lines)) for lines in (old, new)]
    seen = [
        [installed(side, extra, machine) for side in sides]
        for machine in MACHINES
        if machine["python_full_version"] in SpecifierSet(pythons)
        for extra in ("", "a")
    ]

    with compared(
        spec.but(requires=old).write(folder / "a"), spec.but(requires=new).write(folder / "b")
    ) as pair:
        kinds = [change.kind for change in requirement_changes(pair)]

    if any("<2" in before and after and "<2" not in after for before, after in seen):
        assert kinds == ["lost-cap"]
    if any(after and "<2" not in after for _, after in seen) and not any("foo" in line for line in old):
        assert kinds == ["new"]
    if any(before - {""} != after - {""} or bool(before) != bool(after) for before, after in seen):
        assert kinds
    if not any(line.startswith(("foo;", "foo>")) for line in new):
        assert not any(kinds)
