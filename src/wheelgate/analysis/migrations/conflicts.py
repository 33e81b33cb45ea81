"""What is newly wrong with the shape of a chain."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from wheelgate.analysis.migrations.graph import Chain, Node
from wheelgate.plaintext import some_of


class Fault(NamedTuple):
    words: str
    nodes: list[Node]
    certain: bool = True
    # What stays the same as the chain grows, where the words do not.
    cause: str = ""


def new_faults(chain: Chain, earlier: list[Chain]) -> list[Fault]:
    """`earlier` holds the baseline's chains that this one carries on."""
    faults = list(_duplicates(chain, earlier))
    was_cyclic = {node.id for each in earlier for node in each.cyclic}
    if any(node.id not in was_cyclic for node in chain.cyclic):
        faults.append(Fault(f"a cycle through {_ids(chain.cyclic)}", chain.cyclic))
    # An Alembic parent that seems to be missing may be the revision whose id is not known.
    if chain.kind == "django" or not chain.is_opaque:
        faults += _missing_parents(chain, earlier)
    # Where a link is broken or doubled, a stray head is only its symptom.
    if chain.kind in ("alembic", "django") and not chain.is_opaque and not any(f.certain for f in faults):
        faults += _heads(chain, earlier)
    return faults


def _duplicates(chain: Chain, earlier: list[Chain]) -> Iterator[Fault]:
    known = {key: len(nodes) for each in earlier for key, nodes in each.duplicates().items()}
    for key, nodes in chain.duplicates().items():
        if len(nodes) > known.get(key, 1):
            files = some_of([f"`{node.path.rpartition('/')[2]}`" for node in nodes])
            shared = f"version `{key.split()[0]}`" if chain.kind == "sql" else f"id `{key}`"
            yield Fault(f"a duplicate {shared}, in {files}", nodes)


def _missing_parents(chain: Chain, earlier: list[Chain]) -> Iterator[Fault]:
    known = {name for each in earlier for node in each.nodes for name in node.missing}
    shipped = {node.id for each in earlier for node in each.nodes}
    for node in chain.nodes:
        for name in node.missing:
            # A labelled branch is how a plugin hangs its revisions on those of its host.
            may_be_foreign = bool(node.labels) and name not in shipped
            if name not in known:
                yield Fault(f"a missing parent: `{node.id}` needs `{name}`", [node], not may_be_foreign)


def _heads(chain: Chain, earlier: list[Chain]) -> Iterator[Fault]:
    def surplus(each: Chain) -> int:
        return sum(len(rivals) - 1 for rivals in each.rival_heads())

    allowed = sum(map(surplus, earlier)) + max(len(earlier) - 1, 0)
    if surplus(chain) > allowed:
        heads = [head for rivals in chain.rival_heads() for head in rivals]
        had = f" where the baseline had {allowed + 1}" if earlier else ""
        certain = not any(each.is_opaque for each in earlier)
        yield Fault(f"{len(heads)} heads ({_ids(heads)}){had}", heads, certain, repr(_forks(chain)))


def _forks(chain: Chain) -> list[str]:
    """The migrations that start a branch."""
    starts = [(node.id, parent) for node in chain.nodes for parent in node.parents or [""]]
    children = Counter(parent for _, parent in starts)
    return sorted({name for name, parent in starts if children[parent] > 1})


def _ids(nodes: list[Node]) -> str:
    return some_of(sorted(f"`{node.id}`" for node in nodes), 6)
