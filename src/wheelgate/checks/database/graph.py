"""Chains of migrations, whatever their tool, and what can be wrong with their shape."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from wheelgate.roles.migrations import Kind


class Node(Struct):
    """Other migrations are named by path."""

    path: str
    # What the database records once the migration has run.
    id: str
    parents: list[str] = []
    # It also runs after these, which have no bearing on heads.
    after: list[str] = []
    # The ids of parents that should be in the wheel and are not.
    missing: list[str] = []
    labels: tuple[str, ...] = ()
    # The ids of the migrations that it squashes.
    replaces: tuple[str, ...] = ()
    # A squash stands in for it.
    is_replaced: bool = False
    # They are computed, or the file cannot be parsed.
    has_unknown_id: bool = False
    has_unknown_parent: bool = False


class Chain(Struct):
    """The migrations that one tool applies to one database, or to one Django app, in the order it does."""

    kind: Kind
    nodes: list[Node]
    # A Django app's label.
    label: str = ""
    cyclic: list[Node] = []

    def heads(self) -> list[Node]:
        active = [node for node in self.nodes if not node.is_replaced]
        parents = {parent for node in active for parent in node.parents}
        return [node for node in active if node.path not in parents]

    def branches(self) -> dict[str, frozenset[str]]:
        """The labels of the branch that each migration is on, by path."""
        branch: dict[str, frozenset[str]] = {}
        for node in self.nodes:
            inherited = (label for parent in node.parents for label in branch.get(parent, ()))
            branch[node.path] = frozenset(node.labels or inherited)
        return branch

    def rivals(self, heads: Iterable[Node]) -> list[list[Node]]:
        """Heads that compete. Those on branches with labels of their own are meant to be separate."""
        branch = self.branches()
        groups: dict[frozenset[str], dict[str, Node]] = defaultdict(dict)
        for head in heads:
            groups[branch[head.path]].setdefault(head.id, head)
        return [list(group.values()) for group in groups.values() if len(group) > 1]

    def duplicates(self) -> dict[str, list[Node]]:
        by_id = defaultdict(list)
        for node in self.nodes:
            by_id[node.id].append(node)
        return {key: nodes for key, nodes in by_id.items() if len(nodes) > 1}


def natural(path: str) -> str:
    """A sort key under which `V2` comes before `V10`, and `V1__a` before `V1_1__a`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(24), re.sub(r"(?<=\d)[._](?=\d)", "~", path))


def arranged(nodes: Iterable[Node]) -> tuple[list[Node], set[str]]:
    """The nodes with parents first, and the paths of those that lie on a cycle."""
    by_path = {node.path: node for node in nodes}
    needs = {path: {*node.parents, *node.after} & by_path.keys() for path, node in by_path.items()}
    order = _sorted(needs)
    stuck = needs.keys() - set(order)
    # Peeling from the other end too leaves out what merely comes after a cycle.
    needed_by: dict[str, set[str]] = {path: set() for path in stuck}
    for path in stuck:
        for need in needs[path] & stuck:
            needed_by[need].add(path)
    cyclic = stuck - set(_sorted(needed_by))
    return [by_path[path] for path in (*order, *sorted(stuck))], cyclic


def _sorted(needs: Mapping[str, set[str]]) -> list[str]:
    """Kahn's algorithm, taking names in order. graphlib breaks ties arbitrarily and reports one cycle only."""
    waiting = {path: len(wanted) for path, wanted in needs.items()}
    unblocks = defaultdict(list)
    for path, wanted in needs.items():
        for need in wanted:
            unblocks[need].append(path)
    ready = sorted((natural(path), path) for path, number in waiting.items() if not number)
    order = []
    while ready:
        order.append(heapq.heappop(ready)[1])
        for path in unblocks[order[-1]]:
            waiting[path] -= 1
            if not waiting[path]:
                heapq.heappush(ready, (natural(path), path))
    return order
