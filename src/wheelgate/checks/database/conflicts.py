"""What is newly wrong with the shape of a chain."""

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

from wheelgate.checks.database.graph import Chain, Node
from wheelgate.plaintext import some_of


class Conflict(NamedTuple):
    words: str
    nodes: list[Node]
    certain: bool = True
    # What stays the same as the chain grows, where the words do not.
    cause: str = ""


def new_faults(chain: Chain, earlier: list[Chain]) -> list[Conflict]:
    """`earlier` holds the baseline's chains that this one carries on."""
    faults = list(_duplicates(chain, earlier))
    was_cyclic = {node.id for each in earlier for node in each.cyclic}
    if any(node.id not in was_cyclic for node in chain.cyclic):
        faults.append(Conflict(f"a cycle through {_ids(chain.cyclic)}", chain.cyclic))
    faults += _missing_parents(chain, earlier)
    # Where a link is broken or doubled, a stray head is only its symptom.
    if chain.kind in ("alembic", "django") and not any(f.certain for f in faults):
        faults += _heads(chain, earlier)
    return faults


def _duplicates(chain: Chain, earlier: list[Chain]) -> Iterator[Conflict]:
    known = {key: len(nodes) for each in earlier for key, nodes in each.duplicates().items()}
    for key, nodes in chain.duplicates().items():
        if len(nodes) > known.get(key, 1):
            files = some_of([f"`{node.path.rpartition('/')[2]}`" for node in nodes])
            shared = f"version `{key.split()[0]}`" if chain.kind == "sql" else f"id `{key}`"
            yield Conflict(f"a duplicate {shared}, in {files}", nodes)


def _missing_parents(chain: Chain, earlier: list[Chain]) -> Iterator[Conflict]:
    known = {name for each in earlier for node in each.nodes for name in node.missing}
    shipped = {node.id for each in earlier for node in each.nodes}
    missing = {name for node in chain.nodes for name in node.missing}
    # Each revision whose id is not known may be one of them.
    unknown_ids = sum(node.has_unknown_id for node in chain.nodes)
    branches = chain.branches()
    for node in chain.nodes if len(missing) > unknown_ids else ():
        for name in (name for name in node.missing if name not in known):
            # A labelled branch is how a plugin hangs its revisions on those of its host.
            may_be_foreign = bool(branches[node.path]) and name not in shipped
            is_sure = not may_be_foreign and len(missing - known) > unknown_ids
            yield Conflict(f"a missing parent: `{node.id}` needs `{name}`", [node], is_sure)


def _heads(chain: Chain, earlier: list[Chain]) -> Iterator[Conflict]:
    shipped = {node.id: node for each in earlier for node in each.nodes}
    joined = max(len(earlier) - 1, 0)
    at_least = joined + sum(_surplus(each, _certain_heads(each, shipped)) for each in earlier)
    at_most = joined + sum(_surplus(each, each.heads()) for each in earlier)
    certain = _certain_heads(chain, shipped)
    if _surplus(chain, certain) > at_least:
        heads = [head for rivals in chain.rivals(certain) for head in rivals]
        had = f" where the baseline had {'at least ' * (at_least < at_most)}{at_least + 1}" if earlier else ""
        words = f"{'at least ' * (len(certain) < len(chain.heads()))}{len(heads)} heads ({_ids(heads)}){had}"
        yield Conflict(words, heads, _surplus(chain, chain.heads()) > at_most, repr(_forks(chain)))


def _surplus(chain: Chain, heads: list[Node]) -> int:
    return sum(len(rivals) - 1 for rivals in chain.rivals(heads))


def _certain_heads(chain: Chain, shipped: dict[str, Node]) -> list[Node]:
    """Those that no unknown link can lead to. It leads to no descendant, and a shipped one to nothing new."""
    bits = {
        node.path: 1 << n for n, node in enumerate(each for each in chain.nodes if each.has_unknown_parent)
    }
    new = sum(
        bits.get(node.path, 0)
        for node in chain.nodes
        if not (node.id in shipped and shipped[node.id].has_unknown_parent)
    )
    above: dict[str, int] = {}
    for node in chain.nodes:
        above[node.path] = reduce(or_, (above.get(each, 0) for each in node.parents), bits.get(node.path, 0))
    every, has_missing = sum(bits.values()), any(node.missing for node in chain.nodes)
    return [
        head
        for head in chain.heads()
        if not (every if head.id in shipped else new) & ~above[head.path]
        and not (head.has_unknown_id and has_missing)
    ]


def _forks(chain: Chain) -> list[str]:
    """The migrations that start a branch."""
    starts = [(node.id, parent) for node in chain.nodes for parent in node.parents or [""]]
    children = Counter(parent for _, parent in starts)
    return sorted({name for name, parent in starts if children[parent] > 1})


def _ids(nodes: list[Node]) -> str:
    return some_of(sorted(f"`{node.id}`" for node in nodes), 6)
