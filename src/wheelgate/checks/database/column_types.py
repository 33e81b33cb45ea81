"""One spelling for column types, such as `varchar(50)`, and which changes between them lose nothing."""

from collections.abc import Iterable
from math import inf

from wheelgate.python.evaluator.values import HOLE

_SYNONYMS = {
    "integer": "int",
    "serial": "int",
    "smallinteger": "smallint",
    "smallserial": "smallint",
    "biginteger": "bigint",
    "bigserial": "bigint",
    "string": "varchar",
    "unicode": "varchar",
    "nvarchar": "varchar",
    "unicodetext": "text",
    "clob": "text",
    "numeric": "decimal",
    "real": "float",
    "double_precision": "double",
    "bool": "boolean",
    "datetime": "timestamp",
    "largebinary": "blob",
    "bytea": "blob",
    "pickletype": "blob",
}
# Each type holds every value of those before it.
_LADDERS = (
    ("tinyint", "smallint", "mediumint", "int", "bigint"),
    ("utinyint", "usmallint", "umediumint", "uint", "ubigint"),
    ("usmallint", "uint", "bigint"),
    ("usmallint", "int"),
    ("float", "double"),
    ("char", "varchar", "text", "mediumtext", "longtext"),
    ("binary", "varbinary", "blob", "mediumblob", "longblob"),
)
_TIMES = frozenset({"timestamp", "timestamptz", "time", "timetz", "interval"})
_SIZED = frozenset({"char", "varchar", "binary", "varbinary", "float", "double", *_TIMES})
_KNOWN = frozenset({"boolean", "date", "decimal", "enum", "json", "jsonb", "uuid", "inet", "array"}).union(
    _SIZED, *_LADDERS
)
# When a column becomes one of these, it has most often been widened.
_ROOMY = frozenset(
    {"bigint", "double", "decimal", "varchar", "text", "mediumtext", "longtext", "mediumblob", "longblob"}
)
_ROOMY_LENGTH = 64


def spelled(name: str, sizes: Iterable[object] = ()) -> str:
    name = _SYNONYMS.get(name.lower(), name.lower())
    listed = ",".join(map(str, sizes))
    # MySQL's `int(11)` is a display width.
    return f"{name}({listed})" if listed and not name.endswith("int") else name


def is_known(name: str) -> bool:
    return spelled(name) in _KNOWN


def holds_every_value(old: str, new: str, is_mysql: bool = False) -> bool | None:
    """Whether `new` is `old` or a plain widening of it. None if there is no telling."""
    (old_name, old_sizes), (new_name, new_sizes) = _split(old), _split(new)
    if old == new and HOLE not in new:
        return True
    if HOLE in old + new or new_name not in _KNOWN:
        return None
    if old_name not in _KNOWN:
        return None if old or _is_roomy(new_name, new_sizes) else False
    if old_name == new_name == "enum":
        return set(old_sizes) <= set(new_sizes) if old_sizes and new_sizes else None
    if old == "text" and new in ("varchar", "varchar(max)"):
        return True
    if not _is_same_or_above(old_name, new_name):
        return False
    if new_name == "decimal":
        return _holds_digits(old_sizes, new_sizes)
    if new_name == "array":
        return holds_every_value(",".join(old_sizes), ",".join(new_sizes))
    if new_name not in _SIZED:
        return True
    return _holds_size(_size(old_name, old_sizes, is_mysql), _size(new_name, new_sizes, is_mysql))


def _is_roomy(name: str, sizes: list[str]) -> bool:
    is_short = name == "varchar" and sizes and sizes[0].isdecimal() and float(sizes[0]) < _ROOMY_LENGTH
    return name in _ROOMY and not is_short


def _is_same_or_above(old: str, new: str) -> bool:
    return old == new or any(old in ladder and new in ladder[ladder.index(old) :] for ladder in _LADDERS)


def _size(name: str, sizes: list[str], is_mysql: bool) -> tuple[float, float]:
    """The least and the most that a length or precision may be, where the database chooses it."""
    if name in ("float", "double"):
        if len(sizes) == 1 and sizes[0].isdecimal():  # Floats come in two sizes, whatever is asked for.
            return (24, 24) if float(sizes[0]) <= 24 else (53, 53)
        return (53, 53) if name == "double" and not sizes else (24, 53)
    if sizes and sizes != ["max"]:
        return (float(sizes[0]),) * 2 if sizes[0].isdecimal() else (0, inf)
    if name in _TIMES:
        return (0, 0) if is_mysql else (6, 6)
    return (1, 1) if name in ("char", "binary") else (inf, inf)


def _holds_size(old: tuple[float, float], new: tuple[float, float]) -> bool | None:
    return True if new[0] >= old[1] else False if new[1] < old[0] else None


def _holds_digits(old: list[str], new: list[str]) -> bool | None:
    if not new or not old:
        return not new
    if not all(size.isdecimal() for size in (*old, *new)):
        return None
    old_digits, old_scale, *_ = map(float, [*old, "0"])
    new_digits, new_scale, *_ = map(float, [*new, "0"])
    return new_scale >= old_scale and new_digits - new_scale >= old_digits - old_scale


def _split(spelling: str) -> tuple[str, list[str]]:
    name, _, sizes = spelling.partition("(")
    return name, sizes[:-1].split(",") if sizes else []
