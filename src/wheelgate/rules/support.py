"""Rules about the Pythons and platforms that can install the wheel."""

from collections.abc import Iterator

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.pythons import (
    Release,
    claim_of,
    dotted,
    requires_python,
    spans,
    tagged_pythons,
    telling_releases,
)
from wheelgate.analysis.tags import PYTHONS, Machine, Tag, left_out, machines_of, overlap, tags_of
from wheelgate.compare import Comparison
from wheelgate.plaintext import some_of
from wheelgate.rules.registry import Violation, rule
from wheelgate.wheel.archive import METADATA

_FIELD = "Requires-Python"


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
    whole release.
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
    for tag in _widest(before):
        if tag not in offered and (lost := left_out(tag, offered, pythons)):
            nearest = sorted(f"`{other}`" for other in _widest([o for o in offered if overlap(tag, o)]))
            message = f"No wheel is built for `{tag}` any more."
            if nearest:
                message = f"The tag `{tag}` narrows to {some_of(nearest, 3)}."
            yield Violation(str(tag), message, repr(sorted({machine for _, machine in lost})))


def _widest(tags: list[Tag]) -> list[Tag]:
    """One tag for each interpreter and architecture: of aliases, the one that names its version."""

    def narrowness(tag: Tag) -> tuple[list[Machine], bool, Tag]:
        return machines_of(tag), not tag.platform.startswith("manylinux_"), tag

    widest: dict[object, Tag] = {}
    for tag in sorted(tags, key=narrowness):
        widest.setdefault((tag.python, tag.abi, *(each[:2] for each in machines_of(tag))), tag)
    return sorted(widest.values())
