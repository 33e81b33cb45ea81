"""What pip or uv refuse in a wheel's metadata. Anything that both accept is left alone, valid or not."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from wheelgate.redaction import without_logins
from wheelgate.wheel.archive import DATA, METADATA, WHEEL
from wheelgate.wheel.contents import Contents, UnreadableError
from wheelgate.wheel.entry_points import ENTRY_POINTS, entry_points_text
from wheelgate.wheel.markers import allows, environments_for
from wheelgate.wheel.metadata import header_fields
from wheelgate.wheel.pythons import requires_python
from wheelgate.wheel.requirements import Need, is_ignored_extra, needs_of
from wheelgate.wheel.tags import tags_of, why_refused

_SCHEMES = ("scripts/", "headers/", "data/")


class Defect(NamedTuple):
    """`kind` tells it from the subject's other defects, and stays the same from build to build."""

    subject: str
    kind: str
    message: str
    path: str = METADATA
    uncertain: bool = False


def requirement_defects(needs: Iterable[Need]) -> Iterator[Defect]:
    for need in needs:
        subject, line = need.name or "Requires-Dist", without_logins(need.line)
        if need.requirement is None:
            hint = " `.*` goes only with `==` and `!=`." if re.search(r"[<>~]=?\s*[\w.]*\*", line) else ""
            yield Defect(subject, line, f"`Requires-Dist: {line}` is not a valid requirement.{hint}")
        elif marker := need.requirement.marker:
            try:
                marker.evaluate({**environments_for()[0], "extra": ""})
            except (UndefinedComparison, UndefinedEnvironmentName, KeyError):
                yield Defect(subject, line, f"The marker in `Requires-Dist: {line}` cannot be evaluated.")
            except InvalidVersion:
                continue  # Older releases of `packaging` raise this for comparisons that pip now makes.


def field_defects(contents: Contents) -> Iterator[Defect]:
    yield from _identity_defects(contents)
    yield from _own_version_defects(contents)
    tags = tags_of(contents.wheel.filename)
    if tags and all(map(why_refused, tags)):
        yield Defect(
            "Tag", "refused", f"No installer accepts the tag `{tags[0]}`: {why_refused(tags[0])}.", WHEEL
        )
    stated = contents.metadata.first("Requires-Python")
    if stated and stated != "UNKNOWN" and requires_python(contents) is None:
        message = f"`Requires-Python: {stated}` is not a valid specifier: uv refuses it, and pip ignores it."
        yield Defect("Requires-Python", stated, message)
    try:
        yield from _encoding_defects(contents.read(METADATA))
        yield from _wheel_file_defects(contents)
        yield from _entry_point_defects(contents)
    except UnreadableError as error:
        yield Defect("METADATA", "size", f"A metadata file is {error.reason}.")
    for path in contents.paths:
        if path.startswith(DATA) and not path.removeprefix(DATA).startswith(_SCHEMES):
            yield Defect(".data", "scheme", f"`{path}` is in no folder that installers know.", path)
            break


def _identity_defects(contents: Contents) -> Iterator[Defect]:
    name, version = contents.metadata.first("Name"), contents.metadata.first("Version")
    parts = contents.wheel.filename.split("-")
    # A wheel that has been renamed to something else than a wheel's name claims nothing.
    filed_name, filed_version = parts[:2] if len(parts) >= 5 else (name, version)
    if not name:
        yield Defect("Name", "missing", "METADATA has no `Name`.")
    elif canonicalize_name(name) != canonicalize_name(filed_name or ""):
        yield Defect("Name", "differs", f"METADATA has `Name: {name}`, but the file is named `{filed_name}`.")
    elif not canonicalize_name(folder := contents.wheel.dist_info).startswith(canonicalize_name(name)):
        yield Defect("Name", "folder", f"The folder `{folder}` is not named after `{name}`.")
    if not version:
        yield Defect("Version", "missing", "METADATA has no `Version`.")
    elif _parsed(version) is None:
        yield Defect("Version", "invalid", f"`Version: {version}` is not a valid version.")
    elif _parsed(version) != _parsed(filed_version or "") and re.sub(r"[-+!]", "_", version) != filed_version:
        message = f"METADATA has `Version: {version}`, but the file's name says `{filed_version}`."
        yield Defect("Version", "differs", message)


def _own_version_defects(contents: Contents) -> Iterator[Defect]:
    version, pythons = _parsed(contents.metadata.version), requires_python(contents)
    for need in needs_of(contents).get(contents.metadata.project, []):
        if not (version and need.requirement) or need.requirement.specifier.contains(
            version, prereleases=True
        ):
            continue
        machines = [each for each in environments_for(need.clauses, pythons) if allows(pythons, each)]
        if extras := [e for e in ("", *need.extras) if any(need.applies(each, e) for each in machines)]:
            message = f"`Requires-Dist: {without_logins(need.line)}` excludes this very version, {version}."
            for_developers = all(extra and is_ignored_extra(contents, extra) for extra in extras)
            kind = "own version for developers" if for_developers else "own version"
            yield Defect(need.name, kind, message, uncertain=for_developers)


def _parsed(version: str) -> Version | None:
    try:
        return Version(version)
    except InvalidVersion:
        return None


def _encoding_defects(content: bytes) -> Iterator[Defect]:
    if content.startswith(b"\xef\xbb\xbf"):
        yield Defect("METADATA", "bom", "METADATA starts with a byte order mark, which hides its fields.")
    try:
        content.decode()
    except UnicodeDecodeError:
        yield Defect("METADATA", "encoding", "METADATA is not UTF-8, so pip refuses it.")


def _wheel_file_defects(contents: Contents) -> Iterator[Defect]:
    if WHEEL not in contents:
        yield Defect("WHEEL", "missing", "The `.dist-info` folder has no WHEEL file.", WHEEL)
        return
    version = header_fields(contents.wheel, WHEEL).get("wheel-version", [""])[0]
    if not re.fullmatch(r"[01](?:\.\d+)*", version):
        stated = (
            f"`Wheel-Version: {version}`, and installers know only 1.x" if version else "no `Wheel-Version`"
        )
        yield Defect("Wheel-Version", version, f"WHEEL has {stated}.", WHEEL)


def _entry_point_defects(contents: Contents) -> Iterator[Defect]:
    for line in map(str.strip, entry_points_text(contents).partition("]")[2].splitlines()):
        if line and "=" not in line and not line.startswith(("#", "[")):
            yield Defect("entry_points.txt", line, f"`{line}` is not `name = target`.", ENTRY_POINTS)
