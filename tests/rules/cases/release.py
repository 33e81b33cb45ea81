from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

RULE, LIBRARY = "version-too-small", {"profile": "library"}


def release(version, text="def f(a): ...", **fields):
    return WheelSpec({"pkg/__init__.py": text}, version=version, **fields)


def too_small(old, new, says):
    return fires(RULE, f"{old} to {new}", release(old), release(new, ""), new, says=says, policy=LIBRARY)


def enough(old, new):
    return quiet(RULE, f"{old} to {new}", release(old), release(new, ""), LIBRARY)


CASES = [
    too_small("1.4.2", "1.4.3", "is a patch release"),
    too_small("1.4.2", "1.4.3.dev0", "is a patch release"),
    too_small("1.4.2", "1.4.2.post1", "is a patch release"),
    too_small("1.4", "1.5.0rc1", "is a minor release"),
    too_small("0.4.2", "0.4.3", "counts as a minor release"),
    too_small("0.4.2", "0.4.2.1", "counts as a patch release"),
    too_small("1.4.2", "1.4.2", "not bumped yet"),
    too_small("1.4.2", "1.4.3.dev7+g1a2b3c", "not bumped yet"),
    too_small("1.4.2", "1.4.2.post3.dev0+g1a2b3c", "not bumped yet"),
    too_small("1.4.2", "0.0.0", "not bumped yet"),
    too_small("2024.3", "2025.0", "calendar version"),
    too_small("24.3.0", "25.1.0", "calendar version"),
    too_small("1.4.2", "1.4.1", "goes backwards"),
    too_small("1.4.2", "1.4.2rc1", "goes backwards"),
    enough("1.4.2", "2"),
    enough("1.4.2", "2.0.0.dev3+g1a2b3c"),
    enough("0.4.2", "0.5.0"),
    enough("0.4.2", "1.0"),
    enough("21.0.0", "22.0.0"),
    enough("1.4.2", "2025.1"),
    enough("2025.1", "1!1.0"),
    quiet(RULE, "a nightly", release("1.0"), release("1.0.1", "")),
    quiet(RULE, "no break", release("1.0"), release("1.0.1", "def f(a, b=1): ..."), LIBRARY),
    quiet(RULE, "a local build", release("1.0+cpu"), release("1.0"), LIBRARY),
    quiet(RULE, "another project's numbers", release("9.0", name="pkg-nightly"), release("1.0"), LIBRARY),
    quiet(
        RULE, "a doubt", release("1.0"), release("1.0.1", "from other import *\nglobals().update(x)"), LIBRARY
    ),
    quiet(
        RULE,
        "merely public, in a minor release",
        WheelSpec({"pkg/__init__.py": "", "pkg/inner.py": "def f(): ..."}),
        WheelSpec({"pkg/__init__.py": "", "pkg/inner.py": ""}, version="1.1"),
        LIBRARY,
    ),
    *(
        quiet(
            RULE,
            f"the break is {level}",
            release("1.0"),
            release("1.0.1", ""),
            {**LIBRARY, "rules": {"export-removed": level}},
        )
        for level in ("off", "notice")
    ),
]
