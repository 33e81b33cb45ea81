"""Asks the resolver one question, and gives the answer as plain values."""

from pathlib import Path
from typing import NamedTuple

from tests.support.wheels import WheelSpec
from wheelgate.dates import parse_moment
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.resolver import SourceResolver

# What a pull request builds: a placeholder version, and bytes that no index has.
CANDIDATE = WheelSpec({"pkg/__init__.py": "proposed = True"}, version="0.0.dev0")


class Met(NamedTuple):
    filename: str | None
    reason: str
    verified: bool = False

    @property
    def release(self):
        return self.filename and " ".join(self.filename.split("-")[:2])


def release(version, name="pkg", tag="py3-none-any"):
    return WheelSpec(name=name, version=version, tag=tag)


def meets_each(candidates, source=None, before=None, **options):
    with SourceResolver(SourceOptions(before=before and parse_moment(before), **options)) as resolver:
        found = resolver.candidates([str(spec.write(Path("dist"))) for spec in candidates])
        choices = [resolver.baseline(candidate, source and str(source)) for candidate in found]
    return [
        Met(each.found.wheel.filename, each.reason, each.found.verified)
        if each.found
        else Met(None, each.reason)
        for each in choices
    ]


def meets(source=None, candidate=CANDIDATE, **options):
    return meets_each([candidate], source, **options)[0]


def candidates(*sources):
    with SourceResolver(SourceOptions()) as resolver:
        return [found.wheel.filename for found in resolver.candidates([str(each) for each in sources])]
