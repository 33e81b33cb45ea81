"""Validates a policy document against the schema. Other spellings are accepted, and unknown keys are not."""

import difflib
import json
import math
from collections.abc import Callable, Iterable
from typing import NoReturn

from msgspec import inspect
from packaging.utils import canonicalize_name

from wheelgate.dates import parse_moment
from wheelgate.errors import PolicyError
from wheelgate.globs import matches
from wheelgate.plaintext import shorten
from wheelgate.policy.document import PolicyTable, PolicyValue
from wheelgate.policy.schema import Policy, Waiver
from wheelgate.rules.registry import all_rules
from wheelgate.settings import Section, Watch

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SYNONYMS = {"false": "off", "no": "off", "warn": "warning", "warnings": "warning", "errors": "error"}


class _WaiverFile(Section, frozen=True):
    waivers: tuple[Waiver, ...] = ()


def conform(document: PolicyValue, name: str) -> Policy:
    policy = _PolicyReader(name).read(document, inspect.type_info(Policy), "")
    assert isinstance(policy, Policy)
    return policy


def conform_waivers(document: PolicyValue, name: str) -> tuple[Waiver, ...]:
    """A waiver file holds one waiver, a list of them, or a pasted `waivers` key. It can set nothing else."""
    if _has_waivers_key(document):
        own = _PolicyReader(name).read(document, inspect.type_info(_WaiverFile), "")
        assert isinstance(own, _WaiverFile)
        return own.waivers
    waivers = _PolicyReader(name).read(document, inspect.type_info(tuple[Waiver, ...]), "waivers")
    assert isinstance(waivers, tuple)
    return waivers


def _has_waivers_key(document: PolicyValue) -> bool:
    pairs = document.data.pairs if isinstance(document.data, PolicyTable) else []
    return any(keyword(str(key.data)) == "waivers" for key, _ in pairs)


def nearest(word: str, valid: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    names = list(valid)
    close = difflib.get_close_matches(word, names, n=1, cutoff=0.5)
    return f"did you mean `{close[0]}`?" if close else f"expected one of: {', '.join(names)}"


def keyword(text: str) -> str:
    return "-".join(text.lower().replace("_", " ").split())


# The keys of any other mapping are project names.
_KEYS: dict[str, Callable[[str], str]] = {"rules": keyword, "probe.django.settings": str.upper}


class _PolicyReader:
    """`at` is the dotted key being read, for messages."""

    def __init__(self, name: str) -> None:
        self._name = name

    def read(self, value: PolicyValue, kind: inspect.Type, at: str) -> object:
        match kind:
            case inspect.AnyType():
                return self._as_written(value, at)
            case inspect.StructType():
                return self._struct(value, kind, at)
            case inspect.DictType():
                return self._mapping(value, kind, at)
            case inspect.VarTupleType():
                items = value.data if isinstance(value.data, list) else [value]
                return tuple(self.read(item, kind.item_type, at) for item in items if item.data is not None)
            case inspect.UnionType():
                is_table, tables = isinstance(value.data, PolicyTable), inspect.DictType | inspect.StructType
                fitting = (each for each in kind.types if isinstance(each, tables) == is_table)
                return self.read(value, next(fitting, kind.types[0]), at)
        if not isinstance(value.data, str):
            self._refuse(value, f"`{at}` takes one value")
        try:
            return _scalar(value.data.strip(), kind)
        except ValueError as error:
            self._refuse(value, f"`{at}`: {error}")

    def _as_written(self, value: PolicyValue, at: str) -> object:
        """No schema says what it is, so quotes tell text from a number or a truth value."""
        if isinstance(value.data, list):
            return [self._as_written(item, at) for item in value.data]
        if isinstance(value.data, PolicyTable):
            return {key: self._as_written(item, at) for key, (_, item) in self._pairs(value, at, str).items()}
        if value.data is None or value.is_quoted:
            return value.data
        try:
            return json.loads(value.data)
        except ValueError:
            return _BOOLEANS.get(value.data.lower(), value.data)

    def _struct(self, value: PolicyValue, kind: inspect.StructType, at: str) -> object:
        fields = {field.encode_name: field for field in kind.fields}
        given = {}
        for key, (written, item) in self._pairs(value, at, keyword).items():
            path = f"{at}.{key}" if at else key
            if key not in fields:
                inside = f" in `{at}`" if at else ""
                self._refuse(written, f"unknown key `{written.data}`{inside}; {nearest(key, fields)}")
            # An empty value leaves the default, but `[]` is a value.
            if item.data is not None and item.data != "":
                given[fields[key].name] = self.read(item, fields[key].type, path)
        for field in kind.fields:
            if field.required and not given.get(field.name):
                self._refuse(value, f"each of `{at}` needs a `{field.encode_name}`")
        if kind.cls is Waiver:
            given["rule"] = self._rule(value, keyword(str(given["rule"])), glob=True)
            if "subject" not in given and "fingerprint" not in given:
                self._refuse(value, 'each of `waivers` needs a `subject`; "*" is every one')
        made = kind.cls(**given)
        return self._watch(value, made) if isinstance(made, Watch) else made

    def _watch(self, value: PolicyValue, watch: Watch) -> Watch:
        if not (watch.constant or watch.paths or watch.rules):
            self._refuse(value, "each of `watch` needs a `constant` or `paths`, or else `rules`")
        if watch.rules and not watch.bump:
            self._refuse(value, "`rules` in `watch` needs the constant to `bump` when they fire")
        known = [each for each in all_rules() if each != "bump-missing"]
        for rule in (each for each in watch.rules if each not in known):
            self._refuse(value, f"`watch` cannot follow the rule `{rule}`; {nearest(rule, known)}")
        return watch

    def _mapping(self, value: PolicyValue, kind: inspect.DictType, at: str) -> dict[str, object]:
        return {
            self._rule(written, key) if at == "rules" else key: self.read(
                item, kind.value_type, f"{at}.{key}"
            )
            for key, (written, item) in self._pairs(value, at, _KEYS.get(at, canonicalize_name)).items()
        }

    def _pairs(
        self, value: PolicyValue, at: str, normalise: Callable[[str], str]
    ) -> dict[str, tuple[PolicyValue, PolicyValue]]:
        if value.data is None or value.data == []:
            return {}
        if not isinstance(value.data, PolicyTable):
            self._refuse(
                value, f"{f'`{at}`' if at else 'a policy'} takes keys with values, as in `key: value`"
            )
        pairs: dict[str, tuple[PolicyValue, PolicyValue]] = {}
        for written, item in value.data.pairs:
            if not isinstance(written.data, str):
                self._refuse(written, "a key must be a name")
            if (key := normalise(written.data)) in pairs:
                first = f" (first on line {pairs[key][0].line})" if written.line else ""
                self._refuse(written, f"the key `{written.data}` is repeated{first}; merge the two")
            pairs[key] = (written, item)
        for defaults in value.data.defaults:
            pairs = self._pairs(defaults, at, normalise) | pairs
        return pairs

    def _rule(self, value: PolicyValue, rule: str, *, glob: bool = False) -> str:
        if rule not in all_rules() and not (glob and any(matches(known, rule) for known in all_rules())):
            if isinstance(value.data, PolicyTable):
                value = self._pairs(value, "", keyword)["rule"][1]
            self._refuse(value, f"unknown rule `{value.data}`; {nearest(rule, all_rules())}")
        return rule

    def _refuse(self, value: PolicyValue, cause: str) -> NoReturn:
        where = f"{self._name}, line {value.line}" if value.line else self._name
        raise PolicyError(f"{where}: {shorten(cause, 800)}")


def _scalar(text: str, kind: inspect.Type) -> object:
    word = keyword(text)
    match kind:
        case inspect.LiteralType():
            if (choice := word if word in kind.values else _SYNONYMS.get(word)) not in kind.values:
                raise ValueError(f"unknown value `{text}`; {nearest(word, map(str, kind.values))}")
            return choice
        case inspect.BoolType():
            if word not in _BOOLEANS:
                raise ValueError(f"`{text}` is neither true nor false")
            return _BOOLEANS[word]
        case inspect.DateType():
            return parse_moment(text).date()
        case inspect.FloatType():
            return _number(text)
    return text


def _number(text: str) -> float:
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError(f"`{text}` is not a number such as 25 or 1.5")
    return number
