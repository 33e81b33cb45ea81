"""Whether a file parses and compiles, the oldest Python on which it does, and the globals that it uses.

Of a changed file, only the statements that the baseline's copy lacks are parsed.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple, cast

from wheelgate.python.model import Block, Class
from wheelgate.python.on_load import postpones_annotations
from wheelgate.python.parsing import decode, parse
from wheelgate.python.reader import model_of, read_ahead
from wheelgate.python.source import Statement
from wheelgate.python.syntax.compiling import compile_error, globals_used
from wheelgate.python.syntax.forms import Form, newest_form
from wheelgate.wheel.contents import Contents, UnreadableError
from wheelgate.workers import Job

_NOTHING_NEW = Form((2, 7), "")


class NewCode(NamedTuple):
    """Of the part of a file that is new. If it does not compile by itself, the whole file still may."""

    need: Form
    compiles: bool
    globals: frozenset[str]


def new_code_of(contents: Contents, path: str) -> NewCode | None:
    """None if the running interpreter cannot parse the file."""
    job, model = _job(contents, path), model_of(contents, path)
    code = (job and job.result()) or (model and whole_need(contents, path) and _of_text(model.source.text))
    if not (code and model):
        return None
    return code._replace(compiles=False) if _has_late_future_import(model) else code


def whole_compile_error(contents: Contents, path: str) -> tuple[str, int | None] | None:
    model = model_of(contents, path, needed=False)
    return compile_error(model.source.text) if model else None


def _has_late_future_import(model: Block) -> bool:
    """The statements around it may be old."""
    imports = model.imports_by_statement
    futures = {statement for statement, found in imports.items() if found[0].module == "__future__"}
    return not futures.issuperset(model.statements[: len(futures)])


def whole_need(contents: Contents, path: str) -> Form | None:
    """None if the running interpreter cannot parse the file."""
    return contents.fact(path, _of_file)


def changed_need(contents: Contents, path: str) -> Form | None:
    """The same, for the part of the file that is new. Its line means nothing."""
    job = _job(contents, path)
    return code.need if job and (code := job.result()) else whole_need(contents, path)


def start_reading(contents: Contents, paths: list[str]) -> None:
    """Hands these files, and then the changes in them, to the other cores."""
    # Every model first, or this process would take back the later work while it waits for one.
    for side, path in read_both_ahead(contents, paths):
        model_of(side, path, needed=False)
    for path in paths:
        _job(contents, path)


def read_both_ahead(contents: Contents, paths: list[str]) -> list[tuple[Contents, str]]:
    sides = [contents, contents.baseline] if contents.baseline else [contents]
    copies = [(side, path) for path in paths for side in sides if path in side]
    for side, path in copies:
        read_ahead(side, path)
    return copies


def is_readable(contents: Contents, path: str) -> bool:
    """Whether all of it parses, also the parts that nothing has asked for."""
    if model_of(contents, path) is None:
        return False
    is_new = contents.baseline is not None and path not in contents.baseline.shared
    return bool(changed_need(contents, path) if is_new else contents.fact(path, _parses))


def _job(contents: Contents, path: str) -> Job[NewCode | None] | None:
    old = contents.baseline if contents.baseline and path in contents.baseline else None
    facts, key = contents.cache.facts, (contents.digest(path), _job, old and old.digest(path))
    if key not in facts:
        model, before = model_of(contents, path, needed=False), old and model_of(old, path, needed=False)
        text = ("".join(_new_code(model, before)) if before else model.source.text) if model else ""
        facts[key] = None
        if model and not model.source.error:
            work = partial(_of_text, text, bool(before) and postpones_annotations(model))
            facts[key] = contents.cache.workers.submit(work, 10 * len(text))
    return cast("Job[NewCode | None] | None", facts[key])


def _new_code(block: Block, before: Block, opening: str = "if 1:") -> Iterator[str]:
    known = _texts(before)
    for statement in _outermost(block):
        if (text := statement.text) in known:
            continue
        nested = block.nested.get(statement)
        earlier = next(iter(before.bound.get(nested.name, ())), None) if nested else None
        if isinstance(nested, Class) and isinstance(earlier, Class) and nested.head.endswith(":"):
            yield from [_at_margin(f"{nested.head} ...", opening)] if nested.head != earlier.head else []
            yield from _new_code(nested.block, earlier.block, "class _:")
        else:
            yield _at_margin(text, opening)


def _at_margin(text: str, opening: str) -> str:
    """A simple statement comes without its indentation."""
    if text[0] in " \t":
        return f"{opening}\n{text}\n"
    return f"{text}\n" if opening == "if 1:" else f"{opening}\n {text}\n"


def _outermost(block: Block) -> Iterable[Statement]:
    return dict.fromkeys(each.outer or each for each in block.statements)


def _texts(block: Block) -> frozenset[str]:
    return frozenset(each.text for each in _outermost(block))


def _parses(content: bytes) -> bool:
    return bool(parse(decode(content)))


def _of_file(content: bytes) -> Form:
    text = decode(content)
    return newest_form(parse(text), text) or _NOTHING_NEW


def _of_text(text: str, postponed: bool = False) -> NewCode | None:
    try:
        need = newest_form(parse(text), text) or _NOTHING_NEW
    except (UnreadableError, RecursionError):
        return None
    return NewCode(need, compile_error(text) is None, globals_used(text, postponed))
