"""`wheelgate api`: asks each subject what it would guard in a wheel."""

from collections.abc import Sequence

from wheelgate.checks.api.listing import listed_names
from wheelgate.checks.database.chains import chains_of
from wheelgate.checks.interfaces.listing import listed_commands, listed_routes, unread_parts
from wheelgate.listing import ApiListing
from wheelgate.plaintext import some_of
from wheelgate.python.index.index import index_of
from wheelgate.roles.examples import example_packages
from wheelgate.settings import Settings
from wheelgate.sources.options import SourceOptions
from wheelgate.sources.resolver import SourceResolver
from wheelgate.wheel.archive import Wheel
from wheelgate.wheel.contents import Contents, FactCache
from wheelgate.wheel.entry_points import entry_points_of


def list_guarded(sources: Sequence[str], settings: Settings, options: SourceOptions) -> list[ApiListing]:
    with SourceResolver(options, settings.profile) as resolver:
        return [_listing(found.wheel, settings) for found in resolver.one_of_each(sources)]


def _listing(wheel: Wheel, settings: Settings) -> ApiListing:
    contents = Contents(wheel, settings, FactCache())
    wheel.hash_all(contents.paths)
    summaries = index_of(contents).files.summaries
    notes = [f"`{name}` is taken for an example." for name in sorted(example_packages(contents))]
    if unread := [f"`{path}`" for path, summary in summaries.items() if summary.error]:
        notes.append(f"The names in {some_of(unread)} are missing, since that could not be read.")
    # Only Alembic and Django name a migration's parents. Other tools run a folder in order.
    chains = [each for each in chains_of(contents) if each.nodes]
    heads = (it.heads() if it.kind in ("alembic", "django") else it.nodes[-1:] for it in chains)
    return ApiListing(
        name=contents.metadata.name,
        version=contents.metadata.version,
        filename=wheel.filename,
        names=listed_names(index_of(contents)),
        commands=listed_commands(contents),
        routes=listed_routes(contents),
        entry_points=sorted(
            f"{each.group}: {each.name} = {each.target or each.path}" for each in entry_points_of(contents)
        ),
        migration_heads=sorted(node.path for nodes in heads for node in nodes),
        notes=[*notes, *unread_parts(contents)],
    )
