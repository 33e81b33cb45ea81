"""Corrects signatures for what a function's body does with its `*args` and `**kwargs`."""

import re

from wheelgate.analysis.api.facts import Parameter, Signature


def without_passed_on(old: Signature, new: Signature, old_text: str) -> tuple[Signature, Signature]:
    """A collector that was passed on or picked from never took just anything, so spelling it out is no change."""
    collectors = {each.kind: each.name for each in old if "*" in each.kind}
    # The header accounts for one mention.
    used = {
        kind
        for kind, name in collectors.items()
        if len(re.findall(rf"\*{name}\b|\b{name}[.\[]", old_text)) > 1
    }
    # Parameters that arrive before an unused `*args` take its arguments.
    by_position = "*" in used or ("**" in used and "*" not in collectors)
    names, width = {each.name for each in old}, len(_positional(old))
    spelled_out = {
        each
        for position, each in enumerate(new)
        if each.name not in names
        and "*" not in each.kind
        and ("**" in used if each.kind == "keyword" else by_position and position >= width)
    }
    dropped = used if spelled_out else used & {each.kind for each in new} & {"**"}
    return (
        tuple(each for each in old if each.kind not in dropped),
        tuple(each for each in new if each not in spelled_out),
    )


def with_shims(old: Signature, new: Signature, new_text: str) -> Signature:
    """Old calls still work if the body picks their argument from a collector, or hands it to its successor."""
    collectors = {each.kind: each.name for each in new if "*" in each.kind}
    before, after = _positional(old), _positional(new)
    familiar, names = ({each.name for each in side} for side in (old, new))
    for position, (was, now) in enumerate(zip(before, after, strict=False)):
        if was.name == now.name or now.name in familiar:
            continue
        is_picked = "**" in collectors and was.name not in names and _is_quoted(was.name, new_text)
        if is_picked or (was.name in names and f" {now.name} = {was.name}\n" in new_text):
            after[position] = Parameter(was.name, now.kind, now.optional)
    after = list({each.name: each for each in after}.values())
    is_new_collector = "*" in collectors and all(each.kind != "*" for each in old)
    if is_new_collector and len(re.findall(rf"\b{collectors['*']}\b", new_text)) > 1:
        keywords = {each.name: each for each in new if each.kind == "keyword"}
        for was in before[len(after) :]:
            if was.name not in keywords:
                break
            after.append(Parameter(was.name, "either", keywords[was.name].optional))
    placed = {each.name for each in (*after, *_positional(new))}
    return (*after, *(each for each in new if each.name not in placed))


def _is_quoted(name: str, text: str) -> bool:
    return f'"{name}"' in text or f"'{name}'" in text


def _positional(signature: Signature) -> list[Parameter]:
    return [each for each in signature if each.kind in ("positional", "either")]
