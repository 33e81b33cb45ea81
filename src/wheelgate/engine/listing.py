"""`wheelgate api`: asks each subject what it would guard in a wheel."""

from collections.abc import Sequence

from msgspec.structs import replace

from wheelgate.checks.api.listing import listed_names
from wheelgate.checks.database.chains import chains_of
from wheelgate.checks.interfaces.listing import listed_commands, listed_routes, unread_parts
from wheelgate.listing import ListedName, Listing
from wheelgate.plaintext import some_of
from wheelgate.python.index.index import index_of
from wheelgate.roles.examples import example_packages
from wheelgate.roles.visibility import policy_on
from wheelgate.settings import PublicSettings, Settings
from wheelgate.sources.resolver import SourceOptions, SourceResolver
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.contents import Contents, FactCache
from wheelgate.wheel.entry_points import entry_points_of
from wheelgate.wheel.modules import parents_of


def list_guarded(sources: Sequence[str], settings: Settings, options: SourceOptions) -> list[Listing]:
    with SourceResolver(options, settings.profile) as resolver:
        return [_listing(found.wheel, settings) for found in resolver.one_of_each(sources)]


def _listing(wheel: Wheel, settings: Settings) -> Listing:
    contents = Contents(wheel, settings, FactCache())
    wheel.hash_all(contents.paths)
    summaries = index_of(contents).files.summaries
    notes = [f"`{name}` is taken for an example." for name in sorted(example_packages(contents))]
    if unread := [f"`{path}`" for path, summary in summaries.items() if summary.error]:
        notes.append(f"The names in {some_of(unread)} are missing, since that could not be read.")
    names = listed_names(index_of(contents))
    # Only Alembic and Django name a migration's parents. Other tools run a folder in order.
    chains = [each for each in chains_of(contents) if each.nodes]
    heads = (it.heads() if it.kind in ("alembic", "django") else it.nodes[-1:] for it in chains)
    return Listing(
        name=contents.metadata.name,
        version=contents.metadata.version,
        filename=wheel.filename,
        names=sorted([*names, *_excluded(contents)], key=lambda each: each.name),
        commands=listed_commands(contents),
        routes=listed_routes(contents),
        entry_points=sorted(
            f"{each.group}: {each.name} = {each.target or each.path}"
            for each in entry_points_of(contents) or ()
        ),
        migration_heads=sorted(node.path for nodes in heads for node in nodes),
        notes=[*notes, *unread_parts(contents)],
    )


def _excluded(contents: Contents) -> list[ListedName]:
    """The topmost of the names that only `public.exclude` keeps out."""
    public = contents.settings.public
    if not public.exclude:
        return []
    settings = replace(contents.settings, public=PublicSettings(include=public.include))
    everything = listed_names(index_of(Contents(contents.wheel, settings, contents.cache)))
    gone = {each.name: each for each in everything if policy_on(contents, each.name) is False}
    return [
        ListedName(name=name, kind=each.kind, audience="excluded", why="under `public.exclude`")
        for name, each in gone.items()
        if gone.keys().isdisjoint(parents_of(name))
    ]
