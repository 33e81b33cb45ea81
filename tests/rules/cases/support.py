from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

PYTHON, PLATFORM, FIELD = "python-support-dropped", "platform-dropped", "Requires-Python"
UNDECLARED = "python-drop-undeclared"
GLIBC_17, GLIBC_28 = "cp312-cp312-manylinux_2_17_x86_64", "cp312-cp312-manylinux_2_28_x86_64"


def allowing(specifier, *classified):
    lines = tuple(f"Classifier: Programming Language :: Python :: {each}" for each in classified)
    return WheelSpec(requires_python=specifier, metadata=lines)


def narrows(title, old, new, *subjects, says=()):
    return fires(PLATFORM, title, WheelSpec(tag=old), WheelSpec(tag=new), *(subjects or [old]), says=says)


def covers(title, old, new):
    return quiet(PLATFORM, title, WheelSpec(tag=old), WheelSpec(tag=new))


CASES = [
    fires(PYTHON, "floor raised", allowing(">=3.8"), allowing(">=3.10"), FIELD, says="Python 3.8 and 3.9."),
    fires(PYTHON, "cap added", allowing(">=3.9"), allowing(">=3.9,<3.13"), FIELD, says="3.13 to 3.15"),
    fires(PYTHON, "hole added", allowing(">=3.9"), allowing(">=3.9,!=3.10.*"), FIELD, says="Python 3.10."),
    fires(
        PYTHON,
        "patch floor",
        allowing(">=3.9"),
        allowing(">=3.9.2"),
        FIELD,
        says="some releases of Python 3.9",
    ),
    fires(PYTHON, "first stated", allowing(None), allowing(">=3.9"), FIELD, says="is now `>=3.9`"),
    fires(
        PYTHON, "above the classifiers", allowing(None, "3.8"), allowing(">=3.9"), FIELD, says="Python 3.8."
    ),
    fires(PYTHON, "from a wildcard floor", allowing(">=3.6.*"), allowing(">=3.7"), FIELD, says="Python 3.6."),
    quiet(PYTHON, "states what the classifiers said", allowing(None, "3.9", "3.10"), allowing(">=3.9")),
    quiet(PYTHON, "respelled", allowing(">=3.9,<4"), allowing("~=3.9")),
    quiet(PYTHON, "capped below 4", allowing(">=3.9"), allowing(">=3.9.0,<4.0")),
    quiet(PYTHON, "floor lowered", allowing(">=3.9"), allowing(">=3.8")),
    quiet(PYTHON, "no longer stated", allowing(">=3.9"), allowing(None)),
    quiet(PYTHON, "invalid", allowing(">=3.9"), allowing("3.12")),
    narrows("newer glibc", GLIBC_17, GLIBC_28, says=f"narrows to `{GLIBC_28}`"),
    narrows("aliases are one tag", f"{GLIBC_17}.manylinux2014_x86_64", GLIBC_28, GLIBC_17),
    narrows("newer macOS", "cp312-cp312-macosx_10_9_x86_64", "cp312-cp312-macosx_14_0_x86_64"),
    narrows("an architecture", "cp312-abi3-macosx_10_9_universal2", "cp312-abi3-macosx_11_0_arm64"),
    narrows("a later abi3", "cp38-abi3-win_amd64", "cp310-abi3-win_amd64"),
    narrows("abi3 to one version", "cp38-abi3-win_amd64", "cp312-cp312-win_amd64"),
    narrows("pure to compiled", "py3-none-any", GLIBC_17),
    narrows("Python 2", "py2.py3-none-any", "py3-none-any", "py2-none-any"),
    covers("an alias", "cp312-cp312-manylinux2014_x86_64", GLIBC_17),
    covers("older glibc", GLIBC_28, GLIBC_17),
    covers("not yet repaired", GLIBC_17, "cp312-cp312-linux_x86_64"),
    covers("repaired", "cp312-cp312-linux_x86_64", GLIBC_28),
    covers("compiled to pure", GLIBC_17, "py3-none-any"),
    covers("one version to abi3", "cp312-cp312-win_amd64", "cp39-abi3-win_amd64"),
    covers("no older Apple silicon", "cp312-cp312-macosx_10_9_arm64", "cp312-cp312-macosx_11_0_arm64"),
    covers("nearest wheel, other Python", GLIBC_17, "cp313-cp313-manylinux_2_28_x86_64"),
    covers("nearest wheel, other system", GLIBC_17, "cp312-cp312-win_amd64"),
    quiet(
        PLATFORM,
        "a Python that was not allowed anyway",
        WheelSpec(tag="py2.py3-none-any", requires_python=">=3.8"),
        WheelSpec(requires_python=">=3.8"),
    ),
    fires(
        UNDECLARED,
        "no field",
        allowing(None, "3.7", "3.8", "3.9"),
        allowing(None, "3.9"),
        "3.7",
        says="3.7 and 3.8",
    ),
    fires(
        UNDECLARED, "a stale field", allowing(">=3.8", "3.7", "3.8", "3.9"), allowing(">=3.8", "3.9"), "3.8"
    ),
    quiet(UNDECLARED, "declared", allowing(">=3.8", "3.8", "3.9"), allowing(">=3.9", "3.9")),
    quiet(UNDECLARED, "the tag rules it out", allowing(None, "2.7", "3.9"), allowing(None, "3.9")),
    quiet(UNDECLARED, "no versions listed", allowing(">=3.8", "3.8", "3.9"), allowing(">=3.8")),
    quiet(UNDECLARED, "a later one goes", allowing(">=3.8", "3.8", "3.9"), allowing(">=3.8", "3.8")),
    fires(
        "syntax-too-new",
        "only the classifier goes",
        allowing(None, "3.7", "3.8"),
        allowing(None, "3.8").but(files={"pkg/__init__.py": "(x := 1)"}),
        "pkg/__init__.py",
        says="the lack of `Requires-Python` allows 3.7",
    ),
]
