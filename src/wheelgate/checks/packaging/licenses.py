"""Which licences a wheel declares, in a form where two spellings of one licence agree."""

import re
from typing import NamedTuple

from wheelgate.roles.file_kinds import is_note
from wheelgate.roles.vendored import is_vendored
from wheelgate.wheel.archive import DATA, DIST_INFO
from wheelgate.wheel.contents import Contents

_OTHER = "other"
# Each family's names, as SPDX, classifiers and authors write them. Of two that start together, the first wins.
_FAMILIES = {
    "AGPL": r"(?:gnu )?(?:agpl|affero(?: general public licen[cs]e| gpl)?)",
    "LGPL": r"(?:gnu )?(?:lgpl|(?:library or )?(?:lesser|library) (?:general public licen[cs]e|gpl))",
    "GPL": r"(?:gnu )?(?:gpl|general public licen[cs]e)",
    "Apache": r"apache|asl|apl",
    "MIT": r"mit|expat|x11|hpnd|historical permission notice",
    "BSD": r"(?:free|0)?bsd",
    "ISC": r"iscl?",
    "MPL": r"mpl|mozilla",
    "EPL": r"epl|eclipse",
    "EUPL": r"eupl|european union public",
    "PSF": r"psfl?|python software foundation|python(?=-2| licen)",
    "BUSL": r"busl|business source",
    "BSL": r"bsl|boost",
    "SSPL": r"sspl|server side public",
    "FSL": r"fsl|functional source",
    "Elastic": r"elastic|el(?=v2)",
    "Commons Clause": r"commons[- ]clause",
    "zlib": r"zlib",
    "public domain": r"unlicense|public[- ]?domain|cc0",
    "proprietary": r"proprietary|commercial",
}
_NAME = rf"(?i)\b(?:{'|'.join(f'({names})' for names in _FAMILIES.values())})(?=v?\d|\b)"
_VERSION = r"(?i)(?:[-\s,(]|software|public|licen[cs]e|version|v)*(\d(?:\.\d)?)(?!\d)"
# The texts that have no title.
_OPENINGS = {
    "Permission is hereby granted, free of charge, to any person obtaining": "MIT",
    "Redistribution and use in source and binary forms": "BSD",
    "Permission to use, copy, modify, and/or distribute this software": "ISC",
}
_NO_NAME = r"(?i)^(?:unknown|none|osi approved|dual[- ]licen\w+|licen[cs]e\S*|copying\S*)$|^see\b|copyright|\(c\)|://"
_LONGEST_NAME, _TITLE, _LARGEST_FILE = 120, 200, 1_000_000


class Licence(NamedTuple):
    """`version` is empty where it is not given, and then agrees with any."""

    family: str
    version: str = ""

    def agrees(self, other: "Licence") -> bool:
        families = {self.family, other.family}
        if _OTHER in families:
            return families.isdisjoint(_FAMILIES.keys() - {"proprietary"})
        return len(families) == 1 and (self.version == other.version or not (self.version and other.version))


class Declaration(NamedTuple):
    """One declaration. If it is an SPDX expression, it lists every licence, and `operators` join them."""

    shown: str
    licences: frozenset[Licence]
    operators: frozenset[str] | None = None

    def agrees(self, other: "Declaration") -> bool:
        found = [
            [any(each.agrees(licence) for each in theirs) for licence in ours]
            for ours, theirs in ((self.licences, other.licences), (other.licences, self.licences))
        ]
        if self.operators is None or other.operators is None:
            return any(found[0])
        return all(map(all, found)) and self.operators == other.operators


def statements_of(contents: Contents) -> list[Declaration]:
    """Those of the metadata, the one with most authority first."""
    fields = (contents.metadata.first(field) or "" for field in ("License-Expression", "License"))
    found = [_expression(text) or _prose(text) for text in fields if text]
    classifiers = [each for each in contents.metadata.all("Classifier") if each.startswith("License ::")]
    names = [
        name for each in classifiers if not re.search(_NO_NAME, name := each.rpartition("::")[2].strip())
    ]
    listed = frozenset(licence for name in names for licence in _named_in(name) or [Licence(_OTHER)])
    return [each for each in (*found, Declaration(", ".join(names), listed)) if each and each.licences]


def licence_files(contents: Contents) -> list[str]:
    """The wheel's own: those in `.dist-info`, else those at the top of a package."""
    declared = {path.rpartition("/")[2] for path in contents.metadata.all("License-File")}
    found = [
        path
        for path in contents.paths
        if (path.startswith(DIST_INFO) or path.removeprefix(DATA).count("/") <= 1)
        and (is_note(path) or path.startswith(DIST_INFO) or path.rpartition("/")[2] in declared)
        and re.search(r"(?i)licen[cs]e|copying|copyright", path.replace(f"{DIST_INFO}licenses/", ""))
        and not is_vendored(contents, path)
    ]
    return [path for path in found if path.startswith(DIST_INFO)] or found


def stated_by_files(contents: Contents, paths: list[str]) -> Declaration | None:
    """None unless the text of every one is known."""
    texts = [contents.read(path) if contents.size(path) <= _LARGEST_FILE else b"" for path in paths]
    found = [_in_full_text(" ".join(text.decode(errors="replace").split())) for text in texts]
    return _of_text(frozenset().union(*found)) if found and all(found) else None


def _expression(text: str) -> Declaration | None:
    from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

    try:
        words = re.findall(r"[\w.+-]+", canonicalize_license_expression(text[:1000]))
    except InvalidLicenseExpression:
        return None
    operators = frozenset(words) & {"AND", "OR", "WITH"}
    licences = {
        next(iter(_named_in(word)), Licence(_OTHER if word.startswith("LicenseRef") else word))
        for word in set(words) - operators
    }
    return Declaration(text, frozenset(licences), operators)


def _prose(text: str) -> Declaration | None:
    if len(text) > _LONGEST_NAME:
        return _of_text(_in_full_text(" ".join(text.split())))
    named = _named_in(text) or ([] if re.search(_NO_NAME, text) else [Licence(_OTHER)])
    return Declaration(text, frozenset(named))


def _of_text(licences: frozenset[Licence]) -> Declaration:
    return Declaration(", ".join(sorted(" ".join(each).strip() for each in licences)), licences)


def _in_full_text(text: str) -> frozenset[Licence]:
    """By its title and its opening words, since the body of one licence often names others."""
    opened = [Licence(family) for words, family in _OPENINGS.items() if words in text[: 10 * _TITLE]]
    named = _named_in(text[:_TITLE])
    return frozenset(named + [each for each in opened if not any(map(each.agrees, named))])


def _named_in(text: str) -> list[Licence]:
    named = []
    for found in re.finditer(_NAME, text):
        family = list(_FAMILIES)[(found.lastindex or 1) - 1]
        version = re.match(_VERSION, text[found.end() :]) or re.search(r"(?i)(\d)[- ]clause", text)
        number = version[1].removesuffix(".0") if version else ""
        # "LGPLv2" in a classifier also stands for 2.1.
        named.append(Licence(family, number[:1] if family == "LGPL" else number))
    return named
