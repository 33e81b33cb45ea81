"""Rules about the Pythons and platforms that can install the wheel."""

from collections.abc import Iterator

from wheelgate.model import ReleaseNote
from wheelgate.plaintext import some_of
from wheelgate.rules.comparison import Comparison
from wheelgate.rules.registry import Violation, release_note, rule
from wheelgate.wheel.archive import METADATA
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.pythons import (
    Release,
    claim_of,
    classified_pythons,
    dotted,
    installable_pythons,
    requires_python,
    spans,
    tagged_pythons,
    telling_releases,
)
from wheelgate.wheel.tags import (
    PYTHONS,
    Machine,
    Tag,
    interpreters_of,
    left_out,
    machines_of,
    overlap,
    tags_of,
)

_FIELD = "Requires-Python"
_TOO_NEW = ("syntax-too-new", "feature-too-new")


@rule(
    "python-support-dropped",
    "warning",
    subject="`Requires-Python`",
    effect="Users of that Python stay on the previous release, usually without being told.",
    fix="Restore `Requires-Python`, or announce the change.",
)
def python_support_dropped(comparison: Comparison) -> Iterator[Violation]:
    """A Python version is no longer allowed.

    Specifiers are compared by the versions that they allow, patch releases included, so a new spelling or
    a cap such as `<4` is no change. If the baseline has no `Requires-Python`, its classifiers say what it
    supported, and failing those it allowed every version.
    """
    before, after = comparison.old.metadata.first(_FIELD), comparison.new.metadata.first(_FIELD)
    if before == after or (new := requires_python(comparison.new)) is None:
        return
    releases = telling_releases(requires_python(comparison.old), new)
    lost = [each for each in _allowed(comparison.old, releases) if dotted(each) not in new]
    kept = {each[:2] for each in releases if dotted(each) in new}
    whole = spans(sorted({each[:2] for each in lost} - kept))
    partly = [
        f"some releases of Python {dotted(python)}" for python in sorted({each[:2] for each in lost} & kept)
    ]
    if lost:
        change = f"`{before}` → `{after}`" if before else f"is now `{after}`"
        named = [f"Python {whole[0]}", *whole[1:], *partly] if whole else partly
        message = f"`{_FIELD}` {change}, which no longer allows {some_of(named)}."
        yield Violation(_FIELD, message, repr((whole, partly)), METADATA)


def _allowed(contents: Contents, releases: list[Release]) -> list[Release]:
    if (specifier := requires_python(contents)) is not None:
        return [each for each in releases if dotted(each) in specifier]
    majors = {major for major, _ in tagged_pythons(contents)}
    pythons = claim_of(contents).pythons or [python for python in PYTHONS if python[0] in majors]
    return [each for each in releases if each[:2] in pythons]


@rule(
    "python-drop-undeclared",
    "error",
    subject="version",
    effect="Users of that Python still get this release, which is no longer meant to work there.",
    fix="Raise `Requires-Python` too, or restore the classifier.",
)
def python_drop_undeclared(comparison: Comparison) -> Iterator[Violation]:
    """The oldest Python's classifier is gone, and installers would still pick the wheel for it.

    Installers read `Requires-Python` and the tags, never classifiers. The subject is the oldest such
    version. Removing the classifiers of all versions drops none. A candidate with no `Requires-Python` is
    still held to the baseline's oldest Python by the rules about what is too new.
    """
    new = comparison.new
    if not (listed := classified_pythons(new)):
        return
    before = classified_pythons(comparison.old)
    if dropped := [each for each in before if each < listed[0] and each in installable_pythons(new)]:
        stated = new.metadata.first(_FIELD)
        reason = f"`{_FIELD}` is `{stated}`" if stated else f"there is no `{_FIELD}`"
        too_new = (each for each in comparison.findings if each.rule in _TOO_NEW and each.cause)
        yield Violation(
            dotted(dropped[0]),
            f"The classifiers no longer list Python {some_of(spans(dropped))}, "
            f"but installers still pick this wheel there, since {reason}.",
            path=METADATA,
            fix=f'Set `requires-python = ">={dotted(listed[0])}"`, or restore the classifier.',
            caused_by=next((each for each in too_new if each.severity == "error"), None),
        )


@release_note
def _new_pythons(comparison: Comparison) -> Iterator[ReleaseNote]:
    """Newly classified, newly allowed, or newly given a wheel of their own."""
    old, new = comparison.old, comparison.new
    before, gained = classified_pythons(old), set()
    if before:
        gained |= {each for each in classified_pythons(new) if not before[0] <= each <= before[-1]}
    if requires_python(old) and requires_python(new):
        allowed = set(claim_of(new).pythons) - set(claim_of(old).pythons)
        # A lifted cap allows every future Python, and supports only those that are listed.
        gained |= {
            each
            for each in allowed
            if each <= max([*claim_of(old).pythons, *classified_pythons(new), (0, 0)])
        }
    had, has = (
        [[each.python for each in interpreters_of(tag)] for filename in release for tag in tags_of(filename)]
        for release in (comparison.old_release, comparison.new_release)
    )
    if served := {python for pythons in had for python in pythons}:
        gained |= {pythons[0] for pythons in has if len(pythons) == 1 and pythons[0] > max(served)}
    if gained:
        yield ReleaseNote(
            section="added", area="Python", text=f"Support for Python {some_of(spans(sorted(gained)))}."
        )


@rule(
    "platform-dropped",
    "warning",
    subject="tag",
    effect="Users there fall back on an older release or on building from source.",
    fix="Build a wheel for that tag, or announce the change.",
)
def platform_dropped(comparison: Comparison) -> Iterator[Violation]:
    """A paired wheel's tags narrow, or a wheel is missing from a whole release.

    The subject is the baseline's tag that no candidate serves in full any more: a newer glibc or macOS is
    needed, `universal2` lost an architecture, `abi3` starts later, `py2.py3` became `py3`, or a pure wheel
    became a compiled one. Aliases such as `manylinux2014` are the same tag, and a plain `linux_x86_64`
    build is not held to a glibc version. A candidate for another interpreter or platform than its nearest
    baseline has narrowed nothing.

    A missing wheel counts only with `platforms: {complete: true}`, which says that the candidates are the
    whole release. It is then an error, unless the candidate's `Requires-Python` leaves its Python out.
    """
    own = tags_of(comparison.new.wheel.filename)
    offered = {tag for filename in comparison.new_release for tag in tags_of(filename)}
    paired = tags_of(comparison.old.wheel.filename)
    before = list(paired) if any(overlap(tag, other) for tag in paired for other in own) else []
    if comparison.settings.platforms.complete:
        before += [tag for filename in comparison.old_release for tag in tags_of(filename)]
    if not own or offered.issuperset(before):
        return
    pythons = claim_of(comparison.old).pythons if requires_python(comparison.old) else PYTHONS
    claimed = claim_of(comparison.new).pythons if requires_python(comparison.new) else pythons
    lost = {tag: left_out(tag, offered, pythons) for tag in _widest(before) if tag not in offered}
    nearest = {tag: _widest([each for each in offered if overlap(tag, each)]) for tag in lost if lost[tag]}
    missing = [tag for tag in nearest if not nearest[tag]]
    for tag, others in nearest.items():
        message, cause = f"No wheel is built for `{tag}` any more.", _missing(missing, offered)
        if others:
            message = f"The tag `{tag}` narrows to {some_of(sorted(f'`{each}`' for each in others), 3)}."
            cause = "The wheels' tags serve fewer machines or Pythons." * (len(nearest) - len(missing) > 1)
        is_missed = not others and left_out(tag, offered, claimed)
        yield Violation(
            str(tag),
            message,
            repr(sorted({machine for _, machine in lost[tag]})),
            kind="missing-wheel" if is_missed and comparison.settings.platforms.complete else None,
            cause=cause,
        )


def _missing(tags: list[Tag], offered: set[Tag]) -> str:
    """One sentence for several tags, by the Python or the platform that lost all its wheels."""
    pythons, platforms = {tag.python for tag in offered}, {tag.platform for tag in offered}
    names = {
        tag.python
        if tag.python not in pythons
        else tag.platform
        if tag.platform not in platforms
        else str(tag)
        for tag in tags
    }
    return f"Wheels are no longer built for {some_of([f'`{name}`' for name in sorted(names)])}." * (
        len(tags) > 1
    )


def _widest(tags: list[Tag]) -> list[Tag]:
    """One tag for each interpreter and architecture: of aliases, the one that names its version."""

    def narrowness(tag: Tag) -> tuple[list[Machine], bool, Tag]:
        return machines_of(tag), not tag.platform.startswith("manylinux_"), tag

    widest: dict[object, Tag] = {}
    for tag in sorted(tags, key=narrowness):
        widest.setdefault((tag.python, tag.abi, *(each[:2] for each in machines_of(tag))), tag)
    return sorted(widest.values())
