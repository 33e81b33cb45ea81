"""Matches the chains and migrations of two wheels, through renamed files and moved folders."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from posixpath import dirname

from wheelgate.checks.database.chains import chains_of
from wheelgate.checks.database.code_digest import code_digest, is_same_code
from wheelgate.checks.database.graph import Chain, Node
from wheelgate.python.index.index import index_of
from wheelgate.roles.migrations import migration_kinds
from wheelgate.wheel.contents import Contents

# An id this long is a hash or a timestamp, which no two chains share by chance.
_DISTINCTIVE_LENGTH = 8


class Pairing:
    def __init__(self, old: Contents, new: Contents) -> None:
        self._old = old
        self._new = new
        self._old_chains = chains_of(old)
        self._by_path = {node.path: chain for chain in self._old_chains for node in chain.nodes}

    @cached_property
    def chains(self) -> list[tuple[Chain, list[Chain]]]:
        """Each chain of the candidate, with the baseline's chains that it carries on."""
        by_folder = {(chain.kind, dirname(path)): chain for path, chain in self._by_path.items()}
        pairs = []
        for chain in chains_of(self._new, migration_kinds(self._old)):
            found = (
                self._by_path.get(n.path) or by_folder.get((chain.kind, dirname(n.path))) for n in chain.nodes
            )
            pairs.append((chain, list({id(each): each for each in found if each}.values())))
        kept = {id(each) for _, earlier in pairs for each in earlier}
        left = [chain for chain in self._old_chains if id(chain) not in kept]
        for chain, earlier in pairs:
            moved = next((each for each in left if not earlier and self._has_moved(each, chain)), None)
            if moved:
                earlier.append(moved)
                left = [each for each in left if each is not moved]
        return pairs

    def _has_moved(self, old: Chain, new: Chain) -> bool:
        if old.kind != new.kind or old.label != new.label:
            return False
        by_id = {node.id: node for node in new.nodes}
        common = [(node, by_id[node.id]) for node in old.nodes if node.id in by_id]
        if old.kind == "django" or (
            old.kind == "alembic" and any(len(n.id) >= _DISTINCTIVE_LENGTH for n, _ in common)
        ):
            return bool(common)
        return any(self.is_same_code(before.path, after.path) for before, after in common)

    @cached_property
    def earlier(self) -> dict[str, str]:
        """For each shipped migration in the candidate, its path in the baseline."""
        found: dict[str, str] = {}
        for chain, old_chains in self.chains:
            paths = (node.path for node in chain.nodes)
            found |= {path: path for path in paths if path in self._by_path or path in self._old.shared}
            gone = {node.id: node for each in old_chains for node in each.nodes if node.path not in self._new}
            found |= dict(self._renamed(chain, gone))
        return found

    def _renamed(self, chain: Chain, gone: dict[str, Node]) -> Iterator[tuple[str, str]]:
        """Two SQL files with one number are one migration only if they have one name or the same code."""
        uses = Counter(node.id for node in chain.nodes)
        for node in chain.nodes:
            if node.path in self._old or (before := gone.get(node.id)) is None:
                continue
            same_name = before.path.rpartition("/")[2] == node.path.rpartition("/")[2]
            by_id = chain.kind != "sql" and uses[node.id] == 1
            if by_id or same_name or self.is_same_code(before.path, node.path):
                yield node.path, gone.pop(node.id).path

    def removed(self) -> Iterator[Node]:
        kept = set(self.earlier.values())
        heirs = {id(each): chain for chain, earlier in self.chains for each in earlier}
        for chain in self._old_chains:
            heir = heirs.get(id(chain), Chain(chain.kind, []))
            squashed = {name for node in heir.nodes for name in node.replaces}
            squashed |= {name for node in chain.nodes if node.path in kept for name in node.replaces}
            # A file that cannot be parsed may be any of them under a new name, or a squash.
            unplaced = [
                node.path for node in heir.nodes if node.has_unknown_parent and node.path not in self._old
            ]
            if any(
                path in self._new.unreadable or index_of(self._new).summary(path).error for path in unplaced
            ):
                continue
            for node in chain.nodes:
                if not (node.path in self._new or node.path in kept or node.id in squashed):
                    yield node

    def is_same_code(self, old_path: str, new_path: str) -> bool:
        if self._old.digest(old_path) == self._new.digest(new_path):
            return True
        if old_path.endswith(".py") and new_path.endswith(".py"):
            return is_same_code(self._old, old_path, self._new, new_path)
        before = code_digest(self._old, old_path)
        return before is not None and before == code_digest(self._new, new_path)
