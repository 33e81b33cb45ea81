"""Look-ups in a lazy table. One is asked about each of its names, so it is gone through only once."""

from wheelgate.python.evaluator.values import Value, is_certain

_Rows = list[tuple[Value, Value]]


class Tables:
    """Each answer is None unless the table is wholly known. An empty one is there to be filled from elsewhere."""

    def __init__(self) -> None:
        # By identity and length. The table is kept so that its identity is not reused.
        self._items: dict[tuple[int, int], tuple[Value, frozenset[Value] | None]] = {}
        self._rows: dict[tuple[int, int], tuple[Value, dict[Value, _Rows] | None]] = {}

    def holds(self, table: Value, item: Value) -> bool | None:
        items = self._items_of(table)
        return item in items if items and is_certain(item) else None

    def rows_holding(self, table: Value, item: Value) -> _Rows | None:
        """Of a dict whose values are lists of names."""
        if not (isinstance(table, dict) and is_certain(item)):
            return None
        if (key := (id(table), len(table))) not in self._rows:
            by_item: dict[Value, _Rows] = {}
            for row in table.items():
                for name in self._items_of(row[1]) or ():
                    by_item.setdefault(name, []).append(row)
            self._rows[key] = table, by_item if all(map(self._items_of, table.values())) else None
        return known.get(item, []) if (known := self._rows[key][1]) else None

    def _items_of(self, table: Value) -> frozenset[Value] | None:
        if not isinstance(table, list | tuple | dict):
            return None
        if (key := (id(table), len(table))) not in self._items:
            self._items[key] = table, frozenset(table) if all(map(is_certain, table)) else None
        return self._items[key][1]
