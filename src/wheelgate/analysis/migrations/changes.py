"""How the migrations of two wheels differ."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from wheelgate.analysis.contents import Contents
from wheelgate.analysis.migrations.conflicts import Fault, new_faults
from wheelgate.analysis.migrations.description import Description, describe, describe_dangers, describe_edit
from wheelgate.analysis.migrations.discovery import script_names
from wheelgate.analysis.migrations.graph import Chain, Node
from wheelgate.analysis.migrations.hazards import Hazard, Judge, Judged, needs_history
from wheelgate.analysis.migrations.pairing import Pairing, digest_of
from wheelgate.analysis.migrations.reading import read_chain, redundant
from wheelgate.analysis.migrations.rebuilds import with_rebuilds
from wheelgate.analysis.migrations.steps import Reading, Step


class Added(NamedTuple):
    node: Node
    digest: str
    reading: Reading
    judged: list[Judged]
    # A repeatable script that shipped before, and will run again because it changed.
    is_rerun: bool = False

    @property
    def description(self) -> Description:
        return describe(self.node, self.judged, self.reading.reversible)

    @property
    def hazards(self) -> list[Hazard]:
        return [hazard for each in self.judged for hazard in each.hazards]

    @property
    def dangers(self) -> Description:
        return describe_dangers(self.hazards)


class Edited(NamedTuple):
    path: str
    digest: str
    before: Reading
    after: Reading

    @property
    def difference(self) -> Description:
        return describe_edit(self.before, self.after)


class MigrationChanges:
    def __init__(self, old: Contents, new: Contents) -> None:
        self._old = old
        self._new = new
        self._pairing = Pairing(old, new)

    @cached_property
    def added(self) -> list[Added]:
        """Chain by chain, in the order in which they run. A rollback script is no migration of its own."""
        return [each for chain, earlier in self._pairing.chains for each in self._added_to(chain, earlier)]

    def _added_to(self, chain: Chain, earlier: list[Chain]) -> Iterator[Added]:
        names, shipped = script_names(self._new), self._pairing.earlier
        forwards = [node for node in chain.nodes if not (node.path in names and names[node.path].is_rollback)]
        reruns = {
            node.path for node in forwards if self._is_repeatable(node.path) and self._was_edited(node.path)
        }
        new = [node for node in forwards if node.path not in shipped or node.path in reruns]
        readings = read_chain(self._new, chain, {node.path for node in new})
        # A database that has what a squash replaces never runs the squash.
        old_ids = {name for each in earlier for node in each.nodes for name in (node.id, *node.replaces)}
        idle = redundant(chain) | {node.path for node in new if not old_ids.isdisjoint(node.replaces)}
        judges: dict[str, Judge] = {}
        for node in new:
            reading = readings[node.path]
            found = with_rebuilds(reading.steps)
            dialect = self._dialect(node.path)
            if dialect not in judges:
                wanted = any(needs_history(step) for each in readings.values() for step in each.steps)
                judges[dialect] = Judge(self._history(chain, dialect) if wanted else ())
            skipped = node.path in idle and (node.replaces or node.id in old_ids)
            judged = list(map(Judged, found)) if skipped else judges[dialect].migration(found)
            digest = digest_of(self._new, node.path) or self._new.digest(node.path).hex()
            yield Added(node, digest, reading, judged, node.path in reruns)

    def _history(self, chain: Chain, dialect: str) -> Iterable[Step]:
        """The steps of the shipped migrations. A squash counts in the place of originals that are gone."""
        paths = {
            node.path
            for node in chain.nodes
            if (node.path in self._pairing.earlier or node.replaces)
            and self._dialect(node.path) in ("", dialect or self._dialect(node.path))
        }
        readings = read_chain(self._new, chain, paths - redundant(chain))
        return (step for reading in readings.values() for step in with_rebuilds(reading.steps))

    @cached_property
    def edited(self) -> list[Edited]:
        earlier, found = self._pairing.earlier, []
        for chain, old_chains in self._pairing.chains:
            paths = [
                n.path for n in chain.nodes if self._was_edited(n.path) and not self._is_repeatable(n.path)
            ]
            after = read_chain(self._new, chain, set(paths))
            before: dict[str, Reading] = {}
            for each in old_chains if paths else ():
                before |= read_chain(self._old, each, {earlier[path] for path in paths})
            for path in paths:
                digest = digest_of(self._new, path) or ""
                found.append(Edited(path, digest, before.get(earlier[path], Reading(())), after[path]))
        return found

    def _was_edited(self, path: str) -> bool:
        """A file that cannot be parsed on either side is left to `not-analysed`."""
        old_path = self._pairing.earlier.get(path)
        if old_path is None or self._pairing.is_same_code(old_path, path):
            return False
        return None not in (digest_of(self._new, path), digest_of(self._old, old_path))

    @cached_property
    def removed(self) -> list[Node]:
        """A rollback script counts only if its migration stays."""
        gone = list(self._pairing.removed())
        names = script_names(self._old)
        whole = {names[n.path].pair for n in gone if n.path in names and not names[n.path].is_rollback}
        return [
            n
            for n in gone
            if not (n.path in names and names[n.path].is_rollback and names[n.path].pair in whole)
        ]

    def conflicts(self) -> Iterator[tuple[str, list[Fault]]]:
        """Each chain with new faults, by the path of the migration that most likely brought them."""
        for chain, earlier in self._pairing.chains:
            if faults := list(new_faults(chain, earlier)):
                involved = [node.path for fault in faults for node in fault.nodes]
                yield next((path for path in involved if path not in self._old.shared), involved[0]), faults

    def _is_repeatable(self, path: str) -> bool:
        name = script_names(self._new).get(path)
        return name is not None and name.is_repeatable

    def _dialect(self, path: str) -> str:
        name = script_names(self._new).get(path)
        return name.dialect if name else ""
