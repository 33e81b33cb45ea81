"""Walks of a directed graph. None recurses, since a chain of modules may be thousands long."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reachable(starts: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]) -> Iterator[Node]:
    """`starts` and all that they lead to, each once, the nearest first."""
    pending = list(dict.fromkeys(starts))
    seen = set(pending)
    for node in pending:
        yield node
        for neighbour in neighbours(node):
            if neighbour not in seen:
                seen.add(neighbour)
                pending.append(neighbour)


def strongly_connected(edges: Mapping[str, list[str]]) -> Iterator[set[str]]:
    """The groups whose nodes all lead to each other, by Kosaraju's algorithm."""
    finished: list[str] = []
    unplaced: set[str] = set()
    stack = [("", iter(edges))]
    while stack:
        if (further := next((node for node in stack[-1][1] if node not in unplaced), None)) is None:
            finished.append(stack.pop()[0])
        else:
            unplaced.add(further)
            stack.append((further, iter(edges[further])))
    backward: dict[str, set[str]] = {node: set() for node in edges}
    for node, targets in edges.items():
        for target in targets:
            backward[target].add(node)
    for start in filter(unplaced.__contains__, reversed(finished)):
        group = set(reachable([start], lambda node: filter(unplaced.__contains__, backward[node])))
        unplaced.difference_update(group)
        yield group


def method_resolution_order(head: Node, bases: list[list[Node]]) -> list[Node]:
    """Python's C3 order for a class, given that of each base. Where Python would refuse, the first base wins."""
    if len(bases) < 2:
        return [head, *(bases[0] if bases else ())]
    order, lines = [head], [*bases, [line[0] for line in bases]]
    while lines := [line for line in lines if line]:
        waiting = {node for line in lines for node in line[1:]}
        order.append(chosen := next((line[0] for line in lines if line[0] not in waiting), lines[0][0]))
        lines = [[node for node in line if node != chosen] for line in lines]
    return order
