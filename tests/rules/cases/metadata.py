import base64
import hashlib

from tests.rules.table import fires, quiet
from tests.support.wheels import WheelSpec

INVALID, MISMATCH = "metadata-invalid", "record-mismatch"
PLAIN = WheelSpec({"pkg/__init__.py": "x = 1\n"})
HEAD = "Metadata-Version: 2.1\nName: pkg\nVersion: 1.0\n"
INIT, RECORD = "pkg/__init__.py", ".dist-info/RECORD"


def with_file(path, content):
    return PLAIN.but(files={**PLAIN.files, path: content})


def stating(text):
    return with_file(".dist-info/METADATA", text)


def refused(title, new, subject, says=()):
    return fires(INVALID, title, PLAIN, new, subject, says=says)


def recorded(row, *more, **tampered):
    """PLAIN, with another RECORD row for its module."""
    rows = PLAIN.members()[f"pkg-1.0{RECORD}"].decode().splitlines()
    kept = [each for each in rows if not each.startswith(INIT)]
    return PLAIN.but(tampered={RECORD: "\n".join([*kept, f"{INIT},{row}", *more]), **tampered})


def digest(algorithm, content=b"x = 1\n"):
    encoded = base64.urlsafe_b64encode(hashlib.new(algorithm, content).digest())
    return f"{algorithm}={encoded.decode().rstrip('=')}"


CASES = [
    refused("a wildcard floor", PLAIN.but(requires=["PyYAML (>=5.1.*)"]), "pyyaml", "`.*` goes only with"),
    refused("under an extra", PLAIN.but(requires=['a_b>=1.0"; extra == "x"']), "a-b"),
    refused("no name", PLAIN.but(requires=[">=1"]), "Requires-Dist"),
    refused("a marker", PLAIN.but(requires=['foo; os_name ~= "nt"']), "foo", "cannot be evaluated"),
    refused("a bare Python", PLAIN.but(requires_python="3.11"), "Requires-Python"),
    refused("no Name", stating(HEAD.replace("Name: pkg\n", "")), "Name"),
    refused("another Name", stating(HEAD.replace("pkg", "other")), "Name"),
    refused("no Version", stating(HEAD.replace("Version: 1.0\n", "")), "Version"),
    refused("another Version", stating(HEAD.replace("1.0", "1.1")), "Version", "the file's name says `1.0`"),
    refused("not a version", stating(HEAD.replace("1.0", "one")), "Version", "not a valid version"),
    refused("Latin-1", stating(f"{HEAD}Author: é\n".encode("latin-1")), "METADATA"),
    refused("a byte order mark", stating(f"\ufeff{HEAD}"), "METADATA"),
    refused("no WHEEL", PLAIN.but(tampered={".dist-info/WHEEL": None}), "WHEEL"),
    refused("a later format", with_file(".dist-info/WHEEL", "Wheel-Version: 2.0\n"), "Wheel-Version"),
    refused(
        "an entry", with_file(".dist-info/entry_points.txt", "[console_scripts]\noops\n"), "entry_points.txt"
    ),
    refused("a scheme", with_file(".data/elsewhere/a", ""), ".data"),
    *(
        quiet(
            INVALID,
            f"metadata version {version}",
            PLAIN,
            stating(HEAD.replace("2.1", version) + "Novel: x\n"),
        )
        for version in ("1.0", "2.0", "2.9", "3.0")
    ),
    quiet(INVALID, "another spelling", PLAIN, stating(HEAD.replace("pkg", "PKG").replace("1.0", "1.0.0"))),
    quiet(INVALID, "a wildcard Python floor", PLAIN, PLAIN.but(requires_python=">=3.6.*")),
    quiet(INVALID, "old spellings", PLAIN, PLAIN.but(requires=["a (>=1)", "b; sys.platform=='win32'"])),
    quiet(INVALID, "a later minor format", PLAIN, with_file(".dist-info/WHEEL", "Wheel-Version: 1.9\n")),
    quiet(INVALID, "invalid before", PLAIN.but(requires=["a>=1.*"]), PLAIN.but(requires=["a>=2.*"])),
    fires(MISMATCH, "edited", PLAIN, PLAIN.but(tampered={INIT: "x = 2\n"}), INIT, says="does not match"),
    fires(MISMATCH, "slipped in", PLAIN, PLAIN.but(tampered={"a.pth": ""}), "a.pth", says="not in RECORD"),
    fires(MISMATCH, "taken out", PLAIN, PLAIN.but(tampered={INIT: None}), INIT, says="not in the wheel"),
    fires(MISMATCH, "no RECORD", PLAIN, PLAIN.but(tampered={RECORD: None}), RECORD, says="is missing"),
    fires(MISMATCH, "size", PLAIN, recorded(f"{digest('sha256')},7"), INIT, says="another size"),
    fires(MISMATCH, "no digest", PLAIN, recorded(","), INIT, says="no digest"),
    fires(MISMATCH, "unknown digest", PLAIN, recorded("crc=abc,6"), INIT, says="unknown kind"),
    fires(MISMATCH, "a wrong SHA-512", PLAIN, recorded(f"{digest('sha512', b'')},6"), INIT),
    quiet(MISMATCH, "SHA-384", PLAIN, recorded(f"{digest('sha384')},6")),
    quiet(MISMATCH, "SHA-512, padded, no size", PLAIN, recorded(f"{digest('sha512')}==,")),
    quiet(
        MISMATCH, "hexadecimal", PLAIN, recorded("sha256=" + hashlib.sha256(b"x = 1\n").hexdigest() + ",6")
    ),
    quiet(
        MISMATCH,
        "folders and bytecode",
        PLAIN,
        recorded(f"{digest('sha256')},6", "pkg/,,", "pkg,,", "a.pyc,,"),
    ),
    quiet(MISMATCH, "signatures", PLAIN, PLAIN.but(tampered={f"{RECORD}.jws": "", f"{RECORD}.p7s": ""})),
    quiet(MISMATCH, "a quoted path", PLAIN, with_file('pkg/a, "b" é.txt', "")),
    quiet(MISMATCH, "as before", PLAIN.but(tampered={INIT: "x = 2"}), PLAIN.but(tampered={INIT: "x = 3"})),
    refused(
        "another version of itself", PLAIN.but(requires=("Pkg==0.9",)), "pkg", says="this very version, 1.0"
    ),
    refused("the same under an extra", PLAIN.but(requires=('pkg[a]>=2; extra == "all"',)), "pkg"),
    fires(
        INVALID,
        "the same for developers",
        PLAIN,
        PLAIN.but(requires=('pkg>=2; extra == "dev"',)),
        "pkg",
        severity="warning",
    ),
    fires(
        INVALID,
        "a pin on itself left behind",
        PLAIN.but(requires=("pkg==1.0",)),
        PLAIN.but(version="1.1", requires=("pkg==1.0",)),
        "pkg",
    ),
    quiet(
        INVALID,
        "its own version",
        PLAIN,
        PLAIN.but(version="1.1.dev3+cpu", requires=("pkg>=1", "pkg==1.1.dev3")),
    ),
    quiet(INVALID, "a nightly needs the release", PLAIN, PLAIN.but(name="pkg-nightly", requires=("pkg<1",))),
    quiet(
        INVALID,
        "itself on no allowed Python",
        PLAIN,
        PLAIN.but(requires=('pkg<1; python_version < "3"',), requires_python=">=3.9"),
    ),
    *(
        refused(tag, PLAIN.but(tag=tag), "Tag", says=tag)
        for tag in (
            *("cp312-cp312-macosx_10_9_arm64", "py3-none-macosx_14_5_arm64", "py3-none-macosx_11_0_aarch64"),
            *("py3-none-manylinux_2_17_arm64", "py3-none-manylinux1_aarch64", "py3-none-manylinux_x86_64"),
            *("cp312-cp311-win_amd64", "py3-abi3-win_amd64", "cp312-cp312-any", "cp313t-cp313t-win32"),
            "py3-none-win_x86_64",
        )
    ),
    *(
        quiet(INVALID, tag, PLAIN, PLAIN.but(tag=tag))
        for tag in (
            *("cp312-cp312-macosx_10_9_arm64.macosx_11_0_arm64", "cp39-abi3-macosx_10_9_universal2"),
            *(
                "cp313-cp313t-musllinux_1_2_aarch64",
                "cp27-cp27mu-manylinux1_i686",
                "py3-none-macosx_26_0_arm64",
            ),
            *("pp310-pypy310_pp73-win_amd64", "cp313-cp313-ios_13_0_arm64_iphoneos", "cp312-none-any"),
            *("cp312-cp312-pyodide_2024_0_wasm32", "graalpy311-graalpy242_311_native-linux_x86_64"),
        )
    ),
]
