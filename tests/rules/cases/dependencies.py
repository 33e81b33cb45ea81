from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

UNPINNED, CHANGED = "dependency-unpinned", "dependency-changed"
COMMIT = "0123456789abcdef0123456789abcdef01234567"


def needs(*lines, **more):
    return WheelSpec(requires=lines, **{"extras": ("a", "b", "dev"), **more})


def unpinned(title, old, new, says=(), **policy):
    sides = (title, needs(*old), needs(*new))
    policy = {"dependencies": policy}
    return [fires(UNPINNED, *sides, "foo", says=says, policy=policy), quiet(CHANGED, *sides, policy=policy)]


def changed(title, old, new, says=(), **policy):
    sides = (title, needs(*old), needs(*new))
    policy = {"dependencies": policy}
    return [fires(CHANGED, *sides, "foo", says=says, policy=policy), quiet(UNPINNED, *sides, policy=policy)]


def same(title, old, new, **policy):
    return [
        quiet(rule, title, needs(*old), needs(*new), {"dependencies": policy}) for rule in (UNPINNED, CHANGED)
    ]


A, B, DEV = '; extra == "a"', '; extra == "b"', '; extra == "dev"'
MACOS = 'foo; sys_platform == "darwin"'

CASES = [
    *unpinned("added bare", [], ["Foo"], says="`foo` added: no upper bound"),
    *unpinned("floor raised", ["foo>=1"], ["foo>=2"], says="`foo>=1` → `foo>=2`"),
    *unpinned("hole added", ["foo>=1"], ["foo>=1,!=1.5"]),
    *unpinned("cap lost", ["foo>=1,<2"], ["foo>=1"], says="pin or cap is lost"),
    *unpinned("cap lost, lower-bound", ["foo==1"], ["foo>=1"], pin="lower-bound"),
    *unpinned("only a cap, lower-bound", [], ["foo<2"], pin="lower-bound"),
    *unpinned("a range, exact", [], ["foo~=1.2"], pin="exact"),
    *unpinned("a wildcard, exact", [], ["foo==1.*"], pin="exact"),
    *unpinned("added to extras", [], ["foo" + A, "foo" + B], says="extras `a` and `b`"),
    *unpinned("moved from an extra to the base", ["foo>=1" + A], ["foo>=1"]),
    *unpinned("another extra, another specifier", ["foo>=1" + A], ["foo>=1" + A, "foo>=2" + B]),
    *unpinned("takes another extra's specifier", ["foo>=1" + A, "foo>=2" + B], ["foo>=2" + A, "foo>=2" + B]),
    *unpinned("capped on other machines only", [], ['foo<2; os_name == "nt"', 'foo; os_name != "nt"']),
    *unpinned("capped in another extra only", [], ["foo<2" + A, "foo" + B], says="(extra `b`)"),
    *unpinned(
        "a branch URL", [], ["foo @ git+https://u:secret@example.com/f@main"], says="//example.com/f@main"
    ),
    *unpinned("only the floor", ["foo>=4.2"], ["foo>=5"], says="floor drops foo 4.2; still no upper bound"),
    *unpinned("a floor in the same series", ["foo>=4.2"], ["foo>=4.2.5"], says="drops foo below 4.2.5;"),
    *unpinned("a floor lowered", ["foo>=4.2"], ["foo>=4.1"], says="admits foo 4.1;"),
    *changed("a floor under a cap", ["foo>=1,<3"], ["foo>=2,<3"], says="floor drops foo 1: `foo>=1,<3`"),
    *unpinned("from developers to users", ["foo" + DEV], ["foo" + A]),
    *unpinned(
        "users get the developers' extra", ["foo" + DEV], ["foo" + DEV, "pkg[dev]" + A], says="extra `a`"
    ),
    *unpinned("the base includes an extra", ["foo" + A], ["foo" + A, "pkg[a]"], says="added by way of `[a]`"),
    *unpinned("and that another", ["foo" + A, "pkg[a]" + B], ["foo" + A, "pkg[a]" + B, "pkg[b]"]),
    *unpinned(
        "the capping extra is left out", ["foo<2" + A, "foo" + B, "pkg[a]" + B], ["foo<2" + A, "foo" + B]
    ),
    *unpinned("or with an extra", ["foo" + A], ['foo; os_name == "nt" or extra == "a"']),
    *unpinned("part of an extra's name", [], ['foo; "b" in extra'], says="extra `b`"),
    *unpinned("no common system", [], ['foo; sys_platform not in "linux darwin win32"']),
    *unpinned("a rare system", [], ['foo; sys_platform == "haiku1" and platform_system == "Haiku"']),
    *unpinned("a third interpreter", [], ['foo; implementation_name not in "cpython pypy"']),
    *unpinned("between two kernels", [], ['foo; platform_release > "20" and platform_release < "21"']),
    *[
        case
        for line in ("foo>=1.0.*,<2", "foo (>=1.0<2)", "foo~=1", "foo=1.4", "foo<2; python_version < 4")
        for case in unpinned(f"cap lost in mending {line}", [line], ["foo>=1.0"], says="cap is lost")
    ],
    *changed("mended with its cap", ["foo>=1.0.*,<2"], ["foo>=1.0,<2"]),
    *changed("an extra includes another", ["foo" + A], ["foo" + A, "pkg[a]" + B]),
    *changed("the base includes a capped extra", ["foo<2" + A], ["foo<2" + A, "pkg[a]"]),
    *same("included in place of repeated", ["foo" + A, "foo" + B], ["foo" + A, "pkg[a]" + B]),
    *same("a rare system respelled", ['foo; sys_platform == "aix"'], ['foo; platform_system == "AIX"']),
    *[
        case
        for extra in (
            *("test-slow", "Test_GPU", "benchmarks", "examples", "docs-build", "all-tests"),
            *("deepspeed-testing", "quality", "mypy", "checking", "doctest"),
        )
        for case in changed(f"under {extra}", [], [f'foo; extra == "{extra}"'])
    ],
    *[
        case
        for extra in ("docker", "devices", "testcontainers", "latest", "doc-parser", "format", "google-docs")
        for case in unpinned(f"under {extra}", [], [f'foo; extra == "{extra}"'])
    ],
    *changed("under a glob of extras", [], ['foo; extra == "ci_x"'], **{"ignore-extras": ["CI_*"]}),
    fires(
        UNPINNED,
        "a patch-level Requires-Python",
        needs('foo<2; python_version == "3.9"', requires_python=">=3.9.2"),
        needs('foo; python_version == "3.9"', requires_python=">=3.9.2"),
        "foo",
    ),
    *unpinned("dev no longer ignored", [], ["foo" + DEV], **{"ignore-extras": []}),
    *[
        case
        for specifier in ("==1", "===1", "~=1.2", "==1.*", "<2", "<=2")
        for case in changed(f"added with {specifier}", [], ["foo" + specifier])
    ],
    *changed("pinned at last", ["foo"], ["foo==4.0.1"], says="`foo` → `foo==4.0.1`"),
    *changed("pin relaxed to a cap", ["foo==1.2"], ["foo>=1.2,<2"]),
    *changed("removed", ["foo"], [], says="`foo` removed"),
    *changed("floor raised, lower-bound", ["foo>=1"], ["foo>=2"], pin="lower-bound"),
    *changed("two lines make a range", [], ["foo>=1", "foo<2"]),
    *changed("the base caps the extra", ["foo<3"], ["foo<3", "foo>=2" + A]),
    *changed("an included extra caps it", ["foo<3" + A], ["foo<3" + A, "pkg[a]" + B, "foo>=2" + B]),
    *changed("repeated under another extra", ["foo>=1" + A], ["foo>=1" + A, "foo>=1" + B]),
    *changed("moved from the base to an extra", ["foo>=1"], ["foo>=1" + A]),
    *changed("under an ignored extra", [], ["foo" + DEV]),
    *unpinned("marker widened", ['foo; python_version < "3.11"'], ['foo; python_version < "3.12"']),
    *unpinned("marker dropped", ['foo>=1; sys_platform == "win32"'], ["foo>=1"], says="no upper bound"),
    *unpinned("marker dropped in an extra", ['foo; os_name == "nt" and extra == "a"'], ["foo" + A]),
    *unpinned("a line for one more system", ['foo; os_name == "nt"'], ['foo; os_name == "nt"', MACOS]),
    *changed(
        "a marker for Python 3 goes", ['foo; python_version >= "3" and python_version < "4.0"'], ["foo"]
    ),
    *changed("marker narrowed", ["foo"], [MACOS]),
    *changed("marker widened under a cap", ['foo<2; sys_platform == "win32"'], ["foo<2"]),
    *changed("marker widened, lower-bound", ['foo>=1; os_name == "nt"'], ["foo>=1"], pin="lower-bound"),
    *same("Windows respelled", ['foo; sys_platform == "win32"'], ['foo; os_name == "nt"']),
    *same("all but Windows respelled", ['foo; os_name == "posix"'], ['foo; platform_system != "Windows"']),
    quiet(
        UNPINNED,
        "a marker goes with the Pythons that it left out",
        needs('foo; python_version >= "3.9"', requires_python=">=3.8"),
        needs("foo", requires_python=">=3.9"),
    ),
    *changed("its own extra added", ["foo>=1"], ["foo[fast]>=1"]),
    *changed("a commit URL", [], [f"foo @ git+https://example.com/f@{COMMIT}"]),
    *changed("a hashed URL", [], [f"foo @ https://example.com/f.zip#sha256={'a' * 64}"]),
    *changed("made invalid", ["foo"], ["foo (>=5.1.*)"]),
    *changed("made valid", ["foo (>=5.1.*)"], ["foo>=5.1"]),
    *same("order and duplicates", ["foo", "bar"], ["bar", "foo", "bar"]),
    *same("spelling", ["Foo_X (>=1.0, <2) ; extra == 'A'"], ['foo-x<2.0,>=1; extra=="a"']),
    *same("a redundant floor", ["foo>=2"], ["foo>=1", "foo>=2"]),
    *same("a compatible release spelled out", ["foo~=1.4"], ["foo>=1.4,<2"]),
    *same("extras joined by or", ["foo" + A, "foo" + B], ['foo; extra == "a" or extra == "b"']),
    *same("marker respelled", ['foo; python_version <= "3.9"'], ["foo; python_full_version < '3.10'"]),
    *same("platform respelled", ['foo; sys_platform == "win32"'], ['foo; platform_system == "Windows"']),
    *same("own project", [], ["pkg[a]" + B]),
    *same("ignored", [], ["types_Foo"], ignore=["types-*"]),
    quiet(
        UNPINNED,
        "added for a Python that is not supported",
        needs(requires_python=">=3.11"),
        needs('foo; python_version < "3.9"', requires_python=">=3.11"),
    ),
    fires("extra-removed", "gone", needs(), needs(extras=("a", "dev")), "b", says="pkg[b]"),
    fires("extra-removed", "an ignored one", needs(), needs(extras=("a", "b")), "dev", severity="warning"),
    *(
        fires("extra-removed", each, needs(extras=(each,)), needs(extras=()), each, severity="warning")
        for each in ("cov", "ci", "type-check")
    ),
    quiet("extra-removed", "respelled", needs(extras=("Foo_Bar",)), needs(extras=("foo-bar",))),
    quiet("extra-removed", "emptied", needs("foo" + A), needs()),
]
