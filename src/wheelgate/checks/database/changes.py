"""How the migrations of two wheels differ."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from wheelgate.checks.database.code_digest import code_digest
from wheelgate.checks.database.conflicts import Conflict, new_faults
from wheelgate.checks.database.description import Description, describe, describe_dangers, describe_edit
from wheelgate.checks.database.graph import Chain, Node
from wheelgate.checks.database.hazards import HazardJudge, Judged, needs_history
from wheelgate.checks.database.pairing import Pairing
from wheelgate.checks.database.reading import read_chain, redundant
from wheelgate.checks.database.rebuilds import with_rebuilds
from wheelgate.checks.database.row_edits import differs_only_in_rows
from wheelgate.checks.database.steps import Hazard, Reading, Step
from wheelgate.roles.migrations import dialect_of, script_names
from wheelgate.wheel.contents import MAX_SOURCE_BYTES, Contents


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
    is_rows_only: bool

    @property
    def difference(self) -> Description:
        return describe_edit(self.before, self.after)


class MigrationChanges:
    def __init__(self, old: Contents, new: Contents) -> None:
        self._old = old
        self._new = new
        self._pairing = Pairing(old, new)
        self._dialect = partial(dialect_of, new)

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
        applied = {node.path for node in new if node.replaces and not old_ids.isdisjoint(node.replaces)}
        idle = applied | redundant(chain)
        consults = any(needs_history(step) for each in readings.values() for step in each.steps)
        history = {node.path for node in forwards if node.path in shipped or node.path in applied}
        found = {node.path: with_rebuilds(readings[node.path].steps) for node in new}
        verdicts = {path: [list(map(Judged, found[path]))] if path in idle else [] for path in found}
        for dialect in sorted(set(map(self._dialect, found)) - {""}) or [""]:
            # A script without a dialect runs on every database.
            run = [path for path in found if path not in idle and self._dialect(path) in ("", dialect)]
            judge = HazardJudge(self._steps(chain, history - redundant(chain), dialect) if consults else ())
            release = judge.release((found[path], readings[path].is_exhaustive) for path in run)
            for path, judged in zip(run, release, strict=True):
                verdicts[path].append(judged)
        for node in new:
            judged = max(verdicts[node.path], key=lambda steps: sum(len(each.hazards) for each in steps))
            digest = code_digest(self._new, node.path) or self._new.digest(node.path).hex()
            yield Added(node, digest, readings[node.path], judged, node.path in reruns)

    def _steps(self, chain: Chain, paths: set[str], dialect: str) -> Iterable[Step]:
        wanted = {path for path in paths if not dialect or self._dialect(path) in ("", dialect)}
        readings = read_chain(self._new, chain, wanted)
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
                digest = code_digest(self._new, path) or ""
                was, now = before.get(earlier[path], Reading(())), after[path]
                is_rows_only = differs_only_in_rows((self._old, earlier[path], was), (self._new, path, now))
                found.append(Edited(path, digest, was, now, is_rows_only))
        return found

    def _was_edited(self, path: str) -> bool:
        """A file that cannot be parsed on either side is left to `not-analysed`."""
        old_path = self._pairing.earlier.get(path)
        if old_path is None or self._pairing.is_same_code(old_path, path):
            return False
        return None not in (code_digest(self._new, path), code_digest(self._old, old_path))

    @cached_property
    def removed(self) -> list[Node]:
        """A rollback script counts only if its migration stays."""
        gone = list(self._pairing.removed())
        names = script_names(self._old)
        whole = {names[n.path].pair for n in gone if n.path in names and not names[n.path].is_rollback}
        undoing = {path for path, name in names.items() if name.is_rollback and name.pair in whole}
        return [node for node in gone if node.path not in undoing]

    def readings(self) -> Iterator[tuple[Reading, bytes]]:
        """What each new or edited migration does, with its text."""
        both = {each.node.path: each.reading for each in self.added if not each.node.replaces}
        both |= {each.path: each.after for each in self.edited}
        for path, reading in both.items():
            yield reading, b"" if self._new.size(path) > MAX_SOURCE_BYTES else self._new.read(path)

    def conflicts(self) -> Iterator[tuple[str, list[Conflict]]]:
        """Each chain with new faults, by the path of the migration that most likely brought them."""
        for chain, earlier in self._pairing.chains:
            if faults := new_faults(chain, earlier):
                involved = [node.path for fault in faults for node in fault.nodes]
                yield next((path for path in involved if path not in self._old.shared), involved[0]), faults

    def unknown_links(self) -> Iterator[list[Node]]:
        """For each chain that changed, the migrations whose place in it cannot be worked out."""
        for chain, _ in self._pairing.chains:
            unknown = [node for node in chain.nodes if node.has_unknown_id or node.has_unknown_parent]
            if unknown and any(node.path not in self._old.shared for node in chain.nodes):
                yield unknown

    def _is_repeatable(self, path: str) -> bool:
        name = script_names(self._new).get(path)
        return name is not None and name.is_repeatable
