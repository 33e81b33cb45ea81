"""Rules about what the wheel says of itself: its metadata and its RECORD."""

import base64
import hashlib
from collections.abc import Iterator

from wheelgate.checks.packaging.validity import field_defects, requirement_defects
from wheelgate.roles.file_kinds import is_folder
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, rule
from wheelgate.wheel.archive import RECORD
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.record import RecordEntry, encode_digest, record_of
from wheelgate.wheel.requirements import needs_of

_UNLISTED = (RECORD, f"{RECORD}.jws", f"{RECORD}.p7s")
_ALGORITHMS = hashlib.algorithms_guaranteed - {"shake_128", "shake_256"}


@rule(
    "metadata-invalid",
    "error",
    subject="requirement's normalised name, else field",
    effect="Installers refuse the wheel, or fall back on an older release.",
    fix="Mend it in the project's build configuration.",
)
def metadata_invalid(comparison: Comparison) -> Iterator[Violation]:
    """Installers would reject the metadata.

    | subject | refused by pip or uv |
    |---|---|
    | a requirement's name | a `Requires-Dist` line that does not parse, or whose marker cannot be evaluated |
    | the project's own name | a requirement on another version of itself; a warning under a developers' extra |
    | `Tag` | no tag in the file's name is one that an installer lists, such as `macosx_10_9_arm64` |
    | `Name`, `Version` | missing, invalid, or at odds with the file's name |
    | `Requires-Python` | not a specifier, such as a bare `3.11` |
    | `METADATA` | not UTF-8, or with a byte order mark |
    | `WHEEL`, `Wheel-Version` | missing, or of a format after 1.x |
    | `entry_points.txt` | a line that is not `name = target` |
    | `.data` | a folder other than `purelib`, `platlib`, `scripts`, `headers` and `data` |

    What both accept is no finding, valid or not: an old, future or missing `Metadata-Version`, unknown
    fields, `Requires-Python: >=3.6.*`. An index may be stricter, so keep `twine check` too.
    """
    old, new = comparison.old, comparison.new
    defects = list(field_defects(new))
    before = {(defect.subject, defect.kind) for defect in field_defects(old)} if defects else set()
    defects = [defect for defect in defects if (defect.subject, defect.kind) not in before]
    for name, needs in needs_of(new).items():
        known = set(needs_of(old).get(name, ()))
        if (found := list(requirement_defects(need for need in needs if need not in known))) and not any(
            requirement_defects(known)
        ):
            defects += found
    for defect in sorted(defects, key=lambda each: each.uncertain):
        yield Violation(defect.subject, defect.message, defect.kind, defect.path, uncertain=defect.uncertain)


@rule(
    "record-mismatch",
    "error",
    subject="path",
    effect="The wheel was altered after it was built. Indexes and installers that verify it refuse it.",
    fix="Rebuild it. A step that edits a wheel must rewrite RECORD, as `wheel pack` does.",
)
def record_mismatch(comparison: Comparison) -> Iterator[Violation]:
    """Contents and RECORD disagree.

    A file is not listed, is listed but absent, has no digest, or has another digest or size. Any algorithm
    of Python's `hashlib` is checked, SHA-384 and SHA-512 included. Folders, RECORD itself and its signatures
    need no row, and `.pyc` files no digest. A missing or unreadable RECORD is one finding.
    """
    old, new = comparison.old, comparison.new
    if (record := record_of(new.wheel)) is None:
        if record_of(old.wheel) is not None:
            state = "is not valid CSV" if RECORD in new else "is missing"
            yield Violation(RECORD, f"RECORD {state}, so no file can be verified.", state, RECORD)
        return
    faults = {
        path: fault
        for path in sorted({*record, *new.paths})
        if (fault := _disagreement(new, path)) and fault != _disagreement(old, path)
    }
    cause = "The wheel's files and its RECORD disagree." if len(faults) > 1 else ""
    for path, fault in faults.items():
        yield Violation(path, f"`{path}` {fault}.", fault, path, cause=cause)


def _disagreement(contents: Contents, path: str) -> str | None:
    entry = (record_of(contents.wheel) or {}).get(path)
    if path in _UNLISTED or path.endswith("/") or (entry is None and path not in contents):
        return None
    if entry is None:
        return "is in the wheel, but not in RECORD"
    if not entry.encoded_digest and path.endswith(".pyc"):
        return None
    if path not in contents:
        return None if is_folder(contents.paths, path) else "is in RECORD, but not in the wheel"
    if entry.algorithm.lower() not in _ALGORITHMS:
        return "has no digest in RECORD" if not entry.algorithm else "has an unknown kind of digest in RECORD"
    if not _has_digest(contents, path, entry):
        return "does not match its digest in RECORD"
    return None if entry.size.strip() in ("", str(contents.size(path))) else "has another size in RECORD"


def _has_digest(contents: Contents, path: str, entry: RecordEntry) -> bool:
    if (algorithm := entry.algorithm.lower()) == "sha256":
        digest = contents.digest(path)
    else:
        hasher = hashlib.new(algorithm, usedforsecurity=False)
        for chunk in contents.wheel.chunks(path):
            hasher.update(chunk)
        digest = hasher.digest()
    # Some build tools spell the right digest in the wrong alphabet.
    return entry.encoded_digest == encode_digest(digest) or entry.encoded_digest in (
        digest.hex(),
        base64.b64encode(digest).decode().rstrip("="),
    )
