"""A large wheel that stays on its server, from which only the members that are needed are fetched."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO, cast

from wheelgate.errors import BadWheelError
from wheelgate.net.ranges import RangeFile
from wheelgate.net.remote import RemoteFile
from wheelgate.wheel.archive import METADATA, RECORD, WHEEL, Wheel
from wheelgate.wheel.entry_points import ENTRY_POINTS
from wheelgate.wheel.record import record_of
from wheelgate.wheel.zip import sha256_of


class RangedWheel(Wheel):
    """Its digest cannot be checked, so each member is checked against RECORD. A mismatch downloads it."""

    def __init__(self, remote: RemoteFile, file: RangeFile) -> None:
        self._file = file
        self._checked = {RECORD}
        super().__init__(remote.filename, cast("BinaryIO", file), remote.sha256 or "")
        self.prefetch([METADATA, RECORD, WHEEL, ENTRY_POINTS])

    @property
    def is_partial(self) -> bool:  # type: ignore[override]
        return not self._file.is_whole

    def prefetch(self, paths: Iterable[str]) -> None:
        self._file.fetch(self._zip.span(self.members[path]) for path in paths if path in self.members)

    def chunks(self, path: str) -> Iterator[bytes]:
        self.prefetch([path])
        if path not in self._checked and not self._matches_record(path):
            self._file.fetch_all()
        self._checked.add(path)
        return super().chunks(path)

    def hash_all(self, paths: Iterable[str]) -> None:
        self._file.fetch_all()
        super().hash_all(paths)

    def whole_sha256(self) -> str:
        self._file.fetch_all()
        return self._zip.sha256()

    def _matches_record(self, path: str) -> bool:
        if self._file.is_whole:
            return True
        row = (record_of(self) or {}).get(path)
        try:
            return row is not None and row.vouches_for(sha256_of(super().chunks(path)))
        except BadWheelError:
            return False
