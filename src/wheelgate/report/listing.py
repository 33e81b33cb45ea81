"""What `wheelgate api` prints."""

from collections.abc import Iterator, Sequence

import msgspec

from wheelgate.listing import ApiListing, ListedName
from wheelgate.plaintext import log_line
from wheelgate.redaction import masker
from wheelgate.report.json import loggable_json

_AUDIENCES = {
    "exported": "Exported API: a library needs a major release to break it",
    "public": "Public API, not exported: a library may not break it in a patch release, nor remove a module",
    "internal": "Left out of `__all__`: a break is a notice",
    "excluded": "Not guarded, nor is what lies under it",
}
_HOW_TO_CHANGE = (
    "`public.include` in the policy makes a name exported, even a private one that it spells out. "
    '`public.exclude` stops guarding it. Both take globs, as in `public: {exclude: ["pkg.internal"]}`.'
)


def render_listing_json(listings: Sequence[ApiListing]) -> str:
    return masker()(loggable_json({"wheels": msgspec.to_builtins(listings)}))


def render_listing_text(listings: Sequence[ApiListing]) -> str:
    lines = [*(line for listing in listings for line in _lines(listing)), _HOW_TO_CHANGE]
    return masker()("".join(log_line(line) + "\n" for line in lines))


def _lines(listing: ApiListing) -> Iterator[str]:
    yield from (f"{listing.name} {listing.version} ({listing.filename})", "")
    sections = {
        title: [_name_line(each) for each in listing.names if each.audience == audience]
        for audience, title in _AUDIENCES.items()
    }
    sections |= {"Commands": listing.commands, "Routes": listing.routes, "Entry points": listing.entry_points}
    sections |= {"Migration heads": listing.migration_heads, "Notes": listing.notes}
    for title, lines in sections.items():
        if lines:
            yield from (title, *(f"  {line}" for line in lines), "")


def _name_line(entry: ListedName) -> str:
    remarks = [entry.kind, entry.why]
    if entry.deprecated:
        remarks.append(f"deprecated, to be removed in {entry.promised}" if entry.promised else "deprecated")
    remarks += [f"`{name}` is deprecated" for name in entry.deprecated_parameters]
    return f"{entry.name}{entry.signature}  # {'; '.join(filter(None, remarks))}"
