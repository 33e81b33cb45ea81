"""Which of a wheel's modules and names its users may rely on."""

from wheelgate.globs import matches
from wheelgate.roles.examples import is_side_material
from wheelgate.roles.tests import is_test_code
from wheelgate.roles.vendored import is_vendored
from wheelgate.wheel.contents import Contents
from wheelgate.wheel.modules import parents_of


def is_special(part: str) -> bool:
    return part.startswith("__") and part.endswith("__")


def is_private(part: str) -> bool:
    return part.startswith("_") and not is_special(part)


def policy_on(contents: Contents, name: str) -> bool | None:
    """Whether the policy makes the dotted `name` public or private. None if it does not say."""
    settings = contents.settings.public
    if not (settings.include or settings.exclude):
        return None
    including = _specificity(name, settings.include, stops_at_private=True)
    excluding = _specificity(name, settings.exclude, stops_at_private=False)
    # The pattern that spells more out decides, so each list can carve into the other.
    return None if including == excluding == -1 else including > excluding


def _specificity(name: str, patterns: tuple[str, ...], stops_at_private: bool) -> int:
    """The length of the longest pattern that covers the name or one above it, or -1."""
    lengths = [-1]
    for ancestor in [*parents_of(name), name]:
        for pattern in (each for each in patterns if matches(ancestor, each)):
            stem = pattern.removesuffix(".*")
            implied = name.split(".")[(ancestor if stem == pattern else stem).count(".") + 1 :]
            if not (stops_at_private and any(map(is_private, implied))):
                lengths.append(len(pattern.replace("*", "")))
    return max(lengths)


def is_public(contents: Contents, name: str, path: str) -> bool:
    """Whether the dotted `name`, offered by the file or folder at `path`, is API."""
    if (ruling := policy_on(contents, name)) is not None:
        return ruling
    return not any(map(is_private, name.split("."))) and is_product(contents, path)


def is_product(contents: Contents, path: str) -> bool:
    """Whether the file is the project's own, and no test or example."""
    return not (
        is_test_code(contents, path) or is_vendored(contents, path) or is_side_material(contents, path)
    )
